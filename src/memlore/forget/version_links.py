"""What a `forget` means for the facts that stay: their history, their marks, and their branches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memlore.entry import Entry, Source
from memlore.errors import StorageError, Warn
from memlore.facts.replacement import archive_of
from memlore.facts.wordings import wordings_before
from memlore.forget.file_formats import scrub
from memlore.forget.other_copies import added_lines, git_history
from memlore.forget.selection import saved_entries
from memlore.forget.target import Target, replacement_hash
from memlore.store.project import Store
from memlore.store.reader import Located, archived_and_curated_entries, curated_entries, parse, read_all
from memlore.store.sources import is_editable, lesson_sources
from memlore.store.tombstones import add_tombstones
from memlore.text.document import Document, read_document
from memlore.text.phrase_hashes import phrase_of, spans_of


def with_new_successors(store: Store, target: Target, warn: Warn) -> Target:
    """`target` with a new successor for each fact that would lose its own. Call it before any file changes."""
    relinks = {
        f"{replacement_hash(entry.provenance)} {successor}"
        for entry, successor in _successors_afterwards(store, target, warn)
        if successor not in (None, entry.noted("by"))
    }
    return replace(target, relinks=tuple(sorted(relinks)))


def orphaned_facts(store: Store, target: Target, warn: Warn) -> list[Entry]:
    """The replaced facts that stay while all that came after them goes. Call it before any file changes."""
    lost = {*target.ids, *target.marked}
    return [
        entry
        for entry, successor in _successors_afterwards(store, target, warn)
        if not successor and entry.noted("by") in lost and entry.id not in lost
    ]


def with_lost_ids(store: Store, target: Target, warn: Warn) -> Target:
    """`target` with the ids that entries which go have, or have had. Call it before any file changes."""
    before = [*saved_entries(store, warn), *read_all(lesson_sources(store), warn)]
    left = list(_remaining_entries(store, {source for source, _ in before}, target))
    staying = {each for entry in left for each in (entry.id, entry.noted("was"))}
    found = {each for _, entry in before for each in (entry.id, entry.noted("was")) if each} | set(target.ids)
    edits = wordings_before(store)
    lost: set[str] = set()
    while new := found - staying - lost:
        lost |= new
        found = {wording.id for identity in new for wording in edits.get(identity, ())}
    return replace(target, marked=tuple(sorted(lost | set(target.messages))))


def leave_tombstones(store: Store, target: Target, warn: Warn) -> None:
    """See to it that no branch brings back the committed facts that go. The caller holds the store's lock."""
    lost = set(target.marked)
    going = [each for each in curated_entries(store, warn) if each.source.scope != "private" and each.entry.id in lost]
    # One that only gets a new id, since its heading goes, is not forgotten.
    going = [each for each in going if is_editable(store, each.source) and target.removes(each.entry, [])]
    committed = added_lines(git_history(store) or "") if going and store.checkout else ""
    archives: dict[Path, list[Entry]] = defaultdict(list)
    for each in going:
        if spans_of(committed, [phrase_of(each.entry.statement)]):
            path = archive_of(store, each).path
            if target.is_in_name(path.stem):
                path = store.archive_folder(private=False) / f"{each.entry.role}.md"
            archives[path].append(each.entry)
    for path, entries in archives.items():
        try:
            add_tombstones(store, path, entries)
        except StorageError as error:
            warn(f"A merge may bring it back to the archive. {error}")


def _successors_afterwards(store: Store, target: Target, warn: Warn) -> list[tuple[Entry, str | None]]:
    """Each replaced fact, with the first of its successors that stays."""
    before = archived_and_curated_entries(store, warn)
    versions = defaultdict(list)
    for version in before:
        if was := version.entry.noted("was"):
            versions[was].append(version)
    if not versions:
        return []
    staying = _ids_afterwards(before, list(_remaining_entries(store, {source for source, _ in before}, target)))
    return [
        (each.entry, _surviving_successor(each, versions, staying)) for each in before if each.entry.noted("replaced")
    ]


def _remaining_entries(store: Store, sources: Iterable[Source], target: Target) -> Iterator[Entry]:
    for source in sources:
        # The sweep names a file that cannot be read.
        with suppress(StorageError):
            document = read_document(source.path)
            is_swept = is_editable(store, source) or source.path.is_relative_to(store.data_dir)
            yield from parse((scrub(document, source, target).document or Document()) if is_swept else document, source)


def _ids_afterwards(before: Sequence[Located], left: Sequence[Entry]) -> dict[str, str]:
    """The id that each remaining entry has afterwards. It is another if the entry's heading is forgotten."""
    known = {entry.id for _, entry in before}
    renamed = {(entry.role, entry.statement): entry.id for entry in left if entry.id not in known}
    ids = {entry.id: new for _, entry in before if (new := renamed.get((entry.role, entry.statement)))}
    return ids | {each: each for entry in left for each in (entry.id, entry.noted("was")) if each and each.isalnum()}


def _surviving_successor(
    version: Located, versions: Mapping[str, Sequence[Located]], staying: Mapping[str, str]
) -> str | None:
    """The first of the entry's successors that stays."""
    passed = [version]
    while (by := version.entry.noted("by") or "") not in staying:
        # A fact may have held more than once.
        later = [other for other in versions.get(by, ()) if other not in passed and not _is_before(other, version)]
        if not later:
            return None
        version = min(later, key=lambda other: _order(other.entry))
        passed.append(version)
    return staying[by]


def _is_before(one: Located, other: Located) -> bool:
    """Whether `one` was replaced before `other`. Within a day, only lines under one heading show the order."""
    if (one.source, one.entry.headings) == (other.source, other.entry.headings):
        return _order(one.entry) < _order(other.entry)
    return _order(one.entry)[0] < _order(other.entry)[0]


def _order(entry: Entry) -> tuple[str, int]:
    return entry.noted("replaced") or "", entry.line
