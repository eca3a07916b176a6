"""The embedding engine that callers use: the worker if there is one, or else this process. Hooks import this."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from memlore.embeddings import worker_socket
from memlore.embeddings.libraries import missing_libraries
from memlore.embeddings.models import model_is_ready
from memlore.embeddings.space import (
    RERANKER,
    Coverage,
    Embedded,
    Progress,
    Similarities,
    Space,
    explained,
)
from memlore.errors import SemanticError

if TYPE_CHECKING:
    from _socket import socket

    from memlore.embeddings.local_engine import LocalEngine

# Between taking the lock and listening there are a few system calls; the rest is for a busy machine.
_START_SECONDS = 5.0
_WAKE_SECONDS = 0.05
# A worker that is silent for this long is stuck: a cold start takes about five seconds, and a fill keeps reporting.
_SILENCE_SECONDS = 60.0
# Naming its process or stopping needs no model, only that Python has started.
_CONTROL_SECONDS = 10.0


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
        """Announce the next `nearest`, so that the worker starts, encodes `query` and scans the vectors meanwhile.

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
    return _WorkerClient(home)


def wake(home: Path, space: Space) -> None:
    """Have the worker load and fill `space`, if its model is ready. Returns at once, and never downloads or raises."""
    _tell(home, "wake", space)


def expect_if_ready(home: Path, space: Space, query: str) -> None:
    """As `Engine.expect`, if a worker is up. It starts none."""
    if _worker_is_allowed():
        with suppress(OSError), closing(worker_socket.connect(home, _WAKE_SECONDS)) as connection:
            worker_socket.send(connection, "expect", worker_socket.pack_space(space), query)


def nearest_if_ready(
    home: Path, space: Space, query: str, limit: int, also: Sequence[int], seconds: float
) -> Similarities | None:
    """As `Engine.nearest`, if a worker is up and answers within `seconds`. It starts none, and never raises."""
    if _worker_is_allowed():
        with suppress(OSError, SemanticError), closing(worker_socket.connect(home, seconds)) as connection:
            return worker_socket.unpack_similarities(_exchange(connection, "nearest", space, query, limit, [*also], 0))
    return None


def worker_pid(home: Path) -> int | None:
    """The process id of the worker, or None if none answers."""
    with suppress(OSError), closing(worker_socket.connect(home, _CONTROL_SECONDS)) as connection:
        return int(_exchange(connection, "pid", None))
    return None


def stop_worker(home: Path) -> bool:
    """End the worker and wait until it is gone. False if none answered."""
    with suppress(OSError), closing(worker_socket.connect(home, _CONTROL_SECONDS)) as connection:
        # The worker leaves this connection open, so that it ends with the process. Windows then resets it.
        with suppress(ConnectionResetError):
            _exchange(connection, "stop", None)
            connection.recv(1)
        return True
    return False


class _NoWorkerError(Exception):
    """The caller has to do the work itself."""


