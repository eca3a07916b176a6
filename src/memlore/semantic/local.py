"""The engine that does the work in this process."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from memlore.errors import SemanticError
from memlore.semantic.cache import ensure_model
from memlore.semantic.catalog import Catalog
from memlore.semantic.encoder import Encoder
from memlore.semantic.failures import explained
from memlore.semantic.folder import TableFolder
from memlore.semantic.models import FACTS, Facts, cache_folder, read_facts, verified_facts
from memlore.semantic.probe import start_probe
from memlore.semantic.reranker import Reranker
from memlore.semantic.scripts import is_readable
from memlore.semantic.space import DEFAULT_MODEL, RERANKER, Coverage, Progress, Similarities, Space
from memlore.semantic.store import VectorStore

# About a second's work: a write adds little to it, progress moves, and an interruption loses little.
_TEXTS_PER_WRITE = 128
# More projects and models than one person uses at a time. Each can take a few hundred megabytes.
_MAX_SPACES = 8
_MAX_MODELS = 2
# A table starts again once when it heals. If it keeps doing so, someone else is emptying it.
_MAX_RESTARTS = 3


class LocalEngine:
    """Implements `Engine`, and is safe to share between threads. Without `downloads` it uses only cached models."""

    def __init__(self, *, downloads: bool = True) -> None:
        self._downloads = downloads
        # Both in order of last use.
        self._encoders: dict[Path, Encoder] = {}
        self._stores: dict[Path, VectorStore] = {}
        self._reranker: Reranker | None = None
        self._encoders_lock = threading.Lock()
        self._reranker_lock = threading.Lock()
        self._stores_lock = threading.Lock()

    def prepare(self, space: Space, progress: Progress | None = None) -> None:
        probe = start_probe(space.models)
        ensure_model(space, progress, retry=True)
        probe.join()

    def obtain(self, space: Space, progress: Progress | None = None) -> Facts:
        """Like `prepare`, for a caller in a hurry: it waits for no probe, and does not repeat a failed download."""
        start_probe(space.models)
        return self._model(space, progress)

    def fill(self, space: Space, limit: int | None = None, progress: Progress | None = None) -> Coverage:
        facts = read_facts(cache_folder(space))
        if facts is None:
            waiting = _count_texts(space)
            if limit == 0 or (not waiting and limit is not None):
                return Coverage(0, waiting)
            if not waiting:
                self.drop(space)
                return Coverage(0, 0)
            facts = self.obtain(space, progress)
        store = self._store(space, facts)
        if limit != 0 and store.coverage().missing:
            self._embed(store, limit, progress)
        if limit is None:
            store.clean()
        return store.coverage()

    def nearest(self, space: Space, query: str, limit: int, also: Sequence[int] = ()) -> Similarities:
        encoder = self._encoder(space, for_table=True)
        store = self._store(space, encoder.facts)
        if not is_readable(query, encoder.facts.scripts):
            return Similarities({}, 0.0, 0.0, *store.coverage())
        return store.nearest(encoder.queries([query])[0], limit, also)

    def compare(self, space: Space, text: str, others: Sequence[str]) -> list[float]:
        if not others:
            return []
        encoder = self._encoder(space)
        readable = [each for each in dict.fromkeys([text, *others]) if is_readable(each, encoder.facts.scripts)]
        if text not in readable:
            return [0.0] * len(others)
        vectors = encoder.queries(readable)
        cosines = dict(zip(readable, (vectors @ vectors[0]).clip(-1, 1).tolist(), strict=True))
        return [cosines.get(other, 0.0) for other in others]

    def rerank(
        self, space: Space, query: str, texts: Sequence[str], progress: Progress | None = None
    ) -> list[float | None]:
        if not texts:
            return []
        space = space._replace(model=RERANKER)
        folder = cache_folder(space)
        with self._reranker_lock:
            if self._reranker is None or self._reranker.facts != read_facts(folder):
                self._reranker = Reranker(folder, self._model(space, progress))
            reranker = self._reranker
        return reranker.scores(query, texts)

    def drop(self, space: Space) -> None:
        with self._stores_lock:
            if store := self._stores.pop(space.table, None):
                store.close()
        with explained(f"The vector table {space.table} cannot be removed", "make its folder writable"):
            TableFolder(space.table).drop()

    def close(self) -> None:
        with self._stores_lock:
            while self._stores:
                self._stores.popitem()[1].close()
        with self._encoders_lock:
            self._encoders.clear()
        with self._reranker_lock:
            self._reranker = None

    def _embed(self, store: VectorStore, limit: int | None, progress: Progress | None) -> None:
        encoder = self._encoder(store.space, progress, for_table=True)
        if encoder.facts.fingerprint != store.facts.fingerprint:
            store = self._store(store.space, encoder.facts)
        done = 0
        seen: set[int] = set()
        restarts = 0
        while True:
            missing = store.coverage().missing
            left = missing if limit is None else min(missing, limit - done)
            if progress:
                progress("Embedding", done, done + left)
            if left <= 0:
                return
            texts = store.next_texts(min(left, _TEXTS_PER_WRITE))
            if not texts or not seen.isdisjoint(texts):
                seen.clear()
                restarts += 1
            if restarts > _MAX_RESTARTS:
                raise SemanticError(
                    f"The vector table {store.space.table} keeps being emptied; "
                    "check that every process that uses it is set to the same model."
                )
            store.add(list(texts), encoder.passages(list(texts.values())))
            seen.update(texts)
            done += len(texts)

    def _model(self, space: Space, progress: Progress | None) -> Facts:
        if self._downloads:
            return ensure_model(space, progress)
        folder = cache_folder(space)
        if facts := verified_facts(folder):
            return facts
        # The quick check of callers cannot see damage. Without this file they see that the model must be fetched.
        with suppress(OSError):
            (folder / FACTS).unlink()
        raise SemanticError(f"The model {space.model} is not downloaded; run `memlore index`.")

    def _encoder(self, space: Space, progress: Progress | None = None, *, for_table: bool = False) -> Encoder:
        folder = cache_folder(space)
        with self._encoders_lock:
            encoder = self._encoders.pop(folder, None)
            if encoder is None or encoder.facts != read_facts(folder):
                if space.model == RERANKER:
                    raise SemanticError(f"The model {RERANKER} makes no vectors; choose one such as {DEFAULT_MODEL}.")
                if for_table:
                    start_probe(space.models)
                encoder = Encoder(folder, self._model(space, progress))
            self._encoders[folder] = encoder
            if len(self._encoders) > _MAX_MODELS:
                del self._encoders[next(iter(self._encoders))]
            return encoder

    def _store(self, space: Space, facts: Facts) -> VectorStore:
        with self._stores_lock:
            store = self._stores.pop(space.table, None)
            if store is None or store.space != space or store.facts.fingerprint != facts.fingerprint:
                if store:
                    store.close()
                store = VectorStore(space, facts)
            self._stores[space.table] = store
            if len(self._stores) > _MAX_SPACES:
                self._stores.pop(next(iter(self._stores))).close()
            return store


def _count_texts(space: Space) -> int:
    with closing(Catalog(space.catalog)) as catalog, catalog.explaining():
        return len(catalog.keys())
