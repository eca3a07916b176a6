"""Claude Code's hook payloads and replies."""

from __future__ import annotations

from collections.abc import Mapping

from memlore.events import TOOL, TURN_END, Event
from memlore.hosts import hook_call
from memlore.hosts.claude_code.tool_calls import (
    failure_events,
    prompt_events,
    reply_events,
    success_events,
    task_subject,
)
from memlore.hosts.hook_call import HookCall, context_reply, if_typed, restoring
from memlore.hosts.json_values import Record, first, record, string
from memlore.hosts.tool_events import report, tool_event

HOST = "claude-code"

# Each event's moment, and whether a reply reaches the model.
_MOMENTS = {
    "SessionStart": (hook_call.START, True),
    "SubagentStart": (hook_call.SUBAGENT_START, True),
    "UserPromptSubmit": (hook_call.PROMPT, True),
    "PreToolUse": (hook_call.BEFORE_TOOL, True),
    "PostToolUse": (hook_call.AFTER_TOOL, True),
    "PostToolUseFailure": (hook_call.AFTER_TOOL, True),
    "SubagentStop": (hook_call.OTHER, False),
    "Stop": (hook_call.STOP, False),
    "PreCompact": (hook_call.BEFORE_COMPACTION, True),
    "SessionEnd": (hook_call.END, False),
}


def parse(payload: object, environ: Mapping[str, str]) -> HookCall | None:
    """The call that `payload` describes, or None if it is of no interest."""
    given = record(payload)
    if "cursor_version" in given:
        from memlore.hosts.cursor.hooks import parse_borrowed

        return parse_borrowed(given, environ)
    name, session, cwd = (string(given.get(key)) for key in ("hook_event_name", "session_id", "cwd"))
    # The agent's own `cd` moves `cwd`, perhaps out of the project.
    folder = environ.get("CLAUDE_PROJECT_DIR") or cwd
    if name not in _MOMENTS or not session or not folder:
        return None
    agent = string(given.get("agent_id"))
    place = Event(TOOL, session, agent=agent, speaker=string(given.get("agent_type")) if agent else "", cwd=cwd)
    place = place._replace(scripted=environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"))
    if name == "SubagentStop" and not place.speaker:
        return None  # The summary of a compaction is written by a subagent without a type.
    moment, takes_context = _MOMENTS[name]
    transcript, events = first(given, "transcript_path"), tuple(_events(name, place, given))
    call = HookCall(moment, name, session, folder, transcript, events, takes_context, agent, HOST)
    return restoring(call, place) if moment == hook_call.START and given.get("source") == "compact" else if_typed(call)


def reply(call: HookCall, context: str) -> str:
    """What to print so that the model gets `context`."""
    # Only plain text joins the prompt that asks for the summary.
    return context if call.moment == hook_call.BEFORE_COMPACTION else context_reply(call, context)


def _events(name: str, place: Event, given: Record) -> list[Event]:
    said = string(given.get("last_assistant_message"))
    if name == "UserPromptSubmit":
        return [] if place.agent else prompt_events(place, string(given.get("prompt")))
    if name == "Stop":
        return [*reply_events(place, said), place._replace(type=TURN_END)]
    if name == "SubagentStop":
        return report(place, place.agent, said)
    tool, arguments = string(given.get("tool_name")), record(given.get("tool_input"))
    place = place._replace(call=string(given.get("tool_use_id")))
    if not tool or given.get("is_interrupt") is True:
        return []
    if name == "PreToolUse":
        return [tool_event(place, tool, arguments)]
    if name == "PostToolUseFailure":
        return failure_events(place, tool, arguments, string(given.get("error")))
    transcript, response = string(given.get("transcript_path")), given.get("tool_response")
    return success_events(place, tool, arguments, response, lambda number: task_subject(transcript, number))
