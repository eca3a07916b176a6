"""Gemini CLI's transcripts: one JSON document, or lines in which a message is written again whenever it grows."""

from __future__ import annotations

import re
from pathlib import Path

from memlore.transcripts.events import COMPACTION, REPLY, TOOL, Event
from memlore.transcripts.gemini_calls import call_events, prompt_events
from memlore.transcripts.lines import LineReader, Recent, last_records
from memlore.transcripts.values import Record, first, iso_time, joined, record, records, string, texts

_NOTICES = ("info", "warning", "error")
_FINISHED = ("success", "error")
# A compression writes its summary as a prompt, this as the answer, and then copies of the messages that it keeps.
# Removed ids are no sign of one, since resuming removes some too.
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_AFTER_SETUP = "Got it. Thanks for the context!"


def project_root(folder: Path) -> str:
    """The project that one of the host's folders belongs to, if it says so."""
    path = folder / ".project_root"
    try:
        return path.read_text("utf-8", "replace").strip() if path.is_file() else ""
    except OSError:
        return ""


def last_reply(transcript: str | Path, end: int | None = None) -> Record:
    """The model's latest message before `end`."""
    return next((entry for entry in last_records(transcript, '"gemini"', end) if entry.get("type") == "gemini"), {})


class Reader(LineReader):
    has_header = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        chats = next((folder for folder in path.parents[:2] if folder.name == "chats"), None)
        self._parent = path.parent.name if chats and chats != path.parent else ""
        self._place = Event(TOOL, path.stem, cwd=project_root(chats.parent) if chats else "")
        self._done = Recent()
        self._prompts: list[Event] = []
        """The latest prompt, until its answer shows that it was no summary."""
        self._copying = False
        self._begun = False

    def resume(self, offset: int) -> None:
        self._begun = True
        self._message(last_reply(self.path, offset))
        self._copying = False

    def settled(self) -> bool:
        return not self._prompts and not self._copying

    def finish(self) -> list[Event]:
        prompts, self._prompts = self._prompts, []
        return prompts

    def read(self, entry: Record) -> list[Event] | None:
        if "sessionId" in entry and "type" not in entry:
            self._begin(entry)
            return self._history(records(entry.get("messages")))
        if "$set" in entry:
            return self._history(records(record(entry["$set"]).get("messages")))
        if "$patch" in entry or "$rewindTo" in entry:
            # They change what the model is sent from now on, and not what happened.
            self._copying = False
            return []
        if entry.get("type") not in ("user", "gemini", *_NOTICES):
            return None
        self._copying = self._copying and "thoughts" not in entry
        return [] if self._copying else self._message(entry)

    def _begin(self, header: Record) -> None:
        own = first(header, "sessionId") or self.path.stem
        subagent = header.get("kind") == "subagent"
        folders = texts(header.get("directories"))
        self._place = self._place._replace(
            session=(subagent and self._parent) or own,
            agent=own if subagent else "",
            cwd=self._place.cwd or (folders[0] if folders else ""),
        )

    def _history(self, messages: list[Record]) -> list[Event]:
        """All messages at once. Once a file has told some one by one, only a compression is news."""
        if not messages:
            return []
        if self._begun:
            messages = [message for message in messages if joined(message.get("content")) == _AFTER_SUMMARY]
        events = [event for message in messages for event in self._message(message)]
        self._copying = False
        return events

    def _message(self, message: Record) -> list[Event]:
        ref, content = first(message, "id"), message.get("content")
        place = self._place._replace(ref=ref, time=iso_time(message.get("timestamp")))
        if message.get("type") == "user":
            prompts = prompt_events(place, content)
            if not prompts or self._done.seen(ref):
                return []
            earlier, self._prompts = self._prompts, prompts
            return earlier
        if message.get("type") != "gemini":
            return []
        self._begun = True
        events, text = self.finish(), "".join(texts(content)).strip()
        if text == _AFTER_SUMMARY:
            self._copying = True
            return [] if place.agent or self._done.seen(ref) else [place._replace(type=COMPACTION)]
        if text and text != _AFTER_SETUP and not self._done.seen(ref):
            events.append(place._replace(type=REPLY, text=text))
        for call in records(message.get("toolCalls")):
            if call.get("status") in _FINISHED and not self._done.seen(f"{ref} {first(call, 'id')}"):
                events += _called(place, call)
        return events


def _called(place: Event, call: Record) -> list[Event]:
    identity, tool = first(call, "id"), first(call, "name")
    answers = [record(part.get("functionResponse")) for part in records(call.get("result"))]
    answer = next((answer for answer in answers if answer.get("id") == identity), answers[0] if answers else {})
    response, display = record(answer.get("response")), call.get("resultDisplay")
    if served := re.fullmatch(r"(\S+) \((.+) MCP Server\)", first(call, "displayName")):
        tool = f"mcp__{served[2]}__{served[1]}"
    result = place._replace(
        ref=identity,
        time=iso_time(call.get("timestamp")) or place.time,
        output=first(response, "output", "error") or string(display),
        failed=call.get("status") == "error",
    )
    return call_events(result, tool, record(call.get("args")), display)
