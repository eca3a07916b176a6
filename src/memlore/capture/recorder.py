"""The one pipeline: a session's events, from hooks or from a transcript, to its conversation, state and findings."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from memlore import events as types
from memlore.capture.conversation import messages_of
from memlore.capture.event_filter import WITHHELD, Admitted
from memlore.capture.session_cursor import Counts, key_of, read_cursor, write_cursor
from memlore.capture.working_state import track, track_turn_end
from memlore.entry import short_hash
from memlore.events import Event
from memlore.store.conversations import Message, append_messages, conversation_paths
from memlore.store.project import Store
from memlore.store.working_state import read_state, write_state
from memlore.text.dates import local_time
from memlore.text.document import read_bytes

if TYPE_CHECKING:
    from memlore.capture.turn_end import Turns

_STORED_KEY = re.compile(rb" key=([0-9a-f]{12}) -->\r?\n")
# Findings are drawn from a turn's start and end, and each hook reads and writes the open turn.
_TURN_EVENTS = 400
_TURN_TEXT = 6000
_TURN_EDIT = 300


class Recorder:
    """Records into one session while the caller holds the capture lock. Nothing counts until `save`.

    `turns` is only called when it is needed, so that most hooks do not load the rules for findings.
    """

    def __init__(self, store: Store, session: str, turns: Callable[[], Turns], *, live: bool) -> None:
        self.session = session
        self.ledger = read_cursor(store, session)
        self.state = read_state(store, session)
        self.messages = 0
        self.findings = 0
        self._store = store
        self._turns = turns
        self._live = live
        self._new: list[Message] = []
        self._state_changed = False
        self._settled = False
        # Messages that a killed process stored, but not its ledger, are in the last file.
        paths = conversation_paths(store, session)[0 if self.ledger.is_new else -1 :]
        self._stored = {key.decode() for path in paths for key in _STORED_KEY.findall(read_bytes(path) or b"")}

    def record(self, admitted: Admitted, counts: Counts) -> bool:
        """Record an event unless the session has it already, and say whether it was new.

        `counts` belongs to the source that brought it.
        """
        event = admitted.event
        self.ledger.scripted |= event.scripted
        if event.type == types.TURN_END:
            self.ledger.ended |= event.text == types.SESSION_END
            self.end_turn()
            return False
        key = key_of(admitted, counts)
        if key in self.ledger.seen:
            return False
        if event.type == types.PROMPT:
            self.ledger.ended = False
            self.end_turn()
        for own, message in messages_of(admitted, key):
            self._keep(own, message)
        self.ledger.seen.add(key)
        if event.type not in (WITHHELD, types.COMPACTION):
            self._follow(event)
        if self._live and _is_failure(event) and any(map(_is_failure, self.ledger.before)):
            # Undoing a fix brings its error back, and this very hook would offer that fix again.
            self._turns().take_back(self.ledger)
        return True

    def end_turn(self) -> None:
        if self.ledger.turn:
            track_turn_end(self.state, self.ledger.turn)
            self._state_changed = self._settled = True
            self.findings += self._turns().settle(self.session, self.ledger, self.state.task)
            self.ledger.before, self.ledger.turn = self.ledger.turn, []

    def save(self, *, with_state: bool = True) -> None:
        """The ledger comes last: if the process is killed before it, all is recorded again and nothing doubles."""
        if self._settled:
            self._turns().save()
        append_messages(self._store, self.session, self._new)
        self.messages += len(self._new)
        self._new = []
        if self._state_changed and with_state:
            self.state.updated = self.state.updated or time.time()
            write_state(self._store, self.state)
        write_cursor(self._store, self.session, self.ledger)

    def _keep(self, key: str, message: Message) -> None:
        action = short_hash(message.text) if message.kind == "action" else ""
        repeated = bool(action) and action == self.ledger.last_action
        self.ledger.last_action = action
        if not repeated and key not in self._stored and key not in self.ledger.seen:
            self._new.append(message)
        self.ledger.seen.add(key)

    def _follow(self, event: Event) -> None:
        track(self.state, event)
        self._state_changed = True
        if when := local_time(event.time):
            # A time that lies ahead would make this the latest session until it comes.
            self.state.updated = max(self.state.updated, min(when.timestamp(), time.time()))
        limit = _TURN_EDIT if event.type in (types.EDIT, types.TOOL) else _TURN_TEXT
        turn = self.ledger.turn
        turn.append(event._replace(text=event.text[:limit], output=event.output[:limit]))
        if len(turn) > _TURN_EVENTS:
            del turn[next((n for n, other in enumerate(turn) if other.type == types.TOOL), 1)]


def _is_failure(event: Event) -> bool:
    return event.type == types.COMMAND and event.failed


def turn_settler(store: Store, warn: Callable[[str], None]) -> Callable[[], Turns]:
    """The `turns` for the recorders of one hold of the capture lock."""
    made: list[Turns] = []

    def turns() -> Turns:
        from memlore.capture.turn_end import Turns

        made[:] = made or [Turns(store, warn)]
        return made[0]

    return turns
