"""Text to unit vectors, with a converted model and ONNX Runtime."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memlore.semantic.failures import explained
from memlore.semantic.models import GRAPH, TOKENIZER, Facts

Vectors = NDArray[np.float32]

# Leaves most of a developer's machine to the developer.
_MAX_THREADS = 4


class Encoder:
    """A loaded model. Safe to share between threads.

    Each text runs alone, and several run side by side. In a batch, texts share their quantisation ranges, which
    moved vectors to a cosine of 0.994 from themselves and saved time only on texts of a few words.
    """

    def __init__(self, folder: Path, facts: Facts) -> None:
        self.facts = facts
        self._folder = folder
        # ONNX Runtime reports usage unless this is set before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        with explained(f"The model in {folder} cannot be loaded", "delete that folder and run `memlore index`"):
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(facts.max_tokens)
            self._tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 3
            self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])

    def queries(self, texts: Sequence[str]) -> Vectors:
        """A row for each question, or for each of several texts that are compared as equals."""
        return self._encode([self.facts.query_prefix + text for text in texts])

    def passages(self, texts: Sequence[str]) -> Vectors:
        """A row for each text that questions should find."""
        return self._encode([self.facts.passage_prefix + text for text in texts])

    def _encode(self, texts: list[str]) -> Vectors:
        with explained(f"The model in {self._folder} failed", "delete that folder and run `memlore index`"):
            if len(texts) <= 1:
                rows = [self._vector(text) for text in texts]
            else:
                with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
                    rows = list(pool.map(self._vector, texts))
        return np.array(rows, np.float32).reshape(len(texts), self.facts.width)

    def _vector(self, text: str) -> Vectors:
        # A command line can carry lone surrogates, which the tokenizer refuses.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        states = self._session.run(None, {"ids": ids, "types": np.zeros_like(ids)})[0][0]
        pooled = states[0] if self.facts.pooling == "cls" else states.mean(axis=0)
        return np.asarray(pooled / np.linalg.norm(pooled), np.float32)
