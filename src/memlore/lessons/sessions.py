"""The stored sessions: their files, their messages, whether they are finished, and which are forks of one another."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from memlore.capture.ledger import read_ledger
from memlore.entry import Entry, short_hash
from memlore.files.conversations import parse_conversation
from memlore.files.document import read_document
from memlore.files.layouts import CONVERSATIONS
from memlore.files.markup import split_provenance
from memlore.files.store import Store
from memlore.text.dates import local_time

IDLE_SECONDS = 3600
"""A session that has been silent this long is finished, though its host never said so."""

# Enough for a conversation's title and the heading of its first message.
_HEAD_BYTES = 2000
# A hook and a transcript stamp the same prompt this close together.
_SAME_MOMENT_SECONDS = 5
# Commits and mail are kept as conversations too.
_NOT_SESSIONS = ("git: ", "mail: ")


class Session(NamedTuple):
    """A conversation's files. `changed` is in seconds since 1970."""

    paths: tuple[str, ...]
    size: int
    changed: float


class Opening(NamedTuple):
    """A session's id, and the first message's key, the source's id for it, and its time in UTC."""

    session: str
    key: str
    ref: str
    time: str

    def is_shared_with(self, other: Opening) -> bool:
        """Whether both sessions begin with the very same message, as a session and its forks do."""
        if not self.key or self.key != other.key:
            return False
        ours, theirs = local_time(self.time), local_time(other.time)
        at_once = bool(ours and theirs and abs((ours - theirs).total_seconds()) <= _SAME_MOMENT_SECONDS)
        return self.ref == other.ref if self.ref and other.ref else at_once


def stored_sessions(store: Store) -> dict[str, Session]:
    """Every session under a hash of its name, so that a list of sessions gives none of them away."""
    files: dict[str, list[tuple[int, str, os.stat_result]]] = {}
    for folder in (store.data_dir / CONVERSATIONS).glob("*/*/"):
        with suppress(OSError), os.scandir(folder) as listing:
            for file in listing:
                name, _, part = file.name.removesuffix(".md").partition(".")
                if name and file.name.endswith(".md") and (not part or part.isdecimal()):
                    files.setdefault(name, []).append((int(part or 1), file.path, file.stat()))
    found = {}
    for name, parts in files.items():
        _, paths, states = zip(*sorted(parts), strict=True)
        session = Session(paths, sum(state.st_size for state in states), max(state.st_mtime for state in states))
        if not (name.startswith(("git-", "mail-")) and opening_of(session).session.startswith(_NOT_SESSIONS)):
            found[short_hash(name)] = session
    return found


def opening_of(session: Session) -> Opening:
    head = ""
    with suppress(OSError), open(session.paths[0], "rb") as file:
        head = file.read(_HEAD_BYTES).decode(errors="replace")
    title, first = (dict(split_provenance(line)[1]) for line in [*re.findall(r"(?m)^##? .*", head), "", ""][:2])
    return Opening(title.get("session", ""), first.get("key", ""), first.get("ref", ""), utc(first.get("time", "")))


def messages_of(session: Session) -> list[Entry]:
    """The session's messages in the order in which they were stored."""
    return [entry for path in session.paths for entry in parse_conversation(read_document(Path(path)).lines)]


def is_finished(store: Store, session: Session) -> bool:
    """Whether it has ended, was imported, or has long been idle."""
    if abs(time.time() - session.changed) >= IDLE_SECONDS:
        return True
    ledger = read_ledger(store, opening_of(session).session)
    return ledger.ended or not ledger.live


def utc(time: str) -> str:
    """An ISO 8601 time in a form that sorts, or nothing."""
    when = local_time(time)
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if when else ""
