"""One ranking function: a weighted sum of named signals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from memlore.index.lookup import Row
from memlore.recall.evidence import Evidence
from memlore.recall.signals import SignalReader, Signals

# Unless a comment says otherwise, fitted to chats and coding sessions at once; docs/benchmarks.md has the ablation.
WEIGHTS = Signals(
    keyword=1.9,
    vector=0.85,
    graph=0.4,
    # An answer seldom repeats the question's words, but the messages around it do.
    neighbours=2.8,
    reply=0.3,
    session=0.35,
    speaker=1.8,
    date=2.9,
    substance=1.25,
    # Chosen to beat any mix of the others, or `C#` could lose to a text about C++.
    literal=6.0,
    # Chosen so that what someone kept comes before the message that said the same.
    curated=3.0,
    # Chosen to settle near ties only.
    recency=0.15,
    # Chosen to put what no longer holds below what took its place, even when the query has its words.
    outdated=-8.0,
    # The cross-encoder's logit, with `--deep`. Alone it ranks worse than the rest together.
    reranker=0.35,
)

# The total at which a score is 0.5, and the step that doubles its odds. They only shape the number shown.
_MIDPOINT = 6.0
_STEP = 3.0


class Ranked(NamedTuple):
    row: Row
    signals: Signals
    total: float

    @property
    def score(self) -> float:
        return 1 / (1 + math.pow(2, (_MIDPOINT - self.total) / _STEP))

    @property
    def parts(self) -> dict[str, float]:
        """What each signal adds to the total."""
        parts = zip(Signals._fields, map(mul, WEIGHTS, self.signals), strict=True)
        return {name: round(part, 2) for name, part in parts if round(part, 2)}


def rank(rows: Sequence[Row], evidence: Evidence) -> list[Ranked]:
    """`rows`, best first."""
    reader = SignalReader(rows, evidence)
    return in_order([weighed(row, reader.signals(row)) for row in rows])


def weighed(row: Row, signals: Signals) -> Ranked:
    return Ranked(row, signals, sum(map(mul, WEIGHTS, signals)))


def in_order(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Between equals the newer one wins."""
    return sorted(ranked, key=lambda item: (item.total, item.row.date or "", item.row.position), reverse=True)
