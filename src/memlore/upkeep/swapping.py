"""Write bytes that need not be text, or fit in memory, so that a kill leaves the old file or the new one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from memlore.files.writing import naming_failures
from memlore.system import sync_folder


@contextmanager
def swapped_in(path: Path, draft_name: str = "") -> Iterator[BinaryIO]:
    """A file to write bytes to, which takes the place of `path` once it is whole and on disk."""
    draft = path.with_name(f".{draft_name or path.name}.tmp")
    with naming_failures(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        try:
            with open(draft, "xb") as file:
                if path.exists():
                    draft.chmod(path.stat().st_mode & 0o777)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(path.parent)
