"""What every reader of transcripts has in common: lines in any encoding, and reading on from where a hook stopped."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from memlore.events import Event
from memlore.hosts.json_values import Record, parsed
from memlore.hosts.registry import HOSTS
from memlore.text.encoding import encoding_of, text_of

# Several times a message full of screenshots. A longer line is cut here, and so counts as broken.
_MAX_LINE = 64 * 1024 * 1024
# How far a hook looks back for one line: about a millisecond of reading.
_LOOK_BACK = 4 * 1024 * 1024
# More lines than fit in a context, which is the most that a resumed session writes again.
_REMEMBERED_IDS = 4000
_LAST_LINES = 256 * 1024
# Small, since a file is opened again to look a few lines ahead of each prompt.
_BUFFER = 32 * 1024
_SQLITE_MARK = b"SQLite format 3\0"
# How far past its budget a hook reads for a call's result before it gives the call up. Results hold whole files.
_LOOK_AHEAD = 4 * 1024 * 1024
# Copilot CLI writes a turn's last lines within a tenth of a second after it has started the hook.
_LAG_SECONDS, _LAG_STEPS = 0.5, 25


class Tally:
    """Counts of what has been read of a file so far."""

    def __init__(self) -> None:
        self.lines = 0
        self.broken = 0
        """Lines that are no JSON object."""
        self.unknown = 0
        """Lines of a kind or a shape that the reader does not know."""
        self.position = 0
        """Bytes read."""

    def counted(self, events: list[Event] | None) -> list[Event]:
        """Return a reader's events for one record. None is counted as an unknown record."""
        self.unknown += events is None
        return events or []

    def is_mostly_unread(self) -> bool:
        return 2 * (self.broken + self.unknown) >= self.lines > 0


class RecentIds:
    """The latest ids met, for hosts that write a thing more than once."""

    def __init__(self) -> None:
        self._newer: set[str] = set()
        self._older: set[str] = set()

    def seen(self, identity: str) -> bool:
        """Add `identity`, and return whether it was there already."""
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
        self.position = 0
        """The offset at which the line that is being read ends."""

    def skips(self, line: bytes) -> bool:
        """Whether the line is plainly of no interest, and need not be parsed."""
        return False

    def read(self, entry: Record) -> list[Event] | None:
        """The events that this record completes, or None for an unknown record."""
        raise NotImplementedError

    def resume(self, offset: int) -> None:
        """Prepare to read on at `offset`, without having read the lines before it."""

    def is_complete(self) -> bool:
        """Whether nothing read so far waits for a later line."""
        return True

    def finish(self) -> list[Event]:
        """The events that were held back for lines that will not come."""
        return []

    def read_whole(self, tally: Tally, sessions: Sequence[str]) -> Iterator[Event]:
        """All of the file's events. `sessions` narrows a database to those sessions and their subagents."""
        if is_spread(self.path) and isinstance(document := document_of(self.path), dict):
            tally.lines += 1
            yield from tally.counted(self.read(document))
        else:
            for line, tally.position in lines_of(self.path):
                self.position = tally.position
                yield from _line_events(self, line, tally)

    def replay(self, end: int | None) -> None:
        """Read the lines before `end`, or all, for what they tell the reader, and drop their events."""
        for line, position in lines_of(self.path):
            if end is not None and position > end:
                return
            self.position = position
            _line_events(self, line, Tally())

    def can_follow(self) -> bool:
        """Whether the file only grows, so that a hook can read on from where the last one stopped."""
        return True

    @staticmethod
    def is_own_document(entry: Record) -> bool:
        """Whether this record is a whole session, or the header of one, in the reader's format."""
        return False

    @staticmethod
    def is_own_line(entry: Record) -> bool:
        return False

    @staticmethod
    def is_own_database(path: Path) -> bool:
        return False


def read_tail(
    path: Path, format: str, offset: int, max_bytes: int, until: int | None = None
) -> tuple[list[Event], int]:
    """Return the complete events from `offset` on, and the offset to go on from.

    Reading stops at the first line past `max_bytes` after which no call waits for its result. A file that is missing
    has no events, and one that has shrunk is read from its start. With `until`, the file is read as it was when
    it had that size.
    """
    try:
        if not os.path.isfile(path) or format not in HOSTS:
            return [], offset
        size = os.path.getsize(path)
        offset = offset if 0 <= offset <= size else 0
        if offset == size or (until is not None and offset >= until):
            return [], offset
        reader = HOSTS[format].transcript().Reader(Path(path))
        return _tail(reader, offset, max_bytes, until) if reader.can_follow() else ([], offset)
    except OSError:
        return [], offset


