"""`team push`: bring a project on the server up to this checkout, a batch at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from memlore.embeddings.space import Embedded, Progress
from memlore.errors import NotFoundError, Warn
from memlore.store.blocklist import Blocklist, read_blocklist
from memlore.store.project import Store
from memlore.team import push_changes
from memlore.team.access import Access
from memlore.team.models import Model, mismatch, offer_model
from memlore.team.push_changes import Change, LocalState, Plan, ServerEntry, plan
from memlore.team.push_state import (
    History,
    PushState,
    curated_state_path,
    findings_state_path,
    read_state,
    stepped,
    write_state,
)
from memlore.team.records import Record, records_of, vector_text
from memlore.team.results import EntryPlace, Pushed
from memlore.team.server import Server
from memlore.team.shared_entries import SharedEntry, curated_entries, own_findings
from memlore.text.excerpts import one_line
from memlore.text.phrase_hashes import phrase_of

T = TypeVar("T")

# One transaction: seconds of embedding, and all that an interruption can cost.
BATCH = 64
_EXCERPT = 200


class Embedder(NamedTuple):
    """`embed` takes catalog keys and their texts, and gives None when there is no model."""

    model: str
    embed: Callable[[Sequence[int], Sequence[str]], Embedded | None]
    progress: Progress | None = None


class PushOptions(NamedTuple):
    findings: bool = False
    dry_run: bool = False
    restore: Sequence[str] = ()
    change_model: bool = False


class _Part(NamedTuple):
    """The curated entries or the findings, with their state as it is to be before the changes and after."""

    is_findings: bool
    offered: Mapping[str, SharedEntry]
    plan: Plan
    file: Path
    before: PushState
    after: PushState


class Push:
    """One push: it plans the changes to the curated entries and to the findings, and sends them."""

    def __init__(
        self, server: Server, store: Store, access: Access, embedder: Embedder, options: PushOptions, warn: Warn
    ) -> None:
        self._server, self._store, self._access = server, store, access
        self._embedder, self._options, self._warn = embedder, options, warn
        self._project = access.project
        self._history = History(store)
        self._held: dict[str, ServerEntry] = {}

    def run(self) -> Pushed:
        if self._options.change_model and not self._options.dry_run:
            self._agree_on_model(change=True)
        self._held = self._server.run(partial(push_changes.server_entries, project=self._project))
        parts = [self._curated(), self._findings()]
        offered = {**parts[0].offered, **parts[1].offered}
        if unknown := [identity for identity in self._options.restore if identity not in offered]:
            raise NotFoundError(f"Nothing to publish has the id {unknown[0]!r}. `memlore team push` gives the ids.")
        changes = [change for part in parts for change in part.plan.changes]
        if not self._options.dry_run:
            self._history.keep()
            made = {identity for part in parts for identity in self._send(part)}
            changes = [change for change in changes if change.id in made]
        stored = {
            key: EntryPlace(key, held.path, held.line) for key, held in self._held.items() if held.path is not None
        }
        added = [_placed(offered[key]) for key, step, _ in changes if step % 2 and key not in stored]
        removed = [stored[key] for key, step, _ in changes if not step % 2 and key in stored]
        held_back = [_placed(offered[key]) for part in parts for key in part.plan.held_back]
        added.sort(key=lambda item: (item.path, item.line))
        unchanged = len(offered) - len(added) - len(held_back)
        return Pushed(self._project, self._options.dry_run, added, removed, held_back, unchanged)

    def _curated(self) -> _Part:
        store, file = self._store, curated_state_path(self._store, self._project)
        state, committed = read_state(file), self._history.at_head()
        offered, blocklist = curated_entries(store, self._warn), read_blocklist(store)
        steps = stepped(committed, offered.keys())
        # The archive proves a replacement even where history does not.
        for was in {item.entry.noted("was") or "" for item in offered.values() if item.entry.noted("replaced")}:
            if re.fullmatch("[0-9a-f]{12}", was):
                steps.setdefault(was, 2)
        returned = (key for key in offered if committed.get(key, 0) % 2 and state.steps.get(key, 1) % 2 == 0)
        here = LocalState(
            steps,
            state.steps,
            cache(self._history.furthest),
            self._forgotten(offered, state, blocklist),
            {key for key in returned if blocklist.covers_text(offered[key].entry.text)},
        )
        part = self._planned(False, offered, here, file, state)
        return part._replace(after=part.after._replace(phrases=[phrase.digest for phrase in blocklist.phrases]))

    def _findings(self) -> _Part:
        """Plan the findings. Without opting in none is added, but published ones that were forgotten are removed."""
        role = self._access.role
        file = findings_state_path(self._store, self._project, role)
        state, is_wanted = read_state(file), self._options.findings
        found = own_findings(self._store, role) if is_wanted or state.steps else {}
        offered = {key: item for key, item in found.items() if is_wanted or self._is_stored(key)}
        noted = {key: step for key, step in state.steps.items() if key in offered or key not in found}
        return self._planned(True, offered, LocalState(dict.fromkeys(offered, 1), noted), file, state)

    def _planned(
        self, is_findings: bool, offered: Mapping[str, SharedEntry], here: LocalState, file: Path, old: PushState
    ) -> _Part:
        steps = dict(here.steps)
        if old.birth != self._access.birth:
            # The database was emptied, so it has to be told again what was removed without a trace in git.
            gone = {key: step for key, step in here.noted.items() if not step % 2 and key not in offered}
            steps |= {key: step for key, step in gone.items() if step > steps.get(key, 0)}
        made = plan(here._replace(steps=steps, restored=offered.keys() & self._options.restore), self._held)
        # Noted first, so that an entry can be taken back even if the push that sent it never ended.
        coming = {key: step for key, step in made.noted.items() if step % 2 and step > old.steps.get(key, 0)}
        before = old._replace(steps=old.steps | coming)
        after = old._replace(birth=self._access.birth, steps=old.steps | made.noted)
        return _Part(is_findings, offered, made, file, before, after)

    def _forgotten(self, offered: Mapping[str, SharedEntry], state: PushState, blocklist: Blocklist) -> set[str]:
        """Return the ids on the server that a newly forgotten phrase removes.

        An entry that this checkout never had counts only if it says exactly what was forgotten.
        """
        applied = set(state.phrases)
        new = Blocklist(phrases=tuple(phrase for phrase in blocklist.phrases if phrase.digest not in applied))
        absent = [key for key, held in self._held.items() if held.step % 2 and not (held.is_finding or key in offered)]
        if not (new.phrases and absent):
            return set()
        digests = {phrase.digest for phrase in new.phrases}

        def is_meant(key: str, text: str) -> bool:
            if state.steps.get(key, 0) % 2:
                return new.covers_text(text)
            # One that has come back since is newer than anything this checkout knows.
            return key not in state.steps and self._held[key].step == 1 and phrase_of(text).digest in digests

        texts = self._server.run(partial(push_changes.texts_of, project=self._project, ids=absent))
        return {key for key, text in texts if is_meant(key, text)}

    def _send(self, part: _Part) -> set[str]:
        """Send one part, and return the ids that changed. Removals go first: they matter most, and need no model."""
        write_state(part.file, part.before)
        made: set[str] = set()
        going, coming = ([change for change in part.plan.changes if change.step % 2 == odd] for odd in (0, 1))
        for changes in _batches(going, 16 * BATCH):
            made |= self._apply(changes, [], part)
        for changes in self._with_progress("Pushing", coming):
            records = records_of([part.offered[change.id] for change in changes])
            made |= self._apply(changes, self._with_vectors(records), part)
        write_state(part.file, part.after)
        for items in self._with_progress(
            "Updating", [item for key, item in part.offered.items() if self._needs_update(key, item)]
        ):
            records = self._with_vectors(records_of(items), only_lacking=True)
            self._server.run(partial(push_changes.refresh, project=self._project, records=records))
        return made

    def _apply(self, changes: Sequence[Change], records: Sequence[Record], part: _Part) -> set[str]:
        return self._server.run(
            lambda connection: push_changes.apply(
                connection, self._project, changes, records, findings=part.is_findings
            )
        )

    def _is_stored(self, key: str) -> bool:
        return key in self._held and self._held[key].path is not None

    def _needs_update(self, key: str, item: SharedEntry) -> bool:
        """Whether the caller's own entry on the server has moved in its file, or lacks a vector."""
        if not (self._is_stored(key) and (held := self._held[key]).is_mine):
            return False
        return (held.path, held.line) != (item.path, item.entry.line) or (held.lacks_vector and self._has_model)

    def _with_vectors(self, records: list[Record], *, only_lacking: bool = False) -> list[Record]:
        wanted = [record for record in records if not only_lacking or self._held[record.id].lacks_vector]
        keys = [record.key for record in wanted]
        embedded = wanted and self._has_model and self._embedder.embed(keys, [each.lead + each.text for each in wanted])
        vectors = dict(zip(keys, embedded.vectors, strict=True)) if embedded else {}
        return [record._replace(embedding=vector_text(vectors.get(record.key))) for record in records]

    @cached_property
    def _has_model(self) -> bool:
        return self._agree_on_model(change=False)

    def _agree_on_model(self, *, change: bool) -> bool:
        """Whether the local model is the project's. It becomes so if the project has none, or with `change`."""
        if (embedded := self._embedder.embed([], [])) is None:
            return False
        model = Model(self._embedder.model, embedded.everyday)
        other = self._server.run(partial(offer_model, project=self._project, model=model, change=change))
        if other is not None:
            self._warn(mismatch([self._project], other, model.name, "your entries are published without vectors"))
        return other is None

    def _with_progress(self, label: str, items: Sequence[T]) -> Iterator[Sequence[T]]:
        for number, batch in enumerate(_batches(items, BATCH)):
            yield batch
            if self._embedder.progress:
                self._embedder.progress(label, number * BATCH + len(batch), len(items))


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _placed(item: SharedEntry) -> EntryPlace:
    return EntryPlace(item.entry.id, item.path, item.entry.line, one_line(item.entry.text, _EXCERPT))
