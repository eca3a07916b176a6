"""Replaced facts in a search: which texts still state one, which fact took its place, and which held on a given day."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from memlore.entry import ARCHIVE, statement_of
from memlore.errors import StorageError
from memlore.index.queries import Row, Scope, replaced_rows, rows_by_id, rows_replaced_after
from memlore.markdown.markup import unescape
from memlore.search.evidence import Keywords
from memlore.search.ids import replacement_chain
from memlore.search.query import Query
from memlore.search.unindexed import rows_matching
from memlore.text.document import read_document
from memlore.text.excerpts import one_line
from memlore.text.fact_changes import repeats
from memlore.text.package_label import package_in, without_package
from memlore.text.words import content_words

# Every search compares its query with these, so only the latest replacements are looked for.
_LATEST_REPLACED = 200
_QUOTED_CHARACTERS = 120
# A text is read closely when it has this share of a fact's words: its subject and value, if not its verb.
_LIKELY_SHARE = 0.6

# Enough of a word to pass over most texts before they are stemmed.
_START = 3


class ReplacedFacts:
    """Finds replaced facts in texts. Each fact is its old text, the day it was replaced, and the current text or ""."""

    def __init__(self, replaced: Sequence[tuple[str, str, str]]) -> None:
        self._replaced = [(old, day, current) for old, day, current in replaced if old != current]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        """Each fact under the words that its change took away, or under all its words if it took none."""
        positions = defaultdict(list)
        for position, (old, _, current) in enumerate(self._replaced):
            for word in content_words(old) - content_words(current) or content_words(old):
                positions[word].append(position)
        return dict(positions)

    def reason(self, text: str, date: str | None) -> str | None:
        """Return a note such as "replaced on DAY by: ..." if `text`, written on `date`, states a replaced fact."""
        if not self._replaced:
            return None
        words = content_words(text)
        for position in sorted({position for word in words for position in self._by_word.get(word, ())}):
            old, day, current = self._replaced[position]
            wanted = content_words(without_package(old))
            if (date or "") > day or len(wanted & words) < _LIKELY_SHARE * len(wanted):
                continue
            if package_in(text) in ("", package_in(old)) and repeats(*map(without_package, (text, old, current))):
                return f"replaced on {day}" + (current and f" by: {one_line(current, _QUOTED_CHARACTERS)}")
        return None


def read_replaced_facts(connection: sqlite3.Connection, view: str, texts: Sequence[str]) -> ReplacedFacts:
    """Return the replaced facts that a checkout sees, as far as one of `texts` may state them."""
    rows = [row for row in replaced_rows(connection, view, -1) if not row.piece] if texts else []
    words = frozenset[str]().union(*map(content_words, texts))
    wanted = ((row.number, content_words(_statement(row))) for row in rows)
    likely = {number for number, own in wanted if len(own & words) >= _LIKELY_SHARE * len(own)}
    if not likely:
        return ReplacedFacts([])
    noted = _provenance_of(rows)
    scope = Scope(view)
    successor_of = _successor_finder(connection, scope, noted)

    def current(identity: str) -> str:
        return _statement(successor) if (successor := successor_of(identity)) else ""

    def holds_again(pairs: Mapping[str, str]) -> bool:
        return bool(pairs.get("was") and rows_by_id(connection, scope, pairs["was"]))

    return ReplacedFacts(
        [
            (_statement(row), row.until or "", current(pairs.get("by", "")))
            for row, pairs in zip(rows, noted, strict=True)
            if row.number in likely and not holds_again(pairs)
        ]
    )


def with_successors(
    connection: sqlite3.Connection, scope: Scope, query: Query, keywords: Keywords
) -> tuple[list[Row], Keywords]:
    """Return the facts whose earlier versions match the query, and `keywords` with those scores passed on to them."""
    replaced = _latest_replaced(connection, scope.view)
    starts = {word[:_START] for word in query.words}
    likely = [row for row in replaced if any(start in row.text.casefold() for start in starts)]
    weights = {term.phrase: term.weight for term in keywords.terms}
    matched: dict[int, float] = defaultdict(float)
    for phrase, numbers in rows_matching(likely, list(weights)).items() if likely else ():
        for number in numbers:
            matched[number] += weights[phrase]
    if not matched:
        return [], keywords
    noted = _provenance_of(replaced)
    successor_of = _successor_finder(connection, scope, noted)
    successors, scores, covered = [], dict(keywords.scores), dict(keywords.covered)
    for row, pairs in zip(replaced, noted, strict=True):
        weight = matched.get(row.number, 0.0)
        if weight and (successor := successor_of(pairs.get("by", ""))) and weight > covered.get(successor.number, 0.0):
            successors.append(successor)
            scores[successor.number], covered[successor.number] = max(scores.get(successor.number, 0.0), weight), weight
    return successors, keywords._replace(scores=scores, covered=covered, highest=max(scores.values(), default=1.0))


def later_versions(connection: sqlite3.Connection, scope: Scope, day: str, rows: Sequence[Row]) -> set[int]:
    """Return the numbers of those `rows` that were made by an update after `day`."""
    replaced = rows_replaced_after(connection, scope.view, day)
    # An archive is in the order of its changes, and a decision that is superseded in its place has no later one.
    replaced.sort(key=lambda row: (row.until, row.role != ARCHIVE, row.position))
    made: set[str] = set()
    is_later: dict[tuple[str, str | None], bool] = {}
    for row, noted in zip(replaced, _provenance_of(replaced), strict=True):
        is_later.setdefault((row.id, row.until), noted.get("was") in made)
        if noted.get("updated") and noted.get("by"):
            made.add(noted["by"])
    return {row.number for row in rows if is_later.get((row.id, row.until), row.id in made)}


def _latest_replaced(connection: sqlite3.Connection, view: str) -> list[Row]:
    return [row for row in replaced_rows(connection, view, _LATEST_REPLACED) if not row.piece]


def _successor_finder(
    connection: sqlite3.Connection, scope: Scope, noted: Sequence[Mapping[str, str]]
) -> Callable[[str], Row | None]:
    """Return a function from an id to the row that has it now, or that replaced it.

    `noted` is the replaced facts' provenance, latest first.
    """
    replaced_by = {pairs.get("was", ""): pairs.get("by", "") for pairs in reversed(noted)}

    @cache
    def successor_of(identity: str) -> Row | None:
        rows = (row for each in replacement_chain(identity, replaced_by) for row in rows_by_id(connection, scope, each))
        return next(rows, None)

    return successor_of


def _provenance_of(rows: Sequence[Row]) -> list[dict[str, str]]:
    """The provenance on each row's first line, most of which the catalog does not hold."""
    lines_of = cache(_lines_in)
    return [dict(unescape(lines_of(row.path)[row.line - 1 : row.line])[1]) for row in rows]


def _lines_in(path: Path) -> list[str]:
    try:
        return read_document(path).lines
    except StorageError:
        return []


def _statement(row: Row) -> str:
    return statement_of(row.text, row.heading)
