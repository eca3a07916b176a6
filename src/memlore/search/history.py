"""What a fact said before."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from memlore.entry import Entry
from memlore.errors import Warn
from memlore.store.project import Store
from memlore.store.reader import archived_entries, curated_entries, read_all
from memlore.store.sources import lesson_sources


@dataclass(frozen=True)
class Version:
    """One wording of a fact. It held from `date` to `until`, which is None while it is `current`."""

    id: str
    text: str
    date: str | None
    until: str | None
    current: bool


def history_of(store: Store, entry_id: str, warn: Warn) -> list[Version]:
    """The versions of the fact that has or had this id, oldest first. Empty when it was never replaced."""
    held = (*archived_entries(store, warn), *curated_entries(store, warn), *read_all(lesson_sources(store), warn))
    entries = [entry for _, entry in held]
    chain = _chain_through(entry_id, [entry for entry in entries if entry.noted("replaced")])
    if not chain:
        return []
    ids = {identity for entry in chain for identity in _ids(entry)}
    current = {entry.id: entry for entry in entries if entry.id in ids and not entry.noted("replaced")}
    steps = _steps_to_the_end(chain, set(current))
    chain.sort(key=lambda entry: (entry.noted("replaced") or "", -steps.get(entry.noted("by") or "", 0), entry.line))
    versions = [*chain, *current.values()]
    last = {_version_key(entry): entry for entry in versions}
    return [
        Version(entry.id, entry.statement, entry.date, until := entry.noted("replaced"), not (until or entry.retired))
        for entry in versions
        # A revert in git undoes a replacement, and may leave its copy in the archive.
        if last[_version_key(entry)] is entry or _came_back(entry, chain)
    ]


def _version_key(entry: Entry) -> tuple[str, str | None]:
    return entry.noted("was") or entry.id, entry.date


def _came_back(entry: Entry, chain: Sequence[Entry]) -> bool:
    """Whether a later change brought the entry's text back with its old date, as an update or a same-day change can."""
    if entry.date != entry.noted("replaced") and not entry.noted("updated"):
        return False
    was = entry.noted("was")
    reached = new = {entry.noted("by")} - {was, None}
    while new := {other.noted("by") for other in chain if other.noted("was") in new} - reached:
        if was in new:
            return True
        reached = reached | new
    return False


def _chain_through(entry_id: str, replaced: Sequence[Entry]) -> list[Entry]:
    """The replaced entries that lead to an id or from it, in any number of steps."""
    naming = defaultdict(list)
    for position, entry in enumerate(replaced):
        for identity in _ids(entry):
            naming[identity].append(position)
    found, waiting = set(), [entry_id]
    while waiting:
        for position in naming.pop(waiting.pop(), ()):
            found.add(position)
            waiting += _ids(replaced[position])
    return [replaced[position] for position in sorted(found)]


def _ids(entry: Entry) -> set[str]:
    return {identity for identity in (entry.id, entry.noted("was"), entry.noted("by")) if identity}


def _steps_to_the_end(chain: Sequence[Entry], current: set[str]) -> dict[str, int]:
    """For each id, how many replacements followed it. Dates alone cannot order the changes of one day."""
    earlier = {entry.noted("was") for entry in chain}
    ends = current | {entry.noted("by") or "" for entry in chain if entry.noted("by") not in earlier}
    before = defaultdict(list)
    for entry in chain:
        before[entry.noted("by") or ""].append(entry.noted("was") or entry.id)
    steps, waiting = dict.fromkeys(ends, 0), deque(ends)
    while waiting:
        later = waiting.popleft()
        for identity in before[later]:
            if identity not in steps:
                steps[identity] = steps[later] + 1
                waiting.append(identity)
    return steps
