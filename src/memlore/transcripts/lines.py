"""A transcript's lines, whatever its encoding, and what every reader of them has in common."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterator
from pathlib import Path

from memlore.transcripts.events import Event
from memlore.transcripts.values import Record, parsed

# Several times a message full of screenshots. A longer line is cut here, and so counts as broken.
MAX_LINE = 64 * 1024 * 1024
# How far a hook looks back for one line: about a millisecond of reading.
_LOOK_BACK = 4 * 1024 * 1024
# More lines than fit in a context, which is the most that a resumed session writes again.
_REMEMBERED_IDS = 4000
_BUFFER = 256 * 1024
_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


class Tally:
    """What reading a file has met so far."""

    def __init__(self) -> None:
        self.lines = 0
        self.broken = 0
        """Lines that are no JSON object."""
        self.unknown = 0
        """Lines of a kind or a shape that the reader does not know."""
        self.position = 0
        """Bytes read."""


class Recent:
    """The latest ids met, for hosts that write a thing more than once."""

    def __init__(self) -> None:
        self._newer: set[str] = set()
        self._older: set[str] = set()

    def seen(self, identity: str) -> bool:
        """Whether `identity` was met before. From now on it has been."""
        if identity in self._newer or identity in self._older:
            return bool(identity)
        if len(self._newer) >= _REMEMBERED_IDS:
            self._older, self._newer = self._newer, set()
        self._newer.add(identity)
        return False


class LineReader:
    """Turns one file's records into events, in order."""

    has_header = False
    """The first line says whose session this is, so reading from the middle starts with it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def skips(self, line: bytes) -> bool:
        """Whether the line is plainly of no interest, and need not be parsed."""
        return False

    def read(self, entry: Record) -> list[Event] | None:
        """The events that this record completes, or None for an unknown record."""
        raise NotImplementedError

    def resume(self, offset: int) -> None:
        """Reading goes on at `offset`, without the lines before it."""

    def settled(self) -> bool:
        """Whether nothing read so far waits for a later line."""
        return True

    def finish(self) -> list[Event]:
        """The events that were held back for lines that will not come."""
        return []


def lines_of(path: Path, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, in UTF-8, with the offset of its end."""
    with open(path, "rb", buffering=_BUFFER) as file:
        encoding, start = _encoding(file.read(4))
        offset = file.seek(max(offset, start))
        if encoding == "utf-8":
            while line := file.readline(MAX_LINE):
                offset += len(line)
                rest = line
                while len(rest) == MAX_LINE and not rest.endswith(b"\n"):
                    rest = file.readline(MAX_LINE)
                    offset += len(rest)
                yield (line if rest is line else line[:1] + rest[-1:]), offset
        else:
            with io.TextIOWrapper(file, encoding, "replace", newline="\n") as wide:
                while text := wide.readline(MAX_LINE):
                    offset += len(text.encode(encoding))
                    yield text.encode(), offset


def document_of(path: Path) -> object:
    """The file as one JSON value, or None."""
    content = path.read_bytes()
    encoding, start = _encoding(content[:4])
    return parsed(content[start:].decode(encoding, "replace"))


def last_records(path: str | Path, needle: str, end: int | None = None) -> Iterator[Record]:
    """The records that hold `needle`, among the last ones before `end`, newest first."""
    if not needle or not os.path.isfile(path):
        return
    wanted = needle.encode("utf-8", "replace")
    try:
        with open(path, "rb") as file:
            end = file.seek(0, os.SEEK_END) if end is None else end
            # What a hook looks for is nearly always in the last few lines, so those are tried alone first.
            for size in (_BUFFER, _LOOK_BACK):
                start = file.seek(max(0, end - size))
                yield from _holding(file.read(end - start), wanted)
                if not start:
                    return
    except OSError:
        return


def last_bytes(path: Path, end: int) -> bytes:
    """What `last_records` looks through, for a reader that has many things to look for."""
    with open(path, "rb") as file:
        return file.read(end - file.seek(max(0, end - _LOOK_BACK)))


def _holding(content: bytes, needle: bytes) -> Iterator[Record]:
    start = len(content)
    while (found := content.rfind(needle, 0, start)) >= 0:
        start, end = content.rfind(b"\n", 0, found) + 1, content.find(b"\n", found)
        if isinstance(entry := parsed(content[start : end if end >= 0 else None]), dict):
            yield entry


def _encoding(head: bytes) -> tuple[str, int]:
    """The encoding of a file that starts with `head`, and the length of its byte order mark."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding, len(mark)
    # JSON starts with ASCII, which has a zero byte beside it in UTF-16.
    zeros = tuple(byte == 0 for byte in head)
    if zeros == (False, True, False, True):
        return "utf-16-le", 0
    return ("utf-16-be" if zeros == (True, False, True, False) else "utf-8"), 0
