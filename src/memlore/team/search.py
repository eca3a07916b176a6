"""The team's candidates for a query, which are ranked later with the local ones, and one of its entries in full."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from memlore.embeddings.space import Similarities
from memlore.errors import InputError, NotFoundError
from memlore.index.queries import Row, Scope
from memlore.search.graph import query_nodes
from memlore.search.ids import ID_PATTERN
from memlore.search.query import Query
from memlore.search.unindexed import UnindexedEntry
from memlore.team.models import Model, compare_models
from memlore.team.records import link_tokens, query_tokens, vector_text
from memlore.team.schema import check_version
from memlore.team.server import Connection

Key = tuple[str, str, int]
"""A project, an id and a piece."""

# As in the local search.
_CANDIDATES, _GRAPH_CANDIDATES, _SEEDS, _FOLLOWED_NODES, _SECOND_STEP = 50, 20, 5, 10, 0.5
_MOST_CANDIDATES = 2000
# Each is a look-up in the index, and the opening of a long query says enough.
_MOST_TOKENS = 24

_MATCHING = "SELECT * FROM memlore.matching(%(tokens)s, %(most)s, %(kinds)s, %(first)s, %(last)s, %(held_on)s)"
# The width is checked so that one malformed row cannot fail everyone's searches.
_COMPARABLE = "project = ANY (%(projects)s) AND vector_dims(embedding) = %(width)s"
_DISTANCE = "embedding <=> %(vector)s::halfvec"
# Exact, over the caller's projects. An approximate index over all projects would lose neighbours to the filter.
_NEAREST = f"""
    SELECT project, id, piece FROM memlore.entries
    WHERE {_COMPARABLE} AND (%(kinds)s::text[] = '{{}}' OR kind = ANY (%(kinds)s))
        AND coalesce(date, '') BETWEEN %(first)s AND %(last)s AND coalesce(until, '9') > %(held_on)s
    ORDER BY {_DISTANCE} LIMIT %(most)s"""
# A few hundred cosines give the mean and the spread, and the count matters only by its logarithm.
_POPULATION = f"""
    SELECT coalesce(1 - avg(distance), 0), coalesce(stddev_pop(distance), 0),
        (SELECT count(*) FROM (SELECT FROM memlore.steps WHERE project = ANY (%(projects)s) LIMIT 10000) counted)
    FROM unnest(%(projects)s::text[]) sampled (name), LATERAL (
        SELECT {_DISTANCE} AS distance FROM memlore.entries
        WHERE project = name AND vector_dims(embedding) = %(width)s LIMIT %(sample)s
    ) sample WHERE distance <> 'NaN'"""
_SAMPLE = 300
_COLUMNS = "project, id, piece, author, line, role, kind, origin, date, until, retired, key, heading, trail, text, path"
_ROWS = f"""
    SELECT e.* FROM unnest(%(in)s::text[], %(ids)s::text[], %(pieces)s::integer[]) k (project, id, piece), LATERAL (
        SELECT links, CASE WHEN {_COMPARABLE} THEN nullif(1 - ({_DISTANCE}), 'NaN') END, {_COLUMNS}
        FROM memlore.entries WHERE (project, id, piece) = (k.project, k.id, k.piece) OFFSET 0
    ) e"""

_PLACE = re.compile(r"\[?(.+):L?(\d{1,9})(?: by .+?)?\]?")
_BY_ID = "id >= %(name)s AND id < %(name)s || 'g'"
_BY_PLACE = r"project || '/' || regexp_replace(path, '^\.memory/', '') = %(name)s AND line = %(line)s"


class TeamCandidate(NamedTuple):
    """An entry of the team's. Its row has the scope `team` and a path within its own project."""

    entry: UnindexedEntry
    project: str
    author: str


class TeamSearch(NamedTuple):
    """A search on the server. Without `model` it is not by meaning. Without `vector` the model cannot read it."""

    query: Query
    scope: Scope
    mode: str
    limit: int
    model: Model | None = None
    vector: Sequence[float] | None = None


class TeamMatches(NamedTuple):
    """The candidates, and by project the name of its model where that is not the caller's."""

    candidates: list[TeamCandidate]
    other_models: dict[str, str]


def find_candidates(connection: Connection, request: TeamSearch) -> TeamMatches:
    """Return the team's entries that may answer a search."""
    check_version(connection)
    return _Matcher(connection, request).run()


def find_entry(connection: Connection, name: str) -> TeamCandidate:
    """Return the entry with an id or at a place. Of an id that several projects hold, the first project wins."""
    check_version(connection)
    keys = _keys(connection, name.strip())
    if not keys:
        raise NotFoundError(f"No entry of yours or of the team's is {name!r}. `memlore search --team` finds them.")
    if len(ids := sorted({identity for _, identity in keys})) > 1:
        raise InputError(f"{name!r} fits several of the team's entries: {', '.join(ids[:5])}. Give one of these ids.")
    query = f"SELECT {_COLUMNS} FROM memlore.entries WHERE project = %s AND id = %s ORDER BY piece"
    pieces = [_candidate_of(values) for values in connection.execute(query, keys[0])]
    if not pieces:
        raise NotFoundError(f"The team's entry {ids[0]} has just been removed.")
    first, rows = pieces[0], [piece.entry.row for piece in pieces]
    text = rows[0].text
    for before, row in pairwise(rows):
        text += ("\n" * min(row.line - before.line - before.text.count("\n"), 2) or " ") + row.text
    return first._replace(entry=first.entry._replace(row=rows[0]._replace(text=text)))


