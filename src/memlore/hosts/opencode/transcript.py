"""OpenCode's messages and their parts, which its exports, its database and its plugins all see in one shape."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.events import COMMAND, COMPACTION, PLAN, PROMPT, QUESTION, REPLY, TOOL, TURN_END, Event
from memlore.hosts.injected_text import inside, without_injected, without_reminders
from memlore.hosts.json_values import Record, dig, first, integer, iso_time, record, records
from memlore.hosts.past_sessions import PastSession, files_in, home_folder, is_within
from memlore.hosts.tool_events import answers_of, subagent_report, tool_event
from memlore.hosts.transcripts import LineReader, Tally, is_sqlite

_REFUSED = (
    "The user rejected permission",
    "The user has specified a rule",
    "The user dismissed",
    "Tool execution aborted",
    "Cancelled",
)
_ABORTED = "User aborted the command"
# An MCP tool is named server_tool, which can be taken apart only for a server that is known.
_OWN_SERVER = "memlore"


class Reader(LineReader):
    """Reads what `opencode export` prints."""

    def read(self, entry: Record) -> list[Event] | None:
        if not (info := record(entry.get("info"))):
            return None
        base = base_event(first(info, "id") or self.path.stem, first(info, "parentID"), first(info, "directory"))
        created, undone_from = (
            integer(dig(info, "time", "created")) or 0,
            first(record(info.get("revert")), "messageID"),
        )
        return [
            event
            for message in records(entry.get("messages"))
            for event in _standing_events(
                base, record(message.get("info")), records(message.get("parts")), created, undone_from
            )
        ]

    def read_whole(self, tally: Tally, sessions: Sequence[str]) -> Iterator[Event]:
        if not is_sqlite(self.path):
            yield from super().read_whole(tally, sessions)
            return
        from memlore.hosts.opencode.database import messages_in

        for message in messages_in(self.path, tally, sessions):
            session = message.session
            base = base_event(session.id, message.top_session, session.folder)
            yield from _standing_events(base, message.info, message.parts, session.created, session.undone_from)

    def can_follow(self) -> bool:
        return False

    @staticmethod
    def is_own_document(entry: Record) -> bool:
        return "id" in record(entry.get("info")) and "messages" in entry

    @staticmethod
    def is_own_database(path: Path) -> bool:
        from memlore.hosts.opencode.database import is_database

        return is_database(path)


def past_sessions(roots: list[Path]) -> Iterator[PastSession]:
    """The transcripts of the sessions that worked in one of `roots` or below."""
    from memlore.hosts.opencode.database import sessions_in

    home = home_folder("XDG_DATA_HOME", ".local/share") / "opencode"
    chosen = os.environ.get("OPENCODE_DB")
    for path in [home / chosen] if chosen else files_in(home, "opencode*.db"):
        with suppress(StorageError):
            if own := tuple(session.id for session in sessions_in(path) if is_within(session.folder, roots)):
                yield PastSession(path, "opencode", own)


def base_event(session: str, parent: str, folder: str) -> Event:
    """Return the base for a session's events. A subagent's belong to its parent's session."""
    return Event(TOOL, parent or session, agent=session if parent else "", cwd=folder)


def _standing_events(base: Event, info: Record, parts: list[Record], created: int, undone_from: str) -> list[Event]:
    """Return a message's events, unless it is undone. Its session was `created` at that time."""
    if undone_from and first(info, "id") >= undone_from:
        return []
    events = _message_events(base, info, parts)
    if not (written := integer(dig(info, "time", "created"))):
        return events
    # A fork gives the messages that it copies new ids, and keeps their times.
    return [
        event._replace(copied=written < created, mark=short_hash(str(written), event.call, event.text))
        for event in events
    ]


def _message_events(base: Event, info: Record, parts: list[Record]) -> list[Event]:
    base = base._replace(ref=first(info, "id"), time=iso_time(record(info.get("time")).get("created")))
    if info.get("role") == "user":
        return prompt_events(base, parts)
    if info.get("summary") is True:
        return [] if base.agent or info.get("error") else [base._replace(type=COMPACTION)]
    events = [event for part in parts for event in part_events(base, part)]
    if first(info, "finish") in ("", "tool-calls", "unknown") or any(part.get("type") == "tool" for part in parts):
        return events
    if base.agent:
        return events + subagent_report(base, base.agent, next(filter(None, map(_text, reversed(parts))), ""))
    return [*events, base._replace(type=TURN_END)]


def prompt_events(base: Event, parts: list[Record]) -> list[Event]:
    text = without_injected("\n".join(filter(None, map(_text, parts))))
    # `opencode run` puts quotes around an argument that has a space in it.
    if " " in text and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text, base = text[1:-1].replace('\\"', '"').strip(), base._replace(scripted=True)
    return [base._replace(type=PROMPT, text=text)] if text and not base.agent else []


def part_events(base: Event, part: Record) -> list[Event]:
    """A part of the agent's message. What a subagent says counts only once it is its report."""
    state = record(part.get("state"))
    time = iso_time(record((state or part).get("time")).get("end"))
    base = base._replace(ref=first(part, "id") or base.ref, time=time or base.time)
    if text := _text(part):
        return [] if base.agent else [base._replace(type=REPLY, text=text)]
    if part.get("type") != "tool" or state.get("status") not in ("completed", "error"):
        return []
    failed = state.get("status") == "error"
    result = base._replace(call=first(part, "callID"), failed=failed, output=first(state, "error", "output"))
    return call_events(result, first(part, "tool"), record(state.get("input")), record(state.get("metadata")))


def call_events(result: Event, tool: str, arguments: Record, metadata: Record) -> list[Event]:
    output = without_reminders(result.output)
    if result.failed and output.removeprefix("Error: ").startswith(_REFUSED):
        return []
    if tool == "task" and not result.failed and 'state="running"' not in output.partition("\n")[0]:
        speaker = first(arguments, "subagent_type")
        text = inside(output, "task_result") or output.partition("<task_metadata>")[0]
        agent = first(metadata, "sessionId") or speaker or tool
        return subagent_report(result._replace(speaker=speaker), agent, text, first(arguments, "description"))
    if tool.startswith(f"{_OWN_SERVER}_"):
        tool = f"mcp__{tool.replace('_', '__', 1)}"
    event = tool_event(result._replace(output=output, cwd=first(arguments, "workdir") or result.cwd), tool, arguments)
    if event.type == COMMAND:
        code = integer(metadata.get("exit"))
        if code is None and _ABORTED in output:
            return []
        # Plugins add their own text to the output, and leave the copy in the metadata alone.
        plain = first(metadata, "output")
        failed = event.failed or bool(code) or (code is None and "exit" in metadata)
        event = event._replace(output=plain if plain and code is not None else output, exit_code=code, failed=failed)
    elif event.type == QUESTION:
        event = event._replace(output=answers_of(metadata.get("answers")) or output)
    # A plugin hears of a new to-do list without the call that wrote it.
    return [event._replace(call="") if event.type == PLAN else event]


def _text(part: Record) -> str:
    spoken = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return first(part, "text").strip() if spoken else ""
