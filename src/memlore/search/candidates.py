"""Find a query's candidates: by keyword, by date, through the graph, by meaning, and around the best messages."""

from __future__ import annotations

import heapq
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice

from memlore.embeddings.space import Similarities
from memlore.entry import CONVERSATIONS, DAILY
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.catalog import NO_VECTOR
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope, rows_of_entries
from memlore.index.store_index import StoreIndex
from memlore.layouts import reme_daily
from memlore.search.evidence import NO_KEYWORDS, Evidence, match_terms, session_scores
from memlore.search.graph import graph_scores, naming_scores, query_nodes
from memlore.search.query import Query
from memlore.search.replaced_facts import with_successors
from memlore.search.unindexed import UnindexedEntry, is_in_scope, with_unindexed
from memlore.text.periods import periods_in
from memlore.text.words import STOP_WORDS, content_words

# How many texts without a vector a search embeds before it answers: a second's work or two.
EMBEDDED_PER_SEARCH = 64
# Fewer texts without a vector than this share are not worth a warning.
_NOTICED_SHARE = 0.01
BACKLOG = "of texts have a vector yet, and the others are not found by meaning. `memlore index` embeds them all."

# At least this many candidates come from each search. Fewer lose hits that rank well in several and best in none.
_CANDIDATES = 50
_GRAPH_SEEDS = 5
_PERIODS = 3
# This many more rows are compared by meaning, since some of the nearest may be outside the scope.
_MORE_COSINES = 150
# With a filter, the nearest vectors overall may all be outside it, so this many inside it are scored as well.
_FILTERED_CANDIDATES = 2000
# How many of the best messages add their neighbours and their other pieces, and how many sessions their final answers.
_WITH_NEIGHBOURS, _WITH_PIECES, _WITH_CONCLUSIONS = 20, 8, 3
_WITH_ANSWERS = 20
_NEIGHBOUR_OFFSETS = (-1, 1, 2)
_ADDED_ROWS = 20

# The lines that open the parts of a session's summary.
_REQUEST_LABELS = (f"{reme_daily.REQUEST}:", f"{reme_daily.PROCESSING}:")
_OUTCOME_LABELS = tuple(
    f"{part}:" for part in (reme_daily.OUTPUT, reme_daily.FILES, reme_daily.FEEDBACK, reme_daily.LEARNING)
)
# More pieces than a session's summary can have.
_PIECES = 64


