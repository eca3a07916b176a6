"""`review`: what a person or an agent should decide about, and doing what they chose. Nothing is deleted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from memlore.entry import LESSONS, Entry, Source, short_hash
from memlore.errors import InputError, NotFoundError, StorageError, Warn
from memlore.facts.promotion import (
    SESSIONS_TO_RECUR,
    FindingGroup,
    not_in_memory,
    promote,
    promotion_draft,
    read_findings,
    role_for,
    unpromoted_groups,
)
from memlore.facts.remember import summary_of
from memlore.facts.replacement import SHORTEST_ID, current_entries, keeps_its_place, retire
from memlore.facts.retired_lessons import retire_lesson
from memlore.facts.settlement import take_place, would_hide
from memlore.facts.writer import save
from memlore.layouts.agent_studio import record_list_lock, without_records
from memlore.maintenance.duplicates import CONFLICT, DUPLICATE, clashes
from memlore.maintenance.pointers import is_pointer
from memlore.markdown.edits import without_entries
from memlore.search.ids import check_one_id
from memlore.search.open_conflicts import is_settled, numbered_pairs, open_pairs, settle
from memlore.search.stale_marks import Staleness
from memlore.store.findings import findings_path, findings_source
from memlore.store.lessons import TOOL, USER, Lesson, entry_of, lessons_path, read_lessons
from memlore.store.marks import CONFLICTS, DISMISSED, PROMOTED, add_marks, read_marks, recalled_ids
from memlore.store.project import Store
from memlore.store.reader import Located, parse, read_all
from memlore.store.sources import curated_sources
from memlore.store.writes import edit
from memlore.text.dates import local_time, today
from memlore.text.document import Document
from memlore.text.excerpts import counted
from memlore.text.words import plain_form

_SIMILAR, _STALE, _NEVER_RECALLED, _PROMOTE = "similar", "stale", "never-recalled", "promote"
_KINDS = (CONFLICT, DUPLICATE, _SIMILAR, _STALE, _PROMOTE, _NEVER_RECALLED)

# Work on a part of a project comes round about once in a quarter.
_YOUNG_DAYS = 90
# A plan is often handed to a new session, which repeats its words. In real projects that took minutes.
_BETWEEN_OCCASIONS = timedelta(hours=1)
# These hold whether or not anything asks for them.
_EXEMPT_FROM_RECALL = ("rules", "core", "plans", "pointers")
_LOADED_ROLES = ("rules", "core", "project")


@dataclass(frozen=True)
class ReviewedEntry:
    """An entry of an item. One that `keeps_its_place` gets a new status there, and is not moved to the archive."""

    id: str
    text: str
    path: str
    line: int
    date: str | None
    role: str
    heading: str
    keeps_its_place: bool


@dataclass(frozen=True)
class ReviewItem:
    """`action` says what applying does: to the first of `entries`. The id stays as long as those entries do.

    Where either of two entries may be the right one, `reverse_action` says what settling for the first does. An item
    that was applied has the `outcome`.
    """

    id: str
    kind: str
    entries: list[ReviewedEntry]
    reason: str
    action: str
    reverse_action: str | None = None
    outcome: str | None = None


@dataclass(frozen=True)
class Review:
    """The open `items`, and their number by kind. `skipped` were chosen, but one of their entries had gone."""

    items: list[ReviewItem]
    counts: dict[str, int]
    applied: list[ReviewItem]
    dismissed: list[ReviewItem]
    skipped: list[ReviewItem]


def review(
    store: Store, warn: Warn, apply: Sequence[str] = (), dismiss: Sequence[str] = (), *, reverse: bool = False
) -> Review:
    """Apply and dismiss the items with these ids, and list what is open after that. `reverse` swaps the sides."""
    items = _open_items(store, warn)
    applied: list[ReviewItem] = []
    skipped: list[ReviewItem] = []
    # A lesson's own id names its promotion, also where that is not proposed.
    lessons = {lesson.id: _promotion(store, lesson) for lesson in (_readable_lessons(store, warn) if apply else ())}
    by_item = {item.id: item for item in items}
    chosen, dismissed = _named(by_item | lessons, apply), _named(by_item, dismiss)
    if reverse and (fixed := next((item for item in chosen if not item.reverse_action), None)):
        raise InputError(f"{fixed.id} is no conflict, so it has no other side. Nothing was changed.")
    # A finding's own id is noted too, so that `maintain` does not promote it either, in any later wording.
    passed = [item.entries[0].id for item in dismissed if item.kind == _PROMOTE]
    # With its entries' ids, by which `forget` finds the mark.
    marks = (":".join([item.id, *(entry.id for entry in item.entries)]) for item in dismissed)
    add_marks(store, DISMISSED, [*marks, *passed])
    settle(store, [[entry.id for entry in item.entries] for item in dismissed if item.kind in (CONFLICT, _SIMILAR)])
    for item in chosen:
        if outcome := item not in dismissed and _apply(store, item, warn, reverse=reverse):
            applied.append(replace(item, action=(reverse and item.reverse_action) or item.action, outcome=outcome))
        else:
            skipped.append(item)
    if chosen or dismissed:
        items = _open_items(store, warn)
    return Review(items, dict(Counter(item.kind for item in items)), applied, dismissed, skipped)


def _open_items(store: Store, warn: Warn) -> list[ReviewItem]:
    """The items that wait for a decision, the most pressing kinds first. Each entry is the first of at most one."""
    live = [
        Located(source, entry)
        for source, entry in current_entries(store, warn)
        if not (entry.retired or entry.done or entry.role == "scratch" or is_pointer(entry))
    ]
    lessons = _readable_lessons(store, warn)
    dismissed, recalled = {mark.partition(":")[0] for mark in read_marks(store, DISMISSED)}, recalled_ids(store)
    found = [
        *_duplicates_and_conflicts(store, live),
        *_found_by_a_model(store, live, lessons),
        *_unsettled(store, live),
        *_stale(store, live),
        *_lessons_to_promote(store, live, lessons),
        *_findings_to_promote(store, dismissed, recalled, warn),
        *_never_recalled(store, live, recalled),
    ]
    first: dict[tuple[str, str], ReviewItem] = {}
    for item in found:
        if item.id not in dismissed:
            first.setdefault((item.entries[0].path, item.entries[0].id), item)
    return sorted(first.values(), key=lambda item: _KINDS.index(item.kind))


def _readable_lessons(store: Store, warn: Warn) -> list[Lesson]:
    try:
        return read_lessons(store)
    except StorageError as error:
        warn(f"Skipped: {error}")
        return []


def _duplicates_and_conflicts(store: Store, entries: Sequence[Located]) -> Iterator[ReviewItem]:
    for kind, going, staying, reason in clashes(store, entries):
        if kind == CONFLICT and is_settled(store, (going.entry.id, staying.entry.id)):
            continue
        yield _pair(store, kind, going, staying, reason)


def _found_by_a_model(store: Store, entries: Sequence[Located], lessons: Sequence[Lesson]) -> Iterator[ReviewItem]:
    """What a model found to disagree with a saved fact or an edited lesson. It may change neither itself."""
    by_id = {each.entry.id: each for each in (*entries, *(_located(store, lesson) for lesson in lessons))}
    for going, _, staying in sorted(pair.partition(":") for pair in read_marks(store, CONFLICTS)):
        if going in by_id and staying in by_id and not is_settled(store, (going, staying)):
            yield _pair(store, CONFLICT, by_id[going], by_id[staying], "A model found that these disagree.")
    for lesson in (lesson for lesson in lessons if lesson.speaker != TOOL):
        for fact in (by_id[identity] for identity in lesson.contradicts if identity in by_id):
            if not is_settled(store, (fact.entry.id, lesson.id)):
                reason = f"A lesson of {lesson.date or 'a session'} disagrees with it."
                yield _pair(store, CONFLICT, fact, by_id[lesson.id], reason)


def _unsettled(store: Store, entries: Sequence[Located]) -> Iterator[ReviewItem]:
    """The pairs that `remember` listed as similar, or that differ only in a number, and that nobody has decided on."""
    by_id = {each.entry.id: each for each in entries}
    shared = (entry for source, entry in entries if entry.role in _LOADED_ROLES and source.scope != "private")
    pairs = [*open_pairs(store), *numbered_pairs(store, shared)]
    for old, new in ((by_id[old], by_id[new]) for old, new in pairs if old in by_id and new in by_id):
        yield _pair(store, _SIMILAR, old, new, "The second may change the first. Dismiss this if both hold.")


def _lessons_to_promote(store: Store, entries: Sequence[Located], lessons: Sequence[Lesson]) -> Iterator[ReviewItem]:
    kept, promoted = {plain_form(entry.statement) for _, entry in entries}, read_marks(store, PROMOTED)
    for lesson in sorted(lessons, key=lambda lesson: -lesson.support):
        is_new = lesson.id not in promoted and plain_form(lesson.text) not in kept
        # Most rules that the user gave once are requests for that day's task.
        is_standing = lesson.is_rule and (lesson.always or lesson.is_protected)
        if is_new and lesson.speaker != TOOL and (is_standing or _has_recurred(lesson)):
            yield _promotion(store, lesson)


def _has_recurred(lesson: Lesson) -> bool:
    """Whether the user said it in two sessions, or it came up in two that are not one piece of work."""
    if len({quote.family for quote in lesson.quotes if quote.speaker == USER}) >= SESSIONS_TO_RECUR:
        return True
    times = [(quote.family, local_time(quote.time)) for quote in lesson.quotes]
    if not (dated := sorted((time, family) for family, time in times if time)) or len(dated) < len(times):
        return lesson.support >= SESSIONS_TO_RECUR
    starts, ends = ({family: time for time, family in ordered} for ordered in (reversed(dated), dated))
    return max(starts.values()) - min(ends.values()) >= _BETWEEN_OCCASIONS


def _promotion(store: Store, lesson: Lesson) -> ReviewItem:
    located = _located(store, lesson)
    if lesson.is_rule and lesson.support < SESSIONS_TO_RECUR:
        reason = "This lesson is a standing rule, in your own words."
    else:
        reason = f"This lesson came up in {counted(lesson.support, 'session')}{', in your own words' * lesson.is_rule}."
    return _item(store, _PROMOTE, [located], reason, _copying(store, located.entry))


def _copying(store: Store, entry: Entry) -> str:
    role = role_for(entry)
    return f"Copy it to {store.label(store.path_of(role))}{'/' * store.layout[role].is_folder}."


def _located(store: Store, lesson: Lesson) -> Located:
    return Located(Source(lessons_path(store), LESSONS, "learning", "private"), entry_of(lesson))


def _stale(store: Store, entries: Sequence[Located]) -> Iterator[ReviewItem]:
    staleness = Staleness(store)
    for source, entry in entries:
        # A plan may well name a file that is still to be written.
        if entry.role != "plans" and (reason := staleness.reason(entry.text, entry.date)):
            yield _item(store, _STALE, [Located(source, entry)], reason, f"{_removal(entry, 'it', 'deprecated')}.")


def _never_recalled(store: Store, entries: Sequence[Located], recalled: Collection[str]) -> Iterator[ReviewItem]:
    young = (date.fromisoformat(today()) - timedelta(days=_YOUNG_DAYS)).isoformat()
    if _watched_since(store) >= young:
        return
    for source, entry in sorted(entries, key=lambda placed: placed.entry.date or ""):
        needs_recall = entry.role not in _EXEMPT_FROM_RECALL and entry.kind != "rule"
        if needs_recall and entry.date and entry.date < young and entry.id not in recalled:
            reason = f"It is from {entry.date}, and no search or hook on this machine has recalled it."
            yield _item(
                store, _NEVER_RECALLED, [Located(source, entry)], reason, f"{_removal(entry, 'it', 'deprecated')}."
            )


def _watched_since(store: Store) -> str:
    """The day of this user's first `init`, which wrote the token. Nothing was recalled before that."""
    try:
        return date.fromtimestamp((store.data_dir / "trust").stat().st_mtime).isoformat()
    except OSError:
        return today()


