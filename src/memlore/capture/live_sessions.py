"""The sessions that are going on now, and which of them a command is run from."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from memlore.capture.event_filter import safe_id
from memlore.capture.session_cursor import RUNNING_FILE, read_cursor
from memlore.errors import InputError
from memlore.hosts.registry import HOSTS
from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.working_state import WorkingState, read_state_file, state_files
from memlore.store.writes import overwrite_without_sync
from memlore.system import remove_file
from memlore.system.processes import calling_process, is_alive
from memlore.text.document import read_bytes
from memlore.text.excerpts import one_line

IDLE_SECONDS = 3600
"""A session that has been silent this long is finished, though its host never said so."""

_PROCESS_FILE = f"{RUNNING_FILE}-process"
# The session that `state` writes to where no hook has started one.
_DEFAULT_SESSION = "default"
_TASK_LENGTH = 60


def note_process(store: Store, session: str, host: str) -> None:
    """Note the host's process, if that is what runs this hook, so that it shows when the host is killed."""
    pid, arguments = calling_process() or (0, [])
    program = HOSTS[host].program or host.partition("-")[0]
    # The second is a script, if the first is its interpreter.
    is_host = any(os.path.basename(word).lower().startswith(program) for word in arguments[:2])
    path = state_folder(store, session) / _PROCESS_FILE
    if is_host:
        overwrite_without_sync(path, str(pid))
    else:
        remove_file(path)


def process_of(store: Store, session: str) -> int:
    """The id of the process that holds the session, or 0 if it is not known."""
    noted = read_bytes(state_folder(store, session) / _PROCESS_FILE) or b""
    return int(noted[:10]) if noted.isdigit() else 0


def live_states(store: Store) -> Iterator[WorkingState]:
    """The states of the sessions that have not ended, been killed or long been silent, the latest first."""
    for path in state_files(store):
        if time.time() - path.stat().st_mtime >= IDLE_SECONDS:
            return
        if path.with_name(RUNNING_FILE).exists():
            state = read_state_file(path)
            if not (pid := process_of(store, state.session)) or is_alive(pid):
                yield state


def callers_session(store: Store) -> str:
    """The session whose agent runs this process. Raises `InputError` if it could be one of several."""
    live = {state.session: state.task for state in live_states(store)}
    named = [session for session in _named_sessions() if not read_cursor(store, session).ended]
    # An agent that another one started has the variables of both. An MCP server keeps those of its first session.
    named = [session for session in named if session in live] or named
    pid, _ = calling_process() or (0, [])
    own = [session for session in live if pid and process_of(store, session) == pid]
    if own and all(session in live for session in named):
        named = [session for session in named if session in own] or own
    sessions = named or list(live)
    if len(sessions) > 1:
        listed = "; ".join(f"{name} ({one_line(live.get(name) or 'no task yet', _TASK_LENGTH)})" for name in sessions)
        raise InputError(f"Several sessions are running: {listed}. Say which `session` is meant. Nothing was changed.")
    latest = (read_state_file(path).session for path in state_files(store, 1))
    return sessions[0] if sessions else next(latest, "") or _DEFAULT_SESSION


def _named_sessions() -> Iterator[str]:
    for host in HOSTS.values():
        if name := next(filter(None, map(os.environ.get, host.session_variables)), ""):
            yield safe_id(name)
