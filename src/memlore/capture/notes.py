"""`capture`: a finding that an agent hands over itself. The results have the keys of Agent Studio's `auto-embed`."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from memlore.capture.findings.categories import category_of
from memlore.capture.findings.finding import CATEGORIES, Finding
from memlore.capture.keeping import Findings
from memlore.capture.own_text import without_own_text
from memlore.entry import Entry, short_hash
from memlore.errors import InputError
from memlore.files.finding_shapes import NOTE
from memlore.files.findings import findings_sources
from memlore.files.intake import Intake
from memlore.files.layouts import FINDINGS
from memlore.files.reading import read_all
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.text.dates import local_time
from memlore.text.stopwords import TURNING_WORDS
from memlore.text.words import plain_form, substance

DEFAULT_THRESHOLD = 0.92
_SHORTEST = 10

Similarity = Callable[[str, Sequence[str]], Sequence[float]]
"""Gives a text's similarity to each of the others."""


class Note(NamedTuple):
    """The arguments of `Memory.capture`, checked and redacted. A `threshold` of None is the default rule."""

    finding: Finding
    task_id: str
    threshold: float | None


def read_note(
    text: str, agent: str | None, task_id: str | None, category: str | None, threshold: float | None, warn: Warn
) -> Note:
    intake = Intake(personal=True)
    what = without_own_text(intake.text(text, "The text")).strip()
    if len(what) < _SHORTEST and len(what.encode()) < 2 * _SHORTEST:
        raise InputError(f"The text must have at least {_SHORTEST} characters of its own. Nothing was stored.")
    chosen = category.strip().casefold() if category else category_of(what)
    if chosen not in CATEGORIES:
        raise InputError(f"There is no category {category!r}. The categories are {', '.join(CATEGORIES)}.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a similarity from 0 to 1, not {threshold!r}.")
    finding = Finding(NOTE, chosen, what, agent=intake.name(agent or "unknown", "The agent"))
    note = Note(finding, intake.name(task_id or "", "The task's id"), threshold or None)
    for notice in intake.notice():
        warn(notice)
    return note


def keep_note(store: Store, note: Note, near: Sequence[str], similarity: Similarity, warn: Warn) -> dict[str, object]:
    """Store the note unless it repeats a finding or one of the texts that are `near` it."""
    what, category = note.finding.what, note.finding.category
    # Opposites are more alike than any threshold, so by default a text must also say nothing new.
    rivals = [text for text in near if note.threshold or _adds_nothing(what, text)]
    highest = max(similarity(what, rivals), default=0.0) if rivals else 0.0
    repeats = round(highest, 4) >= (note.threshold or DEFAULT_THRESHOLD)
    with store.capture_lock():
        findings = Findings(store, warn)
        if repeats or plain_form(what) in map(plain_form, near) or (not note.threshold and findings.knows(what)):
            findings.mark_as_note(what)
            return {"stored": False, "reason": "duplicate", "message": "Skipped: memory holds this already"}
        findings.add(note.finding, "", datetime.now().astimezone(), note.task_id)
        findings.save()
    return {
        "stored": True,
        "category": category,
        "contentHash": hashlib.md5(what.encode(), usedforsecurity=False).hexdigest(),
        "textLength": len(what),
        "message": f"Stored in perpetual memory [{category}] ({len(what)} chars)",
        "id": short_hash(FINDINGS, what),
    }


def all_findings(store: Store, warn: Warn) -> list[Entry]:
    return [entry for _, entry in read_all(findings_sources(store), warn) if entry.field("what")]


def statistics(store: Store, warn: Warn) -> dict[str, object]:
    findings = all_findings(store, warn)
    times = sorted(filter(None, map(timestamp_of, findings)))
    return {
        "totalRecords": len(findings),
        "categories": dict(Counter(entry.kind for entry in findings)),
        "agents": dict(Counter(entry.field("agent") or "unknown" for entry in findings)),
        "earliest": times[0] if times else None,
        "latest": times[-1] if times else None,
        "tableName": FINDINGS,
        "dbPath": str(store.data_dir / FINDINGS),
    }


def timestamp_of(finding: Entry) -> str:
    """In UTC with milliseconds, as JavaScript writes it."""
    when = local_time(finding.noted("time") or finding.date or "")
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if when else ""


def _adds_nothing(text: str, known: str) -> bool:
    ours, theirs = substance(text), substance(known)
    remaining = iter(theirs)
    same_sense = [word for word in ours if word in TURNING_WORDS] == [word for word in theirs if word in TURNING_WORDS]
    return same_sense and all(word in remaining for word in ours)
