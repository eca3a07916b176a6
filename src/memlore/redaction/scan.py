"""What every finder shares: a prepared view of the text, and cheap ways to look through it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memlore.redaction import patterns

MARK = "[REDACTED]"

DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")

SMALL_LETTERS = "abcdefghijklmnopqrstuvwxyz"
NUMERALS = "0123456789"

_LONGEST_RUN = 64

Span = tuple[int, int, str]
"""Start, end and kind of something to remove."""


class View(NamedTuple):
    """One text in three forms with the same offsets, and the cues that it holds."""

    text: str
    # One byte per character, "?" outside ASCII: `bytes.translate` classifies it far faster than a pattern can.
    narrow: bytes
    lower: str
    cues: frozenset[str]


def view_of(text: str) -> View:
    narrow = text.encode("ascii", "replace")
    lower = narrow.lower()
    # Looking each word up once is several times faster than reading the text for each cue.
    words = set(_without_encoded(lower).translate(_ONLY_LETTERS).split())
    return View(text, narrow, lower.decode(), frozenset().union(*filter(None, map(_cues_in, words))))


def cue_of(name: str) -> str:
    """The cue of a name in ASCII: its longest word."""
    return max(name.encode().translate(_ONLY_LETTERS).split(), key=len).decode()


@lru_cache(maxsize=1 << 15)
def _cues_in(word: bytes) -> tuple[str, ...]:
    text, cues = word.decode(), _cues_by_head()
    return tuple(
        cue
        for at in range(len(text) - 1)
        for cue in cues.get(text[at : at + 2], ())
        if text.startswith(cue, at) and not text.startswith(patterns.TEST_WORDS, at)
    )


@cache
def _cues_by_head() -> dict[str, list[str]]:
    """Every cue, by its first two letters."""
    spelled = (cue_of(name) for _, _, names in patterns.SPELLED_NAMES for name in names if name.isascii())
    cues: dict[str, list[str]] = {}
    for cue in {*patterns.NEARBY_CUES, *patterns.NAME_CUES, *spelled, *filter(str.isalpha, patterns.IN_CONTEXT)}:
        cues.setdefault(cue[:2], []).append(cue)
    return cues


def _without_encoded(lower: bytes) -> bytes:
    """The text without the inside of long runs of Base64, whose letters spell every cue by chance."""
    if len(lower) < len(_ENCODED_RUN):
        return lower
    find = (lower.translate(_ENCODED_SHAPE) + b" ").find
    pieces, done = [], 0
    while (start := find(_ENCODED_RUN, done)) >= 0:
        pieces.append(lower[done : start + _LONGEST_RUN])
        done = find(b" ", start) - _LONGEST_RUN
    return b" ".join((*pieces, lower[done:]))


def shape_table(classes: dict[str, str]) -> bytes:
    """A table for `bytes.translate` that turns the characters of each class into its key, and others into spaces."""
    table = bytearray(b" " * 256)
    for sign, characters in classes.items():
        for byte in characters.encode():
            table[byte] = ord(sign)
    return bytes(table)


_ONLY_LETTERS = shape_table({letter: letter for letter in SMALL_LETTERS})
_ENCODED_SHAPE = shape_table({"e": SMALL_LETTERS + NUMERALS + "+/"})
_ENCODED_RUN = b"e" * 256


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use. ASCII classes make Chinese text beside a key count as a word boundary."""
    return re.compile(pattern, re.ASCII)


def positions(text: str, cue: str) -> Iterator[int]:
    """Each offset at which `cue` is in `text`."""
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + len(cue))


def run_before(text: str, end: int, characters: str) -> str:
    """The run of `characters` that ends at `end`, or the last `_LONGEST_RUN` of them."""
    start = max(0, end - _LONGEST_RUN)
    start += len(text[start:end].rstrip(characters))
    # In escaped text, the "n" of a line break is no part of the word after it.
    if start and text[start - 1 : start + 1] in ("\\n", "\\r", "\\t"):
        start += 1
    return text[start:end]
