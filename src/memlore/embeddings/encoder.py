"""The models in ONNX Runtime: the encoder makes vectors, and the reranker reads a question together with a text."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from memlore.embeddings.languages import is_readable
from memlore.embeddings.models import GRAPH, TOKENIZER, ModelInfo
from memlore.embeddings.space import explained
from memlore.system.processes import lower_thread_priority

T = TypeVar("T")

# Leaves most of a developer's machine to the developer.
_MAX_THREADS = 4
_REMEDY = "delete that folder and run `memlore index`"

Vectors = NDArray[np.float32]

# Sentences on no subject in particular. A query's cosine with them is what chance alone gives.
_EVERYDAY = (
    "The river floods each spring", "She plays the cello on Sundays", "Add salt and simmer gently",
    "The king died without an heir", "Cells divide by mitosis", "The match ended in a draw",
    "Trains leave from platform two", "Wolves hunt in packs", "Interest rates rose again", "The poem has four stanzas",
    "Take one tablet daily", "Mars has two moons",
)  # fmt: skip


class _Network:
    """A tokenizer and a graph. Safe to share between threads.

    Each text runs alone, and several run side by side. In a batch, texts share their quantisation ranges, which
    moved vectors to a cosine of 0.994 from themselves and saved time only on texts of a few words.
    """

    def __init__(self, folder: Path, info: ModelInfo) -> None:
        self.info = info
        self._folder = folder
        self._session = _open_session(folder)
        with explained(f"The model in {folder} cannot be loaded", _REMEDY):
            from tokenizers import Tokenizer, Truncation

            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(info.max_tokens)
            self._tokenizer = tokenizer.compile()

    def _each(self, work: Callable[[str], T], texts: Sequence[str], *, background: bool = False) -> list[T]:
        with explained(f"The model in {self._folder} failed", _REMEDY):
            if len(texts) <= 1 and not background:
                return [work(text) for text in texts]
            threads = min(_MAX_THREADS, os.cpu_count() or 1)
            with ThreadPoolExecutor(threads, initializer=lower_thread_priority if background else None) as pool:
                return list(pool.map(work, texts))

    def _run(self, text: str, second: str | None = None) -> NDArray[np.float32]:
        """The graph's output for one text or one pair."""
        tokens = self._tokenizer.encode(
            _valid_text(text) if second is None else (_valid_text(text), _valid_text(second))
        )
        ids = np.array([tokens.ids], np.int64)
        types = np.zeros_like(ids) if second is None else np.array([tokens.type_ids], np.int64)
        return np.asarray(self._session.run(None, {"ids": ids, "types": types})[0][0])


class Encoder(_Network):
    """A loaded embedding model."""

    def __init__(self, folder: Path, info: ModelInfo) -> None:
        super().__init__(folder, info)
        self._expected: dict[str, Vectors] = {}
        self._query_lock = threading.Lock()

    def expect(self, text: str) -> Vectors:
        """Encode a question now, for the next calls of `query`."""
        with self._query_lock:
            if text not in self._expected:
                self._expected = {text: self.queries([text])[0]}
            return self._expected[text]

    def query(self, text: str) -> Vectors:
        """The vector of one question. If it is being encoded already, wait for that."""
        with self._query_lock:
            vector = self._expected.get(text)
        if vector is None:
            vector = self.queries([text])[0]
            # A search asks twice.
            with self._query_lock:
                self._expected = {text: vector}
        return vector

    @cached_property
    def everyday(self) -> Vectors:
        """The mean vector of the everyday sentences."""
        return np.asarray(self.passages(_EVERYDAY).mean(axis=0), np.float32)

    def queries(self, texts: Sequence[str]) -> Vectors:
        """A row for each question, or for each of several texts that are compared as equals."""
        return self._encode([self.info.query_prefix + text for text in texts])

    def passages(self, texts: Sequence[str], *, background: bool = False) -> Vectors:
        """A row for each text that questions should find. In the `background` it runs at the lowest priority."""
        return self._encode([self.info.passage_prefix + text for text in texts], background=background)

    def _encode(self, texts: list[str], *, background: bool = False) -> Vectors:
        vectors = self._each(self._vector, texts, background=background)
        return np.array(vectors, np.float32).reshape(len(texts), self.info.width)

    def _vector(self, text: str) -> Vectors:
        states = self._run(text)
        pooled = states[0] if self.info.pooling == "cls" else states.mean(axis=0)
        return np.asarray(pooled / np.linalg.norm(pooled), np.float32)


class Reranker(_Network):
    """A loaded cross-encoder."""

    def scores(self, query: str, texts: Sequence[str]) -> list[float | None]:
        """A logit for each text, or None where the model cannot read it or the query."""
        if not is_readable(query, self.info.scripts):
            return [None] * len(texts)
        readable = [text for text in dict.fromkeys(texts) if is_readable(text, self.info.scripts)]
        logits = dict(zip(readable, self._each(lambda text: float(self._run(query, text)[0]), readable), strict=True))
        return [logits.get(text) for text in texts]


def _open_session(folder: Path) -> Any:
    """ONNX Runtime's session for the graph in `folder`."""
    # ONNX Runtime reports usage unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with explained(f"The model in {folder} cannot be loaded", _REMEDY):
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # A text runs in the thread that asks, at that thread's priority. Sharing it between two took a third more CPU.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])


def _valid_text(text: str) -> str:
    """Replace lone surrogates, which a command line can carry and a tokenizer refuses."""
    return text.encode(errors="replace").decode()
