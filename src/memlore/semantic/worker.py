"""The process that keeps models and vectors warm. It writes no log, so no text can end up in one."""

from __future__ import annotations

import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from memlore.errors import SemanticError
from memlore.semantic import address, wire
from memlore.semantic.backlog import Backlog
from memlore.semantic.local import LocalEngine
from memlore.semantic.space import Progress, Space
from memlore.system import data_home

# Outlasts the pauses within a working session, and gives the memory back soon after it.
_IDLE_SECONDS = 600.0
# How often it checks whether to exit: two `stat` calls.
_WATCH_SECONDS = 0.5
# A caller sends its request at once and reads replies as they come. One that does neither must not hold a thread.
_CALLER_SECONDS = 10.0
# Building an index reports no progress for minutes, and a caller gives up on a worker that is silent for one.
_BUSY_SECONDS = 5.0


class Worker:
    """Serves each connection's one request in a thread of its own."""

    def __init__(self, home: Path, lock: int, listener: socket.socket, idle_seconds: float) -> None:
        self._listener = listener
        self._idle_seconds = idle_seconds
        self._lock_path, self._lock_file = address.lock_path(home), os.fstat(lock)
        self._socket_path = address.socket_path(home)
        self._socket_file = self._socket_path.stat()
        self._engine = LocalEngine(serving=True)
        self._backlog = Backlog(self._engine)

    def serve(self) -> NoReturn:
        threading.Thread(target=self._backlog.run, daemon=True).start()
        self._listener.settimeout(_WATCH_SECONDS)
        try:
            # If either file is gone, so is the home, or callers can no longer find this process.
            while _is_still(self._lock_path, self._lock_file) and _is_still(self._socket_path, self._socket_file):
                try:
                    connection, _ = self._listener.accept()
                except TimeoutError:
                    if self._backlog.idle_seconds() >= self._idle_seconds:
                        break
                else:
                    threading.Thread(target=self._attend, args=(connection,), daemon=True).start()
        finally:
            self._exit()

    def _exit(self) -> NoReturn:
        if _is_still(self._socket_path, self._socket_file):
            with suppress(OSError):
                self._socket_path.unlink()
        # At once, whatever other threads are doing: a write to a table is all or nothing.
        os._exit(0)

    def _attend(self, connection: socket.socket) -> None:
        # On any surprise, hang up. The caller then does the work itself, where a fault can be seen.
        with connection, suppress(Exception):
            connection.settimeout(_CALLER_SECONDS)
            method, space, *arguments = next(wire.receive(connection))
            if method == "stop":
                try:
                    wire.send(connection, "result", None)
                finally:
                    self._exit()
            if method == "pid":
                # Asking for the status is no use of the worker, and does not keep it alive.
                wire.send(connection, "result", os.getpid())
                return
            with self._backlog.paused():
                try:
                    wire.send(
                        connection, "result", self._answer(connection, method, wire.unpack_space(space), arguments)
                    )
                except SemanticError as error:
                    wire.send(connection, "error", str(error))
                finally:
                    self._backlog.note_use()

    def _answer(self, connection: socket.socket, method: str, space: Space, arguments: list[Any]) -> object:
        if method in ("compare", "rerank", "embed_query"):
            return getattr(self._engine, method)(space, *arguments)
        if method == "expect":
            self._engine.expect(space, *arguments)
            return None
        self._backlog.cancel(space, keep_same=method != "drop")
        if method == "embed_texts":
            return self._engine.embed_texts(space, *arguments)
        if method == "nearest":
            query, limit, also, embed = arguments
            with self._embedding(connection, space) as progress:
                similarities = self._engine.nearest(space, query, limit, also, embed, progress)
            self._follow_up(space, similarities.missing)
            return wire.pack_similarities(similarities)
        if method == "fill":
            (limit,) = arguments
            with self._embedding(connection, space, long=limit is None) as progress:
                coverage = self._engine.fill(space, limit, progress)
            if limit != 0:
                self._follow_up(space, coverage.missing)
            return coverage
        if method == "wake":
            self._backlog.add(space)
        elif method == "drop":
            self._engine.drop(space)
        return None

    @contextmanager
    def _embedding(self, connection: socket.socket, space: Space, *, long: bool = False) -> Iterator[Progress]:
        """A way to report progress. During `long` work the caller also hears that the worker is not stuck."""
        sending, over = threading.Lock(), threading.Event()

        def send(kind: str, value: object) -> None:
            with sending:
                if not over.is_set():
                    wire.send(connection, kind, value)

        def reassure() -> None:
            with suppress(OSError):
                while not over.wait(_BUSY_SECONDS):
                    send("busy", None)

        if long:
            threading.Thread(target=reassure, daemon=True).start()
        try:
            yield lambda *report: send("progress", report)
        except OSError:
            # The caller is gone. What it asked for is still wanted, but no longer urgent.
            self._backlog.add(space)
            raise
        finally:
            with sending:
                over.set()

    def _follow_up(self, space: Space, missing: int) -> None:
        if missing or self._engine.is_untidy(space):
            self._backlog.add(space)


def _is_still(path: Path, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), file)
    except OSError:
        return False


def _idle_seconds() -> float:
    try:
        return float(os.environ["MEMLORE_WORKER_IDLE"])
    except (KeyError, ValueError):
        return _IDLE_SECONDS


def main(arguments: list[str]) -> None:
    """Serve with the home, lock and socket that a caller passes. Started by hand, claim those of `MEMLORE_HOME`."""
    if arguments:
        home, lock, listener = arguments
        Worker(Path(home), int(lock), socket.socket(fileno=int(listener)), _idle_seconds()).serve()
    elif claimed := address.claim(data_home()):
        Worker(data_home(), claimed[0], socket.socket(fileno=claimed[1].detach()), _idle_seconds()).serve()


if __name__ == "__main__":
    main(sys.argv[1:])