def _findings_to_promote(
    store: Store, dismissed: Collection[str], recalled: Collection[str], warn: Warn
) -> Iterator[ReviewItem]:
    groups = unpromoted_groups(store, read_findings(store, warn), dismissed)
    groups = [group for group in groups if group.finding.origin != TOOL]
    for group in not_in_memory(
        store, [group for group in groups if _reason_to_promote(group, recalled)], warn, to_share=True
    ):
        finding = group.finding
        source = findings_source(findings_path(store, finding.noted("time") or finding.date or ""))
        action = _copying(store, finding)
        yield _item(store, _PROMOTE, [Located(source, finding)], _reason_to_promote(group, recalled), action)


def _reason_to_promote(group: FindingGroup, recalled: Collection[str]) -> str:
    """Why a finding is worth promoting, or nothing."""
    if group.sessions >= SESSIONS_TO_RECUR:
        return f"It came up in {group.sessions} sessions."
    if group.finding.origin == "user":
        return "The user said it, and no curated entry holds it."
    return "It was recalled for later work." if any(identity in recalled for identity in group.ids) else ""


def _item(store: Store, kind: str, placed: Sequence[Located], reason: str, action: str) -> ReviewItem:
    entries = [
        ReviewedEntry(
            each.id,
            each.text,
            store.shown(source.path),
            each.line,
            each.date,
            each.role,
            _heading(each),
            keeps_its_place(each),
        )
        for source, each in placed
    ]
    return ReviewItem(
        short_hash(kind, *(f"{source.path.name} {entry.id}" for source, entry in placed)), kind, entries, reason, action
    )


