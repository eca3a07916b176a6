"""Which session each event of a transcript belongs to, so that a fork's copy of it is not stored again.

The record holds only hashes, and outlasts a session that is forgotten: its forks must not bring it back.
"""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.events import PROMPT, REWIND, STANDS, Event
from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.writes import append, overwrite_without_sync
from memlore.text.document import read_bytes

# A copy keeps its time, so there is a file for each day and a hook reads only one.
_FOLDER = "marks/events"
_STANDING_FILE = "marks/turns"
_COMPARED_LENGTH = 200
PARENT_FILE = "parent"
"""In a fork's folder, the hash of the session that it was forked from."""


class Owner(NamedTuple):
    """The hash of an event's session. With `copied`, that session is known to have it from another."""

    session: str
    copied: bool


def marked(event: Event) -> Event:
    """Return a transcript's event with its `mark`. One that lacks an id or a time is never taken for a copy."""
    scope = "" if event.ref and event.time else event.session
    mark = event.mark or short_hash(scope, event.time, event.ref, event.call, event.text[:_COMPARED_LENGTH])
    return event._replace(mark=mark)


def as_inherited(copy: Event, session: str) -> Event | None:
    """What a marked copy in the transcript of the fork `session` says about the turns that count there."""
    if copy.type not in (PROMPT, REWIND, STANDS) or copy.agent:
        return None
    if copy.type == PROMPT:
        return Event(STANDS, session, time=copy.time, mark=copy.mark)
    return Event(copy.type, session, time=copy.time, name=copy.name, mark=copy.mark)


def note_parent(store: Store, session: str, parent: str) -> None:
    """Note the hash of the session that `session` is a fork of, so that the two count as one. It may be empty."""
    overwrite_without_sync(state_folder(store, session) / PARENT_FILE, parent)


class _View(NamedTuple):
    stands: bool
    since: float


class Standing:
    """In which sessions a turn stands, for the turns that were copied or taken back. New notes wait for `save`."""

    def __init__(self, store: Store) -> None:
        self._path = store.data_dir / _STANDING_FILE
        self._unsaved = ""
        self._changed: dict[str, None] = {}

    @cached_property
    def _views(self) -> dict[str, dict[str, _View]]:
        views: dict[str, dict[str, _View]] = {}
        for line in (read_bytes(self._path) or b"").decode("ascii", "replace").splitlines():
            with suppress(ValueError):
                turn, session, stands, since = line.split()
                views.setdefault(turn, {})[session] = _View(stands == "1", float(since))
        return views

    def note(self, turn: str, session: str, stands: bool, since: float = 0) -> bool:
        """Note how `session` sees a turn, and say whether that is news. A fork has its copies `since` the start."""
        views, name = self._views.setdefault(turn, {}), short_hash(session)
        if (known := views.get(name)) and (known.stands == stands or known.since > since):
            return False
        views[name] = _View(stands, since)
        self._unsaved += f"{turn} {name} {stands:d} {since}\n"
        self._changed[turn] = None
        return True

    def stands(self, turn: str) -> bool:
        """Whether a turn that was taken back still counts, or counts again, in some session."""
        return any(view.stands for view in self._views.get(turn, {}).values())

    def shared_changes(self) -> list[str]:
        """The turns with a new note that several sessions have."""
        return [turn for turn in self._changed if len(self._views[turn]) > 1]

    def taken_back_in(self, turn: str) -> list[str]:
        """The hashes of the sessions in which the turn is taken back."""
        return [session for session, view in self._views.get(turn, {}).items() if not view.stands]

    def save(self) -> None:
        if self._unsaved:
            append(self._path, self._unsaved, sync=False)
            self._unsaved = ""


class Owners:
    """The owners of one store's events. New ones wait for `save`.

    With `many`, each day's marks are put in a set first, which only pays when hundreds of events are claimed.
    """

    def __init__(self, store: Store, *, many: bool = False) -> None:
        self._folder = store.data_dir / _FOLDER
        self._marks: set[bytes] | None = set() if many else None
        self._days: dict[str, bytearray] = {}
        self._unsaved: dict[str, str] = {}
        self.standing = Standing(store)

    def claim(self, event: Event, session: str, *, anyway: bool = False) -> Owner | None:
        """Make `session` the owner of a marked event. If another has it already, return that one instead."""
        day, ours = "".join(filter(str.isdigit, event.time[:10])), Owner(short_hash(session), event.copied)
        if not (day and event.ref):
            return None
        lines, mark, owner = self._lines_of(day), event.mark.encode(), None
        at = lines.rfind(mark + b" ") if self._marks is None or mark in self._marks else -1
        if at >= 0 and (end := lines.find(b"\n", at)) >= 0:
            words = lines[at:end].decode("ascii", "replace").split()
            owner = Owner(words[1], words[2] == "1") if len(words) == 3 else None
        if owner and owner.session != ours.session and not anyway:
            return owner
        if not owner or anyway or (owner.copied and not ours.copied):
            line = f"{event.mark} {ours.session} {ours.copied:d}\n"
            lines += line.encode()
            if self._marks is not None:
                self._marks.add(mark)
            self._unsaved[day] = self._unsaved.get(day, "") + line
        return None

    def _lines_of(self, day: str) -> bytearray:
        if day not in self._days:
            self._days[day] = bytearray(stored := read_bytes(self._folder / day) or b"")
            if self._marks is not None:
                self._marks.update(stored.split())
        return self._days[day]

    def save(self) -> None:
        self.standing.save()
        for day in list(self._unsaved):
            append(self._folder / day, self._unsaved.pop(day), sync=False)
