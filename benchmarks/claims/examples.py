"""The labelled pairs of facts that both models learn from."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

WRITTEN = Path(__file__).with_name("pairs")
FITTED = Path(__file__).parents[2] / "tests/text/claim_pairs.txt"


class Pair(NamedTuple):
    old: str
    new: str
    is_change: bool
    source: str
    group: int
    """Pairs with a text in common stay in one fold."""


def pairs_in(paths: list[Path]) -> Iterator[Pair]:
    """A line has an old fact, then after => the facts that replace it, then after || those that leave it true."""
    lines = [(path, line) for path in paths for line in path.read_text("utf-8").splitlines() if line[:1] != "#"]
    for group, (path, line) in enumerate(lines):
        old, _, rest = line.partition(" =>")
        changes, others = ([text.strip() for text in part.split(" | ") if text.strip()] for part in rest.split("||"))
        yield from (Pair(old, new, True, path.stem, group) for new in changes)
        yield from (Pair(old, new, False, path.stem, group) for new in others)


def written_pairs() -> list[Pair]:
    return list(pairs_in(sorted(WRITTEN.glob("*.txt"))))


def fitted_pairs() -> Iterator[Pair]:
    """Those that the rules were fitted to."""
    label = ""
    for group, line in enumerate(FITTED.read_text("utf-8").splitlines()):
        if line.startswith("["):
            label = line
        elif " | " in line:
            old, new = line.split(" | ")
            yield Pair(old, new, label != "[kept]", "fitted", group)
