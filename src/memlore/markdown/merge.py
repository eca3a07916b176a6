"""Merge two versions of a Markdown file entry by entry, given the version that both came from."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from memlore.entry import FOUND, Source
from memlore.markdown.entries import FIELD, NUMBERED_TITLE, parse_markdown, title_of
from memlore.markdown.scanner import Block, scan
from memlore.text.words import content_words, overlap, plain_form

CONFLICT_START = "<<<<<<< "

# The kinds of record that have a number, and a mention of one.
_NUMBERED = ("ADR", "ISSUE", "PATTERN")
_MENTION = re.compile(rf"\b({'|'.join(_NUMBERED)})([- ])(\d{{1,9}})\b", re.IGNORECASE)
_FIELD = re.compile(f"(?:[-*+] )?{FIELD.pattern}")
_REPLACED = re.compile(r"<!-- memlore [^<>]*\breplaced=")
# Two branches that save the same thing differ in these.
_INCIDENTAL_FIELDS = ("date", "learned", "last updated", "last occurrence", "source")
# "The port is 8080" and "The port is 9090" share half of their words. Less than that is another entry.
_REWORDED = 0.5
# Comparing every pair is quadratic, so a changed node is compared with this many: those that share its rarest words.
_COMPARED = 30
# The type of a node that holds both sides of a conflict.
_CONFLICT = "conflict"

Label = tuple[str, int]
"""The kind and the number of a record, such as `("ADR", 7)`."""


@dataclass(eq=False)
class _Node:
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
    children: list[_Node] = field(default_factory=list)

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
        """A key that is equal for two nodes that say the same."""
        nodes = self.walk() if self.is_record else [self]
        said = (
            node.text for node in nodes if node is self or (node.type != "rule" and node.name not in _INCIDENTAL_FIELDS)
        )
        return "\n".join([self.type, *map(plain_form, said)])

    @cached_property
    def body(self) -> str:
        """A record's text without the names of its fields, and without the values that most records share."""
        usual = (*_INCIDENTAL_FIELDS, "status", "severity", "occurrences")
        return "\n".join(_FIELD.sub("", child.text, count=1) for child in self.children if child.name not in usual)

    @cached_property
    def below(self) -> frozenset[str]:
        """The meanings of its children."""
        return frozenset(child.meaning for child in self.children)

    def walk(self) -> Iterator[_Node]:
        yield self
        for child in self.children:
            yield from child.walk()


class Merged(NamedTuple):
    """Unless `is_clean`, the lines hold conflict markers. `renumbered` gives the new numbers of their records."""

    lines: list[str]
    is_clean: bool
    renumbered: dict[Label, int]


class _Versions(NamedTuple):
    """One node in the base, in ours and in theirs."""

    base: _Node | None
    ours: _Node | None
    theirs: _Node | None


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Merged:
    """Merge the lines of `ours` and `theirs`. Where both added a record with one number, theirs gets the next."""
    theirs, numbers = _renumbered(base, ours, theirs)
    trees = [_tree_of(lines) for lines in (base, ours, theirs)]
    merged = _Node("heading", [], children=_Merger(*trees).children(_Versions(*trees)))
    return Merged(_rendered(merged), all(node.type != _CONFLICT for node in merged.walk()), numbers)


class _Merger:
    """Decides, level by level, which version of each node the result has."""

    def __init__(self, base: _Node, ours: _Node, theirs: _Node) -> None:
        old, our, their = ({node.meaning for node in tree.walk()} for tree in (base, ours, theirs))
        self._removed = (old - our) | (old - their)

    def children(self, parents: _Versions) -> list[_Node]:
        base, ours, theirs = (parent.children if parent else [] for parent in parents)
        merged = [node for versions in _aligned(base, ours, theirs) if (node := self._node(versions))]
        # What stands after a heading belongs to it, so entries come first, and deeper headings before shallower ones.
        return sorted(merged, key=lambda node: -(node.level or 7))

    def _node(self, versions: _Versions) -> _Node | None:
        base, ours, theirs = versions
        present = ours or theirs
        if present is None:
            return None
        if ours and theirs:
            return self._on_both_sides(base, ours, theirs)
        if present.is_section:
            children = self.children(versions)
            is_wanted = base is None or any(child.type != "rule" for child in children)
            return replace(present, children=children) if is_wanted else None
        if base is None:
            # One side only moved it, and the other removed it.
            return None if present.meaning in self._removed and not present.name and present.type != "rule" else present
        # A numbered decision that is replaced changes only its status, which is no reason to keep it.
        is_retired = _REPLACED.search(present.lines[0]) and not _REPLACED.search(base.lines[0])
        return None if present.content == base.content or is_retired else _conflict(ours, theirs)

    def _on_both_sides(self, base: _Node | None, ours: _Node, theirs: _Node) -> _Node:
        if base is None and not ours.is_section:
            return ours
        if base is None or theirs.lines in (base.lines, ours.lines):
            chosen = ours
        elif ours.lines == base.lines:
            chosen = theirs
        elif ours.meaning == theirs.meaning != base.meaning:
            chosen = ours
        else:
            chosen = _conflict(replace(ours, children=[]), replace(theirs, children=[]))
        return replace(chosen, children=self.children(_Versions(base, ours, theirs)))


