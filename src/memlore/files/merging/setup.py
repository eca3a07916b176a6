"""Tell git which files the merge driver is for, and how to start it."""

from __future__ import annotations

import shlex
import shutil
import sys

from memlore.errors import StorageError
from memlore.files.checkout import Checkout
from memlore.files.git import git_output
from memlore.files.git_patterns import add_patterns, literal_pattern
from memlore.files.layouts import STORE_FOLDER
from memlore.files.store import Store

_ATTRIBUTE = "merge=memlore"
_SETTING = "merge.memlore.driver"
# Git takes a driver that cannot start for a conflict, so the command outlasts memlore. -P keeps the project's own
# modules off Python's path.
_COMMAND = (
    "if {python} -P -c 'import memlore.files.merging.driver' 2>/dev/null; "
    "then {python} -P -m memlore merge-driver -- %O %A %B %P; "
    "elif command -v memlore >/dev/null; then memlore merge-driver -- %O %A %B %P; "
    "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
)


def register_driver(store: Store) -> None:
    """A clone gets the attributes but not the command, and merges line by line until `init` is run there."""
    if (checkout := store.checkout) is None:
        return
    add_patterns(store.confined(store.root / STORE_FOLDER) / ".gitattributes", f"*.md {_ATTRIBUTE}")
    if patterns := _outside_patterns(store, checkout):
        add_patterns(checkout.git_folder / "info/attributes", *(f"{pattern} {_ATTRIBUTE}" for pattern in patterns))
    command = _COMMAND.format(python=shlex.quote(sys.executable).replace("%", "%%"))
    config = checkout.git_folder / "config"
    setting = ("config", "--file", str(config), _SETTING)
    is_due = shutil.which("git") and git_output(store.root, *setting) != f"{command}\n"
    if is_due and git_output(store.root, *setting, command) is None:
        raise StorageError(f"{config} cannot be written, so git merges memory files line by line.")


def _outside_patterns(store: Store, checkout: Checkout) -> list[str]:
    """The layout's files that `.memory/.gitattributes` has no say over."""
    top = store.root.relative_to(checkout.root)
    paths = [*(place.path for place in store.layout.values() if place.in_git), f"{store.extras.archive}/"]
    outside = (path for path in dict.fromkeys(paths) if not path.startswith(f"{STORE_FOLDER}/"))
    return [f"/{_literal((top / path).as_posix())}" + ("/**/*.md" if path.endswith("/") else "") for path in outside]


def _literal(path: str) -> str:
    # A space would end the pattern, and cannot be escaped.
    return "".join("?" if each.isspace() else each for each in literal_pattern(path))
