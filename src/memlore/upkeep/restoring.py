"""`restore`: put a backup's files back. It deletes none, and keeps what it overwrites."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memlore.errors import InputError, NotFoundError
from memlore.files.creation import keep_private_files_ignored
from memlore.files.document import read_bytes
from memlore.files.ignoring import keep_captured_text_ignored
from memlore.files.layouts import DAILY, LESSONS_FILE, OLD_DAYS_FOLDER, PROGRESS_FILE, SCRATCH_ARCHIVES
from memlore.files.sources import Warn, project_sources
from memlore.files.store import Store
from memlore.files.writing import create, swapped_in
from memlore.text.dates import day_named
from memlore.upkeep.backups import (
    BACKUPS,
    BEFORE_RESTORE,
    FULL,
    checkout_key,
    list_backups,
    remove_expired,
    write_backup,
)
from memlore.upkeep.holdings import WITHHELD, path_named
from memlore.upkeep.ownership import is_own
from memlore.upkeep.unpacking import Unpacked, checked, member_names

Choice = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Restored:
    """What `restore` did, or would do. `kept` is the zip file that holds what was `overwritten`."""

    dry_run: bool
    backup: str
    created: list[str]
    overwritten: list[str]
    unchanged: int
    kept: str | None


class _Change(NamedTuple):
    member: str
    name: str
    path: Path
    exists: bool


def restore(store: Store, warn: Warn, backup: str | None, file: str | None, day: str | None, dry_run: bool) -> Restored:
    """Restore all of a backup, one `file` or the summary of one `day`, by default from the latest that has it."""
    if file is not None and day is not None:
        raise InputError("Give a file or a day, not both.")
    wanted = f"the day {day}" if day else file
    choose = _chooser(store, file, day)
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(store.lock())
            stack.enter_context(store.capture_lock())
        path = _latest(store, choose, wanted) if backup is None else _named(store, backup)
        unpacked = stack.enter_context(checked(store, path))
        names = choose(list(unpacked.targets))
        if wanted is not None and not names:
            raise NotFoundError(f"{path} does not hold {wanted}. `memlore backup --list` shows the other backups.")
        _warn_of_origin(store, path, unpacked, warn)
        changes = [change for name in names if (change := _change(store, unpacked, name, exact=wanted is not None))]
        if wanted is None:
            changes = _in_step_with_lessons(_sparing_others_files(unpacked.store, changes))
        kept = None if dry_run else _apply(store, unpacked, changes)
    created = [store.shown(change.path) for change in changes if not change.exists]
    overwritten = [store.shown(change.path) for change in changes if change.exists]
    return Restored(dry_run, str(path), created, overwritten, len(names) - len(changes), kept)


def _chooser(store: Store, file: str | None, day: str | None) -> Choice:
    if day is not None:
        return lambda names: [name for name in names if name.endswith(f"/{day}.md") and _is_day(store, name)]
    if file is None:
        return list
    given = Path(file).expanduser()
    if given.is_absolute() or ".." in given.parts:
        given = given.parent.resolve() / given.name
    bases = (store.data_dir.resolve(), store.root, store.private_root)
    tail = next((given.relative_to(base) for base in bases if given.is_relative_to(base)), given).as_posix()

    def choose(names: Sequence[str]) -> list[str]:
        # `decisions.md` is the file of that name, and not its private twin or its archive, which lie deeper.
        fitting = [name for name in names if "/" in name and f"/{name}".endswith(f"/{tail}")]
        nearest = [name for name in fitting if name.count("/") == min(other.count("/") for other in fitting)]
        if len(nearest) > 1:
            raise InputError(f"{file!r} fits several files: {', '.join(nearest[:5])}. Give one of these names.")
        return nearest

    return choose


def _is_day(store: Store, name: str) -> bool:
    folder = name.partition("/")[2].rpartition("/")[0]
    return folder in (DAILY, OLD_DAYS_FOLDER, store.extras.days, store.extras.archive)


def _latest(store: Store, choose: Choice, wanted: str | None) -> Path:
    paths = [Path(backup.path) for backup in list_backups(store) if backup.kind == FULL]
    if not paths:
        raise NotFoundError("There is no backup yet. `memlore backup` takes one.")
    if path := next((path for path in paths if wanted is None or choose(member_names(path))), None):
        return path
    raise NotFoundError(f"No backup holds {wanted}. `memlore backup --list` shows them.")


def _named(store: Store, name: str) -> Path:
    day = day_named(name)
    for backup in list_backups(store):
        if name in (backup.name, backup.name.removesuffix(".zip")) or (backup.kind, backup.time[:10]) == (FULL, day):
            return Path(backup.path)
    if os.path.isfile(path := Path(name).expanduser().absolute()):
        return path
    which = f"from {day}" if day else repr(name)
    raise NotFoundError(f"There is no backup {which}. `memlore backup --list` shows them.")


def _warn_of_origin(store: Store, path: Path, unpacked: Unpacked, warn: Warn) -> None:
    if unpacked.checkout != checkout_key(store):
        warn(f"{path.name} was taken in another worktree, so its files in git are those of another branch.")
    if path.parent != store.data_dir / BACKUPS and path_named(store, WITHHELD).exists():
        warn(f"`forget` does not reach {path}. If it is older than something that you forgot, forget that again.")


def _change(store: Store, unpacked: Unpacked, member: str, *, exact: bool) -> _Change | None:
    name, path = member, unpacked.targets[member]
    if name == f"data/{DAILY}/{path.name}" and not path.exists():
        # A day that was archived since would otherwise be there twice.
        archived = f"data/{OLD_DAYS_FOLDER}/{path.name}"
        if (moved := path_named(store, archived)).exists():
            name, path = archived, moved
    current, saved = read_bytes(path), unpacked.archive.read(member)
    if current is None:
        return _Change(member, name, path, False)
    # What was forgotten stays forgotten, and what was only added to since has lost nothing.
    has_grown = name.startswith("data/") and not exact and current.startswith(saved)
    return None if current == saved or name == WITHHELD or has_grown else _Change(member, name, path, True)


def _sparing_others_files(store: Store, changes: Sequence[_Change]) -> list[_Change]:
    """A file that memlore only reads comes back if it is gone. Its copy may lack what `forget` left in the file."""
    others = {source.path.resolve() for source in project_sources(store, lambda _: None) if not is_own(store, source)}
    return [change for change in changes if change.path not in others]


def _in_step_with_lessons(changes: list[_Change]) -> list[_Change]:
    """Where the lessons stay as they are, the sessions that they came from need not be learned from again."""
    if any(change.name == f"data/{LESSONS_FILE}" for change in changes):
        return changes
    return [change for change in changes if change.name != f"data/{PROGRESS_FILE}" or not change.exists]


def _apply(store: Store, unpacked: Unpacked, changes: Sequence[_Change]) -> str | None:
    kept = None
    if overwritten := [change for change in changes if change.exists]:
        members = ((change.name, read_bytes(change.path) or b"") for change in overwritten)
        kept = write_backup(store, BEFORE_RESTORE, members)[0].path
    if any(change.name.startswith("private/") for change in changes):
        keep_private_files_ignored(store)
        keep_captured_text_ignored(unpacked.store)
    if any(change.name.startswith(f"private/{SCRATCH_ARCHIVES}/") for change in changes):
        create(store.confined(store.private_root / SCRATCH_ARCHIVES) / ".gitignore", "*\n")
    for change in changes:
        with swapped_in(change.path) as file:
            file.write(unpacked.archive.read(change.member))
    remove_expired(store)
    return kept
