"""Which program wrote a file, told from its content."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memlore.transcripts.lines import document_of, lines_of
from memlore.transcripts.values import Record, first, parsed, record, records, string

_SQLITE_MARK = b"SQLite format 3\0"
CHAT_TEXT_KEYS = ("text", "content", "message")
CHAT_ROLE_KEYS = ("role", "speaker", "author", "sender", "name")
# Enough to get past the titles and snapshots that a transcript may start with, or past some damage.
_TRIED_LINES = 200
_DOCUMENT_KEYS = (b'"messages"', b'"sessionId"', b'"info"')
_CODEX_LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CLAUDE_CODE_KEYS = ("sessionId", "leafUuid", "parentUuid", "isSnapshotUpdate")


def format_of(path: Path) -> str | None:
    """The format of the transcript or chat log at `path`. None for any other file, and for one that cannot be read."""
    try:
        if not path.is_file():
            return None
        if is_sqlite(path):
            from memlore.transcripts.opencode_database import is_database

            return "opencode" if is_database(path) else None
        if listed_messages(path):
            return "chat"
        if is_spread(path):
            # Any large JSON file would otherwise be parsed whole.
            likely = any(key in line for line in _head(path, _TRIED_LINES) for key in _DOCUMENT_KEYS)
            return _of_document(record(document_of(path))) if likely else None
        return _of_lines(path)
    except OSError:
        return None


def is_sqlite(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_SQLITE_MARK)) == _SQLITE_MARK


def is_spread(path: Path) -> bool:
    """Whether the file starts like one JSON object that is spread over many lines."""
    head = _head(path, 2)
    opening = next(head, b"").strip()
    left_open = opening.startswith(b"{") and opening.endswith((b"{", b"[", b","))
    return left_open and not next(head, b"{").startswith(b"{")


def listed_messages(path: Path) -> list[Record]:
    """The records of a chat log that is one JSON array. Much other data is one too, so these must have a `role`."""
    if not next(_head(path, 1), b"").lstrip().startswith(b"["):
        return []
    if not any(b'"role"' in line for line in _head(path, _TRIED_LINES)):
        return []
    listed = records(document_of(path))
    opening = [message for entry in listed[:1] for message in (entry, *records(entry.get("messages")))]
    return listed if any("role" in message and _is_message(message) for message in opening) else []


def _head(path: Path, count: int) -> Iterator[bytes]:
    return islice((line for line, _ in lines_of(path) if not line.isspace()), count)


def _of_lines(path: Path) -> str | None:
    prose = 0
    for line in _head(path, _TRIED_LINES):
        entry = parsed(line) if line.startswith(b"{") else None
        if isinstance(entry, dict) and (found := _of_document(entry) or _of_line(entry)):
            return found
        # A document that quotes a transcript is none, but a transcript may have lost its first line's start.
        prose += not line.startswith(b"{") and not line.rstrip().endswith(b"}")
        if prose > 1 or (prose and line.startswith((b"#", b"```"))):
            break
    return None


def _of_document(entry: Record) -> str | None:
    if "sessionId" in entry and ("projectHash" in entry or "startTime" in entry) and "type" not in entry:
        return "gemini"
    if "id" in record(entry.get("info")) and "messages" in entry:
        return "opencode"
    return "chat" if any(map(_is_message, records(entry.get("messages")))) else None


def _of_line(entry: Record) -> str | None:
    kind = string(entry.get("type"))
    if (kind in _CODEX_LINES and "payload" in entry) or entry.get("record_type") == "state":
        return "codex"
    if not kind and {"id", "timestamp", "instructions"} <= entry.keys():
        return "codex"
    if kind == "gemini" or "$set" in entry:
        return "gemini"
    if kind and "role" not in entry and any(key in entry for key in _CLAUDE_CODE_KEYS):
        return "claude-code"
    if entry.keys() == {"role", "message"} and isinstance(record(entry["message"]).get("content"), list):
        return "cursor"
    if kind in ("user", "assistant") and "role" in record(entry.get("message")):
        return "claude-code"
    return "chat" if _is_message(entry) else None


def _is_message(entry: Record) -> bool:
    # A program's log also has a name and a message on every line.
    spoken = first(entry, *CHAT_ROLE_KEYS[:-1]) or (first(entry, "name") and "text" in entry)
    return bool(spoken) and any(key in entry for key in CHAT_TEXT_KEYS)
