"""The embedding engine that does the work in this process."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from memlore.embeddings.download import ensure_model
from memlore.embeddings.encoder import Encoder, Reranker, Vectors
from memlore.embeddings.keys import Keys, Numbering
from memlore.embeddings.lancedb_import import start_probe
from memlore.embeddings.languages import is_readable
from memlore.embeddings.missing_vectors import CatalogReader
from memlore.embeddings.models import INFO_FILE, ModelInfo, cache_folder, model_is_ready, read_info, verified_info
from memlore.embeddings.space import (
    DEFAULT_MODEL,
    RERANKER,
    Coverage,
    Embedded,
    Progress,
    Similarities,
    Space,
    explained,
)
from memlore.embeddings.table_folder import TableFolder
from memlore.embeddings.vector_store import VectorStore
from memlore.errors import SemanticError

# About a second's work: a write adds little to it, progress moves, and an interruption loses little.
_TEXTS_PER_WRITE = 128
# More projects and models than one person uses at a time. Each can take a few hundred megabytes.
_MAX_SPACES = 8
_MAX_MODELS = 2
# A table starts again once when it heals. If it keeps doing so, someone else is emptying it.
_MAX_RESTARTS = 3


class LocalEngine:
    """Implements `Engine`, and is safe to share between threads.

    One that is `serving` uses only cached models, and leaves it to its owner to call `tidy` between requests.
    """

    def __init__(self, *, serving: bool = False) -> None:
        self._serving = serving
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

    def obtain(self, space: Space, progress: Progress | None = None) -> ModelInfo:
        """Like `prepare`, but it does not wait for the trial import of LanceDB, or repeat a failed download."""
        start_probe(space.models)
        return self._model(space, progress)

    def fill(
        self, space: Space, limit: int | None = None, progress: Progress | None = None, *, background: bool = False
    ) -> Coverage:
        """As `Engine.fill`. With a limit and in the `background`, the model runs at the lowest priority."""
        info = read_info(cache_folder(space))
        if info is None:
            waiting = _count_texts(space)
            if limit == 0 or (not waiting and limit is not None):
                return Coverage(0, waiting)
            if not waiting:
                self.drop(space)
                return Coverage(0, 0)
            info = self.obtain(space, progress)
        store = self._store(space, info)
        if limit == 0:
            return store.coverage(exact=True)
        if limit is not None:
            if store.coverage().missing:
                store = self._embed(store, limit, progress, background=background)
            return store.coverage()
        # Twice, because tidying may find the table damaged and empty it, or take long enough for new texts to come.
        for _ in range(2):
            if store.coverage(exact=True).missing:
                store = self._embed(store, None, progress)
            store.tidy(thorough=True)
        return store.coverage(exact=True)

    def put(self, space: Space, keys: Sequence[int] | Keys, vectors: Vectors) -> None:
        """Store unit vectors that were made elsewhere, for those of the catalog's keys that have none.

        After the last of them, `fill` with no limit builds the index that a large table needs.
        """
        self._store(space, self.obtain(space)).add(keys, vectors)

    def expect(self, space: Space, query: str) -> None:
        with suppress(SemanticError):
            if model_is_ready(space):
                encoder = self._encoder(space, for_table=True)
                vector = encoder.expect(query)
                store = self._stores.get(space.table) or self._store(space, encoder.info)
                # The store keeps its last scan, which is most of the work of `nearest`.
                if store.space == space and store.info.fingerprint == encoder.info.fingerprint:
                    store.nearest(vector, 0, ())

    def nearest(
        self,
        space: Space,
        query: str,
        limit: int,
        also: Sequence[int] = (),
        embed: int = 0,
        progress: Progress | None = None,
    ) -> Similarities:
        encoder = self._encoder(space, progress, for_table=True)
        store = self._store(space, encoder.info)
        if embed > 0 and store.coverage().missing:
            store = self._embed(store, embed, progress)
        if not is_readable(query, encoder.info.scripts):
            return Similarities({}, 0.0, 0.0, *store.coverage())
        vector = encoder.query(query)
        return store.nearest(vector, limit, also)._replace(unrelated=float(vector @ encoder.everyday))

    def embed_query(self, space: Space, query: str, progress: Progress | None = None) -> Embedded:
        encoder = self._encoder(space, progress, for_table=True)
        vector = encoder.expect(query).tolist() if is_readable(query, encoder.info.scripts) else None
        return Embedded([vector], encoder.everyday.tolist())

    def embed_texts(
        self, space: Space, keys: Sequence[int], texts: Sequence[str], progress: Progress | None = None
    ) -> Embedded:
        encoder = self._encoder(space, progress, for_table=True)
        store = self._store(space, encoder.info)
        vectors = store.stored(keys)
        absent = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        if new := {key: text for key, text in absent.items() if is_readable(text, encoder.info.scripts)}:
            made = encoder.passages(list(new.values()))
            vectors.update(zip(new, made, strict=True))
            if not store.is_indexing():
                store.add(list(new), made)
        return Embedded([vectors[key].tolist() if key in vectors else None for key in keys], encoder.everyday.tolist())

    def is_untidy(self, space: Space) -> bool:
        """Whether `tidy` has work to do. It reads no file."""
        store = self._stores.get(space.table)
        return store is not None and store.is_untidy()

    def tidy(self, space: Space) -> None:
        """Merge the small files that many writes left, if it is time."""
        if store := self._stores.get(space.table):
            store.tidy()

    def compare(self, space: Space, text: str, others: Sequence[str]) -> list[float]:
        if not others:
            return []
        encoder = self._encoder(space)
        readable = [each for each in dict.fromkeys([text, *others]) if is_readable(each, encoder.info.scripts)]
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
            if self._reranker is None or self._reranker.info != read_info(folder):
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

    def _embed(
        self, store: VectorStore, limit: int | None, progress: Progress | None, *, background: bool = False
    ) -> VectorStore:
        encoder = self._encoder(store.space, progress, for_table=True)
        if encoder.info.fingerprint != store.info.fingerprint:
            store = self._store(store.space, encoder.info)
        done = 0
        seen = Numbering()
        restarts = 0
        while True:
            missing = store.coverage().missing
            left = missing if limit is None else min(missing, limit - done)
            if progress:
                progress("Embedding", done, done + left)
            # A caller with a limit must not wait minutes for the index.
            if left <= 0 or (limit is not None and store.is_indexing()):
                return store
            texts = store.next_texts(min(left, _TEXTS_PER_WRITE))
            keys = np.fromiter(texts, np.int64)
            if (seen.numbers(keys) >= 0).any():
                seen = Numbering()
                restarts += 1
            if restarts > _MAX_RESTARTS:
                raise SemanticError(
                    f"The vector table {store.space.table} keeps being emptied; "
                    "check that every process that uses it is set to the same model."
                )
            store.add(keys, encoder.passages(list(texts.values()), background=background))
            seen.extend(keys)
            done += len(texts)
            if limit is None or not self._serving:
                store.tidy()

    def _model(self, space: Space, progress: Progress | None) -> ModelInfo:
        if not self._serving:
            return ensure_model(space, progress)
        folder = cache_folder(space)
        if info := verified_info(folder):
            return info
        # The quick check of callers cannot see damage. Without this file they see that the model must be fetched.
        with suppress(OSError):
            (folder / INFO_FILE).unlink()
        raise SemanticError(f"The model {space.model} is not downloaded; run `memlore index`.")

    def _encoder(self, space: Space, progress: Progress | None = None, *, for_table: bool = False) -> Encoder:
        folder = cache_folder(space)
        with self._encoders_lock:
            encoder = self._encoders.pop(folder, None)
            if encoder is None or encoder.info != read_info(folder):
                if space.model == RERANKER:
                    raise SemanticError(
                        f"The model {space.model} makes no vectors; choose one such as {DEFAULT_MODEL}."
                    )
                if for_table:
                    start_probe(space.models)
                encoder = Encoder(folder, self._model(space, progress))
            self._encoders[folder] = encoder
            if len(self._encoders) > _MAX_MODELS:
                del self._encoders[next(iter(self._encoders))]
            return encoder

    def _store(self, space: Space, info: ModelInfo) -> VectorStore:
        with self._stores_lock:
            store = self._stores.pop(space.table, None)
            if store is None or store.space != space or store.info.fingerprint != info.fingerprint:
                if store:
                    store.close()
                store = VectorStore(space, info)
            self._stores[space.table] = store
            if len(self._stores) > _MAX_SPACES:
                self._stores.pop(next(iter(self._stores))).close()
            return store


def _count_texts(space: Space) -> int:
    with closing(CatalogReader(space.catalog)) as catalog, catalog.naming_errors():
        return len(catalog.keys())
