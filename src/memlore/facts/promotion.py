"""Find the findings and lessons that curated memory does not hold yet, and copy them there, once.

Only a copy that someone asked for goes to a file in git. Those that `maintain` makes are private.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memlore.entry import ARCHIVE, LESSONS, Entry, Pairs, short_hash
from memlore.errors import InputError, NotFoundError, Warn
from memlore.facts.drafts import Draft
from memlore.facts.replacement import current_entries, retire, revise
from memlore.facts.role_choice import place
from memlore.facts.writer import save
from memlore.layouts.record_forms import FORMS
from memlore.layouts.roles import SCRATCH_ARCHIVES, role_named
from memlore.redaction.redact import Intake, redact
from memlore.store.findings import findings_sources, parse_findings, rejected_fix
from memlore.store.lessons import entry_of, read_lessons
from memlore.store.marks import DISMISSED, PROMOTED, add_marks, read_marks
from memlore.store.project import Store
from memlore.store.reader import Located, read_all
from memlore.store.record_edits import Revision
from memlore.store.sources import captured_sources, project_sources
from memlore.text.dates import today
from memlore.text.document import read_bytes
from memlore.text.excerpts import one_line
from memlore.text.fact_changes import is_change, mentions_change
from memlore.text.near_pairs import near_pairs
from memlore.text.words import POLARITY_WORDS, meaningful_terms

# Stricter than the overlap from which `remember` calls two facts similar, since nobody looks at this verdict.
_SAME_FINDING = 0.7
# How many earlier findings each one is compared with.
_MOST_COPIES = 4
# A finding that came up in this many sessions is promoted.
SESSIONS_TO_RECUR = 2
# An import of a long history should not bury the user's own entries in one diff. The rest follow on the next days.
_MOST_IN_A_RUN = 10
# Two wordings further apart than this are left to `review`, which reads every month.
_MONTHS_COMPARED = 3
_ROLE_BY_KIND = {"decision": "decisions", "issue": "issues", "pattern": "patterns", "gotcha": "gotchas"}
_FAILURE = re.compile(r"`[^\n]*?` failed(?: with “[^\n]*?”)?(?=\.(?: |$))")
_LINE_LENGTH = 160
# Follows a finding's id in the marks when its copy is private, so that `review` still offers to share it.
_PRIVATELY = ":private"
# The provenance key of a copy that was archived for its rejected fix. If someone brings it back, it stays.
WITHDRAWN = "withdrawn"


class FindingGroup(NamedTuple):
    """A finding in its latest wording, the ids of all its wordings, and the number of sessions that had it."""

    finding: Entry
    ids: tuple[str, ...]
    sessions: int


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
        # The copy that was asked for takes the place of the one that `maintain` made.
        if f"{finding.id}{_PRIVATELY}" in (marks := read_marks(store, PROMOTED)) and finding.id not in marks:
            for copy in current_entries(store, warn):
                if copy.source.scope == "private" and copy.entry.noted("finding") == finding.id:
                    retire(store, copy, None)
        return _promote(store, finding, role, warn, private=False)


def promote_recurring(store: Store, warn: Warn, *, dry_run: bool) -> list[Promotion]:
    """Copy the findings that came up in separate sessions to private files."""

    def chosen() -> list[FindingGroup]:
        passed = read_marks(store, DISMISSED) | {mark.removesuffix(_PRIVATELY) for mark in read_marks(store, PROMOTED)}
        groups = unpromoted_groups(store, read_findings(store, warn, _MONTHS_COMPARED), passed)
        recurring = [group for group in groups if group.sessions >= SESSIONS_TO_RECUR]
        return not_in_memory(store, recurring, warn)[:_MOST_IN_A_RUN]

    if dry_run:
        return [_planned(store, group.finding) for group in chosen()]
    # They are read under the lock too, so that none is written after `forget` has removed it.
    with store.lock():
        return [_promote(store, group.finding, None, warn, private=True) for group in chosen()]


def withdraw_rejected_copies(store: Store, warn: Warn) -> None:
    """Take each fix that the user turned down out of its promoted copies. The caller holds the store's lock."""
    copies = [each for each in current_entries(store, warn) if each.entry.noted("finding")]
    for finding in read_findings(store, warn) if copies else ():
        if not (fix := rejected_fix(finding.field("status"))):
            continue
        fix, failure = (redact(text, personal=True).text for text in (fix, _failure(finding)))
        for source, entry in copies:
            if entry.noted(WITHDRAWN) or not entry.statement.startswith(failure):
                continue
            solutions = entry.field("solution").split("\n")
            stated = entry.statement.removeprefix(failure).partition("Why: ")[0].strip(". …")
            if fix in solutions and (others := [other for other in solutions if other != fix]):
                revision = Revision(entry.heading, {"Solution": "\n".join(others)}, is_version=False)
                revise(store, Located(source, entry), revision, warn)
            elif fix in solutions or (stated and fix.startswith(stated)):
                marked = entry._replace(provenance=(*entry.provenance, (WITHDRAWN, today())))
                retire(store, Located(source, marked), None)


def read_findings(store: Store, warn: Warn, months: int | None = None) -> list[Entry]:
    """The findings, oldest first. Before the latest `months`, only those are read that came up more than once."""
    sources = findings_sources(store)
    older, recent = (sources[:-months], sources[-months:]) if months else ([], sources)
    entries = []
    for source in older:
        records = (read_bytes(source.path) or b"").split(b"\n## ")
        counted = b"\n".join(b"## " + record for record in records if b" sessions=" in record.partition(b"\n")[0])
        entries += parse_findings(counted.decode(errors="replace").splitlines(), source.path)
    entries += [entry for _, entry in read_all(recent, warn)]
    return sorted((entry for entry in entries if entry.field("what")), key=lambda entry: entry.date or "")


