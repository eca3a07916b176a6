"""One entry in full, read from its file, and as much of it as a reader can take at once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memlore.entry import CAPTURED_ROLES, LESSONS, Entry, Source
from memlore.errors import NotFoundError, Warn
from memlore.index.queries import Row, Scope, rows_by_id
from memlore.index.rows import pieces_of
from memlore.index.store_index import StoreIndex
from memlore.layouts.roles import found_source
from memlore.search.graph import links_of
from memlore.search.history import Version, history_of
from memlore.search.hits import Item, items_of
from memlore.search.ids import check_one_id
from memlore.search.replaced_facts import outdated_for
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import lesson_sources, project_sources
from memlore.text.document import read_document
from memlore.text.excerpts import counted, gist, one_line

_ID = re.compile(r"([0-9a-f]{4,12})(?:\.\d+)?")
_NEIGHBOURS = 2
_LINKED = 4
_NEIGHBOUR_CHARACTERS = 400

# With all that goes around it, about as much as a session's start is given.
_TEXT = 4000
_LINKS, _LINKED_SHOWN = 4, 3
_LINE = 200
_VERSIONS = 8
_PAIRS = 20
# What memlore notes for its own use: hashes and marks that tell a reader nothing.
_INTERNAL = frozenset(
    {"error", "key", "keys", "pointer", "sessions", "shape", "turn"}
    | {"beside", "by", "status", "under", "updated", "was"}
)
# What many entries name by chance comes last.
_LOOSE_KINDS = ("symbol", "name")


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


def find_row(index: StoreIndex, identity: str) -> Row:
    """The entry with an id, which may be cut short as long as it names only one."""
    wanted = _ID.fullmatch(identity.strip().casefold())
    rows = (
        index.read(lambda connection: rows_by_id(connection, Scope(index.view, everything=True), wanted[1]))
        if wanted
        else []
    )
    if not rows:
        raise NotFoundError(f"No entry has the id {identity!r}. `memlore list` and `memlore search --json` give ids.")
    check_one_id(identity, (row.id for row in rows))
    return rows[0]


def personal_details(store: Store, row: Row) -> Details:
    """Personal memory has no provenance, links or history. Its `ref` is what `profile` and `procedure` take."""
    item = vars(items_of(store, [row])[0])
    return Details(
        **item,
        end_line=row.line,
        headings=[],
        fields={},
        provenance={"ref": row.ref or ""},
        before=[],
        after=[],
        links=[],
        history=[],
    )


def details_of(store: Store, index: StoreIndex, row: Row, warn: Warn) -> Details:
    """Read the entry of `row` again, with its surroundings."""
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
        else index.read(lambda connection: outdated_for(connection, index.view)).reason(entry.text, entry.date)
    )
    is_lesson = source.role == LESSONS
    # Other lessons are no surroundings of one.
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


def _source_of(store: Store, row: Row, warn: Warn) -> Source:
    if row.path.is_relative_to(store.data_dir):
        lessons = (source for source in lesson_sources(store) if source.path == row.path)
        return next(lessons, Source(row.path, row.role, row.kind, row.scope))
    listed = (source for source in project_sources(store, warn) if source.path == row.path)
    return next(listed, found_source(row.path, row.scope))


def _link(node: str, rows: Sequence[Row]) -> Link:
    kind, _, name = node.partition(":")
    return Link(
        kind, name, [Neighbour(row.id, row.line, gist(row.text, _NEIGHBOUR_CHARACTERS), row.speaker) for row in rows]
    )


def _neighbour(entry: Entry) -> Neighbour:
    speaker = (entry.noted("speaker") or entry.noted("role")) if entry.shape == "message" else None
    return Neighbour(entry.id, entry.line, one_line(entry.text, _NEIGHBOUR_CHARACTERS), speaker)


def bounded(entry: Details, name: str) -> Details:
    """`entry` cut down to what is around the piece that `name`, its id or place, asks for."""
    text = _window(entry, name.strip())
    is_cut = text != entry.text
    noted = [(key, value) for key, value in entry.provenance.items() if key not in _INTERNAL]
    links = [link for link in entry.links if not is_cut or _is_named(link, text)]
    return replace(
        entry,
        text=text,
        headings=[one_line(heading, _LINE) for heading in entry.headings],
        fields=dict(_short(list(entry.fields.items()))) if is_cut else entry.fields,
        provenance=dict(_short(noted)),
        links=list(_distinct(links, [*entry.before, *entry.after]))[:_LINKS],
        history=[replace(old, text=one_line(old.text, 2 * _LINE)) for old in entry.history[-_VERSIONS:]],
    )


def _window(entry: Details, name: str) -> str:
    """The piece asked for, the one before it and those that follow. What is left out is named in the text itself,
    since some hosts give their model only the structured result.
    """
    text = entry.text
    if len(text) <= _TEXT:
        return text
    pieces = pieces_of(text, entry.role)
    spans = list(_spans(text, [piece for _, piece in pieces]))
    wanted = _wanted(name, [entry.line + offset for offset, _ in pieces])
    # Blank space can part two pieces by more than fits, and reading on would never get past it.
    first = wanted - 1 if wanted and spans[wanted][1] - spans[wanted - 1][0] <= _TEXT else wanted
    start = spans[first][0]
    last = max(number for number, (_, end) in enumerate(spans) if end <= start + _TEXT)
    end = spans[last][1]
    before = f"[… {counted(start, 'character')} before this. To read from the start, show {entry.id}]\n"
    after = f"\n[… {counted(len(text) - end, 'character')} more. To read on, show {entry.id}.{last + 2}]"
    return before * bool(first) + text[start:end] + after * (last + 1 < len(spans))


def _spans(text: str, pieces: Sequence[str]) -> Iterator[tuple[int, int]]:
    end = 0
    for piece in pieces:
        start = text.index(piece, end)
        yield start, (end := start + len(piece))


def _wanted(name: str, lines: Sequence[int]) -> int:
    """Which of the pieces that start on `lines` is meant, counted from 0."""
    if place := re.search(r":L?(\d{1,9})\]?$", name):
        return next((number for number, line in enumerate(lines) if line >= int(place[1])), len(lines) - 1)
    piece = re.search(r"\.(\d{1,9})$", name)
    return max(min(int(piece[1]), len(lines)) - 1, 0) if piece else 0


def _is_named(link: Link, text: str) -> bool:
    return link.kind == "session" or link.name.casefold() in text.casefold()


def _distinct(links: Sequence[Link], shown: Sequence[Neighbour]) -> Iterator[Link]:
    """The links that lead to something new, with each entry under one of them only."""
    seen = {mark for other in shown for mark in (other.id, one_line(other.text, _LINE))}
    for link in sorted(links, key=lambda link: link.kind in _LOOSE_KINDS):
        entries: list[Neighbour] = []
        for other in link.entries:
            text = one_line(other.text, _LINE)
            if len(entries) < _LINKED_SHOWN and seen.isdisjoint((other.id, text)):
                seen |= {other.id, text}
                entries.append(replace(other, text=text))
        if entries:
            yield replace(link, entries=entries)


def _short(pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    return ((one_line(key, _LINE), one_line(value, _LINE)) for key, value in pairs[:_PAIRS])
