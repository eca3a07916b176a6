"""MemoraX Code's lock: a file that names its owner. `flock` would not keep that tool out."""

import json
import os
import secrets
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memlore.errors import LockTimeoutError, as_storage_error
from memlore.system import make_private_folder, remove_file, when_free
from memlore.system.processes import is_alive, start_time
from memlore.text.dates import utc_text

# In seconds. MemoraX Code uses the same values.
_RETRY = 0.01
_TIMEOUT = 1.5
_STALE_AGE = 30
_START_TOLERANCE = 5


class _Owner(NamedTuple):
    id: object = None
    pid: int | None = None
    started: float | None = None


@contextmanager
def memorax_lock(target: Path) -> Iterator[None]:
    """Hold `<target>.lock`. Other writers wait only 1.5 s, so do nothing slow inside."""
    lock = target.with_name(target.name + ".lock")
    pid = os.getpid()
    owner, started = f"{pid}:{uuid.uuid4()}", start_time(pid) or time.time()
    deadline = time.monotonic() + _TIMEOUT
    with as_storage_error(target):
        make_private_folder(lock.parent)
        while not _create(lock, owner, started):
            if time.monotonic() >= deadline:
                raise LockTimeoutError(f"Nothing was changed: timed out waiting for JSON state lock {lock}. Try again.")
            _remove_if_stale(lock, started)
            time.sleep(_RETRY)
    try:
        yield
    finally:
        with suppress(OSError):
            if _owner(lock.read_bytes()).id == owner:
                remove_file(lock)


def timestamp(seconds: float | None = None) -> str:
    """A time as JavaScript writes it: UTC, with milliseconds and Z. Default: now."""
    moment = datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC)
    return utc_text(moment)


def _create(lock: Path, owner: str, started: float) -> bool:
    record = {
        "version": 1,
        "ownerId": owner,
        "pid": os.getpid(),
        "processStartedAt": timestamp(started),
        "createdAt": timestamp(),
    }
    try:
        descriptor = when_free(lambda: os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    try:
        with open(descriptor, "wb") as file:
            file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
    except OSError:
        lock.unlink()
        raise
    return True


def _remove_if_stale(lock: Path, started: float) -> None:
    """Remove a lock whose owner is gone. A hard link to it, the claim, keeps two processes from both doing so."""
    claim = lock.with_name(f"{lock.name}.reap-v1-{os.getpid()}-{int(started * 1000)}-{secrets.token_hex(12)}")
    with suppress(OSError):
        content = lock.read_bytes()
        if not _is_stale(_owner(content), time.time() - lock.stat().st_mtime):
            return
        _drop_dead_claims(lock)
        os.link(lock, claim)
        try:
            # A third link means that another process is removing the lock, and other content that it has a new owner.
            if claim.stat().st_nlink == 2 and claim.samefile(lock) and claim.read_bytes() == content:
                lock.unlink()
        finally:
            claim.unlink()


def _drop_dead_claims(lock: Path) -> None:
    """Remove the claims of processes that were killed, which would keep the lock from ever being removed."""
    for claim in lock.parent.glob(f"{lock.name}.reap-v1-*"):
        pid = claim.name.partition(".reap-v1-")[2].partition("-")[0]
        if pid.isdecimal() and not is_alive(int(pid)):
            claim.unlink(missing_ok=True)


def _is_stale(owner: _Owner, age: float) -> bool:
    alive = is_alive(owner.pid) if owner.pid else None
    if alive is False:
        return True
    if age <= _STALE_AGE:
        return False
    if not (owner.pid and alive):
        return True
    actual = start_time(owner.pid)
    return actual is not None and owner.started is not None and abs(actual - owner.started) > _START_TOLERANCE


def _owner(content: bytes) -> _Owner:
    owner = _Owner()
    with suppress(ValueError, TypeError, AttributeError):
        record = json.loads(content)
        pid = record.get("pid")
        owner = _Owner(record.get("ownerId"), pid if type(pid) is int and pid > 0 else None)
        owner = owner._replace(started=datetime.fromisoformat(record.get("processStartedAt")).timestamp())
    return owner
