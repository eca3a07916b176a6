"""Reading a transcript of any format: whole for an import, or from where the last hook stopped."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from memlore.errors import InputError, StorageError
from memlore.transcripts.events import Event
from memlore.transcripts.formats import format_of, is_spread, is_sqlite, listed_messages
from memlore.transcripts.lines import LineReader, Tally, document_of, lines_of
from memlore.transcripts.values import parsed

__all__ = ["FORMATS", "Tally", "format_of", "read_events", "read_tail"]

FORMATS = ("claude-code", "codex", "gemini", "opencode", "cursor", "chat")
# How far past its budget a hook reads for a call's result before it gives the call up. Results hold whole files.
_PATIENCE = 4 * 1024 * 1024


def read_events(path: Path, format: str, tally: Tally | None = None, sessions: Sequence[str] = ()) -> Iterator[Event]:
    """The file's events, in order. `sessions` narrows a database to those sessions and their subagents."""
    tally = tally or Tally()
    reader = _reader(path, format)
    try:
        if format == "opencode" and is_sqlite(path):
            from memlore.transcripts import opencode_database

            yield from opencode_database.read(path, tally, sessions)
        elif format == "chat" and (listed := listed_messages(path)):
            tally.lines += len(listed)
            yield from (event for entry in listed for event in _counted(reader.read(entry), tally))
        elif is_spread(path) and isinstance(document := document_of(path), dict):
            tally.lines += 1
            yield from _counted(reader.read(document), tally)
        else:
            for line, tally.position in lines_of(path):
                yield from _line_events(reader, line, tally)
        yield from reader.finish()
        tally.position = path.stat().st_size
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}. Check the file and try again.") from error


def read_tail(path: Path, format: str, offset: int, max_bytes: int) -> tuple[list[Event], int]:
    """The settled events from `offset` on, and the offset to go on from.

    Reading stops at the first line past `max_bytes` after which no call waits for its result. A file that is missing
    has no events, and one that has shrunk is read from its start.
    """
    try:
        if not os.path.isfile(path) or format == "opencode":
            return [], offset
        size = os.path.getsize(path)
        offset = offset if 0 <= offset <= size else 0
        if offset == size:
            return [], offset
        if format == "gemini" and is_spread(path):
            # The whole document is written anew each time, so no offset in it lasts. Its hooks tell everything.
            return [], offset
        return _tail(_reader(path, format), offset, max_bytes)
    except OSError:
        return [], offset


def _tail(reader: LineReader, offset: int, max_bytes: int) -> tuple[list[Event], int]:
    tally, limit = Tally(), offset + max_bytes
    if offset:
        if reader.has_header:
            _line_events(reader, next(lines_of(reader.path), (b"", 0))[0], tally)
        reader.resume(offset)
    events: list[Event] = []
    settled = 0
    for line, end in lines_of(reader.path, offset):
        if not line.endswith(b"\n") and not isinstance(parsed(line), dict):
            break
        events += _line_events(reader, line, tally)
        if reader.settled():
            settled, offset = len(events), end
            if end >= limit:
                break
        elif end >= limit + _PATIENCE:
            return events + reader.finish(), end
    return events[:settled], offset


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
    return _counted(reader.read(entry), tally)


def _counted(events: list[Event] | None, tally: Tally) -> list[Event]:
    tally.unknown += events is None
    return events or []


def _reader(path: Path, format: str) -> LineReader:
    if format not in FORMATS:
        raise InputError(f"{format!r} is no transcript format. Use one of: {', '.join(FORMATS)}.")
    reader: LineReader = import_module(f"memlore.transcripts.{format.replace('-', '_')}").Reader(Path(path))
    return reader
