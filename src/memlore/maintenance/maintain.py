"""`maintain`: the daily chores. Each is safe to repeat, and one that fails does not stop the others."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from memlore.capture.recorder import Recorder, lazy_turn_recorder
from memlore.capture.session_cursor import CURSOR_FILE, RUNNING_FILE
from memlore.context.already_injected import SCOPES
from memlore.context.session_log import SESSION_LOG
from memlore.embeddings.client import wake
from memlore.embeddings.models import model_is_ready, obsolete_models
from memlore.errors import MemloreError, Warn, as_storage_error
from memlore.facts.promotion import Promotion, promote_recurring, withdraw_rejected_copies
from memlore.index.catalog import compact_catalog
from memlore.index.store_index import StoreIndex
from memlore.lessons.runbook import count_sessions
from memlore.maintenance.archive import archive_days, archive_oversized, oversized
from memlore.maintenance.backup import BACKUPS, FULL, list_backups, take_backup, take_snapshot
from memlore.maintenance.pointers import update_pointers
from memlore.maintenance.schedule import set_stamp
from memlore.store.blocklist import read_blocklist
from memlore.store.logs import log_fault
from memlore.store.marks import RECALLED, add_marks, recalled_ids
from memlore.store.merge_driver import refresh_driver
from memlore.store.project import Store
from memlore.store.state_folder import STATES
from memlore.store.tombstones import remove_returned
from memlore.store.tool_cache import KEPT_SECONDS, cache_folders, expire_outputs
from memlore.store.working_state import STATE_FILE, read_state_file
from memlore.system import remove_file, take_lock
from memlore.text.dates import today

_T = TypeVar("_T")

# A session that is resumed later than this is only given some of its memory a second time.
_IDLE_SECONDS = 14 * 24 * 3600
# The starts of the names of the files in which hooks note what a session was given.
_INJECTION_FILES = ("given", "owed", "scope-", SESSION_LOG)
# A closed session's cursor file gets this time, so that it is not read again every day.
_EXPIRED = 0
# A few seconds of embedding. A larger backlog is left to the worker, which gives way to queries.
_MOST_EMBEDDED = 200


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


def maintain(store: Store, index: StoreIndex, warn: Warn, *, dry_run: bool) -> Maintenance:
    """Run the daily chores, unless another process is doing so."""
    with ExitStack() as stack:
        if not dry_run:
            with as_storage_error(store.data_dir):
                lock = take_lock(store.make_data_dir() / ".maintain.lock")
            if lock is None:
                return Maintenance(dry_run, busy=True)
            stack.callback(os.close, lock)
            set_stamp(store)
        return _run(store, index, warn, dry_run)


def _run(store: Store, index: StoreIndex, warn: Warn, dry_run: bool) -> Maintenance:
    faults: list[str] = []

    def step(what: str, work: Callable[[], _T], otherwise: _T) -> _T:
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
        step("update the merge driver", lambda: refresh_driver(store), None)
        # Before the backup, which must not keep it.
        step("remove what a merge brought back", lambda: remove_returned(store), None)
        step("withdraw rejected fixes", lambda: _withdraw_rejected(store, warn), None)
        step("clear old notes of hooks", lambda: _expire_scopes(store), None)
    # In this order: the copies come before any change, and an abandoned turn's findings before the promotions.
    return Maintenance(
        dry_run,
        backup=step("take the backup", lambda: _daily_backup(store, warn, dry_run), None),
        snapshot=step("take the snapshot", lambda: take_snapshot(store, warn, dry_run=dry_run), None),
        expired_outputs=step("expire the tool cache", lambda: _expire_outputs(store, dry_run), 0),
        expired_sessions=step("close old sessions", lambda: _expire_sessions(store, warn, dry_run=dry_run), 0),
        archived_days=step("archive old days", lambda: archive_days(store, warn, dry_run=dry_run), []),
        promoted=step("promote findings", lambda: promote_recurring(store, warn, dry_run=dry_run), []),
        moved=step("keep the sizes", lambda: archive_oversized(store, warn, dry_run=dry_run), {}),
        oversized=step("measure the files", lambda: oversized(store), []),
        pointers_changed=step("keep the pointers", lambda: update_pointers(store, warn, dry_run=dry_run), False),
        index_compacted=not dry_run and step("compact the index", lambda: _compact_index(store, index), False),
        removed_models=step("remove unknown models", lambda: _remove_models(store, dry_run), []),
        faults=faults,
    )


def _daily_backup(store: Store, warn: Warn, dry_run: bool) -> str | None:
    if any((backup.kind, backup.time[:10]) == (FULL, today()) for backup in list_backups(store)):
        return None
    return str(store.data_dir / BACKUPS) if dry_run else take_backup(store, warn).backup.path


def _withdraw_rejected(store: Store, warn: Warn) -> None:
    with store.lock():
        withdraw_rejected_copies(store, warn)


def _remove_models(store: Store, dry_run: bool) -> list[str]:
    paths = obsolete_models(store.user_settings().models)
    folders = [path.name for path in paths if path.is_dir()]
    for path in () if dry_run else paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            remove_file(path)
    return folders


def _expire_outputs(store: Store, dry_run: bool) -> int:
    if not dry_run:
        return expire_outputs(store)
    outputs = (path for folder in cache_folders(store) for path in folder.glob("*.txt"))
    return sum(path.stat().st_mtime < time.time() - KEPT_SECONDS for path in outputs)


def _expire_sessions(store: Store, warn: Warn, *, dry_run: bool) -> int:
    """Close the sessions that have long been idle, and count them. Their cursors still say what was stored."""
    top = store.data_dir / STATES
    folders = [Path(folder) for folder in os.scandir(top) if _is_idle(folder.path)] if top.is_dir() else []
    for folder in () if dry_run else folders:
        with store.capture_lock():
            if _is_idle(str(folder)):
                _expire(store, folder, warn)
    return len(folders)


def _expire_scopes(store: Store) -> None:
    """Remove the notes of sessions outside any project whose end no hook told of."""
    for folder in (store.home / SCOPES).glob("*"):
        if _is_idle(str(folder)):
            # Another project's `maintain` may be at it too.
            shutil.rmtree(folder, ignore_errors=True)


def _is_idle(folder: str) -> bool:
    try:
        files = [
            file for file in os.scandir(folder) if file.name == CURSOR_FILE or file.name.startswith(_INJECTION_FILES)
        ]
        latest = max((file.stat(follow_symlinks=False).st_mtime for file in files), default=_EXPIRED)
    except OSError:
        return False
    return _EXPIRED < latest < time.time() - _IDLE_SECONDS


def _expire(store: Store, folder: Path, warn: Warn) -> None:
    if (cursor := folder / CURSOR_FILE).exists():
        if session := read_state_file(folder / STATE_FILE).session:
            recorder = Recorder(store, session, lazy_turn_recorder(store, warn), live=False)
            # The host was killed in the middle of this turn, which may still hold a finding.
            if not read_blocklist(store).covers_session(session):
                recorder.end_turn()
            recorder.cursor.turn, recorder.cursor.before = [], []
            recorder.save()
        os.utime(cursor, (_EXPIRED, _EXPIRED))
    for path in folder.iterdir():
        if path.name.startswith((*_INJECTION_FILES, RUNNING_FILE)):
            remove_file(path)


def _compact_index(store: Store, index: StoreIndex) -> bool:
    count_sessions(store, anew=True)
    with index.lock:
        index.read(compact_catalog)
        space = index.space
        # Filling would fetch a model that is not here.
        if space.table.exists() and model_is_ready(space):
            coverage = index.vectors(lambda engine, space: engine.fill(space, 0))
            if coverage and coverage.missing <= _MOST_EMBEDDED:
                index.vectors(lambda engine, space: engine.fill(space, None))
            else:
                wake(store.home, space)
        return index.catalog.on_disk
