"""The folder with all that memlore notes about one session, apart from its conversation."""

import re
from pathlib import Path

from memlore.entry import short_hash
from memlore.store.project import Store

STATES = "state"


def state_folder(store: Store, session: str) -> Path:
    return store.data_dir / STATES / session_name(session)


def session_name(session: str) -> str:
    """A file name for a session's id. The hash keeps ids apart that differ only in case or in odd characters."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", session)[:40].strip("-")
    return f"{readable or 'session'}-{short_hash(session)[:8]}"
