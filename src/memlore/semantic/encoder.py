"""Text to unit vectors."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memlore.semantic.models import Facts
from memlore.semantic.network import Network

Vectors = NDArray[np.float32]


class Encoder(Network):
    """A loaded embedding model."""

    def __init__(self, folder: Path, facts: Facts) -> None:
        super().__init__(folder, facts)
        self._expected: dict[str, Vectors] = {}
        self._query_lock = threading.Lock()

    def expect(self, text: str) -> None:
        """Encode a question now, for the next call of `query`."""
        with self._query_lock:
            self._expected = {text: self.queries([text])[0]}

    def query(self, text: str) -> Vectors:
        """The vector of one question. If it is being encoded already, wait for that."""
        with self._query_lock:
            vector = self._expected.pop(text, None)
        return self.queries([text])[0] if vector is None else vector

    def queries(self, texts: Sequence[str]) -> Vectors:
        """A row for each question, or for each of several texts that are compared as equals."""
        return self._encode([self.facts.query_prefix + text for text in texts])

    def passages(self, texts: Sequence[str]) -> Vectors:
        """A row for each text that questions should find."""
        return self._encode([self.facts.passage_prefix + text for text in texts])

    def _encode(self, texts: list[str]) -> Vectors:
        return np.array(self._each(self._vector, texts), np.float32).reshape(len(texts), self.facts.width)

    def _vector(self, text: str) -> Vectors:
        states = self._run(text)
        pooled = states[0] if self.facts.pooling == "cls" else states.mean(axis=0)
        return np.asarray(pooled / np.linalg.norm(pooled), np.float32)
