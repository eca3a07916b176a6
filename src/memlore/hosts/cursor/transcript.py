"""Cursor's transcripts. They hold no ids, no times and no results of tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from memlore.events import PROMPT, REPLY, TOOL, TURN_END, Event
from memlore.hosts.injected_text import inside, without_injected
from memlore.hosts.json_values import Record, first, joined, record, records, unpacked
from memlore.hosts.past_sessions import PastSession, files_in, is_within, json_file, paths_in
from memlore.hosts.tool_events import tool_event
from memlore.hosts.transcripts import LineReader

# It stands where the model's thinking was.
_THINKING = "[REDACTED]"


def prompt_events(place: Event, text: str) -> list[Event]:
    text = inside(text, "user_query") or without_injected(text)
    return [place._replace(type=PROMPT, text=text)] if text and not place.agent else []


def reply_events(place: Event, text: str) -> list[Event]:
    text = "\n".join(line for line in text.split("\n") if line != _THINKING).strip()
    return [place._replace(type=REPLY, text=text)] if text else []


class Reader(LineReader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        subagent = path.parent.name == "subagents" and path.parent.parent.name
        self._place = Event(TOOL, subagent or path.stem, agent=path.stem if subagent else "")

    def read(self, entry: Record) -> list[Event] | None:
        place, content = self._place, record(entry.get("message")).get("content")
        if entry.get("type") == "turn_ended":
            return [] if place.agent else [place._replace(type=TURN_END)]
        if entry.get("role") == "user":
            return prompt_events(place, joined(content))
        if entry.get("role") != "assistant":
            return None
        calls = [_called(place, block) for block in records(content) if block.get("type") == "tool_use"]
        return reply_events(place, joined(content)) + calls

    @staticmethod
    def is_own_line(entry: Record) -> bool:
        return entry.keys() == {"role", "message"} and isinstance(record(entry["message"]).get("content"), list)


def _called(place: Event, block: Record) -> Event:
    tool, arguments = first(block, "name"), record(block.get("input")) or {"input": block.get("input")}
    if tool == "CallMcpTool":
        tool = f"mcp__{first(arguments, 'server')}__{first(arguments, 'toolName')}"
        arguments = unpacked(arguments.get("arguments"))
    return tool_event(place, tool, arguments)


def past_sessions(roots: list[Path]) -> Iterator[PastSession]:
    """The transcripts of the sessions that worked in one of `roots` or below."""
    # Its transcripts name no folder. Without the note of trust, only the name of the root itself is safe to go by.
    slugs = {_squeezed(str(root)) for root in roots}
    for folder in paths_in(Path.home() / ".cursor/projects", "*"):
        workspace = first(json_file(folder / ".workspace-trusted"), "workspacePath")
        if is_within(workspace, roots) if workspace else _squeezed(folder.name) in slugs:
            files = files_in(folder / "agent-transcripts", "**/*.jsonl")
            yield from (PastSession(path, "cursor") for path in sorted(files, key=lambda path: len(path.parts)))


def _squeezed(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-").casefold()
