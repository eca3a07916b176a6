"""What one hook brings, and its file in the inbox. Most hooks within a turn record no further than that file."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.capture.event_filter import EventFilter, SafeEvent
from memlore.events import Event, pack_event, unpack_event
from memlore.store.project import Store
from memlore.store.spool import INBOX, put, read_json, waiting

# Loading the recorder costs more than recording this many, and the hook at a session's end still has time for them.
_MOST_DEFERRED = 10


class Delivery(NamedTuple):
    """What one hook brought. `format` is that of the transcript, which may not be there yet."""

    session: str
    host: str
    transcript: str
    format: str
    events: Sequence[SafeEvent]
    deferred_at: int | None = None
    """For one that was left to a later hook on purpose, the size that the transcript had at the time."""


def filter_payload(event_filter: EventFilter, events: Sequence[Event]) -> list[SafeEvent]:
    """Return those of a hook's events that may be stored."""
    return [*filter(None, map(event_filter.filter, events))]


def deliver(store: Store, delivery: Delivery, *, sync: bool = False) -> None:
    """Write `delivery` to the inbox. From then on its events survive a held lock and a killed process."""
    events = [[item.identity, item.unique, pack_event(item.event), item.cached] for item in delivery.events]
    # A path's bytes need not be UTF-8, and the inbox's are.
    transcript = delivery.transcript.encode("utf-8", "surrogatepass").decode("latin-1")
    packed = [delivery.session, delivery.host, transcript, delivery.format, events, delivery.deferred_at, time.time()]
    put(store.make_data_dir() / INBOX, packed, sync=sync)


def defer(store: Store, delivery: Delivery) -> bool:
    """Deliver for a later hook or command to record, unless enough wait already. Say whether it did."""
    if len(waiting(store.data_dir / INBOX)) >= _MOST_DEFERRED:
        return False
    # Its events may stay there for long, so they have to survive a power cut as a conversation does.
    deliver(store, delivery._replace(deferred_at=transcript_size(delivery)), sync=bool(delivery.events))
    return True


def read_delivery(path: Path) -> Delivery | None:
    """Return what a file in the inbox holds, or None if it is damaged. An event without a time gets its hook's."""
    from memlore.text.dates import time_at

    with suppress(TypeError, ValueError, AttributeError, OverflowError):
        session, host, transcript, format, packed, *rest = read_json(path)
        deferred_at, seconds = rest or (None, time.time())
        stamp = {"time": time_at(seconds)}
        events = [
            SafeEvent(name, unique, unpack_event(stamp | event), cached) for name, unique, event, cached in packed
        ]
        transcript = transcript.encode("latin-1").decode("utf-8", "surrogatepass")
        return Delivery(session, host, transcript, format, events, deferred_at)
    return None


def count_overdue(store: Store) -> int:
    """Count the deliveries that their hooks meant to record, and could not."""
    deliveries = map(read_delivery, waiting(store.data_dir / INBOX))
    return sum(delivery is not None and delivery.deferred_at is None for delivery in deliveries)


def transcript_size(delivery: Delivery) -> int:
    with suppress(OSError, ValueError):
        return os.stat(delivery.transcript).st_size
    return 0
