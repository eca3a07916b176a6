"""Codex's hook payloads and replies."""

from __future__ import annotations

from collections.abc import Mapping

from memlore.events import FORK, REPLY, TOOL, TURN_END, Event
from memlore.hosts import hook_call
from memlore.hosts.codex.tool_calls import call_events, logged_exit_code, prompt_events, report_events, with_output
from memlore.hosts.hook_call import HookCall, as_restore, context_reply, ignoring_host_prompt
from memlore.hosts.json_values import Record, first, record, unpacked

_HOST = "codex"

# Each event's moment, and whether a reply reaches the model.
_MOMENTS = {
    "SessionStart": (hook_call.START, True),
    "SubagentStart": (hook_call.SUBAGENT_START, True),
    "UserPromptSubmit": (hook_call.PROMPT, True),
    "PreToolUse": (hook_call.BEFORE_TOOL, True),
    "PostToolUse": (hook_call.AFTER_TOOL, True),
    "SubagentStop": (hook_call.OTHER, False),
    "Stop": (hook_call.STOP, False),
    "PreCompact": (hook_call.BEFORE_COMPACTION, False),
    "SessionEnd": (hook_call.END, False),
}
# Hooks get the names of these tools with their namespace glued on.
_AGENT_TOOLS = "collaboration"


def parse(payload: object, environ: Mapping[str, str]) -> HookCall | None:
    """The call that `payload` describes, or None if it is of no interest."""
    given = record(payload)
    name, session, cwd = (first(given, key) for key in ("hook_event_name", "session_id", "cwd"))
    if name not in _MOMENTS or not session or not cwd:
        return None
    agent = first(given, "agent_id")
    base = Event(TOOL, session, agent=agent, speaker=first(given, "agent_type") if agent else "", cwd=cwd)
    moment, takes_context = _MOMENTS[name]
    transcript, events = first(given, "transcript_path"), tuple(_events(name, base, given))
    call = HookCall(moment, name, session, cwd, transcript, events, takes_context, agent, _HOST)
    # Every other thread has its path from the start, before the file is written.
    call = call._replace(ephemeral=given.get("transcript_path", "") is None)
    return (
        as_restore(call, base)
        if moment == hook_call.START and given.get("source") == "compact"
        else ignoring_host_prompt(call)
    )


def reply(call: HookCall, context: str) -> str:
    """What to print so that the model gets `context`."""
    return context_reply(call, context)


def _events(name: str, base: Event, given: Record) -> list[Event]:
    said = first(given, "last_assistant_message").strip()
    if name == "SessionStart":
        return [base._replace(type=FORK)] if given.get("source") == "fork" else []
    if name == "UserPromptSubmit":
        return prompt_events(base, first(given, "prompt"))
    if name == "Stop":
        return [*([base._replace(type=REPLY, text=said)] if said else []), base._replace(type=TURN_END)]
    if name == "SubagentStop":
        return report_events(base, base.agent, said)
    if not (tool := first(given, "tool_name").removeprefix(_AGENT_TOOLS)):
        return []
    base, response = base._replace(call=first(given, "tool_use_id")), given.get("tool_response")
    if name == "PostToolUse" and tool == "Bash":
        code = logged_exit_code(first(given, "transcript_path"), base.call)
        base = base._replace(output=first(given, "tool_response"), exit_code=code, failed=bool(code))
    elif name == "PostToolUse":
        base = with_output(base, response)[0]
    return call_events(base, tool, unpacked(given.get("tool_input")))
