"""The process that keeps models and vectors warm. It writes no log, so no text can end up in one."""

from __future__ import annotations

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from memlore.errors import SemanticError
from memlore.semantic import address, wire
from memlore.semantic.backlog import Backlog
from memlore.semantic.local import LocalEngine
from memlore.semantic.space import Space
from memlore.system import data_home

# Outlasts the pauses within a working session, and gives the memory back soon after it.
_IDLE_SECONDS = 600.0
# How often it checks whether to exit: two `stat` calls.
_WATCH_SECONDS = 0.5
# A caller sends its request at once and reads replies as they come. One that does neither must not hold a thread.
_CALLER_SECONDS = 10.0


class Worker:
    """Serves each connection's one request in a thread of its own."""

    def __init__(self, home: Path, lock: int, listener: socket.socket, idle_seconds: float) -> None:
        self._listener = listener
        self._idle_seconds = idle_seconds
        self._lock_path, self._lock_file = address.lock_path(home), os.fstat(lock)
        self._socket_path = address.socket_path(home)
        self._socket_file = self._socket_path.stat()
        self._engine = LocalEngine(downloads=False)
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
        if method == "compare":
            return self._engine.compare(space, *arguments)
        if method == "rerank":
            return self._engine.rerank(space, *arguments)
        self._backlog.cancel(space, keep_same=method != "drop")
        if method == "nearest":
            similarities = self._engine.nearest(space, *arguments)
            if similarities.missing:
                self._backlog.add(space)
            return similarities
        if method == "fill":
            return self._fill(connection, space, *arguments)
        if method == "wake":
            self._backlog.add(space)
        elif method == "drop":
            self._engine.drop(space)
        return None

    def _fill(self, connection: socket.socket, space: Space, limit: int | None) -> object:
        try:
            coverage = self._engine.fill(space, limit, lambda *report: wire.send(connection, "progress", report))
        except OSError:
            # The caller is gone. What it asked for is still wanted, but no longer urgent.
            self._backlog.add(space)
            raise
        if coverage.missing and limit != 0:
            self._backlog.add(space)
        return coverage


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
        Worker(data_home(), *claimed, _idle_seconds()).serve()


if __name__ == "__main__":
    main(sys.argv[1:])
