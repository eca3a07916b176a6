"""A logistic regression that tells what kind of statement a text is, and the features that it sees.

`benchmarks/judge/train.py` makes its weights. Run it again after a change to a feature or a cue table.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from math import exp

from memlore.errors import StorageError
from memlore.personal.judge import intent_cues, scope_cues, stance_cues
from memlore.personal.judge.sentences import Sentence
from memlore.personal.phrases import Phrases, has_han, is_han

CUE = "cue:"

_CUES = {
    name: table
    for module in (intent_cues, scope_cues, stance_cues)
    for name, table in vars(module).items()
    if isinstance(table, Phrases)
}
# A word's start stands in for its stem, and its end for its part of speech.
_STEM, _ENDING = 5, 3

KINDS = ("procedure", "profile", "ask", "task", "once", "repository", "question", "remark")

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.bin")
"""Records in the order of their keys: a feature's key, then one signed byte for each kind. It needs no parsing."""
UNITS = 24
"""A stored weight is this many times the real one, which leaves room for weights up to 5."""

_KEY_BYTES = 4
_RECORD_BYTES = _KEY_BYTES + len(KINDS)
# The largest prime that fits a key. A remainder is hash enough, and loads no library.
_PRIME = 2**32 - 5


def features_of(statement: Sentence) -> set[str]:
    """Words or Chinese characters, their pairs, the statement's shape, and the cue tables that it has a phrase of."""
    form = statement.form
    chinese = has_han(form)
    tokens = [token for word in form.split() for token in _tokens(word)]
    # Two Chinese characters make about one word.
    length = len(tokens) // 2 if chinese else len(tokens)
    found = {f"chinese:{chinese}", f"length:{length.bit_length()}", f"asks:{statement.asks}"}
    found.update(tokens, map(" ".join, pairwise(tokens)))
    found.update((f"first:{tokens[1]}", f"first:{' '.join(tokens[1:3])}", f"last:{tokens[-2]}"))
    found.update(f"stem:{token[:_STEM]}" for token in tokens if len(token) >= _STEM)
    found.update(f"ending:{token[-_ENDING:]}" for token in tokens if len(token) > _STEM)
    for name, table in _CUES.items():
        if (at := table.find(form)) >= 0:
            found.add(CUE + name)
            if at <= len(" ,"):
                found.add(f"opens:{name}")
    return found


def chances_of(features: Iterable[str], weights: bytes) -> dict[str, float]:
    """The probability of each kind."""
    signed = memoryview(weights).cast("b")
    places = [at for feature in features if (at := _find(key_of(feature), weights)) >= 0]
    scores = [sum(signed[at + kind] for at in places) for kind in range(len(KINDS))]
    odds = [exp((score - max(scores)) / UNITS) for score in scores]
    return {kind: each / sum(odds) for kind, each in zip(KINDS, odds, strict=True)}


def key_of(feature: str) -> bytes:
    """Return a feature's key in the weights file."""
    return (int.from_bytes(feature.encode(errors="replace")) % _PRIME).to_bytes(_KEY_BYTES)


@cache
def shipped_weights() -> bytes:
    try:
        with open(WEIGHTS, "rb") as file:
            return file.read()
    except OSError as error:
        raise StorageError(f"Cannot read {WEIGHTS}: {error.strerror}. Install memlore again.") from error


def _tokens(word: str) -> list[str]:
    if is_han(word[0]):
        return list(word)
    # Paths, addresses and file names differ every time, and all point at one thing.
    return ["<name>" if "." in word[1:-1] or word.count("/") > 1 or "_" in word or word[0] in "@#" else word]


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
