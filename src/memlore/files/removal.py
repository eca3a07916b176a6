"""Take entries out of a Markdown file, with the headings that stood over nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set

from memlore.entry import Entry
from memlore.files.document import Document
from memlore.files.scanner import Block, interrupts, scan


def without_entries(document: Document, entries: Iterable[Entry]) -> Document:
    """The document without `entries`, which were read from it."""
    return without_lines(document, (n for entry in entries for n in range(entry.line - 1, entry.end_line)))


def without_lines(document: Document, numbers: Iterable[int]) -> Document:
    """The document without the lines `numbers` (counted from 0), and without the blank lines that set them off.

    A heading that they leave empty goes too, since it can tell what they said. The file's title stays.
    """
    if not (gone := set(numbers)):
        return document
    blocks = scan(document.lines)
    gone |= _emptied(blocks, gone)
    prose = {block.start for block in blocks if block.type in ("paragraph", "heading", "rule")}
    kept: list[str] = []
    in_gap = False
    for number, line in enumerate(document.raw_lines):
        is_below_text = bool(kept and kept[-1].strip())
        if number in gone:
            in_gap = True
        elif not in_gap or line.strip() or is_below_text:
            if in_gap and is_below_text and number in prose and _would_join(line.rstrip("\r\n")):
                kept.append(document.newline)
            in_gap = in_gap and not line.strip()
            kept.append(line)
    if in_gap and kept and not kept[-1].strip():
        kept.pop()
    return document._replace(raw="".join(kept))


def _would_join(line: str) -> bool:
    """Whether `line` would become a part of the text above it, or its underline."""
    return not interrupts(line) or not line.strip("- \t")


def _emptied(blocks: Sequence[Block], gone: Set[int]) -> set[int]:
    """The lines of the sections that had entries and keep none, each with one of the rules that set it off."""
    lines: set[int] = set()

    def is_gone(block: Block) -> bool:
        return all(number in gone or number in lines for number in range(block.start, block.end))

    # From the end, so that a section whose last subsection goes is seen to be empty.
    for position in reversed(range(len(blocks))):
        heading = blocks[position]
        if heading.type != "heading" or heading.level < 2 or heading.start in gone:
            continue
        end = position + 1
        while end < len(blocks) and not (blocks[end].type == "heading" and blocks[end].level <= heading.level):
            end += 1
        below = [block for block in blocks[position + 1 : end] if block.type != "rule"]
        # A comment opens what is no entry, such as memlore's part of a `SESSION-STATE.md`.
        if below and below[0].type != "comment" and all(map(is_gone, below)):
            lines.update(range(heading.start, blocks[end - 1].end))
            if end == len(blocks) and blocks[-1].type != "rule" and blocks[position - 1].type == "rule":
                lines.add(blocks[position - 1].start)
    return lines
