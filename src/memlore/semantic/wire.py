"""What travels between a caller and the worker: a line of JSON each way, with lines of progress in between."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memlore.semantic.models import source_of
from memlore.semantic.space import Similarities, Space

if TYPE_CHECKING:
    from _socket import socket

_CHUNK_BYTES = 65536


def send(connection: socket, *message: object) -> None:
    """A request is a method, a space and arguments. A reply is "progress", "busy", "result" or "error", and a value."""
    connection.sendall(json.dumps(message).encode() + b"\n")


def receive(connection: socket) -> Iterator[list[Any]]:
    """The messages that arrive until the other side hangs up."""
    pending = b""
    while True:
        if not (chunk := connection.recv(_CHUNK_BYTES)):
            return
        *lines, pending = (pending + chunk).split(b"\n")
        yield from map(json.loads, lines)


def pack_space(space: Space) -> list[str]:
    """With every path made absolute here: the worker has another working folder, and perhaps another `HOME`."""
    parts = space.table.absolute(), space.catalog.absolute(), source_of(space.model), space.models.absolute()
    return [str(part) for part in parts]


def unpack_space(packed: list[str]) -> Space:
    table, catalog, model, models = packed
    return Space(Path(table), Path(catalog), model, Path(models))


def pack_similarities(similarities: Similarities) -> list[object]:
    """With the cosines as the bytes of two arrays: JSON takes a millisecond to write and read as many numbers."""
    from array import array

    keys, values = array("q", similarities.cosines), array("d", similarities.cosines.values())
    return [keys.tobytes().hex(), values.tobytes().hex(), *similarities[1:]]


def unpack_similarities(packed: list[Any]) -> Similarities:
    keys, values = (memoryview(bytes.fromhex(part)) for part in packed[:2])
    return Similarities(dict(zip(keys.cast("q"), values.cast("d"), strict=True)), *packed[2:])
