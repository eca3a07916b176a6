"""Chat logs as JSON Lines: a message on each line, or a conversation with its `messages`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from memlore.errors import Warn
from memlore.events import PROMPT, REPLY, TOOL, Event
from memlore.hosts.injected_text import without_injected
from memlore.hosts.json_values import Record, first, iso_time, joined, label, record, records
from memlore.hosts.transcripts import LineReader, Tally, document_of, first_lines
from memlore.text.dates import date_order, find_date, two_readings
from memlore.text.excerpts import counted

_TRIED_LINES = 200
_LONGEST_TIME = 200
_USERS = ("user", "human")
_ASSISTANTS = ("assistant", "ai", "model", "bot", "gpt")
_TOOLS = ("tool", "function")
_SESSION_KEYS = ("session", "session_id", "sessionId", "conversation", "conversation_id")
_TIME_KEYS = ("time", "timestamp", "created_at", "date")
# Seconds or milliseconds since 1970, which some exports put in quotes.
_EPOCH = r"[0-9]{10}(?:[0-9]{3}|\.[0-9]+)?"

_TEXT_KEYS = ("text", "content", "message")
_ROLE_KEYS = ("role", "speaker", "author", "sender", "name")


class Reader(LineReader):
    """A time that is not in ISO 8601 is passed on as it is written, for `dated` to read."""

    def read(self, entry: Record) -> list[Event] | None:
        base = Event(PROMPT, self.path.stem)
        if not isinstance(entry.get("messages"), list):
            return _message(base, entry)
        base = base._replace(session=_id(entry, *_SESSION_KEYS, "id") or base.session, time=_time(entry))
        return [event for message in records(entry["messages"]) for event in _message(base, message) or ()]

    def read_whole(self, tally: Tally, sessions: Sequence[str]) -> Iterator[Event]:
        if not (listed := listed_messages(self.path)):
            return super().read_whole(tally, sessions)
        tally.lines += len(listed)
        return (event for entry in listed for event in tally.counted(self.read(entry)))

    @staticmethod
    def is_own_document(entry: Record) -> bool:
        return any(map(_is_message, records(entry.get("messages"))))

    @staticmethod
    def is_own_line(entry: Record) -> bool:
        return _is_message(entry)


def dated(events: Iterable[Event], again: Callable[[], Iterable[Event]], path: Path, warn: Warn) -> Iterator[Event]:
    """The events with their times in ISO 8601. A date such as 02/03/2026 has the file read `again` for its order."""
    order = cache(lambda: date_order("\n".join({event.time for event in again()})))
    unread, example = 0, ""
    for event in events:
        time = iso_time(event.time) or find_date(event.time, order() if two_readings(event.time) else "") or ""
        if event.time and not time:
            unread, example = unread + 1, example or event.time
        yield event._replace(time=time)
    if unread:
        readings = two_readings(example)
        cause = f"{readings}, and the file's other dates do not tell which" if readings else "the time is no full date"
        warn(
            f"{path} has {counted(unread, 'message')} without a day: {cause}. "
            "Write the dates as in 2026-03-02, and import the file again."
        )


def listed_messages(path: Path) -> list[Record]:
    """The records of a chat log that is one JSON array. Much other data is one too, so these must have a `role`."""
    if not next(first_lines(path, 1), b"").lstrip().startswith(b"["):
        return []
    if not any(b'"role"' in line for line in first_lines(path, _TRIED_LINES)):
        return []
    listed = records(document_of(path))
    opening = [message for entry in listed[:1] for message in (entry, *records(entry.get("messages")))]
    return listed if any("role" in message and _is_message(message) for message in opening) else []


def _message(base: Event, message: Record) -> list[Event] | None:
    if not first(message, *_ROLE_KEYS) or not any(key in message for key in _TEXT_KEYS):
        return None
    contents = (record(message.get(key)).get("content", message.get(key)) for key in _TEXT_KEYS)
    text = next(filter(None, map(joined, contents)), "").strip()
    role = first(message, *_ROLE_KEYS).strip()
    speaker = first(message, *_ROLE_KEYS[1:]).strip() or role
    base = base._replace(
        session=_id(message, *_SESSION_KEYS) or base.session,
        time=_time(message) or base.time,
        ref=_id(message, "ref", "id"),
        speaker="" if speaker.casefold() in (*_USERS, *_ASSISTANTS) else speaker,
    )
    if role.casefold() in _TOOLS:
        return [base._replace(type=TOOL, name=speaker, output=text)]
    kind, text = (REPLY, text) if role.casefold() in _ASSISTANTS else (PROMPT, without_injected(text))
    return [base._replace(type=kind, text=text)] if text else []


def _id(entry: Record, *keys: str) -> str:
    return next(filter(None, (label(entry.get(key)) for key in keys)), "")


def _time(entry: Record) -> str:
    value = next((entry[key] for key in _TIME_KEYS if entry.get(key)), None)
    if isinstance(value, str) and re.fullmatch(_EPOCH, value):
        value = float(value)
    return iso_time(value) or (value[:_LONGEST_TIME] if isinstance(value, str) else "")


def _is_message(entry: Record) -> bool:
    # A program's log also has a name and a message on every line.
    spoken = first(entry, *_ROLE_KEYS[:-1]) or (first(entry, "name") and "text" in entry)
    return bool(spoken) and any(key in entry for key in _TEXT_KEYS)
