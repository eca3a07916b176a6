"""Gather a query's candidates: by keyword, by date, through the graph, by meaning, and around the best of those."""

from __future__ import annotations

import heapq
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice

from memlore.embeddings.space import Progress, Similarities
from memlore.entry import CONVERSATIONS, DAILY
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope, rows_of_entries
from memlore.index.store_index import StoreIndex
from memlore.layouts import reme
from memlore.search.evidence import NO_KEYWORDS, Evidence, match_terms, session_scores
from memlore.search.graph import graph_scores, query_nodes
from memlore.search.query import Query
from memlore.search.replaced_facts import with_heirs
from memlore.search.unindexed import Outsider, with_outsiders
from memlore.text.periods import periods_in
from memlore.text.words import STOP_WORDS, content_words

# How many texts without a vector a search embeds before it answers: a second's work or two.
EMBEDDED_PER_SEARCH = 64
# Fewer texts without a vector than this share are not worth a warning.
_NOTICED_SHARE = 0.01
BACKLOG = "of texts have a vector yet, and the others are not found by meaning. `memlore index` embeds them all."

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

_ASKING = (f"{reme.REQUEST}:", f"{reme.PROCESSING}:")
_TELLING = tuple(f"{part}:" for part in (reme.OUTPUT, reme.FILES, reme.FEEDBACK, reme.LEARNING))
# More than a session's summary can have.
_PIECES = 64


def _nearest(index: StoreIndex, text: str, warn: Warn | None, limit: int, also: Sequence[int]) -> Similarities | None:
    """The cosines of `text` with the `limit` nearest vectors, and with the keys in `also`."""

    def ask(embed: int, progress: Progress | None) -> Similarities | None:
        return index.vectors(lambda engine, space: engine.nearest(space, text, limit, also, embed, progress))

    found = ask(0, index.progress)
    if found and 0 < found.missing <= EMBEDDED_PER_SEARCH:
        found = ask(EMBEDDED_PER_SEARCH, index.progress)
    elif found and found.missing and not index.has_worker():
        # Nobody else works on the backlog. No progress is shown, since it would end at 100% with most still to do.
        found = ask(EMBEDDED_PER_SEARCH, None)
    if warn and found and found.missing > _NOTICED_SHARE * (total := found.count + found.missing):
        warn(f"Only {100 * found.count // total}% {BACKLOG}")
    return found


class Candidates:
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
            self._add(queries.rows_holding(self._connection, self._scope, self._query.text, self._wanted))
        for period in self.evidence.periods[:_PERIODS]:
            days = (period.first.isoformat(), period.last.isoformat())
            self._add(queries.rows_dated(self._connection, self._scope, *days, self._wanted))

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

    def by_meaning(self, index: StoreIndex, warn: Warn | None) -> bool:
        """Says whether there were vectors to compare."""
        keys = [row.key for row in self.rows if row.file]
        inside = (
            queries.first_keys(self._connection, self._scope, _FILTERED_CANDIDATES) if self._scope.is_narrowed else []
        )
        vectors = _nearest(index, self._query.text, warn, self._wanted + _MORE_COSINES, keys + inside)
        if not vectors or not vectors.cosines:
            return False
        best_inside = islice(filter(set(inside).__contains__, vectors.cosines), self._wanted)
        best = {*islice(vectors.cosines, self._wanted), *best_inside}
        self._add(queries.rows_by_key(self._connection, self._scope, best))
        self.evidence = self.evidence._replace(vectors=vectors, unread=frozenset(keys) - vectors.cosines.keys())
        return True

    def around_the_best(self) -> None:
        connection, scope = self._connection, self._scope
        messages = (row for row in self.rows if row.role == CONVERSATIONS)
        best = heapq.nlargest(_WITH_NEIGHBOURS, messages, self.evidence.match)
        if best:
            places = {(row.file, row.position + step) for row in best for step in _REACH}
            self._add(queries.rows_at(connection, scope, places - {(row.file, row.position) for row in self.rows}))
            self._add(queries.rows_of_entries(connection, scope, {row.id for row in best[:_WITH_PIECES]}, 3 * _BROUGHT))
        for file in list(dict.fromkeys(row.file for row in best))[:_WITH_CONCLUSIONS]:
            self._add(queries.closing_rows(connection, scope, file, _BROUGHT))

    def note_echoes(self) -> None:
        self.evidence = self.evidence._replace(echoes=echoes(self._connection, self._scope, self._query, self.rows))

    def _add_numbered(self, numbers: Iterable[int]) -> None:
        self._add(queries.rows_by_number(self._connection, self._scope, set(numbers) - self._rows.keys()))

    def _add(self, rows: Iterable[Row]) -> None:
        self._rows.update((row.number, row) for row in rows)


def echoes(connection: sqlite3.Connection, scope: Scope, query: Query, rows: Iterable[Row]) -> frozenset[int]:
    """The numbers of those `rows` whose outcomes hold under half of the query's words that the row holds."""
    summaries = {row.number: row for row in rows if row.role == DAILY and row.kind == "summary"}
    if not summaries:
        return frozenset()
    asked, ids = set(query.words) - STOP_WORDS, {row.id for row in summaries.values()}
    return frozenset(
        row.number
        for row, told in _outcomes(rows_of_entries(connection, scope, ids, _PIECES * len(ids)))
        if row.number in summaries and 2 * len(asked & content_words(told)) < len(asked & content_words(row.text))
    )


def _outcomes(pieces: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Each piece with its text outside the requests and commands. A part may go on in the next piece."""
    is_told = False
    for row in sorted(pieces, key=lambda row: (row.file, row.position)):
        # A summary opens with its title, which is the first request.
        is_told, told = is_told and row.piece > 0, []
        for line in row.text.split("\n"):
            is_told = line in _TELLING or (is_told and line not in _ASKING)
            told += [line] * is_told
        yield row, "\n".join(told)
