"""Keep a list of hits free of repeats, and keep one long message or the daily summaries from filling it."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from memlore.entry import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, DAILY
from memlore.markdown.tables import is_table_row
from memlore.search.evidence import Evidence
from memlore.search.ranking import Ranked
from memlore.text.words import content_words, plain_form

# A captured text with this share of its words in a better hit says the same.
_COPY_SHARE = 0.85
# Daily summaries touch on everything, so only one of this many hits is one, while there is anything else.
_HITS_PER_SUMMARY = 4
# Further pieces of one entry give way to other hits that are at most this far behind, which halves a score's odds.
_PIECES_PER_ENTRY, _ABOUT_AS_GOOD = 2, 3.0

_Shown = tuple[frozenset[str], str | None]
"""A hit's words, and its speaker."""


def without_duplicates(ranked: Sequence[Ranked], evidence: Evidence) -> Iterator[Ranked]:
    """Yield the hits without further pieces of one record, and without captured texts that repeat a better hit.

    A curated entry is never dropped as a near copy, since its opposite has the same words.
    """
    return _with_extra_pieces_later(_without_repeats(ranked, evidence))


def _with_extra_pieces_later(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Let other hits go before a long message's further pieces, which would otherwise take every place."""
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
    query_words = set(evidence.query.words)
    seen: set[str] = set()
    covered: dict[str, float] = {}
    by_word: dict[str, list[_Shown]] = defaultdict(list)
    shown, summaries, postponed = 0, 0, []
    for item in ranked:
        row, words = item.row, content_words(item.row.text)
        if row.role not in (CONVERSATIONS, DAILY):
            text = plain_form(row.text)
            # A table's rows are different things, so each stays that has as much of the query as the best.
            is_own = is_table_row(row.text) and text not in seen and evidence.coverage(row) >= covered.get(row.id, 0.0)
            covered.setdefault(row.id, evidence.coverage(row) or 1.0)
            if (row.id in seen and not is_own) or (text in seen and (row.role == ARCHIVE or row.scope == "team")):
                continue
            seen |= {row.id, text}
        if row.role == DAILY and summaries * _HITS_PER_SUMMARY > shown:
            postponed.append(item)
            continue
        earlier = (
            other for other, speaker in _possible_originals(words, by_word) if speaker == row.speaker or speaker is None
        )
        if row.role not in CAPTURED_ROLES or not any(_repeats(words, other, query_words) for other in earlier):
            for word in words:
                by_word[word].append((words, row.speaker))
            shown += 1
            summaries += row.role == DAILY
            yield item
    yield from postponed


def _possible_originals(words: frozenset[str], by_word: Mapping[str, Sequence[_Shown]]) -> Iterator[_Shown]:
    """Yield the earlier hits that `words` may repeat. A copy adds few words, so they have one of its rarest."""
    rarest = sorted((by_word.get(word, ()) for word in words), key=len)
    yield from chain(*rarest[: int((1 - _COPY_SHARE) * len(words)) + 1])


def _repeats(words: frozenset[str], other: frozenset[str], query_words: set[str]) -> bool:
    """Whether `words` adds next to nothing to `other`: few words, no number and no word of the query."""
    new = words - other
    if not words or len(new) > (1 - _COPY_SHARE) * len(words) or len(words) * 4 < len(other):
        return False
    return query_words.isdisjoint(new) and not any(word[0].isdecimal() for word in new)
