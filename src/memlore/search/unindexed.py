"""Rank entries that are in no catalog, such as personal memory and the team's, together with those that are."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memlore.embeddings.space import Similarities
from memlore.entry import Entry
from memlore.index import catalog
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.rows import text_key
from memlore.search.evidence import Evidence
from memlore.text.stems import in_any_form, index_terms

# Far above any row of a catalog, and far enough apart that none is another's neighbour.
_FIRST_NUMBER = catalog.NUMBER_MASK // 2
_NUMBER_STEP = 100


class UnindexedEntry(NamedTuple):
    """A personal or team entry, with its cosine to the query and its score in a graph, where those are known."""

    row: Row
    cosine: float | None = None
    graph: float = 0.0
    population: Similarities | None = None
    """The mean and spread of the query's cosines in the store that the entry comes from."""


def unindexed_row(entry: Entry, path: Path, scope: str) -> Row:
    """Return an entry as a row that belongs to no file of the catalog."""
    return Row(
        0, 0, 0, entry.id, 0, entry.line, entry.role, entry.kind, entry.origin, entry.date, None,
        entry.noted("session"), entry.noted("ref"), None, int(entry.retired), 0, text_key(entry.text), 0, entry.heading,
        entry.heading, entry.text, scope, os.fsencode(path),
    )  # fmt: skip


def is_in_scope(row: Row, scope: Scope) -> bool:
    """Whether an unindexed row passes a search's filters."""
    day, last = row.date or "", scope.until or scope.as_of
    wanted = (not scope.kinds or row.kind in scope.kinds) and (not scope.roles or row.role in scope.roles)
    return wanted and day >= (scope.since or "") and (not last or day <= last)


def with_unindexed(
    evidence: Evidence, entries: Sequence[UnindexedEntry], postings: Postings
) -> tuple[list[Row], Evidence]:
    """Return the entries that match as numbered rows, and `evidence` with their scores added."""
    rows = [item.row._replace(number=_FIRST_NUMBER + _NUMBER_STEP * n) for n, item in enumerate(entries)]
    scores, covered = dict(evidence.keywords.scores), dict(evidence.keywords.covered)
    weights = {term.phrase: term.weight for term in evidence.keywords.terms}
    for phrase, numbers in rows_matching(rows, evidence.query.terms).items():
        weight = weights.get(phrase, postings.rarity(postings.rows // 10))
        for number in numbers:
            scores[number] = scores.get(number, 0.0) + weight
            covered[number] = covered.get(number, 0.0) + weight
    pairs = list(zip(rows, entries, strict=True))
    cosines = {row.key: item.cosine for row, item in pairs if item.cosine is not None}
    # The largest store says best what a usual cosine is, and a new member's own has no vectors at all.
    populations = filter(None, [evidence.vectors, *(item.population for item in entries)])
    largest = max(populations, key=lambda each: each.count, default=None)
    vectors = largest and largest._replace(cosines=cosines | (evidence.vectors.cosines if evidence.vectors else {}))
    keywords = evidence.keywords._replace(scores=scores, covered=covered, highest=max(scores.values(), default=1.0))
    evidence = evidence._replace(
        keywords=keywords,
        graph={**evidence.graph, **{row.number: item.graph for row, item in pairs if item.graph}},
        vectors=vectors,
        without_vector=evidence.without_vector
        | {row.key for row in rows if vectors and row.key not in vectors.cosines},
    )
    return [row for row, item in pairs if row.number in scores or item.cosine is not None or item.graph], evidence


def rows_matching(rows: Sequence[Row], phrases: Sequence[str]) -> dict[str, list[int]]:
    """Return, for each phrase, the numbers of the `rows` that hold it.

    It uses an index in memory, so that words are stemmed as they are in the catalog and nothing reaches a disk.
    """
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(catalog.TERMS)
        indexed = [(row.number, index_terms(row.text, row.trail)) for row in rows]
        contents = ((number, terms.body, terms.context) for number, terms in indexed)
        languages = {language for _, terms in indexed for language in terms.languages}
        connection.executemany("INSERT INTO terms(rowid, body, context) VALUES (?, ?, ?)", contents)
        found = "SELECT rowid FROM terms WHERE terms MATCH ?"
        asked = {phrase: in_any_form(phrase, languages) for phrase in phrases}
        return {phrase: [number for (number,) in connection.execute(found, (asked[phrase],))] for phrase in phrases}
