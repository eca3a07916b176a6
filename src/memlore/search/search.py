"""Search: gather candidates, rank them, and keep those worth showing."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memlore.entry import ARCHIVE, CAPTURED_ROLES
from memlore.errors import Warn
from memlore.index.queries import Scope, replaced_rows
from memlore.index.store_index import StoreIndex
from memlore.search.candidates import Candidates
from memlore.search.duplicates import varied, without_noise
from memlore.search.evidence import Evidence
from memlore.search.query import Query
from memlore.search.ranking import Ranked, in_order, rank, weighed
from memlore.search.unindexed import Outsider, passes

MODES = ("hybrid", "keyword", "vector", "graph")

# More cost the cross-encoder's time and add nothing.
_RERANKED = 30
# This many times the limit are checked for replaced facts, since those sink and others take their places.
_CHECKED = 3


class Search(NamedTuple):
    """A query, and how it is to be answered. `outsiders` are ranked with the catalog's own rows."""

    query: Query
    scope: Scope
    limit: int
    mode: str = "hybrid"
    deep: bool = False
    outsiders: Sequence[Outsider] = ()


class Found(NamedTuple):
    """The hits, best first, and by row number why one no longer holds."""

    ranked: list[Ranked]
    outdated: dict[int, str]


def search(index: StoreIndex, asked: Search, warn: Warn | None = None) -> Found:
    """`warn` is told when many texts could not be compared by meaning."""
    # Punctuation alone has no meaning to compare.
    by_meaning = asked.mode in ("hybrid", "vector") and bool(asked.query.terms)
    if by_meaning:
        index.vectors(lambda engine, space: engine.expect(space, asked.query.text))

    def answer(connection: sqlite3.Connection) -> Found:
        ranked, evidence = candidates(index, connection, asked, by_meaning=by_meaning, warn=warn)
        ranked = _without_later_versions(connection, asked.scope, ranked)
        ranked = without_noise(ranked, evidence)
        if asked.deep:
            ranked = _reranked(index, asked.query, list(islice(varied(ranked, evidence), max(_RERANKED, asked.limit))))
        ranked, outdated = _with_outdated_last(connection, asked, ranked)
        return Found(in_order(list(islice(varied(ranked, evidence), asked.limit))), outdated)

    return index.read(answer)


def candidates(
    index: StoreIndex, connection: sqlite3.Connection, asked: Search, *, by_meaning: bool, warn: Warn | None = None
) -> tuple[list[Ranked], Evidence]:
    """All that the mode's searches find, ranked."""
    found = Candidates(connection, asked.query, asked.scope, asked.limit)
    if not (asked.mode == "vector" and by_meaning and found.by_meaning(index, warn)):
        found.by_keyword()
        if asked.mode in ("hybrid", "graph"):
            found.by_relation(only=asked.mode == "graph")
        if asked.mode == "hybrid":
            if by_meaning:
                found.by_meaning(index, warn)
            found.around_the_best()
    found.note_echoes()
    found.from_outside([item for item in asked.outsiders if passes(item.row, asked.scope)])
    ranked = rank(found.rows, found.evidence)
    if asked.mode == "graph":
        # What is related counts here, whatever its words.
        ranked = in_order([weighed(item.row, item.signals._replace(neighbours=item.signals.graph)) for item in ranked])
    return ranked, found.evidence


def _without_later_versions(connection: sqlite3.Connection, scope: Scope, ranked: list[Ranked]) -> list[Ranked]:
    if not scope.as_of:
        return ranked
    from memlore.search.replaced_facts import later_versions

    later = later_versions(connection, scope, scope.as_of, [item.row for item in ranked])
    return [item for item in ranked if item.row.number not in later]


def _reranked(index: StoreIndex, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    texts = [
        f"{item.row.speaker}: {item.row.text}" if item.row.speaker else item.row.text for item in ranked[:_RERANKED]
    ]
    logits = index.vectors(
        lambda engine, space: engine.rerank(space, query.text, texts, index.progress), "--deep is off."
    )
    known = sorted(logit for logit in logits or () if logit is not None)
    if not known:
        return ranked
    # Counted from the lowest, so that no row falls behind one that was not read. One in another script gets the median.
    gains = [(known[len(known) // 2] if logit is None else logit) - known[0] for logit in logits or ()]
    read = [weighed(item.row, item.signals._replace(reranker=gain)) for item, gain in zip(ranked, gains, strict=False)]
    return in_order(read + ranked[len(read) :])


def _with_outdated_last(
    connection: sqlite3.Connection, asked: Search, ranked: list[Ranked]
) -> tuple[list[Ranked], dict[int, str]]:
    if asked.scope.as_of or not replaced_rows(connection, asked.scope.view, 1):
        return ranked, {}
    from memlore.search.replaced_facts import outdated_for

    outdated, reasons = outdated_for(connection, asked.scope.view), {}
    # Whoever looks for the old value by itself still gets the text that has it first.
    is_word = len(asked.query.words) == 1
    checked = ranked[: _CHECKED * asked.limit + _RERANKED]
    for place, (row, signals, _) in enumerate(checked):
        if row.role in (*CAPTURED_ROLES, ARCHIVE) and (reason := outdated.reason(row.text, row.date)):
            reasons[row.number] = reason
            checked[place] = weighed(row, signals._replace(outdated=True, literal=signals.literal * is_word))
    # What only borrows its words from such a row must not overtake it.
    files = {item.row.file for item in checked if item.row.number in reasons}
    for place, (row, signals, _) in enumerate(checked):
        if row.file in files and not signals.keyword:
            checked[place] = weighed(row, signals._replace(outdated=True))
    return in_order(checked), reasons
