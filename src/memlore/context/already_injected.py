"""What a session's model has been given, so that nothing is given twice."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.writes import append, overwrite_without_sync
from memlore.system import remove_file
from memlore.text.document import read_bytes

SCOPES = "scopes"
"""The folder in memlore's home where the hooks of sessions outside any project agree on who answers."""
_SCOPE_PREFIX = "scope-of-"


class AlreadyInjected:
    """The ids and names given to one agent, stored as hashes. The file only grows, so it needs no lock.

    A subagent has a context of its own, so it is counted apart from the main agent. With `read_only`, for a reply that
    may not arrive, nothing is noted as given, and what is deferred stays so.
    """

    def __init__(self, store: Store, session: str, agent: str = "", *, read_only: bool = False) -> None:
        folder = state_folder(store, session)
        self._path, self._deferred = folder / "given", folder / "owed"
        self._salt = (session, agent)
        self._read_only = read_only
        self._hashes = set((read_bytes(self._path) or b"").decode("ascii", "replace").split())

    def __contains__(self, name: object) -> bool:
        return short_hash(*self._salt, str(name)) in self._hashes

    def add(self, names: Iterable[str]) -> None:
        if new := {short_hash(*self._salt, name) for name in names} - self._hashes:
            self._hashes |= new
            if not self._read_only:
                append(self._path, "".join(f"{digest}\n" for digest in new), sync=False)

    def defer(self, moment: str) -> None:
        """Note that the host could not take the context of `moment`, so that a later hook gives it."""
        overwrite_without_sync(self._deferred, moment)

    def has_deferred(self) -> bool:
        return os.path.exists(self._deferred)

    def take_deferred(self) -> str:
        """Return the deferred moment and clear it. It is empty if there is none."""
        if self._read_only:
            return ""
        moment = (read_bytes(self._deferred) or b"").decode("ascii", "replace")
        if moment:
            remove_file(self._deferred)
        return moment


def is_first_scope(folder: Path, event: str, scope: str) -> bool:
    """Whether this hook is the one to answer, where a host runs the project's hook, the user's and the plugin's.

    The scope that first brings `event` in a session answers it from then on. `folder` is that session's.
    """
    path = folder / _scope_file(event)
    with suppress(StorageError):
        # Both hooks may get here at once. Then each adds its line, and the first line counts.
        if not read_bytes(path):
            append(path, f"{scope}\n", sync=False)
        return (read_bytes(path) or b"").split()[:1] == [scope.encode()]
    return True


def release_scopes(folder: Path, last_event: str) -> None:
    """Let any scope answer once the session is resumed, since the hook that answered may be uninstalled by then."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_SCOPE_PREFIX) and name != _scope_file(last_event):
                remove_file(folder / name)
        # The folder goes too if it held nothing else.
        folder.rmdir()


def _scope_file(event: str) -> str:
    return _SCOPE_PREFIX + short_hash(event)
