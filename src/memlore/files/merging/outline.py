"""A Markdown file as a tree of headings and entries, and which node of one version is which of another."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memlore.files.markdown import NUMBERED_TITLE, parse_markdown, title_of
from memlore.files.scanner import Block, scan
from memlore.files.sources import found_source
from memlore.text.words import overlap, plain_form

NUMBERED = ("ADR", "ISSUE", "PATTERN")

_FIELD = re.compile(r"(?:[-*+] )?\*\*([^*\n]{1,60}?)(?:\*\*\s?[:：]|[:：]\*\*)")
# Two branches that save the same thing differ in these.
_CIRCUMSTANCES = ("date", "learned", "last updated", "last occurrence", "source")
# "The port is 8080" and "The port is 9090" share half of their words. Less than that is another entry.
_REWORDED = 0.5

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


def counterparts(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """For each old node that is still there, as it was or changed, the new one."""
    pairs = equals(old, new)
    taken = set(pairs.values())
    left, right = [node for node in old if node not in pairs], [node for node in new if node not in taken]
    likely = [(likeness(before, after), before, after) for before in left for after in right]
    for score, before, after in sorted(likely, key=lambda triple: -triple[0]):
        if score >= _REWORDED and before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    return pairs


def equals(first: Sequence[Node], second: Sequence[Node]) -> dict[Node, Node]:
    """Pair the nodes that say the same, those with the very same lines first."""
    pairs: dict[Node, Node] = {}
    keys: tuple[Callable[[Node], object], ...] = (lambda node: node.content, lambda node: node.meaning)
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[object, deque[Node]] = defaultdict(deque)
        for node in second:
            if node not in taken:
                waiting[key(node)].append(node)
        for node in first:
            if node not in pairs and waiting[key(node)]:
                pairs[node] = waiting[key(node)].popleft()
    return pairs


def is_version_of(before: Node, after: Node) -> bool:
    return likeness(before, after) >= _REWORDED


def likeness(before: Node, after: Node) -> float:
    """From 0 to 1, how sure it is that `after` is `before` with a change."""
    if (before.type, before.is_record, before.name) != (after.type, after.is_record, after.name):
        return 0.0
    if before.name or before.type == "front-matter" or before.level == after.level == 1:
        return 1.0
    if before.is_section:
        below = [{child.meaning for child in node.children} for node in (before, after)]
        return len(below[0] & below[1]) / max(len(below[0]), 1)
    if before.type != "heading":
        return overlap(before.text, after.text)
    # Two records have their fields' names and their usual values in common, whatever they are about.
    bodies = ("\n".join(_own_words(child) for child in node.children) for node in (before, after))
    same_title = bool(before.text) and plain_form(before.text) == plain_form(after.text)
    return max(overlap(*bodies), overlap(before.text, after.text), 0.9 * same_title)


def _own_words(node: Node) -> str:
    usual = node.name in (*_CIRCUMSTANCES, "status", "severity", "occurrences")
    return "" if usual else _FIELD.sub("", node.text, count=1)


def _heading(block: Block, lines: Sequence[str], is_record: bool) -> Node:
    title, label = title_of(block), None
    if (number := NUMBERED_TITLE.match(title.upper())) and number[1] in NUMBERED:
        title, label = title[number.end() :].strip(), (number[1], int(number[2][:9]))
    return Node("heading", list(lines[block.start : block.end]), title, block.level, is_record or bool(label), label)
