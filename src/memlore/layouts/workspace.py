"""A workspace's layout, and its `SESSION-STATE.md`, in which memlore keeps one marked part up to date.

People and agents write in that file too. The closing mark lists a hash of each line that memlore wrote, so any other
line is known to be someone's, and stays.
"""

from __future__ import annotations

from collections.abc import Sequence

from memlore.entry import short_hash
from memlore.layouts import default
from memlore.layouts.record_forms import Style
from memlore.layouts.roles import DAY_NAME, Extras, Layout, Place, Signs
from memlore.text.document import Document

PLACES: Layout = {
    **default.PLACES,
    "core": Place("MEMORY.md", "fact", heading="Core", other_files=("SOUL.md",)),
    "user": Place("USER.md", "fact"),
    "project": Place("MEMORY.md", "fact", heading="Project", takes_the_rest=True),
    "pointers": Place("MEMORY.md", "fact", heading="Pointers"),
    "rules": Place("memory/rules/", "rule"),
    "plans": Place("memory/plans.md", "plan"),
    "decisions": Place("memory/decisions.md", "decision"),
    "issues": Place("memory/issues.md", "issue"),
    "learnings": Place("memory/learnings.md", "learning"),
    "patterns": Place("memory/learnings.md", "pattern", heading="Patterns"),
    "gotchas": Place("memory/learnings.md", "gotcha", heading="Gotchas"),
    "errors": Place("memory/learnings.md", "pattern", heading="Error Patterns"),
    "tools": Place("memory/tools.md", "learning"),
    "projects": Place("memory/projects/", "fact"),
    "people": Place("memory/people/", "fact"),
}
EXTRAS = Extras("memory/archive", days="memory", state="SESSION-STATE.md")
# `MEMORY.md` or `memory/` alone could be anyone's.
SIGNS = Signs(2, ("MEMORY.md", "SESSION-STATE.md", f"memory/{DAY_NAME}", "memory/plans.md"))
STYLE = Style()


_OPENING = "<!-- memlore keeps the latest session's state from here on. What you add is moved above this line. -->"
_CLOSING = "<!-- memlore wrote "
_HASH_LENGTH = 6


def without_own_part(lines: Sequence[str]) -> list[str]:
    """The file's lines, each still at its own number, with memlore's left empty."""
    start, end, foreign = _own_part(lines)
    return [line if not start <= number < end or number in foreign else "" for number, line in enumerate(lines)]


def with_own_part(document: Document, new: Sequence[str]) -> Document:
    """The file with `new` as memlore's part. Lines that someone else put into that part move above it."""
    lines = document.lines
    start, end, foreign = _own_part(lines)
    above = [lines[number] for number in foreign] if lines else ["# Session State"]
    gap = [""] if above or (start and lines[start - 1].strip()) else []
    closing = _CLOSING + " ".join([*(_hash(line) for line in new if line), "-->"])
    return document.splice(start, end, [*above, *gap, _OPENING, *new, "", closing])


def _own_part(lines: Sequence[str]) -> tuple[int, int, list[int]]:
    """The span of the marked part, and the numbers of the lines in it that someone else wrote."""
    end = next((number for number in reversed(range(len(lines))) if lines[number].startswith(_CLOSING)), 0)
    start = next((number for number in reversed(range(end)) if lines[number] == _OPENING), None)
    if start is None or not lines[end].rstrip().endswith("-->"):
        return len(lines), len(lines), []
    own = set(lines[end].split())
    return start, end + 1, [n for n in range(start + 1, end) if lines[n].strip() and _hash(lines[n]) not in own]


def _hash(line: str) -> str:
    return short_hash(line.rstrip())[:_HASH_LENGTH]
