"""A transcript's events, each with what may be stored of it. Reading them writes nothing, so it can be done ahead."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memlore.capture.copies import marked
from memlore.capture.event_filter import EventFilter, SafeEvent, safe_id
from memlore.errors import StorageError
from memlore.events import Event
from memlore.hosts.transcripts import Tally
from memlore.importers.formats import read_events
from memlore.importers.origins import Origin

LONGEST_READ_AHEAD = 16_000_000
"""A longer transcript is recorded while it is read, and so is never in memory as a whole."""


class Filtered(NamedTuple):
    """An event without its texts, and what is kept of it."""

    event: Event
    kept: SafeEvent | None


class ReadAhead(NamedTuple):
    """All of a transcript as it was in `version`, and the folders in which its sessions were taken to begin."""

    version: str
    events: list[Filtered]
    tally: Tally
    first_folders: dict[str, str]


def filtered_events(origin: Origin, event_filter: EventFilter, tally: Tally) -> Iterator[Filtered]:
    """Yield a transcript's events, marked. Nothing is kept of an excluded session's."""
    session_of = cache(safe_id)
    for raw in read_events(origin.path, origin.format, tally, origin.sessions):
        session = session_of(raw.session)
        event = marked(raw if session == raw.session else raw._replace(session=session))
        kept = None if event_filter.covers(session) else event_filter.filter(event)
        yield Filtered(event._replace(text="", output=""), kept)


def read_ahead(event_filter: EventFilter, origins: Sequence[Origin]) -> dict[Origin, ReadAhead]:
    """Read transcripts whole. One that is too long or cannot be read is left for its turn, when the fault is told."""
    read = {}
    for origin in origins:
        own, tally, events = event_filter.without_sessions(), Tally(), []
        with suppress(StorageError, OSError):
            version = version_of(origin.path)
            for event in filtered_events(origin, own, tally):
                # A compressed file is longer than its size.
                if tally.position > LONGEST_READ_AHEAD:
                    break
                events.append(event)
            else:
                read[origin] = ReadAhead(version, events, tally, own.first_folders)
    return read


def version_of(path: Path) -> str:
    """Return a text that changes whenever the file does."""
    # A database's latest changes are in its log.
    states = [os.stat(file) for file in (path, Path(f"{path}-wal")) if file == path or file.exists()]
    return " ".join(f"{state.st_size}:{state.st_mtime_ns}" for state in states)
