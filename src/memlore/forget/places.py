"""Name a place in words. Most files in the data folder have names that mean nothing to a person."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from memlore.context.session_log import SESSION_LOG
from memlore.entry import ARCHIVE, CONVERSATIONS, DAILY, DOCUMENTS, FINDINGS
from memlore.layouts.roles import STORE_FOLDER
from memlore.maintenance.backup import SNAPSHOTS
from memlore.search.session_ids import short_sessions
from memlore.store.private_copy import PRIVATE_COPY
from memlore.store.project import Store
from memlore.store.spool import INBOX, OUTBOX
from memlore.store.state_folder import STATES
from memlore.store.tool_cache import TOOL_CACHE
from memlore.store.working_state import STATE_FILE

# What follows the readable part in the name of a session's or a document's file: a hash, a part's number, a suffix.
_NAME_END = r"-[0-9a-f]{8}(?:\.\d+)?(?:\.md)?$"
# A pattern for the path in the data folder, and its name. The first that fits counts.
_NAMES = (
    (r".*\.tmp", "a temporary file"),
    (rf"{CONVERSATIONS}/.*/(?P<session>.+)", "session {session}"),
    (rf"{STATES}/(?P<session>[^/]+)(?:/{STATE_FILE})?", "working state of session {session}"),
    (rf"{STATES}/(?P<session>[^/]+)/{SESSION_LOG}", "log of contexts of session {session}"),
    (rf"{STATES}/(?P<session>[^/]+)/.*", "recent events of session {session}"),
    (rf"{FINDINGS}/(?P<name>.+)\.md", "findings of {name}"),
    (rf"(?:{ARCHIVE}/)?{DAILY}/(?:.*/)?(?P<name>.+)\.md", "summary of {name}"),
    (rf"{DOCUMENTS}/(?P<name>.+?)(?:{_NAME_END})?", "document {name}"),
    (rf"{SNAPSHOTS}/(?P<week>[^/]+)/.*/(?P<name>.+)", "{name} in the snapshot of {week}"),
    (rf"{PRIVATE_COPY}/(?:.*/)?(?P<name>.+)", "spare copy of {name}"),
    (rf"{TOOL_CACHE}/.*", "cached tool output"),
    (rf"{INBOX}/.*", "events that wait to be recorded"),
    (rf"{OUTBOX}/.*", "a note that waits to be saved"),
    (r"learning/.*", "a request for lessons"),
)


class Places:
    """The names of a store's places, as `search` has them: a saved fact by file and line, a message by its session."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def of_file(self, path: Path, line: int | None) -> str:
        """The name of a line of a file, or of the whole file."""
        label, is_data = self._store.label(path), path.is_relative_to(self._store.data_dir)
        return (is_data and self._in_words(label)) or (f"{label}:L{line}" if line else label)

    def of_member(self, name: str) -> str:
        """The name of a file in a backup."""
        folder, _, rest = name.partition("/")
        return (folder == "data" and self._in_words(rest)) or rest.removeprefix(f"{STORE_FOLDER}/") or name

    def _in_words(self, label: str) -> str:
        """The name for a path in the data folder. Nothing for a file that people know by its own name."""
        for pattern, name in _NAMES:
            if found := re.fullmatch(pattern, label):
                parts = found.groupdict()
                if session := re.sub(_NAME_END, "", parts.get("session", "")):
                    parts["session"] = self._short_ids.get(session, session)
                return name.format_map(parts)
        return ""

    @cached_property
    def _short_ids(self) -> dict[str, str]:
        files = (self._store.data_dir / CONVERSATIONS).glob("*/*/*.md")
        return short_sessions(self._store, {re.sub(_NAME_END, "", path.name) for path in files})
