"""The verbs of forgetting. Their modules load on first use, so that a search starts quickly."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memlore.entry import short_hash
from memlore.errors import InputError, MemloreError, NotFoundError, StorageError
from memlore.files.sources import project_sources
from memlore.files.spool import read_json
from memlore.files.withheld import read_withheld, withhold
from memlore.files.writing import overwrite
from memlore.index.following import with_added_folders
from memlore.index.places import index_paths
from memlore.index.store_index import StoreIndex
from memlore.memory.naming import is_place, names_in
from memlore.memory.opened import Opened
from memlore.memory.personal_rows import personal_row
from memlore.reports import Allowed
from memlore.text.excerpts import one_line
from memlore.upkeep.forgetting.report import Copy, Forgotten

if TYPE_CHECKING:
    from memlore.upkeep.forgetting.sweep import Sweep
    from memlore.upkeep.forgetting.target import Target


@dataclass(frozen=True)
class Erased(Forgotten):
    """`earlier_versions` counts the facts that the named entries had replaced, and that go with them."""

    earlier_versions: int


class Forgetting(Opened):
    def forget(
        self,
        ids: str | Iterable[str] = (),
        *,
        text: str | None = None,
        session: str | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Remove entries by id, all that holds a phrase, or all of a session, from every copy that memlore made.

        An id may be a place such as `project.md:L42`. The versions that its entry replaced go too.
        There is no undo. `dry_run` only says what would go. The same call finishes a run that was cut short.
        """
        from memlore.upkeep.forgetting.heirs import with_heirs
        from memlore.upkeep.forgetting.lessons import with_lost_evidence
        from memlore.upkeep.forgetting.sweep import UNFINISHED, Sweep
        from memlore.upkeep.forgetting.target import unpack

        names = sorted({name if is_place(name) else name.casefold() for name in names_in(ids)})
        if (bool(names), text is not None, session is not None).count(True) != 1:
            raise InputError("Say what to forget in one way: by ids, by a phrase or by a session.")
        # Once its files are changed, an id or a session no longer tells what it stood for.
        unfinished = self.data_dir / UNFINISHED / f"{short_hash(*names, str(text), str(session))}.json"
        with self._reading():
            orphans = list(self._orphans())
            if not (target := unpack(read_json(unfinished))):
                target = with_lost_evidence(self._store, self._aim(names, text, session))
                target = target if dry_run else with_heirs(self._store, target, self._warn)
            earlier = self._earlier_versions(target)
            sweep = Sweep(self._store, target, self._warn, dry_run=dry_run)
            if dry_run:
                sweep.run()
                for fault in sweep.faults:
                    self._warn(fault)
            else:
                self._remove(sweep, target, unfinished)
            orphaned = [copy for copy in self._orphans() if copy not in orphans]
            unreached = [*sweep.unreached, *self._elsewhere(sweep, target), *orphaned]
            return Erased(dry_run, sweep.removed, unreached, len(target.verbatim), earlier)

    def allow(self, text: str, *, dry_run: bool = False) -> Allowed:
        """Let capture and import take a forgotten phrase again. What was removed does not come back by this."""
        from memlore.upkeep.forgetting.aim import aim_at_text

        store, digest = self._store, aim_at_text(text).phrases[0].digest
        with store.capture_lock():
            digests = {phrase.digest for phrase in read_withheld(store).phrases}
            if digest not in digests:
                raise NotFoundError("That phrase is not kept out. Give all of it, as it was forgotten.")
            if not dry_run:
                withhold(store, "allow", digest)
        return Allowed(dry_run, len(digests) - 1)

    def _aim(self, ids: list[str], text: str | None, session: str | None) -> Target:
        from memlore.upkeep.forgetting.aim import aim_at_rows, aim_at_session, aim_at_text
        from memlore.upkeep.forgetting.sweep import Sweep

        if text is not None:
            return aim_at_text(text)
        if session is None:
            from memlore.recall.details import find_row

            self._refuse_personal(ids)
            return aim_at_rows(self._store, [find_row(self._index, self._id_of(name)) for name in ids], self._warn)
        target = aim_at_session(self._store, session, self._warn)
        trial = Sweep(self._store, target, self._warn, dry_run=True)
        trial.run()
        if not (trial.faults or any(not removal.path.endswith(".tmp") for removal in trial.removed)):
            raise NotFoundError(f"Nothing came from a session {session!r}. `memlore search --json` gives sessions.")
        return target

    def _refuse_personal(self, ids: list[str]) -> None:
        for row in filter(None, (personal_row(self._store, name, self._warn) for name in ids)):
            ref = shlex.quote(row.ref or "")
            how = f"profile delete --id {ref}" if row.role == "profile" else f"procedure delete {ref}"
            raise InputError(f"That is personal memory, which `memlore {how}` deletes. Nothing was changed.")

    def _earlier_versions(self, target: Target) -> int:
        from memlore.recall.history import archived_entries, kept_entries

        if not target.successors:
            return 0
        held = (*archived_entries(self._store, self._warn), *kept_entries(self._store, self._warn))
        replaced = (entry for _, entry in held if entry.noted("replaced") and entry.noted("by") in target.successors)
        return len({entry.id for entry in replaced} - set(target.ids))

    def _orphans(self) -> Iterator[Copy]:
        """Facts whose replacement is gone. They stay in the archive, where no search would find them."""
        from memlore.recall.history import archived_entries, kept_entries

        archived = [entry for _, entry in archived_entries(self._store, self._warn)]
        entries = [*archived, *(entry for _, entry in kept_entries(self._store, self._warn))] if archived else []
        known = {entry.id for entry in entries} | {entry.noted("was") for entry in entries} | {None}
        for entry in (entry for entry in entries if entry.noted("replaced") and entry.noted("by") not in known):
            advice = f"has lost the fact that replaced it. `memlore remember --bring-back {entry.id}` restores it."
            yield Copy(f'"{one_line(entry.statement, 60)}"', advice)

    def _remove(self, sweep: Sweep, target: Target, unfinished: Path) -> None:
        from memlore.index.erasing import erase
        from memlore.lessons.progress import forgetting_lessons
        from memlore.lessons.runbook import count_sessions, drop_counts
        from memlore.upkeep.forgetting.sweep import keep_out
        from memlore.upkeep.forgetting.target import pack

        store = self._store
        with store.lock(), store.capture_lock():
            overwrite(unfinished, pack(target))
            keep_out(store, target)
            drop_counts(store)
            with forgetting_lessons(store, by_id=bool(target.ids)):
                sweep.run()
        count_sessions(store)
        try:
            erase(self._index, self._warn)
            if self._index.catalog.path != index_paths(store)[0]:
                with closing(StoreIndex(store, None, self._warn, None)) as usual:
                    erase(usual, self._warn)
        except MemloreError as error:
            sweep.faults.append(str(error))
        if sweep.faults:
            raise StorageError(f"Not all is forgotten yet. {' '.join(sweep.faults)} Then run the same command again.")
        unfinished.unlink(missing_ok=True)

    def _elsewhere(self, sweep: Sweep, target: Target) -> list[Copy]:
        from memlore.capture.origins import past_transcripts
        from memlore.team.naming import kept_name
        from memlore.upkeep.forgetting.elsewhere import copies_elsewhere

        store = self._store
        sources = project_sources(store, self._warn)
        others = self._index.catalog.run(lambda connection: with_added_folders(connection, sources))
        copies = copies_elsewhere(store, target, sweep.changed, others, has_transcripts=bool(past_transcripts(store)))
        if kept_name(store):
            copies.append(Copy("The team's database", "keeps what was pushed until the next `memlore team push`."))
        return [*copies, *self._in_personal_memory(target)]

    def _in_personal_memory(self, target: Target) -> Iterator[Copy]:
        from memlore.files.phrases import spans_of
        from memlore.personal.facade import PersonalMemory

        personal, phrases = PersonalMemory(on_warning=self._warn), target.verbatim
        with suppress(MemloreError):
            for each in personal.preferences().preferences:
                if spans_of(f"{each.description} | {each.applies_when} | {each.do_not_apply_when}", phrases):
                    yield Copy(
                        "Personal memory", f"holds it. `memlore profile delete --id {each.id}` deletes it there."
                    )
        with suppress(MemloreError):
            for topic in personal.procedures():
                if spans_of(topic.text, phrases):
                    command = f"memlore procedure delete {shlex.quote(topic.topic)}"
                    yield Copy("Personal memory", f"holds it. `{command}` deletes the topic, or one `--step` of it.")
