"""Train the model that decides whether a fact replaces another, and write its weights into the package.

python benchmarks/claims/train.py [--folds N]

With --folds it cross-validates and writes nothing. Only the pairs beside this script are scored, since the rules were
fitted to those in tests/. For the same reason the rules' verdict is no feature, and only picks the threshold.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlore.text.claims.features import features_of
from memlore.text.claims.model import ALONE, WEIGHTS, WITH_RULES, is_open
from memlore.text.claims.rules import finds_change

FITTED = Path(__file__).parents[2] / "tests/text/claim_pairs.txt"
# How much a pair counts. A look-alike set against a change is now and then a change too, so it counts for less.
SHARES = {"fresh": 1.0, "fitted": 1.0, "mixed": 0.25, "crossed": 0.5}
CROSSINGS = 20_000
# The cross-validated figures are flat around these.
DECAY, RAREST = 4.0, 4
STEPS, RATE = 120, 0.08
# A weight below this changes no verdict to speak of, and is left out of the file.
SMALLEST = 0.02


class Pair(NamedTuple):
    old: str
    new: str
    is_change: bool
    source: str
    group: int
    """Pairs with a text in common stay in one fold."""


def written_pairs() -> Iterator[Pair]:
    paths = sorted(Path(__file__).with_name("pairs").glob("*.txt"))
    lines = [line for path in paths for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    for group, line in enumerate(lines):
        old, _, rest = line.partition(" =>")
        changes, others = ([text.strip() for text in part.split(" | ") if text.strip()] for part in rest.split("||"))
        yield from (Pair(old, new, True, "fresh", group) for new in changes)
        yield from (Pair(old, new, False, "fresh", group) for new in others)
        yield from (Pair(other, new, False, "mixed", group) for other in others for new in changes)


def fitted_pairs() -> Iterator[Pair]:
    label = ""
    for group, line in enumerate(FITTED.read_text("utf-8").splitlines()):
        if line.startswith("["):
            label = line
        elif " | " in line:
            old, new = line.split(" | ")
            yield Pair(old, new, label != "[kept]", "fitted", group)


def crossed_pairs(written: list[Pair]) -> Iterator[Pair]:
    """Texts from different lines, which are about different things."""
    chance = random.Random(0)
    for one, other in (chance.sample(written, 2) for _ in range(CROSSINGS)):
        if one.group != other.group:
            yield Pair(one.old, other.new, False, "crossed", one.group)


def train(pairs: list[Pair], seen: list[set[str]]) -> dict[str, float]:
    """Adam on the whole set."""
    counts = Counter(name for features in seen for name in features)
    column_of = {name: column for column, name in enumerate(sorted(name for name in counts if counts[name] >= RAREST))}
    ones = [(row, column_of[name]) for row, features in enumerate(seen) for name in sorted(features & column_of.keys())]
    rows, columns = np.array(ones).T
    wanted, shares = np.array([(pair.is_change, SHARES[pair.source]) for pair in pairs]).T
    weights, mean, square = np.zeros((3, len(column_of)))
    for step in range(1, STEPS + 1):
        errors = shares * (1 / (1 + np.exp(-np.bincount(rows, weights[columns]))) - wanted)
        slope = np.bincount(columns, errors[rows]) + DECAY * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= RATE * (1 - step / STEPS) * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return {name: weight for name, weight in zip(column_of, weights, strict=True) if abs(weight) >= SMALLEST}


def scores_out_of_fold(pairs: list[Pair], seen: list[set[str]], folds: int) -> np.ndarray:
    scores = np.zeros(len(pairs))
    for fold in range(folds):
        known = [row for row, pair in enumerate(pairs) if pair.group % folds != fold]
        weights = train([pairs[row] for row in known], [seen[row] for row in known])
        for row in set(range(len(pairs))).difference(known):
            scores[row] = sum(weights.get(name, 0) for name in seen[row])
    return scores


def report(everything: list[Pair], pairs: list[Pair], scores: np.ndarray) -> None:
    totals = Counter((pair.source, pair.is_change) for pair in everything)
    agreed = np.array([finds_change(pair.old, pair.new) for pair in pairs])
    columns = {"changes": ("fresh", True), "look-alikes": ("fresh", False), "unrelated": ("crossed", False)}
    nearby = [(ALONE + one, WITH_RULES + other) for one in (-0.5, 0, 0.5) for other in (-1, 0, 1)]
    for alone, with_rules in [(np.inf, -np.inf), *nearby]:
        replaced = scores > np.where(agreed, with_rules, alone)
        counts = Counter((pair.source, pair.is_change) for pair, yes in zip(pairs, replaced, strict=True) if yes)
        figures = ", ".join(f"{counts[key]} of {totals[key]} {name}" for name, key in columns.items())
        print(f"alone {alone:4}, with rules {with_rules:4}: {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    folds, written = parser.parse_args().folds, list(written_pairs())
    everything = [*written, *fitted_pairs(), *crossed_pairs(written)]
    pairs = [pair for pair in everything if is_open(pair.old, pair.new) or finds_change(pair.old, pair.new)]
    seen = [features_of(pair.old, pair.new) for pair in pairs]
    if folds:
        report(everything, pairs, scores_out_of_fold(pairs, seen, folds))
    else:
        weights = train(pairs, seen)
        WEIGHTS.write_text("".join(f"{weight:.2f}\t{name}\n" for name, weight in weights.items()), "utf-8")
        print(f"{len(weights)} weights from {len(pairs)} pairs")


if __name__ == "__main__":
    main()
