"""The terminal: results to stdout, all else to stderr, as plain UTF-8 text."""

from __future__ import annotations

import dataclasses
import io
import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memlore.errors import InputError, UsageError
from memlore.memory import Memory
from memlore.system.processes import becomes_readable
from memlore.text.document import MAX_FILE_BYTES, decode
from memlore.text.encoding import text_of, visible

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

# Work that ends sooner than this needs no progress display.
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 3.0
_SKIPPED_NAMED = 20
# In a wider line, the eye loses its way back.
_WIDEST = 120
_HANGING_INDENT = 3


def use_utf8() -> None:
    """Speak UTF-8 whatever the locale says, as the agents that call memlore do."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def warn_of_skipped(reasons: Sequence[str]) -> None:
    """Name what an import could not read."""
    for reason in reasons[:_SKIPPED_NAMED]:
        warn(f"Skipped: {reason}")
    if more := len(reasons[_SKIPPED_NAMED:]):
        warn(f"Skipped {more} more, which --json lists.")


@contextmanager
def opened(project: Path | str | None, index: Path | None = None) -> Iterator[Memory]:
    """Open the project's memory, with its warnings and progress on this terminal."""
    with (
        progress_display() as progress,
        Memory.open(project or ".", index=index, on_warning=warn, on_progress=progress) as memory,
    ):
        yield memory


def typed(argument: str) -> str:
    """An argument as it was typed. Under an ASCII locale, Python hands over UTF-8 bytes as lone surrogates."""
    try:
        return text_of(argument.encode(errors="surrogateescape"))
    except UnicodeError as error:
        raise UsageError("An argument is not valid UTF-8.") from error


def read_stdin(patience: float | None = None) -> str:
    """All of standard input, if it starts to arrive within `patience` seconds."""
    if patience and not sys.stdin.isatty() and not becomes_readable(sys.stdin.fileno(), patience):
        raise InputError(f"Nothing arrived on standard input in {patience:g} seconds.")
    return decode(sys.stdin.buffer.read(MAX_FILE_BYTES), Path("Standard input")).text


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str, default: bool) -> bool:
    """Ask in the terminal. Without one, or when the user breaks off, the answer is no."""
    try:
        return can_ask() and click.confirm(question, default=default, err=True)
    except click.Abort:
        return False


def report(result: object, text: str, as_json: bool) -> None:
    """Print a result, as `text` or as JSON."""
    print(to_json(result) if as_json else visible(text))


def report_wrapped(result: object, text: str, as_json: bool) -> None:
    """As `report`, but in a terminal long lines are broken between words, and go on indented."""
    report(result, _wrapped(visible(text)) if sys.stdout.isatty() and not as_json else text, as_json)


def to_json(result: object) -> str:
    return json.dumps(result, default=dataclasses.asdict, ensure_ascii=False, indent=2)


def warn(message: str) -> None:
    print(f"warning: {visible(message)}", file=sys.stderr)


def fail(message: str, as_json: bool) -> None:
    line = json.dumps({"ok": False, "error": message}, ensure_ascii=False) if as_json else f"error: {visible(message)}"
    print(line, file=sys.stderr)


def _wrapped(text: str) -> str:
    import shutil
    import textwrap

    width = min(shutil.get_terminal_size().columns, _WIDEST)

    def filled(line: str) -> str:
        indent = " " * (len(line) - len(line.lstrip(" ")) + _HANGING_INDENT)
        # Paths and flags stay whole, so that they can be copied.
        return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)

    return "\n".join(map(filled, text.split("\n")))


@contextmanager
def progress_display() -> Iterator[_ProgressDisplay]:
    display = _ProgressDisplay()
    try:
        yield display
    finally:
        display.close()


class _ProgressDisplay:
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
