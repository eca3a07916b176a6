"""One ranking function: a weighted sum of named signals."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlore.files.layouts import ARCHIVE, CAPTURED_ROLES
from memlore.index.lookup import Row
from memlore.recall.query import Query, literal_pattern
from memlore.semantic.space import Similarities

WEIGHTS = {
    # The best keyword match is worth as much as a cosine three standard deviations above the store's mean.
    "keyword": 3.0,
    "vector": 1.0,
    # The query as typed. It has to beat any mix of the others, or `C#` could lose to a text about C++.
    "literal": 4.0,
    # The entry is from a day that the query names.
    "date": 2.0,
    # These two only settle near ties: what someone chose to keep wins, and what was retired loses.
    "curated": 0.4,
    "retired": -0.8,
}

# A small store's cosines say too little about their own spread; this is the usual one in a large store.
_LEAST_SPREAD = 0.02
# The total at which a score is 0.5. It only shapes the number shown.
_MIDPOINT = 2.0


class Evidence(NamedTuple):
    """What the two searches found: BM25 scores by row number, and cosines."""

    query: Query
    keyword: Mapping[int, float]
    vectors: Similarities | None


class Ranked(NamedTuple):
    row: Row
    total: float

    @property
    def score(self) -> float:
        return 1 / (1 + math.exp(-(self.total - _MIDPOINT) / _MIDPOINT))


def rank(rows: Sequence[Row], evidence: Evidence) -> list[Ranked]:
    """`rows`, best first. Between equals the newer one wins."""
    best_keyword = max(evidence.keyword.values(), default=1.0)
    literal = literal_pattern(evidence.query)

    def total(row: Row) -> float:
        signals = {
            "keyword": evidence.keyword.get(row.number, 0.0) / best_keyword,
            "vector": _standardised(row, evidence.vectors),
            "literal": (1.0 if evidence.query.text in row.text else 0.75) if literal.search(row.text) else 0.0,
            "date": row.date in evidence.query.dates,
            "curated": row.role not in (*CAPTURED_ROLES, ARCHIVE),
            "retired": row.retired,
        }
        return sum(WEIGHTS[name] * value for name, value in signals.items())

    ranked = [Ranked(row, total(row)) for row in rows]
    return sorted(ranked, key=lambda item: (item.total, item.row.date or "", item.row.position), reverse=True)


def _standardised(row: Row, vectors: Similarities | None) -> float:
    if vectors is None or row.key not in vectors.cosines:
        return 0.0
    return (vectors.cosines[row.key] - vectors.mean) / max(vectors.spread, _LEAST_SPREAD)
