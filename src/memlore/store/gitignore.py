"""Keep private files and captured text out of git.

Captured text goes into a project only where git ignores it and does not track it. `init` writes the ignore rules.
Whoever writes captured text checks them first, and otherwise keeps the text in the data folder.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError, as_storage_error
from memlore.git import git_output
from memlore.layouts.roles import DAY_NAME, SCRATCH_ARCHIVES, STORE_FOLDER
from memlore.store.project import Store
from memlore.store.tracked_files import index_may_list
from memlore.store.writes import edit
from memlore.system import make_private_folder
from memlore.text.document import Document, read_document

# A hook waits for this answer, and git gives it in milliseconds.
_GIT_SECONDS = 1.0

_IGNORED = ("/user.md", "/scratch.md", "/people/", "/private/", "/.lock", "/.trust", ".*.tmp")


class _Rule(NamedTuple):
    """A line of an ignore file."""

    file: Path
    pattern: str


def keep_private_files_ignored(store: Store) -> None:
    """Make sure that git ignores the store's private files. Call it before writing one."""
    for root in {store.root, store.private_root}:
        add_patterns(store.confined(root / STORE_FOLDER) / ".gitignore", *_IGNORED)
    # `compact` writes this file where there is none, but a clone may bring one that ignores nothing.
    archives = store.private_root / SCRATCH_ARCHIVES / ".gitignore"
    if os.path.realpath(archives) == str(archives) and archives.is_file():
        add_patterns(archives, "*")


def keep_captured_text_ignored(store: Store) -> None:
    """Make git ignore what the layout keeps of captured text in the project."""
    extras = store.extras
    # Whoever commits their daily notes expects git to show the next one.
    if extras.days and not _tracks_days(store):
        _add(_Rule(store.private_root / extras.days / ".gitignore", DAY_NAME))
    if extras.tool_cache and _has_no_link(folder := store.private_root / extras.tool_cache):
        with as_storage_error(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            make_private_folder(folder)
        _add(_Rule(folder / ".gitignore", "*"))
    if extras.state:
        # An ignore rule does nothing to a file that git tracks already, so it is always safe to add.
        _add(_state_rules(store)[0])


def writable_day(store: Store, day: str) -> Path | None:
    """The project's file for a day, if captured text may go there."""
    path = store.private_root / store.extras.days / f"{day}.md"
    allowed = _is_in_force(_Rule(path.with_name(".gitignore"), DAY_NAME))
    return path if allowed and not _escapes_rule(store, path) and _can_edit(path) else None


def writable_cache(store: Store) -> Path | None:
    """The project's folder for tool output, if captured text may go there."""
    folder = store.private_root / store.extras.tool_cache
    return folder if _is_in_force(_Rule(folder / ".gitignore", "*")) and os.access(folder, os.W_OK) else None


def writable_state(store: Store) -> Path | None:
    """The project's file for the session's state, if captured text may go there."""
    path = store.private_root / store.extras.state
    allowed = any(map(_is_in_force, _state_rules(store)))
    return path if allowed and not _escapes_rule(store, path) and _can_edit(path) else None


def add_patterns(file: Path, *patterns: str) -> None:
    """Add to a file the patterns that it lacks."""
    if file.is_symlink():
        raise StorageError(f"{file} is a link, which neither git nor memlore follows. Remove it and try again.")

    def complete(document: Document) -> Document:
        end, present = len(document.lines), _patterns_in_force(document)
        return document.splice(end, end, [pattern for pattern in patterns if pattern not in present])

    edit(file, complete)


def literal_pattern(path: str) -> str:
    """A pattern in which no character of `path` is a wildcard."""
    return "".join(f"\\{character}" if character in "\\*?[" else character for character in path)


def _state_rules(store: Store) -> list[_Rule]:
    """The rules that would ignore the state file. Git's own folder comes first, as `.gitignore` is the user's."""
    beside = _Rule(store.private_root / ".gitignore", f"/{store.extras.state}")
    if store.checkout is None:
        return [beside]
    place = (store.root / store.extras.state).relative_to(store.checkout.root).as_posix()
    return [_Rule(store.checkout.git_folder.resolve() / "info/exclude", f"/{literal_pattern(place)}"), beside]


def _add(rule: _Rule) -> None:
    if _has_no_link(rule.file):
        add_patterns(rule.file, rule.pattern)


def _is_in_force(rule: _Rule) -> bool:
    with suppress(StorageError):
        return _has_no_link(rule.file) and rule.pattern in _patterns_in_force(read_document(rule.file))
    return False


def _escapes_rule(store: Store, path: Path) -> bool:
    """Whether git would share `path` despite its ignore rule: it is tracked, or a `!` line takes the rule back."""
    if (checkout := store.checkout) is None:
        return False
    name = path.relative_to(checkout.main)
    ignore_files = (checkout.main / folder / ".gitignore" for folder in name.parents)
    if not index_may_list(checkout.git_folder, [name.as_posix()]) and not any(map(_may_take_back, ignore_files)):
        return False
    return not git_output(path.parent, "check-ignore", "--", path.name, timeout=_GIT_SECONDS)


def _may_take_back(ignore_file: Path) -> bool:
    with suppress(StorageError):
        return any(line.startswith("!") for line in read_document(ignore_file).lines)
    return True


def _tracks_days(store: Store) -> bool:
    if store.checkout is None:
        return False
    days = f"{store.extras.days}/{DAY_NAME}"
    return bool(git_output(store.private_root, "ls-files", "--", days, timeout=_GIT_SECONDS))


def _has_no_link(path: Path) -> bool:
    """Whether no part of `path` is a link. Even one within the project could lead to a file that git tracks."""
    return os.path.realpath(path) == str(path)


def _can_edit(path: Path) -> bool:
    with suppress(StorageError):
        if _has_no_link(path) and os.access(path.parent, os.W_OK):
            read_document(path)
            return not path.exists() or os.access(path, os.W_OK)
    return False


def _patterns_in_force(ignore_file: Document) -> list[str]:
    """The lines that no later `!` line can take back."""
    lines = ignore_file.lines
    return lines[max((number + 1 for number, line in enumerate(lines) if line.startswith("!")), default=0) :]
