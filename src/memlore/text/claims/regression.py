"""A logistic regression that adds changes which the rules miss, and overrules them where they are likely wrong.

`benchmarks/claims/train.py` makes its weights.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from memlore.errors import StorageError
from memlore.text.claims.features import features_of
from memlore.text.claims.guards import Standing, standing_of

WEIGHTS = Path(__file__).with_name("weights.tsv")
"""A weight and a feature on each line."""

# The log-odds that a pair needs. `train.py --folds 5` shows what others would give: these keep wrong replacements
# near 1% on hard pairs that the weights were not fitted to.
NEEDED: dict[Standing, float] = {"announced": -2.0, "agreed": -0.75, "open": 2.5, "doubtful": 3.0}


def replaces(old: str, new: str) -> bool:
    standing = standing_of(old, new)
    if standing == "shut":
        return False
    weights = _weights()
    return sum(weights.get(feature, 0) for feature in features_of(old, new)) > NEEDED[standing]


@cache
def _weights() -> dict[str, float]:
    try:
        lines = WEIGHTS.read_text("utf-8").splitlines()
    except OSError as error:
        raise StorageError(f"Cannot read {WEIGHTS}: {error.strerror}. Install memlore again.") from error
    return {feature: float(weight) for weight, _, feature in (line.partition("\t") for line in lines)}
