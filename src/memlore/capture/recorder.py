"""Record a session's events, from hooks or from a transcript, into its conversation, working state and findings."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from memlore.capture import turn_log
from memlore.capture.conversation import messages_of
from memlore.capture.copies import Owner, Owners, note_parent
from memlore.capture.event_filter import WITHHELD, SafeEvent
from memlore.capture.prompts import is_substantial
from memlore.capture.session_cursor import Counts, key_of, read_cursor, write_cursor
from memlore.capture.turn_log import Change, TurnLog
from memlore.capture.working_state import drop_items, item_hash, items_of, track, track_turn_end
from memlore.entry import UNDONE, short_hash
from memlore.errors import Warn
from memlore.events import (
    COMMAND,
    COMPACTION,
    EDIT,
    FORK,
    PROMPT,
    REPLY,
    REWIND,
    SESSION_END,
    STANDS,
    TOOL,
    TURN_END,
    Event,
)
from memlore.store.conversations import Message, append_messages, conversation_paths, session_with_hash
from memlore.store.project import Store
from memlore.store.working_state import WorkingState, read_state, write_state
from memlore.text.dates import local_time
from memlore.text.document import read_bytes
from memlore.text.excerpts import one_line

if TYPE_CHECKING:
    from memlore.capture.turn_end import TurnRecorder


_STORED_KEY = re.compile(rb" key=([0-9a-f]{12}) -->\r?\n")
# The open turn is kept small, because every hook reads and writes it. Findings need only its start and its end.
_TURN_EVENTS = 400
_TURN_TEXT = 6000
_TURN_EDIT = 300
# A hook and a transcript stamp the same prompt this close together.
_SAME_PROMPT_SECONDS = 5
# Flags among a source's counts, which say in what kind of turn its reading stands.
_IN_BACKLOG = "backlog"
_IN_UNDONE_TURN = "undone"


class Recorder:
    """Records into one session while the caller holds the capture lock. Nothing counts until `save`.

    `turns` is only called when it is needed, so that most hooks do not load the rules for findings.
    """

    def __init__(
        self, store: Store, session: str, turns: Callable[[], TurnRecorder], *, live: bool, owners: Owners | None = None
    ) -> None:
        self.session = session
        self.cursor = read_cursor(store, session)
        self.state = read_state(store, session, self.cursor.state_hash)
        self.messages = 0
        self.findings = 0
        self.copies: list[tuple[Owner, Event]] = []
        """The events that were left out because another session has them."""
        self._store = store
        self._turns = turns
        self._live = live
        self._owners = owners or Owners(store)
        self._log = TurnLog(store, session)
        self._new: list[Message] = []
        self._state_changed = False
        self._turn_ended = False
        # A process that was killed before it saved the cursor has left its messages in the last file.
        paths = conversation_paths(store, session)[0 if self.cursor.is_new else -1 :]
        self._stored = {key.decode() for path in paths for key in _STORED_KEY.findall(read_bytes(path) or b"")}

    def record(self, item: SafeEvent, counts: Counts, *, behind: bool = False) -> bool:
        """Record an event unless the session has it already or it does not count, and say whether it was new.

        `counts` belongs to the source that brought it. `behind` says that much more of a transcript is yet to be read.
        """
        event, cursor = item.event, self.cursor
        cursor.scripted |= event.scripted
        if event.type in (TURN_END, FORK, REWIND, STANDS):
            self._record_boundary(event, counts)
            return False
        if event.mark and self._is_copy(event):
            return False
        key = key_of(item, counts)
        is_new = key not in cursor.seen
        if event.mark and self._is_undone(event, counts):
            return False
        if event.type == PROMPT:
            self._begin_turn(event, key, counts, is_new=is_new, behind=behind)
        if not is_new or self._keep_if_undone(item, key):
            return False
        is_backlog = _IN_BACKLOG in counts
        # A subagent's file is read after its parent's, when the turn that it worked for is long over.
        turn = cursor.backlog_key if is_backlog else cursor.turn_key if cursor.turn or not event.agent else ""
        for own, message in messages_of(item, key):
            self._add_message(own, message, turn)
        cursor.seen.add(key)
        self._log.note(turn, turn_log.TEXT, *[key] * (item.unique and not event.agent))
        if event.type in (WITHHELD, COMPACTION):
            return True
        if not is_backlog:
            self._track(event, turn)
            _add_to_turn(cursor.turn, event)
        elif cursor.backlog_key:
            _add_to_turn(cursor.backlog_turn, event)
        if self._live and not is_backlog and _is_failure(event) and any(map(_is_failure, cursor.before)):
            # Undoing a fix brings its error back, and this very hook would offer that fix again.
            self._turns().withdraw_rejected_fixes(cursor.turn, cursor.before)
        return True

    def preview(self, events: Iterable[Event]) -> None:
        """Bring the working state up to date with a transcript's last events, long before they are recorded."""
        known = self.state.updated
        for event in events:
            if _seconds(event) > known and not self._is_copy(event):
                self._track(event, "")

    @staticmethod
    def is_in_backlog(counts: Counts) -> bool:
        return _IN_BACKLOG in counts

    def end_turn(self) -> None:
        """Close the open turn, if there is one, and store its findings and its summary."""
        cursor = self.cursor
        if cursor.turn:
            from memlore.capture.findings.fixes import since_open_failure
            from memlore.capture.session_task import settle_task

            before = items_of(self.state)
            track_turn_end(self.state, cursor.turn)
            self._note_state(cursor.turn_key, before)
            request = settle_task(self.state, cursor)
            self._store_turn(cursor.turn_key, cursor.turn, cursor.before, request, cursor.earlier)
            cursor.earlier = since_open_failure([*cursor.earlier, *cursor.before])
            cursor.before, cursor.turn = cursor.turn, []

    def end_backlog(self, counts: Counts) -> None:
        """Close the backlog, since the source of `counts` has been read to its end."""
        self._end_backlog_turn()
        self.cursor.backlog_before, self.cursor.backlog_task = [], []
        counts.pop(_IN_BACKLOG, None)

    def take_out(self, names: Collection[str]) -> None:
        """Remove all that came from the turns with these names, which are marks of prompts that a parent has too."""
        if changes := self._log.changes(names):
            for change in changes:
                if change.kind == turn_log.NAME and change.value in names:
                    self._owners.standing.note(change.value, self.session, True)
            self._undo(changes, "")
            self._drop_from_state(changes)

    def settle(self, name: str) -> list[Event]:
        """Make a turn that was taken back count if it stands in some session, and else not. Return what came back."""
        from memlore.capture.rewind import bring_back, events_of, subagent_keys

        self._save_messages()
        if not self._owners.standing.stands(name):
            if changes := self._log.changes({name}):
                # A subagent's own file is imported outside any turn.
                keys = subagent_keys(self._store, self.session, *self.cursor.undone.get(name, (0, 0)))
                self._undo([*changes, *(Change(name, turn_log.MESSAGE, key) for key in keys)], name)
            return []
        messages = bring_back(self._store, self.session, name)
        if not (events := [*map(_shortened, events_of(messages))]):
            return []
        self._log.note(name, turn_log.NAME, name)
        self._log.note(name, turn_log.MESSAGE, *filter(None, (message.noted("key") for message in messages)))
        state = WorkingState(self.session)
        track(state, events[0])
        self._store_turn(name, events, [], state.task)
        return events

    def _undo(self, changes: Sequence[Change], name: str) -> None:
        """Take the changes out of the store. With `name`, the messages stay, marked."""
        cursor, turns = self.cursor, {change.turn for change in changes}
        self._save_messages()
        self.messages = max(self.messages - self._turns().take_out(self.session, changes, name), 0)
        self.findings = max(self.findings - sum(change.kind == turn_log.FINDING for change in changes), 0)
        keys = {change.value for change in changes if change.kind in (turn_log.MESSAGE, turn_log.TEXT)}
        # A short message keeps its number, so that those after it keep theirs.
        cursor.seen -= {change.value for change in changes if change.kind == turn_log.TEXT}
        self._stored -= keys
        cursor.before, cursor.backlog_before, cursor.last_action, cursor.last_delivery = [], [], "", ""
        cursor.earlier, cursor.task, cursor.work, cursor.requests = [], [], [], []
        if cursor.turn_key in turns:
            cursor.turn, cursor.turn_key = [], ""
        if cursor.backlog_key in turns:
            cursor.backlog_turn, cursor.backlog_key = [], ""
        self._log.remove(turns)

    def _drop_from_state(self, changes: Sequence[Change]) -> None:
        cursor = self.cursor
        drop_items(self.state, {change.value for change in changes if change.kind == turn_log.STATE_ITEM})
        # The open turn may have said the same again.
        for event in cursor.turn if all(change.turn != cursor.turn_key for change in changes) else ():
            if event.type != PROMPT or one_line(event.text, len(self.state.task)) != self.state.task:
                self._track(event, cursor.turn_key)
        self._state_changed = True

    def save(self, *, with_state: bool = True) -> None:
        """Write all that was recorded."""
        # The cursor comes last: if the process is killed before it, all is recorded again and nothing doubles.
        self._owners.save()
        if self.copies:
            note_parent(self._store, self.session, self.copies[0][0].session)
        self.save_log()
        self._save_messages()
        if self._state_changed and with_state:
            self.state.updated = self.state.updated or time.time()
            self.cursor.state_hash = write_state(self._store, self.state)
        write_cursor(self._store, self.session, self.cursor)

    def save_log(self) -> None:
        """Write what the turns have added. Recorders that share their `turns` all do this before one of them saves."""
        self._log.save()

    def _save_messages(self) -> None:
        if self._turn_ended:
            self._turns().save()
        append_messages(self._store, self.session, self._new)
        self.messages += len(self._new)
        self._new = []

    def _record_boundary(self, event: Event, counts: Counts) -> None:
        cursor = self.cursor
        if event.type == FORK:
            cursor.forked = cursor.forked or _seconds(event)
        elif event.type in (REWIND, STANDS):
            self._record_standing(event)
        elif _IN_BACKLOG in counts:
            self._end_backlog_turn()
        else:
            cursor.ended |= event.text == SESSION_END
            self.end_turn()

    def _record_standing(self, event: Event) -> None:
        """Take a turn back in this session, or let it stand here."""
        cursor, name = self.cursor, event.mark or short_hash(event.ref)
        when = _seconds(event._replace(time=event.name))
        if event.type == STANDS:
            if self._owners.standing.note(name, self.session, True, when) and name in cursor.undone:
                for earlier in self.settle(name):
                    if earlier.type not in (PROMPT, REPLY):
                        self._track(earlier, name)
            return
        # A rewind without a time still comes after the copy that a fork starts with.
        is_news = self._owners.standing.note(name, self.session, False, when or 1)
        is_news |= name not in cursor.undone
        if event.mark:
            cursor.undone.setdefault(name, [_seconds(event), when])
        if is_news and (changes := self._log.changes({name})):
            self.settle(name)
            self._drop_from_state(changes)

    def _keep_if_undone(self, item: SafeEvent, key: str) -> bool:
        """Store a subagent's event as taken back if the turn that it worked for is, and say whether it is."""
        for name, (start, end) in self.cursor.undone.items() if item.event.agent and item.event.mark else ():
            if start <= _seconds(item.event) < end and not self._owners.standing.stands(name):
                for own, message in messages_of(item, key):
                    self._add_message(own, message._replace(notes=(*message.notes, (UNDONE, name))), "")
                return True
        return False

    def _is_copy(self, event: Event) -> bool:
        """Whether a transcript's event happened in another session."""
        is_older = bool(self.cursor.forked) and _seconds(event) < self.cursor.forked
        if owner := None if is_older else self._owners.claim(event, self.session):
            self.copies.append((owner, event))
        if (is_older or owner) and event.type == PROMPT:
            self._owners.standing.note(event.mark, self.session, True)
        return is_older or bool(owner)

    def _is_undone(self, event: Event, counts: Counts) -> bool:
        """Whether a transcript's event is in a turn that was once taken back, and so is not recorded again."""
        if event.type == PROMPT:
            counts.pop(_IN_UNDONE_TURN, None)
            counts.update({_IN_UNDONE_TURN: 1} if event.mark in self.cursor.undone else {})
        return _IN_UNDONE_TURN in counts

    def _begin_turn(self, prompt: Event, key: str, counts: Counts, *, is_new: bool, behind: bool) -> None:
        """Close the turn before `prompt`, and decide whether this one belongs to the backlog."""
        cursor = self.cursor
        if prompt.mark:
            is_older = _seconds(prompt) < cursor.prompted - _SAME_PROMPT_SECONDS
            was_backlog = counts.pop(_IN_BACKLOG, None) is not None
            is_backlog = (was_backlog or behind or is_older) if is_new else (was_backlog and is_older)
            counts.update({_IN_BACKLOG: 1} if is_backlog else {})
            self._end_backlog_turn()
        else:
            cursor.prompted, is_backlog = _seconds(prompt), False
        self._log.note(key, turn_log.NAME, *filter(None, (prompt.mark, prompt.ref and short_hash(prompt.ref))))
        if is_new and is_backlog:
            cursor.backlog_key = key
            if is_substantial(prompt.text):
                cursor.backlog_task = [_shortened(prompt)]
        elif is_new:
            cursor.ended = False
            self.end_turn()
            cursor.turn_key, cursor.task = key, [Event(PROMPT, "", self.state.task)]

    def _end_backlog_turn(self) -> None:
        cursor = self.cursor
        if cursor.backlog_turn:
            state = WorkingState(self.session)
            for prompt in cursor.backlog_task:
                track(state, prompt)
            self._store_turn(cursor.backlog_key, cursor.backlog_turn, cursor.backlog_before, state.task)
            cursor.backlog_before, cursor.backlog_turn = cursor.backlog_turn, []
        cursor.backlog_key = ""

    def _store_turn(
        self, key: str, events: list[Event], before: list[Event], task: str, earlier: Sequence[Event] = ()
    ) -> None:
        self._turn_ended = True
        for kind, value in self._turns().record(self.session, self.cursor.host, events, before, task, earlier):
            self._log.note(key, kind, value)
            self.findings += kind == turn_log.FINDING

    def _add_message(self, key: str, message: Message, turn: str) -> None:
        action = short_hash(message.text) if message.kind == "action" else ""
        repeated = bool(action) and action == self.cursor.last_action
        self.cursor.last_action = action
        if not repeated and key not in self.cursor.seen:
            self._new += [] if key in self._stored else [message]
            self._log.note(turn, turn_log.MESSAGE, key)
            self._log.note(turn, turn_log.TEXT, *[key] * (message.kind == "plan"))
        self.cursor.seen.add(key)

    def _track(self, event: Event, turn: str) -> None:
        """Update the working state with `event`."""
        before = items_of(self.state)
        track(self.state, event)
        self._note_state(turn, before)
        # A time that lies ahead would make this the latest session until it comes.
        self.state.updated = max(self.state.updated, min(_seconds(event), time.time()))

    def _note_state(self, turn: str, before: set[str]) -> None:
        self._state_changed = True
        self._log.note(turn, turn_log.STATE_ITEM, *map(item_hash, items_of(self.state) - before))


