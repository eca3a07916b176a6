"""The stored sessions: their files and messages, which are finished, and which are forks of another."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.capture.copies import PARENT_FILE
from memlore.capture.live_sessions import IDLE_SECONDS
from memlore.capture.session_cursor import RUNNING_FILE
from memlore.entry import CONVERSATIONS, Entry, short_hash
from memlore.markdown.markup import split_provenance
from memlore.store.conversations import parse_conversation
from memlore.store.project import Store
from memlore.store.state_folder import STATES
from memlore.store.working_state import STATE_FILE
from memlore.text.dates import local_time, utc_text
from memlore.text.document import read_bytes, read_document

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

    def is_shared_with(self, other: "Opening") -> bool:
        """Whether both sessions begin with the very same message, as a session and its forks do."""
        if not self.key or self.key != other.key:
            return False
        ours, theirs = local_time(self.time), local_time(other.time)
        at_once = bool(ours and theirs and abs((ours - theirs).total_seconds()) <= _SAME_MOMENT_SECONDS)
        return self.ref == other.ref if self.ref and other.ref else at_once


def stored_sessions(store: Store) -> dict[str, Session]:
    """Every session under a hash of its name, so that a list of sessions gives none of them away."""
    found: dict[str, Session] = {}
    for folder in (store.data_dir / CONVERSATIONS).glob("*/*/"):
        with suppress(OSError), os.scandir(folder) as listing:
            # By length first, so that a session's parts come in order.
            for file in sorted(listing, key=lambda file: (len(file.name), file.name)):
                name, _, part = file.name.removesuffix(".md").partition(".")
                if name and file.name.endswith(".md") and (not part or part.isdecimal()):
                    status, (paths, size, changed) = file.stat(), found.get(name, ((), 0, 0.0))
                    found[name] = Session((*paths, file.path), size + status.st_size, max(changed, status.st_mtime))
    return {
        short_hash(name): session
        for name, session in found.items()
        if not (name.startswith(("git-", "mail-")) and opening_of(session).session.startswith(_NOT_SESSIONS))
    }


def opening_of(session: Session) -> Opening:
    """How the session began. A fork stores only what it adds, so it has the opening of its first stored ancestor."""
    line = [Path(session.paths[0])]
    while (parent := _parent_of(line[-1])) and parent not in line:
        line.append(parent)
    own = _opening_in(line[0])
    return _opening_in(line[-1])._replace(session=own.session) if line[1:] else own


def _parent_of(conversation: Path) -> Path | None:
    conversations = conversation.parents[2]
    noted = read_bytes(conversations.parent / STATES / conversation.stem / PARENT_FILE) or b""
    return next(conversations.glob(f"*/*/*-{noted[:8].decode()}.md"), None) if noted.isalnum() else None


def _opening_in(path: Path) -> Opening:
    head = ""
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES).decode(errors="replace")
    title, first = (dict(split_provenance(line)[1]) for line in [*re.findall(r"(?m)^##? .*", head), "", ""][:2])
    return Opening(title.get("session", ""), first.get("key", ""), first.get("ref", ""), utc(first.get("time", "")))


def messages_of(session: Session) -> list[Entry]:
    """The session's messages in the order in which they were stored."""
    return [entry for path in session.paths for entry in parse_conversation(read_document(Path(path)).lines)]


def is_finished(store: Store, session: Session) -> bool:
    """Whether it has ended, was imported, or has long been idle."""
    folder = os.path.join(store.data_dir, STATES, os.path.basename(session.paths[0]).partition(".")[0])
    if not os.path.exists(os.path.join(folder, RUNNING_FILE)):
        return True
    times = [session.changed]
    # A killed session's last events are recorded late. Its state's file has the time at which they happened.
    with suppress(OSError):
        times.append(os.path.getmtime(os.path.join(folder, STATE_FILE)))
    return abs(time.time() - min(times)) >= IDLE_SECONDS


def utc(time: str) -> str:
    """An ISO 8601 time in a form that sorts, or nothing. A date stays one, so that no zone moves it."""
    moment = local_time(time)
    return time if moment and time == moment.date().isoformat() else utc_text(moment)
