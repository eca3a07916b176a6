"""`backup`: the store's text files as a zip file in the data folder, and which of those files are kept."""

from __future__ import annotations

import json
import re
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.files.document import read_bytes
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.files.writing import naming_failures, swapped_in
from memlore.text.dates import now, today
from memlore.upkeep.holdings import data_files, project_files

BACKUPS = "backups"
MANIFEST = "manifest.json"
FORMAT = 1
FULL, BEFORE_RESTORE = "backup", "before-restore"

# Days and weeks that have a backup are counted, not those of the calendar: a project that rests keeps all it has.
KEPT_DAYS = 7
KEPT_WEEKS = 13
# So that a backup taken before a risky step outlives the next few of the same day.
_KEPT_LATEST = 5
_NAME = re.compile(rf"({FULL}|{BEFORE_RESTORE})-(\d{{4}}-\d\d-\d\d)T(\d\d)(\d\d)(\d\d)(?:-(\d{{1,6}}))?\.zip")
# Markdown shrinks nearly as much at this level as at the default, in half the time.
_COMPRESSION = 3


@dataclass(frozen=True)
class Backup:
    """A zip file in the data folder. `kind` is `backup`, or `before-restore` for what a restore overwrote."""

    name: str
    path: str
    kind: str
    time: str
    bytes: int


@dataclass(frozen=True)
class BackedUp:
    """The new backup, how many files it holds, and the names of the old ones that made room for it."""

    backup: Backup
    files: int
    removed: list[str]


def take_backup(store: Store, warn: Warn) -> BackedUp:
    with ExitStack() as capture:
        with store.lock():
            # Held until the backup is in place, so that `forget` either comes before it or finds it.
            capture.enter_context(store.capture_lock())
            curated = list(_contents(project_files(store, warn), warn))
        backup, files = write_backup(store, FULL, chain(curated, _contents(data_files(store), warn)))
        return BackedUp(backup, files, remove_expired(store))


def write_backup(store: Store, kind: str, members: Iterable[tuple[str, bytes]]) -> tuple[Backup, int]:
    """Write a zip file, and count its members. The caller holds the capture lock."""
    time, count = now(), 0
    stem = f"{kind}-{time[:19].replace(':', '')}"
    taken = [_order(backup)[1] for backup in list_backups(store) if backup.name.startswith(stem)]
    path = store.make_data_dir() / BACKUPS / (f"{stem}-{max(taken) + 1}.zip" if taken else f"{stem}.zip")
    manifest = {"format": FORMAT, "time": time, "layout": store.settings.layout, "checkout": checkout_key(store)}
    with swapped_in(path, "draft") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_member(MANIFEST, time), json.dumps(manifest))
        for name, data in members:
            archive.writestr(_member(name, time), data, zipfile.ZIP_DEFLATED, _COMPRESSION)
            count += 1
    return Backup(path.name, str(path), kind, time[:19], path.stat().st_size), count


def checkout_key(store: Store) -> str:
    """Tells a repository's worktrees apart, which share their backups."""
    return "main" if store.root == store.private_root else short_hash(str(store.root))


def list_backups(store: Store) -> list[Backup]:
    """The latest first. Those dated after today come last, since their clock was wrong."""
    found = [backup for path in (store.data_dir / BACKUPS).glob("*.zip") if (backup := _described(path))]
    day = today()
    return sorted(found, key=lambda backup: (backup.time[:10] <= day, _order(backup)), reverse=True)


def remove_expired(store: Store) -> list[str]:
    """Keep the latest few of each kind, and the last full one of each recent day and week."""
    past = [backup for backup in list_backups(store) if backup.time[:10] <= today()]
    full = [backup for backup in past if backup.kind == FULL]
    kept = {
        *full[:_KEPT_LATEST],
        *[backup for backup in past if backup.kind != FULL][:_KEPT_LATEST],
        *_last_of_each(full, str)[:KEPT_DAYS],
        *_last_of_each(full, week_of)[:KEPT_WEEKS],
    }
    expired = [backup for backup in past if backup not in kept]
    for backup in expired:
        with naming_failures(Path(backup.path)):
            Path(backup.path).unlink(missing_ok=True)
    return [backup.name for backup in expired]


def week_of(day: str) -> str:
    """The ISO week, such as `2026-W10`."""
    year, week, _ = date.fromisoformat(day).isocalendar()
    return f"{year}-W{week:02}"


def _last_of_each(latest_first: Sequence[Backup], period: Callable[[str], str]) -> list[Backup]:
    last: dict[str, Backup] = {}
    for backup in latest_first:
        last.setdefault(period(backup.time[:10]), backup)
    return list(last.values())


def _described(path: Path) -> Backup | None:
    if not (name := _NAME.fullmatch(path.name)):
        return None
    try:
        time = f"{date.fromisoformat(name[2])}T{name[3]}:{name[4]}:{name[5]}"
        return Backup(path.name, str(path), name[1], time, path.stat().st_size)
    except (ValueError, FileNotFoundError):
        return None


def _order(backup: Backup) -> tuple[str, int]:
    name = _NAME.fullmatch(backup.name)
    return backup.time, int(name[6]) if name and name[6] else 1


def _member(name: str, time: str) -> zipfile.ZipInfo:
    year, month, day, hour, minute, second = map(int, re.split("[-T:]", time[:19]))
    # These are all the years that the format has.
    member = zipfile.ZipInfo(name, (min(max(year, 1980), 2107), month, day, hour, minute, second))
    member.external_attr = (stat.S_IFREG | 0o600) << 16
    return member


def _contents(files: Mapping[str, Path], warn: Warn) -> Iterator[tuple[str, bytes]]:
    for name, path in files.items():
        try:
            if (data := read_bytes(path)) is not None:
                yield name, data
        except StorageError as error:
            warn(f"Not in the backup: {error}")
