"""What each turn of a session has added to the store, so that it can be taken out again. It holds only hashes."""

from collections.abc import Collection
from typing import NamedTuple

from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.writes import append, overwrite_without_sync
from memlore.text.document import read_bytes

NAME = "name"
"""A hash by which a rewind may name the turn."""
MESSAGE = "message"
TEXT = "text"
"""The key of an event that is known by its text alone, and may be said again once it is taken back."""
STATE_ITEM = "state"
DAILY_LINE = "daily"
FINDING = "finding"
SUPPORT = "support"
OCCURRENCE = "occurrence"
FIX = "fix"


class Change(NamedTuple):
    """One thing that the turn with the key `turn` added."""

    turn: str
    kind: str
    value: str


class TurnLog:
    """The log of one session. The caller holds the capture lock."""

    def __init__(self, store: Store, session: str) -> None:
        self._path = state_folder(store, session) / "turns"
        self._unsaved: list[Change] = []

    def note(self, turn: str, kind: str, *values: str) -> None:
        self._unsaved += [Change(turn, kind, value) for value in values if turn]

    def save(self) -> None:
        if self._unsaved:
            append(self._path, _text(self._unsaved), sync=False)
            self._unsaved = []

    def changes(self, names: Collection[str]) -> list[Change]:
        """All that the turns with one of these names added."""
        changes = self._read()
        turns = {change.turn for change in changes if change.kind == NAME and change.value in names}
        return [change for change in changes if change.turn in turns]

    def remove(self, turns: Collection[str]) -> None:
        overwrite_without_sync(self._path, _text([change for change in self._read() if change.turn not in turns]))

    def _read(self) -> list[Change]:
        self.save()
        lines = (read_bytes(self._path) or b"").decode("ascii", "replace").splitlines()
        return [Change(*words) for line in dict.fromkeys(lines) if len(words := line.split()) == len(Change._fields)]


def _text(changes: list[Change]) -> str:
    return "".join(" ".join(change) + "\n" for change in changes)
