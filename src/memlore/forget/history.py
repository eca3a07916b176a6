"""Keep a fact's history in one piece when a version in its middle is forgotten."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from memlore.entry import Entry, Source
from memlore.errors import StorageError, Warn
from memlore.forget.file_formats import scrub
from memlore.forget.target import Target, replacement_hash
from memlore.store.project import Store
from memlore.store.reader import Located, archived_and_curated_entries, parse
from memlore.store.sources import is_editable
from memlore.text.document import Document, read_document


def with_new_successors(store: Store, target: Target, warn: Warn) -> Target:
    """`target` with a new successor for each fact that would lose its own. Call it before any file changes."""
    before = archived_and_curated_entries(store, warn)
    versions = defaultdict(list)
    for version in before:
        if was := version.entry.noted("was"):
            versions[was].append(version)
    if not versions:
        return target
    staying = _ids_afterwards(before, list(_remaining_entries(store, {source for source, _ in before}, target)))
    relinks = {
        f"{replacement_hash(version.entry.provenance)} {successor}"
        for version in before
        if version.entry.noted("replaced")
        and (successor := _surviving_successor(version, versions, staying)) not in (None, version.entry.noted("by"))
    }
    return replace(target, relinks=tuple(sorted(relinks)))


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
