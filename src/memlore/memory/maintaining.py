"""The verbs that keep a store in order. Their modules load on first use, so that a search starts quickly."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from memlore.index import lookup
from memlore.index.catalog import tidy
from memlore.memory.naming import names_in
from memlore.memory.opened import Folder, Opened
from memlore.recall.filters import scope_for
from memlore.semantic.client import wake
from memlore.semantic.engine import model_is_ready

if TYPE_CHECKING:
    from memlore.upkeep.advising import Plan
    from memlore.upkeep.backups import BackedUp, Backup
    from memlore.upkeep.editing import Edited
    from memlore.upkeep.maintaining import Maintenance
    from memlore.upkeep.promoting import Promotion
    from memlore.upkeep.restoring import Restored
    from memlore.upkeep.reviewing import Review
    from memlore.upkeep.triggers import HostLink

Ids = str | Sequence[str]

# A few seconds of embedding. A larger backlog is left to the worker, which gives way to queries.
_EMBEDDED_IN_PASSING = 200


class Maintaining(Opened):
    def review(self, *, apply: Ids = (), dismiss: Ids = ()) -> Review:
        """List duplicates, conflicts, similar facts, stale and never-recalled entries, and what is worth promoting.

        `apply` and `dismiss` take the ids of items. What goes is archived, and a dismissed item never comes back.
        """
        from memlore.upkeep.reviewing import review

        self._record_waiting()
        applied, dismissed = ([name.casefold() for name in names_in(ids)] for ids in (apply, dismiss))
        return review(self._store, self._warn, applied, dismissed)

    def promote(self, id: str, to: str | None = None) -> Promotion:
        """Copy a finding or a lesson to curated memory: to the role `to`, or else to the one that fits its kind."""
        from memlore.upkeep.promoting import promote

        return promote(self._store, self._id_of(id), to, self._warn)

    def edit(self, id: str, text: str) -> Edited:
        """Change a curated entry or a lesson in place. For a record, `text` is its main field or its whole text.

        Raises `NotFoundError` when the id is no longer in its file.
        """
        from memlore.upkeep.editing import edit_entry

        return edit_entry(self._store, self._id_of(id), text, self._warn)

    def maintain(self, *, dry_run: bool = False) -> Maintenance:
        """Do the daily chores. It deletes no memory, downloads nothing, and is safe at any time."""
        from memlore.capture.expiring import expire_sessions
        from memlore.upkeep.maintaining import OtherChores, maintain

        if not dry_run:
            self._record_waiting()
        others = OtherChores(lambda: expire_sessions(self._store, self._warn, dry_run=dry_run), self._compact_index)
        return maintain(self._store, others, self._warn, dry_run=dry_run)

    def backup(self) -> BackedUp:
        """Write the store's text files to a zip file in the data folder, and remove the backups that have expired."""
        from memlore.upkeep.backups import take_backup

        self._record_waiting()
        return take_backup(self._store, self._warn)

    def backups(self) -> list[Backup]:
        """The backups, the latest first."""
        from memlore.upkeep.backups import list_backups

        return list_backups(self._store)

    def restore(
        self,
        backup: Folder | None = None,
        *,
        file: Folder | None = None,
        day: str | date | None = None,
        dry_run: bool = False,
    ) -> Restored:
        """Put back all of a backup, one `file`, or the summary of one `day`. What it overwrites is kept.

        `backup` is a name, a date or the path of a zip file. By default it is the latest that has what is asked for.
        """
        from memlore.upkeep.restoring import restore

        iso = scope_for(self._store, since=day).since
        backup, file = (None if path is None else str(path) for path in (backup, file))
        return restore(self._store, self._warn, backup, file, iso, dry_run)

    def plan(self, hosts: Sequence[HostLink] = ()) -> Plan:
        """Advise on tiers, triggers, search and upkeep. `hosts` says how the agents' hosts are connected."""
        from memlore.upkeep.advising import Measured, advise

        scope, space = lookup.Scope(self._index.view), self._index.space
        with self._reading():
            counts = self._index.read(lambda connection: lookup.count_entries(connection, scope, "role"))
        measured = Measured(self._start_context(), sum(counts.values()), space.model, model_is_ready(space))
        return advise(self._store, measured, hosts, self._warn)

    def _compact_index(self) -> bool:
        from memlore.lessons.runbook import count_sessions

        count_sessions(self._store, anew=True)
        with self._turn:
            self._index.read(tidy)
            space = self._index.space
            # Filling would fetch a model that is not here.
            if space.table.exists() and model_is_ready(space):
                coverage = self._index.vectors(lambda engine, space: engine.fill(space, 0))
                if coverage and coverage.missing <= _EMBEDDED_IN_PASSING:
                    self._index.vectors(lambda engine, space: engine.fill(space, None))
                else:
                    wake(self._store.home, space)
            return self._index.catalog.on_disk