class Candidates:
    """The rows that may answer one query, and the evidence for each."""

    def __init__(self, connection: sqlite3.Connection, query: Query, scope: Scope, limit: int) -> None:
        self._connection = connection
        self._query = query
        self._scope = scope
        self._wanted = max(_CANDIDATES, 2 * limit)
        self._postings = Postings(connection, scope)
        self._rows: dict[int, Row] = {}
        self._matches: dict[int, float] = {}
        today = date.fromisoformat(scope.as_of) if scope.as_of else date.today()
        self.evidence = Evidence(query, periods_in(query.text, today), NO_KEYWORDS, {}, {})

    @property
    def rows(self) -> list[Row]:
        return list(self._rows.values())

    def add_by_keyword(self) -> None:
        """Add the rows with the query's words or from the days that it names, and what replaced matching facts."""
        keywords = match_terms(self._postings, self._query.terms)
        self.evidence = self.evidence._replace(
            keywords=keywords, sessions=session_scores(self._postings, keywords.terms)
        )
        self._add_numbered(sorted(keywords.best(self._wanted)))
        if not self._scope.as_of:
            successors, keywords = with_successors(self._connection, self._scope, self._query, keywords)
            self.evidence = self.evidence._replace(keywords=keywords)
            self._add(successors)
        if not self._query.terms:
            self._add(queries.rows_holding(self._connection, self._scope, self._query.text, self._wanted))
        for period in self.evidence.periods[:_PERIODS]:
            days = (period.first.isoformat(), period.last.isoformat())
            self._add(queries.rows_dated(self._connection, self._scope, *days, self._wanted))

    def keep_related(self) -> None:
        """Add the rows that the graph reaches, and drop all others."""
        seeds = heapq.nlargest(_GRAPH_SEEDS, (row for row in self.rows if self.evidence.bm25(row)), self.evidence.bm25)
        graph = graph_scores(
            self._connection, self._postings, self._scope, query_nodes(self._query, people=True), seeds
        )
        self.evidence = self.evidence._replace(graph=graph)
        self._rows = {number: row for number, row in self._rows.items() if number in graph}
        self._add_numbered(sorted(heapq.nlargest(self._wanted, graph, graph.__getitem__)))

    def mark_named(self) -> None:
        """Note the rows that name a file, symbol or ticket of the query's. However long it is, they are no noise."""
        graph = naming_scores(self._postings, query_nodes(self._query, people=False))
        self.evidence = self.evidence._replace(graph=graph)

    def add_by_meaning(self, index: StoreIndex, warn: Warn | None) -> bool:
        """Add the rows with the nearest vectors. Return False if there were no vectors to compare."""
        keys = [row.key for row in self.rows if row.file and row.key != NO_VECTOR]
        inside = (
            queries.first_keys(self._connection, self._scope, _FILTERED_CANDIDATES) if self._scope.is_narrowed else []
        )
        vectors = _nearest(index, self._query.text, warn, self._wanted + _MORE_COSINES, keys + inside)
        if not vectors or not vectors.cosines:
            return False
        closest = vectors.contrasts or vectors.cosines
        best_inside = islice(filter(set(inside).__contains__, closest), self._wanted)
        best = {*islice(closest, self._wanted), *best_inside}
        self._add(queries.rows_by_key(self._connection, self._scope, best))
        self.evidence = self.evidence._replace(vectors=vectors, without_vector=frozenset(keys) - vectors.cosines.keys())
        return True

    def add_surrounding_messages(self) -> None:
        """Add the neighbours and other pieces of the best messages, and the final answers of their sessions."""
        connection, scope = self._connection, self._scope
        messages = (row for row in self.rows if row.role == CONVERSATIONS)
        best = heapq.nlargest(_WITH_NEIGHBOURS, messages, self._match)
        if best:
            places = {(row.file, row.position + step) for row in best for step in _NEIGHBOUR_OFFSETS}
            self._add(queries.rows_at(connection, scope, places - {(row.file, row.position) for row in self.rows}))
            self._add(
                queries.rows_of_entries(connection, scope, {row.id for row in best[:_WITH_PIECES]}, 3 * _ADDED_ROWS)
            )
        files = list(dict.fromkeys(row.file for row in best))[:_WITH_CONCLUSIONS]
        closing = queries.closing_places(connection, scope, files)
        self._add_numbered(place.number for file in files for place in closing[file][:_ADDED_ROWS])

    def link_answers(self, *, add: bool) -> None:
        """Note the final answer to each of the user's messages that match best. With `add`, it becomes a candidate."""
        asked = (row for row in self.rows if row.role == CONVERSATIONS and row.origin == "user")
        best = heapq.nlargest(_WITH_ANSWERS, asked, self._match)
        closing = queries.closing_places(self._connection, self._scope, {row.file for row in best})
        requests: dict[str, float] = {}
        answers: list[int] = []
        for request in best:
            if later := [place for place in closing[request.file] if place.position > request.position]:
                requests.setdefault(later[-1].id, self._match(request))
                answers += [place.number for place in later if place.id == later[-1].id]
        if add:
            self._add_numbered(answers)
        self.evidence = self.evidence._replace(requests=requests)

    def compare_remaining(self, index: StoreIndex) -> None:
        """Compare by meaning the rows that were added after `add_by_meaning`."""
        if not (vectors := self.evidence.vectors):
            return
        known = vectors.contrasts or {}
        compared = known.keys() & vectors.cosines.keys() | {NO_VECTOR}
        keys = [row.key for row in self.rows if row.key not in compared]
        if keys and (found := index.nearest(self._query.text, 0, keys, 0, None)):
            vectors = vectors._replace(
                cosines=vectors.cosines | found.cosines, contrasts=known | (found.contrasts or {})
            )
            self.evidence = self.evidence._replace(vectors=vectors)

    def mark_request_only_summaries(self) -> None:
        """Note the session summaries that have the query's words in their requests and not in their outcomes."""
        numbers = _request_only(self._connection, self._scope, self._query, self.rows)
        self.evidence = self.evidence._replace(request_only=numbers)

    def add_unindexed(self, entries: Sequence[UnindexedEntry]) -> None:
        """Add the personal and team entries that match. Call it after `add_by_meaning`."""
        if wanted := [entry for entry in entries if is_in_scope(entry.row, self._scope)]:
            rows, self.evidence = with_unindexed(self.evidence, wanted, self._postings)
            self._add(rows)

    def _match(self, row: Row) -> float:
        """How well a row matches, worked out once. Call it only after the searches by keyword and by meaning."""
        if row.number not in self._matches:
            self._matches[row.number] = self.evidence.measure(row).match
        return self._matches[row.number]

    def _add_numbered(self, numbers: Iterable[int]) -> None:
        """Add the rows with these numbers in this order, which decides between hits that are otherwise equal."""
        if new := [number for number in numbers if number not in self._rows]:
            found = {row.number: row for row in queries.rows_by_number(self._connection, self._scope, new)}
            self._add(found[number] for number in new if number in found)

    def _add(self, rows: Iterable[Row]) -> None:
        self._rows.update((row.number, row) for row in rows)


