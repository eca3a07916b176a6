"""The instruction files in a project's subfolders, such as `apps/web/CLAUDE.md`.

Finding them takes a walk through the tree, so the list is stored. A search renews it when there is a sign of change,
and a hook only reads it.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.git import git_output
from memlore.hosts.registry import INSTRUCTION_FILES
from memlore.layouts.roles import FOUND_PRIVATE_FILES
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.writes import overwrite_without_sync

_NAMES = tuple(name for name in INSTRUCTION_FILES if "/" not in name)
_SKIPPED = ("node_modules", "site-packages", "vendor", "__pycache__")
# Each search looks into this many folders, the highest first, which takes a few milliseconds.
_WATCHED_FOLDERS, _WATCHED_DEPTH = 200, 3
# Outside git nothing says which folders are generated, so the walk has an end.
_WALKED_FOLDERS = 5000
_RENEW_SECONDS = 3600

# The lists that could not be stored, as in a sandbox.
_unsaved: dict[Path, object] = {}


def nested_instruction_files(store: Store) -> list[Path]:
    """The files as they were last listed."""
    return [store.root / name for name in _stored(store)[1]]


def renew_instruction_files(store: Store, *, force: bool = False) -> None:
    """List the files again if one has appeared near the top, git has other files, or the list is an hour old."""
    near, tracked = _walk(store, _WATCHED_FOLDERS, _WATCHED_DEPTH), 0
    with suppress(OSError):
        own = store.checkout and store.checkout.git_folder / "index"
        tracked = own.stat().st_size if own else 0
    stamp = short_hash(*near, str(tracked), str(time.time() // _RENEW_SECONDS))
    if force or stamp != _stored(store)[0]:
        path = _list_path(store)
        _unsaved[path] = listed = [stamp, _listed(store, near)]
        with suppress(StorageError):
            store.make_data_dir()
            overwrite_without_sync(path, json.dumps(listed))
            del _unsaved[path]


def _listed(store: Store, near: list[str]) -> list[str]:
    patterns = (f"*/{name}" for name in _NAMES)
    printed = git_output(store.root, "ls-files", "-zco", "--exclude-standard", *patterns) if store.checkout else None
    if printed is None:
        return _walk(store, _WALKED_FOLDERS, _WALKED_FOLDERS)
    names = {*printed.split("\0")[:-1], *(name for name in near if name.endswith(FOUND_PRIVATE_FILES))}
    return sorted(name for name in names if _is_own(store, name.rpartition("/")[0]))


def _walk(store: Store, most: int, depth: int) -> list[str]:
    folders = islice(_folders(store, depth), most)
    return [f"{folder}/{name}" for folder, names in folders for name in _NAMES if name in names]


def _folders(store: Store, depth: int) -> Iterator[tuple[str, set[str]]]:
    """The project's subfolders with the names in each, the highest first."""
    waiting = [""]
    for folder in waiting:
        with suppress(OSError), os.scandir(store.root / folder) as listing:
            items = sorted(listing, key=lambda item: item.name)
            if folder:
                yield folder, (names := {item.name for item in items})
                if ".git" in names or folder.count("/") + 1 >= depth:
                    continue
            below = (f"{folder}/{item.name}".lstrip("/") for item in items if item.is_dir(follow_symlinks=False))
            waiting += [name for name in below if (_is_plain(name) if folder else _is_own(store, name))]


def _is_own(store: Store, folder: str) -> bool:
    from memlore.store.boundaries import is_separate

    return _is_plain(folder) and not is_separate(store.root / folder, store.root, in_git=bool(store.checkout))


def _is_plain(folder: str) -> bool:
    return not any(part.startswith(".") or part in _SKIPPED for part in folder.split("/"))


def _stored(store: Store) -> tuple[str, list[str]]:
    with suppress(OSError):
        match _unsaved.get(path := _list_path(store)) or read_json(path):
            case [str(stamp), list(names)]:
                return stamp, names
    return "", []


def _list_path(store: Store) -> Path:
    return store.data_dir / "instruction-files" / short_hash(str(store.root))
