"""The catalog queries that only the web page needs: entries grouped by day and session, and word completion."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memlore.index.catalog import NUMBER_MASK
from memlore.index.queries import Row, Scope, rows_by_number

# A shorter prompt, such as "yes, go on", does not say what a session is about.
_SHORTEST_TITLE = 30
_COMPLETION_ROWS = 30
# The index holds stems, and "configurat" is already longer than the stem of "configuration".
_LONGEST_ENDING = 4
_SHORTEST_START = 2


class EntryGroup(NamedTuple):
    """The entries of one file that share a day, a session and a role, as row numbers in file order."""

    file: int
    raw_path: bytes
    day: str
    session: str
    role: str
    numbers: list[int]
    line: int
    opening: int
    """The row that best says what the group is about."""


class EntryGroups:
    """Groups all entries of a view. Only a file that changed is read again, so a large store stays quick."""

    def __init__(self) -> None:
        self._counted: dict[tuple[int, int, str], list[EntryGroup]] = {}

    def read(self, connection: sqlite3.Connection, view: str) -> list[EntryGroup]:
        (birth,) = connection.execute("SELECT value FROM meta WHERE name = 'birth'").fetchone()
        files = connection.execute("SELECT id, path, digest FROM files WHERE view IN ('', ?) AND size", (view,))
        self._counted = {
            (birth, file, digest): self._counted.get((birth, file, digest)) or _groups_in(connection, file, path)
            for file, path, digest in files.fetchall()
        }
        return [group for groups in self._counted.values() for group in groups]


def rows_in_order(connection: sqlite3.Connection, view: str, numbers: Sequence[int]) -> list[Row]:
    """Return the rows with these numbers, in the order given."""
    rows = {row.number: row for row in rows_by_number(connection, Scope(view, everything=True), numbers)}
    return [rows[number] for number in numbers if number in rows]


def completion(connection: sqlite3.Connection, view: str, start: str) -> str | None:
    """Return the commonest word that begins with `start`, which is letters and digits, or None if `start` is a word."""
    matching = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY rowid DESC LIMIT ?"
    if connection.execute(matching, (f'"{start}"', 1)).fetchone():
        return None
    word = re.compile(rf"(?<![^\W_]){re.escape(start.casefold())}[^\W_]+")
    for length in range(len(start), max(len(start) - _LONGEST_ENDING, _SHORTEST_START) - 1, -1):
        postings = connection.execute(matching, (f'"{start[:length]}"*', _COMPLETION_ROWS))
        rows = rows_by_number(connection, Scope(view), [posting & NUMBER_MASK for (posting,) in postings])
        if words := Counter[str](found for row in rows for found in word.findall(row.text.casefold())):
            return words.most_common(1)[0][0]
    return None


def _groups_in(connection: sqlite3.Connection, file: int, path: bytes) -> list[EntryGroup]:
    query = """SELECT coalesce(date, ''), coalesce(session, ''), role, number, line,
                      origin = 'user' AND length(text) > ?
               FROM entries WHERE file = ? AND piece = 0 ORDER BY position"""
    by_key = defaultdict(list)
    for row in connection.execute(query, (_SHORTEST_TITLE, file)):
        by_key[row[:3]].append(row[3:])
    groups = []
    for (day, session, role), rows in by_key.items():
        numbers = [number for number, _, _ in rows]
        opening = next((number for number, _, is_title in rows if is_title), numbers[0])
        groups.append(EntryGroup(file, path, day, session, role, numbers, rows[0][1], opening))
    return groups
