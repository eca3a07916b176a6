"""The worker's background embedding, which runs only while no request does."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memlore.semantic.local import LocalEngine
from memlore.semantic.space import Space

# A fraction of a second: a request that arrives during a step shares the processor with it no longer than that.
_TEXTS_PER_STEP = 32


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
        coverage = self._engine.fill(job.space, _TEXTS_PER_STEP)
        self._engine.tidy(job.space)
        if job.done is None:
            # Loads the model and the vectors even if none was missing, so that the next hook finds them warm.
            self._engine.nearest(job.space, "warm", 0)
        # No gain means that a process with another model is writing the same table. Leave it to that one.
        gained = job.done is None or coverage.done > job.done
        return _Job(job.space, coverage.done) if coverage.missing and gained else None
