"""Personal memory as a project's verbs see it. It has no index, so each call reads it."""

from __future__ import annotations

from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.index.lookup import Row
from memlore.personal.home import resolve_home
from memlore.recall.outside import Outsider, outside_row


def personal_outsiders(warn: Warn) -> list[Outsider]:
    if not resolve_home().is_dir():
        return []
    from memlore.personal.searching import personal_entries

    return [Outsider(outside_row(entry, path, "personal")) for path, entry in personal_entries(warn)]


def personal_row(store: Store, name: str, warn: Warn) -> Row | None:
    """The entry that `name` means: by its id, by its place, or as `profile` and `procedure` name it."""
    for row in (each.row for each in personal_outsiders(warn)):
        if name.casefold() in (row.id, row.ref) or name.strip("[]") == f"{store.label(row.path)}:L{row.line}":
            return row
    return None
