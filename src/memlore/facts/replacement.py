"""Put an entry out of use in favour of another, and bring it back. Each step writes its destination first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from memlore.entry import ARCHIVE, Entry, Pairs, Source
from memlore.errors import InputError, NotFoundError, Warn
from memlore.facts.drafts import next_number, style_of
from memlore.facts.writer import sharing_numbers
from memlore.layouts.agent_studio import (
    KEYS,
    holding_list,
    kept_keys,
    record_with_keys,
    with_record,
    without_records,
)
from memlore.markdown.edits import add_bullet, add_record, bullet_lines, record_lines, with_section, without_entries
from memlore.markdown.entries import NUMBERED_TITLE, title_of
from memlore.markdown.scanner import scan
from memlore.search.ids import check_one_id
from memlore.store.gitignore import keep_private_files_ignored
from memlore.store.marks import note_recalled
from memlore.store.project import Store
from memlore.store.reader import archived_entries, kept_entries, parse
from memlore.store.record_edits import Revision, lines_of, revised, with_status, without_parts
from memlore.store.sources import source_for
from memlore.store.writes import edit
from memlore.text.dates import today
from memlore.text.document import Document, read_document

Held = tuple[Source, Entry]

SHORTEST_ID = 4
_UNDER = "under"
# On an archived version of a record that is still in use.
UPDATED = "updated"
_OF_A_REPLACEMENT = ("replaced", "by", "was", "role", "status", "beside", _UNDER, UPDATED, KEYS)


def current_entries(store: Store, warn: Warn) -> list[Held]:
    """The entries that can be replaced."""
    return [held for held in kept_entries(store, warn) if is_replaceable(store, held)]


def is_replaceable(store: Store, held: Held) -> bool:
    source, entry = held
    only_read = (store.root / name for name in store.layout[entry.role].other_files)
    return not entry.noted("replaced") and source.path not in only_read


def entries_named(entries: Sequence[Held], identity: str) -> list[Held]:
    """The entry with an id, which may be cut short, and any copies of it."""
    start = str(identity).strip().casefold().partition(".")[0]
    found = [held for held in entries if len(start) >= SHORTEST_ID and held[1].id.startswith(start)]
    if not found:
        raise NotFoundError(f"No fact that memlore keeps has the id {identity!r}. `memlore list` gives the ids.")
    check_one_id(identity, (entry.id for _, entry in found))
    return found


def check_reach(olds: Iterable[Held], scope: str) -> None:
    """Refuse to take a fact from everyone for the sake of one that only this user sees."""
    if scope == "private" and (shared := next((entry for source, entry in olds if source.scope != "private"), None)):
        raise InputError(f"{shared.id} is shared, so a private fact cannot replace it. Save the new fact as shared.")


def retire(store: Store, old: Held, successor: Entry | None) -> None:
    """Move an entry to the archive; a numbered decision stays, with a new status. The caller holds the lock."""
    source, entry = old
    provenance = _as_replaced(entry, successor)
    if entry.kind == "decision" and entry.fields and NUMBERED_TITLE.match(entry.heading):
        provenance += (("status", entry.field("status")),)
        _set_status(store, old, _superseded_by(successor), provenance)
        return
    _copy_to_archive(store, old, provenance)
    remove_entry(store, source, lambda other: other.id == entry.id)


def revise(store: Store, old: Held, revision: Revision, warn: Warn) -> Entry:
    """Change a record where it stands, and give it as it is then. The caller holds the lock."""
    source, entry = old
    written = []

    def change(document: Document) -> Document:
        changed, new = revised(document, source, entry, revision)
        if revision.is_version and new.id != entry.id:
            marks = ((UPDATED, "" if revision.origin else today()),)
            _copy_to_archive(store, old, (*_as_replaced(entry, new), *marks))
        written.append(new)
        return changed

    edit(store.confined(source.path), change)
    if not revision.is_version:
        pass_on_history(store, entry.id, written[-1].id, warn)
    # Whoever updates a record has use for it.
    note_recalled(store, [written[-1].id])
    return written[-1]


def _as_replaced(entry: Entry, successor: Entry | None) -> Pairs:
    noted = (("replaced", today()), ("by", successor.id if successor else ""), ("was", entry.id), ("role", entry.role))
    return (*_own_provenance(entry), *noted)


def _copy_to_archive(store: Store, old: Held, provenance: Pairs) -> None:
    source, entry = old
    archive = _archive_of(store, old)
    copy = entry._replace(provenance=(*provenance, (_UNDER, _outer_heading(store, entry)), *kept_keys(source, entry)))

    def add(document: Document) -> Document:
        # A run that was cut short has left its copy already. One from before a record's return to this version stays.
        held = parse(document, archive)
        returned = max(
            (other.line for other in held if other.noted(UPDATED) and other.noted("by") == entry.id), default=0
        )
        twins = [other for other in held if _occasion(other) == _occasion(copy) and other.line > returned]
        document = without_entries(document, twins) if document.text.strip() else Document("# Replaced\n")
        return _with_entry(document, copy, "", level=2)

    edit(_writable(store, archive.path), add)


def bring_back(store: Store, identity: str, warn: Warn) -> Held:
    """Undo a replacement: the entry holds again as it was, beside its successor. The caller holds the store's lock.

    An earlier version of an updated record takes that record's place.
    """
    replaced = [*archived_entries(store, warn), *kept_entries(store, warn)]
    replaced = [(source, entry) for source, entry in replaced if entry.noted("replaced") and entry.noted("was")]
    known_as = [(source, entry._replace(id=entry.noted("was") or "")) for source, entry in replaced]
    try:
        wanted = entries_named([*replaced, *known_as], identity)
    except NotFoundError:
        raise NotFoundError(f"No replaced fact has the id {identity!r}. `memlore show ID` gives a history.") from None
    source, entry = max(reversed(wanted), key=lambda held: held[1].noted("replaced") or "")
    # The note keeps the same successor from replacing it again.
    provenance = (*_own_provenance(entry), ("beside", entry.noted("by") or ""))
    if source.role != ARCHIVE:
        held = next(held for held in replaced if held[0] == source and held[1].line == entry.line)
        return source, _set_status(store, held, entry.noted("status") or "Accepted", provenance)
    role = next((role for role in store.layout if role == entry.noted("role")), "project")
    back = entry._replace(role=role, provenance=provenance)
    restored = _revert(store, source, back, warn) if entry.noted(UPDATED) else None
    occasions = [_occasion(entry)]
    if not restored:
        # The successor's new number gives it a new id, which the archived copy then names.
        occasions += [(entry.noted("was"), by, entry.date) for by in _free_number(store, back, warn)]
        restored = _put_back(store, source, back, dict(entry.provenance))
    day = entry.noted("replaced")
    remove_entry(store, source, lambda other: _occasion(other) in occasions and other.noted("replaced") == day)
    return restored


def pass_on_history(store: Store, old_id: str, new_id: str, warn: Warn) -> None:
    """What `old_id` replaced becomes the history of `new_id`, its new wording. The caller holds the lock."""
    earlier = (*archived_entries(store, warn), *kept_entries(store, warn)) if old_id != new_id else ()
    mention = re.compile(rf"(<!-- memlore [^<>]*\bby=){old_id}\b")
    for path in {source.path for source, entry in earlier if entry.noted("by") == old_id}:
        edit(_writable(store, path), lambda old: old._replace(raw=mention.sub(rf"\g<1>{new_id}", old.raw)))


def _revert(store: Store, archive: Source, earlier: Entry, warn: Warn) -> Held | None:
    """Give a record its `earlier` fields again. None when the record is no longer there."""
    records = [
        (source, entry)
        for source, entry in current_entries(store, warn)
        if entry.fields and (entry.role, source.scope) == (earlier.role, archive.scope)
    ]
    titled = [held for held in records if held[1].heading == earlier.heading]
    stating = (
        held for held in (titled if earlier.role == "tools" else records) if held[1].statement == earlier.statement
    )
    if not (held := next(stating, titled[0] if len(titled) == 1 else None)):
        return None
    names = {name.casefold() for name, _ in earlier.fields}
    values = {name: value for name, value in earlier.fields if value != held[1].field(name.casefold())}
    values |= {name: "" for name, _ in held[1].fields if name.casefold() not in names}
    return held[0], revise(store, held, Revision(earlier.heading, values, tuple(dict(earlier.fields))), warn)


def _free_number(store: Store, earlier: Entry, warn: Warn) -> list[str]:
    """An issue has left its number to the one that replaced it. If both hold after all, that one gets the next.

    Gives the ids that result.
    """
    if earlier.role != "issues" or not (number := NUMBERED_TITLE.match(earlier.heading)):
        return []
    ids = []
    for source, entry in current_entries(store, warn):
        taken = NUMBERED_TITLE.match(entry.heading) if entry.fields and entry.role == earlier.role else None
        if taken and taken.groups() == number.groups() and entry.text != earlier.text:
            free = next_number([read_document(source.path), *sharing_numbers(store, entry.role, source)], taken[1])
            title = f"{entry.heading[: taken.start(2)]}{free:0{len(taken[2])}}{entry.heading[taken.end(2) :]}"
            ids.append(revise(store, (source, entry), Revision(title, {}, is_version=False), warn).id)
    return ids


def _put_back(store: Store, archive: Source, entry: Entry, noted: Mapping[str, str]) -> Held:
    role, place, private = entry.role, store.layout[entry.role], archive.scope == "private"
    path, pages = store.path_of(role, private=private), store.archive_folder(private) / role
    if place.is_folder:
        path /= archive.path.relative_to(pages) if archive.path.is_relative_to(pages) else archive.path.name
    target, style = source_for(store, role, path, private=private), style_of(store)
    outer = noted.get(_UNDER, "")

    def copies(document: Document) -> list[Entry]:
        return [other for other in parse(document, target) if (other.role, other.text) == (role, entry.text)]

    def add(document: Document) -> Document:
        if copies(document):
            return document
        if path.suffix == ".json":
            return with_record(document, record_with_keys(entry, noted.get(KEYS, "")), path)[0]
        document = with_section(document, place.heading, ruled=style.ruled_sections) if place.heading else document
        if outer and not place.heading and not _has_heading(document, outer):
            document = with_section(document, outer)
        section = outer if outer and _has_heading(document, outer) else place.heading
        level = form.level if (form := style.forms.get(role)) else 2 + bool(place.heading)
        level += section != place.heading
        return _with_entry(document, entry, section, level, style.closing(role))

    if private:
        keep_private_files_ignored(store)
    with holding_list(real := store.confined(path)):
        return target, (copies(edit(real, add)) or [entry])[0]


def _with_entry(document: Document, entry: Entry, section: str, level: int, closing: Sequence[str] = ()) -> Document:
    if entry.fields:
        record = record_lines(entry.heading, entry.fields, level, entry.provenance)
        return add_record(document, section, [*record, *closing])[0]
    bullet = bullet_lines(entry.text, entry.date, entry.provenance, checkbox=entry.done is not None)
    if entry.done:
        bullet[0] = bullet[0].replace("[ ]", "[x]", 1)
    heading = entry.heading or "Notes"
    return add_bullet(document, heading, bullet, within="" if heading == section else section)[0]


def _outer_heading(store: Store, entry: Entry) -> str:
    """The archive has only an entry's nearest heading, and "Ports" may stand under "Staging" and under "Production"."""
    outer = entry.headings[1:-1]
    is_grouped = not entry.fields or entry.role == "rules"
    return outer[-1] if outer and is_grouped and outer[-1] != store.layout[entry.role].heading else ""


