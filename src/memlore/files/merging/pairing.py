"""Which node of one version of a file is which of another."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from memlore.files.merging.outline import Node
from memlore.text.words import content_words, overlap, plain_form

# "The port is 8080" and "The port is 9090" share half of their words. Less than that is another entry.
_REWORDED = 0.5
# Comparing every pair is quadratic, so a changed node is compared with this many: those that share its rarest words.
_COMPARED = 30


def counterparts(old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node]:
    """For each old node that is still there, as it was or changed, the new one."""
    pairs = equals(old, new)
    taken = set(pairs.values())
    left, right = [node for node in old if node not in pairs], [node for node in new if node not in taken]
    likely = [(_likeness(before, after), before, after) for before, after in _candidates(left, right)]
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
    return _likeness(before, after) >= _REWORDED


def _likeness(before: Node, after: Node) -> float:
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


def _candidates(left: Sequence[Node], right: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    holders = defaultdict(list)
    for position, node in enumerate(right):
        for sign in _signs(node):
            holders[sign].append(position)
    for node in left:
        found: set[int] = set()
        lists = sorted((holders[sign] for sign in sorted(_signs(node))), key=len)
        for position in chain(*lists, range(len(right))):
            found.add(position)
            if len(found) == _COMPARED:
                break
        yield from ((node, right[position]) for position in sorted(found))


def _signs(node: Node) -> frozenset[str]:
    """What a changed node is likely to have kept."""
    return (node.below if node.is_section else content_words(node.text) | content_words(node.body)) | {node.name}
