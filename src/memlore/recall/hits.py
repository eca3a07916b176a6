"""What search, list and show return."""

from __future__ import annotations

from dataclasses import dataclass

from memlore.files.store import Store
from memlore.index.lookup import Row


@dataclass(frozen=True)
class Item:
    """An entry, or one piece of a long one, with its place.

    `path` is relative to the project when the file is inside it. `ref` is the source's own id for a message, and
    `stale` a reason why the text may be out of date.
    """

    id: str
    text: str
    path: str
    line: int
    kind: str
    origin: str
    scope: str
    date: str | None
    session: str | None
    ref: str | None
    stale: str | None
    role: str
    heading: str


@dataclass(frozen=True)
class Hit(Item):
    """An item that a search found. `score` runs from 0 to 1 and orders the hits; it is no probability."""

    score: float


def item_of(store: Store, row: Row) -> Item:
    """The public form of a row of the catalog."""
    identity = f"{row.id}.{row.piece + 1}" if row.piece else row.id
    return Item(
        identity, row.text, store.shown(row.path), row.line, row.kind, row.origin, row.scope, row.date, row.session,
        row.ref, None, row.role, row.heading,
    )  # fmt: skip


def hit_of(store: Store, row: Row, score: float) -> Hit:
    return Hit(**vars(item_of(store, row)), score=round(score, 4))