def unpromoted_groups(store: Store, findings: Sequence[Entry], dismissed: Collection[str] = ()) -> list[FindingGroup]:
    """The groups of which no wording was promoted or `dismissed`, the most frequent first."""
    # A report of finished work is history, however often such work is done. A rejected fix teaches nothing.
    groups = _grouped([entry for entry in findings if entry.noted("shape") != "task" and not entry.retired])
    promoted = read_marks(store, PROMOTED)
    waiting = [
        group for group in groups if not any(identity in promoted or identity in dismissed for identity in group.ids)
    ]
    return sorted(waiting, key=lambda group: (group.sessions, group.finding.date or ""), reverse=True)


def not_in_memory(
    store: Store, groups: Sequence[FindingGroup], warn: Warn, *, to_share: bool = False
) -> list[FindingGroup]:
    """The groups that no current or replaced entry states in much the same words.

    Scratch does not count. Nor does a finding's own private copy, if the groups are wanted `to_share`.
    """
    if not groups:
        return []
    scratch_archives = store.private_root / SCRATCH_ARCHIVES
    sources = [source for source in project_sources(store, warn) if not source.path.is_relative_to(scratch_archives)]
    sources += [source for source in captured_sources(store) if source.role == ARCHIVE]
    located = [each for each in read_all(sources, warn) if each.entry.role != "scratch"]
    kept = [entry for _, entry in located]
    promoted = {entry.noted("finding") for source, entry in located if not to_share or source.scope != "private"}
    # A note from scratch has its reason on the same line.
    texts = [entry.statement.partition("Why: ")[0] for entry in kept] + [group.finding.statement for group in groups]
    known = {
        later - len(kept)
        for earlier, later, _ in near_pairs(texts, _SAME_FINDING, _MOST_COPIES)
        if earlier < len(kept) <= later and not kept[earlier].noted("finding")
    }
    return [group for number, group in enumerate(groups) if number not in known and promoted.isdisjoint(group.ids)]


def role_for(finding: Entry) -> str:
    """The role that a finding or a lesson is promoted to when the caller names none."""
    # These two roles are given at every start, as the lesson was.
    if finding.role == LESSONS and (finding.kind == "rule" or finding.field("always") == "yes"):
        return "rules" if finding.kind == "rule" else "project"
    if finding.field("fix"):
        return "errors"
    # Words such as "bug" make an issue of a cause that was found and mended, and that is no open issue.
    return "learnings" if finding.noted("shape") == "cause" else _ROLE_BY_KIND.get(finding.kind, "learnings")


def promotion_draft(finding: Entry, role: str) -> Draft:
    """The draft that copies a finding or a lesson to `role`, with personal data redacted."""
    intake = Intake(personal=True)
    text, fields = _text_and_fields(finding, role)
    text, fields = intake.text(text, "The finding"), tuple((name, intake.text(v, name)) for name, v in fields if v)
    category = "Learnings" if role == "learnings" else place(text, role).category
    provenance = (("session", finding.noted("session") or ""), ("finding", finding.id))
    return Draft(role, text, category, today(), "agent", fields, provenance)


def _grouped(findings: Sequence[Entry]) -> list[FindingGroup]:
    """Group the findings that say the same. A group that a later finding contradicts is left out."""
    groups = {number: [number] for number in range(len(findings))}
    group_of = list(groups)
    outdated = set()
    # Capture has grouped errors already, by a key that is more reliable than their words.
    texts = ["" if entry.noted("error") else entry.statement for entry in findings]
    for earlier, later, _ in near_pairs(texts, _SAME_FINDING, _MOST_COPIES):
        if not _agree(texts[earlier], texts[later]):
            outdated.add(earlier)
        elif group_of[later] == later:
            group_of[later] = group_of[earlier]
            groups[group_of[earlier]] += groups.pop(later)
    result = []
    for members in groups.values():
        if members[-1] not in outdated:
            sessions = {session for number in members for session in _sessions(findings[number])}
            result.append(FindingGroup(findings[members[-1]], tuple(findings[n].id for n in members), len(sessions)))
    return result


def _agree(first: str, second: str) -> bool:
    """Whether two texts in much the same words also say the same, as far as their words can show."""
    ours, theirs = (
        {word for word in meaningful_terms(text) if word in POLARITY_WORDS or not word.isalpha()}
        for text in (first, second)
    )
    return ours == theirs and not is_change(first, second) and mentions_change(first) == mentions_change(second)


def _sessions(finding: Entry) -> set[str]:
    # What an agent hands over with `capture` has no session, so its day stands in.
    first = short_hash(finding.noted("session") or finding.date or "")
    return set(counted.split(",")) if (counted := finding.noted("sessions")) else {first}


def _promote(store: Store, finding: Entry, role: str | None, warn: Warn, *, private: bool) -> Promotion:
    saved = save(store, promotion_draft(finding, role or role_for(finding)), warn, private=private)
    add_marks(store, PROMOTED, [finding.id + _PRIVATELY * private])
    entry, status = saved.entry, "added" if saved.added else "duplicate"
    return Promotion(
        status, finding.id, entry.id, entry.role, store.shown(saved.source.path), entry.line, entry.statement
    )


def _planned(store: Store, finding: Entry) -> Promotion:
    draft = promotion_draft(finding, role_for(finding))
    path = store.shown(store.path_of(draft.role, private=True))
    return Promotion("planned", finding.id, None, draft.role, path, None, draft.text)


def _text_and_fields(finding: Entry, role: str) -> tuple[str, Pairs]:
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
