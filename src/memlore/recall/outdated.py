"""Which old texts still state a fact that was replaced."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from memlore.entry import statement_of
from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.files.markup import unescape
from memlore.index.lookup import Row, Scope, replaced_rows, rows_by_id
from memlore.recall.ids import succession
from memlore.text.changes import repeats
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

# Every search compares its candidates with these, so only the latest replacements are looked for.
_LATEST_REPLACED = 200
_QUOTED_CHARACTERS = 120
# A text is read closely when it has this share of a fact's words: its subject and value, if not its verb.
_LIKELY_SHARE = 0.6


class Outdated:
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
        """Says so when `text`, written on `date`, states one of the facts as it was."""
        if not self._replaced:
            return None
        words = content_words(text)
        for position in sorted({position for word in words for position in self._by_word.get(word, ())}):
            old, day, current = self._replaced[position]
            wanted = content_words(old)
            if (date or "")[:10] > day or len(wanted & words) < _LIKELY_SHARE * len(wanted):
                continue
            if repeats(text, old, current):
                return f"replaced on {day}" + (current and f" by: {one_line(current, _QUOTED_CHARACTERS)}")
        return None


def outdated_for(connection: sqlite3.Connection, view: str) -> Outdated:
    """The latest replaced facts that a checkout sees."""
    rows = latest_replaced(connection, view)
    noted = notes_of(rows)
    scope = Scope(view)
    heir_of = heirs_of(connection, scope, noted)

    def current(identity: str) -> str:
        return _statement(heir) if (heir := heir_of(identity)) else ""

    def holds_again(pairs: Mapping[str, str]) -> bool:
        return bool(pairs.get("was") and rows_by_id(connection, scope, pairs["was"]))

    return Outdated(
        [
            (_statement(row), row.until or "", current(pairs.get("by", "")))
            for row, pairs in zip(rows, noted, strict=True)
            if not holds_again(pairs)
        ]
    )


def latest_replaced(connection: sqlite3.Connection, view: str) -> list[Row]:
    return [row for row in replaced_rows(connection, view, _LATEST_REPLACED) if not row.piece]


def heirs_of(
    connection: sqlite3.Connection, scope: Scope, noted: Sequence[Mapping[str, str]]
) -> Callable[[str], Row | None]:
    """Gives the row that has an id, or holds in its place. `noted` is the replaced facts' provenance, latest first."""
    successors = {pairs.get("was", ""): pairs.get("by", "") for pairs in reversed(noted)}

    @cache
    def heir_of(identity: str) -> Row | None:
        rows = (row for each in succession(identity, successors) for row in rows_by_id(connection, scope, each))
        return next(rows, None)

    return heir_of


def notes_of(rows: Sequence[Row]) -> list[dict[str, str]]:
    """The provenance on each row's first line, most of which the catalog does not hold."""
    lines_of = cache(_lines)
    return [dict(unescape(lines_of(row.path)[row.line - 1 : row.line])[1]) for row in rows]


def _lines(path: Path) -> list[str]:
    try:
        return read_document(path).lines
    except StorageError:
        return []


def _statement(row: Row) -> str:
    return statement_of(row.text, row.heading)
