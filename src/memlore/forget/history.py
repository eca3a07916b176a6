"""Keep a fact's history in one piece when a version in its middle is forgotten."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from memlore.entry import Entry, Source
from memlore.errors import StorageError, Warn
from memlore.facts.replacement import Held
from memlore.forget.file_formats import scrub
from memlore.forget.target import Target, link_of
from memlore.store.project import Store
from memlore.store.reader import archived_entries, kept_entries, parse
from memlore.store.sources import is_own
from memlore.text.document import Document, read_document


def with_heirs(store: Store, target: Target, warn: Warn) -> Target:
    """`target` with a new successor for each fact that would lose its own. Only unswept files can tell which."""
    before = [*archived_entries(store, warn), *kept_entries(store, warn)]
    versions = defaultdict(list)
    for held in before:
        if was := held[1].noted("was"):
            versions[was].append(held)
    if not versions:
        return target
    staying = _ids_afterwards(before, list(_left(store, {source for source, _ in before}, target)))
    heirs = {
        f"{link_of(held[1].provenance)} {heir}"
        for held in before
        if held[1].noted("replaced") and (heir := _heir(held, versions, staying)) not in (None, held[1].noted("by"))
    }
    return replace(target, heirs=tuple(sorted(heirs)))


def _left(store: Store, sources: Iterable[Source], target: Target) -> Iterator[Entry]:
    for source in sources:
        # The sweep names a file that cannot be read.
        with suppress(StorageError):
            document = read_document(source.path)
            is_swept = is_own(store, source) or source.path.is_relative_to(store.data_dir)
            yield from parse((scrub(document, source, target).document or Document()) if is_swept else document, source)


def _ids_afterwards(before: Sequence[Held], left: Sequence[Entry]) -> dict[str, str]:
    """For each id that stays, what it is then. An entry whose heading is forgotten gets another."""
    known = {entry.id for _, entry in before}
    renamed = {(entry.role, entry.statement): entry.id for entry in left if entry.id not in known}
    ids = {entry.id: new for _, entry in before if (new := renamed.get((entry.role, entry.statement)))}
    return ids | {each: each for entry in left for each in (entry.id, entry.noted("was")) if each and each.isalnum()}


def _heir(held: Held, versions: Mapping[str, Sequence[Held]], staying: Mapping[str, str]) -> str | None:
    """The first of the entry's successors that stays."""
    passed = [held]
    while (by := held[1].noted("by") or "") not in staying:
        # A fact may have held more than once.
        later = [other for other in versions.get(by, ()) if other not in passed and not _is_before(other, held)]
        if not later:
            return None
        held = min(later, key=lambda other: _order(other[1]))
        passed.append(held)
    return staying[by]


def _is_before(one: Held, other: Held) -> bool:
    """Lines are in the order of a day's changes only under one heading of one file."""
    if (one[0], one[1].headings) == (other[0], other[1].headings):
        return _order(one[1]) < _order(other[1])
    return _order(one[1])[0] < _order(other[1])[0]


def _order(entry: Entry) -> tuple[str, int]:
    return entry.noted("replaced") or "", entry.line
