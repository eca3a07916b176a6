"""The verbs that write curated memory."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.memory.opened import Opened
from memlore.reports import Remembered
from memlore.upkeep.compacting import Compaction, compact
from memlore.upkeep.remembering import Fields, Request, field_pairs, remember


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
    ) -> Remembered:
        """Save one fact. When this returns it is on disk.

        `to` names a role and `category` a heading; without them memlore chooses. `field`, or `fields`, fills a
        record's fields from a mapping or from `NAME=VALUE` strings. `private` keeps the fact out of git, and `origin`
        is `user` or `agent`.
        """
        pairs = (*field_pairs(field), *field_pairs(fields))
        outcome = remember(self._store, Request(text, to, category, pairs, private, origin), self._warn)
        source, entry, added = outcome.saved[:3]
        return Remembered(
            "added" if added else "duplicate", entry.id, self._store.shown(source.path), entry.line, [],
            outcome.similar, entry.role, entry.heading, outcome.summary, outcome.redacted, outcome.warnings,
        )  # fmt: skip

    def compact(
        self, *, dry_run: bool = False, keep: Sequence[int | str] | None = None, session: str | None = None
    ) -> Compaction:
        """Archive scratch, move its lasting facts to the blocks, and clear it.

        `keep` lists the lines or ids to move, in place of memlore's own choice. `session` goes into the archive.
        """
        self._record_waiting()
        return compact(self._store, self._warn, dry_run=dry_run, keep=keep, session=session)
