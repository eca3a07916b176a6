"""Which version of an updated record held on a day. All its versions have the date on which it was first saved."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from memlore.files.layouts import ARCHIVE
from memlore.index.lookup import Row, Scope, rows_replaced_after
from memlore.recall.outdated import notes_of


def later_versions(connection: sqlite3.Connection, scope: Scope, day: str, rows: Sequence[Row]) -> set[int]:
    """The numbers of those `rows` that an update after `day` brought about."""
    replaced = rows_replaced_after(connection, scope.view, day)
    # An archive is in the order of its changes, and a decision that is superseded in its place has no later one.
    replaced.sort(key=lambda row: (row.until, row.role != ARCHIVE, row.position))
    made: set[str] = set()
    is_later: dict[tuple[str, str | None], bool] = {}
    for row, noted in zip(replaced, notes_of(replaced), strict=True):
        is_later.setdefault((row.id, row.until), noted.get("was") in made)
        if noted.get("updated") and noted.get("by"):
            made.add(noted["by"])
    return {row.number for row in rows if is_later.get((row.id, row.until), row.id in made)}