def _tree_of(lines: Sequence[str]) -> _Node:
    """A file as a tree, in which each heading has the blocks and headings below it as children."""
    entries = {
        entry.line - 1: entry for entry in parse_markdown(lines, Source(Path("merged.md"), FOUND, "fact", "project"))
    }
    trail = [_Node("heading", [])]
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
            node = _Node(block.type, own, text, name=name[1].strip().casefold() if name else "")
        node.gap, node.follows = lines[done : block.start], above
        trail[-1].children.append(node)
        trail += [node] if block.type == "heading" else []
        done, above = end, block.type
    return trail[0]


def _heading(block: Block, lines: Sequence[str], is_record: bool) -> _Node:
    title, label = title_of(block), None
    if (number := NUMBERED_TITLE.match(title.upper())) and number[1] in _NUMBERED:
        title, label = title[number.end() :].strip(), (number[1], int(number[2][:9]))
    return _Node("heading", list(lines[block.start : block.end]), title, block.level, is_record or bool(label), label)


def _renumbered(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], dict[Label, int]]:
    """Their lines with the numbers that their records have after the merge, and the records that got a new one."""
    old, our, their = (_records(lines) for lines in (base, ours, theirs))
    our_labels = {node.meaning: label for label, node in our.items()}
    old_labels = {node.meaning: label for label, node in old.items()}
    highest = dict(sorted((*old, *our, *their)))
    numbers: dict[Label, int] = {}
    moved: dict[Label, int] = {}
    for label, node in their.items():
        if node.meaning in our_labels and old_labels.get(node.meaning, label) == label:
            numbers[label] = our_labels[node.meaning][1]
        elif label in our and _is_number_taken(old.get(label), our[label], node):
            highest[label[0]] += 1
            numbers[label] = moved[label] = highest[label[0]]

    def mention(found: re.Match[str]) -> str:
        number = numbers.get((found[1].upper(), int(found[3])), int(found[3]))
        return f"{found[1]}{found[2]}{number:0{len(found[3])}}"

    # Only what they wrote can mean their records.
    known = set(base)
    return [line if line in known else _MENTION.sub(mention, line) for line in theirs], moved


def _is_number_taken(old: _Node | None, ours: _Node, theirs: _Node) -> bool:
    """Whether two records with one number are different records, and not versions of one."""
    if ours.meaning == theirs.meaning:
        return False
    return old is None or not (_is_version_of(old, ours) or _is_version_of(old, theirs))


def _records(lines: Sequence[str]) -> dict[Label, _Node]:
    return {node.label: node for node in _tree_of(lines).walk() if node.label}


def _aligned(base: Sequence[_Node], ours: Sequence[_Node], theirs: Sequence[_Node]) -> list[_Versions]:
    """The nodes of both sides in the order of the result, each with its other versions."""
    our, their = _counterparts(base, ours), _counterparts(base, theirs)
    found = [_Versions(node, our.get(node), their.get(node)) for node in base]
    kept = {*our.values(), *their.values()}
    # What both sides now say appears once, also where one of them took it for a change to an older entry.
    same = _equal_pairs([node for node in ours if node not in kept], [node for node in theirs if node not in kept])
    found += [_Versions(None, node, same.get(node)) for node in ours if node not in kept]
    kept |= set(same.values())
    found += [_Versions(None, None, node) for node in theirs if node not in kept]
    of = {node: versions for versions in found for node in versions if node}
    first, second = [of[node] for node in ours], [of[node] for node in theirs]
    if _is_reordered(second, base) and not _is_reordered(first, base):
        first, second = second, first
    return _without_repeats(_interleaved(first, second))


