"""The lines of git's ignore and attribute files."""

from __future__ import annotations

from pathlib import Path

from memlore.errors import StorageError
from memlore.files.document import Document
from memlore.files.writing import edit


def add_patterns(file: Path, *patterns: str) -> None:
    """Add to a file the patterns that it lacks."""
    if file.is_symlink():
        raise StorageError(f"{file} is a link, which neither git nor memlore follows. Remove it and try again.")

    def complete(document: Document) -> Document:
        end, present = len(document.lines), patterns_in_force(document)
        return document.splice(end, end, [pattern for pattern in patterns if pattern not in present])

    edit(file, complete)


def patterns_in_force(ignore_file: Document) -> list[str]:
    """The lines that no later `!` line can take back."""
    lines = ignore_file.lines
    return lines[max((number + 1 for number, line in enumerate(lines) if line.startswith("!")), default=0) :]


def literal_pattern(path: str) -> str:
    """A pattern in which no character of `path` is a wildcard."""
    return "".join(f"\\{character}" if character in "\\*?[" else character for character in path)
