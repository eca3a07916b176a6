"""Make a captured finding or a lesson part of curated memory, once."""

from __future__ import annotations

import re
from dataclasses import dataclass

from memlore.entry import Entry, Pairs
from memlore.errors import InputError, NotFoundError
from memlore.files.intake import Intake
from memlore.files.layouts import LESSONS, role_named
from memlore.files.lessons import entry_of, read_lessons
from memlore.files.marks import DISMISSED, PROMOTED, add_marks, read_marks
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.text.dates import today
from memlore.text.excerpts import one_line
from memlore.upkeep.drafts import FORMS, Draft
from memlore.upkeep.placement.blocks import place
from memlore.upkeep.recurrence import Lesson, not_yet_kept, open_lessons, read_findings
from memlore.upkeep.saving import save

SESSIONS_TO_RECUR = 2
# An import of a long history should not bury the user's own entries in one diff. The rest follow on the next days.
_MOST_IN_A_RUN = 10
# Two wordings further apart than this are left to `review`, which reads every month.
_MONTHS_COMPARED = 3
_ROLE_BY_KIND = {"decision": "decisions", "issue": "issues", "pattern": "patterns", "gotcha": "gotchas"}
_FAILURE = re.compile(r"`[^\n]*?` failed(?: with “[^\n]*?”)?(?=\.(?: |$))")
_LINE_LENGTH = 160


@dataclass(frozen=True)
class Promotion:
    """Where a finding went. `status` is `added`, `duplicate`, or in a dry run `planned`, which has no id or line."""

    status: str
    finding: str
    id: str | None
    role: str
    path: str
    line: int | None
    text: str


def promote_recurring(store: Store, warn: Warn, *, dry_run: bool) -> list[Promotion]:
    """Promote the findings that came up in separate sessions."""

    def chosen() -> list[Lesson]:
        lessons = open_lessons(store, read_findings(store, warn, _MONTHS_COMPARED), read_marks(store, DISMISSED))
        recurring = [lesson for lesson in lessons if lesson.sessions >= SESSIONS_TO_RECUR]
        return not_yet_kept(store, recurring, warn)[:_MOST_IN_A_RUN]

    if dry_run:
        return [_planned(store, lesson.finding) for lesson in chosen()]
    # They are read under the lock too, lest one be written after `forget` has removed it.
    with store.lock():
        return [_promote(store, lesson.finding, None, warn) for lesson in chosen()]


def promote(store: Store, identity: str, to: str | None, warn: Warn) -> Promotion:
    """Promote the finding or the lesson with this id, to the role `to` or to the one that fits."""
    role = None if to is None else role_named(to, tuple(store.layout))
    with store.lock():
        entries = (*map(entry_of, read_lessons(store)), *read_findings(store, warn))
        finding = next((entry for entry in entries if entry.id == identity), None)
        if finding is None:
            raise NotFoundError(
                f"No finding or lesson has the id {identity!r}. `memlore list --role findings` gives their ids, and "
                "`--role lessons` those of lessons."
            )
        if finding.origin == "tool":
            raise InputError("Tool output is never promoted. Say what it means with `memlore remember`.")
        return _promote(store, finding, role, warn)


def role_for(finding: Entry) -> str:
    # These two roles are given at every start, as the lesson was.
    if finding.role == LESSONS and (finding.kind == "rule" or finding.field("always") == "yes"):
        return "rules" if finding.kind == "rule" else "project"
    if finding.field("fix"):
        return "errors"
    # Words such as "bug" make an issue of a cause that was found and mended, and that is no open issue.
    return "learnings" if finding.noted("shape") == "cause" else _ROLE_BY_KIND.get(finding.kind, "learnings")


def _promote(store: Store, finding: Entry, role: str | None, warn: Warn) -> Promotion:
    saved = save(store, draft_of(finding, role or role_for(finding)), warn)
    add_marks(store, PROMOTED, [finding.id])
    entry, status = saved.entry, "added" if saved.added else "duplicate"
    return Promotion(
        status, finding.id, entry.id, entry.role, store.shown(saved.source.path), entry.line, entry.statement
    )


def _planned(store: Store, finding: Entry) -> Promotion:
    draft = draft_of(finding, role_for(finding))
    return Promotion("planned", finding.id, None, draft.role, store.shown(store.path_of(draft.role)), None, draft.text)


def draft_of(finding: Entry, role: str) -> Draft:
    intake = Intake(personal=True)
    text, fields = _wording(finding, role)
    text, fields = intake.text(text, "The finding"), tuple((name, intake.text(v, name)) for name, v in fields if v)
    category = "Learnings" if role == "learnings" else place(text, role).category
    provenance = (("session", finding.noted("session") or ""), ("finding", finding.id))
    return Draft(role, text, category, today(), "agent", fields, provenance)


def _wording(finding: Entry, role: str) -> tuple[str, Pairs]:
    what, why = finding.statement, finding.field("why")
    why = "" if why in what else why
    if role == "errors" and finding.field("fix"):
        fields = (("Solution", finding.field("fix")), ("Occurrences", finding.field("occurrences")), ("Cause", why))
        return _failure(finding), fields
    return what, (("Context" if role == "decisions" else "Reason" if role in FORMS else "Why", why),)


def _failure(finding: Entry) -> str:
    """The command and the first line of its error. No more of a tool's output is ever promoted."""
    if told := _FAILURE.match(finding.statement):
        return told[0]
    command, error = (one_line(finding.field(name).partition("\n")[0], _LINE_LENGTH) for name in ("command", "error"))
    return f"`{command}` failed with “{error}”"
