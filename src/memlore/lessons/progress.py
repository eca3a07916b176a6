"""How far learning has got: what was read of each session, the open requests, and what the user deleted.

It is one file, so that it is never half up to date. It holds hashes and times, and no words.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.layouts.roles import PROGRESS_FILE
from memlore.lessons.sessions import Session, is_finished, stored_sessions, utc
from memlore.store.lessons import Lesson, read_history, read_lessons
from memlore.store.project import Store
from memlore.store.writes import overwrite
from memlore.text.document import read_bytes
from memlore.text.phrase_hashes import Phrase, phrase_of


class Cursor(NamedTuple):
    """The place after a session's first `messages`. `forget` may take some out, so the last one is named too."""

    messages: int = 0
    last: str = ""
    time: str = ""

    def position_in(self, messages: Sequence[Entry]) -> int:
        """Return the cursor's position in `messages` as they are now."""
        before = messages[: self.messages]
        found = next((at for at in range(len(before), 0, -1) if before[at - 1].id == self.last), None)
        if found is not None:
            return found
        times = (utc(message.noted("time") or "") for message in before)
        return next((at for at, time in enumerate(times) if not time or time > self.time), len(before))


class SessionProgress(NamedTuple):
    """What was read of one session. A fork has the `family` of its `parents`, whose messages it repeats."""

    family: str
    parents: tuple[str, ...] = ()
    cursor: Cursor = Cursor()
    size: int = 0
    """The size of its files when all of it had been read."""
    aside: Cursor | None = None
    """Where the first part that was set aside begins."""


class Part(NamedTuple):
    """A stretch of one session. `size` is that of the session's files if the stretch reached their end."""

    session: str
    start: Cursor
    end: Cursor
    size: int


class Batch(NamedTuple):
    """An open request. Its text is made anew from the stored sessions, so it keeps nothing that was forgotten."""

    id: str
    parts: tuple[Part, ...]
    handed_out: float = 0.0
    """When a person or an agent in a session was last given it."""
    failures: int = 0
    failed_with: str = ""
    """The account that failed. Another one starts afresh."""


class Progress:
    """The progress of one store. The caller holds the capture lock from reading it until `save`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.data_dir / PROGRESS_FILE
        self.sessions: dict[str, SessionProgress] = {}
        self.batches: list[Batch] = []
        self.failed_in_a_row: list[str] = []
        """The sessions that were set aside since a request was last answered."""
        self.written: dict[str, list[Phrase]] = {}
        """The quotes of each lesson that the file had when it was last looked at."""
        self.deleted: dict[str, list[Phrase]] = {}
        if data := read_bytes(self._path):
            try:
                self._load(data)
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                advice = "Restore it from a backup, or delete it to learn from all sessions again."
                raise StorageError(f"{self._path} is damaged. {advice}") from error

    def _load(self, data: bytes) -> None:
        stored = json.loads(data)
        for name, (family, parents, cursor, size, aside) in stored["sessions"].items():
            self.sessions[name] = SessionProgress(
                family, tuple(parents), Cursor(*cursor), size, aside and Cursor(*aside)
            )
        for identity, parts, *rest in stored["batches"]:
            parts = tuple(Part(name, Cursor(*start), Cursor(*end), size) for name, start, end, size in parts)
            self.batches.append(Batch(identity, parts, *rest))
        self.failed_in_a_row = list(stored["failed_in_a_row"])
        for name, lessons in (("written", self.written), ("deleted", self.deleted)):
            lessons.update(
                {identity: [Phrase(*quote) for quote in quotes] for identity, quotes in stored[name].items()}
            )

    def save(self) -> None:
        stored = {
            name: getattr(self, name) for name in ("sessions", "batches", "failed_in_a_row", "written", "deleted")
        }
        self._store.make_data_dir()
        overwrite(self._path, json.dumps(stored, separators=(",", ":")))

    def waiting(self, sessions: Mapping[str, Session] | None = None) -> Iterator[tuple[str, Session]]:
        """The finished sessions that hold something new, each with its name."""
        for name, session in (stored_sessions(self._store) if sessions is None else sessions).items():
            is_new = name not in self.sessions or self.sessions[name].size != session.size
            if is_new and is_finished(self._store, session):
                yield name, session

    def advance(self, parts: Iterable[Part], *, aside: bool = False) -> None:
        """Note that these parts need not be read again."""
        for part in parts:
            known = self.sessions[part.session]
            first = known.aside or (part.start if aside else None)
            self.sessions[part.session] = known._replace(cursor=part.end, size=part.size, aside=first)

    def requeue(self, names: Iterable[str]) -> None:
        """Let what was set aside of these sessions wait again."""
        for name in list(names):
            if (known := self.sessions[name]).aside:
                self.sessions[name] = known._replace(cursor=known.aside, size=0, aside=None)
                self.batches = []

    def note_success(self) -> None:
        """Note an answered request. Sessions that failed in a row wait again, since the model was at fault."""
        self.requeue(self.failed_in_a_row if len(set(self.failed_in_a_row)) > 1 else ())
        self.failed_in_a_row = []

    def note_deletions(self) -> None:
        """Note the lessons that the user deleted: those that have left the file and are not in the history."""
        lessons = read_lessons(self._store)
        present = {identity for lesson in lessons for identity in (lesson.id, lesson.wrote)}
        if missing := self.written.keys() - present:
            retired = {lesson.id for lesson in read_history(self._store)}
            self.deleted |= {identity: self.written[identity] for identity in missing - retired}
        self.deleted = {identity: quotes for identity, quotes in self.deleted.items() if identity not in present}
        self.note_written(lessons)

    def note_written(self, lessons: Iterable[Lesson]) -> None:
        self.written = {
            lesson.wrote or lesson.id: [*map(phrase_of, dict.fromkeys(quote.text for quote in lesson.quotes))]
            for lesson in lessons
        }

    @property
    def blocked(self) -> list[Phrase]:
        """The passages behind the lessons that the user deleted."""
        return [phrase for quotes in self.deleted.values() for phrase in quotes]


def cursor_at(messages: Sequence[Entry], position: int) -> Cursor:
    if not position:
        return Cursor()
    latest = max(utc(message.noted("time") or "") for message in messages[:position])
    return Cursor(position, messages[position - 1].id, latest)
