"""Take entries out of a Markdown file, without touching any other line."""

from __future__ import annotations

from collections.abc import Iterable

from memlore.entry import Entry
from memlore.files.document import Document


def without_entries(document: Document, entries: Iterable[Entry]) -> Document:
    """The document without `entries`, which were read from it. Their headings stay."""
    return without_lines(document, (n for entry in entries for n in range(entry.line - 1, entry.end_line)))


def without_lines(document: Document, numbers: Iterable[int]) -> Document:
    """The document without the lines `numbers` (counted from 0), and without the blank lines that set them off."""
    gone = set(numbers)
    kept: list[str] = []
    in_gap = False
    # `bytes.splitlines` knows the same three line ends as `Document.lines`; `str.splitlines` knows more.
    for number, line in enumerate(map(bytes.decode, document.raw.encode().splitlines(keepends=True))):
        if number in gone:
            in_gap = True
        elif not in_gap or line.strip() or (kept and kept[-1].strip()):
            in_gap = in_gap and not line.strip()
            kept.append(line)
    if in_gap and kept and not kept[-1].strip():
        kept.pop()
    return document._replace(raw="".join(kept))
