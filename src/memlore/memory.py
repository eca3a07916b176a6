"""`Memory`: the facade that every front end and every program uses."""

from __future__ import annotations

import builtins
import logging
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Self

from memlore.capture.chats import add_conversation
from memlore.errors import InputError, StorageError
from memlore.files.capacity import capacity_of, capacity_warning
from memlore.files.creation import create_store, register
from memlore.files.layouts import BLOCKS
from memlore.files.reading import read_role
from memlore.files.sources import Warn
from memlore.files.store import Store, existing_folder, find_store, store_at
from memlore.index import lookup
from memlore.index.store_index import StoreIndex
from memlore.recall.context import start_context
from memlore.recall.details import Details, details_of, find_row
from memlore.recall.filters import check_limit, scope_for
from memlore.recall.hits import Hit, Item, hit_of, item_of
from memlore.recall.query import parse_query
from memlore.recall.search import MODES, search
from memlore.reports import BlockStatus, Indexed, Remembered, Status
from memlore.semantic.engine import model_is_ready
from memlore.semantic.space import Progress
from memlore.text.controls import storable
from memlore.upkeep.compacting import Compaction, compact
from memlore.upkeep.remembering import Fields, Request, field_pairs, remember

Folder = str | os.PathLike[str]


class Memory:
    """One project's memory. Get one from `init` or `open`, and close it or use it in a `with` block.

    Threads may share it, and other processes may use the same store. Warnings go to `on_warning`, each once, or else
    to the logger `memlore`. `on_progress` gets a label, the amount done and the total during downloads and indexing.
    """

    def __init__(
        self,
        store: Store,
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        self._store = store
        self._on_warning = on_warning or logging.getLogger("memlore").warning
        self._warned: set[str] = set()
        self._index = StoreIndex(store, Path(index).expanduser().resolve() if index else None, self._warn, on_progress)
        self._turn = threading.RLock()
        if ignored := store.settings.ignored:
            self._warn(f"config.toml in {store.root} has keys that memlore does not use: {', '.join(ignored)}.")

    @classmethod
    def init(
        cls,
        path: Folder = ".",
        *,
        layout: str | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Create the store in the folder `path`, or adopt the one that is there. No file is overwritten."""
        root = Path(path).expanduser().resolve()
        create_store(existing_folder(root) if root.exists() else root, layout)
        store, fault = store_at(root), None
        try:
            store = register(store)
        except StorageError as error:
            fault = f"{error} Saving and keyword search work; run `memlore init` again once that is mended."
        memory = cls(store, on_warning=on_warning, on_progress=on_progress)
        if fault:
            memory._warn(fault)
        return memory

    @classmethod
    def open(
        cls,
        path: Folder = ".",
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Open the store of the project that holds the folder `path`. `index` is another folder for the index."""
        return cls(find_store(path), index=index, on_warning=on_warning, on_progress=on_progress)

    @property
    def root(self) -> Path:
        """The project's top folder."""
        return self._store.root

    @property
    def data_dir(self) -> Path:
        """The folder, outside the project, for all that is captured or derived."""
        return self._store.data_dir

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

    def add_conversation(self, session: str, messages: Iterable[Mapping[str, object]]) -> int:
        """Store a conversation, and count the messages that were new.

        Each message has a `role` and a `text`, and may have a `speaker`, a `time` and a `ref`.
        """
        return add_conversation(self._store, session, messages, self._warn)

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
        with self._turn:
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
        with self._turn:
            rows = self._index.read(lambda connection: lookup.listing(connection, scope, most))
        return [item_of(self._store, row) for row in rows]

    def show(self, id: str) -> Details:
        """One entry in full, with its provenance and surroundings."""
        with self._turn:
            return details_of(self._store, find_row(self._index, id), self._warn)

    def compact(
        self, *, dry_run: bool = False, keep: Sequence[int | str] | None = None, session: str | None = None
    ) -> Compaction:
        """Archive scratch, move its lasting facts to the blocks, and clear it.

        `keep` lists the lines or ids to move, in place of memlore's own choice. `session` goes into the archive.
        """
        return compact(self._store, self._warn, dry_run=dry_run, keep=keep, session=session)

    def context(self) -> str:
        """What an agent gets at its start: one XML document of at most 9,000 bytes."""
        return start_context(self._store, self._warn).xml

    def index(self, *, rebuild: bool = False, source: Folder | None = None) -> Indexed:
        """Bring the index fully up to date, and return when the vectors are complete.

        `source` is one more folder of Markdown to search, until the next rebuild.
        """
        with self._turn:
            usable = self._index.update(rebuild=rebuild, source=existing_folder(source) if source else None)
            return self._indexed(usable)

    def status(self) -> Status:
        """Capacity, counts and places. It downloads and embeds nothing."""
        store, scope = self._store, lookup.Scope(self._index.view)
        with self._turn:
            roles = self._index.read(lambda connection: lookup.count_entries(connection, scope, "role"))
            kinds = self._index.read(lambda connection: lookup.count_entries(connection, scope, "kind"))
            space = self._index.space
            ready = model_is_ready(space)
            index = self._indexed(ready)
        blocks = {block: self._block_status(block) for block in BLOCKS}
        return Status(
            str(store.root), str(store.data_dir), store.settings.layout, blocks, index.entries, roles, kinds,
            space.model, ready, index,
        )  # fmt: skip

    def label(self, item: Item) -> str:
        """Where an item is, in the short form that results print: `project.md:L42`."""
        return f"{self._store.label(self.root / item.path)}:L{item.line}"

    def close(self) -> None:
        with self._turn:
            self._index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._on_warning(message)
