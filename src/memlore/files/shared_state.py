"""A workspace's own `SESSION-STATE.md`. People and agents write in it, and memlore keeps one marked part up to date.

The closing mark lists a hash of each line that memlore wrote, so any other line is known to be someone's, and stays.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.files.document import Document
from memlore.files.ignoring import writable_state
from memlore.files.store import Store
from memlore.files.writing import edit

_OPENING = "<!-- memlore keeps the latest session's state from here on. What you add is moved above this line. -->"
_CLOSING = "<!-- memlore wrote "
_HASH_LENGTH = 6


def share_state(store: Store, lines: Sequence[str]) -> None:
    """Show `lines` in the project's file. They are a copy, so a file that cannot be written is no failure."""
    if path := writable_state(store):
        with suppress(StorageError):
            edit(path, lambda document: _with_own_part(document, lines))


def without_own_part(lines: Sequence[str]) -> list[str]:
    """The file's lines, each still at its own number, with memlore's left empty."""
    start, end, theirs = _own_part(lines)
    return [line if not start <= number < end or number in theirs else "" for number, line in enumerate(lines)]


def _with_own_part(document: Document, new: Sequence[str]) -> Document:
    lines = document.lines
    start, end, theirs = _own_part(lines)
    above = [lines[number] for number in theirs] if lines else ["# Session State"]
    gap = [""] if above or (start and lines[start - 1].strip()) else []
    closing = _CLOSING + " ".join([*(_hash(line) for line in new if line), "-->"])
    return document.splice(start, end, [*above, *gap, _OPENING, *new, "", closing])


def _own_part(lines: Sequence[str]) -> tuple[int, int, list[int]]:
    """The span of the marked part, and the numbers of the lines in it that someone else wrote."""
    end = next((number for number in reversed(range(len(lines))) if lines[number].startswith(_CLOSING)), 0)
    start = next((number for number in reversed(range(end)) if lines[number] == _OPENING), None)
    if start is None or not lines[end].rstrip().endswith("-->"):
        return len(lines), len(lines), []
    own = set(lines[end].split())
    return start, end + 1, [n for n in range(start + 1, end) if lines[n].strip() and _hash(lines[n]) not in own]


def _hash(line: str) -> str:
    return short_hash(line.rstrip())[:_HASH_LENGTH]
