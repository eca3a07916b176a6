"""Find a fact by the words of one that it replaced: "I use Zed now" no longer says "editor"."""

from __future__ import annotations

import sqlite3
from collections import defaultdict

from memlore.index.lookup import Row, Scope
from memlore.recall.keywords import Keywords
from memlore.recall.outdated import heirs_of, latest_replaced, notes_of
from memlore.recall.outside import rows_matching
from memlore.recall.query import Query

# Enough of a word to pass over most texts before they are stemmed.
_START = 3


def with_heirs(
    connection: sqlite3.Connection, scope: Scope, query: Query, keywords: Keywords
) -> tuple[list[Row], Keywords]:
    """The facts whose earlier versions match, each now matching at least as well as those do."""
    replaced = latest_replaced(connection, scope.view)
    starts = {word[:_START] for word in query.words}
    likely = [row for row in replaced if any(start in row.text.casefold() for start in starts)]
    weights = {term.phrase: term.weight for term in keywords.terms}
    matched: dict[int, float] = defaultdict(float)
    for phrase, numbers in rows_matching(likely, list(weights)).items() if likely else ():
        for number in numbers:
            matched[number] += weights[phrase]
    if not matched:
        return [], keywords
    noted = notes_of(replaced)
    heir_of = heirs_of(connection, scope, noted)
    heirs, scores, covered = [], dict(keywords.scores), dict(keywords.covered)
    for row, pairs in zip(replaced, noted, strict=True):
        weight = matched.get(row.number, 0.0)
        if weight and (heir := heir_of(pairs.get("by", ""))) and weight > covered.get(heir.number, 0.0):
            heirs.append(heir)
            scores[heir.number], covered[heir.number] = max(scores.get(heir.number, 0.0), weight), weight
    return heirs, keywords._replace(scores=scores, covered=covered, highest=max(scores.values(), default=1.0))
