"""The verbs that write curated memory. Their modules load on first use, so that a search starts quickly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memlore.memory.naming import names_in
from memlore.memory.opened import Opened
from memlore.reports import Remembered

if TYPE_CHECKING:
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

        An earlier fact that this one certainly changes goes to the archive, and `similar` lists those that it may.
        `replaces` settles that: it names the facts that end, by one id or several, or is `"none"` when all hold.
        """
        from memlore.upkeep.drafting import Request, field_pairs
        from memlore.upkeep.remembering import remember, summary_of

        pairs = (*field_pairs(field), *field_pairs(fields))
        names = names_in(() if replaces is None else replaces)
        ids = tuple(self._id_of(name) for name in names if name.casefold() != "none")
        request = Request(text, to, category, pairs, private, origin, ids)
        outcome = remember(self._store, request, self._warn, settles=bool(names))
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

        `keep` lists the lines or ids to move, in place of memlore's own choice. It also takes the ids of the `lessons`
        that a result offers. `session` goes into the archive.
        """
        from memlore.upkeep.compacting import compact

        self._record_waiting()
        return compact(self._store, self._warn, dry_run=dry_run, keep=keep, session=session)
