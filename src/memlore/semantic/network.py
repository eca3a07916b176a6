"""A converted model, loaded into ONNX Runtime."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from memlore.semantic.failures import explained
from memlore.semantic.models import GRAPH, TOKENIZER, Facts

T = TypeVar("T")

# Leaves most of a developer's machine to the developer.
_MAX_THREADS = 4
# Encoding the query is most of a search's time. The results are the same for any number.
_THREADS_PER_TEXT = 2
_REMEDY = "delete that folder and run `memlore index`"


class Network:
    """A tokenizer and a graph. Safe to share between threads.

    Each text runs alone, and several run side by side. In a batch, texts share their quantisation ranges, which
    moved vectors to a cosine of 0.994 from themselves and saved time only on texts of a few words.
    """

    def __init__(self, folder: Path, facts: Facts) -> None:
        self.facts = facts
        self._folder = folder
        self._session = open_session(folder)
        with explained(f"The model in {folder} cannot be loaded", _REMEDY):
            from tokenizers import Tokenizer, Truncation

            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(facts.max_tokens)
            self._tokenizer = tokenizer.compile()

    def _each(self, work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
        with failing(self._folder):
            if len(texts) <= 1:
                return [work(text) for text in texts]
            with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
                return list(pool.map(work, texts))

    def _run(self, text: str, second: str | None = None) -> NDArray[np.float32]:
        """The graph's output for one text or one pair."""
        tokens = self._tokenizer.encode(valid_text(text) if second is None else (valid_text(text), valid_text(second)))
        ids = np.array([tokens.ids], np.int64)
        types = np.zeros_like(ids) if second is None else np.array([tokens.type_ids], np.int64)
        return np.asarray(self._session.run(None, {"ids": ids, "types": types})[0][0])


def open_session(folder: Path) -> Any:
    """ONNX Runtime's session for the graph in `folder`."""
    # ONNX Runtime reports usage unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with explained(f"The model in {folder} cannot be loaded", _REMEDY):
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(_THREADS_PER_TEXT, os.cpu_count() or 1)
        # A thread that spins while it waits doubled a query's time on a busy machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])


def failing(folder: Path) -> AbstractContextManager[None]:
    return explained(f"The model in {folder} failed", _REMEDY)


def valid_text(text: str) -> str:
    """A command line can carry lone surrogates, which a tokenizer refuses."""
    return text.encode(errors="replace").decode()
