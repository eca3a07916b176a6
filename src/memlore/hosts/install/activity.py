"""For `plan`: which of memlore's parts a host's settings switch on."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.hosts.install.connecting import is_connected
from memlore.hosts.install.host import HOOKS, SERVER, Host, Obstacle, Scope, scope_of
from memlore.hosts.install.json_tree import UnreadableError


def active_parts(host: Host, root: Path) -> set[str] | None:
    """Which of `HOOKS` and `SERVER` work in the project at `root`. None when the host is not connected at all."""
    scopes = [scope for scope in {scope_of(root, user) for user in (False, True)} if is_connected(host, scope)]
    return {kind for scope in scopes for kind in _present(host, scope) - _blocked(host, scope)} if scopes else None


def _present(host: Host, scope: Scope) -> set[str]:
    kinds = set()
    for part in host.parts(scope):
        with suppress(StorageError, UnreadableError):
            text = read_document(scope.real(part.path)).raw
            if part.remove(text) != text:
                kinds.add(part.kind)
    return kinds & {HOOKS, SERVER}


def _blocked(host: Host, scope: Scope) -> set[str]:
    """What may be stopped counts too: it is worse to trust a guard that is off than to check one that is on."""
    return {_stopped_by(obstacle) for obstacle in host.obstacles(scope)}


def _stopped_by(obstacle: Obstacle) -> str:
    # What follows the path of the settings file says which part it is.
    return SERVER if SERVER in obstacle.detail.rpartition("/")[2] else HOOKS
