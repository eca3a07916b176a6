"""Record what hooks have delivered to the inbox. Whoever gets the lock records all of it, in the order it came."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from memlore.capture.copies import Owners, as_inherited, marked, note_parent
from memlore.capture.delivery import Delivery, deliver, read_delivery, transcript_size
from memlore.capture.event_filter import EventFilter, SafeEvent
from memlore.capture.prompts import is_substantial
from memlore.capture.recorder import Recorder, lazy_turn_recorder, settle_shared_turns
from memlore.entry import short_hash
from memlore.errors import Warn
from memlore.events import COMPACTION, PROMPT, REWIND, STANDS, TURN_END, Event
from memlore.hosts.transcripts import read_tail
from memlore.store.project import Store
from memlore.store.spool import INBOX, waiting
from memlore.store.working_state import read_state_file, state_files
from memlore.system import remove_file
from memlore.text.dates import now

# A hook reads a transcript's unread part in steps, for this long. If it read on until its deadline, it would save
# nothing, and every later hook would fail at the same place.
_BACKLOG_SECONDS = 1.0
_STEP_BYTES = 250_000
# How far from its end a transcript is searched for the current task, and how many later events give the state.
_PREVIEW_BYTES = (250_000, 2_000_000, 16_000_000)
_PREVIEW_EVENTS = 200
_HOOK_SOURCE = "hooks"
# A session that has been silent this long in the middle of a turn was killed.
_ABANDONED_SECONDS = 600


class _Recording:
    """The recorders of the sessions that are written to while the capture lock is held once."""

    def __init__(self, store: Store, event_filter: EventFilter, warn: Warn, seconds: float) -> None:
        self._store = store
        self._filter = event_filter
        self._warn = warn
        self._turns = lazy_turn_recorder(store, warn)
        self._recorders: dict[str, Recorder] = {}
        self._taken: dict[str, list[Path]] = {}
        self._bytes_read: dict[str, int] = {}
        self._unfinished: dict[str, Delivery] = {}
        self._owners = Owners(store)
        self._until = time.monotonic() + min(seconds, _BACKLOG_SECONDS)
        self.compacted: set[str] = set()
        """The sessions in which a compaction has just shown."""

    @cached_property
    def _read_filter(self) -> EventFilter:
        # An output is cached from its hook, and need not be redacted and written a second time.
        return EventFilter(self._store, live=False)

    def of(self, session: str) -> Recorder:
        if session not in self._recorders:
            self._recorders[session] = Recorder(self._store, session, self._turns, live=True, owners=self._owners)
        return self._recorders[session]

    def record_inbox(self) -> None:
        for path in waiting(self._store.data_dir / INBOX):
            delivery = read_delivery(path)
            if delivery is None or self._filter.covers(delivery.session):
                remove_file(path)
                continue
            recorder = self.of(delivery.session)
            self._taken.setdefault(delivery.session, []).append(path)
            if path.name not in recorder.cursor.taken:
                self._record_delivery(recorder, delivery)

    def close_abandoned(self, session: str) -> None:
        """End the open turn of the session before `session`, if its host was killed."""
        states = {state.session: state for state in map(read_state_file, state_files(self._store, 2))}
        # The files lack what has only now been taken from the inbox.
        states |= {name: recorder.state for name, recorder in self._recorders.items()}
        for state in states.values():
            if state.session not in ("", session) and time.time() - state.updated > _ABANDONED_SECONDS:
                self.of(state.session).end_turn()

    def close_left(self, session: str) -> None:
        """End the sessions that wait for a prompt in the process where the user has now begun `session`."""
        from memlore.capture.live_sessions import live_states, process_of

        if pid := process_of(self._store, session):
            for state in live_states(self._store):
                if state.session != session and process_of(self._store, state.session) == pid:
                    cursor = self.of(state.session).cursor
                    cursor.ended |= not cursor.turn

    def save(self) -> None:
        for session, recorder in self._recorders.items():
            paths = self._taken.get(session, [])
            recorder.cursor.taken = [path.name for path in paths]
            recorder.save()
            for path in paths:
                remove_file(path)
        settle_shared_turns(self._store, self._owners, self._turns)
        # Any hook or command reads on, also when the session is over.
        for delivery in self._unfinished.values():
            deliver(self._store, delivery)

    def _record_delivery(self, recorder: Recorder, delivery: Delivery) -> None:
        cursor = recorder.cursor
        cursor.host, cursor.live = delivery.host, True
        # The transcript goes first, since it has what the agent said before the event that the hook is about.
        if delivery.transcript:
            self._follow_transcript(recorder, delivery)
        # Hooks that are installed twice bring everything twice.
        content = short_hash(*(f"{item.identity} {item.event.output} {item.event.ref}" for item in delivery.events))
        if delivery.events and content != cursor.last_delivery:
            cursor.last_delivery = content
            for item in delivery.events:
                self._record(recorder, self._filter.without_forgotten(item), _HOOK_SOURCE)

    def _follow_transcript(self, recorder: Recorder, delivery: Delivery) -> None:
        """Record what the transcript has gained since the last hook, as far as there is time."""
        path, source, offsets = Path(delivery.transcript), short_hash(delivery.transcript), recorder.cursor.offsets
        counts, size = recorder.cursor.counts.setdefault(source, {}), transcript_size(delivery)
        # What the transcript gained after a deferred hook comes after that hook's events.
        end = delivery.deferred_at
        previewed = recorder.is_in_backlog(counts)
        # One step is read even without time. It is shared, so that several waiting hooks keep their order.
        while self._bytes_read.setdefault(source, 0) < _STEP_BYTES or time.monotonic() < self._until:
            start = offsets.get(source, 0)
            events, offsets[source] = read_tail(path, delivery.format, start, _STEP_BYTES, end)
            self._bytes_read[source] += abs(offsets[source] - start)
            behind = (size if end is None else end) - offsets[source] > _STEP_BYTES
            if parent := next((event.session for event in events if event.copied), ""):
                note_parent(self._store, recorder.session, short_hash(parent))
            own = (as_inherited(marked(event), recorder.session) if event.copied else event for event in events)
            for item in self._safe(filter(None, own)):
                self._record(recorder, item, source, behind=behind)
            if not previewed and behind and recorder.is_in_backlog(counts):
                previewed = True
                recorder.preview(item.event for item in self._safe(_last_turns(path, delivery.format, size)))
            if 0 <= offsets[source] - start < _STEP_BYTES:
                recorder.end_backlog(counts)
                self._unfinished.pop(source, None)
                return
        self._unfinished[source] = delivery._replace(events=(), deferred_at=None)

    def _safe(self, events: Iterable[Event]) -> Iterator[SafeEvent]:
        """Yield those of a transcript's events that are the session's own and may be stored."""
        for event in events:
            # A transcript lags, so its end of a turn could fall into the next one. The hook's own is on time.
            if (
                event.type != TURN_END
                and not event.copied
                and (item := self._read_filter.filter(_with_time(marked(event))))
            ):
                yield item

    def _record(self, recorder: Recorder, item: SafeEvent, source: str, *, behind: bool = False) -> None:
        is_new = recorder.record(item, recorder.cursor.counts.setdefault(source, {}), behind=behind)
        if is_new and item.event.type == COMPACTION:
            self.compacted.add(recorder.session)


@contextmanager
def recording(store: Store, event_filter: EventFilter, warn: Warn, timeout: float) -> Iterator[_Recording]:
    """Take the capture lock and record all that is in the inbox. What the block changes is saved with it."""
    with store.capture_lock(timeout):
        recorded = _Recording(store, event_filter, warn, timeout)
        recorded.record_inbox()
        yield recorded
        recorded.save()


def record_waiting(store: Store, warn: Warn, timeout: float) -> None:
    """Record what hooks had to leave in the inbox, if anything."""
    if waiting(store.data_dir / INBOX):
        with recording(store, EventFilter(store, live=True), warn, timeout):
            pass


def _last_turns(path: Path, format: str, size: int) -> list[Event]:
    """Return the events that stand at the end of a transcript, from a prompt that sets a task if one is near."""
    events: list[Event] = []
    for length in _PREVIEW_BYTES:
        events = []
        for event in read_tail(path, format, max(size - length, 0), length)[0]:
            if event.type == REWIND:
                prompt = (event.ref, event.time, event.text)
                del events[next((n for n, e in enumerate(events) if (e.ref, e.time, e.text) == prompt), 0) :]
            elif event.type != STANDS:
                events.append(event)
        tasks = [n for n, event in enumerate(events) if event.type == PROMPT and is_substantial(event.text)]
        if tasks:
            return [events[tasks[-1]], *events[tasks[-1] + 1 :][-_PREVIEW_EVENTS:]]
        if length >= size:
            break
    return events[-_PREVIEW_EVENTS:]


def _with_time(event: Event) -> Event:
    return event._replace(time=event.time or now())
