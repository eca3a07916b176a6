"""The one ranking function: a weighted sum of named signals."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from operator import mul
from typing import NamedTuple

from memlore.entry import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, DAILY, DOCUMENTS, FINDINGS, LESSONS
from memlore.index.queries import Row
from memlore.search.evidence import Evidence
from memlore.search.query import LiteralMatcher
from memlore.text.words import STOP_WORDS, split_terms

# How likely a row is to hold an answer at all, as log odds against an agent's passing remark. Fitted with the weights.
_SUBSTANCE_BY_ROLE = {FINDINGS: 1.3, LESSONS: 1.6, DAILY: 1.6, DOCUMENTS: 1.3, ARCHIVE: 1.3}
_SAID_BY_USER = 0.85
_CLOSES_A_TURN = 0.85
_ACTION = -1.1
_LATER_PIECE = -1.25
_QUESTION = -0.6
# Below this length a message has less to say the shorter it is.
_FULL_LENGTH = 200

# The rows before and after a message that count as its surroundings: the nearest, and a wider range.
_NEAR, _WIDE = (2, 1), (12, 4)
# The share of a word's weight that it loses when it is only in the wider range.
_NEAR_SHARE = 0.6
# The weight of a session's BM25, which runs from 0 to 1. It is added to its best row's match, which runs to about 6.
_SESSION_BM25 = 1.0
# People tell of a thing some days after it happened, and seldom before.
_HALVED_DAYS_AFTER, _HALVED_DAYS_BEFORE = 5, 2
# A turn's final answer may be about more than its request, so it gets less than the direct answer to a question.
_FINAL_ANSWER_SHARE = 0.6

# The total at which a score is 0.5, and the step that doubles its odds. They only shape the number shown.
_MIDPOINT = 6.0
_STEP = 3.0


class Signals(NamedTuple):
    """What speaks for or against one row as an answer. `--explain` shows these names."""

    keyword: float
    """The row's BM25, and the share of the query that it covers."""
    vector: float
    neighbours: float
    """The share of the query that the messages around the row cover."""
    reply: float
    """How well the question or request matches that the row answers."""
    session: float
    """How well the session matches, as a whole and at its best."""
    speaker: float
    """The query names who said it."""
    date: float
    """It is from the days that the query names, or near them."""
    substance: float
    """How likely this kind of text is to hold any answer."""
    literal: float
    """It holds the query as it was typed."""
    curated: float
    outdated: float
    reranker: float = 0.0
    later: float = 0.0
    """What it takes to pass an earlier text on the same subject that matches about as well."""


# Unless a comment says otherwise, fitted to chats and coding sessions at once; docs/benchmarks.md has the ablation.
_WEIGHTS = Signals(
    keyword=1.9,
    vector=0.85,
    # An answer seldom repeats the question's words, but the messages around it do.
    neighbours=2.8,
    reply=0.3,
    session=0.35,
    speaker=1.8,
    date=2.9,
    substance=1.25,
    # Chosen to beat any mix of the others, or `C#` could lose to a text about C++.
    literal=6.0,
    # Chosen so that what someone kept comes before the message that said the same.
    curated=3.0,
    # Chosen to put what no longer holds below what took its place, even when the query has its words.
    outdated=-8.0,
    # The cross-encoder's logit, with `--deep`. Alone it ranks worse than the rest together.
    reranker=0.35,
    later=1.0,
)


class Ranked(NamedTuple):
    """A row with its signals and their weighted sum."""

    row: Row
    signals: Signals
    total: float

    @property
    def score(self) -> float:
        return 1 / (1 + math.pow(2, (_MIDPOINT - self.total) / _STEP))

    @property
    def parts(self) -> dict[str, float]:
        """What each signal adds to the total."""
        parts = zip(Signals._fields, map(mul, _WEIGHTS, self.signals), strict=True)
        return {name: round(part, 2) for name, part in parts if round(part, 2)}


def rank(rows: Sequence[Row], evidence: Evidence) -> list[Ranked]:
    """Score `rows`, and return them best first."""
    reader = _SignalReader(rows, evidence)
    return best_first([scored(row, reader.signals(row)) for row in rows])


def related_first(ranked: Sequence[Ranked], evidence: Evidence) -> list[Ranked]:
    """Sort again for the mode `graph`, where a row's links count in place of the words around it."""
    links = evidence.graph
    return best_first(
        [scored(row, signals._replace(neighbours=links.get(row.number, 0.0))) for row, signals, _ in ranked]
    )


def scored(row: Row, signals: Signals) -> Ranked:
    """Return `row` with the weighted sum of its signals."""
    return Ranked(row, signals, sum(map(mul, _WEIGHTS, signals)))


