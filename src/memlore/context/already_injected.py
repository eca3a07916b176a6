"""What a session's model has been given, so that nothing is given twice. It only grows, and so needs no lock."""

from __future__ import annotations

import os
from collections.abc import Iterable

from memlore.entry import short_hash
from memlore.store.project import Store
from memlore.store.working_state import state_folder
from memlore.store.writes import append, overwrite_lightly
from memlore.text.document import read_bytes


class Given:
    """Holds hashes only. A subagent has a context of its own, and so its own marks."""

    def __init__(self, store: Store, session: str, agent: str = "") -> None:
        folder = state_folder(store, session)
        self._path, self._owed = folder / "given", folder / "owed"
        self._salt = (session, agent)
        self._marks = set((read_bytes(self._path) or b"").decode("ascii", "replace").split())

    def __contains__(self, name: object) -> bool:
        return short_hash(*self._salt, str(name)) in self._marks

    def add(self, names: Iterable[str]) -> None:
        if new := {short_hash(*self._salt, name) for name in names} - self._marks:
            self._marks |= new
            append(self._path, "".join(f"{mark}\n" for mark in new), sync=False)

    def owe(self, moment: str) -> None:
        """Note that the host could not take the context of `moment` when it was due."""
        overwrite_lightly(self._owed, moment)

    def take_owed(self) -> str:
        moment = (read_bytes(self._owed) or b"").decode("ascii", "replace")
        if moment:
            self._owed.unlink(missing_ok=True)
        return moment


def is_first_scope(store: Store, session: str, event: str, for_user: bool) -> bool:
    """Whether this scope of settings was the first to bring such an event in the session. Both may ask at once."""
    path, scope = state_folder(store, session) / f"scope-{short_hash(event)}", "user" if for_user else "project"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.symlink(scope, path)
    except FileExistsError:
        return os.readlink(path) == scope
    except OSError:
        pass
    return True
