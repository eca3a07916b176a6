"""What is taken from one file, and what is left of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.files.document import Document
from memlore.text.excerpts import counted


class Cut(NamedTuple):
    """What goes from a file. The fields are those of a `Removal`."""

    line: int
    what: str
    text: str
    extent: str = ""


class Scrubbed(NamedTuple):
    """`document` is None when the whole file goes. When it `moves`, the file's name goes and the document stays.

    When it is `relinked`, a replaced fact in it has a new successor.
    """

    document: Document | None
    cuts: Sequence[Cut] = ()
    moves: bool = False
    relinked: bool = False


def whole_file(text: str = "", extent: str = "") -> Scrubbed:
    return Scrubbed(None, [Cut(1, "file", text, extent)])


def entry_cuts(entries: Iterable[Entry], what: str = "entry") -> list[Cut]:
    return [Cut(entry.line, what, entry.statement, several(entry.text.count("\n") + 1, "line")) for entry in entries]


def several(number: int, noun: str) -> str:
    """An extent that is worth a mention."""
    return counted(number, noun) if number > 1 else ""
