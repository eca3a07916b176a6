"""`restore`: check all of a backup, then put its files back. It deletes none, and keeps what it overwrites."""

from __future__ import annotations

import json
import os
import stat
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memlore.entry import ARCHIVE, DAILY, Entry, Source
from memlore.errors import InputError, NotFoundError, StorageError, Warn
from memlore.layouts.registry import LAYOUTS
from memlore.layouts.roles import LESSONS_FILE, OLD_DAYS_FOLDER, PROGRESS_FILE, SCRATCH_ARCHIVES
from memlore.maintenance.backup import (
    BACKUPS,
    BEFORE_RESTORE,
    BLOCKLIST_MEMBER,
    FORMAT,
    FULL,
    MANIFEST,
    ZIP_ERRORS,
    checkout_key,
    data_member_name,
    list_backups,
    path_named,
    remove_expired,
    write_backup,
)
from memlore.markdown.edits import lines_of
from memlore.store.gitignore import keep_captured_text_ignored, keep_private_files_ignored
from memlore.store.project import Store
from memlore.store.reader import archived_entries, parse
from memlore.store.record_edits import without_lines_and_dividers
from memlore.store.sources import is_editable, project_sources
from memlore.store.writes import atomic_write, create
from memlore.text.dates import day_named
from memlore.text.document import MAX_FILE_BYTES, decode, read_bytes, read_document

# Conversations shrink to about a quarter, and a file of one repeated byte to a thousandth.
_MAX_RATIO = 100
_MAX_MEMBERS = 500_000
_CHUNK = 1 << 20

_Choice = Callable[[Sequence[str]], list[str]]


class _OpenBackup(NamedTuple):
    """A sound backup. `targets` says where each member belongs, and `checkout` in which worktree it was taken.

    `store` has the layout of that time.
    """

    archive: zipfile.ZipFile
    targets: dict[str, Path]
    checkout: str
    store: Store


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
    data: bytes | None = None
    """What is written in place of the member."""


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
        opened = stack.enter_context(_open_checked(store, path))
        names = choose(list(opened.targets))
        if wanted is not None and not names:
            raise NotFoundError(f"{path} does not hold {wanted}. `memlore backup --list` shows the other backups.")
        _warn_of_origin(store, path, opened, warn)
        changes = [change for name in names if (change := _change(store, opened, name, exact=wanted is not None))]
        if wanted is None:
            changes = _without_older_progress(_without_read_only_files(opened.store, changes))
        unchanged = len(names) - len(changes)
        changes += _archive_changes(opened, names, changes, warn)
        kept = None if dry_run else _apply(store, opened, changes)
    created = [store.shown(change.path) for change in changes if not change.exists]
    overwritten = [store.shown(change.path) for change in changes if change.exists]
    return Restored(dry_run, str(path), created, overwritten, unchanged, kept)


def _chooser(store: Store, file: str | None, day: str | None) -> _Choice:
    """A function that picks, from the names in a backup, those that `file` or `day` asks for."""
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


def _latest(store: Store, choose: _Choice, wanted: str | None) -> Path:
    paths = [Path(backup.path) for backup in list_backups(store) if backup.kind == FULL]
    if not paths:
        raise NotFoundError("There is no backup yet. `memlore backup` takes one.")
    if path := next((path for path in paths if wanted is None or choose(_member_names(path))), None):
        return path
    raise NotFoundError(f"No backup holds {wanted}. `memlore backup --list` shows them.")


