"""Merge two versions of a Markdown file entry by entry, given the version that both came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memlore.files.merging.numbers import renumbered
from memlore.files.merging.outline import Label, Node, outline
from memlore.files.merging.pairing import counterparts, equals

CONFLICT_START = "<<<<<<< "

_CONFLICT = "conflict"


class Merged(NamedTuple):
    """Unless `is_clean`, the lines hold conflict markers. `renumbered` gives the new numbers of their records."""

    lines: list[str]
    is_clean: bool
    renumbered: dict[Label, int]


class _Versions(NamedTuple):
    """One node in the base, in ours and in theirs."""

    base: Node | None
    ours: Node | None
    theirs: Node | None


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Merged:
    theirs, numbers = renumbered(base, ours, theirs)
    trees = [outline(lines) for lines in (base, ours, theirs)]
    merged = Node("heading", [], children=_Merger(*trees).children(_Versions(*trees)))
    return Merged(_rendered(merged), all(node.type != _CONFLICT for node in merged.walk()), numbers)


class _Merger:
    def __init__(self, base: Node, ours: Node, theirs: Node) -> None:
        old, our, their = ({node.meaning for node in tree.walk()} for tree in (base, ours, theirs))
        self._removed = (old - our) | (old - their)

    def children(self, parents: _Versions) -> list[Node]:
        base, ours, theirs = (parent.children if parent else [] for parent in parents)
        merged = [node for versions in _aligned(base, ours, theirs) if (node := self._node(versions))]
        # What stands after a heading belongs to it, so entries come first, and deeper headings before shallower ones.
        return sorted(merged, key=lambda node: -(node.level or 7))

    def _node(self, versions: _Versions) -> Node | None:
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
        return None if present.content == base.content else _conflict(ours, theirs)

    def _on_both_sides(self, base: Node | None, ours: Node, theirs: Node) -> Node:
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


def _aligned(base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> list[_Versions]:
    """The nodes of both sides in the order of the result, each with its other versions."""
    our, their = counterparts(base, ours), counterparts(base, theirs)
    found = [_Versions(node, our.get(node), their.get(node)) for node in base]
    kept = {*our.values(), *their.values()}
    # What both sides now say appears once, also where one of them took it for a change to an older entry.
    same = equals([node for node in ours if node not in kept], [node for node in theirs if node not in kept])
    found += [_Versions(None, node, same.get(node)) for node in ours if node not in kept]
    kept |= set(same.values())
    found += [_Versions(None, None, node) for node in theirs if node not in kept]
    of = {node: versions for versions in found for node in versions if node}
    first, second = [of[node] for node in ours], [of[node] for node in theirs]
    if _is_reordered(second, base) and not _is_reordered(first, base):
        first, second = second, first
    return _without_repeats(_woven(first, second))


def _is_reordered(side: Sequence[_Versions], base: Sequence[Node]) -> bool:
    kept = [versions.base for versions in side if versions.base]
    present = set(kept)
    return kept != [node for node in base if node in present]


def _woven(first: Sequence[_Versions], second: Sequence[_Versions]) -> list[_Versions]:
    """`first`, with what only `second` has where it has it, after what only `first` has in the same place."""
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


def _conflict(ours: Node | None, theirs: Node | None) -> Node:
    our_lines, their_lines = (_rendered(node) if node else [] for node in (ours, theirs))
    lines = [f"{CONFLICT_START}ours", *our_lines, "=======", *their_lines, ">>>>>>> theirs"]
    return replace(next(filter(None, (ours, theirs))), type=_CONFLICT, lines=lines, children=[])


def _rendered(top: Node) -> list[str]:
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
