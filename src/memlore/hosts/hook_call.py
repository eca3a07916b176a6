"""One call of a hook, in the form that every host's payload is turned into."""

import json
from typing import NamedTuple

from memlore.events import COMPACTION, Event
from memlore.events import PROMPT as TYPED

START = "start"
RESTORE = "restore"
"""A start after the host compacted its context."""
SUBAGENT_START = "subagent-start"
PROMPT = "prompt"
BEFORE_TOOL = "before-tool"
"""Its events have not happened yet, so they are looked at and not stored."""
AFTER_TOOL = "after-tool"
STOP = "stop"
BEFORE_COMPACTION = "before-compaction"
END = "end"
OTHER = "other"
"""Events to store, at a moment when the host takes no reply."""


class HookCall(NamedTuple):
    """`event_name` is the host's own name for the moment, and `folder` is in the project."""

    moment: str
    event_name: str
    session: str
    folder: str
    transcript: str = ""
    events: tuple[Event, ...] = ()
    takes_context: bool = False
    """A reply to this call reaches the model."""
    agent: str = ""
    """The subagent that would get the reply; empty for the main agent."""
    host: str = ""
    """The host that made the call. It is not the one that the hook names where one host runs another's hooks."""


def restoring(call: HookCall, place: Event) -> HookCall:
    """`call` as the start that follows a compaction. A subagent's leaves the session's context as it was."""
    return call._replace(moment=RESTORE, events=() if call.agent else (place._replace(type=COMPACTION),))


def if_typed(call: HookCall) -> HookCall:
    """`call`, which is no prompt if the host sent its own text in the place of one."""
    if call.moment == PROMPT and not any(event.type == TYPED for event in call.events):
        return call._replace(moment=OTHER, takes_context=False)
    return call


def context_reply(call: HookCall, context: str) -> str:
    """The one reply that Claude Code, Codex and Gemini CLI all take. Codex rejects it if it has any other key."""
    if not context or not call.takes_context:
        return ""
    return json.dumps({"hookSpecificOutput": {"hookEventName": call.event_name, "additionalContext": context}})
