"""The verbs for team memory. Its modules load on first use, and need the extra `team`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memlore.errors import ConfigError, TeamError
from memlore.index.lookup import Scope, rows_by_key
from memlore.memory.naming import names_in
from memlore.memory.opened import Opened
from memlore.recall.query import Query
from memlore.semantic.space import Embedded
from memlore.team.opening import open_team

if TYPE_CHECKING:
    from memlore.recall.details import Details
    from memlore.team.reports import Pushed
    from memlore.team.searching import Asked, TeamCandidate


class Sharing(Opened):
    def team_push(
        self,
        *,
        name: str | None = None,
        findings: bool | None = None,
        dry_run: bool = False,
        restore: str | Sequence[str] = (),
        change_model: bool = False,
    ) -> Pushed:
        """Publish the curated entries, and take back those that were replaced or forgotten.

        `name` is the team's name for the project: by default the repository's, or the last one given here.
        `findings` overrides the user's setting. `restore` names entries to publish although the team removed them.
        With `change_model`, an admin makes their embedding model the project's.
        """
        team = open_team(self._store)
        from memlore.team.models import public_name
        from memlore.team.pushing import Embedder, Wishes

        index = self._index

        def embed(keys: Sequence[int], texts: Sequence[str]) -> Embedded | None:
            if not keys:
                # The first call. Vectors are kept only for what the catalog has.
                index.read(lambda _: None)
            loss = "Entries are published without vectors, which a later push adds."
            return index.vectors(lambda engine, space: engine.embed_texts(space, keys, texts, index.progress), loss)

        restored = [self._id_of(each) for each in names_in(restore)]
        wishes = Wishes(team.settings.findings if findings is None else findings, dry_run, restored, change_model)
        with self._reading():
            return team.push(name, Embedder(public_name(index.space.model), embed, index.progress), wishes, self._warn)

    def _team_details(self, name: str) -> Details:
        """The server has no neighbours or history of an entry, and no provenance but its project and author."""
        from memlore.recall.details import personal_details

        found = open_team(self._store).find(name)
        bare = personal_details(self._store, found.outsider.row)
        return replace(bare, provenance={"project": found.project, "author": found.author})

    def _team_candidates(self, query: Query, scope: Scope, mode: str, limit: int) -> list[TeamCandidate]:
        """When the server cannot be reached in time, warn and give none."""
        # These go past `_warn`, which says each thing once: every answer that lacks the team's part has to say so.
        try:
            team = open_team(self._store)
            asked = self._asked(query, scope, mode, limit)
            gathered = team.search(asked)
        except (TeamError, ConfigError) as error:
            self._on_warning(f"These results are local only. {error}")
            return []
        from memlore.team.models import mismatch

        for model in sorted(set(gathered.other_models.values())):
            projects = sorted(project for project, other in gathered.other_models.items() if other == model)
            ours = asked.model.name if asked.model else ""
            self._on_warning(mismatch(projects, model, ours, "they are searched by keyword and relation only"))
        return self._not_here(gathered.candidates, scope)

    def _asked(self, query: Query, scope: Scope, mode: str, limit: int) -> Asked:
        from memlore.team.models import Model, public_name
        from memlore.team.searching import Asked

        asked, index = Asked(query, scope, mode, limit), self._index
        if mode in ("hybrid", "vector") and query.terms:
            with self._turn:
                embedded = index.vectors(lambda engine, space: engine.embed_query(space, query.text, index.progress))
            if embedded:
                model = Model(public_name(index.space.model), embedded.everyday)
                return asked._replace(model=model, vector=embedded.vectors[0])
        return asked

    def _not_here(self, candidates: list[TeamCandidate], scope: Scope) -> list[TeamCandidate]:
        """Without what these files hold too, nor this project's entries that were replaced here since the last push."""
        from memlore.team.naming import kept_name

        keys, project = {each.outsider.row.key for each in candidates}, kept_name(self._store)
        with self._reading():
            shown, known = self._index.read(
                lambda connection: [
                    {row.key for row in rows_by_key(connection, each, keys)}
                    for each in (scope, Scope(scope.view, everything=True))
                ]
            )
        return [
            each for each in candidates if each.outsider.row.key not in (known if each.project == project else shown)
        ]
