"""The scores that ranking works from: how rows and sessions match a query by keyword, by meaning and in the graph."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from memlore.embeddings.space import LEAST_SPREAD, Similarities
from memlore.index.catalog import CURATED_BIT, FILE_SHIFT, NO_VECTOR, NUMBER_MASK
from memlore.index.postings import BUDGET, Postings, Term
from memlore.index.queries import Row
from memlore.search.query import Query
from memlore.text.periods import Period

HOOK_BUDGET = 3000
"""How many postings a hook has time to read."""

# BM25's usual constants, the same for sessions as FTS5 uses for rows.
_SATURATION = 1.2
_LENGTH_SHARE = 0.75

# The best keyword match is worth as much as a cosine three standard deviations above the store's mean.
_KEYWORD_DEVIATIONS = 3.0
# Up to this many rows, even an everyday word is expected in only a few.
_SMALL_STORE = 200

MOST_OF_QUERY = 0.5
"""With this share of a query's words, a text is on its subject."""
CLEARLY_CLOSE = 2.0
"""This many standard deviations above the store's mean, a text's meaning stands out."""


class Keywords(NamedTuple):
    """How rows match a query's terms.

    By row number, `scores` has BM25, and `covered` the summed weight of the terms that the row has. `weight` is that
    of all terms, and `highest` the best BM25. Neither is ever 0.
    """

    terms: Sequence[Term]
    scores: dict[int, float]
    covered: dict[int, float]
    weight: float
    highest: float

    def best(self, limit: int) -> dict[int, float]:
        """Return the `limit` highest scores by row number, best first."""
        return {number: self.scores[number] for number in heapq.nlargest(limit, self.scores, self.scores.__getitem__)}


NO_KEYWORDS = Keywords((), {}, {}, 1.0, 1.0)


class Measure(NamedTuple):
    """How one row matches a query."""

    bm25: float
    """With the best match as 1."""
    coverage: float
    """The share of the query's words that the row has, weighted by rarity."""
    meaning: float

    @property
    def match(self) -> float:
        """Words and meaning together, in standard deviations."""
        return _KEYWORD_DEVIATIONS * self.bm25 + max(self.meaning, 0.0)


class Evidence(NamedTuple):
    """All that is known of a query's candidates.

    `sessions` is by file, and `graph` by row number. `without_vector` has the keys that turned out to have no vector.
    `request_only` has the numbers of the session summaries that repeat the query's words but do not answer it.
    `requests` has, by the id of a turn's final answer, how well the turn's request matches.
    """

    query: Query
    periods: Sequence[Period]
    keywords: Keywords
    sessions: Mapping[int, float]
    graph: Mapping[int, float]
    vectors: Similarities | None = None
    without_vector: frozenset[int] = frozenset()
    request_only: frozenset[int] = frozenset()
    requests: Mapping[str, float] = MappingProxyType({})

    def measure(self, row: Row) -> Measure:
        """Return how the row matches on its own."""
        meaning = self.meaning(row)
        if row.number not in self.keywords.scores:
            return Measure(0.0, 0.0, meaning)
        share = self._share(row)
        credit = self._credit(row, share, meaning)
        return Measure(credit * self.keywords.scores[row.number] / self.keywords.highest, credit * share, meaning)

    def bm25(self, row: Row) -> float:
        return self.measure(row).bm25

    def coverage(self, row: Row) -> float:
        return self.measure(row).coverage

    def meaning(self, row: Row) -> float:
        """How close the row is in meaning, in standard deviations above the store's mean."""
        if self.vectors is None:
            return 0.0
        if row.key == NO_VECTOR:
            # As below, but no higher than a text with a vector can get: among n, the root of n - 1 deviations.
            return min(_KEYWORD_DEVIATIONS, math.sqrt(max(self.vectors.count - 1, 0))) * math.sqrt(self._share(row))
        if row.key in self.without_vector:
            # A text that awaits its vector, or is in another script, would otherwise lose to every text that has one.
            return _KEYWORD_DEVIATIONS * math.sqrt(self._share(row))
        if self.vectors.contrasts and row.key in self.vectors.contrasts:
            return self.vectors.contrasts[row.key]
        cosine = self.vectors.cosines.get(row.key, self.vectors.mean)
        return (cosine - self.vectors.mean) / max(self.vectors.spread, LEAST_SPREAD)

    def _share(self, row: Row) -> float:
        return self.keywords.covered.get(row.number, 0.0) / self.keywords.weight

    def _credit(self, row: Row, share: float, meaning: float) -> float:
        """How far the row's words count, from 0 to 1. A few of the query's count only as far as its meaning agrees.

        This fades as the store grows. In a small one every word is rare, so rarity does not tell "get" from "Stripe".
        """
        if self.vectors is None or row.key in self.without_vector or share > MOST_OF_QUERY:
            return 1.0
        agreement = min(max(meaning / CLEARLY_CLOSE, 0.0), 1.0)
        return 1 - (1 - agreement) * _SMALL_STORE / max(self.vectors.count, _SMALL_STORE)


def match_terms(postings: Postings, phrases: Sequence[str], budget: int = BUDGET) -> Keywords:
    """Score the rows that hold any of `phrases`, reading at most about `budget` postings."""
    terms = postings.terms(phrases, budget)
    scores: dict[int, float] = {}
    covered: dict[int, float] = {}
    for term in terms:
        weight = term.weight
        for posting, part in term.matches.items():
            number = posting & NUMBER_MASK
            scores[number] = scores.get(number, 0.0) + weight * part
            covered[number] = covered.get(number, 0.0) + weight
    return Keywords(
        terms, scores, covered, sum(term.weight for term in terms) or 1.0, max(scores.values(), default=1.0)
    )


def session_scores(postings: Postings, terms: Sequence[Term]) -> dict[int, float]:
    """BM25 of each captured file as one text, by file, with the best as 1."""
    sizes = postings.file_sizes
    usual = sum(sizes.values()) / max(sum(map(bool, sizes.values())), 1)
    scores: dict[int, float] = defaultdict(float)
    for term in terms:
        counts = Counter(posting >> FILE_SHIFT for posting in term.matches if posting < CURATED_BIT)
        weight = math.log(1 + (len(sizes) - len(counts) + 0.5) / (len(counts) + 0.5))
        for file, count in counts.items():
            damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * sizes.get(file, usual) / usual)
            scores[file] += weight * count / (count + damping)
    best = max(scores.values(), default=1.0)
    return {file: score / best for file, score in scores.items()}
