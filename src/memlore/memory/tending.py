"""The verbs that look after a store."""

from __future__ import annotations

from memlore.files.capacity import capacity_of, capacity_warning
from memlore.files.layouts import BLOCKS
from memlore.files.logs import read_injections
from memlore.files.reading import read_role
from memlore.files.store import existing_folder
from memlore.files.withheld import read_withheld
from memlore.index import lookup
from memlore.memory.opened import Folder, Opened
from memlore.reports import BlockStatus, Check, Indexed, Status
from memlore.semantic.engine import DEFAULT_MODEL, model_is_ready
from memlore.semantic.language import looks_english
from memlore.text.excerpts import counted

_INJECTIONS_SHOWN = 10
_SAMPLED = 300
_MULTILINGUAL = (
    "Most of this memory is not in English, which is all that the default model reads. For search by meaning, set "
    'model = "multilingual" in your config.toml, or MEMLORE_MODEL=multilingual, and run `memlore index`.'
)
_KEPT_OUT = "Kept out of capture: {}. `memlore forget --text PHRASE --allow` lets one in again."


class Tending(Opened):
    def index(self, *, rebuild: bool = False, source: Folder | None = None) -> Indexed:
        """Bring the index fully up to date, and return when the vectors are complete.

        `source` is one more folder of Markdown to search, until the next rebuild.
        """
        with self._reading():
            usable = self._index.update(rebuild=rebuild, source=existing_folder(source) if source else None)
            return self._indexed(usable)

    def status(self) -> Status:
        """Capacity, counts and places. It downloads and embeds nothing."""
        from memlore.lessons.status import learning_status

        store, scope = self._store, lookup.Scope(self._index.view)
        with self._reading():
            roles = self._index.read(lambda connection: lookup.count_entries(connection, scope, "role"))
            kinds = self._index.read(lambda connection: lookup.count_entries(connection, scope, "kind"))
            space = self._index.space
            ready = model_is_ready(space)
            index = self._indexed(ready)
            sample = self._index.read(lambda connection: lookup.sample_texts(connection, _SAMPLED))
        advice = [_MULTILINGUAL] if space.model == DEFAULT_MODEL and sample and not looks_english(sample) else []
        withheld = read_withheld(store)
        if kept_out := len({phrase.digest for phrase in withheld.phrases}):
            advice.append(_KEPT_OUT.format(counted(kept_out, "forgotten phrase")))
        blocks = {block: self._block_status(block) for block in BLOCKS}
        return Status(
            str(store.root), str(store.data_dir), store.settings.layout, blocks, index.entries, roles, kinds,
            space.model, ready, index, advice, withheld.paused, kept_out,
            [injection._asdict() for injection in read_injections(store)[-_INJECTIONS_SHOWN:]],
            learning_status(store, self._warn),
        )  # fmt: skip

    def doctor(self) -> list[Check]:
        """Look at each part of the store, and name what is wrong."""
        from memlore.lessons.status import learning_checks
        from memlore.upkeep.doctor import examine

        return [*examine(self._store), *learning_checks(self._store)]

    def _indexed(self, with_vectors: bool) -> Indexed:
        view = self._index.view
        faults = self._index.read(lambda connection: lookup.file_faults(connection, view))
        counts = self._index.read(lambda connection: lookup.count_entries(connection, lookup.Scope(view), "role"))
        coverage = self._index.vectors(lambda engine, space: engine.fill(space, 0)) if with_vectors else None
        done, missing = coverage or (0, None)
        return Indexed(faults.count(None), sum(counts.values()), done, missing, [*filter(None, faults)])

    def _block_status(self, block: str) -> BlockStatus:
        entries = [entry for _, entry in read_role(self._store, block, self._warn)]
        capacity = capacity_of(self._store, block)
        path, warning = self._store.shown(self._store.path_of(block)), capacity_warning(capacity, entries)
        return BlockStatus(path, len(entries), capacity.lines, capacity.limit, capacity.percent, warning)