def _pair(store: Store, kind: str, going: Located, staying: Located, reason: str) -> ReviewItem:
    item = _item(store, kind, [going, staying], reason, _settlement(store, kind, going, staying, "first", "second"))
    if kind != DUPLICATE:
        return replace(item, reverse_action=_settlement(store, kind, staying, going, "second", "first"))
    return replace(item, action="Keep it once.") if _is_repeated_line(item.entries) else item


def _settlement(store: Store, kind: str, going: Located, staying: Located, one: str, other: str) -> str:
    """The sentence that says what happens to two entries, which the reader knows as the `one` and the `other`."""
    removal, file = _removal(going.entry, f"the {one}", "superseded"), store.label(going.source.path)
    if kind == DUPLICATE:
        return f"{removal}, and keep the {other}."
    if staying.entry.role == LESSONS != going.entry.role:
        return f"{removal}, and copy the lesson to {file}."
    if would_hide(going, staying):
        return f"{removal}, and move the {other} into git, to {file}."
    return f"{removal}, as replaced by the {other}." if kind == CONFLICT else f"{removal}."


def _removal(entry: Entry, name: str, status: str) -> str:
    return f"Mark {name} as {status} where it stands" if keeps_its_place(entry) else f"Archive {name}"


def _heading(entry: Entry) -> str:
    """The heading to show. A record has none, since its own only repeats what it says."""
    return "" if entry.shape == "record" else entry.heading


