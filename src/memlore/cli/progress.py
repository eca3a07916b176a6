"""Show on stderr how far a download or other long work has got."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

# Work that ends sooner than this needs no progress display.
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 3.0


class ProgressDisplay:
    """A bar in a terminal, and a line now and then anywhere else."""

    def __init__(self) -> None:
        self._label = ""
        self._next_line = 0.0
        self._announced = False
        self._bar: tuple[Progress, TaskID] | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if label != self._label:
            self.close()
            # The user hears of any use of the network, however short.
            quiet = 0.0 if label.startswith(("Downloading", "Learning")) else _QUIET_SECONDS
            self._label, self._next_line, self._announced = label, now + quiet, False
        if sys.stderr.isatty():
            if now >= self._next_line:
                self._draw(label, done, total)
        elif now >= self._next_line or (self._announced and done >= total):
            print(f"{label}: {100 * done // max(total, 1)}%", file=sys.stderr)
            self._next_line, self._announced = now + _SECONDS_BETWEEN_LINES, True
        if done >= total:
            self._label = ""

    def close(self) -> None:
        if self._bar:
            self._bar[0].stop()
            self._bar = None

    def _draw(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        if done >= total:
            self.close()
        if self._bar is None and done < total:
            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.start()
            self._bar = (bar, bar.add_task(escape(label)))
        if self._bar:
            self._bar[0].update(self._bar[1], completed=done, total=total)


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.close()
