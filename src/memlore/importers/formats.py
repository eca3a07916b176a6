"""The formats of transcripts and chat logs: which one a file has, by its content, and its events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from memlore.errors import InputError, StorageError
from memlore.events import Event
from memlore.hosts.json_values import Record, parsed, record
from memlore.hosts.registry import HOSTS
from memlore.hosts.transcripts import LineReader, Tally, document_of, first_lines, is_spread, is_sqlite
from memlore.importers import chat_logs

# A chat log comes last, since a host's records would often pass for one.
_READERS: dict[str, type[LineReader]] = {
    **{name: host.transcript().Reader for name, host in HOSTS.items()},
    "chat": chat_logs.Reader,
}
FORMATS = tuple(_READERS)
# Enough to get past the titles and snapshots that a transcript may start with, or past some damage.
_TRIED_LINES = 200
_DOCUMENT_KEYS = (b'"messages"', b'"sessionId"', b'"info"')


def format_of(path: Path) -> str | None:
    """The format of the transcript or chat log at `path`. None for any other file, and for one that cannot be read."""
    try:
        if not path.is_file():
            return None
        if is_sqlite(path):
            return next((name for name, reader in _READERS.items() if reader.is_own_database(path)), None)
        if chat_logs.listed_messages(path):
            return "chat"
        if is_spread(path):
            # Any large JSON file would otherwise be parsed whole.
            likely = any(key in line for line in first_lines(path, _TRIED_LINES) for key in _DOCUMENT_KEYS)
            return _of_document(record(document_of(path))) if likely else None
        return _of_lines(path)
    except OSError:
        return None


def read_events(path: Path, format: str, tally: Tally | None = None, sessions: Sequence[str] = ()) -> Iterator[Event]:
    """The file's events, in order. `sessions` narrows a database to those sessions and their subagents."""
    if format not in FORMATS:
        raise InputError(f"{format!r} is no transcript format. Use one of: {', '.join(FORMATS)}.")
    reader, tally = _READERS[format](Path(path)), tally or Tally()
    try:
        yield from reader.read_whole(tally, sessions)
        yield from reader.finish()
        tally.position = path.stat().st_size
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}. Check the file and try again.") from error


def _of_lines(path: Path) -> str | None:
    prose = 0
    for line in first_lines(path, _TRIED_LINES):
        entry = parsed(line) if line.startswith(b"{") else None
        if isinstance(entry, dict) and (found := _of_document(entry) or _of_line(entry)):
            return found
        # A document that quotes a transcript is none, but a transcript may have lost its first line's start.
        prose += not line.startswith(b"{") and not line.rstrip().endswith(b"}")
        if prose > 1 or (prose and line.startswith((b"#", b"```"))):
            break
    return None


def _of_document(entry: Record) -> str | None:
    return next((name for name, reader in _READERS.items() if reader.is_own_document(entry)), None)


def _of_line(entry: Record) -> str | None:
    return next((name for name, reader in _READERS.items() if reader.is_own_line(entry)), None)