def _named(items: Mapping[str, ReviewItem], ids: Sequence[str]) -> list[ReviewItem]:
    """The items with these ids, each of which may be cut short."""
    named: dict[str, ReviewItem] = {}
    for start in ids:
        found = {item.id: item for name, item in items.items() if len(start) >= SHORTEST_ID and name.startswith(start)}
        if not found:
            raise NotFoundError(
                f"No open item has the id {start!r}, so nothing was changed. Its entries may have changed: "
                "`memlore review` lists the items as they are now."
            )
        check_one_id(start, found)
        named |= found
    return list(named.values())


def _apply(store: Store, item: ReviewItem, warn: Warn, *, reverse: bool) -> str:
    """Do what the item's action says, and say what was done. Nothing, if one of its entries is no longer there."""
    if item.kind == _PROMOTE:
        copy = promote(store, item.entries[0].id, None, warn)
        file = store.label(store.root / copy.path)
        return f"Promoted. It is now in {file}." if copy.status == "added" else f"It was in {file} already."
    going, staying = (item.entries[-1], item.entries[0]) if reverse else (item.entries[0], item.entries[-1])
    if going.role == LESSONS:
        return "Replaced. The lesson is in the archive." * retire_lesson(store, going.id, staying.id)
    with store.lock():
        if not (old := _as_it_is_now(store, going, warn)) or not (new := _as_it_is_now(store, staying, warn)):
            return ""
        file = store.label(old.source.path)
        if _is_repeated_line(item.entries):
            _drop_repeats(store, *old)
            return "Merged. It is now kept once."
        if going is staying:
            retire(store, old, None)
            return f"Marked as deprecated. It stays in {file}." if going.keeps_its_place else "Moved to the archive."
        note = _replace(store, old, new, warn)
    fate = f"stays in {file}, marked as superseded" if going.keeps_its_place else "is in the archive"
    return f"{'Merged' if item.kind == DUPLICATE else 'Replaced'}. “{summary_of(old.entry)}” {fate}.{note}"


def _as_it_is_now(store: Store, entry: ReviewedEntry, warn: Warn) -> Located | None:
    if entry.role == LESSONS:
        return next((_located(store, lesson) for lesson in read_lessons(store) if lesson.id == entry.id), None)
    sources = [source for source in curated_sources(store, warn) if store.shown(source.path) == entry.path]
    equal = (each for each in read_all(sources, warn) if each.entry.id == entry.id)
    return min(equal, key=lambda each: abs(each.entry.line - entry.line), default=None)


def _replace(store: Store, old: Located, new: Located, warn: Warn) -> str:
    """Let `new` take the place of `old`. If it has to go to the file of `old` for that, return a note of it."""
    file = store.label(old.source.path)
    if new.entry.role == LESSONS:
        saved = save(store, promotion_draft(new.entry, old.entry.role), warn, private=old.source.scope == "private")
        retire(store, old, saved.entry)
        return f" The lesson is copied to {file}."
    take_place(store, [old], new, warn)
    return f" The other is now in git, in {file}." if would_hide(old, new) else ""


def _is_repeated_line(entries: Sequence[ReviewedEntry]) -> bool:
    return len({(entry.path, entry.id) for entry in entries}) < len(entries)


def _drop_repeats(store: Store, source: Source, repeated: Entry) -> None:
    """Delete the later copies of a line under each heading. The first stays, so there is nothing to archive."""

    def change(document: Document) -> Document:
        copies = [entry for entry in parse(document, source) if entry.id == repeated.id]
        first = {entry.headings: entry for entry in reversed(copies)}
        repeats = [entry for entry in copies if entry is not first[entry.headings]]
        if source.path.suffix == ".json":
            return document._replace(raw=without_records(document.raw, repeats))
        return without_entries(document, repeats)

    with record_list_lock(path := store.confined(source.path)):
        edit(path, change)