def _has_heading(document: Document, title: str) -> bool:
    return any(block.type == "heading" and title_of(block) == title for block in scan(document.lines))


def _archive_of(store: Store, old: Held) -> Source:
    source, entry = old
    private = source.scope == "private"
    name = Path(f"{entry.role}.md")
    if store.layout[entry.role].is_folder:
        name = entry.role / source.path.relative_to(store.path_of(entry.role, private=private))
    return Source(store.archive_folder(private) / name, ARCHIVE, "fact", source.scope)


def _writable(store: Store, path: Path) -> Path:
    if not path.is_relative_to(store.data_dir):
        return store.confined(path)
    store.make_data_dir()
    return path


def remove_entry(store: Store, source: Source, is_meant: Callable[[Entry], bool]) -> None:
    def change(document: Document) -> Document:
        entries = list(filter(is_meant, parse(document, source)))
        if source.path.suffix == ".json":
            return document._replace(raw=without_records(document.raw, entries))
        return without_parts(document, lines_of(entries))

    with holding_list(path := _writable(store, source.path)):
        edit(path, change)


def _set_status(store: Store, held: Held, status: str, provenance: Pairs) -> Entry:
    source, entry = held
    lines = [entry.line]

    def change(document: Document) -> Document:
        record = next((other for other in parse(document, source) if other.id == entry.id), None)
        lines.append((record or entry).line)
        return with_status(document, record, status, provenance) if record else document

    entries = parse(edit(store.confined(source.path), change), source)
    return next((other for other in entries if other.line == lines[-1]), entry)


def _superseded_by(successor: Entry | None) -> str:
    if successor is None:
        return "Deprecated"
    title = NUMBERED_TITLE.match(successor.heading) if successor.fields else None
    return f"Superseded by {f'{title[1]}-{title[2]}' if title else successor.id}"


def _own_provenance(entry: Entry) -> Pairs:
    return tuple(pair for pair in entry.provenance if pair[0] not in _OF_A_REPLACEMENT)


def _occasion(entry: Entry) -> tuple[str | None, ...]:
    """What tells one replacement from another."""
    return entry.noted("was"), entry.noted("by") or None, entry.date
