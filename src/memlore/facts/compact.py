"""`compact`: archive scratch, move its lasting notes to the blocks, and clear it.

The steps run in that order and each can be repeated, so a run that was cut short is finished by the next.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memlore.entry import Entry
from memlore.errors import InputError, Warn
from memlore.facts.conflicts import find_conflicts, note_open_conflicts, retire_changed
from memlore.facts.drafts import Draft, with_layout_role
from memlore.facts.promotion import promote
from memlore.facts.role_choice import is_lasting, lasting_place
from memlore.facts.writer import LASTING_BLOCKS, save
from memlore.layouts.roles import SCRATCH_ARCHIVE_TITLE, SCRATCH_ARCHIVES, SCRATCH_THREAD
from memlore.markdown.markup import escape
from memlore.redaction.redact import Intake
from memlore.store.capacity import capacity_of, capacity_warning
from memlore.store.lessons import TOOL, read_lessons
from memlore.store.marks import OFFERED, PROMOTED, add_marks, read_marks
from memlore.store.project import Store
from memlore.store.reader import parse, read_role, safe_lines
from memlore.store.sources import source_for
from memlore.store.writes import create, edit
from memlore.text.dates import today
from memlore.text.document import Document, read_document
from memlore.text.excerpts import one_line
from memlore.text.package_label import without_package
from memlore.text.words import plain_form

_TITLE = "# Scratch"
_QUOTED_CHARACTERS = 80
_MOST_OFFERS = 10
_BRING_BACK = "memlore remember --bring-back"


@dataclass(frozen=True)
class Note:
    """An entry of scratch. `block` and `category` say where it moves; they are None when it is only archived."""

    id: str
    line: int
    text: str
    block: str | None
    category: str | None


@dataclass(frozen=True)
class Offer:
    """A lesson that could go into project.md, or that was `kept` there."""

    id: str
    text: str
    sessions: int
    kept: bool


@dataclass(frozen=True)
class Compaction:
    """What `compact` did, or would do. `archive` is None when scratch was empty; `migrated` counts the moves."""

    dry_run: bool
    archive: str | None
    migrated: int
    notes: list[Note]
    warnings: list[str]
    lessons: list[Offer]


def compact(
    store: Store,
    warn: Warn,
    *,
    dry_run: bool,
    keep: Sequence[int | str] | None,
    session: str | None,
) -> Compaction:
    """Compact scratch. `keep` lists the lines or ids to move, in place of memlore's own choice."""
    session = Intake().name(session or "", "The session")
    offers = _offers(store, keep or ())
    keep = keep and [name for name in keep if all(name != offer.id for offer in offers)]
    source = source_for(store, "scratch", store.path_of("scratch"), private=True)
    archive = store.private_root / SCRATCH_ARCHIVES / f"scratch-{today()}.md"

    def plan() -> tuple[Document, list[str], list[tuple[Entry, Note]]]:
        document = read_document(store.confined(source.path))
        entries = parse(document, source)
        kept = _chosen(entries, keep)
        if keep is None:
            texts = {plain_form(entry.statement) for entry in kept}
            kept = {entry for entry in kept if not _is_outdated(store, entry, texts, warn)}
        return document, _content(document), [(entry, _note(entry, entry in kept)) for entry in entries]

    replacements: list[str] = []
    if dry_run:
        _, content, notes = plan()
    else:
        with store.lock():
            document, content, notes = plan()
            if content:
                noted = next((name for entry, _ in reversed(notes) if (name := entry.noted("session"))), "unknown")
                _archive(store, archive, session or one_line(noted, _QUOTED_CHARACTERS), content)
                last = {plain_form(entry.statement): entry for entry, note in notes if note.block}
                replacements = [line for entry, note in notes for line in _move(store, entry, note, last, warn)]
                _clear(store.confined(source.path), document, warn)
        for offer in (offer for offer in offers if offer.kept):
            promote(store, offer.id, "project", warn)
        add_marks(store, OFFERED, [offer.id for offer in offers])
    moved = sum(1 for _, note in notes if note.block)
    shown = store.shown(archive) if content else None
    warnings = [*replacements, *_warnings(store, warn)] if moved else []
    return Compaction(dry_run, shown, moved, [note for _, note in notes], warnings, offers)


def _offers(store: Store, keep: Sequence[int | str]) -> list[Offer]:
    """The lessons that are to be kept, and the best of those that have not been offered yet."""
    lessons = [lesson for lesson in read_lessons(store) if lesson.speaker != TOOL]
    known = read_marks(store, OFFERED) | read_marks(store, PROMOTED) if lessons else set()
    new = sorted((each for each in lessons if each.id not in known), key=lambda each: (-each.support, not each.always))
    chosen = {each.id: each for each in (*(each for each in lessons if each.id in keep), *new[:_MOST_OFFERS])}
    return [Offer(each.id, each.text, each.support, each.id in keep) for each in chosen.values()]


def _chosen(entries: Sequence[Entry], keep: Sequence[int | str] | None) -> set[Entry]:
    """The notes that `keep` names or, without it, those that someone wrote and that will matter in later sessions."""
    if keep is None:
        written = (entry for entry in entries if not _is_captured(entry))
        return {
            entry
            for entry in written
            if entry.done is None and is_lasting(without_package(entry.statement), entry.heading)
        }
    return {_note_named(entries, str(name).strip()) for name in keep}


