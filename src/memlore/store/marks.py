"""What was recalled, promoted, dismissed or settled: lists of ids that are added to without a lock."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from memlore.errors import StorageError
from memlore.store.logs import read_injections
from memlore.store.project import Store
from memlore.store.writes import append
from memlore.text.document import read_bytes

RECALLED = "marks/recalled.txt"
PROMOTED = "marks/promoted.txt"
DISMISSED = "marks/dismissed.txt"
CONFLICTS = "marks/conflicts.txt"
"""Pairs of curated facts that a model found to disagree, as `outdated:current`."""
SIMILAR = "marks/similar.txt"
"""Pairs of facts, as `old:new`, of which the new one may have changed the old."""
SETTLED = "marks/settled.txt"
"""Pairs of facts that both hold, in both orders."""
OFFERED = "marks/offered.txt"
"""The lessons that `compact` has offered."""
EDITED = "marks/edited.txt"
"""For each edit, the new id, the old id and the hashes of the old wording."""
MARK_FILES = (RECALLED, PROMOTED, DISMISSED, CONFLICTS, SIMILAR, SETTLED, OFFERED, EDITED)


def read_marks(store: Store, name: str) -> set[str]:
    return set((read_bytes(store.data_dir / name) or b"").decode("ascii", "replace").split())


def add_marks(store: Store, name: str, ids: Iterable[str], *, sync: bool = True) -> None:
    if new := set(ids) - read_marks(store, name):
        append(store.make_data_dir() / name, "".join(f"{mark}\n" for mark in sorted(new)), sync=sync)


def note_recalled(store: Store, ids: Iterable[str]) -> None:
    """Note that these entries, or pieces of them, were found. Where the home cannot be written, nothing happens."""
    with suppress(StorageError, OSError):
        add_marks(store, RECALLED, map(_entry_id, ids), sync=False)


def recalled_ids(store: Store) -> set[str]:
    """The entries that a search has found or that a hook has given to a model."""
    injected = (identity for injection in read_injections(store) for identity in injection.ids)
    return read_marks(store, RECALLED) | set(map(_entry_id, injected))


def _entry_id(identity: str) -> str:
    return identity.partition(".")[0]
