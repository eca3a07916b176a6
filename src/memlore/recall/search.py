"""Gather candidates by keyword and by meaning, and rank them."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from memlore.files.layouts import ARCHIVE, CONVERSATIONS
from memlore.index import lookup
from memlore.index.lookup import Row, Scope
from memlore.index.store_index import StoreIndex
from memlore.recall.query import Query
from memlore.recall.ranking import Evidence, Ranked, rank
from memlore.semantic.engine import Engine
from memlore.semantic.space import Similarities, Space
from memlore.text.words import plain_form

MODES = ("hybrid", "keyword", "vector")

# Candidates from each search, at least. Fewer lose hits that are fair in both and first in neither.
_CANDIDATES = 100
# How many texts without a vector a search embeds before it answers: a few seconds' work at most.
_EMBEDDED_PER_SEARCH = 256
# With a filter, the nearest vectors overall may all be outside it, so this many inside it are scored as well.
_FILTERED_CANDIDATES = 5000


def search(index: StoreIndex, query: Query, scope: Scope, mode: str, limit: int) -> list[Ranked]:
    """The best `limit` rows in `scope`."""
    wanted = max(_CANDIDATES, 3 * limit)

    def answer(connection: sqlite3.Connection) -> list[Ranked]:
        rows, keyword = _by_keyword(connection, query, scope, wanted) if mode != "vector" else ([], {})
        vectors = None
        if mode != "keyword":
            narrowed = scope != Scope(scope.view)
            also = lookup.first_keys(connection, scope, _FILTERED_CANDIDATES) if narrowed else []
            vectors = _by_meaning(index, query, wanted, also + [row.key for row in rows])
        if vectors:
            rows += lookup.rows_by_key(connection, scope, vectors.cosines)
        elif mode == "vector":
            rows, keyword = _by_keyword(connection, query, scope, wanted)
        unique = list({row.number: row for row in rows}.values())
        return list(islice(_distinct(rank(unique, Evidence(query, keyword, vectors))), limit))

    return index.read(answer)


def _by_keyword(
    connection: sqlite3.Connection, query: Query, scope: Scope, limit: int
) -> tuple[list[Row], dict[int, float]]:
    if not query.terms:
        return lookup.rows_holding(connection, scope, query.text, limit), {}
    scores = lookup.keyword_scores(connection, scope, query.expression, limit)
    dated = lookup.rows_dated(connection, scope, query.dates, limit) if query.dates else []
    return lookup.rows_by_number(connection, scope, scores) + dated, scores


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
