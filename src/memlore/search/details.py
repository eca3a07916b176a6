"""One entry in full, read from its file, with its surroundings, links and history."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memlore.entry import CAPTURED_ROLES, LESSONS, Entry, Source
from memlore.errors import NotFoundError, Warn
from memlore.index.queries import Row, Scope, rows_by_id
from memlore.index.store_index import StoreIndex
from memlore.layouts.roles import found_source
from memlore.search.graph import links_of
from memlore.search.history import Version, history_of
from memlore.search.hits import Item, items_of
from memlore.search.ids import ID_PATTERN, check_one_id
from memlore.search.replaced_facts import read_replaced_facts
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import lesson_sources, project_sources
from memlore.text.document import read_document
from memlore.text.excerpts import gist, one_line

_NEIGHBOURS = 2
_LINKED = 4
_NEIGHBOUR_CHARACTERS = 400
_TAKEN_BACK = "(taken back) "


@dataclass(frozen=True)
class Neighbour:
    """An entry near the one shown, shortened."""

    id: str
    line: int
    text: str
    speaker: str | None


@dataclass(frozen=True)
class Link:
    """Something that the entry names, with other entries that name it.

    `kind` is file, symbol, commit, ticket, error, name (a person or a page) or session.
    """

    kind: str
    name: str
    entries: list[Neighbour]


@dataclass(frozen=True)
class Details(Item):
    """An entry's whole text, with its fields, its provenance and the entries around it, its links and its history."""

    end_line: int
    headings: list[str]
    fields: dict[str, str]
    provenance: dict[str, str]
    before: list[Neighbour]
    after: list[Neighbour]
    links: list[Link]
    history: list[Version]

    @property
    def is_composed(self) -> bool:
        """Whether it comes from `composed_details`."""
        return not self.role


def details_of(store: Store, index: StoreIndex, row: Row, warn: Warn) -> Details:
    """Read the entry of `row` from its file, with its surroundings, links and history."""
    source = _source_of(store, row, warn)
    entries = parse(read_document(row.path), source)
    position = next((position for position, entry in enumerate(entries) if entry.id == row.id), None)
    if position is None:
        raise NotFoundError(f"The entry {row.id} has just left {row.path}.")
    entry = entries[position]
    whole = row._replace(text=entry.text)
    links = index.read(lambda connection: links_of(connection, Scope(index.view), whole, _LINKED))
    kept = row.role not in CAPTURED_ROLES
    reason = (
        None
        if kept
        else index.read(lambda connection: read_replaced_facts(connection, index.view, [entry.text])).reason(
            entry.text, entry.date
        )
    )
    is_lesson = source.role == LESSONS
    # The lessons next to a lesson in its file have nothing to do with it.
    around = 0 if is_lesson else _NEIGHBOURS
    return Details(
        **{
            **vars(items_of(store, [row], {row.number: reason} if reason else None)[0]),
            "text": entry.text,
            "line": entry.line,
        },
        end_line=entry.end_line,
        headings=list(entry.headings),
        fields={name: value.strip() for name, value in entry.fields},
        provenance=dict(entry.provenance),
        before=[_neighbour(other) for other in entries[max(position - around, 0) : position]],
        after=[_neighbour(other) for other in entries[position + 1 : position + 1 + around]],
        links=[_link(node, rows) for node, rows in links.items()],
        history=history_of(store, row.id, warn) if kept or is_lesson else [],
    )


def bare_details(store: Store, row: Row) -> Details:
    """Return the details of a personal or team entry, which has no surroundings, links or history."""
    item = vars(items_of(store, [row])[0])
    return Details(
        **item,
        end_line=row.line,
        headings=[],
        fields={},
        # The name that `memlore profile` and `memlore procedure` take.
        provenance={"ref": row.ref or ""},
        before=[],
        after=[],
        links=[],
        history=[],
    )


def composed_details(
    identity: str,
    kind: str,
    text: str,
    *,
    date: str | None = None,
    path: str = "",
    session: str | None = None,
    ref: str | None = None,
    fields: dict[str, str] | None = None,
) -> Details:
    """Return the details of a session, a commit or a review's item. It is no entry, and `text` says all of it."""
    item = Item(identity, text, path, 0, kind, "tool", "private", date, session, ref, None, "", "")
    return Details(
        **vars(item), end_line=0, headings=[], fields=fields or {}, provenance={}, before=[], after=[], links=[],
        history=[],
    )  # fmt: skip


def find_row(index: StoreIndex, identity: str) -> Row:
    """The entry with an id, which may be cut short as long as it names only one."""
    wanted = re.fullmatch(ID_PATTERN, identity.strip().casefold())
    rows = (
        index.read(lambda connection: rows_by_id(connection, Scope(index.view, everything=True), wanted[1]))
        if wanted
        else []
    )
    if not rows:
        raise NotFoundError(f"No entry has the id {identity!r}. `memlore list` and `memlore search` give ids.")
    check_one_id(identity, (row.id for row in rows))
    return rows[0]


def _source_of(store: Store, row: Row, warn: Warn) -> Source:
    if row.path.is_relative_to(store.data_dir):
        lessons = (source for source in lesson_sources(store) if source.path == row.path)
        return next(lessons, Source(row.path, row.role, row.kind, row.scope))
    listed = (source for source in project_sources(store, warn) if source.path == row.path)
    return next(listed, found_source(row.path, row.scope))


def _link(node: str, rows: Sequence[Row]) -> Link:
    kind, _, name = node.partition(":")
    return Link(kind, name, [_linked(row) for row in rows])


def _linked(row: Row) -> Neighbour:
    mark = _TAKEN_BACK if row.is_undone else ""
    return Neighbour(row.id, row.line, mark + gist(row.text, _NEIGHBOUR_CHARACTERS), row.speaker)


def _neighbour(entry: Entry) -> Neighbour:
    speaker = (entry.noted("speaker") or entry.noted("role")) if entry.shape == "message" else None
    mark = _TAKEN_BACK if speaker and entry.retired else ""
    return Neighbour(entry.id, entry.line, mark + one_line(entry.text, _NEIGHBOUR_CHARACTERS), speaker)
