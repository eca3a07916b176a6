"""The way into search by meaning. Hooks import this, so heavy modules load only when an engine needs them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from memlore.semantic.client import WorkerClient
from memlore.semantic.models import model_is_ready
from memlore.semantic.space import DEFAULT_MODEL, Coverage, Embedded, Progress, Similarities, Space

__all__ = ["DEFAULT_MODEL", "Coverage", "Engine", "Progress", "Similarities", "Space", "model_is_ready", "open_engine"]


class Engine(Protocol):
    """Makes, stores and searches vectors. Every failure is a `SemanticError`."""

    def prepare(self, space: Space, progress: Progress | None = None) -> None:
        """Download and convert the model if needed. Unlike the other methods, it tries even just after a failure."""

    def fill(self, space: Space, limit: int | None = None, progress: Progress | None = None) -> Coverage:
        """Embed at most `limit` missing texts, by priority.

        With None, return only when none is missing, and drop unused vectors and old versions. With 0, only count,
        and never load or download the model; while it is not cached, every text counts as missing.
        In both cases the counts are exact, and otherwise they may include a few deleted rows.
        """

    def expect(self, space: Space, query: str) -> None:
        """Announce the next `nearest`, so that the worker starts and encodes `query` while the caller does other work.

        Never downloads or raises.
        """

    def nearest(
        self,
        space: Space,
        query: str,
        limit: int,
        also: Sequence[int] = (),
        embed: int = 0,
        progress: Progress | None = None,
    ) -> Similarities:
        """The cosines of the `limit` nearest keys and of the keys in `also`, highest first.

        It first embeds at most `embed` missing texts. Keys of deleted rows may linger, up to one in a hundred.
        """

    def embed_query(self, space: Space, query: str, progress: Progress | None = None) -> Embedded:
        """The one vector that `nearest` compares with. It also does the work of `expect`."""

    def embed_texts(
        self, space: Space, keys: Sequence[int], texts: Sequence[str], progress: Progress | None = None
    ) -> Embedded:
        """The vectors of `texts`: those stored under `keys`, or new ones, which are kept if the catalog has the key."""

    def compare(self, space: Space, text: str, others: Sequence[str]) -> list[float]:
        """The symmetric cosine of `text` with each of `others`; 0 where the model cannot read one. Stores nothing."""

    def rerank(
        self, space: Space, query: str, texts: Sequence[str], progress: Progress | None = None
    ) -> list[float | None]:
        """The cross-encoder's logit for each text as an answer to `query`; None where it cannot read one of the two.

        That model is downloaded on first use. Of `space`, only the model cache counts.
        """

    def drop(self, space: Space) -> None:
        """Remove the table. A folder that holds anything else is left alone."""

    def close(self) -> None:
        """Release what this process holds. The worker, if any, goes on."""


def open_engine(home: Path) -> Engine:
    """An engine for the user whose `MEMLORE_HOME` is `home`. Opening it starts and loads nothing."""
    return WorkerClient(home)
