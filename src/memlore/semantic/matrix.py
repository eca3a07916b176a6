"""Vectors held in memory for exact search."""

from __future__ import annotations

from collections.abc import Sequence, Set

import numpy as np

from memlore.semantic.encoder import Vectors

# Spare rows, so that adding a few vectors seldom copies the rest.
_GROWTH = 1.25


class Matrix:
    """Rows by key, without gaps. Adding and removing cost in proportion to the change."""

    def __init__(self, width: int) -> None:
        self.keys: list[int] = []
        self.rows: dict[int, int] = {}
        self._vectors: Vectors = np.empty((0, width), np.float32)

    def add(self, keys: Sequence[int], vectors: Vectors) -> None:
        """Append the vectors of keys that are not held yet."""
        start, end = len(self.keys), len(self.keys) + len(keys)
        if end > len(self._vectors):
            grown = np.empty((int(end * _GROWTH), self._vectors.shape[1]), np.float32)
            grown[:start] = self._vectors[:start]
            self._vectors = grown
        self._vectors[start:end] = vectors
        self.keys.extend(keys)
        self.rows.update(zip(keys, range(start, end), strict=True))

    def keep_only(self, keys: Set[int]) -> None:
        """Remove the other rows, moving the last row into each gap."""
        for key in self.rows.keys() - keys:
            row, last = self.rows.pop(key), self.keys.pop()
            if last != key:
                self.keys[row], self.rows[last] = last, row
                self._vectors[row] = self._vectors[len(self.keys)]
        if len(self.keys) * 2 * _GROWTH < len(self._vectors):
            self._vectors = self._vectors[: len(self.keys)].copy()

    def cosines(self, vector: Vectors) -> Vectors:
        """One for each of `keys`."""
        # Not `@`: that wakes BLAS threads, which costs more than it saves on a busy machine.
        return np.asarray(np.vecdot(self._vectors[: len(self.keys)], vector), np.float32)
