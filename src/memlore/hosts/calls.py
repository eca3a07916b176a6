"""One call of a hook, in the form that every host's payload is turned into."""

from __future__ import annotations

from typing import NamedTuple

from memlore.transcripts.events import Event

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
