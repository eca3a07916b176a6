"""What capture remembers of one session between hooks. It is one file, so that it is never half up to date."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from memlore.capture.event_filter import SafeEvent
from memlore.entry import short_hash
from memlore.events import Event, pack_event, unpack_event
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.state_folder import state_folder
from memlore.store.writes import overwrite_without_sync
from memlore.system import remove_file

CURSOR_FILE = "ledger.json"
RUNNING_FILE = "running"
"""An empty file beside the cursor while hooks follow its session. Looking for it is quicker than reading cursors."""

_EVENT_LISTS = (
    "turn",
    "before",
    "earlier",
    "task",
    "work",
    "requests",
    "backlog_turn",
    "backlog_before",
    "backlog_task",
)

Counts = dict[str, int]


class SessionCursor:
    """How far a session has been recorded, and its open turn. The attributes' names are the file's keys.

    Losing it loses no memory: the keys stored in a conversation still keep its messages from coming twice.
    """

    def __init__(self) -> None:
        self.is_new = True
        self.host = ""
        self.live = False
        """Hooks follow this session."""
        self.ended = False
        """Its host has closed it, and no prompt has come since."""
        self.scripted = False
        self.seen: set[str] = set()
        self.counts: dict[str, Counts] = {}
        """For each source, how often it has brought each event that may repeat."""
        self.offsets: dict[str, int] = {}
        self.taken: list[str] = []
        """The inbox files that were recorded last, and may not have been deleted yet."""
        self.last_delivery = ""
        self.last_action = ""
        self.state_hash = ""
        """That of the working state as it was last recorded."""
        self.turn: list[Event] = []
        self.before: list[Event] = []
        self.earlier: list[Event] = []
        """What was done in the turns before that one, for as long as a check that failed there has not passed."""
        self.task: list[Event] = []
        """The task as it was when the open turn began, as a prompt."""
        self.task_effort = 0
        """How much was done for that task. See `session_task`."""
        self.work: list[Event] = []
        """An edit with the files that were changed for the task since the last commit."""
        self.requests: list[Event] = []
        """The prompts that have led to no work yet, and that a later "go ahead" may mean."""
        self.turn_key = ""
        """The key of the latest prompt, under which the turns' log notes what follows it."""
        self.prompted = 0.0
        """When a hook last brought a prompt, in seconds since 1970."""
        self.forked = 0.0
        """When the session began, if it is a fork."""
        self.undone: dict[str, list[float]] = {}
        """By the mark of its prompt, when each turn that was taken back began, and when it was taken back."""
        self.backlog_key = ""
        """The `turn_key` of the backlog: turns that a transcript brings after newer ones, and that set no state."""
        self.backlog_turn: list[Event] = []
        self.backlog_before: list[Event] = []
        self.backlog_task: list[Event] = []


def key_of(item: SafeEvent, counts: Counts) -> str:
    """Return the key under which an event is stored once, whichever source brings it.

    An event that may repeat is numbered, so the third "continue" from hooks has the key of the third in the transcript.
    """
    if item.unique:
        return item.identity
    # A transcript may write one message several times, under one id.
    known = short_hash(item.identity, item.event.ref) if item.event.ref else ""
    if known not in counts:
        counts[item.identity] = counts.get(item.identity, 0) + 1
        if known:
            counts[known] = counts[item.identity]
    return short_hash(item.identity, str(counts[known or item.identity]))


def read_cursor(store: Store, session: str) -> SessionCursor:
    """Return the session's cursor, or a new one if its file is missing or damaged."""
    stored = read_json(_path(store, session))
    with suppress(KeyError, TypeError, AttributeError):
        cursor = SessionCursor()
        for name, default in vars(SessionCursor()).items():
            setattr(cursor, name, type(default)(stored.get(name, default)))
        for name in _EVENT_LISTS:
            setattr(cursor, name, [unpack_event(item) for item in stored.get(name, ())])
        cursor.is_new = False
        return cursor
    return SessionCursor()


def write_cursor(store: Store, session: str, cursor: SessionCursor) -> None:
    """Save the cursor, and create or delete the `RUNNING_FILE`. The caller holds the capture lock."""
    turns = {name: [*map(pack_event, getattr(cursor, name))] for name in _EVENT_LISTS}
    stored = {**vars(cursor), "seen": list(cursor.seen), **turns}
    overwrite_without_sync(_path(store, session), json.dumps(stored, ensure_ascii=False))
    running = _path(store, session).with_name(RUNNING_FILE)
    if cursor.ended:
        remove_file(running)
    elif cursor.live and not running.exists():
        overwrite_without_sync(running, "")


def _path(store: Store, session: str) -> Path:
    return state_folder(store, session) / CURSOR_FILE
