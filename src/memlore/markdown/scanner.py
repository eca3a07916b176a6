"""A light line scanner for Markdown's top-level blocks. It uses the standard library only, so hooks can load it.

It follows CommonMark, except where that would lose what a writer plainly meant:

- A code fence or comment that is never closed does not swallow the rest of the file.
- `---` straight below a sentence is a rule, and does not turn the sentence into a heading.
- A no-break or full-width space may follow a heading's marks, since keyboards slip them in unseen.
- A line that follows a list item without any indent belongs to it only if the item seems unfinished.
"""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from memlore.markdown.markup import FENCE, closes_fence

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0\u3000]+(.*))?$")
_ITEM = re.compile(r"([ \t]*(?:[-*+•]|\d{1,9}[.)]))([ \t\xa0]+|$)")
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*+\1){2,}+[ \t]*$")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*$")
_FRONT_MATTER_KEY = re.compile(r"[\w\"' -]+:")
_SENTENCE_ENDS = tuple(".!?:;。！？：；")
_LONGEST_UNDERLINED_HEADING = 80


class Block(NamedTuple):
    """The lines `start:end` (counted from 0) and their content, without a heading's or an item's marks.

    `type` is heading, item, paragraph, code, comment, rule or front-matter.
    """

    type: str
    start: int
    end: int
    content: tuple[str, ...] = ()
    level: int = 0


class _Scanner:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._longest_closers: dict[tuple[str, int], list[int]] = {}

    def block_at(self, start: int) -> Block:
        line = self.lines[start]
        if _RULE.match(line):
            return Block("rule", start, start + 1)
        if item := _ITEM.match(line):
            return self._item(start, item)
        if heading := _HEADING.match(line):
            return Block("heading", start, start + 1, (_without_closing_marks(heading[2] or ""),), len(heading[1]))
        return self._code(start) or self._comment(start) or self._paragraph(start)

    def _item(self, start: int, marker: re.Match[str]) -> Block:
        lines = self.lines
        width = len(marker[1].expandtabs(4)) + (len(marker[2]) if 0 < len(marker[2]) <= 4 else 1)
        # People indent the lines below `10.` by two spaces as well.
        least = _indent(lines[start]) + 2
        end = start + 1
        for position in range(start + 1, len(lines)):
            line = lines[position]
            if not line.strip():
                continue
            if not (line[0] in " \t" and _indent(line) >= least) and not self._continues_item(position, end):
                break
            end = position + 1
        rest = (_dedent(line, width) for line in lines[start + 1 : end])
        return Block("item", start, end, (lines[start][marker.end() :], *rest))

    def _continues_item(self, position: int, end: int) -> bool:
        """Whether the unindented line at `position` goes on with the list item that reaches to `end`."""
        line, above = self.lines[position], self.lines[position - 1].rstrip()
        if position != end or interrupts(line) or line.startswith((">", "|", "**", "[")):
            return False
        return line.lstrip()[0].islower() or not above.endswith((*_SENTENCE_ENDS, "-->", "```"))

    def _code(self, start: int) -> Block | None:
        if not (opening := FENCE.match(self.lines[start])):
            return None
        # A fence that is indented further belongs to a list item below, not to this block.
        deepest = _indent(self.lines[start]) + 1
        if self._longest_closer(opening[1][0], deepest, start + 1) < len(opening[1]):
            return None
        end = start + 1
        while not (closes_fence(self.lines[end], opening[1]) and _indent(self.lines[end]) <= deepest):
            end += 1
        return Block("code", start, end + 1, tuple(self.lines[start : end + 1]))

    def _longest_closer(self, mark: str, deepest: int, start: int) -> int:
        """The length of the longest closing fence from the line `start` on.

        It is computed for all lines at once, so that a file full of unclosed fences is still read in one pass.
        """
        if (mark, deepest) not in self._longest_closers:
            lengths = (
                len(line.strip()) if mark in line and closes_fence(line, mark) and _indent(line) <= deepest else 0
                for line in reversed(self.lines)
            )
            self._longest_closers[mark, deepest] = list(accumulate(lengths, max, initial=0))[::-1]
        return self._longest_closers[mark, deepest][start]

    def _comment(self, start: int) -> Block | None:
        if not self.lines[start].lstrip().startswith("<!--"):
            return None
        for position in range(start, len(self.lines)):
            line = self.lines[position]
            if position > start and "<!--" in line:
                break  # The next end belongs to a later comment.
            if "-->" in line:
                content = tuple(self.lines[start : position + 1])
                return Block("comment", start, position + 1, content) if line.rstrip().endswith("-->") else None
        return None

    def _paragraph(self, start: int) -> Block:
        lines = self.lines
        title = lines[start].strip()
        underline = _UNDERLINE.match(lines[start + 1]) if start + 1 < len(lines) else None
        if underline and len(title) <= _LONGEST_UNDERLINED_HEADING and not title.endswith(_SENTENCE_ENDS):
            return Block("heading", start, start + 2, (title,), 1 if underline[1][0] == "=" else 2)
        end = start + 1
        while end < len(lines) and lines[end].strip() and not interrupts(lines[end]):
            end += 1
        return Block("paragraph", start, end, tuple(lines[start:end]))


def scan(lines: Sequence[str]) -> list[Block]:
    """The top-level blocks of a file, in order."""
    scanner = _Scanner(lines)
    blocks = [front] if (front := _front_matter(lines)) else []
    position = blocks[0].end if blocks else 0
    while position < len(lines):
        if lines[position].strip():
            blocks.append(scanner.block_at(position))
            position = blocks[-1].end
        else:
            position += 1
    return blocks


def interrupts(line: str) -> bool:
    """Whether `line` starts a new block even straight below a paragraph."""
    item = _ITEM.match(line)
    return bool(item or _HEADING.match(line) or FENCE.match(line) or _RULE.match(line) or line.startswith("<!--"))


def _front_matter(lines: Sequence[str]) -> Block | None:
    fence = lines[0].rstrip() if lines else ""
    if fence not in ("---", "+++") or len(lines) < 2:
        return None
    if fence == "---" and not _FRONT_MATTER_KEY.match(lines[1]):
        return None
    for end in range(1, len(lines)):
        if lines[end].rstrip() in (fence, "..."):
            return Block("front-matter", 0, end + 1, tuple(lines[1:end]))
        starts_block = not lines[end - 1].strip() and not _indent(lines[end])
        if starts_block and (_HEADING.match(lines[end]) or _ITEM.match(lines[end])):
            break  # It was never closed, and the next `---` would be a rule in the text.
    return None


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _dedent(line: str, width: int) -> str:
    if line.startswith(" " * width):
        return line[width:]
    return " " * max(_indent(line) - width, 0) + line.lstrip(" \t")


def _without_closing_marks(title: str) -> str:
    title = title.strip()
    bare = title.rstrip("#")
    return bare.rstrip() if bare != title and (not bare or bare.endswith(" ")) else title
