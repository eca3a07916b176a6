"""`status`: how full a store is, how far its index has got, and what hooks gave last."""

from __future__ import annotations

import sqlite3

from memlore.embeddings.client import Engine
from memlore.embeddings.key_list import listed_coverage
from memlore.embeddings.languages import looks_english
from memlore.embeddings.models import model_is_ready
from memlore.embeddings.space import DEFAULT_MODEL, Coverage, Space
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.store_index import StoreIndex
from memlore.layouts.roles import BLOCKS
from memlore.lessons.status import learning_status
from memlore.results import BlockStatus, Indexed, Status
from memlore.store.blocklist import read_blocklist
from memlore.store.capacity import capacity_of, capacity_warning
from memlore.store.logs import read_injections
from memlore.store.project import Store
from memlore.store.reader import read_role
from memlore.text.excerpts import counted

_INJECTIONS_SHOWN = 10
_SAMPLED = 300
_MULTILINGUAL = (
    "Most of this memory is not in English, which is all that the default model reads. For search by meaning, set "
    'model = "multilingual" in your config.toml, or MEMLORE_MODEL=multilingual, and run `memlore index`.'
)
_KEPT_OUT = "Kept out of capture: {}. `memlore forget --text PHRASE --allow` lets one in again."


def status_of(store: Store, index: StoreIndex, warn: Warn) -> Status:
    """Capacity, counts and places. It downloads and embeds nothing."""
    scope = queries.Scope(index.view)

    def count(connection: sqlite3.Connection) -> tuple[dict[str, int], dict[str, int], list[str | None], list[str]]:
        roles, kinds = (queries.count_entries(connection, scope, column) for column in ("role", "kind"))
        return roles, kinds, queries.file_faults(connection, index.view), queries.sample_texts(connection, _SAMPLED)

    with index.lock:
        # In one read, since each looks at every file first.
        roles, kinds, faults, sample = index.read(count)
        space = index.space
        ready = model_is_ready(space)
        size = _size(index, faults, roles, ready)
    advice = [_MULTILINGUAL] if space.model == DEFAULT_MODEL and sample and not looks_english(sample) else []
    blocklist = read_blocklist(store)
    if kept_out := len({phrase.digest for phrase in blocklist.phrases}):
        advice.append(_KEPT_OUT.format(counted(kept_out, "forgotten phrase")))
    blocks = {block: _block_status(store, warn, block) for block in BLOCKS}
    return Status(
        str(store.root), str(store.data_dir), store.settings.layout, blocks, size.entries, roles, kinds,
        space.model, ready, size, advice, blocklist.paused, kept_out,
        [injection._asdict() for injection in read_injections(store)[-_INJECTIONS_SHOWN:]],
        learning_status(store, warn),
    )  # fmt: skip


def index_size(index: StoreIndex, with_vectors: bool) -> Indexed:
    view = index.view
    faults = index.read(lambda connection: queries.file_faults(connection, view))
    counts = index.read(lambda connection: queries.count_entries(connection, queries.Scope(view), "role"))
    return _size(index, faults, counts, with_vectors)


def _size(index: StoreIndex, faults: list[str | None], counts: dict[str, int], with_vectors: bool) -> Indexed:
    def count(engine: Engine, space: Space) -> Coverage:
        # A worker has the counts at hand, but starting one takes seconds.
        listed = None if index.has_worker() else listed_coverage(space)
        return listed or engine.fill(space, 0)

    coverage = index.vectors(count) if with_vectors else None
    done, missing = coverage or (0, None)
    return Indexed(faults.count(None), sum(counts.values()), done, missing, [*filter(None, faults)])


def _block_status(store: Store, warn: Warn, block: str) -> BlockStatus:
    entries = [entry for _, entry in read_role(store, block, warn)]
    capacity = capacity_of(store, block)
    path, warning = store.shown(store.path_of(block)), capacity_warning(capacity, entries)
    return BlockStatus(path, len(entries), capacity.lines, capacity.limit, capacity.percent, warning)
