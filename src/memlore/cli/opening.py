"""Find and open the project that a command is about."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlore.cli.console import warn
from memlore.cli.progress import progress_display
from memlore.files.checkout import find_checkout
from memlore.files.store import existing_folder, find_root
from memlore.memory import Memory


@contextmanager
def opened(project: Path | str | None, index: Path | None = None) -> Iterator[Memory]:
    """The project's memory, with its warnings and progress on this terminal."""
    with (
        progress_display() as progress,
        Memory.open(project or ".", index=index, on_warning=warn, on_progress=progress) as memory,
    ):
        yield memory


def project_top(project: Path | None) -> Path:
    """The top folder of the project, which may have no store yet."""
    folder = existing_folder(project or ".")
    checkout = find_checkout(folder)
    return find_root(folder) or (checkout.root if checkout else folder)
