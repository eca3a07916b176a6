"""The worker: a process that keeps models and vectors loaded, and embeds in the background. It writes no log."""

from __future__ import annotations

import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from memlore.embeddings import worker_socket
from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.space import Progress, Space
from memlore.errors import SemanticError
from memlore.system import WINDOWS, data_home
from memlore.system.processes import descriptor_of

# A fraction of a second: a request that arrives during a step shares the processor with it no longer than that.
_TEXTS_PER_STEP = 32

# Outlasts the pauses within a working session, and gives the memory back soon after it.
_IDLE_SECONDS = 600.0
# How often it checks whether to exit: two `stat` calls.
_WATCH_SECONDS = 0.5
# A caller that sends no further request, or reads no reply, holds a thread for this long.
_CALLER_SECONDS = 10.0
# Building an index reports no progress for minutes, and a caller gives up on a worker that is silent for one.
_BUSY_SECONDS = 5.0


def main(arguments: list[str]) -> None:
    """Serve with the home, lock and socket that a caller passes. Started by hand, claim those of `MEMLORE_HOME`."""
    if arguments:
        home, lock, listener = arguments
        # A copy, since Windows' socket library need not know a socket that was only inherited.
        inherited = socket.socket(fileno=socket.dup(int(listener)) if WINDOWS else int(listener))
        _Worker(Path(home), descriptor_of(int(lock)), inherited, _idle_seconds()).serve()
    elif claimed := worker_socket.claim(data_home()):
        _Worker(data_home(), claimed[0], socket.socket(fileno=claimed[1].detach()), _idle_seconds()).serve()


class _Worker:
    """Serves each connection's requests, one after the other, in a thread of its own."""

    def __init__(self, home: Path, lock: int, listener: socket.socket, idle_seconds: float) -> None:
        self._home, self._listener = home, listener
        self._idle_seconds = idle_seconds
        self._lock_path, self._lock_file = worker_socket.lock_path(home), os.fstat(lock)
        self._socket_path = worker_socket.socket_path(home)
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
                    threading.Thread(target=self._handle, args=(connection,), daemon=True).start()
        finally:
            self._exit()

    def _exit(self) -> NoReturn:
        if _is_still(self._socket_path, self._socket_file):
            with suppress(OSError):
                self._socket_path.unlink()
        # At once, whatever other threads are doing: a write to a table is all or nothing.
        os._exit(0)

    def _handle(self, connection: socket.socket) -> None:
        # On any surprise, hang up. The caller then does the work itself, where a fault can be seen.
        with connection, suppress(Exception):
            connection.settimeout(_CALLER_SECONDS)
            if worker_socket.admits(self._home, connection):
                for method, space, *arguments in worker_socket.receive(connection):
                    self._reply(connection, method, space, arguments)

    def _reply(self, connection: socket.socket, method: str, space: list[str], arguments: list[Any]) -> None:
        if method == "stop":
            try:
                worker_socket.send(connection, "result", None)
            finally:
                self._exit()
        if method == "pid":
            # Asking for the status is no use of the worker, and does not keep it alive.
            worker_socket.send(connection, "result", os.getpid())
            return
        with self._backlog.paused():
            try:
                result = self._answer(connection, method, worker_socket.unpack_space(space), arguments)
                worker_socket.send(connection, "result", result)
            except SemanticError as error:
                worker_socket.send(connection, "error", str(error))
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
            return worker_socket.pack_similarities(similarities)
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
                    worker_socket.send(connection, kind, value)

        def keep_alive() -> None:
            with suppress(OSError):
                while not over.wait(_BUSY_SECONDS):
                    send("busy", None)

        if long:
            threading.Thread(target=keep_alive, daemon=True).start()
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


class _Job(NamedTuple):
    space: Space
    done: int | None = None
    """How many vectors the last step left; None before the first."""


class Backlog:
    """The spaces that lack vectors or need tidying. They take turns, a step each."""

    def __init__(self, engine: LocalEngine) -> None:
        self._engine = engine
        self._changed = threading.Condition()
        self._jobs: dict[Path, _Job] = {}
        self._running: Space | None = None
        self._requests = 0
        self._last_busy = time.monotonic()

    def add(self, space: Space) -> None:
        with self._changed:
            self._jobs[space.table] = _Job(space)
            self._changed.notify_all()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Start no step while a request is served."""
        with self._changed:
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._changed.notify_all()

    def note_use(self) -> None:
        self._last_busy = time.monotonic()

    def cancel(self, space: Space, *, keep_same: bool) -> None:
        """End the work on this table, lest it undo a drop or a change of model. Call it while `paused`."""

        def in_the_way(other: Space | None) -> bool:
            return other is not None and other.table == space.table and not (keep_same and other == space)

        with self._changed:
            self._changed.wait_for(lambda: not in_the_way(self._running))
            if (job := self._jobs.get(space.table)) and in_the_way(job.space):
                del self._jobs[space.table]

    def idle_seconds(self) -> float:
        with self._changed:
            return 0.0 if self._requests or self._jobs or self._running else time.monotonic() - self._last_busy

    def run(self) -> None:
        """Work through the jobs for ever."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs and not self._requests)
                job = self._jobs.pop(next(iter(self._jobs)))
                self._running = job.space
            rest = None
            # Nobody is listening. The next request for this space meets the same fault and reports it.
            with suppress(Exception):
                rest = self._step(job)
            with self._changed:
                if rest:
                    self._jobs.setdefault(job.space.table, rest)
                self._running = None
                self.note_use()
                self._changed.notify_all()

    def _step(self, job: _Job) -> _Job | None:
        coverage = self._engine.fill(job.space, _TEXTS_PER_STEP, background=True)
        self._engine.tidy(job.space)
        if job.done is None:
            # Loads the model and the vectors even if none was missing, so that the next hook finds them warm.
            self._engine.nearest(job.space, "warm", 0)
        # No gain means that a process with another model is writing the same table. Leave it to that one.
        gained = job.done is None or coverage.done > job.done
        return _Job(job.space, coverage.done) if coverage.missing and gained else None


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


if __name__ == "__main__":
    main(sys.argv[1:])
