"""A session's `SESSION-STATE.md`: short lists under fixed headings. People may edit it, and their sections stay."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.markdown.markup import escape, provenance_comment, unescape
from memlore.redaction.redact import redact
from memlore.store.project import Store
from memlore.store.state_folder import STATES, state_folder
from memlore.store.writes import edit, overwrite_without_sync
from memlore.text.document import Document, read_document
from memlore.text.excerpts import one_line

STATE_FILE = "SESSION-STATE.md"

TASK = "Task"
PLAN = "Plan"
PENDING = "Waiting for the user"
PROCESSES = "Running processes"
FACTS = "Verified facts"
FILES = "Files in play"
COMMANDS = "Commands that worked"
TOPICS = "Topics"
EXCHANGES = "Last exchanges"

# How many items each list keeps, and how long one may be. Together they about fill a restore's share of the context.
LIMITS = {
    TASK: (1, 700),
    PLAN: (12, 160),
    PENDING: (6, 300),
    PROCESSES: (8, 450),
    FACTS: (20, 500),
    FILES: (15, 200),
    COMMANDS: (8, 450),
    TOPICS: (8, 160),
    EXCHANGES: (6, 500),
}
# A state that is older than this when it is written comes from an import, and not from a running session.
_RUNNING_SECONDS = 600


class WorkingState:
    """The lists of one session, oldest item first. `updated` is in seconds since 1970."""

    def __init__(self, session: str) -> None:
        self.session = session
        self.updated = 0.0
        self.lists: dict[str, list[str]] = {heading: [] for heading in LIMITS}

    def add(self, heading: str, text: str) -> None:
        """Make `text` the newest item of a list. The oldest go when it is full."""
        most, length = LIMITS[heading]
        if item := one_line(text[: 4 * length], length):
            items = [*(other for other in self.lists[heading] if other != item), item]
            # The first topic is what the session was started for.
            kept = items[:1] if heading == TOPICS and len(items) > most else []
            self.lists[heading] = kept + items[len(kept) - most :]

    def drop(self, heading: str, start: str) -> None:
        """Remove the items that begin with `start`."""
        self.lists[heading] = [item for item in self.lists[heading] if not item.startswith(start)]

    @property
    def task(self) -> str:
        return " ".join(self.lists[TASK])

    def render(self) -> str:
        lines = [f"# Session State{provenance_comment((('session', self.session),))}"]
        for heading, items in self.lists.items():
            lines += ["", f"## {heading}", "", *(f"- {escape(item)[0]}" for item in items)] if items else []
        return "\n".join(lines) + "\n"


def read_state(store: Store, session: str, written: str = "") -> WorkingState:
    """The session's state, which is empty when it has no file. `written` is what `write_state` last returned."""
    state = read_state_file(state_folder(store, session) / STATE_FILE, written)
    state.session = session
    return state


def read_state_file(path: Path, written: str = "") -> WorkingState:
    document = read_document(path)
    state = _parse(document, written)
    state.updated = path.stat().st_mtime if document.raw else 0.0
    return state


def write_state(store: Store, state: WorkingState) -> str:
    """Write a session's state, and return the text's hash. The caller holds the capture lock.

    The file gets the session's time, so that an imported session does not look like the latest.
    """
    path = state_folder(store, state.session) / STATE_FILE
    overwrite_without_sync(path, text := state.render())
    os.utime(path, (state.updated, state.updated))
    if store.extras.state and time.time() - state.updated < _RUNNING_SECONDS:
        _copy_to_project(store, text.splitlines()[1:])
    return short_hash(text)


def state_files(store: Store, most: int | None = None) -> list[Path]:
    """The files of the latest sessions, the latest first."""
    found: list[tuple[float, str]] = []
    for folder in os.scandir(store.data_dir / STATES) if (store.data_dir / STATES).is_dir() else ():
        try:
            status = os.stat(path := f"{folder.path}{os.sep}{STATE_FILE}")
        except OSError:
            continue
        found += [(status.st_mtime, path)] if stat.S_ISREG(status.st_mode) else ()
    return [Path(path) for _, path in sorted(found, reverse=True)[:most]]


def _parse(document: Document, written: str) -> WorkingState:
    # Only an edit can have brought a secret in, and redacting a real session's state takes a fifth of a hook's time.
    text = document.text
    lines = (text if short_hash(text) == written else redact(text).text).split("\n")
    state = WorkingState(dict(unescape(document.lines[:1])[1]).get("session", ""))
    heading = "Notes"
    for line in lines:
        if line.startswith("## "):
            title = line[3:].strip()
            heading = next((known for known in LIMITS if known.casefold() == title.casefold()), title)
        elif line.strip() and not line.startswith("# "):
            item = line[2:] if line.startswith(("- ", "* ", "+ ")) else line
            state.lists.setdefault(heading, []).append(unescape([item.strip()])[0])
    return state


def _copy_to_project(store: Store, lines: Sequence[str]) -> None:
    """Put `lines` into the project's state file. They are a copy, so a failure to write is ignored."""
    from memlore.layouts.workspace import with_own_part
    from memlore.store.gitignore import writable_state

    if path := writable_state(store):
        with suppress(StorageError):
            edit(path, lambda document: with_own_part(document, lines))
