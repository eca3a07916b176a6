"""What belongs to a record besides its fields, in files that people write: the text below it, and its closing rule."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from memlore.entry import Entry
from memlore.files.document import Document
from memlore.files.removal import without_lines
from memlore.files.scanner import Block, scan

_RULE = "---"
# A bold line that titles a record ranks below every heading.
_BOLD_LEVEL = 7


def lines_of(entries: Iterable[Entry]) -> set[int]:
    """The numbers of the entries' lines, counted from 0."""
    return {number for entry in entries for number in range(entry.line - 1, entry.end_line)}


def without_parts(document: Document, numbers: Iterable[int]) -> Document:
    """The document without these lines, and without a rule that then has nothing left to close."""
    gone = set(numbers)
    document = _with_rules_lifted(document, gone)
    last, in_gap = "", False
    for number, line in enumerate(document.lines):
        if number in gone:
            in_gap = True
        elif line.strip():
            if in_gap and line.rstrip() == _RULE and (last == _RULE or last.startswith("# ")):
                gone.add(number)
            last, in_gap = line.rstrip(), False
    return without_lines(document, gone)


def _with_rules_lifted(document: Document, gone: set[int]) -> Document:
    """Rules that stay below a heading that goes take its level, or they would fall to the topic above."""
    lines = document.lines
    level = _BOLD_LEVEL
    for block, below in pairwise(scan(lines)):
        if block.type != "heading":
            continue
        if block.level <= level:
            level = block.level if block.start in gone else _BOLD_LEVEL
        elif block.start not in gone and below.type == "item" and below.content[0].startswith("**Rule**"):
            line = lines[block.start].replace("#" * block.level, "#" * level, 1)
            document = document.splice(block.start, block.start + 1, [line])
    return document


def with_their_text(document: Document, entries: Sequence[Entry]) -> list[Entry]:
    """All of a document's `entries`, each record reaching to the end of the prose, lists and subsections below it."""
    blocks = scan(document.lines)
    starts = [block.start for block in blocks]
    records = {entry.line - 1 for entry in entries if entry.shape == "record"}
    return [
        entry._replace(end_line=max(entry.end_line, _end(blocks, bisect_left(starts, entry.line - 1), records)))
        if entry.shape == "record"
        else entry
        for entry in entries
    ]


def _end(blocks: Sequence[Block], title: int, records: set[int]) -> int:
    level = blocks[title].level if blocks[title].type == "heading" else _BOLD_LEVEL
    end = blocks[title].end
    for position in range(title + 1, len(blocks)):
        block = blocks[position]
        is_apart = level == _BOLD_LEVEL or blocks[position - 1].type == "rule"
        if (block.type == "heading" and block.level <= level) or (block.start in records and is_apart):
            break
        if block.type not in ("rule", "comment"):
            end = block.end
    return end
