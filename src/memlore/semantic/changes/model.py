"""The change model, loaded into ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memlore.semantic.changes.pieces import paired, split
from memlore.semantic.models import Facts
from memlore.semantic.network import failing, open_session, valid_text


class ChangeModel:
    """Safe to share between threads."""

    def __init__(self, folder: Path, facts: Facts) -> None:
        self.facts = facts
        self._folder = folder
        self._session = open_session(folder)

    def scores(self, olds: Sequence[str], new: str) -> list[float | None]:
        """For each old fact, the log-odds that `new` puts it out of date. None where the two are too long to read."""
        with failing(self._folder):
            later, *earlier = split(self._folder, [valid_text(text) for text in (new, *olds)])
            return [self._score(*paired(tokens, later)) for tokens in earlier]

    def _score(self, tokens: list[int], marks: list[int]) -> float | None:
        if len(tokens) > self.facts.max_tokens:
            return None
        inputs = {"ids": np.array([tokens], np.int64), "types": np.array([marks], np.int64)}
        return float(self._session.run(None, inputs)[0][0, 0])
