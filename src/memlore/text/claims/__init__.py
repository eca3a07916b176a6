"""Whether a new fact takes the place of an old one. A wrong yes is far worse than a miss, so doubt keeps both."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from memlore.text.claims import words
from memlore.text.claims.certain import is_a_swap, leaves_it_true
from memlore.text.claims.reading import claims_of
from memlore.text.claims.regression import replaces
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import tokens_of, word_set
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import overlap, plain_form

Relation = Literal["replaces", "similar", "unrelated"]
Weigh = Callable[[Sequence[str], str], Sequence[float | None] | None]
"""The change model: for each old text, the log-odds that the new one replaces it. None when it is not at hand."""

# A longer text says more than one thing, and replacing it would lose the rest.
_LONGEST_FACT = 300
_LONGEST_NEWS = 600
# From this overlap of words, two facts usually speak of the same thing.
_SIMILAR = 0.6
# Reading a text closely takes a third of a millisecond.
_READ_CLOSELY = 80
# The model takes a hundred times as long. Among 500 facts, the changed one is in the nearest five 19 times in 20.
_WEIGHED = 5
# Of the labelled changes, 98 in 100 share this much.
_LEAST_SHARED = 0.1
# The log-odds that the model must give with none, one or both of two other signs: the rules see a change, and the new
# text announces one. They let through 5 of the 1,100 look-alikes in `benchmarks/claims/thresholds.txt`.
_NEEDED = (3.5, 1.5, -2.5)
_LIKELY = 0.0
_NUMBERED = re.compile(r"([a-z]+) #?(\d+) (?:[a-z]+s|has|is)\b.*\d")
_WORD_START = re.compile(r"(?<![a-z0-9])(?:[a-z0-9]{4}|[a-z0-9]{2,3}\b)|[\u3400-\u9fff]", re.ASCII)


class Changes(NamedTuple):
    """The positions of the texts that a new one replaces, and of those that it may."""

    sure: list[int]
    likely: list[int]


def relation(old: str, new: str) -> Relation:
    """How the text `new` bears on the earlier text `old`, by the rules."""
    if _may_replace(old, new) and not _are_numbered_apart(old, new) and _rules_see_a_change(old, new):
        return "replaces"
    return "similar" if overlap(old, new) >= _SIMILAR else "unrelated"


def changes_among(olds: Sequence[str], new: str, weigh: Weigh | None = None) -> Changes:
    """Which of `olds` the text `new` replaces. The rules decide where `weigh` is absent, fails or is not asked."""
    nearest = _nearest(olds, new)
    chosen = [n for n in nearest[:_WEIGHED] if _shared_part(olds[n], new) >= _LEAST_SHARED]
    scores = weigh([olds[n] for n in chosen], new) if weigh else None
    if scores is not None:
        nearest = nearest[:_WEIGHED]
    weighed = {n: score for n, score in zip(chosen, scores or (), strict=False) if score is not None}

    sure = sorted(n for n in nearest if _is_sure(olds[n], new, weighed.get(n)))
    rest = (n for n in weighed if n not in sure)
    return Changes(sure, [n for n in rest if weighed[n] > _LIKELY or relation(olds[n], new) == "replaces"])


def announces(text: str) -> bool:
    """Whether the text says that something has changed, as with "now" or "moved to"."""
    return any(claim.announces for claim in claims_of(text))


def _rules_see_a_change(old: str, new: str) -> bool:
    return (replaces(old, new) or (announces(new) and is_a_swap(old, new))) and not leaves_it_true(old, new)


def _is_sure(old: str, new: str, score: float | None) -> bool:
    by_rules = relation(old, new) == "replaces"
    if score is None or (by_rules and is_a_swap(old, new)):
        return by_rules
    return score > _NEEDED[by_rules + announces(new)] and not leaves_it_true(old, new)


def _may_replace(old: str, new: str) -> bool:
    return len(old) <= _LONGEST_FACT and len(new) <= _LONGEST_NEWS and plain_form(old) != plain_form(new)


def _are_numbered_apart(old: str, new: str) -> bool:
    """Whether the texts open with one word and two numbers, as "Service 1" and "Service 7" do."""
    first, second = _NUMBERED.match(old.casefold()), _NUMBERED.match(new.casefold())
    return bool(first and second and first[1] == second[1] and first[2] != second[2])


def _nearest(olds: Sequence[str], new: str) -> list[int]:
    """The positions of the texts that are worth a close reading, those that share most words with `new` first."""
    wanted = _word_starts(new)
    starts = {position: _word_starts(old) for position, old in enumerate(olds) if _may_replace(old, new)}
    counts = Counter(start for found in starts.values() for start in found & wanted)
    # A word that few facts have says most about the subject.
    shares = {
        n: sum(counts[start] ** -0.5 for start in found & wanted) / (2 + len(found)) for n, found in starts.items()
    }
    return heapq.nlargest(_READ_CLOSELY, shares, shares.__getitem__)


def _shared_part(old: str, new: str) -> float:
    ours, theirs = _word_starts(old), _word_starts(new)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def names_a_case(heading: str, text: str) -> bool:
    """Whether `heading` names a case, such as staging or Android, that `text` does not."""
    cases = keys_of(tokens_of(heading)) & word_set(words.QUALIFIERS)
    return not cases <= keys_of(tokens_of(text))


@lru_cache(maxsize=8192)
def _word_starts(text: str) -> frozenset[str]:
    """Cheap stems: the first letters of each word, and each character of Chinese."""
    return frozenset(_WORD_START.findall(text.lower())) - STOP_WORDS
