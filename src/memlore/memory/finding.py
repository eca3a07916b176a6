"""The verbs that read memory."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from datetime import date

from memlore.errors import InputError
from memlore.index import lookup
from memlore.memory.opened import Opened
from memlore.recall.context import Occasion, start_context
from memlore.recall.details import Details, details_of, find_row
from memlore.recall.filters import check_limit, scope_for
from memlore.recall.hits import Hit, Item, hit_of, item_of
from memlore.recall.query import parse_query
from memlore.recall.search import MODES, search
from memlore.text.controls import storable


class Finding(Opened):
    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        mode: str = "hybrid",
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
    ) -> builtins.list[Hit]:
        """The entries that best answer `query`, best first. `mode` is `hybrid`, `keyword` or `vector`."""
        if not isinstance(query, str) or not query.strip():
            raise InputError("The query is empty.")
        if mode not in MODES:
            raise InputError(f"There is no mode {mode!r}. The modes are {', '.join(MODES)}.")
        scope = scope_for(self._store, kind=kind, since=since)
        with self._reading():
            ranked = search(self._index, parse_query(storable(query)), scope, mode, check_limit(limit))
        return [hit_of(self._store, item.row, item.score) for item in ranked]

    def list(
        self,
        *,
        role: str | None = None,
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        limit: int | None = None,
    ) -> builtins.list[Item]:
        """Entries in file order. Conversations are listed only when `role` or `kind` asks for them."""
        scope = scope_for(self._store, role=role, kind=kind, since=since, until=until)
        most = None if limit is None else check_limit(limit)
        with self._reading():
            rows = self._index.read(lambda connection: lookup.listing(connection, scope, most))
        return [item_of(self._store, row) for row in rows]

    def show(self, id: str) -> Details:
        """One entry in full, with its provenance and surroundings."""
        with self._reading():
            return details_of(self._store, find_row(self._index, id), self._warn)

    def context(self) -> str:
        """What an agent gets at its start: one XML document of at most 9,000 bytes."""
        from memlore.personal.context import personal_sections

        self._record_waiting()
        return start_context(self._store, self._warn, Occasion(personal=personal_sections(self._warn))).xml

    def label(self, item: Item) -> str:
        """Where an item is, in the short form that results print: `project.md:L42`."""
        return f"{self._store.label(self.root / item.path)}:L{item.line}"
