"""Keep a list of hits free of noise and of repeats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from memlore.files.layouts import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, DAILY
from memlore.recall.evidence import Evidence
from memlore.recall.ranking import Ranked
from memlore.text.words import content_words, plain_form

# With this share of a query's words in one entry, memory has something on the subject.
_TELLING_COVERAGE = 0.34
# Without it, a cosine must be this far along the way from that of unrelated texts to 1. In a store of 25 facts that
# let 24 of 25 rewordings through and 3 of 25 foreign queries. The best of more rows is higher by chance alone.
_TELLING_MEANING, _PER_E_FOLD_ROWS = 0.275, 0.01
# Once there is something, a lesser hit may be this much further off.
_TOLERANCE = 0.07
# A captured text with this share of its words in a better hit says the same.
_COPY_SHARE = 0.85


def without_noise(ranked: Sequence[Ranked], evidence: Evidence) -> list[Ranked]:
    """Every text has nearest neighbours, so a hit by meaning alone has to be clearly nearer than chance."""
    vectors = evidence.vectors
    if vectors is None:
        return list(ranked)
    bar = _TELLING_MEANING + _PER_E_FOLD_ROWS * math.log(max(vectors.count, 1))

    def nearness(item: Ranked) -> float:
        return (vectors.cosines.get(item.row.key, 0.0) - vectors.unrelated) / (1 - vectors.unrelated)

    def is_telling(item: Ranked) -> bool:
        signals = item.signals
        by_words = signals.neighbours >= _TELLING_COVERAGE and signals.keyword > 0
        return by_words or signals.literal > 0 or signals.date == 1 or signals.graph > 0.5 or nearness(item) >= bar

    def has_reason(item: Ranked) -> bool:
        signals = item.signals
        return bool(signals.neighbours or signals.graph or signals.reply or signals.literal or signals.date == 1)

    if not any(map(is_telling, ranked)):
        return []
    return [item for item in ranked if has_reason(item) or nearness(item) >= bar - _TOLERANCE]


def varied(ranked: Sequence[Ranked], evidence: Evidence) -> Iterator[Ranked]:
    """In order, without further pieces of one record and without captured texts that repeat a better hit.

    What someone kept is never taken for a near copy, since opposites have the same words.
    """
    asked = set(evidence.query.words)
    seen: set[str] = set()
    said: list[tuple[frozenset[str], str | None]] = []
    for item in ranked:
        row, words = item.row, content_words(item.row.text)
        if row.role not in (CONVERSATIONS, DAILY):
            text = plain_form(row.text)
            if row.id in seen or (text in seen and (row.role == ARCHIVE or row.scope == "team")):
                continue
            seen |= {row.id, text}
        earlier = (other for other, speaker in said if speaker == row.speaker or speaker is None)
        if row.role not in CAPTURED_ROLES or not any(_repeats(words, other, asked) for other in earlier):
            said.append((words, row.speaker))
            yield item


def _repeats(words: frozenset[str], other: frozenset[str], asked: set[str]) -> bool:
    new = words - other
    if not words or len(new) > (1 - _COPY_SHARE) * len(words) or len(words) * 4 < len(other):
        return False
    return asked.isdisjoint(new) and not any(word[0].isdecimal() for word in new)
