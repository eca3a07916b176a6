"""What a query's words say about rows and about whole sessions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memlore.index.postings import BUDGET, Postings, Term
from memlore.index.schema import CURATED_BIT, FILE_SHIFT, NUMBER_MASK

HOOK_BUDGET = 3000
"""The postings that a hook has time for."""

# BM25's usual constants, for sessions as FTS5 has them for rows.
_SATURATION = 1.2
_LENGTH_SHARE = 0.75


class Keywords(NamedTuple):
    """By row number: BM25, and the summed weight of the terms that the row has, out of `weight`.

    `highest` is the best BM25. Neither it nor `weight` is ever 0.
    """

    terms: Sequence[Term]
    scores: dict[int, float]
    covered: dict[int, float]
    weight: float
    highest: float

    def best(self, limit: int) -> dict[int, float]:
        return {number: self.scores[number] for number in heapq.nlargest(limit, self.scores, self.scores.__getitem__)}


NO_KEYWORDS = Keywords((), {}, {}, 1.0, 1.0)


def match_terms(postings: Postings, phrases: Sequence[str], budget: int = BUDGET) -> Keywords:
    terms = postings.terms(phrases, budget)
    scores: dict[int, float] = defaultdict(float)
    covered: dict[int, float] = defaultdict(float)
    for term in terms:
        weight = term.weight
        for posting, part in term.matches.items():
            scores[posting & NUMBER_MASK] += weight * part
            covered[posting & NUMBER_MASK] += weight
    return Keywords(
        terms, dict(scores), dict(covered), sum(term.weight for term in terms) or 1.0, max(scores.values(), default=1.0)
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
