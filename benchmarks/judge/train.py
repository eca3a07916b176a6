"""Train the judge's model on the statements beside this script, and write its weights into the package.

python benchmarks/judge/train.py [--folds N]

With --folds it cross-validates and writes nothing. The statements are model-labelled: one a line, under a [kind].
[skip] stands for any kind that is neither saved nor asked about.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from memlore.personal.judge.classifier import CUE, KINDS, UNITS, WEIGHTS, features_of, key_of
from memlore.personal.judge.sentences import joined, sentence, typed_sentences
from memlore.personal.judge.statements import ASK, STORES, read_prompt

Example = tuple[str, str]

SKIP = "skip"
# The cross-validated figure is flat around these two.
DECAY = 0.7
CUE_SCALE = 1.5
# A feature whose weights differ by less changes no verdict to speak of, and is left out of the file.
SMALLEST_SPREAD = 0.06
STEPS, RATE = 120, 0.15
# Real prompts string several requests together, which single statements do not teach.
CHAINS = 400


def examples() -> list[Example]:
    found, label = [], ""
    for path in sorted(Path(__file__).with_name("statements").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            else:
                found.append((label, line))
    return found


def outcome(kind: str) -> str:
    return kind if kind in (*STORES, ASK) else SKIP


def chains(known: list[Example]) -> list[Example]:
    """Prompts of two or three statements in one language, none of which is a rule."""
    chance = random.Random(0)
    plain = [text for label, text in known if outcome(label) == SKIP]
    languages = [[text for text in plain if text.isascii() == english] for english in (True, False)]
    return [(SKIP, "\n".join(chance.sample(languages[n % 2], chance.choice((2, 2, 3))))) for n in range(CHAINS)]


def train(known: list[Example]) -> bytes:
    typed = [(label, sentences) for label, text in known + chains(known) if (sentences := typed_sentences(text))]
    seen = [sorted(features_of(joined([sentence(each) for each in sentences]))) for _, sentences in typed]
    names = sorted({name for features in seen for name in features})
    column_of = {name: column for column, name in enumerate(names)}
    rows = np.repeat(np.arange(len(seen)), [len(features) for features in seen])
    columns = np.array([column_of[name] for features in seen for name in features])
    # A cue stands for many phrases, so it is held back less than one word is.
    scales = np.array([CUE_SCALE if name.startswith(CUE) else 1 for name in names])
    allowed = np.array([[label in (kind, outcome(kind)) for label, _ in typed] for kind in KINDS])
    return packed(names, descend(rows, columns, allowed, DECAY / scales**2))


def descend(rows: np.ndarray, columns: np.ndarray, allowed: np.ndarray, decay: np.ndarray) -> np.ndarray:
    """Adam on the whole set, for the likelihood of each example's allowed kinds. Row and column pairs are the ones."""
    weights, mean, square = np.zeros((3, len(KINDS), len(decay)))
    for step in range(1, STEPS + 1):
        scores = np.array([np.bincount(rows, each[columns]) for each in weights])
        odds = np.exp(scores - scores.max(axis=0))
        errors = odds / odds.sum(axis=0) - odds * allowed / (odds * allowed).sum(axis=0)
        slope = np.array([np.bincount(columns, each[rows]) for each in errors]) + decay * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        weights -= RATE * (1 - step / STEPS) * direction
    return weights


def packed(names: list[str], weights: np.ndarray) -> bytes:
    rounded = np.clip(np.round(weights.T * UNITS), -127, 127).astype(np.int8)
    telling = np.flatnonzero(np.ptp(weights, axis=0) >= SMALLEST_SPREAD)
    records = {key_of(names[column]): rounded[column].tobytes() for column in telling}
    return b"".join(key + records[key] for key in sorted(records))


def cross_validate(known: list[Example], folds: int) -> float:
    right = 0
    for fold in range(folds):
        weights = train([each for at, each in enumerate(known) if at % folds != fold])
        right += sum(outcome(read_prompt(text, weights)[0]) == outcome(label) for label, text in known[fold::folds])
    return right / len(known)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    folds, known = parser.parse_args().folds, examples()
    if folds:
        print(f"{cross_validate(known, folds):.1%} of {len(known)} statements right")
    else:
        print(f"{Path(WEIGHTS).write_bytes(train(known))} bytes from {len(known)} statements")


if __name__ == "__main__":
    main()