def lifted(item: Ranked, total: float) -> Ranked:
    """Return `item` with the `total` of an earlier text whose place it takes."""
    return Ranked(item.row, item.signals._replace(later=item.signals.later + total - item.total), total)


def best_first(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Sort by total. Between equals the newer one wins."""
    return sorted(ranked, key=lambda item: (item.total, item.row.date or "", item.row.position), reverse=True)


class _SignalReader:
    """Works out the signals of one query's candidates. A row that is no message counts as a session by itself."""

    def __init__(self, rows: Sequence[Row], evidence: Evidence) -> None:
        self._evidence = evidence
        self._literal = LiteralMatcher(evidence.query)
        self._words = set(evidence.query.words) - STOP_WORDS
        self._is_named = cache(self._names)
        self._closeness = cache(self._closeness_of)
        self._measures = {row.number: evidence.measure(row) for row in rows}
        self._best: dict[int, float] = {}
        self._questions: dict[tuple[int, int], float] = {}
        for row in rows:
            if row.role == CONVERSATIONS:
                match = self._measures[row.number].match
                self._best[row.file] = max(self._best.get(row.file, 0.0), match)
                if "?" in (ending := row.text[-_FULL_LENGTH:]) or "？" in ending:
                    self._questions[row.file, row.position] = match
        weight = evidence.keywords.weight
        # Each term's rows in order, with an end that every bisection stops at.
        self._terms = [(term.weight / weight, [*sorted(term.numbers), math.inf]) for term in evidence.keywords.terms]

    def signals(self, row: Row) -> Signals:
        evidence = self._evidence
        bm25, coverage, meaning = measure = self._measures[row.number]
        if row.role == CONVERSATIONS:
            neighbours = self._around(row.number)
            session = self._best[row.file] + _SESSION_BM25 * evidence.sessions.get(row.file, 0.0)
        else:
            neighbours, session = coverage, measure.match + _SESSION_BM25 * bm25
        question = self._questions.get((row.file, row.position - 1), 0.0)
        return Signals(
            keyword=(bm25 + coverage) / 2,
            vector=meaning,
            neighbours=neighbours,
            reply=max(question, _FINAL_ANSWER_SHARE * evidence.requests.get(row.id, 0.0)),
            session=session,
            speaker=self._is_named(row.speaker),
            date=self._closeness(row.date) if evidence.periods else 0.0,
            substance=_substance(row, is_request_only=row.number in evidence.request_only),
            literal=self._literal.in_text(row.text) if coverage or not evidence.query.terms else 0.0,
            curated=row.role not in CAPTURED_ROLES and row.role != ARCHIVE,
            # As of an earlier day, a replaced fact is the one that held.
            outdated=bool(row.retired and not row.until),
        )

    def _around(self, number: int) -> float:
        """Return the share of the query that the messages around a row have."""
        # A conversation's rows are numbered in order, so no row has to be read for this.
        first_near, last_near = number - _NEAR[0], number + _NEAR[1]
        first, last = number - _WIDE[0], number + _WIDE[1]
        share = 0.0
        for weight, numbers in self._terms:
            if numbers[bisect_left(numbers, first)] <= last:
                share += weight * (1.0 if numbers[bisect_left(numbers, first_near)] <= last_near else 1 - _NEAR_SHARE)
        return share

    def _names(self, speaker: str | None) -> bool:
        return speaker is not None and not self._words.isdisjoint(split_terms(speaker)[0])

    def _closeness_of(self, day: str | None) -> float:
        """Return how close `day` is to the days that the query names, from 0 to 1."""
        with suppress(ValueError):
            when = date.fromisoformat(day or "")
            gaps = (period.days_from(when) for period in self._evidence.periods)
            halvings = (gap / _HALVED_DAYS_AFTER if gap >= 0 else -gap / _HALVED_DAYS_BEFORE for gap in gaps)
            return math.pow(0.5, min(halvings))
        return 0.0


def _substance(row: Row, *, is_request_only: bool) -> float:
    """Return how likely this kind of text is to hold any answer, as log odds."""
    odds = _LATER_PIECE if row.piece else 0.0
    if is_request_only:
        return odds
    if row.role != CONVERSATIONS:
        return odds + _SUBSTANCE_BY_ROLE.get(row.role, 0.0)
    odds += _ACTION if row.kind == "action" else _CLOSES_A_TURN if row.closing else 0.0
    odds += _SAID_BY_USER if row.origin in ("user", "file") else 0.0
    odds += _QUESTION if row.text.endswith(("?", "？")) else 0.0
    return odds + min(math.log(len(row.text) / _FULL_LENGTH), 0.0)
