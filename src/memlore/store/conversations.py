"""A conversation on disk: Markdown that only grows, in one file per session or, for a long one, several.

Each message is a heading with its provenance, and its text as a quote. Every line of the text carries the quote mark,
so no message can pass for a heading, and a write that was cut off cannot swallow the next one.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.entry import CONVERSATIONS, Entry, Pairs, short_hash
from memlore.markdown.markup import escape, provenance_comment, split_provenance, unescape
from memlore.store.project import Store
from memlore.store.state_folder import session_name
from memlore.store.writes import append, edit
from memlore.text.dates import day_of, local_time, today
from memlore.text.document import Document, read_document
from memlore.text.excerpts import one_line

# A file is indexed whole whenever it grows, so a long session goes on in a further one.
_PART_BYTES = 500_000

_ORIGIN_BY_ROLE = {
    "assistant": "agent",
    "agent": "agent",
    "model": "agent",
    "ai": "agent",
    "tool": "tool",
    "system": "tool",
    "file": "file",
}


class Message(NamedTuple):
    """One thing said or done. `time` is ISO 8601, and `ref` is the source's own id for it."""

    role: str
    text: str
    speaker: str = ""
    time: str = ""
    ref: str = ""
    kind: str = "message"
    notes: Pairs = ()
    """Further provenance."""


def append_messages(store: Store, session: str, messages: Sequence[Message]) -> None:
    """Add messages, already redacted. A new conversation is filed under the month of its first message."""
    if not messages:
        return
    title = f"# Conversation{provenance_comment((('session', session),))}\n"
    paths = conversation_paths(store, session) or [
        _month_folder(store, day_of(messages[0].time) or today()) / f"{session_name(session)}.md"
    ]
    size = paths[-1].stat().st_size if paths[-1].exists() else 0
    additions: dict[Path, list[str]] = {}
    for message in messages:
        if size >= _PART_BYTES:
            paths.append(_part(paths[0], len(paths) + 1))
            size = 0
        text = ("" if size else title) + _render(message)
        additions.setdefault(paths[-1], []).append(text)
        size += len(text.encode())
    for path, texts in additions.items():
        append(path, "".join(texts))


def correct_times(store: Store, session: str, corrections: Sequence[tuple[Message, str]]) -> None:
    """Give stored messages another time. Each comes as it is stored, with its new time."""
    times: dict[Message, list[str]] = {}
    for message, time in reversed(corrections):
        times.setdefault(message, []).append(time)

    def change(document: Document) -> Document:
        lines = document.lines
        for entry in parse_conversation(lines):
            if waiting := times.get(stored := as_message(entry)):
                lines[entry.line - 2] = _render(stored._replace(time=waiting.pop())).split("\n")[1]
        return document.splice(0, len(lines), lines)

    for path in conversation_paths(store, session) if corrections else ():
        edit(path, change)


def parse_conversation(lines: Sequence[str]) -> list[Entry]:
    """The messages of a conversation file."""
    session = dict(unescape(lines[:1])[1]).get("session", "")
    entries = []
    for heading, start, quoted in _sections(lines):
        text = unescape(quoted, inline=False)[0].strip()
        if text:
            provenance: Pairs = (("session", session), *split_provenance(heading)[1])
            noted = dict(provenance)
            identity = short_hash(CONVERSATIONS, session, noted.get("ref") or noted.get("key", ""), text)
            origin = _ORIGIN_BY_ROLE.get(noted.get("role", ""), "user")
            kind, date = noted.get("kind", "message"), day_of(noted.get("time", "")) or None
            span = (start + 1, start + len(quoted))
            entries.append(
                Entry(identity, CONVERSATIONS, "message", kind, origin, text, *span, (), date, (), provenance)
            )
    return entries


def conversation_paths(store: Store, session: str) -> list[Path]:
    """The session's files, in order."""
    folder, name = store.data_dir / CONVERSATIONS, session_name(session) + ".md"
    usual = _month_folder(store, today()) / name
    # A glob for the name would list every session of every month.
    paths = [usual] if usual.exists() else [month / name for month in folder.glob("*/*") if (month / name).exists()][:1]
    while paths and (following := _part(paths[0], len(paths) + 1)).exists():
        paths.append(following)
    return paths


def session_with_hash(store: Store, hashed: str) -> str:
    """The id of the stored session whose `short_hash` this is, or nothing."""
    for path in (store.data_dir / CONVERSATIONS).glob(f"*/*/*-{hashed[:8]}.md"):
        if short_hash(session := dict(unescape(read_document(path).lines[:1])[1]).get("session", "")) == hashed:
            return session
    return ""


def as_message(entry: Entry) -> Message:
    """The message that an entry of a conversation was written from."""
    noted = dict(entry.provenance)
    role, speaker, time, ref = (noted.get(key, "") for key in ("role", "speaker", "time", "ref"))
    return Message(role, entry.text, speaker, time, ref, entry.kind)


def _month_folder(store: Store, day: str) -> Path:
    return store.data_dir / CONVERSATIONS / day[:4] / day[5:7]


def _part(first: Path, number: int) -> Path:
    return first.with_suffix(f".{number}.md")


def _render(message: Message) -> str:
    who = escape(one_line(message.speaker or message.role, 60).replace("`", "'"))[0]
    provenance = (
        ("role", message.role),
        ("speaker", message.speaker),
        ("time", message.time),
        ("ref", message.ref),
        ("kind", "" if message.kind == "message" else message.kind),
        *message.notes,
    )
    quoted = "".join(f"> {line}\n" if line else ">\n" for line in escape(message.text, inline=False))
    moment = local_time(message.time) if ":" in message.time else None
    when = f", {moment:%Y-%m-%d %H:%M}" if moment else message.time and f", {message.time}"
    return f"\n## {who}{when}{provenance_comment(provenance)}\n{quoted}"


def _sections(lines: Sequence[str]) -> Iterator[tuple[str, int, list[str]]]:
    """Each message's heading, the number of lines before its text, and the text's lines without their marks."""
    starts = [number for number, line in enumerate(lines) if line.startswith("## ")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = [line[1:].removeprefix(" ") if line.startswith(">") else line for line in lines[start + 1 : end]]
        while body and not body[-1]:
            body.pop()
        yield lines[start], start + 1, body
