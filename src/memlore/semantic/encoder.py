"""Text to unit vectors."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memlore.semantic.models import Facts
from memlore.semantic.network import Network

Vectors = NDArray[np.float32]

_EVERYDAY = (
    "The river floods each spring", "She plays the cello on Sundays", "Add salt and simmer gently",
    "The king died without an heir", "Cells divide by mitosis", "The match ended in a draw",
    "Trains leave from platform two", "Wolves hunt in packs", "Interest rates rose again", "The poem has four stanzas",
    "Take one tablet daily", "Mars has two moons",
)  # fmt: skip


class Encoder(Network):
    """A loaded embedding model."""

    def __init__(self, folder: Path, facts: Facts) -> None:
        super().__init__(folder, facts)
        self._expected: dict[str, Vectors] = {}
        self._query_lock = threading.Lock()

    def expect(self, text: str) -> Vectors:
        """Encode a question now, for the next call of `query`."""
        with self._query_lock:
            if text not in self._expected:
                self._expected = {text: self.queries([text])[0]}
            return self._expected[text]

    def query(self, text: str) -> Vectors:
        """The vector of one question. If it is being encoded already, wait for that."""
        with self._query_lock:
            vector = self._expected.pop(text, None)
        return self.queries([text])[0] if vector is None else vector

    @cached_property
    def everyday(self) -> Vectors:
        """The mean vector of everyday sentences: a query's cosine with it is what chance gives."""
        return np.asarray(self.passages(_EVERYDAY).mean(axis=0), np.float32)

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
