"""Git's merge driver for memory files: how it is registered, and what it does when git calls it."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

from memlore.errors import StorageError, as_storage_error
from memlore.git import Checkout, git_output
from memlore.layouts.agent_studio import merge_record_lists
from memlore.layouts.roles import STORE_FOLDER
from memlore.markdown.merge import CONFLICT_START, merge_lines
from memlore.store.gitignore import add_patterns, literal_pattern
from memlore.store.project import Store
from memlore.store.tombstones import without_returned
from memlore.text.document import Document, read_document

_ATTRIBUTE = "merge=memlore"
_SETTING = "merge.memlore.driver"
# Git takes a driver that cannot start for a conflict, so the command must also work once memlore is uninstalled.
# -P keeps the project's own modules off Python's path.
_COMMAND = (
    "if {python} -P -c 'import memlore.errors' 2>/dev/null; "
    "then {python} -P -m memlore merge-driver -- %O %A %B %P; "
    "elif command -v memlore >/dev/null; then memlore merge-driver -- %O %A %B %P; "
    "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
)


def register_driver(store: Store) -> None:
    """Make git merge the store's files with memlore.

    A clone gets the attributes but not the command, and merges line by line until `init` is run there.
    """
    if (checkout := store.checkout) is None:
        return
    add_patterns(store.confined(store.root / STORE_FOLDER) / ".gitattributes", f"*.md {_ATTRIBUTE}")
    if patterns := _outside_patterns(store, checkout):
        add_patterns(checkout.git_folder / "info/attributes", *(f"{pattern} {_ATTRIBUTE}" for pattern in patterns))
    _set_command(store, checkout)


def refresh_driver(store: Store) -> None:
    """Point a driver that is registered at the memlore that is running, as after an upgrade."""
    if store.checkout and git_output(store.root, "config", "--local", _SETTING):
        _set_command(store, store.checkout)


def _set_command(store: Store, checkout: Checkout) -> None:
    command = _COMMAND.format(python=shlex.quote(sys.executable).replace("%", "%%"))
    config = checkout.git_folder / "config"
    setting = ("config", "--file", str(config), _SETTING)
    is_due = shutil.which("git") and git_output(store.root, *setting) != f"{command}\n"
    if is_due and git_output(store.root, *setting, command) is None:
        raise StorageError(f"{config} cannot be written, so git merges memory files line by line.")


def merge_files(base: Path, ours: Path, theirs: Path, name: Path) -> bool:
    """Merge into `ours`, and say whether that went without a conflict. `name` is the file's path in the repository."""
    try:
        versions = [read_document(path) for path in (base, ours, theirs)]
    except StorageError:
        return _merge_by_line(base, ours, theirs)
    # Git marks the conflicts of several common ancestors in the base that it makes of them.
    if any(line.startswith(CONFLICT_START[:-1]) for version in versions for line in version.lines):
        return _merge_by_line(base, ours, theirs)
    if name.suffix == ".json":
        lines, is_clean = merge_record_lists(versions), True
    else:
        lines, is_clean, numbers = merge_lines(*(version.lines for version in versions))
        for (kind, old), new in numbers.items():
            print(f"memlore: in {name}, both sides have {kind} {old}. The one merged in is now {new}.", file=sys.stderr)
    if lines is None:
        return _merge_by_line(base, ours, theirs)
    merged = _with_lines(_format_source(*versions), lines)
    with as_storage_error(ours):
        ours.write_bytes(without_returned(merged, name).encode())
    return is_clean


def _merge_by_line(base: Path, ours: Path, theirs: Path) -> bool:
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    return subprocess.run(["git", "merge-file", *labels, "--", ours, base, theirs], check=False).returncode == 0


def _format_source(base: Document, ours: Document, theirs: Document) -> Document:
    """The version whose encoding and line ends the result has: ours, unless only they changed them."""
    old, our, their = ((each.encoding, each.mark, "\r\n" in each.raw) for each in (base, ours, theirs))
    return theirs if not ours.raw or (base.raw and our == old != their) else ours


def _with_lines(document: Document, lines: Sequence[str]) -> Document:
    """`document` changed to have `lines`. Those that it has already keep their bytes."""
    old, newline = document.lines, document.newline
    ends: dict[str, deque[str]] = defaultdict(deque)
    for line, raw in zip(old, document.raw_lines, strict=True):
        ends[line].append(raw[len(line) :] or newline)
    text = "".join(line + (ends[line].popleft() if ends[line] else newline) for line in lines)
    is_open = old and old[-1:] == lines[-1:] and not document.raw.endswith(("\n", "\r"))
    return document._replace(raw=text.rstrip("\r\n") if is_open else text)


def _outside_patterns(store: Store, checkout: Checkout) -> list[str]:
    """The layout's files that `.memory/.gitattributes` has no say over."""
    top = store.root.relative_to(checkout.root)
    paths = [*(place.path for place in store.layout.values() if place.in_git), f"{store.extras.archive}/"]
    outside = (path for path in dict.fromkeys(paths) if not path.startswith(f"{STORE_FOLDER}/"))
    return [
        f"/{_attribute_pattern((top / path).as_posix())}" + ("/**/*.md" if path.endswith("/") else "")
        for path in outside
    ]


def _attribute_pattern(path: str) -> str:
    # A space would end the pattern, and cannot be escaped.
    return "".join("?" if each.isspace() else each for each in literal_pattern(path))
