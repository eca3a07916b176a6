"""Keep a list of hits free of noise and of repeats."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from memlore.entry import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, DAILY
from memlore.search.evidence import Evidence
from memlore.search.ranking import Ranked
from memlore.text.words import content_words, plain_form

# With this share of a query's words in one entry, memory has something on the subject.
_TELLING_COVERAGE = 0.5
# Without it, a cosine must be far enough along the way from that of unrelated texts to 1, and shared words help. The
# best of more rows is higher by chance alone: foreign queries reached 0.30 among 17 rows and 0.46 among 1,800.
_BAR_AT_ONE_ROW, _BAR_PER_E_FOLD, _HIGHEST_BAR = 0.22, 0.03, 0.5
_COVERAGE_HELP = 0.3
# Once there is something, a lesser hit may be this much further off.
_TOLERANCE = 0.07
# A captured text with this share of its words in a better hit says the same.
_COPY_SHARE = 0.85
# Daily summaries touch on everything, so only one of this many hits is one, while there is anything else.
_HITS_PER_SUMMARY = 4
# Further pieces of one entry give way to other hits that are at most this far behind, which halves a score's odds.
_PIECES_PER_ENTRY, _ABOUT_AS_GOOD = 2, 3.0

_Said = tuple[frozenset[str], str | None]
"""A hit's words, and its speaker."""


def without_noise(ranked: Sequence[Ranked], evidence: Evidence) -> list[Ranked]:
    """Every text has nearest neighbours, so a hit by meaning alone has to be clearly nearer than chance."""
    vectors = evidence.vectors
    if vectors is None:
        return list(ranked)
    bar = min(_BAR_AT_ONE_ROW + _BAR_PER_E_FOLD * math.log(max(vectors.count, 1)), _HIGHEST_BAR)

    def nearness(item: Ranked) -> float:
        return (vectors.cosines.get(item.row.key, 0.0) - vectors.unrelated) / (1 - vectors.unrelated)

    def is_telling(item: Ranked) -> bool:
        signals = item.signals
        coverage = evidence.coverage(item.row)
        if coverage >= _TELLING_COVERAGE or (coverage and item.row.key in evidence.unread):
            return True
        by_meaning = nearness(item) + _COVERAGE_HELP * coverage >= bar
        return by_meaning or signals.literal > 0 or signals.date == 1 or signals.graph > 0.5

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
    return _spread(_without_repeats(ranked, evidence))


def _spread(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """One long message has the query's words in many pieces, and would take every place."""
    pieces: Counter[str] = Counter()
    waiting: deque[Ranked] = deque()
    for item in ranked:
        while waiting and waiting[0].total - item.total > _ABOUT_AS_GOOD:
            yield waiting.popleft()
        pieces[item.row.id] += 1
        if pieces[item.row.id] > _PIECES_PER_ENTRY:
            waiting.append(item)
        else:
            yield item
    yield from waiting


def _without_repeats(ranked: Sequence[Ranked], evidence: Evidence) -> Iterator[Ranked]:
    asked = set(evidence.query.words)
    seen: set[str] = set()
    said: dict[str, list[_Said]] = defaultdict(list)
    shown, summaries, put_off = 0, 0, []
    for item in ranked:
        row, words = item.row, content_words(item.row.text)
        if row.role not in (CONVERSATIONS, DAILY):
            text = plain_form(row.text)
            if row.id in seen or (text in seen and (row.role == ARCHIVE or row.scope == "team")):
                continue
            seen |= {row.id, text}
        if row.role == DAILY and summaries * _HITS_PER_SUMMARY > shown:
            put_off.append(item)
            continue
        earlier = (other for other, speaker in _likely(words, said) if speaker == row.speaker or speaker is None)
        if row.role not in CAPTURED_ROLES or not any(_repeats(words, other, asked) for other in earlier):
            for word in words:
                said[word].append((words, row.speaker))
            shown += 1
            summaries += row.role == DAILY
            yield item
    yield from put_off


def _likely(words: frozenset[str], said: Mapping[str, Sequence[_Said]]) -> Iterator[_Said]:
    """A copy adds few words, so what it repeats has one of its rarest. That spares comparing every pair of hits."""
    rarest = sorted((said.get(word, ()) for word in words), key=len)
    yield from chain(*rarest[: int((1 - _COPY_SHARE) * len(words)) + 1])


def _repeats(words: frozenset[str], other: frozenset[str], asked: set[str]) -> bool:
    new = words - other
    if not words or len(new) > (1 - _COPY_SHARE) * len(words) or len(words) * 4 < len(other):
        return False
    return asked.isdisjoint(new) and not any(word[0].isdecimal() for word in new)
