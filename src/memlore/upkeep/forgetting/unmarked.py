"""What `remember` and `capture` saved while a session ran. It names no session, so only its time can tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, timedelta

from memlore.entry import Entry
from memlore.files.findings import findings_sources
from memlore.files.reading import read_all
from memlore.files.sources import Source, Warn
from memlore.files.store import Store
from memlore.recall.history import archived_entries, kept_entries
from memlore.text.dates import local_time
from memlore.text.excerpts import one_line
from memlore.upkeep.forgetting.report import Copy
from memlore.upkeep.forgetting.target import Target

# Calls to memlore are not captured, so in a turn that was broken off the last of them follows the last message.
_AFTER_THE_LAST = timedelta(minutes=30)
_QUOTED_CHARACTERS = 60


def saved_during(store: Store, messages: Sequence[Entry], warn: Warn) -> tuple[str, ...]:
    """The ids of the entries with no session that are from the time of `messages`. Most entries have only a day."""
    times = [time for message in messages if (time := local_time(message.noted("time") or ""))]
    if not times:
        return ()
    # Agent Studio's records are dated in UTC.
    days = {moment.date().isoformat() for time in times for moment in (time, time.astimezone(UTC))}
    first, last = min(times).replace(microsecond=0), max(times) + _AFTER_THE_LAST

    def is_meanwhile(entry: Entry) -> bool:
        time = local_time(entry.noted("time") or "")
        return entry.date in days and (time is None or first <= time <= last)

    return tuple(entry.id for _, entry in _saved(store, warn) if not entry.noted("session") and is_meanwhile(entry))


def unmarked_copies(store: Store, target: Target) -> Iterator[Copy]:
    """One for each of them that stays. Another session, or the user, may have saved it."""
    unmarked = set(target.unmarked)
    for source, entry in _saved(store, lambda _: None) if unmarked else ():
        if entry.id in unmarked and not target.takes(entry, []):
            said = one_line(entry.statement, _QUOTED_CHARACTERS)
            advice = f'may be from this session, but names none: "{said}" `memlore forget {entry.id}` removes it.'
            yield Copy(f"{store.shown(source.path)}:L{entry.line}", advice)


def _saved(store: Store, warn: Warn) -> list[tuple[Source, Entry]]:
    return [*kept_entries(store, warn), *archived_entries(store, warn), *read_all(findings_sources(store), warn)]