def settle_shared_turns(store: Store, owners: Owners, turns: Callable[[], TurnRecorder]) -> None:
    """Tell the sessions that took a turn back whether a fork has it. Call it when all recorders are saved."""
    standing = owners.standing
    waiting: dict[str, list[str]] = {}
    for name in standing.shared_changes():
        for hashed in standing.taken_back_in(name):
            waiting.setdefault(hashed, []).append(name)
    for hashed, names in waiting.items():
        if session := session_with_hash(store, hashed):
            recorder = Recorder(store, session, turns, live=False, owners=owners)
            for name in names:
                recorder.settle(name)
            recorder.save()


def _add_to_turn(turn: list[Event], event: Event) -> None:
    turn.append(_shortened(event))
    if len(turn) > _TURN_EVENTS:
        del turn[next((n for n, other in enumerate(turn) if other.type == TOOL), 1)]


def _shortened(event: Event) -> Event:
    limit = _TURN_EDIT if event.type in (EDIT, TOOL) else _TURN_TEXT
    return event._replace(text=event.text[:limit], output=event.output[:limit], mark="")


def _seconds(event: Event) -> float:
    return when.timestamp() if (when := local_time(event.time)) else 0.0


def lazy_turn_recorder(store: Store, warn: Warn) -> Callable[[], TurnRecorder]:
    """Return a function that makes one `TurnRecorder` on first use, for all recorders under one capture lock."""

    @cache
    def turns() -> TurnRecorder:
        from memlore.capture.turn_end import TurnRecorder

        return TurnRecorder(store, warn)

    return turns


def _is_failure(event: Event) -> bool:
    return event.type == COMMAND and event.failed
