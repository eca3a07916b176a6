"""Claude Code's transcripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memlore.events import COMPACTION, PROMPT, TOOL, TURN_END, Event
from memlore.hosts.claude_code.branches import Branches
from memlore.hosts.claude_code.memory import SLUG_LENGTH, claude_projects, claude_slug
from memlore.hosts.claude_code.tool_calls import (
    failure_events,
    prompt_events,
    reply_events,
    success_events,
    task_subject,
)
from memlore.hosts.json_values import Record, first, iso_time, joined, parsed, record, records, string, texts
from memlore.hosts.past_sessions import PastSession, files_in, if_within, of_other_formats, paths_in, unlisted
from memlore.hosts.tool_events import subagent_report
from memlore.hosts.transcripts import LineReader, RecentIds, last_bytes, last_records, lines_of

_BOOKKEEPING_LISTED = """
    summary progress file-history-snapshot file-history-delta queue-operation last-prompt ai-title custom-title tag
    mode permission-mode pr-link agent-name agent-color agent-setting attribution-snapshot worktree-state cost-state
    content-replacement api-request api-request-blob api-request-shape api-request-route atis-latch call-started
    tools-used
"""
_BOOKKEEPING = frozenset(_BOOKKEEPING_LISTED.split())
# A line's first "type" is its own, or that of the attachment or progress report in it.
_SKIPPED = frozenset(
    kind.encode() for kind in (*_BOOKKEEPING, "hook_success", "hook_progress", "bash_progress", "agent_progress")
)
_FIRST_TYPE = rb'"type": ?"([\w-]+)"'
_LINE_ID = rb'"uuid": ?"([^"]+)"'
# Old versions start subagents with this task only to fill the provider's cache.
_WARM_UP = "Warmup"
# Still older ones write all their subagents into the parent's file, side by side and without ids.
_UNNAMED = "subagent"
_OWN_KEYS = ("sessionId", "leafUuid", "parentUuid", "isSnapshotUpdate")
# How far a hook looks back for the message that a prompt follows. The last is about a second of reading.
_LOOK_BACKS = (1 << 18, 1 << 22, 1 << 26)


class Reader(LineReader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._first_type = re.compile(_FIRST_TYPE)
        self._calls: dict[str, tuple[Event, str, Record]] = {}
        self._subjects: dict[str, str] = {}
        self._lines = RecentIds()
        self._branches = Branches()
        self._message = ""
        self._warming_up = False
        self._working = False
        self._start = 0
        self._looked_back = 0
        self._latest = ""
        self._last_reply: Event | None = None
        """A subagent's latest text, which is its report if nothing follows."""

    def skips(self, line: bytes) -> bool:
        if is_skipped := self._is_bookkeeping(line):
            self._branches.pass_over(line)
        return is_skipped

    def _is_bookkeeping(self, line: bytes) -> bool:
        found = self._first_type.search(line)
        return bool(found and found[1] in _SKIPPED and line.endswith((b"}\n", b"}\r\n")))

    def resume(self, offset: int) -> None:
        last = next(last_records(self.path, '"parentUuid"', offset), {})
        self._start, self._latest = offset, iso_time(last.get("timestamp"))
        self._branches = Branches(string(last.get("uuid")))

    def is_complete(self) -> bool:
        return not self._calls and not self._last_reply

    def finish(self) -> list[Event]:
        reply, self._last_reply = self._last_reply, None
        return subagent_report(reply, reply.agent, reply.text) if reply else []

    def read(self, entry: Record) -> list[Event] | None:
        kind = string(entry.get("type"))
        if kind not in ("user", "assistant", "system", "attachment"):
            return [] if kind in _BOOKKEEPING else None
        base = self._line(entry)
        prompt = None if base.agent else _prompt_in(entry, base)
        if origin := self._copied_from(entry, base, is_prompt=bool(prompt)):
            base = base._replace(session=origin, copied=True)
            prompt = prompt and _prompt_in(entry, base)
        is_repeated = self._is_repeated(base)
        if is_repeated and kind in ("user", "assistant"):
            return []
        events = self._events(kind, base, entry)
        if base.agent or is_repeated:
            return events
        if self._start and "parentUuid" in entry and kind in ("user", "assistant"):
            self._look_back(entry, is_prompt=bool(prompt))
        changes = self._branches.add(entry, prompt, base.time)
        changes = [each._replace(session=base.session, copied=base.copied) for each in changes]
        return [*changes, *(events or ())] if changes else events

    def _look_back(self, entry: Record, *, is_prompt: bool) -> None:
        """Read earlier lines into the tree, until it shows that `entry` cuts nothing off and takes nothing up."""
        for size in _LOOK_BACKS if is_prompt else _LOOK_BACKS[:-1]:
            if self._branches.continues(entry, is_prompt=is_prompt):
                return
            if size <= self._looked_back:
                continue
            self._looked_back = size if size < self.position else _LOOK_BACKS[-1]
            self._branches, lines = Branches(), set()
            for line, end in lines_of(self.path, max(self.position - size, 0)):
                if end >= self.position:
                    break
                earlier = {} if self.skips(line) else record(parsed(line))
                if (ref := string(earlier.get("uuid"))) not in lines and earlier.get("isSidechain") is not True:
                    lines.add(ref)
                    self._branches.add(earlier, _prompt_in(earlier, self._line(earlier)))

    def _events(self, kind: str, base: Event, entry: Record) -> list[Event] | None:
        if kind == "system":
            return self._system(base, entry)
        if kind == "attachment":
            return self._queued(base, record(entry.get("attachment")))
        message = record(entry.get("message"))
        if not isinstance(message.get("content"), str | list):
            return None
        if base.agent and entry.get("parentUuid", "") is None:
            self._warming_up = kind == "assistant" or joined(message["content"]) == _WARM_UP
        if base.agent and self._warming_up:
            return []
        if kind == "user":
            return self._user(base, entry, message["content"])
        if entry.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return []
        return self._assistant(base, message)

    def _copied_from(self, entry: Record, line: Event, *, is_prompt: bool) -> str:
        """The session that a fork has copied this line from, and to which it belongs, or nothing."""
        origin = first(record(entry.get("forkedFrom")), "sessionId") or first(entry, "requestSessionId")
        if not origin and not line.agent and (is_prompt or _is_queued(entry)):
            origin = first(self._next_answer(), "requestSessionId")
        return origin if origin != line.session else ""

    def _next_answer(self) -> Record:
        """The model's next line. `--fork-session` names the first session only in those."""
        for line, end in lines_of(self.path, self.position) if self.position else ():
            entry = record(parsed(line)) if b'"assistant"' in line and not self._is_bookkeeping(line) else {}
            if entry.get("type") == "assistant" or end > self.position + _LOOK_BACKS[1]:
                return entry
        return {}

    def _line(self, entry: Record) -> Event:
        return Event(
            TOOL,
            first(entry, "sessionId", "session_id") or self.path.stem,
            time=iso_time(entry.get("timestamp")),
            ref=string(entry.get("uuid")),
            agent=(string(entry.get("agentId")) or _UNNAMED) if entry.get("isSidechain") is True else "",
            speaker=string(entry.get("attributionAgent")),
            cwd=string(entry.get("cwd")),
            scripted=string(entry.get("entrypoint")).startswith("sdk"),
        )

    def _is_repeated(self, line: Event) -> bool:
        """Whether the line was read before. A resumed session may write old lines again, with their old ids."""
        if self._lines.seen(line.ref):
            return True
        return line.time < self._latest and line.ref in self._earlier_lines

    @cached_property
    def _earlier_lines(self) -> set[str]:
        return {found.decode("utf-8", "replace") for found in re.findall(_LINE_ID, last_bytes(self.path, self._start))}

    def _system(self, base: Event, entry: Record) -> list[Event]:
        subtype = entry.get("subtype")
        if base.agent:
            return []
        if subtype == "compact_boundary":
            return [base._replace(type=COMPACTION)]
        if subtype == "local_command" and (text := string(entry.get("content"))).startswith("<command-"):
            return prompt_events(base, text)
        return self._turn_end(base) if subtype in ("turn_duration", "stop_hook_summary") else []

    def _queued(self, base: Event, attachment: Record) -> list[Event]:
        """A prompt that was typed while the agent worked."""
        if attachment.get("type") != "queued_command" or attachment.get("isMeta") or base.agent:
            return []
        events = prompt_events(base, joined(attachment.get("prompt")))
        typed = attachment.get("commandMode") in (None, "prompt")
        return [event for event in events if typed or event.type != PROMPT]

    def _user(self, base: Event, entry: Record, content: object) -> list[Event]:
        results = [block for block in records(content) if block.get("type") == "tool_result"]
        if results:
            response = entry.get("toolUseResult") if len(results) == 1 else None
            return [event for block in results for event in self._result(base, block, response)]
        if entry.get("isCompactSummary"):
            return []
        if base.agent:
            return [] if entry.get("isMeta") else self.finish()
        events = _text_events(base, content)
        if not _is_typed(entry):
            return [event for event in events if event.type != PROMPT]
        self._calls.clear()
        return events

    def _result(self, base: Event, block: Record, response: object) -> list[Event]:
        if not (call := self._calls.pop(string(block.get("tool_use_id")), None)):
            return []
        (called, tool, arguments), shown = call, joined(block.get("content"))
        called = called._replace(time=base.time or called.time)
        if block.get("is_error"):
            return failure_events(called, tool, arguments, shown)
        if tool == "TaskCreate" and (created := re.match(r"Task #(\S+) created", shown)):
            self._subjects[created[1]] = first(arguments, "subject")
        return success_events(called._replace(output=shown), tool, arguments, response, self._subject)

    def _subject(self, number: str) -> str:
        if number not in self._subjects:
            self._subjects[number] = task_subject(self.path, number, self._start)
        return self._subjects[number]

    def _assistant(self, base: Event, message: Record) -> list[Event]:
        # The model is asked again only when all its calls are answered, so one that is still open is lost.
        if (identity := string(message.get("id"))) != self._message and base.agent != _UNNAMED:
            self._message = identity
            self._calls = {call: waiting for call, waiting in self._calls.items() if waiting[0].agent != base.agent}
        events = []
        if reply := self._last_reply:
            events = [reply] if reply.agent == base.agent else subagent_report(reply, reply.agent, reply.text)
            self._last_reply = None
        said = reply_events(base, joined(message["content"]))
        calls = [block for block in records(message["content"]) if block.get("type") == "tool_use"]
        for block in calls:
            call = string(block.get("id"))
            self._calls[call] = (base._replace(call=call), string(block.get("name")), record(block.get("input")))
        ended = bool(said) and not calls and message.get("stop_reason") == "end_turn"
        if not base.agent:
            self._working = True
            return events + said + (self._turn_end(base) if ended else [])
        if said and not calls:
            self._last_reply = said[0]
            return events + (self.finish() if ended else [])
        return events + said

    def _turn_end(self, base: Event) -> list[Event]:
        working, self._working = self._working, False
        self._calls.clear()
        return [base._replace(type=TURN_END)] if working else []

    @staticmethod
    def is_own_line(entry: Record) -> bool:
        kind = string(entry.get("type"))
        if kind and "role" not in entry and any(key in entry for key in _OWN_KEYS):
            return True
        return kind in ("user", "assistant") and "role" in record(entry.get("message"))


