"""Gather candidates by keyword, by meaning and by relation, and rank them."""

from __future__ import annotations

import heapq
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice

from memlore.files.layouts import ARCHIVE, CONVERSATIONS
from memlore.index import lookup
from memlore.index.lookup import Row, Scope
from memlore.index.postings import Postings
from memlore.index.store_index import StoreIndex
from memlore.recall.graph import graph_scores
from memlore.recall.keywords import match_terms, session_scores
from memlore.recall.query import Query
from memlore.recall.ranking import Evidence, Ranked, own_scores, rank
from memlore.semantic.engine import Engine
from memlore.semantic.space import Similarities, Space
from memlore.text.nodes import named, nodes_of
from memlore.text.periods import periods_in
from memlore.text.words import plain_form

MODES = ("hybrid", "keyword", "vector", "graph")

# Candidates from each search, at least. Fewer lose hits that are fair in both and first in neither.
_CANDIDATES = 60
# The cosines of this many more are kept, for the candidates' neighbours.
_COSINES = 200
_WITH_NEIGHBOURS = 25
_REACH = (-2, -1, 1, 2)
# How many texts without a vector a search embeds before it answers: a few seconds' work at most.
_EMBEDDED_PER_SEARCH = 256
# With a filter, the nearest vectors overall may all be outside it, so this many inside it are scored as well.
_FILTERED_CANDIDATES = 5000


def search(index: StoreIndex, query: Query, scope: Scope, mode: str, limit: int) -> list[Ranked]:
    """The best `limit` rows in `scope`."""
    return index.read(lambda connection: list(islice(_distinct(rank(*gather(index, connection, query, scope, mode, limit))), limit)))


def gather(
    index: StoreIndex, connection: sqlite3.Connection, query: Query, scope: Scope, mode: str, limit: int
) -> tuple[list[Row], Evidence]:
    wanted = max(_CANDIDATES, 2 * limit)
    today = date.fromisoformat(scope.as_of) if scope.as_of else date.today()
    postings = Postings(connection, scope)
    keywords = match_terms(postings, query.terms)
    rows = lookup.rows_by_number(connection, scope, keywords.best(wanted))
    periods = periods_in(query.text, today)
    for period in periods[:3]:
        rows += lookup.rows_dated(connection, scope, str(period.first), str(period.last), wanted)
    if not query.terms:
        rows += lookup.rows_holding(connection, scope, query.text, wanted)
    graph = graph_scores(connection, postings, scope, nodes_of(query.text))
    rows += lookup.rows_by_number(connection, scope, heapq.nlargest(wanted, graph, graph.__getitem__))
    also = lookup.first_keys(connection, scope, _FILTERED_CANDIDATES) if scope.is_narrowed else []
    vectors = _by_meaning(index, query, wanted + _COSINES, also + [row.key for row in rows]) if mode != "keyword" else None
    if vectors:
        rows += lookup.rows_by_key(connection, scope, list(islice(vectors.cosines, wanted)))
    evidence = Evidence(query, keywords, vectors, session_scores(postings, keywords.terms), graph, periods, today)
    rows = list({row.number: row for row in rows}.values())
    own = own_scores(rows, evidence)
    top = heapq.nlargest(_WITH_NEIGHBOURS, (row for row in rows if row.role == CONVERSATIONS), lambda row: 3 * own[row.number][0] + own[row.number][1])
    places = {(row.file, row.position + step) for row in top for step in _REACH} - {(row.file, row.position) for row in rows}
    return rows + lookup.rows_at(connection, scope, places), evidence


def _by_meaning(index: StoreIndex, query: Query, limit: int, also: Sequence[int]) -> Similarities | None:
    def nearest(engine: Engine, space: Space) -> Similarities:
        engine.fill(space, _EMBEDDED_PER_SEARCH, index.progress)
        return engine.nearest(space, query.text, limit, also)

    # Punctuation alone has no meaning to compare.
    return index.vectors(nearest) if query.terms else None


def _distinct(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Leave out further pieces of one record, and the archived copy of a fact that was moved."""
    seen: set[str] = set()
    for item in ranked:
        row = item.row
        if row.role != CONVERSATIONS:
            text = plain_form(row.text)
            if row.id in seen or (row.role == ARCHIVE and text in seen):
                continue
            seen |= {row.id, text}
        yield item
