"""Record a session's events, from hooks or from a transcript, into its conversation, working state and findings."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from memlore.capture.conversation import messages_of
from memlore.capture.event_filter import WITHHELD, SafeEvent
from memlore.capture.session_cursor import Counts, key_of, read_cursor, write_cursor
from memlore.capture.working_state import track, track_turn_end
from memlore.entry import short_hash
from memlore.errors import Warn
from memlore.events import COMMAND, COMPACTION, EDIT, PROMPT, SESSION_END, TOOL, TURN_END, Event
from memlore.store.conversations import Message, append_messages, conversation_paths
from memlore.store.project import Store
from memlore.store.working_state import read_state, write_state
from memlore.text.dates import local_time
from memlore.text.document import read_bytes

if TYPE_CHECKING:
    from memlore.capture.turn_end import TurnRecorder


_STORED_KEY = re.compile(rb" key=([0-9a-f]{12}) -->\r?\n")
# The open turn is kept small, because every hook reads and writes it. Findings need only its start and its end.
_TURN_EVENTS = 400
_TURN_TEXT = 6000
_TURN_EDIT = 300


class Recorder:
    """Records into one session while the caller holds the capture lock. Nothing counts until `save`.

    `turns` is only called when it is needed, so that most hooks do not load the rules for findings.
    """

    def __init__(self, store: Store, session: str, turns: Callable[[], TurnRecorder], *, live: bool) -> None:
        self.session = session
        self.cursor = read_cursor(store, session)
        self.state = read_state(store, session)
        self.messages = 0
        self.findings = 0
        self._store = store
        self._turns = turns
        self._live = live
        self._new: list[Message] = []
        self._state_changed = False
        self._turn_ended = False
        # A process that was killed before it saved the cursor has left its messages in the last file.
        paths = conversation_paths(store, session)[0 if self.cursor.is_new else -1 :]
        self._stored = {key.decode() for path in paths for key in _STORED_KEY.findall(read_bytes(path) or b"")}

    def record(self, item: SafeEvent, counts: Counts) -> bool:
        """Record an event unless the session has it already, and say whether it was new.

        `counts` belongs to the source that brought it.
        """
        event = item.event
        self.cursor.scripted |= event.scripted
        if event.type == TURN_END:
            self.cursor.ended |= event.text == SESSION_END
            self.end_turn()
            return False
        key = key_of(item, counts)
        if key in self.cursor.seen:
            return False
        if event.type == PROMPT:
            self.cursor.ended = False
            self.end_turn()
        for own, message in messages_of(item, key):
            self._add_message(own, message)
        self.cursor.seen.add(key)
        if event.type not in (WITHHELD, COMPACTION):
            self._add_to_turn(event)
        if self._live and _is_failure(event) and any(map(_is_failure, self.cursor.before)):
            # Undoing a fix brings its error back, and this very hook would offer that fix again.
            self._turns().withdraw_rejected_fixes(self.cursor)
        return True

    def end_turn(self) -> None:
        """Close the open turn, if there is one, and store its findings and its summary."""
        if self.cursor.turn:
            track_turn_end(self.state, self.cursor.turn)
            self._state_changed = self._turn_ended = True
            self.findings += self._turns().record(self.session, self.cursor, self.state.task)
            self.cursor.before, self.cursor.turn = self.cursor.turn, []

    def save(self, *, with_state: bool = True) -> None:
        """Write all that was recorded."""
        # The cursor comes last: if the process is killed before it, all is recorded again and nothing doubles.
        if self._turn_ended:
            self._turns().save()
        append_messages(self._store, self.session, self._new)
        self.messages += len(self._new)
        self._new = []
        if self._state_changed and with_state:
            self.state.updated = self.state.updated or time.time()
            write_state(self._store, self.state)
        write_cursor(self._store, self.session, self.cursor)

    def _add_message(self, key: str, message: Message) -> None:
        action = short_hash(message.text) if message.kind == "action" else ""
        repeated = bool(action) and action == self.cursor.last_action
        self.cursor.last_action = action
        if not repeated and key not in self._stored and key not in self.cursor.seen:
            self._new.append(message)
        self.cursor.seen.add(key)

    def _add_to_turn(self, event: Event) -> None:
        """Update the working state, and add a shortened copy of `event` to the open turn."""
        track(self.state, event)
        self._state_changed = True
        if when := local_time(event.time):
            # A time that lies ahead would make this the latest session until it comes.
            self.state.updated = max(self.state.updated, min(when.timestamp(), time.time()))
        limit = _TURN_EDIT if event.type in (EDIT, TOOL) else _TURN_TEXT
        turn = self.cursor.turn
        turn.append(event._replace(text=event.text[:limit], output=event.output[:limit]))
        if len(turn) > _TURN_EVENTS:
            del turn[next((n for n, other in enumerate(turn) if other.type == TOOL), 1)]


def lazy_turn_recorder(store: Store, warn: Warn) -> Callable[[], TurnRecorder]:
    """Return a function that makes one `TurnRecorder` on first use, for all recorders under one capture lock."""

    @cache
    def turns() -> TurnRecorder:
        from memlore.capture.turn_end import TurnRecorder

        return TurnRecorder(store, warn)

    return turns


def _is_failure(event: Event) -> bool:
    return event.type == COMMAND and event.failed
