"""Questions to the catalog."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.files.layouts import CONVERSATIONS

# A word in an entry's headings says less about it than a word of its own.
_CONTEXT_WEIGHT = 0.5


class Row(NamedTuple):
    """An entry, or one piece of a long one, as the catalog has it."""

    number: int
    file: int
    position: int
    id: str
    piece: int
    line: int
    role: str
    kind: str
    origin: str
    date: str | None
    session: str | None
    ref: str | None
    speaker: str | None
    retired: int
    key: int
    heading: str
    text: str
    scope: str
    raw_path: bytes

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.raw_path))


class Scope(NamedTuple):
    """The entries that a question is about: those that a checkout sees, narrowed by any other field that is set."""

    view: str
    kinds: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    curated: bool = False

    def clause(self) -> tuple[str, list[object]]:
        """The SQL condition on `entries e` and `files f`, and its values."""
        parts, values = ["f.view IN ('', ?)"], list[object]([self.view])
        for column, allowed in (("e.kind", self.kinds), ("e.role", self.roles)):
            if allowed:
                parts.append(f"{column} IN ({', '.join('?' * len(allowed))})")
                values += allowed
        for comparison, day in ((">=", self.since), ("<=", self.until)):
            if day:
                parts.append(f"e.date {comparison} ?")
                values.append(day)
        if self.curated:
            parts.append("f.view != ''")
        return " AND ".join(parts), values


_JOIN = "entries e CROSS JOIN files f ON f.id = e.file"
_SELECT = f"SELECT {', '.join(f'e.{name}' for name in Row._fields[:-2])}, f.scope, f.path FROM {_JOIN}"


def _rows(connection: sqlite3.Connection, scope: Scope, condition: str, *values: object) -> list[Row]:
    clause, bound = scope.clause()
    return [
        Row._make(row) for row in connection.execute(f"{_SELECT} WHERE {clause} AND {condition}", (*bound, *values))
    ]


def keyword_scores(connection: sqlite3.Connection, scope: Scope, expression: str, limit: int) -> dict[int, float]:
    """The BM25 scores of the best matches for an FTS5 expression, by row number."""
    clause, bound = scope.clause()
    query = f"""SELECT terms.rowid, -bm25(terms, 1.0, {_CONTEXT_WEIGHT}) AS score FROM terms CROSS JOIN {_JOIN}
                WHERE terms MATCH ? AND e.number = terms.rowid AND {clause} ORDER BY score DESC LIMIT ?"""
    return dict(connection.execute(query, (expression, *bound, limit)).fetchall())


def rows_by_number(connection: sqlite3.Connection, scope: Scope, numbers: Collection[int]) -> list[Row]:
    return _rows(connection, scope, "e.number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))


def rows_by_key(connection: sqlite3.Connection, scope: Scope, keys: Collection[int]) -> list[Row]:
    return _rows(connection, scope, "e.key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))


def rows_by_id(connection: sqlite3.Connection, scope: Scope, start: str) -> list[Row]:
    """The entries whose id begins with `start`."""
    return _rows(connection, scope, "e.id >= ? AND e.id < ? AND e.piece = 0 ORDER BY e.number", start, start + "g")


def rows_holding(connection: sqlite3.Connection, scope: Scope, literal: str, limit: int) -> list[Row]:
    """Rows with `literal` in their text. This reads every row, so it is for what has no terms, such as `=>`."""
    return _rows(connection, scope, "instr(e.text, ?) ORDER BY e.priority DESC LIMIT ?", literal, limit)


def rows_dated(connection: sqlite3.Connection, scope: Scope, days: Sequence[str], limit: int) -> list[Row]:
    """Rows from one of `days`."""
    condition = "e.date IN (SELECT value FROM json_each(?)) ORDER BY e.priority DESC LIMIT ?"
    return _rows(connection, scope, condition, json.dumps(days), limit)


def first_keys(connection: sqlite3.Connection, scope: Scope, limit: int) -> list[int]:
    """The vector keys of up to `limit` rows in `scope`, curated and recent ones first."""
    clause, bound = scope.clause()
    query = f"SELECT e.key FROM {_JOIN} WHERE {clause} ORDER BY e.priority DESC LIMIT ?"
    return [key for (key,) in connection.execute(query, (*bound, limit))]


def listing(connection: sqlite3.Connection, scope: Scope, limit: int | None) -> list[Row]:
    """The first piece of each entry, in file order. Conversations come only when a role or a kind is asked for."""
    left_out = "" if scope.kinds or scope.roles else CONVERSATIONS
    condition = "e.piece = 0 AND e.role != ? ORDER BY f.view DESC, f.path, e.position LIMIT ?"
    return _rows(connection, scope, condition, left_out, -1 if limit is None else limit)


def count_entries(connection: sqlite3.Connection, scope: Scope, column: str) -> dict[str, int]:
    """The number of entries for each value of a column of `entries`."""
    clause, bound = scope.clause()
    query = f"SELECT e.{column}, count(*) FROM {_JOIN} WHERE {clause} AND e.piece = 0 GROUP BY 1 ORDER BY 1"
    return dict(connection.execute(query, bound).fetchall())


def file_faults(connection: sqlite3.Connection, view: str) -> list[str | None]:
    """For each file in a view, why it could not be read, or None."""
    return [fault for (fault,) in connection.execute("SELECT fault FROM files WHERE view IN ('', ?)", (view,))]
