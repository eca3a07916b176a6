"""Let go of what only a running session needs: its open turn, and the marks of what its model was given."""

from __future__ import annotations

import os
import time
from pathlib import Path

from memlore.capture.ledger import LEDGER_FILE, RUNNING_FILE
from memlore.capture.recorder import Recorder, turn_settler
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.files.withheld import read_withheld
from memlore.files.working_state import STATE_FILE, STATES, read_state_file

# A session that is resumed later than this is only given some of its memory a second time.
_IDLE_SECONDS = 14 * 24 * 3600
_MARKS = ("given", "owed", "scope-")
# A ledger with this time has been seen to, so that it is not read again every day.
_EXPIRED = 0


def expire_sessions(store: Store, warn: Warn, *, dry_run: bool) -> int:
    """Close the sessions that have long been silent, and count them. Their ledgers still know what they stored."""
    top = store.data_dir / STATES
    folders = [Path(folder) for folder in os.scandir(top) if _is_idle(folder.path)] if top.is_dir() else []
    for folder in () if dry_run else folders:
        with store.capture_lock():
            if _is_idle(str(folder)):
                _expire(store, folder, warn)
    return len(folders)


def _is_idle(folder: str) -> bool:
    try:
        files = [file for file in os.scandir(folder) if file.name == LEDGER_FILE or file.name.startswith(_MARKS)]
        latest = max((file.stat(follow_symlinks=False).st_mtime for file in files), default=_EXPIRED)
    except OSError:
        return False
    return _EXPIRED < latest < time.time() - _IDLE_SECONDS


def _expire(store: Store, folder: Path, warn: Warn) -> None:
    if (ledger := folder / LEDGER_FILE).exists():
        if session := read_state_file(folder / STATE_FILE).session:
            recorder = Recorder(store, session, turn_settler(store, warn), live=False)
            # The host was killed in the middle of this turn, which may still hold a finding.
            if not read_withheld(store).covers_session(session):
                recorder.end_turn()
            recorder.ledger.turn, recorder.ledger.before = [], []
            recorder.save()
        os.utime(ledger, (_EXPIRED, _EXPIRED))
    for path in folder.iterdir():
        if path.name.startswith((*_MARKS, RUNNING_FILE)):
            path.unlink(missing_ok=True)
