"""Start learning in the background, and keep its limits: the user's consent, the day's tokens and the last failure."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.capture.session_cursor import read_cursor
from memlore.errors import as_storage_error
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.writes import append, overwrite, overwrite_without_sync
from memlore.system import make_private_folder, remove_file
from memlore.system.processes import start_detached
from memlore.text.dates import now, today
from memlore.text.document import read_bytes

_CONSENT = "learning/consent.json"
_STOP = "learning/stopped.json"
_STARTED = "learning/started"
# A session's end always starts a run. A start only catches up with imports and with sessions that never ended.
_SECONDS_BETWEEN_STARTS = 900


class Consent(NamedTuple):
    """The user's answer for one project. For a yes, the other fields are those of the route that they were shown."""

    agreed: bool
    agent: str = ""
    name: str = ""
    account: str = ""
    pays: bool = False
    """They said yes to a question that named an API key."""
    since: str = ""
    """The background leaves alone the sessions that began before this time, in UTC."""


class Stop(NamedTuple):
    """Why the last run stopped. No run is started before `until`, in seconds since 1970."""

    text: str
    time: str
    until: float


def start_learning(store: Store, ended: str = "") -> None:
    """Start `learn` in a process of its own, if the user has agreed. `ended` is a session that has just ended."""
    consent = read_consent(store)
    if consent is None or consent.agreed is not True or is_paused(store):
        return
    if read_cursor(store, ended).scripted if ended else not is_due(store, _STARTED, _SECONDS_BETWEEN_STARTS):
        return
    overwrite_without_sync(store.data_dir / _STARTED, "")
    # The process starts in another folder, where a relative home would be another one.
    os.environ["MEMLORE_HOME"] = str(store.home)
    start_detached([sys.executable, "-P", "-m", "memlore", "learn", "--background", f"--project={store.root}"])


def read_consent(store: Store) -> Consent | None:
    """None if the user has not been asked."""
    with suppress(TypeError):
        return Consent(**read_json(store.data_dir / _CONSENT))
    return None


def write_consent(store: Store, consent: Consent) -> None:
    overwrite(store.make_data_dir() / _CONSENT, json.dumps(consent._asdict()))
    note_stop(store, "")


def read_stop(store: Store) -> Stop | None:
    with suppress(TypeError):
        return Stop(**read_json(store.data_dir / _STOP))
    return None


def note_stop(store: Store, reason: str, seconds: float = 0.0) -> None:
    """Note why learning stopped, and for how long the background is to pause. No reason clears that."""
    path = store.make_data_dir() / _STOP
    if reason:
        overwrite_without_sync(
            path, json.dumps(Stop(reason, now(), time.time() + seconds)._asdict(), ensure_ascii=False)
        )
    else:
        remove_file(path)


def is_paused(store: Store) -> bool:
    """Whether the background still has to wait after its last stop."""
    stop = read_stop(store)
    # One that lies more than a day ahead was noted by a clock that has been put right since.
    return stop is not None and 0 < stop.until - time.time() <= 24 * 3600


def tokens_today(home: Path) -> int:
    """What learning has spent today in all of this user's projects."""
    lines = (read_bytes(_tokens_path(home)) or b"").split()
    return sum(int(line) for line in lines if line.lstrip(b"-").isdigit())


def add_tokens(home: Path, tokens: int) -> None:
    """Add `tokens` to today's count. A negative number corrects an estimate."""
    path = _tokens_path(home)
    with as_storage_error(path):
        make_private_folder(path.parent)
        for earlier in set(path.parent.glob("*.txt")) - {path}:
            remove_file(earlier)
    append(path, f"{tokens}\n")


def is_due(store: Store, name: str, seconds: float) -> bool:
    """Whether the stamp `name` in the data folder is missing or that old."""
    try:
        return abs(time.time() - os.stat(store.data_dir / name).st_mtime) >= seconds
    except FileNotFoundError:
        return True


def _tokens_path(home: Path) -> Path:
    return home / "spent" / f"{today()}.txt"
