"""Which of a store's private files git tracks. Those may have come with a clone, and would leave with a commit."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path

from memlore.git import Checkout, git_output
from memlore.layouts import default
from memlore.layouts.roles import PRIVATE_FOLDER, SCRATCH_ARCHIVES, STORE_FOLDER

_PLACES = (
    *(place.path.rstrip("/") for place in default.PLACES.values() if not place.in_git),
    PRIVATE_FOLDER,
    SCRATCH_ARCHIVES,
)
# These versions of git's index spell out every path, unless the index is split.
_PLAIN_INDEX = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
# A hook waits for this answer, and git gives it in milliseconds.
_GIT_SECONDS = 2.0


def is_tracked_private(path: Path, root: Path, checkout: Checkout | None) -> bool:
    """Whether `path` is a private file of the project at `root`, and git tracks it or a link that leads to it."""
    name = path.as_posix().removeprefix(f"{root.as_posix()}/")
    if checkout is None or not any(f"{name}/".startswith(f"{place}/") for place in _PLACES):
        return False
    try:
        status = os.stat(checkout.git_folder / "index")
    except OSError:
        return False
    tracked = _tracked(root, checkout, (status.st_ino, status.st_size, status.st_mtime_ns))
    return bool(tracked) and not tracked.isdisjoint(((known := _path_in_git(root, name)), *known.parents))


@lru_cache(maxsize=8)
def _tracked(root: Path, checkout: Checkout, index_version: tuple[int, int, int]) -> frozenset[Path]:
    """The private files that git tracks. `index_version` only makes the cache miss once the index has changed."""
    links = [folder for folder in [SCRATCH_ARCHIVES.partition("/")[0]] if os.path.islink(root / folder)]
    paths = (_path_in_git(root, place) for place in (*_PLACES, *links))
    names = [path.relative_to(checkout.main).as_posix() for path in paths if path.is_relative_to(checkout.main)]
    if not index_may_list(checkout.git_folder, names):
        return frozenset()
    listed = git_output(checkout.main, "--literal-pathspecs", "ls-files", "-z", "--", *names, timeout=_GIT_SECONDS)
    return frozenset(checkout.main / name for name in (listed or "").split("\0") if name)


def index_may_list(git_folder: Path, names: list[str]) -> bool:
    """False if git's index plainly has none of the names. That is the usual case, and saves starting git."""
    try:
        index = (git_folder / "index").read_bytes()
        is_split = any(name.startswith("sharedindex.") for name in os.listdir(git_folder))
    except OSError:
        return False
    return is_split or not index.startswith(_PLAIN_INDEX) or any(os.fsencode(name) in index for name in names)


def _path_in_git(root: Path, name: str) -> Path:
    """The path under which git tracks `name`. The store's folder may be a link to another one in the project."""
    top, _, rest = name.partition("/")
    return Path(os.path.realpath(root / top), rest) if top == STORE_FOLDER else root / name
