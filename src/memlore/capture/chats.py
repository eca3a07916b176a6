"""A conversation that a program hands over as plain dicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime

from memlore.errors import InputError
from memlore.files.conversations import Message, append_messages, as_message, conversation_path, parse_conversation
from memlore.files.document import read_document
from memlore.files.intake import Intake
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.text.dates import find_date

MAX_MESSAGE = 1_000_000
# As seconds since 1970 this would be the year 5138, so a larger number counts milliseconds.
_MILLISECONDS_FROM = 1e11


def add_conversation(store: Store, session: str, messages: Iterable[Mapping[str, object]], warn: Warn) -> int:
    """Store the messages that the session does not have yet, and count them. One bad message stores none."""
    names, texts = Intake(), Intake(personal=True)
    session = names.name(session, "The session's id")
    if not session:
        raise InputError("The session's id is empty.")
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise InputError("The messages must be a list of dicts, each with a role and a text.")
    given = [_message(item, f"Message {number}", names, texts) for number, item in enumerate(messages, start=1)]
    given = [message for message in given if message.text]
    store.make_data_dir()
    with store.lock():
        path = conversation_path(store, session, given[0].time if given else "")
        # Counted, since someone may well say "yes" twice.
        stored = Counter(as_message(entry) for entry in parse_conversation(read_document(path).lines))
        new = []
        for message in given:
            stored[message] -= 1
            if stored[message] < 0:
                new.append(message)
        append_messages(path, session, new)
    for notice in (*names.notice(), *texts.notice()) if new else ():
        warn(notice)
    return len(new)


def _message(item: object, what: str, names: Intake, texts: Intake) -> Message:
    if not isinstance(item, Mapping):
        raise InputError(f"{what} must be a dict with a role and a text, not {type(item).__name__}.")
    for key in ("role", "text"):
        if item.get(key) is None:
            raise InputError(f"{what} has no {key!r}.")
    ref = item.get("ref")
    return Message(
        role=names.name(item["role"], f"{what}'s role").casefold(),
        text=texts.text(item["text"], f"{what}'s text", MAX_MESSAGE),
        speaker=texts.name(item.get("speaker") or "", f"{what}'s speaker"),
        time=_time(item.get("time"), what),
        ref="" if ref is None else names.name(str(ref), f"{what}'s ref"),
    )


def _time(value: object, what: str) -> str:
    if value is None or value == "":
        return ""
    if isinstance(value, date):
        return value.isoformat()
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / (1000 if value > _MILLISECONDS_FROM else 1), UTC).isoformat()
        return datetime.fromisoformat(str(value).strip()).isoformat()
    except (ValueError, OverflowError, OSError):
        if day := find_date(str(value)):
            return day
    raise InputError(f"{what}'s time, {value!r}, is not a date. Give it as in 2026-03-02T10:00:00.")
