"""What every finder shares: a prepared view of the text, and cheap ways to look through it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MARK = "[REDACTED]"

DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")

_LONGEST_RUN = 64

Span = tuple[int, int, str]
"""Start, end and kind of something to remove."""


class View(NamedTuple):
    """One text in three forms with the same offsets."""

    text: str
    # One byte per character, "?" outside ASCII: `bytes.translate` classifies it far faster than a pattern can.
    narrow: bytes
    lower: str


def view_of(text: str) -> View:
    narrow = text.encode("ascii", "replace")
    return View(text, narrow, narrow.lower().decode())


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
