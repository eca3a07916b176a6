"""Slow work, one piece at a time, where work that nobody waits for any more is never started."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

T = TypeVar("T")

_LOOK_SECONDS = 0.05


class Lane:
    def __init__(self) -> None:
        self.is_busy = False
        self._turn = asyncio.Lock()
        # The event loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[object]] = set()

    async def run(
        self, work: Callable[[], T], has_left: Callable[[], Awaitable[bool]], patience: float = math.inf
    ) -> T | None:
        """The result of `work`, or None once the asker has left or `patience` seconds have passed."""
        wanted, deadline = True, time.monotonic() + patience

        async def in_turn() -> T | None:
            async with self._turn:
                return await run_in_threadpool(self._work, work) if wanted else None

        task = asyncio.create_task(in_turn())
        self._tasks.add(task)
        task.add_done_callback(self._release)
        try:
            while not (await asyncio.wait([task], timeout=_LOOK_SECONDS))[0]:
                if time.monotonic() >= deadline or await has_left():
                    return None
            return task.result()
        finally:
            wanted = False

    def _work(self, work: Callable[[], T]) -> T:
        self.is_busy = True
        try:
            return work()
        finally:
            self.is_busy = False

    def _release(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Taken, so that the error of abandoned work is not logged.
