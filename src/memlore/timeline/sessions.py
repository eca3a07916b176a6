"""Sessions by day, and one session in brief."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memlore.entry import CAPTURED_ROLES, FINDINGS
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.queries import Row, Scope
from memlore.index.store_index import StoreIndex
from memlore.search.details import Details, composed_details
from memlore.search.session_ids import is_agent_session, short_sessions
from memlore.store.conversations import conversation_paths
from memlore.store.lessons import Lesson, read_lessons
from memlore.store.project import Store
from memlore.store.working_state import read_state
from memlore.text.dates import local_time
from memlore.text.excerpts import counted, gist, one_line
from memlore.timeline.requests import Line, Request, outcome_of, requests_of, task_of

TASK, OUTCOME = 110, 150
"""The characters that a line of a list gives to each."""
# The characters of one page of a brief: as many as `show` gives of a long entry.
_PAGE = 4000
# On the first page each list gets this many, so that there is room for the requests.
_LIST = 600
_ASKED, _ANSWERED, _ITEM = 200, 320, 360
_FIX = "\nFix: "


@dataclass(frozen=True)
class SessionDay:
    """What a session did on one day. `files` and `commits` are counts."""

    id: str
    date: str | None
    task: str
    outcome: str
    files: int
    commits: int


@dataclass(frozen=True)
class Sessions:
    """Oldest first. `left_out` counts the earlier ones that a limit cut."""

    sessions: list[SessionDay]
    left_out: int


def sessions_by_day(store: Store, index: StoreIndex, scope: Scope, limit: int | None, warn: Warn) -> Sessions:
    """Each session once for each day in `scope` on which it was active, or only the latest `limit` of those."""
    active = index.read(lambda connection: queries.session_days(connection, scope))
    days = sorted((day, session) for day, session in active if is_agent_session(session))
    # The order within a day shows only in the files, so the first day is read whole.
    first = days[-limit][0] if limit and len(days) > limit else ""
    read = {session: requests_of(store, session, warn) for session in {each for day, each in days if day >= first}}
    found = [
        (day, requests[0].time, session, requests)
        for day, session in days
        if day >= first and (requests := [each for each in read[session] if each.day == day])
    ]
    shown = sorted(found, key=lambda each: each[:3])[-(limit or 0) :]
    left_out = sum(day < first for day, _ in days) + len(found) - len(shown)
    return Sessions([_session_day(session, requests) for _, _, session, requests in shown], left_out)


def _session_day(session: str, requests: Sequence[Request]) -> SessionDay:
    files = {path for each in requests for path in each.project_files}
    commits = sum(len(each.commits) for each in requests)
    task, outcome = one_line(task_of(requests), TASK), one_line(outcome_of(requests), OUTCOME)
    return SessionDay(session, requests[0].day or None, task, outcome, len(files), commits)


def entries_from(store: Store, index: StoreIndex, session: str) -> frozenset[str]:
    """The ids of all that was said in a session, saved in it or learned from it."""
    scope = Scope(index.view, everything=True)
    rows = index.read(lambda connection: queries.session_rows(connection, scope, session))
    return frozenset([*(row.id for row in rows), *(lesson.id for lesson in _lessons(store, session))])


def session_brief(store: Store, index: StoreIndex, session: str, page: int, warn: Warn, prefix: str = "") -> Details:
    """One page of what a session asked, concluded and changed. `prefix` goes before each id."""
    requests = requests_of(store, session, warn)
    rows = index.read(lambda connection: queries.session_rows(connection, Scope(index.view), session))
    files = list(dict.fromkeys(path for each in requests for path in each.files))
    days = sorted({each.day for each in requests} - {""})
    task = one_line(task_of(requests) or read_state(store, session).task, _ASKED)
    outcome = one_line(outcome_of(requests), _ANSWERED)
    lists = {
        "Files changed": [Line("", path) for path in files],
        "Commits": [commit for each in requests for commit in each.commits],
        "Failures": _failures(requests, rows),
        "Lessons": [Line(lesson.id, lesson.text) for lesson in _lessons(store, session)],
        "Saved": [Line(row.id, gist(row.text)) for row in rows if _is_saved(row)],
    }
    listed = {title: [_item(line, prefix) for line in lines] for title, lines in lists.items()}
    short = prefix + short_sessions(store, [session])[session]
    span = " to ".join(dict.fromkeys(days[:1] + days[-1:])) or "undated"
    head = [f"SESSION {prefix}{session}, {span}", *[f"Task: {task}"] * bool(task)]
    head += [f"Outcome: {outcome}"] if outcome and len(requests) > 1 and not lists["Commits"] else []
    pages = _pages(head, listed, list(_exchanges(requests, prefix, with_days=len(days) > 1)))
    page = min(max(page, 1), len(pages))
    onward = f"Page {page} of {len(pages)}. To read on, show {short}.{page + 1}. " if page < len(pages) else ""
    searching = "" if prefix else f", or search with session {short}"
    text = "\n".join([*pages[page - 1], "", f"[{onward}For more, show an id{searching}.]"])
    path = next(map(store.shown, conversation_paths(store, session)), "")
    fields = {"Task": task, "Outcome": outcome, "Files": "\n".join(files)}
    return composed_details(
        session, "session", text, date=days[0] if days else None, path=path, session=session, fields=fields
    )


def _lessons(store: Store, session: str) -> list[Lesson]:
    return [lesson for lesson in read_lessons(store) if any(quote.session == session for quote in lesson.quotes)]


def _is_saved(row: Row) -> bool:
    """Whether it says something that the conversation's own lines in a brief do not."""
    is_finding = row.role == FINDINGS and row.finding_shape not in ("task", "fix")
    return is_finding or row.role not in CAPTURED_ROLES


