"""The data exports of ChatGPT and Claude.ai: `conversations.json`, by itself or in the zip file that it comes in."""

from __future__ import annotations

import io
import json
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from memlore.entry import short_hash
from memlore.errors import Warn
from memlore.hosts.json_values import Record, dig, first, iso_time, items, parsed, record, records, string, texts
from memlore.store.conversations import Message
from memlore.text.encoding import storable

# ChatGPT splits a large export into conversations-000.json and so on.
_MEMBER = re.compile(r"(?:^|/)conversations[^/]*\.json$")
_KEYS = (b'"mapping"', b'"chat_messages"')
_HEAD = 256 * 1024
_CHUNK = 1024 * 1024
_BETWEEN_VALUES = re.compile(r"[\s\[\],]*")
_DECODER = json.JSONDecoder(strict=False)
# `RuntimeError` is what `zipfile` raises for a password or an unknown compression, and `json` for endless nesting.
_DAMAGE = (ValueError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError)

_ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
# Other kinds of content are thinking, tool calls and their results, and the account's custom instructions.
_SPOKEN = ("text", "multimodal_text")
# ChatGPT marks citations and widgets with characters for private use: the kind, and then its arguments.
_WIDGET = re.compile(" ?\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_OTHER_MARKS = re.compile("[\ue200-\ue206]|【[^【】†]*†[^【】]*】")
# Claude.ai writes this into a message's `text` for each tool call.
_PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"


def is_export(path: Path) -> bool:
    """Whether the file holds conversations in the format of ChatGPT or Claude.ai."""
    with suppress(OSError, *_DAMAGE), closing(_files(path)) as files:
        for file in files:
            head = file.read(_HEAD)
            if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{")) and any(key in head for key in _KEYS):
                file.seek(0)
                return _is_conversation(record(next(_values(file), None)))
    return False


def exported_messages(path: Path, warn: Warn) -> Iterator[tuple[str, Message]]:
    """Each conversation's title and messages, with its id. Only one conversation is in memory at a time."""
    try:
        for file in _files(path):
            for conversation in map(record, _values(file)):
                yield from _messages(conversation)
    except _DAMAGE:
        warn(f"{path} is damaged, and was read only up to the damage. Download the export again.")


def _files(path: Path) -> Generator[IO[bytes], None, None]:
    with open(path, "rb") as file:
        if file.peek(2)[:2] != b"PK":
            yield file
            return
        with zipfile.ZipFile(file) as archive:
            for name in sorted(filter(_MEMBER.search, archive.namelist())):
                with archive.open(name) as member:
                    yield member


def _values(file: IO[bytes]) -> Iterator[object]:
    """The items of a JSON array, one by one. An export can be one line of a gigabyte."""
    with io.TextIOWrapper(file, "utf-8-sig", "replace") as stream:
        text, at = "", 0
        while True:
            at = gap.end() if (gap := _BETWEEN_VALUES.match(text, at)) else at
            try:
                value, at = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError:
                if more := stream.read(max(_CHUNK, len(text) - at)):
                    text, at = text[at:] + more, 0
                elif at == len(text):
                    return
                else:
                    raise
            else:
                yield value


def _is_conversation(entry: Record) -> bool:
    if isinstance(entry.get("mapping"), dict):
        return "current_node" in entry or any("message" in record(node) for node in record(entry["mapping"]).values())
    return isinstance(entry.get("chat_messages"), list) and "uuid" in entry


def _messages(conversation: Record) -> Iterator[tuple[str, Message]]:
    read = _chatgpt_messages if "mapping" in conversation else _claude_messages
    said = [message for message in read(conversation) if message.role and message.text.strip()]
    if not said:
        return
    time = iso_time(conversation.get("create_time") or conversation.get("created_at")) or said[0].time
    session = first(conversation, "conversation_id", "id", "uuid") or short_hash(time, said[0].text)
    # The title is a message and no part of the session's id, since a conversation can be renamed between two exports.
    yield session, Message("file", storable(first(conversation, "title", "name")), time=time, ref="title")
    for message in said:
        time = message.time or time
        yield session, message._replace(text=storable(message.text), time=time)


def _chatgpt_messages(conversation: Record) -> Iterator[Message]:
    nodes = {key: record(node) for key, node in record(conversation["mapping"]).items()}
    last = string(conversation.get("current_node"))
    if last not in nodes:
        parents = {string(node.get("parent")) for node in nodes.values()}
        ends = [key for key in reversed(nodes) if key not in parents]
        last = max(ends, key=lambda key: iso_time(dig(nodes[key], "message", "create_time")), default="")
    for key in _branch(nodes, last, "parent"):
        message = record(nodes[key].get("message"))
        is_hidden = dig(message, "metadata", "is_visually_hidden_from_conversation")
        is_for_tool = first(message, "recipient") not in ("", "all")
        if dig(message, "content", "content_type") in _SPOKEN and not is_hidden and not is_for_tool:
            # A part is a text, what was said aloud, or a pointer to a picture.
            text = "\n".join(texts(items(dig(message, "content", "parts"))))
            text = _OTHER_MARKS.sub("", _WIDGET.sub(_widget_text, text))
            role = _ROLES.get(string(dig(message, "author", "role")), "")
            yield Message(role, text, time=iso_time(message.get("create_time") or None), ref=key)


def _widget_text(widget: re.Match[str]) -> str:
    """The name that an `entity` shows in its sentence. Other widgets stand beside the text."""
    arguments = items(parsed(widget[2])) if widget[1] == "entity" else []
    return widget[0].partition("\ue200")[0] + string(arguments[1]) if len(arguments) > 1 else ""


def _claude_messages(conversation: Record) -> Iterator[Message]:
    listed = records(conversation.get("chat_messages"))
    nodes = {first(message, "uuid"): message for message in listed}
    # Only newer exports tell which message answers which. Edits and retries come later in the list than what they
    # replace. The first message of every branch has the same parent, which is no message.
    starts = {first(message, "parent_message_uuid") for message in listed} - nodes.keys()
    if (
        len(starts) == 1
        and any(first(message, "parent_message_uuid") in nodes for message in listed)
        and "" not in nodes
    ):
        last = first(conversation, "current_leaf_message_uuid")
        last = last if last in nodes else max(reversed(nodes), key=lambda key: first(nodes[key], "created_at"))
        listed = [nodes[key] for key in _branch(nodes, last, "parent_message_uuid")]
    for message in listed:
        # Where there are blocks, `text` repeats them with the thinking mixed in.
        blocks = records(message.get("content"))
        text = "\n\n".join(map(str.strip, texts(blocks))) if blocks else first(message, "text")
        role, time = _ROLES.get(first(message, "sender"), ""), iso_time(message.get("created_at"))
        yield Message(role, text.replace(_PLACEHOLDER, ""), time=time, ref=first(message, "uuid"))


def _branch(nodes: Mapping[str, Record], last: str, parent_key: str) -> list[str]:
    """The keys from the first message to `last`. What was edited away or answered again is on other branches."""
    keys: dict[str, None] = {}
    while last in nodes and last not in keys:
        keys[last] = None
        last = string(nodes[last].get(parent_key))
    return list(reversed(keys))
