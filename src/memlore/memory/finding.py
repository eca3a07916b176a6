"""The verbs that read memory."""

from __future__ import annotations

import builtins
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from memlore.errors import InputError, NotFoundError, UsageError
from memlore.files.layouts import CONVERSATIONS, DAILY
from memlore.index import lookup
from memlore.memory.naming import names_in
from memlore.memory.personal_rows import personal_outsiders, personal_row
from memlore.memory.sharing import Sharing
from memlore.recall.filters import check_limit, scope_for
from memlore.recall.hits import Hit, Item, hits_of, items_of
from memlore.recall.query import parse_query
from memlore.recall.search import MODES, Search, search
from memlore.text.controls import storable

if TYPE_CHECKING:
    from memlore.recall.details import Details


class Finding(Sharing):
    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        mode: str = "hybrid",
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        deep: bool = False,
        explain: bool = False,
        team: bool = False,
    ) -> builtins.list[Hit]:
        """The entries that best answer `query`, best first; none when memory has nothing on it.

        `mode` is `hybrid`, `keyword`, `vector` or `graph`. `as_of` answers with what was known on that day. `deep`
        also asks a cross-encoder, which takes seconds, and `explain` fills each hit's `parts`. `team` adds the
        team's entries.
        """
        if not isinstance(query, str) or not query.strip():
            raise InputError("The query is empty.")
        if mode not in MODES:
            raise UsageError(f"There is no mode {mode!r}. The modes are {', '.join(MODES)}.")
        scope = scope_for(self._store, kind=kind, since=since, as_of=as_of)
        parsed, limit = parse_query(storable(query)), check_limit(limit)
        shared = self._team_candidates(parsed, scope, mode, limit) if team else []
        outsiders = [*personal_outsiders(self._warn), *(candidate.outsider for candidate in shared)]
        with self._reading():
            # Past `_warn`, which says each thing once: every answer that is incomplete has to say so.
            found = search(self._index, Search(parsed, scope, limit, mode, deep, outsiders), self._on_warning)
            hits = hits_of(self._store, found, explain=explain)
        self._note_recalled(hits)
        for place, ranked in enumerate(found.ranked if shared else ()):
            # Ranking gives a row a number, and leaves the rest as it is.
            for candidate in (each for each in shared if each.outsider.row[1:] == ranked.row[1:]):
                hits[place] = replace(hits[place], project=candidate.project, author=candidate.author)
        return hits

    def list(
        self,
        *,
        role: str | None = None,
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        limit: int | None = None,
    ) -> builtins.list[Item]:
        """Entries in file order. What is captured is listed only when `role` or `kind` asks for them."""
        scope = scope_for(self._store, role=role, kind=kind, since=since, until=until)
        most = None if limit is None else check_limit(limit)
        with self._reading():
            rows = self._index.read(lambda connection: lookup.listing(connection, scope, most))
        return items_of(self._store, rows)

    def show(self, id: str, *, team: bool = False) -> Details:
        """One entry in full, with its provenance, surroundings, links and history.

        `id` may be cut short, or be a place such as `project.md:L42`. `team` also looks among the team's entries.
        """
        from memlore.recall.details import details_of, find_row, personal_details

        (name,) = names_in([id])
        # A long entry is read on by the ids of its pieces.
        name = re.sub(r"(?<=^[0-9a-f]{12})\.\d+$", "", name)
        if row := personal_row(self._store, name, self._warn):
            return personal_details(self._store, row)
        try:
            with self._reading():
                return details_of(self._store, self._index, find_row(self._index, self._id_of(name)), self._warn)
        except NotFoundError:
            if not team:
                raise
        return self._team_details(name)

    def context(self) -> str:
        """What an agent gets at its start: one XML document of at most 9,000 bytes."""
        self._record_waiting()
        return self._start_context().xml

    def _note_recalled(self, hits: Sequence[Hit]) -> None:
        """`review` lists what is never recalled. Personal memory leaves no trace."""
        kept = [
            hit.id for hit in hits if hit.scope in ("project", "private") and hit.role not in (CONVERSATIONS, DAILY)
        ]
        if kept:
            from memlore.files.marks import note_recalled

            note_recalled(self._store, kept)
