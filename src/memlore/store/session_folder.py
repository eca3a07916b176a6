"""The folder that a session works in now. Hooks are told, and note it for the MCP server, which is not."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.writes import overwrite_without_sync

_NOTES = "folders"
# A session that was killed leaves its note.
_KEPT_SECONDS = 7 * 24 * 3600


def note_folder(store: Store, session: str, start: Path) -> None:
    """Note that the session which began in `start` is in the store's `folder`."""
    path, folders = store.data_dir / _NOTES / short_hash(session), [str(start), str(store.folder)]
    if read_json(path) == folders:
        os.utime(path)
    else:
        overwrite_without_sync(path, json.dumps(folders))


def drop_note(store: Store, session: str) -> None:
    """Remove the note of a session that has ended, and those that are long out of use."""
    for path in (store.data_dir / _NOTES).glob("*"):
        with suppress(OSError):
            if path.name == short_hash(session) or time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


def noted_folder(store: Store, session: str, start: Path, since: float) -> Path:
    """Where the session is that began in `start`, as far as that is known.

    A server keeps the id that it was started with, also when the user clears the session and it gets a new one. It is
    then one of those that began in `start` and were active after `since`, and the folder is known if they agree.
    """
    own, folders = store.data_dir / _NOTES / short_hash(session), set()
    with suppress(OSError, ValueError, TypeError):
        for path in [own] if own.exists() else [path for path in own.parent.iterdir() if path.stat().st_mtime >= since]:
            began, folder = read_json(path)
            folders |= {Path(folder)} if path == own or began == str(start) else set()
    return folder if len(folders) == 1 and (folder := folders.pop()).is_dir() else start
