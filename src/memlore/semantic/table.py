"""The LanceDB table: a key and a vector for each text, all made by one model."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from memlore.errors import SemanticError
from memlore.semantic.encoder import Vectors
from memlore.semantic.folder import TableFolder
from memlore.semantic.models import Facts
from memlore.semantic.probe import import_lancedb

_MODEL = b"memlore.model"
# Compaction leaves full fragments alone, so it rewrites some 6 MB at most however large the table is.
_FRAGMENT_ROWS = 4096
# Beyond this many keys, one scan of the table is quicker than a filter.
_FILTER_KEYS = 4096
# The index has a partition for about every 4,000 rows, and its one-bit codes only shortlist: true cosines decide.
_PROBED_PARTITIONS = 32
_REFINE_FACTOR = 8


class VectorTable:
    """One version of the table; `open` moves to the latest. Methods that write need the folder's lock."""

    def __init__(self, folder: TableFolder, facts: Facts, probe_cache: Path) -> None:
        self._folder = folder
        self._facts = facts
        self._probe_cache = probe_cache
        self._table: Any = None

    def open(self) -> list[int]:
        """Return the keys that have a vector from this model."""
        self._table = None
        if self._folder.stamp() is None:
            return []
        table = self._connect().open_table(self._folder.path.stem)
        model = (table.schema.metadata or {}).get(_MODEL)
        if model is None:
            raise SemanticError(
                f"The table {self._folder.path} was not made by memlore; choose another index folder, "
                "or replace it with `memlore index --rebuild`."
            )
        if model.decode() != self._facts.fingerprint:
            return []
        self._table = table
        return list(table.search().select(["key"]).limit(None).to_arrow()["key"].to_pylist())

    def read(self, keys: Collection[int]) -> tuple[list[int], Vectors]:
        """The vectors of those keys, in the table's order."""
        if not keys:
            return [], np.empty((0, self._facts.width), np.float32)
        query = self._table.search().limit(None)
        if len(keys) <= _FILTER_KEYS:
            query = query.where(f"key IN ({','.join(map(str, keys))})")
        found, vectors = self._unpack(query.to_arrow())
        wanted = np.isin(found, list(keys))
        return found[wanted].tolist(), vectors[wanted]

    def search(self, vector: Vectors, limit: int) -> dict[int, float]:
        """The cosines of about the `limit` nearest rows."""
        query = self._table.search(vector).distance_type("cosine").select(["key", "_distance"]).limit(limit)
        rows = query.nprobes(_PROBED_PARTITIONS).refine_factor(_REFINE_FACTOR).to_arrow()
        return dict(zip(rows["key"].to_pylist(), (1 - rows["_distance"].to_numpy()).tolist(), strict=True))

    def add(self, keys: Sequence[int], vectors: Vectors) -> None:
        """Append rows. Another model's table, or the remains of one, gives way."""
        if self._table is None:
            database = self._connect()
            self._folder.clear()
            self._table = database.create_table(self._folder.path.stem, self._pack(keys, vectors))
        else:
            self._table.add(self._pack(keys, vectors))

    def keep_only(self, keys: Collection[int]) -> None:
        """Write the table anew. Deleting rows would leave their bytes in its files."""
        self._table.add(self._pack(*self.read(keys)), mode="overwrite")

    def tidy(self, *, indexed: bool) -> None:
        """Merge small fragments, remove old versions, and bring the ANN index up to date if there is to be one."""
        if indexed and not self.has_index():
            from lancedb.index import IvfRq

            self._table.create_index("vector", config=IvfRq(distance_type="cosine"))
        # It warns that readers of an old version will fail. Ours then open the latest one.
        warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")
        self._table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options={"target_rows_per_fragment": _FRAGMENT_ROWS},
        )

    def has_index(self) -> bool:
        return bool(list(self._table.list_indices()))

    def _connect(self) -> Any:
        return import_lancedb(self._probe_cache).connect(self._folder.path.parent)

    def _pack(self, keys: Sequence[int], vectors: Vectors) -> Any:
        import pyarrow as pa

        column = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), self._facts.width)
        return pa.table(
            {"key": pa.array(keys, pa.int64()), "vector": column}, metadata={_MODEL: self._facts.fingerprint}
        )

    def _unpack(self, rows: Any) -> tuple[Any, Vectors]:
        values = rows["vector"].combine_chunks().flatten().to_numpy()
        return rows["key"].to_numpy(), values.reshape(-1, self._facts.width)
