"""Capture from hooks. A hook leaves its events in the inbox first, and whoever gets the lock records them all."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memlore.capture.event_filter import EventFilter, SafeEvent
from memlore.capture.recorder import Recorder, lazy_turn_recorder
from memlore.capture.session_cursor import pack_event, unpack_event
from memlore.entry import short_hash
from memlore.errors import Warn
from memlore.events import COMPACTION, TURN_END, Event
from memlore.hosts.transcripts import read_tail
from memlore.store.project import Store
from memlore.store.spool import INBOX, put, read_json, waiting
from memlore.store.working_state import read_state_file, state_files
from memlore.text.dates import now

# A hook reads a transcript's unread part in steps, for this long. If it read on until its deadline, it would save
# nothing, and every later hook would fail at the same place.
_BACKLOG_SECONDS = 1.0
_STEP_BYTES = 250_000
_HOOK_SOURCE = "hooks"
# A session that has been silent this long in the middle of a turn was killed.
_ABANDONED_SECONDS = 600


class Delivery(NamedTuple):
    """What one hook brought. `format` is that of the transcript, which may not be there yet."""

    session: str
    host: str
    transcript: str
    format: str
    events: Sequence[SafeEvent]


def filter_payload(event_filter: EventFilter, events: Sequence[Event]) -> list[SafeEvent]:
    """Return those of a hook's events that may be stored, each with a time."""
    return [*filter(None, (event_filter.filter(_with_time(event)) for event in events))]


def deliver(store: Store, delivery: Delivery) -> None:
    """Write `delivery` to the inbox. From then on its events survive a held lock and a killed process."""
    events = [[item.identity, item.unique, pack_event(item.event), item.cached] for item in delivery.events]
    # A path's bytes need not be UTF-8, and the inbox's are.
    transcript = delivery.transcript.encode("utf-8", "surrogatepass").decode("latin-1")
    put(store.make_data_dir() / INBOX, [delivery.session, delivery.host, transcript, delivery.format, events])


class _Recording:
    """The recorders of the sessions that are written to while the capture lock is held once."""

    def __init__(self, store: Store, event_filter: EventFilter, warn: Warn) -> None:
        self._store = store
        self._filter = event_filter
        self._warn = warn
        self._turns = lazy_turn_recorder(store, warn)
        self._recorders: dict[str, Recorder] = {}
        self._taken: dict[str, list[Path]] = {}
        self._followed: set[str] = set()
        self._until = time.monotonic() + _BACKLOG_SECONDS
        self.compacted: set[str] = set()
        """The sessions in which a compaction has just shown."""

    def of(self, session: str) -> Recorder:
        if session not in self._recorders:
            self._recorders[session] = Recorder(self._store, session, self._turns, live=True)
        return self._recorders[session]

    def record_inbox(self) -> None:
        for path in waiting(self._store.data_dir / INBOX):
            delivery = _read_delivery(path)
            if delivery is None or self._filter.covers(delivery.session):
                path.unlink(missing_ok=True)
                continue
            recorder = self.of(delivery.session)
            self._taken.setdefault(delivery.session, []).append(path)
            if path.name not in recorder.cursor.taken:
                self._record_delivery(recorder, delivery)

    def close_abandoned(self, session: str) -> None:
        """End the open turn of the session before `session`, if its host was killed."""
        for path in state_files(self._store, 2):
            state = read_state_file(path)
            if state.session not in ("", session) and time.time() - state.updated > _ABANDONED_SECONDS:
                self.of(state.session).end_turn()

    def save(self) -> None:
        for session, recorder in self._recorders.items():
            paths = self._taken.get(session, [])
            recorder.cursor.taken = [path.name for path in paths]
            recorder.save()
            for path in paths:
                path.unlink(missing_ok=True)

    def _record_delivery(self, recorder: Recorder, delivery: Delivery) -> None:
        cursor = recorder.cursor
        cursor.host, cursor.live = delivery.host, True
        # The transcript goes first, since it has what the agent said before the event that the hook is about.
        if delivery.transcript:
            self._follow_transcript(recorder, delivery)
        # Hooks that are installed twice bring everything twice.
        content = short_hash(*(f"{item.identity} {item.event.output}" for item in delivery.events))
        if delivery.events and content != cursor.last_delivery:
            cursor.last_delivery = content
            for item in delivery.events:
                self._record(recorder, self._filter.without_forgotten(item), _HOOK_SOURCE)

    def _follow_transcript(self, recorder: Recorder, delivery: Delivery) -> None:
        """Record what the transcript has gained since the last hook."""
        source, offsets = short_hash(delivery.transcript), recorder.cursor.offsets
        # An output is cached from its hook, and need not be redacted and written a second time.
        event_filter = EventFilter(self._store, live=False)
        while source not in self._followed or time.monotonic() < self._until:
            self._followed.add(source)
            start = offsets.get(source, 0)
            events, offsets[source] = read_tail(Path(delivery.transcript), delivery.format, start, _STEP_BYTES)
            for event in events:
                # A transcript lags, so its end of a turn could fall into the next one. The hook's own is on time.
                if event.type != TURN_END and (item := event_filter.filter(_with_time(event))):
                    self._record(recorder, item, source)
            if 0 <= offsets[source] - start < _STEP_BYTES:
                break

    def _record(self, recorder: Recorder, item: SafeEvent, source: str) -> None:
        is_new = recorder.record(item, recorder.cursor.counts.setdefault(source, {}))
        if is_new and item.event.type == COMPACTION:
            self.compacted.add(recorder.session)


@contextmanager
def recording(store: Store, event_filter: EventFilter, warn: Warn, timeout: float) -> Iterator[_Recording]:
    """Take the capture lock and record all that is in the inbox. What the block changes is saved with it."""
    with store.capture_lock(timeout):
        recorded = _Recording(store, event_filter, warn)
        recorded.record_inbox()
        yield recorded
        recorded.save()


def record_waiting(store: Store, warn: Warn, timeout: float) -> None:
    """Record what hooks had to leave in the inbox, if anything."""
    if waiting(store.data_dir / INBOX):
        with recording(store, EventFilter(store, live=True), warn, timeout):
            pass


def _with_time(event: Event) -> Event:
    return event._replace(time=event.time or now())


def _read_delivery(path: Path) -> Delivery | None:
    with suppress(TypeError, ValueError, AttributeError):
        session, host, transcript, format, packed = read_json(path)
        events = [SafeEvent(name, unique, unpack_event(event), cached) for name, unique, event, cached in packed]
        return Delivery(session, host, transcript.encode("latin-1").decode("utf-8", "surrogatepass"), format, events)
    return None