def _is_outdated(store: Store, note: Entry, notes: Collection[str], warn: Warn) -> bool:
    """Whether a fact from a later day has changed what the note says. `notes` has all the notes in plain form."""
    if not note.date or note.date >= today() or not (draft := _draft(note, _note(note, moves=True))):
        return False
    facts = (fact for _, fact in find_conflicts(store, with_layout_role(store, draft), warn).certain)
    return any(
        (fact.date or "") > note.date and _takes_precedence(fact, note) and plain_form(fact.statement) not in notes
        for fact in facts
    )


def _note_named(entries: Sequence[Entry], name: str) -> Entry:
    number = name.lstrip("Ll")
    for entry in entries:
        if entry.id == name or (
            number.isdecimal() and len(number) < 10 and entry.line <= int(number) <= entry.end_line
        ):
            return entry
    raise InputError(f"scratch.md has no note at {name!r}. `memlore compact --dry-run` lists the notes by line.")


def _note(entry: Entry, moves: bool) -> Note:
    block, category = lasting_place(without_package(entry.statement)) if moves else (None, None)
    return Note(entry.id, entry.line, entry.text, block, category)


def _content(document: Document) -> list[str]:
    """What scratch holds besides its title."""
    lines = safe_lines(document)
    if lines and lines[0].rstrip() == _TITLE:
        del lines[0]
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _archive(store: Store, path: Path, session: str, content: Sequence[str]) -> None:
    section = [SCRATCH_ARCHIVE_TITLE + today(), SCRATCH_THREAD + escape(session)[0], "", *content]

    def add(document: Document) -> Document:
        lines = document.lines
        if lines[-len(section) :] == section:
            return document
        return document.splice(len(lines), len(lines), ["", *section] if lines else section)

    create(store.confined(path.parent) / ".gitignore", "*\n")
    edit(store.confined(path), add)


def _draft(entry: Entry, note: Note) -> Draft | None:
    if not (note.block and note.category):
        return None
    provenance = tuple(pair for pair in entry.provenance if pair[0] not in ("origin", "scope"))
    return Draft(note.block, entry.text, note.category, entry.date or today(), entry.origin, (), provenance)


def _move(store: Store, entry: Entry, note: Note, last: Mapping[str, Entry], warn: Warn) -> list[str]:
    """Move one note, and give a line for each fact that it contradicts. `last` has each text's last moving note."""
    if (draft := _draft(entry, note)) is None:
        return []

    def later_note(old: Entry) -> Entry | None:
        other = last.get(plain_form(old.statement))
        return other if other and other.line > entry.line else None

    def may_replace(old: Entry) -> bool:
        # Of a note and a fact from one day, it is only known which is newer when both were notes.
        is_newer = old.date != (entry.date or today()) or plain_form(old.statement) in last
        return is_newer and _takes_precedence(entry, old) and not later_note(old)

    changed, similar = find_conflicts(store, with_layout_role(store, draft), warn)
    # A run that was cut short has moved the note that overrules this one, and the two must not change places again.
    if any((other := later_note(old)) and _takes_precedence(other, entry) for _, old in changed):
        return []
    replaces = tuple(old.id for _, old in changed if may_replace(old))
    saved = save(
        store, draft._replace(replaces=replaces), warn, private=entry.noted("scope") == "private", anywhere=True
    )
    replaced = retire_changed(store, changed, saved, warn, may_replace)
    note_open_conflicts(store, saved.entry, [old for _, old in (*changed, *similar) if old not in replaced])
    kept = (old for _, old in changed if old not in replaced and plain_form(old.statement) not in last)
    return [
        *(f"{_quoted(entry)} replaced {_quoted(old)}. To undo: {_BRING_BACK} {old.id}" for old in replaced),
        *(f"{_quoted(entry)} and {_quoted(old)} disagree, and both are kept. Run `memlore review`." for old in kept),
    ]


def _quoted(entry: Entry) -> str:
    return f'"{one_line(entry.statement, _QUOTED_CHARACTERS)}"'


def _takes_precedence(note: Entry, old: Entry) -> bool:
    """Whether `note` may replace `old`: it is not older, and it is the user's own if `old` is."""
    # A note can wait in scratch while a newer fact is saved.
    return (old.date or "") <= (note.date or today()) and (_is_the_users(note) or not _is_the_users(old))


def _is_the_users(entry: Entry) -> bool:
    """Whether the user wrote or saved it."""
    return entry.origin == "user" and not _is_captured(entry)


def _is_captured(entry: Entry) -> bool:
    """Whether it was taken from a session. Such a note names its session or its finding, even if it quotes the user."""
    return bool(entry.noted("session") or entry.noted("finding")) or entry.origin not in ("user", "agent")


def _clear(path: Path, archived: Document, warn: Warn) -> None:
    def clear(document: Document) -> Document:
        if document != archived:
            warn("scratch.md was edited during compaction, so it was not cleared. Run `memlore compact` again.")
            return document
        return document.splice(0, len(document.lines), [_TITLE])

    edit(path, clear)


def _warnings(store: Store, warn: Warn) -> list[str]:
    entries = {block: [entry for _, entry in read_role(store, block, warn)] for block in LASTING_BLOCKS}
    return [text for block in entries if (text := capacity_warning(capacity_of(store, block), entries[block]))]
