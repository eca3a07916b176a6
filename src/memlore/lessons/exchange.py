"""Hand out the next request, and take its answer. Each is one step under the capture lock, and can be run again."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memlore.errors import LearnError, Warn
from memlore.facts.replacement import current_entries
from memlore.hosts.headless import STILL_WAITING, Request
from memlore.lessons.answer import Answer
from memlore.lessons.evidence import Evidence
from memlore.lessons.progress import Batch, Progress
from memlore.lessons.request import Backlog
from memlore.lessons.revision import Revision
from memlore.lessons.sessions import Session, opening_of
from memlore.search.open_conflicts import open_pairs, settle
from memlore.store.blocklist import read_blocklist
from memlore.store.lessons import (
    Lesson,
    drop_lessons,
    edit_lessons,
    history_path,
    lessons_path,
    read_lessons,
    retire_lessons,
)
from memlore.store.marks import CONFLICTS, add_marks
from memlore.store.project import Store
from memlore.text.excerpts import tokens_in

_FAILURES_TO_SPLIT = 2
_FAILURES_TO_SET_ASIDE = 3
_REASONS_KEPT = 20

Filter = Callable[[Session], bool]


@dataclass(frozen=True)
class LearnedLesson:
    id: str
    kind: str
    text: str


@dataclass
class Learned:
    """What `learn` did, or would do. `dropped` counts the items that failed a check, and `reasons` has the first few.

    `request` is the text to answer, where one was asked for. `set_aside` names sessions that got no usable answer.
    """

    dry_run: bool
    request: str | None = None
    answered_by: str | None = None
    requests: int = 0
    sessions: int = 0
    tokens: int = 0
    added: list[LearnedLesson] = field(default_factory=list)
    confirmed: int = 0
    retired: list[LearnedLesson] = field(default_factory=list)
    conflicts: int = 0
    dropped: int = 0
    reasons: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    waiting: int = 0


class OpenRequest(NamedTuple):
    """A request that awaits its answer, and how many sessions wait, its own among them."""

    batch: Batch
    request: Request
    waiting: int


class Exchange:
    """Adds what it does to `result`. In a dry run it changes no file."""

    def __init__(self, store: Store, warn: Warn, result: Learned) -> None:
        self._store = store
        self._warn = warn
        self._result = result

    def next_request(self, allowed: Filter | None = None, *, by_hand: bool = False) -> OpenRequest | None:
        """The open request, or else a new one for the `allowed` sessions. None when none of them waits."""
        with self._store.capture_lock():
            progress, backlog = self._state()
            found = self._next(progress, backlog, allowed)
            if found and by_hand:
                progress.batches[0] = found.batch._replace(handed_out=time.time())
            self._save(progress)
        return found

    def estimate(self, allowed: Filter | None) -> None:
        """Count the requests, sessions and tokens that all `allowed` sessions would take."""
        progress, backlog = self._state()
        while found := self._next(progress, backlog, allowed):
            self._result.tokens += tokens_in(found.request.text)
            self._close(progress, backlog, found.batch)

    def take(self, answer: Answer, batch_id: str = "") -> Request | None:
        """Check the answer against what is stored now, and store what passes. Returns the request that it was for.

        The lessons are written before the request is closed, and an answer that comes twice adds nothing.
        """
        store = self._store
        with store.capture_lock():
            progress, backlog = self._state()
            batch = _batch_answered(progress.batches, batch_id or answer.request)
            request = backlog.request_for(batch)
            facts = {entry.id for _, entry in current_entries(store, self._warn)}
            evidence, blocklist = Evidence(backlog.sources_of(batch)), read_blocklist(store)
            revision = Revision(evidence, facts, progress.deleted, blocklist)
            conflicts = [":".join(pair) for pair in answer.conflicts if len(facts.intersection(pair)) == len(pair)]
            if self._result.dry_run:
                revision.apply(answer, read_lessons(store))
            else:
                self._write(revision, answer)
                add_marks(store, CONFLICTS, conflicts)
                settle(store, [pair for pair in open_pairs(store) if set(pair) in map(set, answer.compatible)])
            progress.note_written(revision.lessons)
            # An answer without one true quote shows that the sessions were not read.
            quotes = [quote for lesson in answer.lessons for quote in lesson.quotes]
            quotes += [quote for claim in (*answer.confirm, *answer.retire) for quote in claim.quotes]
            is_unread = bool(answer.lessons or quotes) and not any(evidence.find([quote]) for quote in quotes)
            self._close(progress, backlog, batch, aside=is_unread)
            if not is_unread:
                progress.note_success()
            self._save(progress)
        self._count(revision, len(conflicts))
        return request

    def note_failure(self, batch_id: str, account: str) -> str:
        """Count a bad answer against a request, and say what has become of its sessions."""
        told = STILL_WAITING
        with self._store.capture_lock():
            progress, backlog = self._state()
            if not progress.batches or (batch := progress.batches[0]).id != batch_id:
                return told
            failures = 1 + (batch.failures if batch.failed_with == account else 0)
            progress.batches[0] = batch._replace(failures=failures, failed_with=account)
            if len(batch.parts) > 1 and failures >= _FAILURES_TO_SPLIT:
                halves = (batch.parts[: len(batch.parts) // 2], batch.parts[len(batch.parts) // 2 :])
                progress.batches[:1] = [Batch(os.urandom(4).hex(), half, 0.0, 1, account) for half in halves]
                told += " The next request holds half as many."
            elif failures >= _FAILURES_TO_SET_ASIDE:
                self._close(progress, backlog, batch, aside=True)
                progress.failed_in_a_row.append(batch.parts[0].session)
                told = set_aside_text(self._result.set_aside)
            self._save(progress)
        return told

    def retry(self) -> None:
        """Let all sessions that were set aside wait again."""
        with self._store.capture_lock():
            progress = Progress(self._store)
            progress.requeue(progress.sessions)
            self._save(progress)

    def _state(self) -> tuple[Progress, Backlog]:
        progress = Progress(self._store)
        progress.note_deletions()
        return progress, Backlog(self._store, progress, self._warn)

    def _next(self, progress: Progress, backlog: Backlog, allowed: Filter | None) -> OpenRequest | None:
        waiting = dict(progress.waiting(backlog.sessions))
        if allowed:
            waiting = {name: session for name, session in waiting.items() if allowed(session)}
            queued = (backlog.sessions.get(part.session) for batch in progress.batches for part in batch.parts)
            progress.batches = progress.batches if all(map(allowed, filter(None, queued))) else []
        while batch := progress.batches[0] if progress.batches else backlog.next_batch(waiting):
            if request := backlog.request_for(batch):
                progress.batches = progress.batches or [batch]
                return OpenRequest(batch, request, len(waiting))
            del progress.batches[:1]
            progress.advance(batch.parts)
        return None

    def _write(self, revision: Revision, answer: Answer) -> None:
        """Apply `answer` to `lessons.md`. A retired lesson is written to the history before it leaves the list."""

        def revised(lessons: list[Lesson]) -> list[Lesson]:
            revision.apply(answer, lessons)
            retire_lessons(self._store, revision.retired)
            return revision.lessons

        current = edit_lessons(lessons_path(self._store), revised)
        drop_lessons(history_path(self._store), {lesson.id for lesson in current})

    def _close(self, progress: Progress, backlog: Backlog, batch: Batch, *, aside: bool = False) -> None:
        """Mark the batch's sessions as read, or with `aside` as set aside."""
        progress.batches = [other for other in progress.batches if other.id != batch.id]
        progress.advance(batch.parts, aside=aside)
        sessions = filter(None, map(backlog.sessions.get, dict.fromkeys(part.session for part in batch.parts)))
        self._result.requests += 1
        if aside:
            self._result.set_aside += [opening_of(session).session for session in sessions]
        else:
            self._result.sessions += sum(part.size > 0 for part in batch.parts)

    def _save(self, progress: Progress) -> None:
        if not self._result.dry_run:
            progress.save()

    def _count(self, revision: Revision, conflicts: int) -> None:
        result, gone = self._result, {lesson.id for lesson in revision.retired}
        # A lesson that came and went within one run is neither.
        short_lived = gone & {lesson.id for lesson in (*result.added, *map(_learned, revision.added))}
        result.added = [lesson for lesson in (*result.added, *map(_learned, revision.added)) if lesson.id not in gone]
        result.retired += [_learned(lesson) for lesson in revision.retired if lesson.id not in short_lived]
        result.confirmed += len(revision.confirmed)
        result.conflicts += conflicts + sum(len(lesson.contradicts) for lesson in revision.added)
        result.dropped += len(revision.dropped)
        result.reasons = [*result.reasons, *revision.dropped][:_REASONS_KEPT]


def set_aside_text(sessions: Sequence[str]) -> str:
    named = ", ".join(sessions[:5]) + (f" and {len(sessions) - 5} more" if sessions[5:] else "")
    return f"Set aside, for lack of a usable answer: session {named}. `memlore learn --retry` takes that back."


def _batch_answered(batches: Sequence[Batch], identity: str) -> Batch:
    """Return the open batch with this id. Without an id, it is the one that was handed out."""
    found = next((batch for batch in batches if batch.id == identity or (batch.handed_out and not identity)), None)
    if found is None:
        which = "The request that this answer names is not open" if identity else "No request is open"
        raise LearnError(
            f"{which}: it may have been answered. Nothing was stored. `learn --prompt` gives the next one."
        )
    return found


def _learned(lesson: Lesson) -> LearnedLesson:
    return LearnedLesson(lesson.id, lesson.kind, lesson.text)
