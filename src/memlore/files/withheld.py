"""What must never be captured, also not by a later import: paused times, and sessions that were kept out."""

import json
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.files.store import Store
from memlore.files.writing import append

_FILE = "withheld.jsonl"
_STILL_PAUSED = float("inf")


class Withheld(NamedTuple):
    """`pauses` are spans in seconds since 1970, and `sessions` hashes of ids."""

    pauses: tuple[tuple[float, float], ...] = ()
    sessions: frozenset[str] = frozenset()

    @property
    def paused(self) -> bool:
        return bool(self.pauses) and self.pauses[-1][1] == _STILL_PAUSED

    def covers_time(self, seconds: float) -> bool:
        return any(start <= seconds < end for start, end in self.pauses)

    def covers_session(self, session: str) -> bool:
        return bool(self.sessions) and short_hash(session) in self.sessions


def read_withheld(store: Store) -> Withheld:
    """A line that cannot be read stops capture, since it may be the one that forbids something."""
    path = store.data_dir / _FILE
    pauses: list[tuple[float, float]] = []
    sessions = set()
    for number, line in enumerate(read_document(path).lines, start=1):
        try:
            what, value = json.loads(line) if line.endswith("]") else ("", "")  # Or a write was cut off.
            paused = Withheld(tuple(pauses[-1:])).paused
            if what == "pause" and not paused:
                pauses.append((float(value), _STILL_PAUSED))
            elif what == "resume" and paused:
                pauses[-1] = (pauses[-1][0], float(value))
            elif what == "session":
                sessions.add(str(value))
        except (ValueError, TypeError) as error:
            raise StorageError(f"{path} is damaged at line {number}. Delete that line.") from error
    return Withheld(tuple(pauses), frozenset(sessions))


def withhold(store: Store, what: str, *values: object) -> None:
    """Record a `pause` or a `resume` with its time, or a `session` with its hash."""
    append(store.make_data_dir() / _FILE, "".join(json.dumps([what, value]) + "\n" for value in values))
