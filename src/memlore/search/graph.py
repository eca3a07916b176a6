"""Follow the graph: from the nodes that a query names to the rows that name them, and on to what those rows name."""

from __future__ import annotations

import heapq
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from memlore.entry import CONVERSATIONS
from memlore.index import queries
from memlore.index.catalog import NUMBER_MASK
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.rows import linked_nodes
from memlore.search.query import Query
from memlore.text.entities import name_node, nodes_of, session_node

_ROWS_PER_NODE = 60
_SEEDS = 12
_NAME_WORDS = 4
_FOLLOWED_NODES = 10
# A row that is one node away says less about the subject than one that names it.
_SECOND_STEP = 0.5


def query_nodes(query: Query, *, people: bool) -> list[str]:
    """What a query names. With `people`, capitalised words or a whole short query may be a person or a page."""
    names = re.findall(r"\b[A-Z][\w-]+(?: [A-Z][\w-]+)*", query.text) + [query.text] * (len(query.words) <= _NAME_WORDS)
    return list(dict.fromkeys([*nodes_of(query.text), *map(name_node, names if people else ())]))[:_FOLLOWED_NODES]


def graph_scores(
    connection: sqlite3.Connection, postings: Postings, scope: Scope, nodes: Sequence[str], seeds: Sequence[Row] = ()
) -> dict[int, float]:
    """Score the rows that name `nodes`, and the rows one step further, from 0 to 1 by row number.

    Where no row names any of `nodes`, the walk starts from `seeds`.
    """
    direct = _reached(postings, dict.fromkeys(nodes, 1.0))
    if direct:
        rows = queries.rows_by_number(connection, scope, list(direct)[: 4 * _SEEDS])
        seeds = heapq.nlargest(_SEEDS, rows, lambda row: (direct[row.number], row.role != CONVERSATIONS, row.priority))
    else:
        direct = {row.number: 0.0 for row in seeds}
    onward = _reached(postings, _named_by(seeds, nodes))
    return {**{number: _SECOND_STEP * score for number, score in onward.items()}, **_above_second_step(direct)}


def naming_scores(postings: Postings, nodes: Sequence[str]) -> dict[int, float]:
    """The first step of `graph_scores` alone."""
    return _above_second_step(_reached(postings, dict.fromkeys(nodes, 1.0)))


def links_of(connection: sqlite3.Connection, scope: Scope, row: Row, most: int) -> dict[str, list[Row]]:
    """Each node of `row`, with other entries that name it."""
    postings, links = Postings(connection, scope), {}
    for node in list(dict.fromkeys(_nodes_and_session(row)))[: 2 * _FOLLOWED_NODES]:
        numbers = [posting & NUMBER_MASK for posting in postings.rows_naming(node, 4 * most)[1]]
        rows = sorted(queries.rows_by_number(connection, scope, numbers), key=lambda other: numbers.index(other.number))
        rows.sort(key=lambda other: other.role == CONVERSATIONS)
        links[node] = list({other.id: other for other in rows if other.id != row.id}.values())[:most]
    return links


def _nodes_and_session(row: Row) -> list[str]:
    return [*linked_nodes(row), *([session_node(row.session)] if row.session else [])]


def _named_by(rows: Iterable[Row], known: Sequence[str]) -> dict[str, float]:
    """Return the new nodes that `rows` name most, with weights.

    A row's weight is split among its nodes, so that a list of forty files links none of them closely.
    """
    votes: dict[str, float] = defaultdict(float)
    for row in rows:
        # Two messages are not related just because one person said both.
        skipped = (*known, name_node(row.speaker or ""))
        nodes = [node for node in dict.fromkeys(_nodes_and_session(row)) if node not in skipped]
        for node in nodes:
            votes[node] += len(nodes) ** -0.5
    return {node: votes[node] for node in heapq.nlargest(_FOLLOWED_NODES, votes, votes.__getitem__)}


def _reached(postings: Postings, weights: Mapping[str, float]) -> dict[int, float]:
    """Score the rows that name these nodes, with the best as 1. A rare node counts for more."""
    scores: dict[int, float] = defaultdict(float)
    for node, weight in weights.items():
        count, found = postings.rows_naming(node, _ROWS_PER_NODE)
        for posting in found:
            scores[posting & NUMBER_MASK] += weight * postings.rarity(count)
    best = max(scores.values(), default=1.0)
    return {number: score / best for number, score in scores.items()}


def _above_second_step(direct: Mapping[int, float]) -> dict[int, float]:
    return {number: _SECOND_STEP + (1 - _SECOND_STEP) * score for number, score in direct.items()}
