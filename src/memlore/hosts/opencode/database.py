"""OpenCode's own database, which holds the sessions of all projects. It is only ever read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.hosts.json_values import Record, integer, parsed, string, unpacked
from memlore.hosts.transcripts import Tally

_SESSIONS = "SELECT * FROM session ORDER BY parent_id IS NOT NULL, time_created, id"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
# Subagents that start subagents go a few levels deep.
_DEEPEST = 20


class Session(NamedTuple):
    id: str
    parent: str
    folder: str
    created: int = 0
    """In milliseconds since 1970."""
    undone_from: str = ""
    """The first of the messages that the user has undone. They are deleted with the next prompt."""


class Message(NamedTuple):
    """A stored message. For a subagent's, `top_session` is the session that the user started."""

    session: Session
    top_session: str
    info: Record
    parts: list[Record]


def is_database(path: Path) -> bool:
    """Whether the SQLite file at `path` has OpenCode's tables."""
    try:
        with _opened(path) as database:
            database.execute(_MESSAGES, ("",))
            database.execute(_PARTS, ("",))
            database.execute(_SESSIONS)
    except sqlite3.Error:
        return False
    return True


def sessions_in(path: Path) -> list[Session]:
    """All sessions, oldest first and subagents last."""
    try:
        with _opened(path) as database:
            database.row_factory = sqlite3.Row
            return [_session(dict(row)) for row in database.execute(_SESSIONS)]
    except sqlite3.Error as error:
        raise _unreadable(path, error) from error


def messages_in(path: Path, tally: Tally, wanted: Sequence[str]) -> Iterator[Message]:
    """Yield the messages of the `wanted` sessions and their subagents, or of all if none is named."""
    sessions, chosen = sessions_in(path), set(wanted)
    parents = {session.id: session.parent for session in sessions}
    size = path.stat().st_size
    try:
        with _opened(path) as database:
            for number, session in enumerate(sessions):
                tally.position = size * number // len(sessions)
                ancestors = _ancestors(session.id, parents)
                if chosen and chosen.isdisjoint((session.id, *ancestors)):
                    continue
                top = ancestors[-1] if ancestors else ""
                for info in _rows(database, _MESSAGES, session.id, tally):
                    yield Message(session, top, info, list(_rows(database, _PARTS, info["id"], tally)))
    except sqlite3.Error as error:
        raise _unreadable(path, error) from error


def _session(row: Record) -> Session:
    identity, parent, folder = (string(row.get(column)) for column in ("id", "parent_id", "directory"))
    undone_from = string(unpacked(row.get("revert")).get("messageID"))
    return Session(identity, parent, folder, integer(row.get("time_created")) or 0, undone_from)


def _ancestors(session: str, parents: dict[str, str]) -> list[str]:
    found: list[str] = []
    while (session := parents.get(session, "")) and session not in found and len(found) < _DEEPEST:
        found.append(session)
    return found


def _rows(database: sqlite3.Connection, query: str, owner: object, tally: Tally) -> Iterator[Record]:
    for identity, data in database.execute(query, (owner,)):
        tally.lines += 1
        if isinstance(data, str | bytes) and isinstance(fields := parsed(data), dict):
            yield {**fields, "id": identity}
        else:
            tally.broken += 1


def _opened(path: Path) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    database.text_factory = lambda text: text.decode("utf-8", "replace")
    return closing(database)


def _unreadable(path: Path, error: sqlite3.Error) -> StorageError:
    return StorageError(f"Cannot read OpenCode's database {path}: {error}. Import the output of `opencode export`.")
