"""Keep a list of hits free of repeats, and keep one long message or the daily summaries from filling it."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from memlore.entry import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, DAILY, FINDINGS, LESSONS
from memlore.index.queries import Row
from memlore.markdown.tables import is_table_row
from memlore.search.evidence import Evidence
from memlore.search.ranking import Ranked, lifted
from memlore.search.reversals import Clock
from memlore.text.words import STOP_WORDS, content_words, plain_form

# A captured text with this share of its words in a better hit says the same.
_COPY_SHARE = 0.85
# Daily summaries touch on everything, so only one of this many hits is one, while there is anything else.
_HITS_PER_SUMMARY = 4
# Further pieces of one entry give way to other hits that are at most this far behind, which halves a score's odds.
_PIECES_PER_ENTRY, _ABOUT_AS_GOOD = 2, 3.0

_FORMS = (CONVERSATIONS, FINDINGS, DAILY, LESSONS)
# Two forms of one text share this much of their words. A much longer text also says other things.
_OF_SHORTER_FORM, _OF_LONGER_FORM = 0.7, 0.4
# Two messages need to share more, as a plan does with its file. Short ones may differ in the word that matters.
_OF_SAME_FORM, _LONG_TEXT = 0.8, 20

_Shown = tuple[frozenset[str], Row]
"""A hit's words, and its row."""


def without_duplicates(ranked: Sequence[Ranked], evidence: Evidence, clock: Clock) -> Iterator[Ranked]:
    """Yield the hits without further pieces of one record, and without captured texts that repeat a better hit.

    A curated entry is never dropped as a near copy, since its opposite has the same words.
    """
    query_words = set(evidence.query.words) - STOP_WORDS
    return _with_extra_pieces_later(_without_repeats(_in_one_form(ranked, query_words, clock), evidence, query_words))


def _in_one_form(ranked: Sequence[Ranked], query_words: set[str], clock: Clock) -> Iterator[Ranked]:
    """Yield once what a day left in several forms, such as message, commit, finding and summary.

    The latest form that matches well takes the place of the best match. That is the finding where there is one, since
    it is written at the end of its turn, and the changed text where one was changed. A summary only stands alone,
    and a lesson says it better than a finding.
    """
    of_day: dict[str | None, list[Ranked]] = defaultdict(list)
    for item in ranked:
        if item.row.role in _FORMS and item.row.date:
            of_day[item.row.date].append(item)
    used: set[int] = set()

    def forms_of(row: Row) -> list[Ranked]:
        others = of_day[row.date] if row.role in _FORMS else ()
        return [other for other in others if other.row.number not in used and _is_form_of(other.row, row, query_words)]

    def supersedes(row: Row, other: Row) -> bool:
        if row.is_undone != other.is_undone:
            return not row.is_undone
        if {row.role, other.role} == {LESSONS, FINDINGS}:
            return row.role == LESSONS
        return row.role != DAILY and (other.role == DAILY or clock.is_later(row, other))

    for item in (item for item in ranked if item.row.number not in used):
        best, forms = item, forms_of(item.row)
        for other in forms:
            if item.total - other.total <= _ABOUT_AS_GOOD and supersedes(other.row, best.row):
                best = other
        used.update((item.row.number, best.row.number))
        forms += forms_of(best.row) if best is not item else []
        used.update(other.row.number for other in forms if not supersedes(other.row, best.row))
        yield lifted(best, item.total)


def _is_form_of(row: Row, other: Row, query_words: set[str]) -> bool:
    """Whether two texts of one day say the same."""
    ours, theirs = content_words(row.text), content_words(other.text)
    fewer, more = sorted((len(ours), len(theirs)))
    shared = len(ours & theirs)
    if row.id == other.id or shared < max(_OF_SHORTER_FORM * fewer, _OF_LONGER_FORM * more, 1):
        return False
    if row.role != other.role and row.session == other.session:
        return True
    is_one_form = (row.role, row.origin == "file") == (other.role, other.origin == "file")
    if is_one_form and (fewer < _LONG_TEXT or shared < _OF_SAME_FORM * fewer or row.speaker != other.speaker):
        return False
    other_numbers = all(any(word[0].isdecimal() for word in own) for own in (ours - theirs, theirs - ours))
    return not other_numbers and query_words.isdisjoint(ours - theirs)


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


def _without_repeats(ranked: Iterable[Ranked], evidence: Evidence, query_words: set[str]) -> Iterator[Ranked]:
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
        earlier = (theirs for theirs, other in _possible_originals(words, by_word) if _may_stand_for(other, row))
        if row.role not in CAPTURED_ROLES or not any(_repeats(words, other, query_words) for other in earlier):
            # What was taken back stands in for no other text.
            for word in () if row.is_undone else words:
                by_word[word].append((words, row))
            shown += 1
            summaries += row.role == DAILY
            yield item
    yield from postponed


def _may_stand_for(shown: Row, row: Row) -> bool:
    """Whether `row` can be left out as a repeat of `shown`. In a session's summary, a lesson would be lost."""
    return shown.speaker in (None, row.speaker) and (shown.role, row.role) != (DAILY, LESSONS)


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
