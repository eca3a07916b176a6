"""`capture`: a finding that an agent hands over itself. The results have the keys of Agent Studio's `auto-embed`."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from memlore.capture.findings.categories import category_of
from memlore.capture.findings.storage import Findings
from memlore.capture.findings.turn import CATEGORIES, Finding
from memlore.capture.own_text import without_own_text
from memlore.entry import FINDINGS, Entry, short_hash
from memlore.errors import InputError, Warn
from memlore.index.queries import Row, Scope
from memlore.index.store_index import StoreIndex
from memlore.redaction.redact import Intake
from memlore.results import FoundFinding
from memlore.search.query import check_limit, parse_query
from memlore.search.search import Search, search
from memlore.store.findings import NOTE, findings_sources
from memlore.store.project import Store
from memlore.store.reader import read_all
from memlore.text.dates import local_time, utc_text
from memlore.text.encoding import storable
from memlore.text.words import POLARITY_WORDS, meaningful_terms, overlap, plain_form

_DEFAULT_THRESHOLD = 0.92
_SHORTEST = 10
_COMPARED = 10


class Note(NamedTuple):
    """The arguments of `Memory.capture`, checked and redacted. A `threshold` of None is the default rule."""

    finding: Finding
    task_id: str
    threshold: float | None


def read_note(
    text: str, agent: str | None, task_id: str | None, category: str | None, threshold: float | None, warn: Warn
) -> Note:
    """Check and redact the arguments of `Memory.capture`."""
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


def keep_note(store: Store, index: StoreIndex, note: Note, warn: Warn) -> dict[str, object]:
    """Store the note unless it repeats a finding, or a curated entry of the same sort."""
    what, category = note.finding.what, note.finding.category
    rows = _best_rows(index, what, Scope(index.view, CATEGORIES), _COMPARED)
    said = {entry.id: entry.statement for entry in all_findings(store, warn)} if rows else {}
    near = [said.get(row.id, row.text) for row in rows]
    # Opposites score above any threshold, so by default a duplicate must also add no word.
    compared = [text for text in near if note.threshold or _adds_nothing(what, text)]
    highest = max(_similarity(index, what, compared), default=0.0) if compared else 0.0
    repeats = round(highest, 4) >= (note.threshold or _DEFAULT_THRESHOLD)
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


def search_findings(store: Store, index: StoreIndex, warn: Warn, query: str, limit: int) -> list[FoundFinding]:
    """The findings that best answer `query`."""
    if not isinstance(query, str) or not query.strip():
        raise InputError("The query is empty.")
    rows = _best_rows(index, query, Scope(index.view, roles=(FINDINGS,)), check_limit(limit))
    known = {entry.id: entry for entry in all_findings(store, warn)}
    entries = [known[row.id] for row in rows if row.id in known]
    similarities = _similarity(index, storable(query), [entry.statement for entry in entries])
    found = [
        FoundFinding(
            entry.id, entry.statement, entry.kind, entry.field("agent"), entry.field("task id"),
            _timestamp_of(entry), round(similarity, 3),
        )
        for entry, similarity in zip(entries, similarities, strict=True)
    ]  # fmt: skip
    return sorted(found, key=lambda finding: -finding.similarity)


def statistics(store: Store, warn: Warn) -> dict[str, object]:
    """Return the counts that `capture --stats` prints."""
    findings = all_findings(store, warn)
    times = sorted(filter(None, map(_timestamp_of, findings)))
    return {
        "totalRecords": len(findings),
        "categories": dict(Counter(entry.kind for entry in findings)),
        "agents": dict(Counter(entry.field("agent") or "unknown" for entry in findings)),
        "earliest": times[0] if times else None,
        "latest": times[-1] if times else None,
        "tableName": FINDINGS,
        "dbPath": str(store.data_dir / FINDINGS),
    }


def all_findings(store: Store, warn: Warn) -> list[Entry]:
    return [entry for _, entry in read_all(findings_sources(store), warn) if entry.field("what")]


def _timestamp_of(finding: Entry) -> str:
    """Return the finding's time in UTC with milliseconds, as JavaScript writes it."""
    return utc_text(local_time(finding.noted("time") or finding.date or ""))


def _adds_nothing(text: str, known: str) -> bool:
    """Whether `known` has all content words of `text` in the same order, and the same negations."""
    ours, theirs = meaningful_terms(text), meaningful_terms(known)
    remaining = iter(theirs)
    same_sense = [word for word in ours if word in POLARITY_WORDS] == [
        word for word in theirs if word in POLARITY_WORDS
    ]
    return same_sense and all(word in remaining for word in ours)


def _best_rows(index: StoreIndex, query: str, scope: Scope, limit: int) -> list[Row]:
    return [item.row for item in search(index, Search(parse_query(storable(query)), scope, limit)).ranked]


def _similarity(index: StoreIndex, text: str, others: Sequence[str]) -> list[float]:
    """Return how alike `text` is to each of `others`: by meaning, or by words where the model gives no answer."""
    cosines = index.vectors(lambda engine, space: engine.compare(space, text, others))
    pairs = zip(cosines or [0.0] * len(others), others, strict=True)
    return [cosine or overlap(text, other) for cosine, other in pairs]
