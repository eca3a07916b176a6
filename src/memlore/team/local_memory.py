"""Team memory as a part of `Memory`'s verbs. What needs the extra `team` loads only once the team is open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memlore.embeddings.space import Embedded
from memlore.errors import (
    ConfigError,
    TeamError,
    Warn,
)
from memlore.index.queries import Scope, rows_by_key
from memlore.index.store_index import StoreIndex
from memlore.search.details import personal_details
from memlore.search.ids import id_of
from memlore.search.query import Query
from memlore.store.project import Store
from memlore.team.extra import open_team
from memlore.team.project_name import kept_name

if TYPE_CHECKING:
    from memlore.search.details import Details
    from memlore.team.results import Pushed
    from memlore.team.search import Asked, TeamCandidate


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
    from memlore.team.push import Embedder, Wishes

    def embed(keys: Sequence[int], texts: Sequence[str]) -> Embedded | None:
        if not keys:
            # The first call. Vectors are kept only for what the catalog has.
            index.read(lambda _: None)
        loss = "Entries are published without vectors, which a later push adds."
        return index.vectors(lambda engine, space: engine.embed_texts(space, keys, texts, index.progress), loss)

    restored = [id_of(store, index, each) for each in restore]
    wishes = Wishes(team.settings.findings if findings is None else findings, dry_run, restored, change_model)
    return team.push(name, Embedder(public_name(index.space.model), embed, index.progress), wishes, warn)


def team_details(store: Store, name: str) -> Details:
    """The server has no neighbours or history of an entry, and no provenance but its project and author."""

    found = open_team(store).find(name)
    bare = personal_details(store, found.outsider.row)
    return replace(bare, provenance={"project": found.project, "author": found.author})


def team_candidates(
    store: Store, index: StoreIndex, warn: Warn, query: Query, scope: Scope, mode: str, limit: int
) -> list[TeamCandidate]:
    """When the server cannot be reached in time, warn and give none."""
    try:
        team = open_team(store)
        asked = _asked(index, query, scope, mode, limit)
        gathered = team.search(asked)
    except (TeamError, ConfigError) as error:
        warn(f"These results are local only. {error}")
        return []

    from memlore.team.models import mismatch

    for model in sorted(set(gathered.other_models.values())):
        projects = sorted(project for project, other in gathered.other_models.items() if other == model)
        ours = asked.model.name if asked.model else ""
        warn(mismatch(projects, model, ours, "they are searched by keyword and relation only"))
    return _not_here(store, index, gathered.candidates, scope)


def _asked(index: StoreIndex, query: Query, scope: Scope, mode: str, limit: int) -> Asked:

    from memlore.team.models import Model, public_name
    from memlore.team.search import Asked

    asked = Asked(query, scope, mode, limit)
    if mode in ("hybrid", "vector") and query.terms:
        with index.turn:
            embedded = index.vectors(lambda engine, space: engine.embed_query(space, query.text, index.progress))
        if embedded:
            model = Model(public_name(index.space.model), embedded.everyday)
            return asked._replace(model=model, vector=embedded.vectors[0])
    return asked


def _not_here(store: Store, index: StoreIndex, candidates: list[TeamCandidate], scope: Scope) -> list[TeamCandidate]:
    """Without what these files hold too, nor this project's entries that were replaced here since the last push."""

    keys, project = {each.outsider.row.key for each in candidates}, kept_name(store)
    with index.turn:
        shown, known = index.read(
            lambda connection: [
                {row.key for row in rows_by_key(connection, each, keys)}
                for each in (scope, Scope(scope.view, everything=True))
            ]
        )
    return [each for each in candidates if each.outsider.row.key not in (known if each.project == project else shown)]
