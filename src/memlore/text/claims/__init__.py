"""Whether a new fact takes the place of an old one. A wrong yes is far worse than a miss, so doubt keeps both."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from memlore.text.claims import words
from memlore.text.claims.model import replaces
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import tokens_of, word_set
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import overlap, plain_form

Relation = Literal["replaces", "similar", "unrelated"]

# A longer text says more than one thing, and replacing it would lose the rest.
_LONGEST_FACT = 300
_LONGEST_NEWS = 600
# From this overlap of words, two facts usually speak of the same thing.
_SIMILAR = 0.6
# Reading a text closely takes a third of a millisecond.
_READ_CLOSELY = 80
_NUMBERED = re.compile(r"([a-z]+) #?(\d+) (?:[a-z]+s|has|is)\b.*\d")
_WORD_START = re.compile(r"(?<![a-z0-9])(?:[a-z0-9]{4}|[a-z0-9]{2,3}\b)|[\u3400-\u9fff]", re.ASCII)


def relation(old: str, new: str) -> Relation:
    """How the text `new` bears on the earlier text `old`."""
    is_short = len(old) <= _LONGEST_FACT and len(new) <= _LONGEST_NEWS
    if is_short and plain_form(old) != plain_form(new) and not _are_numbered_apart(old, new) and replaces(old, new):
        return "replaces"
    return "similar" if overlap(old, new) >= _SIMILAR else "unrelated"


def _are_numbered_apart(old: str, new: str) -> bool:
    """Whether the texts open with one word and two numbers, as "Service 1" and "Service 7" do."""
    first, second = _NUMBERED.match(old.casefold()), _NUMBERED.match(new.casefold())
    return bool(first and second and first[1] == second[1] and first[2] != second[2])


def replaced_among(olds: Sequence[str], new: str) -> list[int]:
    """The positions of the texts that `new` replaces. Only those that share most words with it are read closely."""
    if len(new) > _LONGEST_NEWS:
        return []
    short = [position for position, old in enumerate(olds) if len(old) <= _LONGEST_FACT]
    if len(short) > _READ_CLOSELY:
        wanted = _word_starts(new)
        starts = {position: _word_starts(olds[position]) for position in short}
        counts = Counter(start for found in starts.values() for start in found & wanted)
        # A word that few facts have says most about the subject.
        shares = {
            n: sum(counts[start] ** -0.5 for start in found & wanted) / (2 + len(found)) for n, found in starts.items()
        }
        short = sorted(heapq.nlargest(_READ_CLOSELY, short, shares.__getitem__))
    return [position for position in short if relation(olds[position], new) == "replaces"]


def names_a_case(heading: str, text: str) -> bool:
    """Whether `heading` names a case, such as staging or Android, that `text` does not."""
    cases = keys_of(tokens_of(heading)) & word_set(words.QUALIFIERS)
    return not cases <= keys_of(tokens_of(text))


def _word_starts(text: str) -> frozenset[str]:
    """Cheap stems: the first letters of each word, and each character of Chinese."""
    return frozenset(_WORD_START.findall(text.lower())) - STOP_WORDS
