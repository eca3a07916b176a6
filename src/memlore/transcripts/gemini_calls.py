"""Prompts and tool calls in the shapes that Gemini CLI gives to both its hooks and its transcripts."""

from __future__ import annotations

import re

from memlore.transcripts.events import COMMAND, PROMPT, QUESTION, Event
from memlore.transcripts.injected import inside, without_injected, without_reminders
from memlore.transcripts.tools import answers_of, report, tool_event
from memlore.transcripts.values import Record, first, integer, parsed, record, texts, unpacked

_NOT_TYPED = ("System: ", "This is the Gemini CLI. We are setting up the context", "Here is the user's editor context")
_NUDGE = "Please continue."
_ATTACHED = "--- Content from referenced files ---"
_CANCELLED = ("[Operation Cancelled]", "Command was cancelled by user", "User dismissed ask_user")
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")
_TRAILERS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_NOTHING = ("(none)", "(empty)")
# A subagent hands in its answer with this tool, and the parent's call then returns it.
_HAND_IN = "complete_task"


def prompt_events(place: Event, content: object) -> list[Event]:
    pieces = [piece for piece in texts(content) if without_injected(piece) or piece.isspace()]
    text = without_injected("".join(pieces).partition(_ATTACHED)[0])
    typed = text and not place.agent and text != _NUDGE and not text.startswith(_NOT_TYPED)
    return [place._replace(type=PROMPT, text=text)] if typed else []


def call_events(result: Event, tool: str, arguments: Record, display: object) -> list[Event]:
    """A finished call. `result.output` is what the model was shown, and `display` what the user was."""
    output = without_reminders(result.output)
    if output.startswith("<untrusted_context>"):
        output = inside(output, "untrusted_context")
    if tool == _HAND_IN or output.startswith(_CANCELLED):
        return []
    if finished := re.match(r"Subagent '([^'\n]+)' finished\.\nTermination Reason: (\w+)\nResult:\n", output):
        if finished[2] == "GOAL":
            answer = output[finished.end() :]
            return report(result._replace(speaker=finished[1]), finished[1], _unwrapped(answer))
        result = result._replace(failed=True)
    if file := first(record(display), "filePath"):
        arguments = {**arguments, "file_path": file}
    event = tool_event(result._replace(output=output), tool, arguments)
    if event.type == QUESTION:
        return [event._replace(output=answers_of(unpacked(output).get("answers")) or output)]
    return [_with_exit_code(event) if event.type == COMMAND else event]


def _unwrapped(answer: str) -> str:
    fields = unpacked(answer)
    return first(fields, "response") or (first(fields, *fields) if len(fields) == 1 else "") or answer


def _with_exit_code(command: Event) -> Event:
    """The outcome is told in lines that follow the output. A command that worked has none for its code."""
    if not command.output.startswith(("Output: ", "Command: ")):
        return command._replace(background=command.background or command.output.startswith(_IN_BACKGROUND))
    lines = ("\n" + command.output).partition("\nOutput: ")[2].split("\n")
    told: dict[str, str] = {}
    names = list(_TRAILERS)
    while names and len(lines) > 1:
        name = names.pop()
        # The host's own error line cannot be told from a program's, unless it says that there was none.
        if lines[-1].startswith(f"{name}: ") and (name != "Error" or lines[-1].endswith(_NOTHING)):
            told[name] = lines.pop().removeprefix(f"{name}: ")
    told = {name: value for name, value in told.items() if value not in _NOTHING}
    stopped = told.get("Signal", "0") != "0"
    code = integer(parsed(told.get("Exit Code", "" if stopped or command.failed else "0")))
    output = "\n".join(lines)
    return command._replace(
        output="" if output in _NOTHING else output,
        exit_code=code,
        failed=command.failed or stopped or bool(code),
        background=command.background or "Background PIDs" in told,
    )
