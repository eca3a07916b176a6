"""What the pipeline knows of one session between calls. It is one file, so that it is never half up to date."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from memlore.capture.event_filter import Admitted
from memlore.entry import short_hash
from memlore.events import Event
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.working_state import state_folder
from memlore.store.writes import overwrite_lightly

CURSOR_FILE = "ledger.json"
RUNNING_FILE = "running"
"""It is beside the ledger of a session that hooks follow, until that ends. It spares reading many ledgers."""

Counts = dict[str, int]


class SessionCursor:
    """A lost ledger costs no memory: a conversation's own keys still keep its messages from coming twice."""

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
        self.turn: list[Event] = []
        self.before: list[Event] = []


def key_of(admitted: Admitted, counts: Counts) -> str:
    """The third "continue" that hooks bring has the same key as the third in the transcript."""
    if admitted.unique:
        return admitted.identity
    # A transcript may write one message several times, under one id.
    known = short_hash(admitted.identity, admitted.event.ref) if admitted.event.ref else ""
    if known not in counts:
        counts[admitted.identity] = counts.get(admitted.identity, 0) + 1
        if known:
            counts[known] = counts[admitted.identity]
    return short_hash(admitted.identity, str(counts[known or admitted.identity]))


def read_cursor(store: Store, session: str) -> SessionCursor:
    stored = read_json(_path(store, session))
    with suppress(KeyError, TypeError, AttributeError):
        ledger = SessionCursor()
        for name, default in vars(SessionCursor()).items():
            setattr(ledger, name, type(default)(stored.get(name, default)))
        ledger.turn, ledger.before = ([unpack_event(item) for item in stored[name]] for name in ("turn", "before"))
        ledger.is_new = False
        return ledger
    return SessionCursor()


def write_cursor(store: Store, session: str, ledger: SessionCursor) -> None:
    """The caller holds the capture lock."""
    turns = {"turn": [*map(pack_event, ledger.turn)], "before": [*map(pack_event, ledger.before)]}
    stored = {**vars(ledger), "seen": list(ledger.seen), **turns}
    overwrite_lightly(_path(store, session), json.dumps(stored, ensure_ascii=False))
    running = _path(store, session).with_name(RUNNING_FILE)
    if ledger.ended:
        running.unlink(missing_ok=True)
    elif ledger.live and not running.exists():
        overwrite_lightly(running, "")


def pack_event(event: Event) -> dict[str, object]:
    return {name: value for name, value in zip(Event._fields, event, strict=True) if value or name == "type"}


def unpack_event(packed: dict[str, object]) -> Event:
    known = {name: value for name, value in packed.items() if name in Event._fields}
    event = Event("", "")._replace(**known)  # type: ignore[arg-type]
    return event._replace(files=tuple(event.files))


def _path(store: Store, session: str) -> Path:
    return state_folder(store, session) / CURSOR_FILE
