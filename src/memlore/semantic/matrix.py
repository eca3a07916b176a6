"""Vectors held in memory for exact search."""

from __future__ import annotations

import numpy as np

from memlore.semantic.encoder import Vectors
from memlore.semantic.keys import NO_KEYS, Keys, Numbering

# Growing by a block copies nothing, so the memory in use never doubles on the way.
_BLOCK_ROWS = 8192


class Matrix:
    """Rows in the order of their arrival. Adding costs in proportion to what is added."""

    def __init__(self, width: int) -> None:
        self._width = width
        self.clear()

    def clear(self) -> None:
        self.keys = NO_KEYS
        self.rows = Numbering()
        self._blocks: list[Vectors] = []

    def add(self, keys: Keys, vectors: Vectors) -> None:
        """Append the vectors of keys that are not held yet."""
        done = 0
        while done < len(keys):
            start = (len(self.keys) + done) % _BLOCK_ROWS
            if not start:
                self._blocks.append(np.empty((_BLOCK_ROWS, self._width), np.float32))
            some = vectors[done : done + _BLOCK_ROWS - start]
            self._blocks[-1][start : start + len(some)] = some
            done += len(some)
        self.keys = np.append(self.keys, keys)
        self.rows.extend(keys)

    def cosines(self, vector: Vectors) -> Vectors:
        """One for each of `keys`."""
        cosines = np.empty(len(self.keys), np.float32)
        for start, block in zip(range(0, len(cosines), _BLOCK_ROWS), self._blocks, strict=True):
            part = cosines[start : start + _BLOCK_ROWS]
            # Not `@`: that wakes BLAS threads, which costs more than it saves on a busy machine.
            np.vecdot(block[: len(part)], vector, out=part)
        return cosines
