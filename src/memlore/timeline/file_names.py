"""Which file a caller means, and whether a text names it. `a/config.py` is not `b/config.py`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memlore.capture.conversation import parse_edit
from memlore.errors import InputError, Warn
from memlore.git import git_output, worktrees_of
from memlore.index import queries
from memlore.index.queries import Row, Scope
from memlore.index.store_index import StoreIndex
from memlore.store.project import Store
from memlore.text.encoding import storable
from memlore.timeline.commits import Commit, commits_to

# Outside git, the search for files of the same name ends after this many folders.
_FOLDERS = 5000
_FOLDERS_BEFORE = r"(?:[A-Za-z]:)?[\w./\\@+~\[\]-]*$"
_LONGEST_PATH = 300


class Name(NamedTuple):
    """A path that the file has or had, from the project's top. `others` are the files whose last part is the same."""

    path: str
    others: frozenset[str]
    until: str = ""
    """The day on which it was renamed, if another file has that path now."""


class ProjectFile(NamedTuple):
    """A file with its names, the present one first, its commits, and the rows that hold one of those names."""

    names: list[Name]
    commits: list[Commit]
    rows: list[Row]
    roots: list[str]

    def is_at(self, path: str, day: str | None) -> bool:
        return any(path == name.path for name in self._names_on(day))

    def is_named_in(self, text: str, day: str | None) -> bool:
        """Whether `text` has one of its paths, or an end of one that fits no other file."""
        return any(self._means(name, written) for name in self._names_on(day) for written in _written(name, text))

    def _names_on(self, day: str | None) -> Iterator[Name]:
        return (name for name in self.names if not name.until or (day or "9") <= name.until)

    def _means(self, name: Name, written: str) -> bool:
        if written == name.path or any(written == f"{root}/{name.path}" for root in self.roots):
            return True
        end = "/" + re.sub(r"^(?:\.\.?/)+", "", written)
        is_only = end == f"/{name.path}" or not any(f"/{other}".endswith(end) for other in name.others)
        return f"/{name.path}".endswith(end) and is_only


def find_file(store: Store, index: StoreIndex, given: str | os.PathLike[str], warn: Warn) -> ProjectFile:
    """The file that `given` means: from the current folder, from the project's top, in full, or by its path's end."""
    if not isinstance(given, str | os.PathLike) or not (typed := storable(os.fspath(given)).strip()) or "\0" in typed:
        raise InputError("The file must be a path, such as src/app.py.")
    roots = worktrees_of(store.root, store.checkout)
    readings = _readings(store, roots, typed)
    if not readings or os.path.isdir(store.root / readings[0]):
        raise InputError(f"{typed} is a folder. Give a file.")
    rows = _rows_holding(index, readings[0])
    known = _namesakes(store, readings[0], rows)
    there = (path for path in readings if os.path.lexists(store.root / path))
    path = next(there, None) or next((each for each in readings if each in known or commits_to(store, each, warn)), "")
    path = path or _by_its_end(typed, readings[-1], known)
    commits = commits_to(store, path, warn)
    earlier = {old: day for old, day in _earlier_paths(store, commits) if old != path}
    for name in {PurePosixPath(old).name for old in earlier} - {PurePosixPath(path).name}:
        rows += (more := _rows_holding(index, name))
        known |= _namesakes(store, name, more)
    reused = {old: day for old, day in earlier.items() if os.path.lexists(store.root / old)}
    others = frozenset(known - {path} - (earlier.keys() - reused.keys()))
    names = [Name(each, others - {each}, reused.get(each, "")) for each in (path, *earlier)]
    return ProjectFile(names, commits, rows, [root.as_posix() for root in roots])


def _readings(store: Store, roots: Collection[Path], typed: str) -> list[str]:
    """The paths from the project's top that `typed` may mean. A file outside it keeps its full path."""
    path = Path(os.path.expanduser(typed))
    places = [Path(os.path.normpath(folder / path)) for folder in (Path.cwd(), store.root)]
    # Only the folders are resolved, since git knows a link by its own name.
    places = [Path(os.path.realpath(place.parent), place.name) for place in places]
    # A worktree may lie inside the main one.
    deepest = sorted(roots, key=lambda root: -len(root.parts))
    inside = [place.relative_to(root) for place in places for root in deepest if place.is_relative_to(root)]
    return [each.as_posix() for each in dict.fromkeys(inside or places[:1]) if each.name]


def _by_its_end(typed: str, path: str, known: Collection[str]) -> str:
    fitting = sorted(each for each in known if each.endswith(f"/{path}") and not os.path.isabs(typed))
    fitting = [each for each in fitting if not os.path.isabs(each)]
    if len(fitting) > 1:
        raise InputError(f"{typed} fits several files: {', '.join(fitting[:5])}. Give one of these.")
    return fitting[0] if fitting else path


def _rows_holding(index: StoreIndex, path: str) -> list[Row]:
    scope, name = Scope(index.view, everything=True), PurePosixPath(path).name
    return index.read(lambda connection: queries.rows_mentioning(connection, scope, name))


def _namesakes(store: Store, path: str, rows: Collection[Row]) -> set[str]:
    """The project's files, and those that sessions changed, whose last part is that of `path`."""
    name = PurePosixPath(path).name
    listed = git_output(store.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    present = _files_below(store.root) if listed is None else listed.split("\0")
    edited = (each for row in rows if row.kind == "action" for each in parse_edit(row.text))
    return {each for each in (*present, *edited) if each.rpartition("/")[2] == name and not os.path.isabs(each)}


def _files_below(root: Path) -> Iterator[str]:
    for folder, folders, names in islice(os.walk(root), _FOLDERS):
        folders[:] = [each for each in folders if not each.startswith(".") and each != "node_modules"]
        start = Path(folder).relative_to(root)
        yield from ((start / name).as_posix() for name in names)


def _earlier_paths(store: Store, commits: list[Commit]) -> Iterator[tuple[str, str]]:
    """Each path that the commits know the file by, with the last day on which it had it."""
    top = store.checkout.root if store.checkout else store.root
    for commit in reversed(commits):
        for change in commit.changes:
            for path in (change.new,) if change.status == "C" else (change.old, change.new):
                if (top / path).is_relative_to(store.root):
                    yield (top / path).relative_to(store.root).as_posix(), commit.day


def _written(name: Name, text: str) -> Iterator[str]:
    """Each path in `text` that ends in the last part of `name`."""
    last = PurePosixPath(name.path).name
    # A name such as `build` is also a word.
    is_word = last.isalpha() and last.islower()
    for found in re.finditer(rf"(?<![\w.-]){re.escape(last)}(?![\w/-]|\.\w)", text, re.ASCII):
        before = text[max(found.start() - _LONGEST_PATH, 0) : found.start()].replace("\\", "/")
        if not before.endswith("/"):
            yield from [last] if not is_word or before.endswith("`") else ()
            continue
        # The path's own folders may hold any character, such as a space.
        own = name.path.removesuffix(last) if before.endswith(name.path.removesuffix(last)) else ""
        rest = before.removesuffix(own)
        above = re.search(_FOLDERS_BEFORE, rest, re.ASCII)
        yield (above[0] if above else "").lstrip("[@") + own + last
