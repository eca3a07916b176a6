"""What the searches found out about a query's candidates."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memlore.index.lookup import Row
from memlore.recall.keywords import Keywords
from memlore.recall.query import Query
from memlore.semantic.space import Similarities
from memlore.text.periods import Period

# A small store's cosines say too little about their own spread; this is the usual one in a large store.
_LEAST_SPREAD = 0.02
# The best keyword match is worth as much as a cosine three standard deviations above the store's mean.
_KEYWORD_DEVIATIONS = 3.0


class Evidence(NamedTuple):
    """`sessions` is by file, and `graph` by row number. `unread` holds the keys that turned out to have no vector.

    `echoes` holds the numbers of the summaries that match only by their requests and commands.
    """

    query: Query
    today: date
    periods: Sequence[Period]
    keywords: Keywords
    sessions: Mapping[int, float]
    graph: Mapping[int, float]
    vectors: Similarities | None = None
    unread: frozenset[int] = frozenset()
    echoes: frozenset[int] = frozenset()

    def bm25(self, row: Row) -> float:
        """With the best match as 1."""
        return self.keywords.scores.get(row.number, 0.0) / self.keywords.highest

    def coverage(self, row: Row) -> float:
        """The share of the query's words that the row has, weighted by rarity."""
        return self.keywords.covered.get(row.number, 0.0) / self.keywords.weight

    def meaning(self, row: Row) -> float:
        """The row's cosine, in standard deviations above the store's mean."""
        if self.vectors is None:
            return 0.0
        if row.key in self.unread:
            # A text that awaits its vector, or is in another script, would otherwise lose to every text that has one.
            return _KEYWORD_DEVIATIONS * math.sqrt(self.coverage(row))
        cosine = self.vectors.cosines.get(row.key, self.vectors.mean)
        return (cosine - self.vectors.mean) / max(self.vectors.spread, _LEAST_SPREAD)

    def match(self, row: Row) -> float:
        """How well the row matches on its own, in standard deviations."""
        return _KEYWORD_DEVIATIONS * self.bm25(row) + max(self.meaning(row), 0.0)
