"""A vector table's folder, as far as it can be handled without importing LanceDB."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memlore.errors import SemanticError
from memlore.system import locked, make_private_folder

_NAME_THAT_LANCEDB_TAKES = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]*\.lance")
_LANCE_FOLDERS = {"_versions", "_transactions", "_indices", "_deletions", "_refs"}
# The longest write builds the index of a very large table.
_LOCK_SECONDS = 300.0

Stamp = tuple[int, frozenset[str]]


class TableFolder:
    """A table's folder. LanceDB is strict about names, so if it would refuse this one, the table is one level down."""

    def __init__(self, chosen: Path) -> None:
        self._chosen = chosen.absolute()
        named_well = _NAME_THAT_LANCEDB_TAKES.fullmatch(chosen.name)
        self.path = self._chosen if named_well else self._chosen / "vectors.lance"

    def stamp(self) -> Stamp | None:
        """A value that changes with every write by any process, or None if there is no table."""
        versions = self.path / "_versions"
        try:
            # The time alone is too coarse, and a rebuilt table repeats the names.
            time, names = versions.stat().st_mtime_ns, frozenset(os.listdir(versions))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return time, names

    @contextmanager
    def writing(self, timeout: float = _LOCK_SECONDS) -> Iterator[None]:
        """Be the only writer. The lock lies beside the table, so that it outlasts a removal."""
        make_private_folder(self.path.parent)
        with locked(self.path.with_name(f".{self.path.name}.lock"), timeout):
            yield

    def clear(self) -> None:
        """Remove the table, whole or damaged, but nobody else's files. Call it while `writing`."""
        if not os.path.lexists(self.path):
            return
        if not self._holds_only_a_table():
            raise SemanticError(f"{self.path} is not a LanceDB table; move it away or choose another index folder.")
        # The manifests go first: without them, what an interruption leaves is no table and is cleared next time.
        for entry in sorted(self.path.iterdir(), key=lambda entry: entry.name != "_versions"):
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        if not self.path.is_symlink():
            self.path.rmdir()

    def drop(self) -> None:
        """Take the lock and remove the table."""
        if os.path.lexists(self.path):
            with self.writing():
                self.clear()

    def _holds_only_a_table(self) -> bool:
        with suppress(NotADirectoryError, FileNotFoundError):
            # File managers and sync tools leave hidden files, such as .DS_Store, in any folder.
            entries = [entry for entry in self.path.iterdir() if not (entry.name[0] == "." and entry.is_file())]
            return all(entry.name in _LANCE_FOLDERS or _is_lance_data(entry) for entry in entries)
        return False


def _is_lance_data(entry: Path) -> bool:
    return entry.name == "data" and all(".lance" in name or name[0] == "." for name in os.listdir(entry))
