"""Gather a query's candidates: by keyword, by date, through the graph, by meaning, and around the best of those."""

from __future__ import annotations

import heapq
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import islice

from memlore.files.layouts import CONVERSATIONS
from memlore.index import lookup
from memlore.index.lookup import Row, Scope
from memlore.index.postings import Postings
from memlore.recall.echoes import echoes
from memlore.recall.evidence import Evidence
from memlore.recall.graph import graph_scores, query_nodes
from memlore.recall.heirs import with_heirs
from memlore.recall.keywords import NO_KEYWORDS, match_terms, session_scores
from memlore.recall.outside import Outsider, with_outsiders
from memlore.recall.query import Query
from memlore.semantic.space import Similarities
from memlore.text.periods import periods_in

# Candidates from each search, at least. Fewer lose hits that are fair in several and first in none.
_CANDIDATES = 50
_GRAPH_CANDIDATES = 20
_GRAPH_SEEDS = 5
_PERIODS = 3
# The cosines of this many more rows are kept, for the candidates' neighbours.
_MORE_COSINES = 150
# With a filter, the nearest vectors overall may all be outside it, so this many inside it are scored as well.
_FILTERED_CANDIDATES = 2000
# The best messages bring their neighbours, fewer bring their other pieces, and the best sessions their conclusions.
_WITH_NEIGHBOURS, _WITH_PIECES, _WITH_CONCLUSIONS = 20, 8, 3
_REACH = (-1, 1, 2)
_BROUGHT = 20

Nearest = Callable[[int, Sequence[int]], Similarities | None]
"""Gives the query's cosines with that many nearest vectors, and with those keys."""


class Gathering:
    """The candidates of one query."""

    def __init__(self, connection: sqlite3.Connection, query: Query, scope: Scope, limit: int) -> None:
        self._connection = connection
        self._query = query
        self._scope = scope
        self._wanted = max(_CANDIDATES, 2 * limit)
        self._postings = Postings(connection, scope)
        self._rows: dict[int, Row] = {}
        today = date.fromisoformat(scope.as_of) if scope.as_of else date.today()
        self.evidence = Evidence(query, today, periods_in(query.text, today), NO_KEYWORDS, {}, {})

    @property
    def rows(self) -> list[Row]:
        return list(self._rows.values())

    def by_keyword(self) -> None:
        keywords = match_terms(self._postings, self._query.terms)
        self.evidence = self.evidence._replace(
            keywords=keywords, sessions=session_scores(self._postings, keywords.terms)
        )
        self._add_numbered(keywords.best(self._wanted))
        if not self._scope.as_of:
            heirs, keywords = with_heirs(self._connection, self._scope, self._query, keywords)
            self.evidence = self.evidence._replace(keywords=keywords)
            self._add(heirs)
        if not self._query.terms:
            self._add(lookup.rows_holding(self._connection, self._scope, self._query.text, self._wanted))
        for period in self.evidence.periods[:_PERIODS]:
            days = (period.first.isoformat(), period.last.isoformat())
            self._add(lookup.rows_dated(self._connection, self._scope, *days, self._wanted))

    def by_relation(self, *, only: bool) -> None:
        """With `only`, the rows that the graph does not reach are dropped."""
        seeds = heapq.nlargest(_GRAPH_SEEDS, (row for row in self.rows if self.evidence.bm25(row)), self.evidence.bm25)
        graph = graph_scores(
            self._connection, self._postings, self._scope, query_nodes(self._query, people=only), seeds
        )
        self.evidence = self.evidence._replace(graph=graph)
        if only:
            self._rows = {number: row for number, row in self._rows.items() if number in graph}
        self._add_numbered(heapq.nlargest(self._wanted if only else _GRAPH_CANDIDATES, graph, graph.__getitem__))

    def from_outside(self, outsiders: Sequence[Outsider]) -> None:
        if outsiders:
            rows, self.evidence = with_outsiders(self.evidence, outsiders, self._postings)
            self._add(rows)

    def by_meaning(self, nearest: Nearest) -> bool:
        """Says whether there were vectors to compare."""
        keys = [row.key for row in self.rows if row.file]
        inside = (
            lookup.first_keys(self._connection, self._scope, _FILTERED_CANDIDATES) if self._scope.is_narrowed else []
        )
        vectors = nearest(self._wanted + _MORE_COSINES, keys + inside)
        if not vectors or not vectors.cosines:
            return False
        best_inside = islice(filter(set(inside).__contains__, vectors.cosines), self._wanted)
        best = {*islice(vectors.cosines, self._wanted), *best_inside}
        self._add(lookup.rows_by_key(self._connection, self._scope, best))
        self.evidence = self.evidence._replace(vectors=vectors, unread=frozenset(keys) - vectors.cosines.keys())
        return True

    def around_the_best(self) -> None:
        connection, scope = self._connection, self._scope
        messages = (row for row in self.rows if row.role == CONVERSATIONS)
        best = heapq.nlargest(_WITH_NEIGHBOURS, messages, self.evidence.match)
        if best:
            places = {(row.file, row.position + step) for row in best for step in _REACH}
            self._add(lookup.rows_at(connection, scope, places - {(row.file, row.position) for row in self.rows}))
            self._add(lookup.rows_of_entries(connection, scope, {row.id for row in best[:_WITH_PIECES]}, 3 * _BROUGHT))
        for file in list(dict.fromkeys(row.file for row in best))[:_WITH_CONCLUSIONS]:
            self._add(lookup.closing_rows(connection, scope, file, _BROUGHT))

    def note_echoes(self) -> None:
        self.evidence = self.evidence._replace(echoes=echoes(self._connection, self._scope, self._query, self.rows))

    def _add_numbered(self, numbers: Iterable[int]) -> None:
        self._add(lookup.rows_by_number(self._connection, self._scope, set(numbers) - self._rows.keys()))

    def _add(self, rows: Iterable[Row]) -> None:
        self._rows.update((row.number, row) for row in rows)
