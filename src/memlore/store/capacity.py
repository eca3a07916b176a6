"""How full the blocks are."""

from collections.abc import Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.store.project import Store
from memlore.store.reader import read_role
from memlore.text.document import read_document
from memlore.text.excerpts import one_line
from memlore.text.words import overlap

_WARN_PERCENT = 80
# From this overlap of words, two entries usually speak of the same thing.
_NEAR_COPY = 0.6

_SUGGESTIONS = 3
# Comparing every pair is quadratic, so an overfull block is searched for copies among its newest entries only.
_COMPARED = 60


class Capacity(NamedTuple):
    """The lines of a block's file against its limit. `shared` names the file if the block is only a part of it."""

    block: str
    lines: int
    limit: int
    shared: str = ""

    @property
    def percent(self) -> int:
        return 100 * self.lines // self.limit


def capacity_of(store: Store, block: str, entries: Sequence[Entry] | None = None) -> Capacity:
    """Count a block's lines. One that cannot be read counts as empty; whoever reads its entries reports the fault.

    In a file that roles share, only the lines of the block's `entries` count. They are read if they are not given.
    """
    place = store.layout[block]
    if place.heading:
        entries = [entry for _, entry in read_role(store, block, lambda _: None)] if entries is None else entries
        lines = sum(entry.end_line - entry.line + 1 for entry in entries)
        return Capacity(block, lines, store.settings.limits[block], place.path)
    try:
        lines = len(read_document(store.confined(store.path_of(block))).lines)
    except StorageError:
        lines = 0
    return Capacity(block, lines, store.settings.limits[block])


def capacity_warning(capacity: Capacity, entries: Sequence[Entry]) -> str | None:
    """A sentence that says how full the block is and which entries could be removed. None below 80%."""
    if capacity.percent < _WARN_PERCENT:
        return None
    name = f"The {capacity.block} part of {capacity.shared}" if capacity.shared else f"{capacity.block}.md"
    entries = [entry for entry in entries if entry.role == capacity.block]
    state = f"{name} has {capacity.lines} of {capacity.limit} lines ({capacity.percent}%)."
    named = [f'L{entry.line} "{one_line(entry.statement, 40)}" ({why})' for entry, why in _removal_candidates(entries)]
    advice = ["Run `memlore compact`."] if capacity.block == "scratch" else []
    return " ".join([state, *advice, *([f"Could go: {'; '.join(named)}."] if named else [])])


def _removal_candidates(entries: Sequence[Entry]) -> list[tuple[Entry, str]]:
    """A few entries that could be removed, each with the reason."""
    by_age = sorted(entries, key=lambda entry: (entry.date or "", entry.line))
    reasons = {entry: "no longer holds" if entry.retired else "done" for entry in by_age if entry.retired or entry.done}
    recent = by_age[-_COMPARED:]
    for position, entry in enumerate(recent):
        if len(reasons) >= _SUGGESTIONS:
            break
        if twin := next(
            (other for other in recent[position + 1 :] if overlap(entry.text, other.text) >= _NEAR_COPY), None
        ):
            reasons.setdefault(entry, f"much like L{twin.line}")
    for entry in by_age[:_SUGGESTIONS]:
        reasons.setdefault(entry, f"from {entry.date}" if entry.date else "undated")
    return list(reasons.items())[:_SUGGESTIONS]
