"""Which writing systems a model knows, and whether a text is written in them."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

# English BERT has 488 Han tokens and under 100 for each other foreign script; the multilingual preset has over 700
# for every script that it was trained on.
_TOKENS_OF_A_KNOWN_SCRIPT = 600
# A Han, kana or Hangul character says about as much as three Latin letters.
_WIDE_LETTER_WEIGHT = 3


def known_scripts(vocabulary: Iterable[str]) -> list[str]:
    """The scripts that a tokenizer's vocabulary has real words for, not only a few stray letters."""
    counts = Counter(script for token in vocabulary for script in set(map(_script, filter(str.isalpha, token))))
    return sorted({"LATIN"} | {script for script, count in counts.items() if count >= _TOKENS_OF_A_KNOWN_SCRIPT})


def is_readable(text: str, scripts: Collection[str]) -> bool:
    """False when most of the text is in other scripts: its vector would be near every other such text's."""
    if text.isascii():
        return True
    balance = 0
    for letter, count in Counter(filter(str.isalpha, unicodedata.normalize("NFKC", text))).items():
        weight = count * (_WIDE_LETTER_WEIGHT if unicodedata.east_asian_width(letter) == "W" else 1)
        balance += weight if _script(letter) in scripts else -weight
    return balance >= 0


@cache
def _script(letter: str) -> str:
    # Python has no script property, but a letter's name starts with its script: "CJK UNIFIED IDEOGRAPH-4E2D".
    return unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]