def _counterparts(old: Sequence[_Node], new: Sequence[_Node]) -> dict[_Node, _Node]:
    """For each old node that is still there, as it was or changed, the new one."""
    pairs = _equal_pairs(old, new)
    taken = set(pairs.values())
    left, right = [node for node in old if node not in pairs], [node for node in new if node not in taken]
    likely = [(_similarity(before, after), before, after) for before, after in _candidates(left, right)]
    for score, before, after in sorted(likely, key=lambda triple: -triple[0]):
        if score >= _REWORDED and before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    return pairs


def _equal_pairs(first: Sequence[_Node], second: Sequence[_Node]) -> dict[_Node, _Node]:
    """Pair the nodes that say the same, those with the very same lines first."""
    pairs: dict[_Node, _Node] = {}
    keys: tuple[Callable[[_Node], object], ...] = (lambda node: node.content, lambda node: node.meaning)
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[object, deque[_Node]] = defaultdict(deque)
        for node in second:
            if node not in taken:
                waiting[key(node)].append(node)
        for node in first:
            if node not in pairs and waiting[key(node)]:
                pairs[node] = waiting[key(node)].popleft()
    return pairs


def _is_version_of(before: _Node, after: _Node) -> bool:
    return _similarity(before, after) >= _REWORDED


def _similarity(before: _Node, after: _Node) -> float:
    """From 0 to 1, how sure it is that `after` is `before` with a change."""
    if (before.type, before.is_record, before.name) != (after.type, after.is_record, after.name):
        return 0.0
    if before.name or before.type == "front-matter" or before.level == after.level == 1:
        return 1.0
    if before.is_section:
        return len(before.below & after.below) / max(len(before.below), 1)
    if before.type != "heading":
        return overlap(before.text, after.text)
    same_title = bool(before.text) and plain_form(before.text) == plain_form(after.text)
    return max(overlap(before.body, after.body), overlap(before.text, after.text), 0.9 * same_title)


def _candidates(left: Sequence[_Node], right: Sequence[_Node]) -> Iterator[tuple[_Node, _Node]]:
    """The pairs of an old and a new node that are worth comparing."""
    positions_by_key = defaultdict(list)
    for position, node in enumerate(right):
        for key in _lookup_keys(node):
            positions_by_key[key].append(position)
    for node in left:
        found: set[int] = set()
        lists = sorted((positions_by_key[key] for key in sorted(_lookup_keys(node))), key=len)
        for position in chain(*lists, range(len(right))):
            found.add(position)
            if len(found) == _COMPARED:
                break
        yield from ((node, right[position]) for position in sorted(found))


def _lookup_keys(node: _Node) -> frozenset[str]:
    """The words, or for a section the children, that a changed node is likely to have kept."""
    return (node.below if node.is_section else content_words(node.text) | content_words(node.body)) | {node.name}


def _is_reordered(side: Sequence[_Versions], base: Sequence[_Node]) -> bool:
    kept = [versions.base for versions in side if versions.base]
    present = set(kept)
    return kept != [node for node in base if node in present]


def _interleaved(first: Sequence[_Versions], second: Sequence[_Versions]) -> list[_Versions]:
    """`first`, with each node that only `second` has placed after the shared node that it follows there."""
    shared = set(first) & set(second)
    after: dict[_Versions | None, list[_Versions]] = defaultdict(list)
    for side in (first, second):
        anchor = None
        for versions in side:
            if versions in shared:
                anchor = versions
            else:
                after[anchor].append(versions)
    return after[None] + [each for anchor in first if anchor in shared for each in (anchor, *after[anchor])]


def _without_repeats(aligned: Sequence[_Versions]) -> list[_Versions]:
    """Drop an addition that the other side has as the new wording of an older entry."""
    reworded = {
        node.meaning for base, *sides in aligned for node in sides if base and node and node.meaning != base.meaning
    }
    return [
        versions
        for versions in aligned
        if versions.base or not any(node and not node.is_section and node.meaning in reworded for node in versions)
    ]


def _conflict(ours: _Node | None, theirs: _Node | None) -> _Node:
    our_lines, their_lines = (_rendered(node) if node else [] for node in (ours, theirs))
    lines = [f"{CONFLICT_START}ours", *our_lines, "=======", *their_lines, ">>>>>>> theirs"]
    return replace(next(filter(None, (ours, theirs))), type=_CONFLICT, lines=lines, children=[])


def _rendered(top: _Node) -> list[str]:
    lines: list[str] = []
    above = ""
    for node in (node for node in top.walk() if node.lines):
        if lines and above in (node.follows, _CONFLICT):
            lines += node.gap
        elif lines and not above == node.type == "item":
            lines.append("")
        lines += node.lines
        above = node.type
    return lines
