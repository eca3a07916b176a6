"""Search: find candidates, rank them, and keep those worth showing."""

import sqlite3
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memlore.errors import Warn
from memlore.index.queries import Scope
from memlore.index.store_index import StoreIndex, recovering
from memlore.search.candidates import Candidates
from memlore.search.duplicates import without_duplicates
from memlore.search.noise import without_noise
from memlore.search.query import Query
from memlore.search.ranking import Ranked, best_first, rank, related_first, scored
from memlore.search.replaced_facts import later_versions, outdated_rows
from memlore.search.reversals import Clock, latest_first
from memlore.search.unindexed import UnindexedEntry

MODES = ("hybrid", "keyword", "vector", "graph")

# The cross-encoder reads this many hits. More cost time and add nothing.
_RERANKED = 30
# This many times the limit are checked for what no longer holds, since that moves down and others take its place.
_CHECKED = 3


class Search(NamedTuple):
    """A query, and how it is to be answered. `unindexed` entries are ranked with the catalog's own rows."""

    query: Query
    scope: Scope
    limit: int
    mode: str = "hybrid"
    deep: bool = False
    unindexed: Sequence[UnindexedEntry] = ()


class Found(NamedTuple):
    """The hits, best first, and by row number why one no longer holds."""

    ranked: list[Ranked]
    outdated: dict[int, str]


@recovering
def search(index: StoreIndex, request: Search, warn: Warn | None = None) -> Found:
    """Return the best hits for a request. `warn` is told when many texts could not be compared by meaning."""
    query, scope, limit, mode, deep, unindexed = request
    # Punctuation alone has no meaning to compare.
    by_meaning = mode in ("hybrid", "vector") and bool(query.terms)
    if by_meaning:
        # The worker encodes the query while this process reads the files.
        index.expect(query.text)
    connection = index.connect()

    candidates = Candidates(connection, query, scope, limit)
    # A search by vector that has no vectors to compare goes on by keyword.
    if not (mode == "vector" and by_meaning and candidates.add_by_meaning(index, warn)):
        candidates.add_by_keyword()
    if mode == "graph":
        candidates.keep_related()
    if mode == "hybrid":
        if by_meaning:
            candidates.add_by_meaning(index, warn)
        candidates.add_surrounding_messages()
        candidates.mark_named()
    candidates.link_answers(add=mode == "hybrid")
    candidates.compare_remaining(index)
    candidates.mark_request_only_summaries()
    candidates.add_unindexed(unindexed)
    evidence = candidates.evidence

    ranked = rank(candidates.rows, evidence)
    if mode == "graph":
        ranked = related_first(ranked, evidence)
    if scope.as_of:
        later = later_versions(connection, scope, scope.as_of, candidates.rows)
        ranked = [item for item in ranked if item.row.number not in later]
    ranked = without_noise(ranked, evidence)
    clock = Clock()
    if deep:
        ranked = _reranked(
            index, query, list(islice(without_duplicates(ranked, evidence, clock), max(_RERANKED, limit)))
        )
    ranked, outdated = _with_outdated_last(connection, request, ranked)
    ranked = latest_first(ranked, evidence, clock)
    return Found(best_first(list(islice(without_duplicates(ranked, evidence, clock), limit))), outdated)


def _reranked(index: StoreIndex, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    """Add the cross-encoder's score to the first hits, and sort again."""
    rows = [item.row for item in ranked[:_RERANKED]]
    texts = [f"{row.speaker}: {row.text}" if row.speaker else row.text for row in rows]
    logits = index.rerank(query.text, texts) or []
    known = sorted(logit for logit in logits if logit is not None)
    if not known:
        return ranked
    # Counted from the lowest, so that no row falls behind one that was not read. One in another script gets the median.
    gains = [(known[len(known) // 2] if logit is None else logit) - known[0] for logit in logits]
    read = [scored(item.row, item.signals._replace(reranker=gain)) for item, gain in zip(ranked, gains, strict=False)]
    return best_first(read + ranked[len(read) :])


def _with_outdated_last(
    connection: sqlite3.Connection, request: Search, ranked: list[Ranked]
) -> tuple[list[Ranked], dict[int, str]]:
    """Move the texts that no longer hold down. Return the new order, and the reasons by row number."""
    checked = ranked[: _CHECKED * request.limit + _RERANKED]
    if request.scope.as_of or not (
        reasons := outdated_rows(connection, request.scope.view, [item.row for item in checked])
    ):
        return ranked, {}
    # Whoever looks for the old value by itself still gets the text that has it first.
    is_word = len(request.query.words) == 1
    for place, (row, signals, _) in enumerate(checked):
        if row.number in reasons:
            checked[place] = scored(row, signals._replace(outdated=True, literal=signals.literal * is_word))
    # A message that was found only because it is near such a text must not overtake it.
    files = {item.row.file for item in checked if item.row.number in reasons}
    for place, (row, signals, _) in enumerate(checked):
        if row.file in files and not signals.keyword:
            checked[place] = scored(row, signals._replace(outdated=True))
    return best_first(checked), reasons
