"""A copy of a vector table's keys, by which vectors are counted without the seconds that importing LanceDB takes.

It names the version of the table that it is from, so it can be missing or out of date but never wrong.
"""

import json
import sqlite3
from array import array
from contextlib import closing, suppress

from memlore.embeddings.languages import is_readable
from memlore.embeddings.models import ModelInfo, cache_folder, read_info
from memlore.embeddings.space import Coverage, Space
from memlore.embeddings.table_folder import Stamp, TableFolder
from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.store.writes import atomic_write
from memlore.system import remove_file

# In the table's folder, so that it goes with the table.
_NAME = ".keys"
_TEXTS = "SELECT text FROM embeddable WHERE key IN (SELECT value FROM json_each(?)) GROUP BY key"


def write_key_list(folder: TableFolder, stamp: Stamp, info: ModelInfo, keys: bytes) -> None:
    """Note that the table at `stamp` has these 64-bit keys, unless that is noted. Call it while `writing`."""
    path, header = folder.path / _NAME, _header(stamp, info)
    with suppress(OSError), path.open("rb") as listed:
        if listed.readline() == header:
            return
    with suppress(StorageError, OSError), atomic_write(path) as file:
        file.write(header + keys)


def remove_key_list(folder: TableFolder) -> None:
    remove_file(folder.path / _NAME)


def listed_coverage(space: Space) -> Coverage | None:
    """The counts that `Engine.fill` gives, or None if only the table itself can tell."""
    with suppress(OSError, ValueError, sqlite3.Error):
        info = read_info(cache_folder(space))
        if info is None or (stored := _read_keys(TableFolder(space.table), info)) is None:
            return None
        with closing(sqlite3.connect(f"{space.catalog.absolute().as_uri()}?mode=ro", uri=True)) as catalog:
            wanted = {key for (key,) in catalog.execute("SELECT key FROM embeddable")}
            lacking = wanted.difference(stored)
            texts = catalog.execute(_TEXTS, (json.dumps([*lacking]),))
            return Coverage(len(wanted) - len(lacking), sum(is_readable(text, info.scripts) for (text,) in texts))
    return None


def _read_keys(folder: TableFolder, info: ModelInfo) -> "array[int] | None":
    if (stamp := folder.stamp()) is None:
        return array("q")
    with (folder.path / _NAME).open("rb") as file:
        return array("q", file.read()) if file.readline() == _header(stamp, info) else None


def _header(stamp: Stamp, info: ModelInfo) -> bytes:
    time, versions = stamp
    return f"{short_hash(info.fingerprint, str(time), *sorted(versions))}\n".encode()
