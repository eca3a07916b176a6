"""The worker's socket: where it is, how exactly one worker comes to listen there, and what it carries.

Whoever takes the lock also binds the socket, and hands both to the worker that it starts. So callers that race
never start a second process, requests queue while the worker loads, and the system frees both when it dies.
A request and its answer are a line of JSON each, with lines of progress in between.

On Windows, where Python has no socket files, `worker_port.py` supplies the lock and the socket.
"""

from __future__ import annotations

import _socket  # Not `socket`, which wraps this in enums and selectors that take a hook milliseconds to import.
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memlore import __version__
from memlore.embeddings.models import source_of
from memlore.embeddings.space import Similarities, Space
from memlore.system import WINDOWS, is_private_folder, make_private_folder, short_private_path, take_lock
from memlore.system.processes import handle_of, start_detached

if sys.platform == "win32":
    from memlore.embeddings import worker_port

# A socket's path has room for 108 bytes on Linux and 104 on macOS.
_MAX_PATH_BYTES = 100
# More hooks than fire while a worker loads.
_QUEUED_CONNECTIONS = 512
_POLL_SECONDS = 0.005

_CHUNK_BYTES = 65536


def lock_path(home: Path) -> Path:
    return home / "worker" / f"{__version__}.lock"


def socket_path(home: Path) -> Path:
    """The file through which callers find the worker."""
    if WINDOWS:
        return lock_path(home)
    path = Path(os.path.realpath(home)) / "worker" / f"{__version__}.sock"
    if len(os.fsencode(path)) <= _MAX_PATH_BYTES:
        return path
    from hashlib import sha256

    return short_private_path() / f"{sha256(os.fsencode(path)).hexdigest()[:32]}.sock"


def connect(home: Path, timeout: float) -> _socket.socket:
    """A connection to the worker that is up. Raises `OSError` if none is."""
    path = socket_path(home)
    if sys.platform == "win32":
        return worker_port.connect(path, timeout)
    _require_private(path.parent)
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(timeout)
        connection.connect(str(path))
    except BaseException:
        connection.close()
        raise
    return connection


def connect_or_start(home: Path, timeout: float) -> _socket.socket:
    """A connection to the worker, which is started if none is up. Raises `OSError` if that cannot be done."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return connect(home, timeout)
        except OSError:
            if _start(home):
                return connect(home, timeout)
            # Someone else is about to listen, or a worker is on its way out.
            if time.monotonic() >= deadline:
                raise
        time.sleep(_POLL_SECONDS)


def claim(home: Path) -> tuple[int, _socket.socket] | None:
    """The worker's lock and its listening socket, or None if another process has them."""
    make_private_folder(lock_path(home).parent)
    if sys.platform == "win32":
        return worker_port.claim(lock_path(home), _QUEUED_CONNECTIONS)
    lock = take_lock(lock_path(home))
    if lock is None:
        return None
    try:
        return lock, _listen(socket_path(home))
    except BaseException:
        os.close(lock)
        raise


def admits(home: Path, connection: _socket.socket) -> bool:
    """Whether the worker may answer. Only this user can connect to a socket file, but anyone can to a port."""
    if sys.platform == "win32":
        return worker_port.knows_secret(lock_path(home), connection)
    return True


def send(connection: _socket.socket, *message: object) -> None:
    """Send one message.

    A request is a method, a space and arguments. A reply is "progress", "busy", "result" or "error", and a value.
    """
    connection.sendall(json.dumps(message).encode() + b"\n")


def receive(connection: _socket.socket) -> Iterator[list[Any]]:
    """The messages that arrive until the other side hangs up."""
    pending = b""
    while True:
        if not (chunk := connection.recv(_CHUNK_BYTES)):
            return
        *lines, pending = (pending + chunk).split(b"\n")
        yield from map(json.loads, lines)


def pack_space(space: Space) -> list[str]:
    """Return `space` as JSON values with absolute paths: the worker has another working folder, and perhaps `HOME`."""
    parts = space.table.absolute(), space.catalog.absolute(), source_of(space.model), space.models.absolute()
    return [str(part) for part in parts]


def unpack_space(packed: list[str]) -> Space:
    table, catalog, model, models = packed
    return Space(Path(table), Path(catalog), model, Path(models))


def pack_similarities(similarities: Similarities) -> list[object]:
    """Return JSON values with the cosines as bytes: as numbers they take a millisecond to write and read."""
    from array import array

    cosines, contrasts = (
        scores and [array("q", scores).tobytes().hex(), array("d", scores.values()).tobytes().hex()]
        for scores in (similarities.cosines, similarities.contrasts)
    )
    return [cosines, *similarities[1:-1], contrasts]


def unpack_similarities(packed: list[Any]) -> Similarities:
    def scores(parts: list[str]) -> dict[int, float]:
        keys, values = (memoryview(bytes.fromhex(part)) for part in parts)
        return dict(zip(keys.cast("q"), values.cast("d"), strict=True))

    cosines, *rest, contrasts = packed
    return Similarities(cosines and scores(cosines), *rest)._replace(contrasts=contrasts and scores(contrasts))


def _listen(path: Path) -> _socket.socket:
    make_private_folder(path.parent)
    _require_private(path.parent)
    path.unlink(missing_ok=True)
    listener = _socket.socket(_socket.AF_UNIX)
    try:
        listener.bind(str(path))
        path.chmod(0o600)
        listener.listen(_QUEUED_CONNECTIONS)
    except BaseException:
        listener.close()
        raise
    return listener


def _start(home: Path) -> bool:
    claimed = claim(home)
    if claimed is None:
        return False
    lock, listener = claimed
    handles = handle_of(lock), listener.fileno()
    try:
        # -P, and a working folder of its own, keep a project's files from standing in for modules.
        command = [sys.executable, "-P", "-m", "memlore.embeddings.worker", str(home.absolute())]
        start_detached([*command, *map(str, handles)], handles)
    finally:
        listener.close()
        os.close(lock)
    return True


def _require_private(folder: Path) -> None:
    if not is_private_folder(folder):
        raise PermissionError(f"{folder} is open to other users")