def _text_events(base: Event, content: object) -> list[Event]:
    pieces = texts(content)
    if len(pieces) > 1:
        pieces = [piece for piece in pieces if not piece.startswith("[Request interrupted")]
    return prompt_events(base, "\n".join(pieces))


def _is_typed(entry: Record) -> bool:
    return not entry.get("isMeta") and string(record(entry.get("origin")).get("kind")) in ("", "human", "user")


def _is_queued(entry: Record) -> bool:
    return record(entry.get("attachment")).get("type") == "queued_command"


def _prompt_in(entry: Record, base: Event) -> Event | None:
    """The prompt with which a line opens a turn."""
    if entry.get("type") != "user" or entry.get("isCompactSummary") or not _is_typed(entry):
        return None
    content = record(entry.get("message")).get("content")
    if any(block.get("type") == "tool_result" for block in records(content)):
        return None
    return next((event for event in _text_events(base, content) if event.type == PROMPT), None)


def past_sessions(roots: list[Path]) -> Iterator[PastSession]:
    """The transcripts of the sessions that worked in one of `roots` or below."""
    # A folder's name only narrows the search: /a/app-old and /a/app/old have the same one.
    slugs = tuple(claude_slug(root)[:SLUG_LENGTH].casefold() for root in roots)
    yield from unlisted(claude_projects(), "claude-code")
    for folder in paths_in(claude_projects(), "*"):
        if folder.name.casefold().startswith(slugs):
            yield from unlisted(folder, "claude-code", below=True)
            yield from of_other_formats(files_in(folder, "*-*-*-*-*.*"), (".jsonl",), "claude-code")
            for path in sorted(files_in(folder, "*.jsonl"), key=lambda path: path.name.startswith("agent-")):
                for past in if_within(path, "claude-code", roots):
                    subagents = [] if past.problem else files_in(folder / path.stem / "subagents", "**/agent-*.jsonl")
                    yield from (past, *(PastSession(file, "claude-code") for file in subagents))
