"""`maintain`: the daily chores. Each is safe to repeat, and one that fails does not stop the others."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from memlore.errors import MemloreError
from memlore.files.logs import log_fault
from memlore.files.marks import RECALLED, add_marks, recalled_ids
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.files.tool_cache import KEPT_SECONDS, cache_folders, expire_outputs
from memlore.files.writing import naming_failures
from memlore.semantic.models import unknown_models
from memlore.system import take_lock
from memlore.text.dates import today
from memlore.upkeep.archiving import archive_days, take_snapshot
from memlore.upkeep.backups import BACKUPS, FULL, list_backups, take_backup
from memlore.upkeep.pointers import keep_pointers
from memlore.upkeep.promoting import Promotion, promote_recurring
from memlore.upkeep.schedule import set_stamp
from memlore.upkeep.sizes import keep_sizes, oversized

T = TypeVar("T")


@dataclass(frozen=True)
class Maintenance:
    """What `maintain` did, or would do. With `busy`, another process was at it already, and this one did nothing.

    `backup` and `snapshot` are None when today or this week has one. `moved` counts, by file, the entries that went
    to the archive for its size, and `oversized` names the files that are still too large.
    """

    dry_run: bool
    busy: bool = False
    backup: str | None = None
    snapshot: str | None = None
    expired_outputs: int = 0
    expired_sessions: int = 0
    archived_days: list[str] = field(default_factory=list)
    promoted: list[Promotion] = field(default_factory=list)
    moved: dict[str, int] = field(default_factory=dict)
    oversized: list[str] = field(default_factory=list)
    pointers_changed: bool = False
    index_compacted: bool = False
    removed_models: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class OtherChores(NamedTuple):
    """The chores that belong to capture and to the index, which the caller has."""

    expire_sessions: Callable[[], int]
    compact_index: Callable[[], bool]


def maintain(store: Store, others: OtherChores, warn: Warn, *, dry_run: bool) -> Maintenance:
    with ExitStack() as stack:
        if not dry_run:
            with naming_failures(store.data_dir):
                lock = take_lock(store.make_data_dir() / ".maintain.lock")
            if lock is None:
                return Maintenance(dry_run, busy=True)
            stack.callback(os.close, lock)
            set_stamp(store)
        return _run(store, others, warn, dry_run)


def _run(store: Store, others: OtherChores, warn: Warn, dry_run: bool) -> Maintenance:
    faults: list[str] = []

    def step(what: str, work: Callable[[], T], otherwise: T) -> T:
        try:
            return work()
        except (MemloreError, OSError) as error:
            faults.append(f"maintain could not {what}: {error}")
            if not dry_run:
                with suppress(MemloreError, OSError):
                    log_fault(store.home, str(store.root), faults[-1])
            return otherwise

    if not dry_run:
        # The log of injections is cut as it grows, and what it shows to have been recalled must outlast that.
        step("note what was recalled", lambda: add_marks(store, RECALLED, recalled_ids(store)), None)
    # In this order: the copies come before any change, and an abandoned turn's findings before the promotions.
    return Maintenance(
        dry_run,
        backup=step("take the backup", lambda: _daily_backup(store, warn, dry_run), None),
        snapshot=step("take the snapshot", lambda: take_snapshot(store, warn, dry_run=dry_run), None),
        expired_outputs=step("expire the tool cache", lambda: _expire_outputs(store, dry_run), 0),
        expired_sessions=step("close old sessions", others.expire_sessions, 0),
        archived_days=step("archive old days", lambda: archive_days(store, warn, dry_run=dry_run), []),
        promoted=step("promote findings", lambda: promote_recurring(store, warn, dry_run=dry_run), []),
        moved=step("keep the sizes", lambda: keep_sizes(store, warn, dry_run=dry_run), {}),
        oversized=step("measure the files", lambda: oversized(store), []),
        pointers_changed=step("keep the pointers", lambda: keep_pointers(store, warn, dry_run=dry_run), False),
        index_compacted=not dry_run and step("compact the index", others.compact_index, False),
        removed_models=step("remove unknown models", lambda: _remove_models(store, dry_run), []),
        faults=faults,
    )


def _daily_backup(store: Store, warn: Warn, dry_run: bool) -> str | None:
    if any((backup.kind, backup.time[:10]) == (FULL, today()) for backup in list_backups(store)):
        return None
    return str(store.data_dir / BACKUPS) if dry_run else take_backup(store, warn).backup.path


def _remove_models(store: Store, dry_run: bool) -> list[str]:
    paths = unknown_models(store.user_settings().models)
    folders = [path.name for path in paths if path.is_dir()]
    for path in () if dry_run else paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    return folders


def _expire_outputs(store: Store, dry_run: bool) -> int:
    if not dry_run:
        return expire_outputs(store)
    outputs = (path for folder in cache_folders(store) for path in folder.glob("*.txt"))
    return sum(path.stat().st_mtime < time.time() - KEPT_SECONDS for path in outputs)
