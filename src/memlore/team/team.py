"""`Team`: one user's way to the team's database. Each verb makes its own connection."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from memlore.errors import InputError, NotFoundError, TeamError, Warn
from memlore.feature_settings import parse_team_settings
from memlore.store.project import Store
from memlore.system import data_home
from memlore.team import access, push_changes, schema
from memlore.team.project_name import keep_name, name_of
from memlore.team.push import Embedder, Push, PushOptions
from memlore.team.push_changes import Change
from memlore.team.results import EntryPlace, Level, Member, Pushed, SetUp, TeamStatus
from memlore.team.search import TeamCandidate, TeamMatches, TeamSearch, find_candidates, find_entry
from memlore.team.server import Connection, Server
from memlore.text.document import read_document

# Any one step of a push or of administration takes well under a second.
_STEP_SECONDS = 60.0


class Team:
    """Without a `store`, projects have to be named, and nothing can be pushed."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._file = (store.home if store else data_home()) / "config.toml"
        self.settings = parse_team_settings(read_document(self._file).text, self._file)

    def init(self, name: str | None = None) -> SetUp:
        named = name_of(self._store, name) if self._store or name is not None else None
        with self._server() as server:
            migrated = server.run(schema.migrate)
            created = named is not None and server.run(partial(access.create_project, name=named))
        if self._store and named:
            keep_name(self._store, named.text)
        return SetUp(schema.VERSION, migrated, named.text if named else None, created)

    def grant(self, role: str, level: Level, name: str | None = None) -> Member:
        with self._server() as server:
            return server.run(partial(access.grant, name=name_of(self._store, name), role=role, level=level))

    def revoke(self, role: str, name: str | None = None) -> Member:
        with self._server() as server:
            return server.run(partial(access.revoke, name=name_of(self._store, name), role=role))

    def status(self) -> TeamStatus:
        here = name_of(self._store, None).text if self._store else None
        with self._server() as server:
            return TeamStatus(server.run(access.caller), here, server.run(access.projects_of_caller))

    def push(self, name: str | None, embedder: Embedder, options: PushOptions, warn: Warn) -> Pushed:
        if (store := self._store) is None:
            raise InputError("This folder is in no project, so there is nothing to push.")
        named = name_of(store, name)
        with self._server() as server:
            own_access = server.run(
                partial(access.require_access, name=named, level="admin" if options.change_model else "writer")
            )
            if not options.dry_run:
                keep_name(store, named.text)
            return Push(server, store, own_access, embedder, options, warn).run()

    def remove(self, ids: Sequence[str], name: str | None = None) -> list[EntryPlace]:
        named, wanted = name_of(self._store, name), sorted({each.casefold().partition(".")[0] for each in ids})

        def work(connection: Connection) -> list[EntryPlace]:
            project = access.require_access(connection, named, "writer").project
            held = push_changes.server_entries(connection, project)
            for key in wanted:
                if key not in held or held[key].path is None:
                    raise NotFoundError(f"{project} has no entry {key!r}. `memlore search --team --json` gives ids.")
                if held[key].is_finding and not held[key].is_mine:
                    access.require_access(connection, named, "admin")
            changes = [Change(key, held[key].step + held[key].step % 2, held[key].step) for key in wanted]
            if len(push_changes.apply(connection, project, changes, [], findings=False)) < len(changes):
                raise TeamError("A push has just changed one of these entries. Nothing was removed; try again.")
            return [EntryPlace(key, held[key].path or "", held[key].line) for key in wanted]

        with self._server() as server:
            return server.run(work)

    def search(self, request: TeamSearch) -> TeamMatches:
        """Connecting and all queries together get the user's `timeout`."""
        with Server(self.settings, self._file, self.settings.timeout) as server:
            return server.run(partial(find_candidates, request=request))

    def find(self, name: str) -> TeamCandidate:
        """The whole entry with an id, or at a place that a search printed."""
        with Server(self.settings, self._file, self.settings.timeout) as server:
            return server.run(partial(find_entry, name=name))

    def _server(self) -> Server:
        return Server(self.settings, self._file, max(_STEP_SECONDS, self.settings.timeout))
