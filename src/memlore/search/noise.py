"""Drop the hits that match no better than chance, so that a query about nothing in memory finds nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence

from memlore.search.evidence import Evidence
from memlore.search.ranking import Ranked

# With this share of a query's words in one entry, memory has something on the subject.
_RELEVANT_COVERAGE = 0.5
# Otherwise a hit needs this similarity, on a scale where unrelated texts have 0 and equal ones 1. It rises with the
# store's size, as the best match by chance does: unrelated queries reached 0.30 among 17 rows and 0.46 among 1,800.
_THRESHOLD_AT_ONE_ROW, _THRESHOLD_PER_LOG_ROW, _HIGHEST_THRESHOLD = 0.22, 0.03, 0.5
# How much the query's words in a hit count towards that threshold.
_COVERAGE_HELP = 0.3
# Once one hit is relevant, the others may fall this far below the threshold.
_TOLERANCE = 0.07


def without_noise(ranked: Sequence[Ranked], evidence: Evidence) -> list[Ranked]:
    """Return the hits that are clearly better than chance, or none if no hit is relevant.

    Every query has nearest neighbours, so being among them is not enough.
    """
    vectors = evidence.vectors
    if vectors is None:
        return list(ranked)
    threshold = min(
        _THRESHOLD_AT_ONE_ROW + _THRESHOLD_PER_LOG_ROW * math.log(max(vectors.count, 1)), _HIGHEST_THRESHOLD
    )

    def similarity(item: Ranked) -> float:
        return (vectors.cosines.get(item.row.key, 0.0) - vectors.unrelated) / (1 - vectors.unrelated)

    def is_relevant(item: Ranked) -> bool:
        signals = item.signals
        coverage = evidence.coverage(item.row)
        if coverage >= _RELEVANT_COVERAGE or (coverage and item.row.key in evidence.without_vector):
            return True
        by_meaning = similarity(item) + _COVERAGE_HELP * coverage >= threshold
        return by_meaning or signals.literal > 0 or signals.date == 1 or signals.graph > 0.5

    def has_other_signal(item: Ranked) -> bool:
        signals = item.signals
        return bool(signals.neighbours or signals.graph or signals.reply or signals.literal or signals.date == 1)

    if not any(map(is_relevant, ranked)):
        return []
    return [item for item in ranked if has_other_signal(item) or similarity(item) >= threshold - _TOLERANCE]
