"""A logistic regression that tells what kind of statement a text is. `benchmarks/judge/train.py` makes its weights."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from math import exp

from memlore.errors import StorageError

KINDS = ("procedure", "profile", "ask", "task", "once", "repository", "question", "remark")

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.bin")
"""Records in the order of their keys: a feature's key, then one signed byte for each kind. It needs no parsing."""
UNITS = 24
"""A stored weight is this many times the real one, which leaves room for weights up to 5."""

_KEY_BYTES = 4
_RECORD_BYTES = _KEY_BYTES + len(KINDS)
# The largest prime that fits a key. A remainder is hash enough, and loads no library.
_PRIME = 2**32 - 5


def key_of(feature: str) -> bytes:
    return (int.from_bytes(feature.encode(errors="replace")) % _PRIME).to_bytes(_KEY_BYTES)


def chances_of(features: Iterable[str], weights: bytes) -> dict[str, float]:
    """The probability of each kind."""
    signed = memoryview(weights).cast("b")
    places = [at for feature in features if (at := _find(key_of(feature), weights)) >= 0]
    scores = [sum(signed[at + kind] for at in places) for kind in range(len(KINDS))]
    odds = [exp((score - max(scores)) / UNITS) for score in scores]
    return {kind: each / sum(odds) for kind, each in zip(KINDS, odds, strict=True)}


@cache
def shipped_weights() -> bytes:
    try:
        with open(WEIGHTS, "rb") as file:
            return file.read()
    except OSError as error:
        raise StorageError(f"Cannot read {WEIGHTS}: {error.strerror}. Install memlore again.") from error


def _find(key: bytes, weights: bytes) -> int:
    """Where the weights for `key` start, or -1."""
    low, high = 0, len(weights) // _RECORD_BYTES
    while low < high:
        middle = (low + high) // 2
        at = middle * _RECORD_BYTES
        found = weights[at : at + _KEY_BYTES]
        if found == key:
            return at + _KEY_BYTES
        low, high = (middle + 1, high) if found < key else (low, middle)
    return -1