def _failures(requests: Sequence[Request], rows: Sequence[Row]) -> list[Line]:
    """The failures whose fix is known, and then the others, each once."""
    fixes = [row for row in rows if row.finding_shape == "fix"]
    lines = []
    for row in fixes:
        what, _, fix = row.text.partition(_FIX)
        # The first line has the fix too, unless that was too long for it.
        told = what.partition("\n")[0]
        lines.append(Line(row.id, f"{one_line(told, _ITEM // 2)} Fix: {fix}" if fix else told))
    failed = {line.text: line for each in requests for line in each.failures}.values()
    return lines + [line for line in failed if not any(line.text.split("`")[1] in row.text for row in fixes)]


def _item(line: Line, prefix: str, limit: int = _ITEM, label: str = "") -> str:
    return f"  {f'{prefix}{line.id} ' if line.id else ''}{label}{one_line(line.text, limit)}"


def _exchanges(requests: Sequence[Request], prefix: str, *, with_days: bool) -> Iterator[str]:
    # A session of few requests has room to say more of each.
    scale, day = 2 if len(requests) <= 3 else 1, ""
    for each in requests:
        moment = local_time(each.time) if ":" in each.time else None
        when = [each.day] * (with_days and each.day != day) + ([f"{moment:%H:%M}"] if moment else [])
        day, label = each.day, " ".join(["asked", *when])
        lines = [_item(each.asked, prefix, scale * _ASKED, f"{label}: ")] if each.asked.text else []
        lines += [_item(each.answer, prefix, scale * _ANSWERED, "answer: ")] if each.answer else []
        yield from ["\n".join(lines)] if lines else ()


def _pages(head: Sequence[str], lists: dict[str, list[str]], exchanges: list[str]) -> list[list[str]]:
    """The start of each list, then the exchanges, then the rest of the lists, cut into pages between items."""
    pages, later = [list(head)], {"Requests": exchanges}
    for title, items in lists.items():
        fitting = sum(_size(items[: count + 1]) <= _LIST for count in range(min(len(items), _LIST)))
        later[f"{title}, continued"] = rest = items[fitting:]
        more = [f"  and {counted(len(rest))} more, after the requests"] if rest else []
        pages[0] += ["", f"{title}:", *items[:fitting], *more] if items else []
    for title, items in later.items():
        for position, item in enumerate(items):
            heading = [] if position else ["", f"{title}:"]
            if _size([*pages[-1], *heading, item]) > _PAGE - _ASKED:
                pages.append([head[0]])
                heading = ["", f"{title}:"]
            pages[-1] += [*heading, item]
    return pages


def _size(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)
