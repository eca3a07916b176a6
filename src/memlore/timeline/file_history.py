"""A file's history: its commits, the sessions that changed it, and the decisions and traps that name it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from memlore.capture.conversation import parse_edit
from memlore.entry import ARCHIVE, CONVERSATIONS, DAILY, DOCUMENTS, FINDINGS, LESSONS
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.queries import Row, Scope
from memlore.index.store_index import StoreIndex
from memlore.layouts.roles import RETIRED_LESSONS_FILE
from memlore.search.session_ids import is_agent_session
from memlore.store.lessons import read_lessons
from memlore.store.project import Store
from memlore.text.excerpts import gist, one_line
from memlore.timeline.commits import not_forgotten, subject_of
from memlore.timeline.file_names import ProjectFile
from memlore.timeline.requests import Request, commit_made, outcome_of, requests_of, task_of
from memlore.timeline.sessions import OUTCOME, TASK

COMMIT, SESSION = "commit", "session"

_LINE = 220
# Entries have a day and no time, and follow that day's work.
_END_OF_DAY = "9"


@dataclass(frozen=True)
class FileEvent:
    """`kind` is `commit`, `session` or an entry's kind. `stale` says when a fact stopped holding."""

    id: str
    date: str | None
    kind: str
    text: str
    stale: str | None = None


@dataclass(frozen=True)
class FileHistory:
    """Oldest first, and before that the undated. `left_out` counts the events that a limit cut."""

    file: str
    earlier_paths: list[str]
    events: list[FileEvent]
    left_out: int


class _Timed(NamedTuple):
    time: str
    event: FileEvent


def file_history(
    store: Store, index: StoreIndex, file: ProjectFile, scope: Scope, limit: int | None, warn: Warn, *, sessions: bool
) -> FileHistory:
    """The events in `scope`, or only its `sessions`. A `limit` keeps the entries first, and then the latest work."""
    found = [] if sessions else list(_entries(store, index, file, scope))
    if not (scope.kinds or scope.roles):
        found += [*_sessions(store, index, file, warn), *(() if sessions else _commits(store, file))]
    found.sort(key=lambda each: (each.event.date or "", each.time))
    events = [event for _, event in found if _is_within(event.date, scope)]
    kept = set(sorted(events, key=lambda each: each.kind not in (COMMIT, SESSION) and not each.stale)[-(limit or 0) :])
    path, *earlier = (name.path for name in file.names)
    shown = [event for event in events if event in kept]
    return FileHistory(path, earlier, shown, len(events) - len(shown))


def entries_about(store: Store, index: StoreIndex, file: ProjectFile, warn: Warn) -> frozenset[str]:
    """The ids of the entries that name the file, of its commits, and of all in the requests that changed it."""
    hashes, scope = [commit.hash for commit in file.commits], Scope(index.view)
    commits = index.read(lambda connection: queries.rows_by_ref(connection, scope, hashes))
    changing = (each for _, _, requests in _changing_requests(store, index, file, warn) for each in requests)
    said = (message.id for request in changing for message in request.messages)
    return frozenset([*_naming(store, file), *(row.id for row in commits), *said])


def _is_within(day: str | None, scope: Scope) -> bool:
    return (scope.since or "") <= day <= (scope.until or day) if day else not (scope.since or scope.until)


def _commits(store: Store, file: ProjectFile) -> Iterator[_Timed]:
    for commit in reversed(not_forgotten(store, file.commits)):
        done = {"R": " (renamed it)", "D": " (deleted it)"}.get(commit.changes[0].status, "") if commit.changes else ""
        text = one_line(subject_of(commit), _LINE) + done
        yield _Timed(commit.moment, FileEvent(commit.hash[:12], commit.day, COMMIT, text))


def _sessions(store: Store, index: StoreIndex, file: ProjectFile, warn: Warn) -> Iterator[_Timed]:
    """Each session's task on a day, and the outcome of those requests that changed the file."""
    for session, requests, changing in _changing_requests(store, index, file, warn):
        for day, group in groupby(changing, lambda each: each.day):
            changes, task = list(group), task_of([each for each in requests if each.day == day])
            text = " → ".join(filter(None, [one_line(task, TASK), one_line(outcome_of(changes), OUTCOME)]))
            yield _Timed(changes[0].time, FileEvent(session, day or None, SESSION, text))


def _changing_requests(
    store: Store, index: StoreIndex, file: ProjectFile, warn: Warn
) -> Iterator[tuple[str, list[Request], list[Request]]]:
    """Each session with its requests, and those of them that edited the file, or made one of its commits."""
    actions, hashes = Scope(index.view, kinds=("action",)), {commit.hash[:7] for commit in file.commits}
    edits = (row for row in file.rows if row.kind == "action")
    changes = [row for row in edits if any(file.is_at(path, row.date) for path in parse_edit(row.text))]
    # A file that a shell command changed shows only in the commit.
    reported = index.read(lambda connection: queries.rows_mentioning(connection, actions, "] ")) if hashes else []
    changes += [row for row in reported if (made := commit_made(row.text)) and made.id[:7] in hashes]
    ids = {row.id for row in changes}
    for session in sorted({row.session for row in changes if row.session and is_agent_session(row.session)}):
        requests = requests_of(store, session, warn)
        yield session, requests, [each for each in requests if any(message.id in ids for message in each.messages)]


def _entries(store: Store, index: StoreIndex, file: ProjectFile, scope: Scope) -> Iterator[_Timed]:
    naming = Scope(index.view, scope.kinds, scope.roles, everything=True)
    rows = index.read(lambda connection: queries.rows_of_entries(connection, naming, _naming(store, file), -1))
    for row in {row.id: row for row in rows if not row.piece and _is_worth_a_line(row)}.values():
        stale = f"replaced on {row.until}" if row.until else "no longer holds" if row.retired else None
        kind = "lesson" if row.role == LESSONS else row.kind
        yield _Timed(_END_OF_DAY, FileEvent(row.id, row.date, kind, gist(row.text, _LINE), stale))


def _is_worth_a_line(row: Row) -> bool:
    if row.role == ARCHIVE:
        # Most retired lessons were only reworded.
        return bool(row.until) and row.path.name != RETIRED_LESSONS_FILE
    if row.role == FINDINGS:
        # A task's summary repeats its session's line.
        return row.finding_shape != "task"
    return row.role not in (CONVERSATIONS, DAILY, DOCUMENTS)


def _naming(store: Store, file: ProjectFile) -> set[str]:
    """The ids of the entries that name the file: in their text, their heading, or what calls for a lesson."""
    # A message's trail is the request before it, and a finding's has its files.
    rows = (
        row
        for row in file.rows
        if file.is_named_in(row.text if row.role == CONVERSATIONS else f"{row.text}\n{row.trail}", row.date)
    )
    lessons = (each for each in read_lessons(store) if file.is_named_in("\n".join(each.when), each.date))
    return {row.id for row in rows} | {lesson.id for lesson in lessons}
