"""Comments in the shared archive that keep a forgotten fact from returning with a branch that has archived it.

A tombstone holds a hash of the fact, and is written only for one that git's history has already. It stands in the file
to which another branch would move the fact. Both sides have then changed that file, so git calls the merge driver.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from memlore.entry import ARCHIVE, Entry, Source, short_hash
from memlore.errors import StorageError
from memlore.markdown.edits import lines_of, without_lines
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.record_edits import with_full_extent, without_lines_and_dividers
from memlore.store.sources import memory_files, project_file
from memlore.store.writes import edit
from memlore.text.document import Document, read_document
from memlore.text.words import plain_form

ARCHIVE_TITLE = "# Replaced"
_TOMBSTONE = re.compile(r"<!-- memlore forgot=([0-9a-f]{12}) -->")


def add_tombstones(store: Store, archive: Path, entries: Iterable[Entry]) -> None:
    """Note in the file `archive` that these entries are forgotten. The caller holds the store's lock."""
    keys = set(map(_key, entries))

    def add(document: Document) -> Document:
        document = document if document.text.strip() else Document(f"{ARCHIVE_TITLE}\n")
        new = [line for key in sorted(keys - _keys_in(document)) for line in ("", f"<!-- memlore forgot={key} -->")]
        # Below the title, where a merge by line does not meet what another branch has added.
        at = 1 if document.text.startswith("# ") else len(document.lines)
        return document.splice(at, at, new)

    edit(store.confined(archive), add)


def lift_tombstones(store: Store, entries: Iterable[Entry]) -> None:
    """Let the archive take these entries, which were saved again after a `forget`. The caller holds the lock."""
    keys = set(map(_key, entries))

    def lift(document: Document) -> Document:
        lines = enumerate(document.lines)
        return without_lines(
            document, (n for n, line in lines if (found := _TOMBSTONE.match(line)) and found[1] in keys)
        )

    for path in _archive_files(store):
        if keys & _keys_in_file(path):
            edit(store.confined(path), lift)


def without_returned(document: Document, path: Path, keys: Collection[str] = ()) -> Document:
    """An archive without the entries that its own tombstones name, or `keys`."""
    if not (keys := {*keys, *_keys_in(document)}):
        return document
    entries = with_full_extent(document, parse(document, Source(path, ARCHIVE, "fact", "project")))
    returned = [entry for entry in entries if _key(entry) in keys]
    return without_lines_and_dividers(document, lines_of(returned)) if returned else document


def remove_returned(store: Store) -> None:
    """Remove the forgotten entries that a merge without the driver, or of another file, has brought to the archive."""
    with store.lock():
        paths = _archive_files(store)
        keys = {key for path in paths for key in _keys_in_file(path)}
        for path in paths if keys else ():
            edit(store.confined(path), partial(without_returned, path=path, keys=keys))


def _key(entry: Entry) -> str:
    """A hash that stays when the entry moves to the archive. The same words from another day are another fact."""
    return short_hash(plain_form(entry.statement), entry.date or "")


def _keys_in(document: Document) -> set[str]:
    return {found[1] for line in document.lines if (found := _TOMBSTONE.match(line))}


def _keys_in_file(path: Path) -> set[str]:
    with suppress(StorageError):
        return _keys_in(read_document(path))
    return set()


def _archive_files(store: Store) -> list[Path]:
    folders = project_file(store, store.archive_folder(private=False), lambda _: None)
    return [
        path for folder in folders for path in memory_files(folder) if path.suffix == ".md" and not path.is_symlink()
    ]
