"""Two branches that each add a record give it the same number. The one that is merged in gets a free one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memlore.files.merging.outline import NUMBERED, Label, Node, outline
from memlore.files.merging.pairing import is_version_of

_MENTION = re.compile(rf"\b({'|'.join(NUMBERED)})([- ])(\d{{1,9}})\b", re.IGNORECASE)


def renumbered(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], dict[Label, int]]:
    """Their lines with the numbers that their records have after the merge, and those that had to give way."""
    old, our, their = (_records(lines) for lines in (base, ours, theirs))
    our_labels = {node.meaning: label for label, node in our.items()}
    old_labels = {node.meaning: label for label, node in old.items()}
    highest = dict(sorted((*old, *our, *their)))
    numbers: dict[Label, int] = {}
    moved: dict[Label, int] = {}
    for label, node in their.items():
        if node.meaning in our_labels and old_labels.get(node.meaning, label) == label:
            numbers[label] = our_labels[node.meaning][1]
        elif label in our and _clash(old.get(label), our[label], node):
            highest[label[0]] += 1
            numbers[label] = moved[label] = highest[label[0]]

    def mention(found: re.Match[str]) -> str:
        number = numbers.get((found[1].upper(), int(found[3])), int(found[3]))
        return f"{found[1]}{found[2]}{number:0{len(found[3])}}"

    # Only what they wrote can mean their records.
    known = set(base)
    return [line if line in known else _MENTION.sub(mention, line) for line in theirs], moved


def _clash(old: Node | None, ours: Node, theirs: Node) -> bool:
    if ours.meaning == theirs.meaning:
        return False
    return old is None or not (is_version_of(old, ours) or is_version_of(old, theirs))


def _records(lines: Sequence[str]) -> dict[Label, Node]:
    return {node.label: node for node in outline(lines).walk() if node.label}
