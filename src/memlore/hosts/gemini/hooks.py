"""Gemini CLI's hook payloads and replies.

No hook follows a compression, and `PreCompress` comes before every call of the model. A real one shows only as a
compaction event in the transcript.
"""

from __future__ import annotations

from collections.abc import Mapping

from memlore.events import REPLY, TOOL, TURN_END, Event
from memlore.hosts import hook_call
from memlore.hosts.gemini.transcript import call_events, last_reply, prompt_events
from memlore.hosts.hook_call import HookCall, context_reply, ignoring_host_prompt
from memlore.hosts.json_values import Record, first, iso_time, joined, record

_HOST = "gemini"

# Each event's moment, and whether a reply reaches the model.
_MOMENTS = {
    "SessionStart": (hook_call.START, True),
    "BeforeAgent": (hook_call.PROMPT, True),
    "BeforeTool": (hook_call.BEFORE_TOOL, False),
    "AfterTool": (hook_call.AFTER_TOOL, True),
    "AfterAgent": (hook_call.STOP, False),
    "PreCompress": (hook_call.BEFORE_COMPACTION, False),
    "SessionEnd": (hook_call.END, False),
}
_SAID_NOTHING = "[no response text]"


def parse(payload: object, environ: Mapping[str, str]) -> HookCall | None:
    """The call that `payload` describes, or None if it is of no interest."""
    given = record(payload)
    name, session, cwd = (first(given, key) for key in ("hook_event_name", "session_id", "cwd"))
    folder = environ.get("GEMINI_PROJECT_DIR") or cwd
    if name not in _MOMENTS or not session or not folder:
        return None
    if name == "PreCompress" and given.get("trigger") != "manual":
        return None
    moment, takes_context = _MOMENTS[name]
    transcript = first(given, "transcript_path")
    if name == "SessionStart":
        # What is said after /clear is dropped, and a resumed session names a new file that it then does not use.
        takes_context = given.get("source") != "clear"
        transcript = "" if given.get("source") == "resume" else transcript
    events = _events(name, Event(TOOL, session, time=iso_time(given.get("timestamp")), cwd=cwd), given)
    return ignoring_host_prompt(
        HookCall(moment, name, session, folder, transcript, tuple(events), takes_context, host=_HOST)
    )


def reply(call: HookCall, context: str) -> str:
    """What to print so that the model gets `context`."""
    return context_reply(call, context)


def _events(name: str, base: Event, given: Record) -> list[Event]:
    if name == "BeforeAgent":
        # Only a headless run puts the start's context in front of the prompt.
        scripted = first(given, "prompt").startswith("<hook_context>")
        return prompt_events(base._replace(scripted=scripted), given.get("prompt"))
    if name == "AfterAgent":
        said = _last_reply_text(given)
        return [*([base._replace(type=REPLY, text=said)] if said else []), base._replace(type=TURN_END)]
    tool, served = first(given, "tool_name"), record(given.get("mcp_context"))
    if server := first(served, "server_name"):
        tool = f"mcp__{server}__{first(served, 'tool_name') or tool}"
    response = record(given.get("tool_response"))
    output = first(record(response.get("error")), "message") or joined(response.get("llmContent"))
    result = base._replace(output=output, failed=bool(response.get("error")))
    return call_events(result, tool, record(given.get("tool_input")), response.get("returnDisplay")) if tool else []


def _last_reply_text(given: Record) -> str:
    """Return the turn's last message. The payload joins all of the turn's messages, so the transcript is asked."""
    said = first(given, "prompt_response").strip()
    last = joined(last_reply(first(given, "transcript_path")).get("content")).strip()
    return last if last and said.endswith(last) else "" if said == _SAID_NOTHING else said
