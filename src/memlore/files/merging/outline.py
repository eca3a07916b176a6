"""A Markdown file as a tree of headings and entries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memlore.files.markdown import FIELD, NUMBERED_TITLE, parse_markdown, title_of
from memlore.files.scanner import Block, scan
from memlore.files.sources import found_source
from memlore.text.words import plain_form

NUMBERED = ("ADR", "ISSUE", "PATTERN")

_FIELD = re.compile(f"(?:[-*+] )?{FIELD.pattern}")
# Two branches that save the same thing differ in these.
_CIRCUMSTANCES = ("date", "learned", "last updated", "last occurrence", "source")

Label = tuple[str, int]


@dataclass(eq=False)
class Node:
    """A block with its lines; a heading also has what stands below it.

    `text` is what it says without marks, date and number. `gap` is the blank lines above it, below a block of the type
    `follows`.
    """

    type: str
    lines: list[str]
    text: str = ""
    level: int = 0
    is_record: bool = False
    label: Label | None = None
    name: str = ""
    """The name of a record's field."""
    gap: Sequence[str] = ()
    follows: str = ""
    children: list[Node] = field(default_factory=list)

    @property
    def is_section(self) -> bool:
        return self.type == "heading" and not self.is_record

    @cached_property
    def content(self) -> tuple[str, ...]:
        """Its lines and those below it, without the rules that set it off."""
        return tuple(
            line.rstrip() for node in self.walk() if node is self or node.type != "rule" for line in node.lines
        )

    @cached_property
    def meaning(self) -> str:
        """The same for two nodes that say the same."""
        nodes = self.walk() if self.is_record else [self]
        said = (
            node.text for node in nodes if node is self or (node.type != "rule" and node.name not in _CIRCUMSTANCES)
        )
        return "\n".join([self.type, *map(plain_form, said)])

    @cached_property
    def body(self) -> str:
        """A record's own words. Two records have their fields' names and usual values in common, whatever they say."""
        usual = (*_CIRCUMSTANCES, "status", "severity", "occurrences")
        return "\n".join(_FIELD.sub("", child.text, count=1) for child in self.children if child.name not in usual)

    @cached_property
    def below(self) -> frozenset[str]:
        """The meanings of its children."""
        return frozenset(child.meaning for child in self.children)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def outline(lines: Sequence[str]) -> Node:
    entries = {entry.line - 1: entry for entry in parse_markdown(lines, found_source(Path("merged.md"), "project"))}
    trail = [Node("heading", [])]
    done, above = 0, ""
    for block in scan(lines):
        if block.start < done:
            continue
        entry = entries.get(block.start)
        is_record = entry is not None and entry.shape == "record"
        if block.type == "heading":
            node, end = _heading(block, lines, is_record), block.end
            trail = [parent for parent in trail if parent.level < block.level]
        else:
            # An entry may take several blocks: a sentence and its code, or a bold title and its fields.
            end = max(block.end, entry.end_line if entry else 0)
            own = list(lines[block.start : end])
            name = _FIELD.match(own[0]) if trail[-1].is_record else None
            text = entry.text if entry and block.type != "front-matter" else "\n".join(own)
            node = Node(block.type, own, text, name=name[1].strip().casefold() if name else "")
        node.gap, node.follows = lines[done : block.start], above
        trail[-1].children.append(node)
        trail += [node] if block.type == "heading" else []
        done, above = end, block.type
    return trail[0]


def _heading(block: Block, lines: Sequence[str], is_record: bool) -> Node:
    title, label = title_of(block), None
    if (number := NUMBERED_TITLE.match(title.upper())) and number[1] in NUMBERED:
        title, label = title[number.end() :].strip(), (number[1], int(number[2][:9]))
    return Node("heading", list(lines[block.start : block.end]), title, block.level, is_record or bool(label), label)