def _candidate_of(values: Sequence[Any], cosine: float | None = None) -> TeamCandidate:
    """Turn a server's row with `_COLUMNS` into a candidate."""
    project, identity, piece, author, line, role, kind, origin, date, until, retired, key = values[:12]
    heading, trail, text, path = values[12:]
    row = Row(
        0, 0, 0, identity, piece, line, role, kind, origin, date, until, None, None, None, int(retired), 0, key, 0,
        heading, trail, text, "team", path.encode(),
    )  # fmt: skip
    return TeamCandidate(UnindexedEntry(row, cosine), project, author)


class _Matcher:
    """Runs the queries of one search."""

    def __init__(self, connection: Connection, request: TeamSearch) -> None:
        self._connection, self._request = connection, request
        self._found: dict[Key, TeamCandidate] = {}
        self._links: dict[Key, list[str]] = {}
        same, self._other_models = compare_models(connection, request.model) if request.model else ([], {})
        self._projects = same if request.vector else []
        self._wanted = min(max(_CANDIDATES, 2 * request.limit), _MOST_CANDIDATES)
        scope = request.scope
        self._values: dict[str, object] = {
            "kinds": list(scope.kinds),
            "first": scope.since or "",
            "last": scope.until or scope.as_of or "9",
            # Later than any day on which a fact was replaced, and earlier than the 9 that stands for never.
            "held_on": scope.as_of or "8",
            "most": self._wanted,
            "projects": self._projects,
            "vector": vector_text(request.vector),
            "width": len(request.vector or ()),
        }

    def run(self) -> TeamMatches:
        mode = self._request.mode
        keys = self._connection.execute(_NEAREST, self._values).fetchall() if self._projects else []
        graph: dict[Key, float] = {}
        # Where vectors cannot be compared, words stand in for them.
        if mode != "vector" or not keys or self._other_models:
            by_keyword = list(self._matching(query_tokens(self._request.query), self._wanted))
            graph = self._related(by_keyword[:_SEEDS]) if mode in ("hybrid", "graph") else {}
            keys = [*graph] if mode == "graph" else [*keys, *by_keyword, *graph]
        population = self._population()
        candidates = [
            each._replace(entry=each.entry._replace(graph=graph.get(key, 0.0), population=population))
            for key, each in self._fetch(keys).items()
        ]
        return TeamMatches(candidates, self._other_models)

    def _related(self, seeds: list[Key]) -> dict[Key, float]:
        """Score the rows that name what the query names, or else `seeds`, and the rows one step further."""
        is_only = self._request.mode == "graph"
        most = self._wanted if is_only else _GRAPH_CANDIDATES
        nodes = link_tokens(query_nodes(self._request.query, people=is_only))
        direct = self._matching(nodes, most) or dict.fromkeys(seeds, 0.0)
        votes: Counter[str] = Counter()
        for key in self._fetch(list(direct)[:_SEEDS]):
            votes.update(node for node in self._links[key] if node and node not in nodes)
        onward = self._matching([node for node, _ in votes.most_common(_FOLLOWED_NODES)], most)
        lifted = {key: _SECOND_STEP + (1 - _SECOND_STEP) * score for key, score in direct.items()}
        return {key: _SECOND_STEP * score for key, score in onward.items()} | lifted

    def _matching(self, tokens: list[str], most: int) -> dict[Key, float]:
        """Score the rows that have these tokens, best first, with the best as 1."""
        values = {**self._values, "tokens": tokens[:_MOST_TOKENS], "most": most}
        rows = self._connection.execute(_MATCHING, values).fetchall() if tokens else []
        return {(project, identity, piece): score / rows[0][3] for project, identity, piece, score in rows}

    def _fetch(self, keys: Sequence[Key]) -> dict[Key, TeamCandidate]:
        if new := set(keys) - self._found.keys():
            columns = dict(zip(("in", "ids", "pieces"), map(list, zip(*new, strict=True)), strict=True))
            for links, cosine, *values in self._connection.execute(_ROWS, self._values | columns):
                found = _candidate_of(values, cosine)
                key = (found.project, found.entry.row.id, found.entry.row.piece)
                self._found[key], self._links[key] = found, links
        return {key: self._found[key] for key in keys if key in self._found}

    def _population(self) -> Similarities | None:
        """Return the mean and spread of the query's cosines over a sample of the team's vectors."""
        model, vector = self._request.model, self._request.vector
        if not (self._projects and model and vector):
            return None
        sample = {"sample": 1 + _SAMPLE // len(self._projects)}
        [(mean, spread, count)] = self._connection.execute(_POPULATION, self._values | sample)
        return Similarities({}, mean, spread, count, 0, sum(a * b for a, b in zip(vector, model.everyday, strict=True)))


def _keys(connection: Connection, name: str) -> list[tuple[str, str]]:
    if found := re.fullmatch(ID_PATTERN, name.casefold()):
        condition, line = _BY_ID, 0
    elif found := _PLACE.fullmatch(name):
        condition, line = _BY_PLACE, int(found[2])
    else:
        return []
    query = f"SELECT DISTINCT project, id FROM memlore.entries WHERE {condition} ORDER BY 1, 2"
    return connection.execute(query, {"name": found[1], "line": line}).fetchall()
