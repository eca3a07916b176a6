"""The archive tier: old days, and a weekly snapshot of the curated files."""

from __future__ import annotations

import shutil
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from memlore.errors import StorageError
from memlore.files.document import Document, read_bytes, read_document
from memlore.files.layouts import DAILY, OLD_DAYS_FOLDER
from memlore.files.sources import Warn, memory_files
from memlore.files.store import Store
from memlore.files.writing import edit, naming_failures, swapped_in
from memlore.text.dates import find_date, today
from memlore.upkeep.backups import week_of
from memlore.upkeep.curated import curated_sources
from memlore.upkeep.holdings import project_files

SNAPSHOTS = "archive/snapshots"
RECENT_DAYS = 30
# ReMe's maximum for a day. One that is larger leaves the recent ones as soon as it is over.
MAX_DAY_BYTES = 20_000


def archive_days(store: Store, warn: Warn, *, dry_run: bool) -> list[str]:
    """Move old days to the archive, where they are still searched, and give their dates."""
    # Days that a layout keeps in the project stay there: they are other tools' too, and may be in git.
    day, folder = today(), store.data_dir / DAILY
    if dry_run:
        return [path.stem for path in _old_days(folder, day)]
    moved = []
    with store.capture_lock():
        for path in _old_days(folder, day):
            try:
                edit(store.data_dir / OLD_DAYS_FOLDER / path.name, partial(_joined, read_document(path)))
            except StorageError as error:
                warn(f"Not archived: {error}")
                continue
            with naming_failures(path):
                path.unlink()
            moved.append(path.stem)
    return moved


def take_snapshot(store: Store, warn: Warn, *, dry_run: bool) -> str | None:
    """Copy the curated files, unless this week has its snapshot. Gives the new folder."""
    folder = store.data_dir / SNAPSHOTS / week_of(today())
    if folder.exists():
        return None
    if dry_run:
        return str(folder)
    # A snapshot that was cut short must not pass for the week's.
    draft = store.make_data_dir() / SNAPSHOTS / "unfinished"
    with store.lock(), naming_failures(folder):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        curated = {source.path for source in curated_sources(store, warn)}
        for name, path in project_files(store, warn).items():
            if path in curated:
                _copy(path, draft / name, warn)
        draft.rename(folder)
    return str(folder)


def _old_days(folder: Path, day: str) -> list[Path]:
    first_recent = (date.fromisoformat(day) - timedelta(days=RECENT_DAYS)).isoformat()
    past = [path for path in memory_files(folder) if find_date(path.stem) == path.stem < day and not path.is_symlink()]
    return [path for path in past if path.stem < first_recent or path.stat().st_size > MAX_DAY_BYTES]


def _joined(day: Document, archived: Document) -> Document:
    """An import can bring further sessions of a day that is archived already."""
    if not archived.text.strip():
        return day
    body = day.lines[1:] if day.text.startswith("# ") else day.lines
    if "\n".join(body).strip() in archived.text:
        return archived
    return archived.splice(len(archived.lines), len(archived.lines), ["", "---", *body])


def _copy(path: Path, target: Path, warn: Warn) -> None:
    try:
        data = read_bytes(path) or b""
    except StorageError as error:
        warn(f"Not in the snapshot: {error}")
        return
    with swapped_in(target) as file:
        file.write(data)