def _member_names(path: Path) -> list[str]:
    """The names in a backup, unchecked. One that cannot be opened has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except ZIP_ERRORS:
        return []


def _named(store: Store, name: str) -> Path:
    day = day_named(name)
    for backup in list_backups(store):
        if name in (backup.name, backup.name.removesuffix(".zip")) or (backup.kind, backup.time[:10]) == (FULL, day):
            return Path(backup.path)
    if os.path.isfile(path := Path(name).expanduser().absolute()):
        return path
    which = f"from {day}" if day else repr(name)
    raise NotFoundError(f"There is no backup {which}. `memlore backup --list` shows them.")


@contextmanager
def _open_checked(store: Store, path: Path) -> Iterator[_OpenBackup]:
    """Open a backup once its sizes, names and checksums have all passed. Raises `StorageError` if one does not."""
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path))
            _check_sizes(archive, path.stat().st_size)
            layout, checkout = _manifest(archive)
            then = store._replace(settings=store.settings._replace(layout=layout))
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            targets = {name: path_named(then, name) for name in names if name != MANIFEST}
            if len(set(targets.values())) < len(names) - 1:
                raise StorageError("It holds a file twice.")
            _check_contents(archive)
        except (StorageError, *ZIP_ERRORS) as error:
            cause = str(error) if isinstance(error, StorageError) else f"It is damaged ({error})."
            advice = "Nothing was changed. `memlore backup --list` shows the others."
            raise StorageError(f"{path} cannot be restored. {cause} {advice}") from error
        yield _OpenBackup(archive, targets, checkout, then)


def _check_sizes(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    total = sum(member.file_size for member in members)
    if len(members) > _MAX_MEMBERS or total > max(MAX_FILE_BYTES, _MAX_RATIO * size):
        raise StorageError("It would unpack to far more than a store of its size holds.")
    for member in members:
        if member.file_size > MAX_FILE_BYTES:
            raise StorageError(f"{member.filename!r} is larger than {MAX_FILE_BYTES >> 20} MB.")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise StorageError(f"{member.filename!r} is a link or a device.")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise StorageError(f"{member.filename!r} is encrypted, or packed in a way that memlore does not use.")


def _manifest(archive: zipfile.ZipFile) -> tuple[str, str]:
    if MANIFEST not in archive.namelist():
        raise StorageError(f"It has no {MANIFEST}, so it is no backup of memlore's.")
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(_CHUNK))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT or str(manifest.get("layout")) not in LAYOUTS:
        raise StorageError("It has a format or a layout that this memlore does not know. Upgrade memlore.")
    return str(manifest["layout"]), str(manifest.get("checkout"))


def _check_contents(archive: zipfile.ZipFile) -> None:
    # Reading a member to its end checks its CRC, and stops at the size that it declares.
    for member in archive.infolist():
        with archive.open(member) as file:
            while file.read(_CHUNK):
                pass


def _warn_of_origin(store: Store, path: Path, opened: _OpenBackup, warn: Warn) -> None:
    if opened.checkout != checkout_key(store):
        warn(f"{path.name} was taken in another worktree, so its files in git are those of another branch.")
    if path.parent != store.data_dir / BACKUPS and path_named(store, BLOCKLIST_MEMBER).exists():
        warn(f"`forget` does not reach {path}. If it is older than something that you forgot, forget that again.")


def _change(store: Store, opened: _OpenBackup, member: str, *, exact: bool) -> _Change | None:
    """What restoring one member would change, or None. With `exact`, a file that has only grown is restored too."""
    name, path = member, opened.targets[member]
    if name == f"data/{DAILY}/{path.name}" and not path.exists():
        # A day that was archived since would otherwise be there twice.
        archived = f"data/{OLD_DAYS_FOLDER}/{path.name}"
        if (moved := path_named(store, archived)).exists():
            name, path = archived, moved
    current, saved = read_bytes(path), opened.archive.read(member)
    if current is None:
        return _Change(member, name, path, False)
    # What was forgotten stays forgotten, and what was only added to since has lost nothing.
    has_grown = name.startswith("data/") and not exact and current.startswith(saved)
    return None if current == saved or name == BLOCKLIST_MEMBER or has_grown else _Change(member, name, path, True)


def _without_read_only_files(store: Store, changes: Sequence[_Change]) -> list[_Change]:
    """Leave alone the files that memlore only reads. Their copies may lack what `forget` left in them."""
    others = {
        source.path.resolve() for source in project_sources(store, lambda _: None) if not is_editable(store, source)
    }
    return [change for change in changes if change.path not in others]


def _without_older_progress(changes: list[_Change]) -> list[_Change]:
    """Leave the record of learning alone unless the lessons change, so that no session is learned from twice."""
    if any(change.name == f"data/{LESSONS_FILE}" for change in changes):
        return changes
    return [change for change in changes if change.name != f"data/{PROGRESS_FILE}" or not change.exists]


def _archive_changes(
    opened: _OpenBackup, names: Sequence[str], changes: Sequence[_Change], warn: Warn
) -> list[_Change]:
    """The changes that take out of the archives what was replaced since the backup, and holds again with `names`."""
    store = opened.store
    places = {store.path_of(role, private=private) for role in store.layout for private in (False, True)}
    holding = {
        (name.startswith("private/"), entry.text, entry.date)
        for name in names
        if not places.isdisjoint((opened.targets[name], *opened.targets[name].parents))
        for entry in _entries_in(opened, name)
        if not entry.noted("replaced")
    }
    undone: dict[Source, list[Entry]] = {}
    for source, entry in archived_entries(store, warn) if holding else ():
        if (source.scope == "private", entry.text, entry.date) in holding:
            undone.setdefault(source, []).append(entry)
    found = []
    for source, entries in undone.items():
        is_private = source.scope == "private"
        name = data_member_name(store, source.path) if is_private else f"project/{store.shown(source.path)}"
        # A fact may have been replaced, and have come back, before the backup.
        earlier = {(entry.text, entry.provenance) for entry in _entries_in(opened, name)}
        gone = lines_of(entry for entry in entries if (entry.text, entry.provenance) not in earlier)
        if gone and all(change.name != name for change in changes):
            rest = without_lines_and_dividers(read_document(source.path), gone)
            found.append(_Change(name, name, path_named(store, name), True, rest.encode()))
    return found


def _entries_in(opened: _OpenBackup, name: str) -> list[Entry]:
    """The entries of a member. One that is missing or cannot be read has none."""
    with suppress(KeyError, StorageError):
        return parse(decode(opened.archive.read(name), Path(name)), Source(Path(name), ARCHIVE, "fact", "private"))
    return []


def _apply(store: Store, opened: _OpenBackup, changes: Sequence[_Change]) -> str | None:
    """Write the changes. Returns the path of the zip file that keeps what they overwrote, if anything."""
    kept = None
    if overwritten := [change for change in changes if change.exists]:
        members = ((change.name, read_bytes(change.path) or b"") for change in overwritten)
        kept = write_backup(store, BEFORE_RESTORE, members)[0].path
    if any(change.name.startswith("private/") for change in changes):
        keep_private_files_ignored(store)
        keep_captured_text_ignored(opened.store)
    if any(change.name.startswith(f"private/{SCRATCH_ARCHIVES}/") for change in changes):
        create(store.confined(store.private_root / SCRATCH_ARCHIVES) / ".gitignore", "*\n")
    for change in changes:
        with atomic_write(change.path) as file:
            file.write(opened.archive.read(change.member) if change.data is None else change.data)
    remove_expired(store)
    return kept
