"""The verbs that write curated memory. Their modules load on first use, so that a search starts quickly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memlore.memory.naming import names_in
from memlore.memory.opened import Opened
from memlore.reports import Remembered

if TYPE_CHECKING:
    from memlore.text.claims import Weigh
    from memlore.upkeep.compacting import Compaction
    from memlore.upkeep.drafting import Fields


@dataclass(frozen=True)
class Replacement(Remembered):
    """What `remember` returns when its `status` is `replaced`. `former` has what each replaced id said."""

    former: dict[str, str]


class Saving(Opened):
    def remember(
        self,
        text: str,
        *,
        to: str | None = None,
        category: str | None = None,
        field: Fields | None = None,
        fields: Fields | None = None,
        private: bool = False,
        origin: str = "user",
        replaces: str | Sequence[str] | None = None,
    ) -> Remembered:
        """Save one fact. When this returns it is on disk.

        `to` names a role and `category` a heading; without them memlore chooses. `field`, or `fields`, fills a
        record's fields from a mapping or from `NAME=VALUE` strings. `private` keeps the fact out of git, and `origin`
        is `user` or `agent`.

        An earlier fact that this one contradicts goes to the archive. `replaces` names it, by one id or several, in
        place of memlore's own choice.
        """
        from memlore.upkeep.drafting import Request, field_pairs
        from memlore.upkeep.remembering import remember, summary_of

        pairs = (*field_pairs(field), *field_pairs(fields))
        ids = tuple(map(self._id_of, names_in(() if replaces is None else replaces)))
        request = Request(text, to, category, pairs, private, origin, ids)
        # An agent's host would give up on a call that waits for a download.
        outcome = remember(self._store, request, self._warn, weigh=self._weighing(may_fetch=origin == "user"))
        source, entry, added = outcome.saved[:3]
        result = Remembered(
            "added" if added else "duplicate", entry.id, self._store.shown(source.path), entry.line, [],
            outcome.similar, entry.role, entry.heading, outcome.summary, outcome.redacted, outcome.warnings,
        )  # fmt: skip
        if not (former := {old.id: summary_of(old) for old in outcome.replaced}):
            return result
        return Replacement(**{**vars(result), "status": "replaced", "replaced": list(former)}, former=former)

    def bring_back(self, id: str) -> Remembered:
        """Undo a replacement: the fact that had `id` holds again, with its date, beside the one that replaced it."""
        from memlore.upkeep.remembering import summary_of
        from memlore.upkeep.replacing import bring_back

        identity = self._id_of(id)
        with self._store.lock():
            source, entry = bring_back(self._store, identity, self._warn)
        path = self._store.shown(source.path)
        return Remembered(
            "added", entry.id, path, entry.line, [], [], entry.role, entry.heading, summary_of(entry), [], []
        )

    def compact(
        self, *, dry_run: bool = False, keep: Sequence[int | str] | None = None, session: str | None = None
    ) -> Compaction:
        """Archive scratch, move its lasting facts to the blocks, and clear it.

        `keep` lists the lines or ids to move, in place of memlore's own choice. `session` goes into the archive.
        """
        from memlore.upkeep.compacting import compact

        self._record_waiting()
        return compact(
            self._store, self._warn, self._weighing(may_fetch=False), dry_run=dry_run, keep=keep, session=session
        )

    def _weighing(self, *, may_fetch: bool) -> Weigh | None:
        from memlore.upkeep.weighing import weighing

        return weighing(self._store, self._index, self._warn, may_fetch=may_fetch)