def _nearest(index: StoreIndex, text: str, warn: Warn | None, limit: int, also: Sequence[int]) -> Similarities | None:
    """Return the cosines of `text` with the `limit` nearest vectors and with `also`. A few new texts are embedded."""
    found = index.nearest(text, limit, also, 0, index.progress)
    if found and 0 < found.missing <= EMBEDDED_PER_SEARCH:
        found = index.nearest(text, limit, also, EMBEDDED_PER_SEARCH, index.progress)
    elif found and found.missing and not index.has_worker():
        # Nobody else works on the backlog. No progress is shown, since it would end at 100% with most still to do.
        found = index.nearest(text, limit, also, EMBEDDED_PER_SEARCH, None)
    if warn and found and found.missing > _NOTICED_SHARE * (total := found.count + found.missing):
        warn(f"Only {100 * found.count // total}% {BACKLOG}")
    return found


def _request_only(connection: sqlite3.Connection, scope: Scope, query: Query, rows: Iterable[Row]) -> frozenset[int]:
    """Return the numbers of the summaries whose outcomes have under half of the query's words that the row has."""
    summaries = {row.number: row for row in rows if row.role == DAILY and row.kind == "summary"}
    if not summaries:
        return frozenset()
    words, ids = set(query.words) - STOP_WORDS, {row.id for row in summaries.values()}
    return frozenset(
        row.number
        for row, outcome in _outcomes(rows_of_entries(connection, scope, ids, _PIECES * len(ids)))
        if row.number in summaries and 2 * len(words & content_words(outcome)) < len(words & content_words(row.text))
    )


def _outcomes(pieces: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Give each piece of a summary with its text outside the requests and commands. A part may span pieces."""
    in_outcome = False
    for row in sorted(pieces, key=lambda row: (row.file, row.position)):
        # A summary opens with its title, which is the first request.
        in_outcome, outcome = in_outcome and row.piece > 0, []
        for line in row.text.split("\n"):
            in_outcome = line in _OUTCOME_LABELS or (in_outcome and line not in _REQUEST_LABELS)
            outcome += [line] * in_outcome
        yield row, "\n".join(outcome)