class _WorkerClient:
    """Implements `Engine` through the worker, and in this process once the worker has failed."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._use_worker = _worker_is_allowed()
        self._engine: LocalEngine | None = None
        # The last request's space. Its model was ready, and the worker says so if it no longer is.
        self._served: Space | None = None
        # The last request's connection, by process id, since a forked child must not read its parent's replies.
        self._kept: dict[int, socket] = {}

    def prepare(self, space: Space, progress: Progress | None = None) -> None:
        self._local().prepare(space, progress)

    def fill(self, space: Space, limit: int | None = None, progress: Progress | None = None) -> Coverage:
        # Without the model, counting and an empty catalog need neither a worker nor a download.
        if model_is_ready(space) or (limit != 0 and self._local().fill(space, 0).missing):
            with suppress(_NoWorkerError):
                return Coverage(*self._ask("fill", space, limit, progress=progress))
        return self._local().fill(space, limit, progress)

    def expect(self, space: Space, query: str) -> None:
        if self._use_worker:
            _tell(self._home, "expect", space, query)

    def nearest(
        self,
        space: Space,
        query: str,
        limit: int,
        also: Sequence[int] = (),
        embed: int = 0,
        progress: Progress | None = None,
    ) -> Similarities:
        with suppress(_NoWorkerError):
            packed = self._ask("nearest", space, query, limit, list(also), embed, progress=progress)
            return worker_socket.unpack_similarities(packed)
        return self._local().nearest(space, query, limit, also, embed, progress)

    def embed_query(self, space: Space, query: str, progress: Progress | None = None) -> Embedded:
        with suppress(_NoWorkerError):
            return Embedded(*self._ask("embed_query", space, query, progress=progress))
        return self._local().embed_query(space, query, progress)

    def embed_texts(
        self, space: Space, keys: Sequence[int], texts: Sequence[str], progress: Progress | None = None
    ) -> Embedded:
        with suppress(_NoWorkerError):
            return Embedded(*self._ask("embed_texts", space, list(keys), list(texts), progress=progress))
        return self._local().embed_texts(space, keys, texts, progress)

    def compare(self, space: Space, text: str, others: Sequence[str]) -> list[float]:
        if not others:
            return []
        with suppress(_NoWorkerError):
            return list(self._ask("compare", space, text, list(others)))
        return self._local().compare(space, text, others)

    def rerank(
        self, space: Space, query: str, texts: Sequence[str], progress: Progress | None = None
    ) -> list[float | None]:
        if not texts:
            return []
        with suppress(_NoWorkerError):
            return list(self._ask("rerank", space._replace(model=RERANKER), query, list(texts), progress=progress))
        return self._local().rerank(space, query, texts, progress)

    def drop(self, space: Space) -> None:
        if self._use_worker:
            # A worker that is up has to stop filling this table; none is started for it.
            with suppress(OSError), closing(worker_socket.connect(self._home, _SILENCE_SECONDS)) as connection:
                _exchange(connection, "drop", space)
                return
        self._local().drop(space)

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()
        if self._engine:
            self._engine.close()

    def _ask(self, method: str, space: Space, *arguments: object, progress: Progress | None = None) -> Any:
        if not self._use_worker:
            raise _NoWorkerError
        if space == self._served or model_is_ready(space):
            try:
                return self._request(method, space, arguments, progress)
            except SemanticError:
                # The worker marks a model that it finds damaged as not ready.
                if model_is_ready(space):
                    raise
        # Here, where the user's proxy, token and terminal are. The worker never downloads.
        self._local().obtain(space, progress)
        return self._request(method, space, arguments, progress)

    def _request(self, method: str, space: Space, arguments: Sequence[object], progress: Progress | None) -> Any:
        def over(connection: socket) -> Any:
            try:
                connection.settimeout(_SILENCE_SECONDS)
                result = _exchange(connection, method, space, *arguments, progress=progress)
            except BaseException:
                connection.close()
                raise
            # A search asks twice, and a new connection takes as long as the second answer.
            if self._kept.setdefault(os.getpid(), connection) is not connection:
                connection.close()
            self._served = space
            return result

        try:
            if kept := self._kept.pop(os.getpid(), None):
                # The worker hangs up on a caller that has been silent for some seconds.
                with suppress(ConnectionError):
                    return over(kept)
            return over(worker_socket.connect_or_start(self._home, _START_SECONDS))
        except OSError as error:
            self._use_worker = False
            raise _NoWorkerError from error

    def _local(self) -> LocalEngine:
        if self._engine is None:
            if lack := missing_libraries():
                raise SemanticError(lack)
            with explained("Search by meaning cannot start", "reinstall memlore"):
                from memlore.embeddings.local_engine import LocalEngine
            self._engine = LocalEngine()
        return self._engine


def _worker_is_allowed() -> bool:
    return os.environ.get("MEMLORE_WORKER") != "0"


def _tell(home: Path, method: str, space: Space, *arguments: object) -> None:
    """Send the worker a request without waiting for its answer. Nothing is raised."""
    with suppress(Exception):
        if _worker_is_allowed() and model_is_ready(space):
            with closing(worker_socket.connect_or_start(home, _WAKE_SECONDS)) as connection:
                worker_socket.send(connection, method, worker_socket.pack_space(space), *arguments)


def _exchange(
    connection: socket,
    method: str,
    space: Space | None,
    *arguments: object,
    progress: Progress | None = None,
) -> Any:
    """Send one request, pass on its progress, and return its result."""
    worker_socket.send(connection, method, worker_socket.pack_space(space) if space else None, *arguments)
    for kind, value in worker_socket.receive(connection):
        if kind == "result":
            return value
        if kind == "error":
            raise SemanticError(value)
        if kind == "progress" and progress:
            progress(*value)
    raise ConnectionResetError("the worker hung up")