def lines_of(path: Path, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, in UTF-8, with the offset of its end. A compressed file counts as unpacked."""
    with _opened(path) as file:
        mark, encoding = encoding_of(file.read(4))
        offset = file.seek(max(offset, len(mark)))
        if encoding == "utf-8":
            while line := file.readline(_MAX_LINE):
                offset += len(line)
                rest = line
                while len(rest) == _MAX_LINE and not rest.endswith(b"\n"):
                    rest = file.readline(_MAX_LINE)
                    offset += len(rest)
                yield (line if rest is line else line[:1] + rest[-1:]), offset
        else:
            with io.TextIOWrapper(file, encoding, "replace", newline="\n") as wide:
                while text := wide.readline(_MAX_LINE):
                    offset += len(text.encode(encoding))
                    yield text.encode(), offset


def document_of(path: Path) -> object:
    """The file as one JSON value, or None."""
    with _opened(path) as file:
        return parsed(text_of(file.read(), "replace"))


def last_records(path: str | Path, needle: str, end: int | None = None) -> Iterator[Record]:
    """The records that hold `needle`, among the last ones before `end`, newest first."""
    if not needle or not os.path.isfile(path):
        return
    wanted = needle.encode("utf-8", "replace")
    try:
        with open(path, "rb") as file:
            end = file.seek(0, os.SEEK_END) if end is None else end
            # What a hook looks for is nearly always in the last few lines, so those are tried alone first.
            for size in (_LAST_LINES, _LOOK_BACK):
                start = file.seek(max(0, end - size))
                yield from _records_with(file.read(end - start), wanted)
                if not start:
                    return
    except OSError:
        return


def wait_for_transcript(path: str, is_written: Callable[[], bool]) -> None:
    """Give a host that writes its transcript in the background a moment, until `is_written`."""
    for _ in range(_LAG_STEPS):
        if not os.path.isdir(os.path.dirname(path)) or is_written():
            return
        time.sleep(_LAG_SECONDS / _LAG_STEPS)


def last_bytes(path: Path, end: int) -> bytes:
    """What `last_records` looks through, for a reader that has many things to look for."""
    with open(path, "rb") as file:
        return file.read(end - file.seek(max(0, end - _LOOK_BACK)))


def is_sqlite(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_SQLITE_MARK)) == _SQLITE_MARK


def is_spread(path: Path) -> bool:
    """Whether the file starts like one JSON object that is spread over many lines."""
    head = first_lines(path, 2)
    opening = next(head, b"").strip()
    left_open = opening.startswith(b"{") and opening.endswith((b"{", b"[", b","))
    return left_open and not next(head, b"{").startswith(b"{")


def first_lines(path: Path, count: int) -> Iterator[bytes]:
    return islice((line for line, _ in lines_of(path) if not line.isspace()), count)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file that may be compressed with Zstandard. Damage in one raises `OSError`."""
    with open(path, "rb", buffering=_BUFFER) as file:
        if path.suffix != ".zst":
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with io.BufferedReader(zstd.ZstdFile(file), _BUFFER) as unpacked:
                yield unpacked
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(0, "its compressed data is damaged", str(path)) from error


def _records_with(content: bytes, needle: bytes) -> Iterator[Record]:
    start = len(content)
    while (found := content.rfind(needle, 0, start)) >= 0:
        start, end = content.rfind(b"\n", 0, found) + 1, content.find(b"\n", found)
        if isinstance(entry := parsed(content[start : end if end >= 0 else None]), dict):
            yield entry


def _tail(reader: LineReader, offset: int, max_bytes: int, until: int | None) -> tuple[list[Event], int]:
    tally, limit = Tally(), offset + max_bytes
    if offset:
        if reader.has_header:
            _line_events(reader, next(lines_of(reader.path), (b"", 0))[0], tally)
        reader.resume(offset)
    events: list[Event] = []
    complete = 0
    for line, end in lines_of(reader.path, offset):
        if (until is not None and end > until) or (not line.endswith(b"\n") and not isinstance(parsed(line), dict)):
            break
        reader.position = end
        events += _line_events(reader, line, tally)
        if reader.is_complete():
            complete, offset = len(events), end
            if end >= limit:
                break
        elif end >= limit + _LOOK_AHEAD:
            return events + reader.finish(), end
    return events[:complete], offset


def _line_events(reader: LineReader, line: bytes, tally: Tally) -> list[Event]:
    if line.isspace() or not line:
        return []
    tally.lines += 1
    if reader.skips(line):
        return []
    entry = parsed(line)
    if not isinstance(entry, dict):
        tally.broken += 1
        return []
    return tally.counted(reader.read(entry))
