"""Find what the named entries said before an edit or an update. A fact that one of them replaced is another entry."""

from __future__ import annotations

import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memlore.entry import CAPTURED_ROLES, Entry, Source
from memlore.errors import StorageError
from memlore.facts.replacement import UPDATED
from memlore.facts.wordings import Wording, wordings_before
from memlore.forget.target import copy_key
from memlore.maintenance.backup import SNAPSHOTS, ZIP_ERRORS, list_backups
from memlore.store.project import Store
from memlore.store.reader import Located, parse
from memlore.text.document import decode, read_document
from memlore.text.words import overlap

# As in a merge, two texts that share less than this are two entries.
_REWORDED = 0.5


class Earlier(NamedTuple):
    """`versions` are in the archive, and of the `edited` wordings only hashes are known. `ids` has one id for each.

    `successors` are all the ids that the named entries have had. What was edited `by_hand` is only in backups.
    """

    ids: set[str]
    versions: list[Entry]
    edited: list[Wording]
    successors: set[str]
    by_hand: set[str]


def earlier_wordings(
    store: Store, named: Sequence[Located], entries: Sequence[Entry], staying: Sequence[Entry]
) -> Earlier:
    """The earlier wordings of the `named` among all `entries`, but for those that one of `staying` has now."""
    updated = [entry for entry in entries if entry.noted(UPDATED) or entry.noted("reworded")]
    edits, taken = wordings_before(store), {entry.id for entry in staying}
    own = {identity for _, entry in named for identity in _ids(entry)}
    versions: list[Entry] = []
    edited: list[Wording] = []
    reached: set[str] = set()
    found = own
    while new := found - reached - taken:
        reached |= new
        versions += [entry for entry in updated if entry.noted("by") in new and entry.id not in own]
        edited += [wording for identity in sorted(new) for wording in edits.get(identity, ())]
        found = {*(identity for entry in versions for identity in _ids(entry)), *(wording.id for wording in edited)}
    known = {identity for entry in entries for identity in _ids(entry)}
    by_hand = {identity for each in named for identity in _edited_by_hand(store, each, entries, known, reached)}
    ids = {*(entry.noted("was") or entry.id for entry in versions), *(wording.id for wording in edited)}
    return Earlier(ids - own - taken, versions, edited, reached, by_hand)


def _ids(entry: Entry) -> set[str]:
    return {entry.id, entry.noted("was") or entry.id}


def _edited_by_hand(
    store: Store, named: Located, entries: Sequence[Entry], known: Collection[str], own: Collection[str]
) -> Iterator[str]:
    """The `copy_key`s that `named` has in the backups and snapshots from before someone changed it in an editor.

    Such an entry is nowhere in the store now, has the same date and headings, and is more like `named` than like any
    other entry that is new since.
    """
    source, entry = named
    for then in _copies_of(store, source) if source.role not in CAPTURED_ROLES else ():
        if (ids := {old.id for old in then}).isdisjoint(own):
            new = [each for each in entries if each.id not in ids and _shares_place(each, entry)]
            gone = (old for old in then if old.id not in known and _shares_place(old, entry))
            if old := max(gone, key=lambda old: overlap(old.statement, entry.statement), default=None):
                best = max(overlap(old.statement, each.statement) for each in new)
                if overlap(old.statement, entry.statement) >= max(best, _REWORDED):
                    yield copy_key(old)


def _shares_place(one: Entry, other: Entry) -> bool:
    # A record's own title is the last of its headings, and may have been edited too.
    end = -1 if other.fields else None
    return (one.role, one.date, one.headings[:end]) == (other.role, other.date, other.headings[:end])


def _copies_of(store: Store, source: Source) -> Iterator[list[Entry]]:
    """The entries of a file in each backup and snapshot. The sweep names one that cannot be read."""
    top, base = ("private", store.private_root) if source.scope == "private" else ("project", store.root)
    if not source.path.is_relative_to(base):
        return
    name = f"{top}/{source.path.relative_to(base).as_posix()}"
    for folder in (store.data_dir / SNAPSHOTS).glob("*"):
        with suppress(StorageError):
            yield parse(read_document(folder / name), source)
    for backup in list_backups(store):
        with suppress(KeyError, StorageError, *ZIP_ERRORS), zipfile.ZipFile(backup.path) as archive:
            yield parse(decode(archive.read(name), source.path), source)
