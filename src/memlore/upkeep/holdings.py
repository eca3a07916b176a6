"""The store's own text files, under the names that they have in a backup or a snapshot.

A name starts with `project/` for a file in git, `private/` for an ignored one and `data/` for one in the data folder.
"""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from memlore.errors import StorageError
from memlore.files.layouts import (
    CAPTURED_FOLDERS,
    LESSONS_FILE,
    OLD_DAYS_FOLDER,
    PROGRESS_FILE,
    RECORD_LISTS,
    REPLACED_FOLDER,
    RETIRED_LESSONS_FILE,
    SCRATCH_ARCHIVES,
    STORE_FOLDER,
)
from memlore.files.marks import MARK_FILES
from memlore.files.sources import Warn, memory_files, project_sources
from memlore.files.store import Store

WITHHELD = "data/withheld.jsonl"

_SETTINGS = f"{STORE_FOLDER}/config.toml"
_DATA_FOLDERS = (*CAPTURED_FOLDERS, OLD_DAYS_FOLDER, REPLACED_FOLDER)
# Consent to learning is left out, so that a restore cannot bring back one that was withdrawn.
_DATA_FILES = (WITHHELD, *(f"data/{name}" for name in (*MARK_FILES, LESSONS_FILE, RETIRED_LESSONS_FILE, PROGRESS_FILE)))


def project_files(store: Store, warn: Warn) -> dict[str, Path]:
    """The store's files in the project. What others keep there, such as CLAUDE.md, is not among them."""
    found = {f"project/{_SETTINGS}": store.root / _SETTINGS}
    for source in project_sources(store, warn):
        top, base = ("private", store.private_root) if source.scope == "private" else ("project", store.root)
        if source.path.is_relative_to(base):
            found[f"{top}/{source.path.relative_to(base).as_posix()}"] = source.path
    return {name: path for name, path in found.items() if path.is_file() and _is_allowed(store, name)}


def data_files(store: Store) -> dict[str, Path]:
    """What was captured and learned, and the lists of what was forgotten, recalled, promoted and dismissed."""
    paths = [path for folder in _DATA_FOLDERS for path in memory_files(store.data_dir / folder)]
    paths += [path for name in _DATA_FILES if (path := store.data_dir / name.removeprefix("data/")).is_file()]
    named = {data_name(store, path): path for path in paths if not path.is_symlink()}
    return {name: path for name, path in named.items() if _is_plain(name)}


def data_name(store: Store, path: Path) -> str:
    """The name of a file in the data folder."""
    return f"data{path.as_posix()[len(str(store.data_dir)) :]}"


def path_named(store: Store, name: str) -> Path:
    """Where the file `name` belongs. A name that is not one of the store's, or that leads out of it, is refused."""
    top, _, rest = name.partition("/")
    base = {"project": store.root, "private": store.private_root, "data": store.data_dir}.get(top)
    if base is None or not _is_plain(name) or not (_is_data(name) if top == "data" else _is_in_project(store, rest)):
        raise StorageError(f"{name!r} is not a file of a memory store.")
    real = Path(os.path.realpath(base / rest)) if top == "data" else store.confined(base / rest)
    if real.suffix != PurePosixPath(rest).suffix or (top == "data" and not real.is_relative_to(base.resolve())):
        raise StorageError(f"{base / rest} is a link to a place outside the store, which memlore does not follow.")
    return base / rest if top == "data" else real


def _is_allowed(store: Store, name: str) -> bool:
    try:
        path_named(store, name)
    except StorageError:
        return False
    return True


def _is_plain(name: str) -> bool:
    """Whether the name means the same file on every system."""
    return name.isprintable() and "\\" not in name and not {"", ".", ".."} & set(name.split("/"))


def _is_data(name: str) -> bool:
    return name in _DATA_FILES or _is_below(name.removeprefix("data/"), _DATA_FOLDERS)


def _is_in_project(store: Store, name: str) -> bool:
    places = store.layout.values()
    files = (_SETTINGS, *(file for place in places for file in (place.path, *place.other_files)))
    folders = (SCRATCH_ARCHIVES, store.extras.archive, store.extras.days, *(file.rpartition("/")[0] for file in files))
    return name in files or _is_below(name, tuple(filter(None, folders)))


def _is_below(name: str, folders: tuple[str, ...]) -> bool:
    is_memory = name.casefold().endswith(".md") or name.rpartition("/")[2] in RECORD_LISTS
    return is_memory and any(name.startswith(f"{folder}/") and "/." not in name[len(folder) :] for folder in folders)
