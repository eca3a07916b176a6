"""The queries that read rows from the catalog, and the filter that limits them."""

import json
import os
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from memlore.entry import CONVERSATIONS

_JOIN = "entries e CROSS JOIN files f ON f.id = e.file"
_OF_FILES = {"scope": "f.scope", "raw_path": "f.path"}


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
    until: str | None
    session: str | None
    ref: str | None
    speaker: str | None
    retired: int
    closing: int
    key: int
    priority: int
    heading: str
    trail: str
    text: str
    scope: str
    raw_path: bytes
    finding_shape: str | None = None

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.raw_path))

    @property
    def is_undone(self) -> bool:
        """Whether it is a message of a turn that was taken back."""
        return self.role == CONVERSATIONS and bool(self.retired)


class RowPlace(NamedTuple):
    """Where a row is in its file. Reading this takes a fraction of the time that the row does."""

    number: int
    position: int
    id: str


class Scope(NamedTuple):
    """A filter: the entries that the checkout `view` sees, narrowed by any other field that is set."""

    view: str
    kinds: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    curated: bool = False
    everything: bool = False
    as_of: str | None = None
    """Only what was known on this day. Without it, replaced facts are left out unless a role asks for them."""
    ids: frozenset[str] | None = None
    """Only these entries."""

    @property
    def is_narrowed(self) -> bool:
        return self != Scope(self.view, curated=self.curated)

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
        if self.as_of:
            parts.append("coalesce(e.date, '') <= ? AND coalesce(e.until, '9') > ?")
            values += [self.as_of, self.as_of]
        elif not self.roles and not self.everything:
            parts.append("e.until IS NULL")
        if self.ids is not None:
            # The plus keeps SQLite from going through all of these ids for each row that a join looks up.
            parts.append("+e.id IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(self.ids)))
        if self.curated:
            parts.append("f.view != ''")
        return " AND ".join(parts), values


_SELECT = f"SELECT {', '.join(_OF_FILES.get(name, f'e.{name}') for name in Row._fields)} FROM {_JOIN}"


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


def rows_mentioning(connection: sqlite3.Connection, scope: Scope, literal: str) -> list[Row]:
    """All rows with `literal` in their text or in the titles above it. This reads every row."""
    return _rows(connection, scope, "(instr(e.text, ?) OR instr(e.trail, ?)) ORDER BY e.number", literal, literal)


def rows_by_ref(connection: sqlite3.Connection, scope: Scope, refs: Collection[str]) -> list[Row]:
    """The messages that have these ids in their source."""
    return _rows(connection, scope, "e.ref IN (SELECT value FROM json_each(?)) AND e.piece = 0", json.dumps(list(refs)))


def session_rows(connection: sqlite3.Connection, scope: Scope, session: str) -> list[Row]:
    """The first piece of each entry that came from a session."""
    return _rows(connection, scope, "e.session = ? AND e.piece = 0 ORDER BY e.file, e.position", session)


def session_ids(connection: sqlite3.Connection, view: str) -> list[str]:
    query = f"SELECT DISTINCT e.session FROM {_JOIN} WHERE f.view IN ('', ?) AND e.session > ''"
    return [session for (session,) in connection.execute(query, (view,))]


def session_days(connection: sqlite3.Connection, scope: Scope) -> list[tuple[str, str]]:
    """Each pair of a day, which is empty for undated messages, and a conversation that has messages from it."""
    clause, bound = scope.clause()
    wanted = f"{clause} AND f.role = 'conversations' AND e.session > ''"
    query = f"SELECT DISTINCT coalesce(e.date, ''), e.session FROM {_JOIN} WHERE {wanted}"
    return connection.execute(query, bound).fetchall()


def rows_dated(connection: sqlite3.Connection, scope: Scope, first: str, last: str, limit: int) -> list[Row]:
    """Rows from the days `first` to `last`, the latest first."""
    return _rows(connection, scope, "e.date BETWEEN ? AND ? ORDER BY e.date DESC LIMIT ?", first, last, limit)


def rows_at(connection: sqlite3.Connection, scope: Scope, places: Collection[tuple[int, int]]) -> list[Row]:
    """The rows at these pairs of file and position."""
    numbers = """SELECT number FROM json_each(?) CROSS JOIN entries
                 WHERE file = value >> 32 AND position = value & 0xFFFFFFFF"""
    packed = json.dumps([file << 32 | position for file, position in places if position >= 0])
    return _rows(connection, scope, f"e.number IN ({numbers})", packed)


def actions_of_turn(connection: sqlite3.Connection, row: Row) -> list[str]:
    """The lines for the commands and edits between the user's last message before `row` and that row."""
    query = """SELECT text FROM entries WHERE file = :file AND position < :at AND kind = 'action' AND position > ifnull(
                 (SELECT max(position) FROM entries WHERE file = :file AND position < :at AND origin = 'user'), -1)"""
    return [text for (text,) in connection.execute(query, {"file": row.file, "at": row.position})]


def rows_of_entries(connection: sqlite3.Connection, scope: Scope, ids: Collection[str], limit: int) -> list[Row]:
    """All pieces of these entries."""
    return _rows(connection, scope, "e.id IN (SELECT value FROM json_each(?)) LIMIT ?", json.dumps(list(ids)), limit)


def closing_places(connection: sqlite3.Connection, scope: Scope, files: Collection[int]) -> dict[int, list[RowPlace]]:
    """By file, the first two pieces of the agent's final message in each turn, the latest first."""
    clause, bound = scope.clause()
    wanted = f"{clause} AND e.file IN (SELECT value FROM json_each(?)) AND e.closing AND e.piece < 2"
    query = f"SELECT e.file, e.number, e.position, e.id FROM {_JOIN} WHERE {wanted} ORDER BY e.position DESC"
    places: dict[int, list[RowPlace]] = {file: [] for file in files}
    for file, *place in connection.execute(query, (*bound, json.dumps(list(places)))):
        places[file].append(RowPlace(*place))
    return places


def replaced_rows(connection: sqlite3.Connection, view: str, limit: int) -> list[Row]:
    """The facts that were replaced, the latest first."""
    # Most retired lessons were only reworded, so they show nothing to be out of date.
    condition = "e.until IS NOT NULL AND f.role != 'lessons' ORDER BY e.until DESC LIMIT ?"
    return _rows(connection, Scope(view, everything=True), condition, limit)


def rows_replaced_after(connection: sqlite3.Connection, view: str, day: str) -> list[Row]:
    """The first piece of each fact that was replaced after `day`."""
    return _rows(connection, Scope(view, everything=True), "e.until > ? AND e.piece = 0", day)


def first_keys(connection: sqlite3.Connection, scope: Scope, limit: int) -> list[int]:
    """The vector keys of up to `limit` rows in `scope`, curated and recent ones first."""
    clause, bound = scope.clause()
    query = f"SELECT e.key FROM {_JOIN} WHERE {clause} AND e.key ORDER BY e.priority DESC LIMIT ?"
    return [key for (key,) in connection.execute(query, (*bound, limit))]


def listing(connection: sqlite3.Connection, scope: Scope, limit: int | None) -> list[Row]:
    """The first piece of each entry, in file order. What is captured comes only when a role or a kind is asked for."""
    condition = "e.piece = 0 ORDER BY f.view DESC, f.path, e.position LIMIT ?"
    return _rows(
        connection, scope._replace(curated=not (scope.kinds or scope.roles)), condition, -1 if limit is None else limit
    )


def sample_texts(connection: sqlite3.Connection, limit: int) -> list[str]:
    """A sample of what people and agents wrote. Keys are hashes, so ordering by them picks at random."""
    query = "SELECT text FROM entries WHERE key ORDER BY key LIMIT ?"
    return [text for (text,) in connection.execute(query, (limit,))]


def count_entries(connection: sqlite3.Connection, scope: Scope, column: str) -> dict[str, int]:
    """The number of entries for each value of a column of `entries`."""
    clause, bound = scope.clause()
    query = f"SELECT e.{column}, count(*) FROM {_JOIN} WHERE {clause} AND e.piece = 0 GROUP BY 1 ORDER BY 1"
    return dict(connection.execute(query, bound).fetchall())


def file_faults(connection: sqlite3.Connection, view: str) -> list[str | None]:
    """For each file in a view, why it could not be read, or None."""
    return [fault for (fault,) in connection.execute("SELECT fault FROM files WHERE view IN ('', ?)", (view,))]


def _rows(connection: sqlite3.Connection, scope: Scope, condition: str, *values: object) -> list[Row]:
    clause, bound = scope.clause()
    return [
        Row._make(row) for row in connection.execute(f"{_SELECT} WHERE {clause} AND {condition}", (*bound, *values))
    ]
