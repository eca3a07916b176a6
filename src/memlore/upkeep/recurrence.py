"""Which findings came up in several sessions, and which of them curated memory does not hold yet."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memlore.entry import Entry, short_hash
from memlore.files.document import read_bytes
from memlore.files.findings import findings_sources, parse_findings
from memlore.files.layouts import ARCHIVE, SCRATCH_ARCHIVES
from memlore.files.marks import PROMOTED, read_marks
from memlore.files.reading import read_all
from memlore.files.sources import Warn, captured_sources, project_sources
from memlore.files.store import Store
from memlore.text.changes import announces, is_change
from memlore.text.stopwords import TURNING_WORDS
from memlore.text.words import substance
from memlore.upkeep.neighbours import near_pairs

# Stricter than the overlap from which `remember` calls two facts similar, since nobody looks at this verdict.
_SAME_FINDING = 0.7
_COPIES = 4


class Lesson(NamedTuple):
    """A finding in its latest wording, the ids of all its wordings, and the number of sessions that had it."""

    finding: Entry
    ids: tuple[str, ...]
    sessions: int


def read_findings(store: Store, warn: Warn, months: int | None = None) -> list[Entry]:
    """Oldest first. Before the latest `months` that have findings, only those are read that were counted again."""
    sources = findings_sources(store)
    older, recent = (sources[:-months], sources[-months:]) if months else ([], sources)
    entries = []
    for source in older:
        records = (read_bytes(source.path) or b"").split(b"\n## ")
        counted = b"\n".join(b"## " + record for record in records if b" sessions=" in record.partition(b"\n")[0])
        entries += parse_findings(counted.decode(errors="replace").splitlines(), source.path)
    entries += [entry for _, entry in read_all(recent, warn)]
    return sorted((entry for entry in entries if entry.field("what")), key=lambda entry: entry.date or "")


def open_lessons(store: Store, findings: Sequence[Entry], passed: Collection[str] = ()) -> list[Lesson]:
    """The lessons that were neither promoted nor `passed` over in any of their wordings, the most frequent first."""
    # A report of finished work is history, however often such work is done. A rejected fix teaches nothing.
    lessons = _grouped([entry for entry in findings if entry.noted("shape") != "task" and not entry.retired])
    promoted = read_marks(store, PROMOTED)
    waiting = [lesson for lesson in lessons if not any(id in promoted or id in passed for id in lesson.ids)]
    return sorted(waiting, key=lambda lesson: (lesson.sessions, lesson.finding.date or ""), reverse=True)


def not_yet_kept(store: Store, lessons: Sequence[Lesson], warn: Warn) -> list[Lesson]:
    """Without the lessons that memory has in much the same words, or has had and replaced. Scratch does not count."""
    if not lessons:
        return []
    passing = store.private_root / SCRATCH_ARCHIVES
    sources = [source for source in project_sources(store, warn) if not source.path.is_relative_to(passing)]
    sources += [source for source in captured_sources(store) if source.role == ARCHIVE]
    kept = [entry for _, entry in read_all(sources, warn) if entry.role != "scratch"]
    promoted = {entry.noted("finding") for entry in kept}
    # A note from scratch has its reason on the same line.
    texts = [entry.statement.partition("Why: ")[0] for entry in kept] + [lesson.finding.statement for lesson in lessons]
    known = {
        later - len(kept)
        for earlier, later, _ in near_pairs(texts, _SAME_FINDING, _COPIES)
        if earlier < len(kept) <= later and not kept[earlier].noted("finding")
    }
    return [lesson for number, lesson in enumerate(lessons) if number not in known and promoted.isdisjoint(lesson.ids)]


def _grouped(findings: Sequence[Entry]) -> list[Lesson]:
    groups = {number: [number] for number in range(len(findings))}
    group_of = list(groups)
    outdated = set()
    # Capture has told errors apart already, by a key that is surer than their words.
    texts = ["" if entry.noted("error") else entry.statement for entry in findings]
    for earlier, later, _ in near_pairs(texts, _SAME_FINDING, _COPIES):
        if not _agree(texts[earlier], texts[later]):
            outdated.add(earlier)
        elif group_of[later] == later:
            group_of[later] = group_of[earlier]
            groups[group_of[earlier]] += groups.pop(later)
    lessons = []
    for members in groups.values():
        if members[-1] not in outdated:
            sessions = {session for number in members for session in _sessions(findings[number])}
            lessons.append(Lesson(findings[members[-1]], tuple(findings[n].id for n in members), len(sessions)))
    return lessons


def _agree(first: str, second: str) -> bool:
    """Whether two texts in much the same words also say the same, as far as their words can show."""
    ours, theirs = (
        {word for word in substance(text) if word in TURNING_WORDS or not word.isalpha()} for text in (first, second)
    )
    return ours == theirs and not is_change(first, second) and announces(first) == announces(second)


def _sessions(finding: Entry) -> set[str]:
    # What an agent hands over with `capture` has no session, so its day stands in.
    first = short_hash(finding.noted("session") or finding.date or "")
    return set(counted.split(",")) if (counted := finding.noted("sessions")) else {first}
