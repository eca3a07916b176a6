"""Train the regression that goes with the rules for replacing, and write its weights into the package.

python benchmarks/claims/train.py [--folds N]

With --folds it cross-validates and writes nothing. Only the pairs beside this script are scored, since the rules were
fitted to those in tests/. For the same reason the rules' verdict is no feature, and only picks the threshold.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator

import numpy as np
from examples import Pair, fitted_pairs, written_pairs

from memlore.text.claims.difference import reading_of
from memlore.text.claims.features import features_of
from memlore.text.claims.guards import standing_of
from memlore.text.claims.reading import claims_of
from memlore.text.claims.regression import NEEDED, WEIGHTS

# How much a pair counts, if not once. The fitted ones are the plain cases, which must hold. A look-alike set against a
# change is now and then a change too.
SHARES = {"fitted": 4.0, "reversed": 0.5, "mixed": 0.25, "crossed": 0.5}
CROSSINGS = 20_000
# The cross-validated figures are flat around these.
DECAY, RAREST = 4.0, 4
STEPS, RATE = 120, 0.08
# A weight below this changes no verdict to speak of, and is left out of the file.
SMALLEST = 0.02


def mixed_pairs(written: list[Pair]) -> Iterator[Pair]:
    """A line's first look-alike as the old fact, and each of its changes as the new."""
    others = {pair.group: pair.new for pair in reversed(written) if not pair.is_change}
    for pair in written:
        if pair.is_change and pair.group in others:
            yield Pair(others[pair.group], pair.new, False, "mixed", pair.group)


def reversed_pairs(written: list[Pair]) -> Iterator[Pair]:
    """Two plain statements exclude each other, or do not, in either order."""
    for pair in written:
        if is_plain(pair.old) and is_plain(pair.new):
            yield pair._replace(old=pair.new, new=pair.old, source="reversed")


def is_plain(text: str) -> bool:
    reading = reading_of(text)
    tells = reading.hedges or reading.marks & {"gain", "past", "stop", "mend", "mended"}
    return not tells and not any(claim.announces or claim.denies for claim in claims_of(text))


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
    wanted, shares = np.array([(pair.is_change, SHARES.get(pair.source, 1)) for pair in pairs]).T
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
    def kind(pair: Pair) -> tuple[str, bool]:
        source = "independent" if pair.source.startswith("independent") else "other"
        return pair.source if pair.source in SHARES else source, pair.is_change

    totals = Counter(map(kind, everything))
    standings = [standing_of(pair.old, pair.new) for pair in pairs]
    columns = [(source, is_change) for source in ("independent", "other") for is_change in (True, False)]
    nearby = [NEEDED | {name: NEEDED[name] + step} for name in NEEDED for step in (-0.5, 0.5, 1)]
    print("Replaced: changes and look-alikes in the independent files, the same of the others, and unrelated texts")
    for needed in [NEEDED, *nearby]:
        replaced = scores > np.array([needed[standing] for standing in standings])
        counts = Counter(kind(pair) for pair, yes in zip(pairs, replaced, strict=True) if yes)
        print(needed, ", ".join(f"{counts[key]} of {totals[key]}" for key in [*columns, ("crossed", False)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    folds, written = parser.parse_args().folds, written_pairs()
    everything = [*written, *mixed_pairs(written), *reversed_pairs(written), *fitted_pairs(), *crossed_pairs(written)]
    pairs = [pair for pair in everything if standing_of(pair.old, pair.new) != "shut"]
    seen = [features_of(pair.old, pair.new) for pair in pairs]
    if folds:
        report(everything, pairs, scores_out_of_fold(pairs, seen, folds))
    else:
        weights = train(pairs, seen)
        WEIGHTS.write_text("".join(f"{weight:.2f}\t{name}\n" for name, weight in weights.items()), "utf-8")
        print(f"{len(weights)} weights from {len(pairs)} pairs")


if __name__ == "__main__":
    main()
