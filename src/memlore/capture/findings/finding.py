"""A turn, and a finding drawn from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlore.transcripts.events import Event

CATEGORIES = ("decision", "learning", "pattern", "gotcha", "issue")


class Turn(NamedTuple):
    """The events from a prompt to the agent's last word, condensed and redacted.

    `before` has those of the turn before it, and `task` is the last prompt that said what to do.
    """

    events: Sequence[Event]
    before: Sequence[Event] = ()
    task: str = ""


class Finding(NamedTuple):
    """Something that a reader can use without the session that it came from.

    `shape` is the structure that it was chosen by: task, fix, correction or note. A fix also has the `command` that
    failed, its `error`, and the `fix` that made it work.
    """

    shape: str
    category: str
    what: str
    why: str = ""
    task: str = ""
    files: tuple[str, ...] = ()
    agent: str = ""
    origin: str = "agent"
    command: str = ""
    error: str = ""
    fix: str = ""
