"""Cut an entry's details down to what an agent can read at once, and say how to read on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memlore.index.rows import pieces_of
from memlore.search.details import Details, Link, Neighbour
from memlore.text.excerpts import counted, one_line

# The most characters of text. With the rest of the details, that is about the size of a session's start context.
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
# Links of these kinds come last, since many entries share them by chance.
_LOOSE_KINDS = ("symbol", "name")


def excerpt_of(entry: Details, name: str) -> Details:
    """Return `entry` cut down to the text around the piece that `name`, its id or place, asks for."""
    if entry.is_composed:
        return replace(entry, fields={})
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
    """Return the piece asked for, the one before it and as many after it as fit.

    What is left out is named in the text itself, since some hosts give their model only the structured result.
    """
    text = entry.text
    if len(text) <= _TEXT:
        return text
    pieces = pieces_of(text, entry.role)
    spans = list(_spans(text, [piece.text for piece in pieces]))
    wanted = _wanted(name, [entry.line + piece.offset for piece in pieces])
    # Blank space can part two pieces by more than fits, and reading on would never get past it.
    first = wanted - 1 if wanted and spans[wanted][1] - spans[wanted - 1][0] <= _TEXT else wanted
    start = spans[first][0]
    last = max(number for number, (_, end) in enumerate(spans) if end <= start + _TEXT)
    end = spans[last][1]
    before = f"[… {counted(start, 'character')} before this. To read from the start, show {entry.id}]\n"
    if (header := pieces[first].header) and not pieces[first].text.startswith(header):
        before += f"{header}\n"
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
