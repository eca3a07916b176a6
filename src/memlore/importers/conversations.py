"""Conversations that are only words: chat logs, mail, commits, and what a program hands over as plain dicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime

from memlore.capture.event_filter import safe_id, safe_time
from memlore.entry import CONVERSATIONS, short_hash
from memlore.errors import InputError, Warn
from memlore.hosts.json_values import MILLISECONDS_FROM
from memlore.redaction.redact import MAX_NAME, Intake, safe_start
from memlore.store.blocklist import Blocklist, BlocklistFile
from memlore.store.conversations import (
    Message,
    append_messages,
    as_message,
    conversation_paths,
    correct_times,
    parse_conversation,
)
from memlore.store.project import Store
from memlore.text.dates import date_order, find_date, two_readings
from memlore.text.document import read_document
from memlore.text.excerpts import one_line

_MAX_MESSAGE = 1_000_000


def add_conversation(store: Store, session: str, messages: Iterable[Mapping[str, object]], warn: Warn) -> int:
    """Store the messages that the session does not have yet, and count them. One bad message stores none."""
    names, texts = Intake(), Intake(personal=True)
    session = names.name(session, "The session's id")
    if not session:
        raise InputError("The session's id is empty.")
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise InputError("The messages must be a list of dicts, each with a role and a text.")
    items = list(messages)
    order = date_order("\n".join(str(item.get("time")) for item in items if isinstance(item, Mapping)))
    given = [_message(item, f"Message {number}", names, texts, order) for number, item in enumerate(items, start=1)]
    new = Chats(store).add([(session, message) for message in given])
    for notice in (*names.notice(), *texts.notice()) if new else ():
        warn(f"{notice.removesuffix('.')} (session {session}).")
    return len(new)


class Chats:
    """Adds messages to conversations that no hook follows. A message that its conversation has is passed over.

    With `whole`, a file is offered from its start, so it corrects the times that an earlier import could not read.
    """

    def __init__(self, store: Store, *, whole: bool = False) -> None:
        self._whole = whole
        self._store = store
        self._blocklist = BlocklistFile(store)
        # Counted, since someone may well say "yes" twice.
        self._stored: dict[str, Counter[str]] = {}
        self._sizes: dict[str, int] = {}
        self._offered: dict[str, Counter[str]] = {}

    def add(self, messages: Iterable[tuple[str, Message]]) -> list[Message]:
        """Redact and store messages, each given with its session, and return those that were new."""
        sessions: dict[str, list[Message]] = {}
        for session, message in messages:
            if (safe := _redacted(message)).text:
                sessions.setdefault(safe_id(session), []).append(safe)
        with self._store.capture_lock():
            blocklist = self._blocklist.now()
            allowed = {session: _allowed(blocklist, session, given) for session, given in sessions.items()}
            return [message for session, given in allowed.items() if given for message in self._add(session, given)]

    def _add(self, session: str, given: list[Message]) -> list[Message]:
        # Another process may have added to it since the last batch.
        if self._sizes.get(session) != self._size(session):
            parts = (parse_conversation(read_document(path).lines) for path in conversation_paths(self._store, session))
            self._stored[session] = Counter(_key(as_message(entry)) for entries in parts for entry in entries)
        stored, offered, new = self._stored[session], self._offered.setdefault(session, Counter()), []
        corrections = []
        for message in given:
            key = _key(message)
            offered[key] += 1
            if offered[key] > stored[key]:
                stored[key] += 1
                copies = _misread(message) if self._whole else ()
                if copy := next((each for each in copies if stored[_key(each)] > offered[_key(each)]), None):
                    stored[_key(copy)] -= 1
                    corrections.append((copy, message.time))
                else:
                    new.append(message)
        correct_times(self._store, session, corrections)
        append_messages(self._store, session, new)
        self._sizes[session] = self._size(session)
        return new

    def _size(self, session: str) -> int:
        return sum(path.stat().st_size for path in conversation_paths(self._store, session))


def trim_lines(text: str) -> str:
    """`text` without blanks at its ends, or at those of its lines."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def _redacted(message: Message) -> Message:
    return message._replace(
        text=trim_lines(safe_start(message.text, _MAX_MESSAGE)),
        speaker=one_line(safe_start(message.speaker, MAX_NAME)),
        time=safe_time(message.time),
        ref=safe_id(message.ref),
    )


def is_withheld(blocklist: Blocklist, session: str, message: Message) -> bool:
    """Whether an import would leave out any of a message, because it was forgotten."""
    safe = _redacted(message)
    return _allowed(blocklist, session, [safe]) != [safe]


def _allowed(blocklist: Blocklist, session: str, messages: list[Message]) -> list[Message]:
    """The messages without what has been forgotten."""
    if blocklist.covers_session(session) or blocklist.covers_name(session):
        return []
    if blocklist.entries:
        ids = (short_hash(CONVERSATIONS, session, message.ref, message.text) for message in messages)
        messages = [
            message for message, identity in zip(messages, ids, strict=True) if identity not in blocklist.entries
        ]
    # All at once, since most conversations have none of it.
    if not blocklist.phrases or not blocklist.covers_text(
        *(part for each in messages for part in (each.speaker, each.text))
    ):
        return messages
    others = (message for message in messages if not blocklist.covers_text(message.speaker))
    return [message._replace(text=text) for message in others if (text := blocklist.rest_of(message.text))]


def _misread(message: Message) -> list[Message]:
    """How a message may be stored already: without a time, without its zone, or with day and month swapped."""
    time = message.time
    times = {"", time.removesuffix("+00:00"), time[:4] + time[7:] + time[4:7] if ":" not in time else ""}
    return [message._replace(time=other) for other in sorted(times - {time})]


def _key(message: Message) -> str:
    return short_hash(message.role, message.text, message.speaker, message.time, message.ref)


def _message(item: object, what: str, names: Intake, texts: Intake, order: str) -> Message:
    if not isinstance(item, Mapping):
        raise InputError(f"{what} must be a dict with a role and a text, not {type(item).__name__}.")
    for key in ("role", "text"):
        if item.get(key) is None:
            raise InputError(f"{what} has no {key!r}.")
    ref = item.get("ref")
    return Message(
        role=names.name(item["role"], f"{what}'s role").casefold(),
        text=texts.text(item["text"], f"{what}'s text", _MAX_MESSAGE),
        speaker=texts.name(item.get("speaker") or "", f"{what}'s speaker"),
        time=_time(item.get("time"), what, order),
        ref="" if ref is None else names.name(str(ref), f"{what}'s ref"),
    )


def _time(value: object, what: str, order: str) -> str:
    if value is None or value == "":
        return ""
    if isinstance(value, date):
        return value.isoformat()
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / (1000 if value > MILLISECONDS_FROM else 1), UTC).isoformat()
        return datetime.fromisoformat(str(value).strip()).isoformat()
    except (ValueError, OverflowError, OSError):
        if day := find_date(str(value), order):
            return day
    if readings := two_readings(str(value)):
        raise InputError(f"{what}'s time is unclear: {readings}. Give the one that you mean.")
    raise InputError(f"{what}'s time, {value!r}, is not a date. Give it as in 2026-03-02T10:00:00.")
