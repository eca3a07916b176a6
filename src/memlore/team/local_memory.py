"""The team's part of `Memory.search`, `show` and `team_push`. The driver is loaded only once the team is open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memlore.embeddings.space import Embedded
from memlore.errors import ConfigError, TeamError, Warn
from memlore.index.queries import Scope, rows_by_key
from memlore.index.store_index import StoreIndex
from memlore.search.details import Details, bare_details
from memlore.search.hits import Hit
from memlore.search.ids import id_of
from memlore.search.query import Query
from memlore.search.ranking import Ranked
from memlore.store.project import Store
from memlore.team.driver import open_team
from memlore.team.project_name import saved_name

if TYPE_CHECKING:
    from memlore.team.results import Pushed
    from memlore.team.search import TeamCandidate, TeamSearch


def push_entries(
    store: Store,
    index: StoreIndex,
    warn: Warn,
    name: str | None,
    *,
    findings: bool | None,
    dry_run: bool,
    restore: Sequence[str],
    change_model: bool,
) -> Pushed:
    """Publish this checkout's entries, with vectors from the local model."""
    team = open_team(store)
    from memlore.team.models import public_name
    from memlore.team.push import Embedder, PushOptions

    def embed(keys: Sequence[int], texts: Sequence[str]) -> Embedded | None:
        if not keys:
            # The first call. Vectors are kept only for what the catalog has.
            index.sync()
        loss = "Entries are published without vectors, which a later push adds."
        return index.vectors(lambda engine, space: engine.embed_texts(space, keys, texts, index.progress), loss)

    restored = [id_of(store, index, each) for each in restore]
    options = PushOptions(team.settings.findings if findings is None else findings, dry_run, restored, change_model)
    return team.push(name, Embedder(public_name(index.space.model), embed, index.progress), options, warn)


def team_details(store: Store, name: str) -> Details:
    """Return a team entry in full. The server has no neighbours or history, only its project and author."""
    found = open_team(store).find(name)
    bare = bare_details(store, found.entry.row)
    return replace(bare, provenance={"project": found.project, "author": found.author})


def team_candidates(
    store: Store, index: StoreIndex, warn: Warn, query: Query, scope: Scope, mode: str, limit: int
) -> list[TeamCandidate]:
    """Return the team's candidates for a search. If the server cannot be reached in time, warn and return none."""
    try:
        team = open_team(store)
        request = _request(index, query, scope, mode, limit)
        matches = team.search(request)
    except (TeamError, ConfigError) as error:
        warn(f"These results are local only. {error}")
        return []

    from memlore.team.models import mismatch

    for model in sorted(set(matches.other_models.values())):
        projects = sorted(project for project, other in matches.other_models.items() if other == model)
        ours = request.model.name if request.model else ""
        warn(mismatch(projects, model, ours, "they are searched by keyword and relation only"))
    return _without_local_copies(store, index, matches.candidates, scope)


def with_authors(hits: Sequence[Hit], ranked: Sequence[Ranked], candidates: Sequence[TeamCandidate]) -> list[Hit]:
    """Return `hits`, with the project and the author on each that is the team's. `ranked` has their rows."""
    # Ranking gives a row a number, and leaves the rest as it is.
    by_row = {each.entry.row._replace(number=0): each for each in candidates}
    found = (by_row.get(item.row._replace(number=0)) for item in ranked)
    return [
        replace(hit, project=each.project, author=each.author) if each else hit
        for hit, each in zip(hits, found, strict=True)
    ]


def _request(index: StoreIndex, query: Query, scope: Scope, mode: str, limit: int) -> TeamSearch:
    from memlore.team.models import Model, public_name
    from memlore.team.search import TeamSearch

    request = TeamSearch(query, scope, mode, limit)
    if mode in ("hybrid", "vector") and query.terms:
        with index.lock:
            embedded = index.vectors(lambda engine, space: engine.embed_query(space, query.text, index.progress))
        if embedded:
            model = Model(public_name(index.space.model), embedded.everyday)
            return request._replace(model=model, vector=embedded.vectors[0])
    return request


def _without_local_copies(
    store: Store, index: StoreIndex, candidates: list[TeamCandidate], scope: Scope
) -> list[TeamCandidate]:
    """Drop the candidates that the local files hold too, and this project's that were replaced here."""
    keys, project = {each.entry.row.key for each in candidates}, saved_name(store)
    with index.lock:
        shown, known = index.read(
            lambda connection: [
                {row.key for row in rows_by_key(connection, each, keys)}
                for each in (scope, Scope(scope.view, everything=True))
            ]
        )
    return [each for each in candidates if each.entry.row.key not in (known if each.project == project else shown)]
