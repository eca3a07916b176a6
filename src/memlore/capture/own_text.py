"""Recognise memlore's own output and calls in a session, so that memory does not capture itself."""

import re

from memlore.capture.commands import programs
from memlore.events import COMMAND, SKILL, TOOL, Event
from memlore.hosts.registry import SKILLS

# Everything that memlore injects is one such element. Gemini CLI escapes its angle brackets.
_ELEMENTS = (("<memory project=", "</memory>"), ("&lt;memory project=", "&lt;/memory&gt;"))
# How memlore's commands and tools open their results, and the lines that those consist of.
_RESULT_STARTS = (
    'RESULTS for "',
    "ADDED to ",
    "KEPT in ",
    "DUPLICATE in ",
    "ARCHIVED: scratch.md",
    "WOULD FORGET ",
    "FORGOT ",
    "STATE of session ",
)
_RESULT_LINE = (
    # First a hit as a terminal shows it, on several lines.
    r"(?m)^(?:\n?\d+\. \[[^\]\n]+\] .*(?:\n   .*){0,100}?\n   id: \S+, [a-z]+ by .*"
    r'|RESULTS for ".*":|\d+\. \[[^\]\n]+\] .*\(score: [\d.]+.*|Nothing in memory matches\.'
    r"|   id: \S+, [a-z]+ by .*"
    r"|(?:ADDED to|DUPLICATE in|KEPT in) [a-z]+: .*|(?:REPLACED|SIMILAR, and kept): .*|  To undo, and keep both: .*"
    r"|  If (?:it no longer holds|all of them hold)\b.*replaces.*|  Until then, agents are told .*"
    r"|What it said before an edit (?:would go|went) with it: .*|ARCHIVED: scratch\.md .*"
    r"|MIGRATED: \d+ facts to .*|CLEARED: scratch\.md|   STALE: .*"
    r"|(?:WOULD FORGET|FORGOT) \d+ places? in .*(?:\n  \[[^\]\n]+\] .*|\n +and .*, which --json lists)*"
    r"|  \[[^\]\n]+:L\d+\] .*)$\n?"
)


def without_own_text(text: str) -> str:
    """`text` without injected context and without the lines of memlore's results."""
    for start, end in _ELEMENTS:
        if start in text:
            first, *rest = text.split(start)
            # An element that a host cut short has no end, and all that follows is its own.
            text = first + "".join(part.partition(end)[2] for part in rest)
    if any(start in text for start in _RESULT_STARTS):
        text = re.sub(_RESULT_LINE, "", text)
    return text


def is_own_call(event: Event) -> bool:
    """Whether the agent is calling memlore, as a command, a tool or a skill."""
    if event.type == COMMAND:
        return "memlore" in event.text and "memlore" in programs(event.text)
    if event.type == TOOL:
        return "memlore" in event.name or event.output.startswith(_RESULT_STARTS)
    return event.type == SKILL and event.name.endswith(SKILLS)
