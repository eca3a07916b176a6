"""What happens in a session, in the one form that hooks and transcripts of every host are turned into."""

from typing import NamedTuple

PROMPT = "prompt"
"""`text` is what a person typed, without anything that the host added."""
REPLY = "reply"
"""`text` is what the agent said to the user. Thinking is no reply."""
COMMAND = "command"
"""`text` is a shell command, and `name` the agent's description of it."""
EDIT = "edit"
"""`files` were changed. `text` is what was written, `output` what it replaced or why it failed, and `name` is create,
edit or delete."""
TOOL = "tool"
"""Any other call: `name` is the tool, `text` its main argument, and `files` what it read."""
PLAN = "plan"
"""`text` is a plan or a to-do list, in Markdown."""
REPORT = "report"
"""`text` is what the subagent `agent` reported, and `name` what it was asked for."""
TASK = "task"
"""The task `name` was marked as done. `text` is its summary, if there is one."""
SKILL = "skill"
"""The skill `name` was called. `text` is its result, where the host gives one."""
QUESTION = "question"
"""`text` is what the agent asked the user through a tool, and `output` the answer."""
TURN_END = "turn-end"
"""The agent has finished, and waits for the user."""
COMPACTION = "compaction"
"""The host has dropped the session's earlier context."""
REWIND = "rewind"
"""The user took a turn back. It has the fields of that turn's prompt, and `name` is the time when they did so."""
STANDS = "stands"
"""A turn counts in this session: its branch goes on after a rewind, or a fork has copied it. As `REWIND` otherwise."""
FORK = "fork"
"""The session starts as a fork, so all that is older in its transcript is another session's."""

ASIDE = "aside"
"""The `name` of a prompt that only asks to remember something, and so sets no task."""
SESSION_END = "session-end"
"""The `text` of the end of a turn with which the session ends."""


class Event(NamedTuple):
    """One thing said or done. It is raw: nothing in it has been redacted yet."""

    type: str
    session: str
    text: str = ""
    time: str = ""
    """ISO 8601, or empty when the source has none."""
    ref: str = ""
    """The source's own id for it."""
    call: str = ""
    """A tool call's id, only where the host's hooks and its transcript give the same one."""
    agent: str = ""
    """The subagent that did it; empty for the main agent."""
    speaker: str = ""
    """A person's name in a chat log, or the kind of subagent where the host tells it."""
    name: str = ""
    files: tuple[str, ...] = ()
    output: str = ""
    failed: bool = False
    """The tool failed. A call that the user refused or interrupted is no event at all."""
    exit_code: int | None = None
    background: bool = False
    """The host left the command running."""
    cwd: str = ""
    scripted: bool = False
    """The host says that a program runs this session, and no person."""
    scope: tuple[str, ...] = ()
    """Every file, folder and glob that a tool call was pointed at. It decides what is excluded, and is not stored."""
    copied: bool = False
    """A fork's transcript repeats it. `session` is the one in which it happened, where the host names that."""
    mark: str = ""
    """A hash that a transcript's event shares with its copies in other transcripts, and with no other event."""


def rewind_of(prompt: Event, time: str) -> Event:
    """Return the event that takes back the turn of `prompt` at `time`."""
    return prompt._replace(type=REWIND, name=time)


def pack_event(event: Event) -> dict[str, object]:
    return {name: value for name, value in zip(Event._fields, event, strict=True) if value or name == "type"}


def unpack_event(packed: dict[str, object]) -> Event:
    known = {name: value for name, value in packed.items() if name in Event._fields}
    event = Event("", "")._replace(**known)  # type: ignore[arg-type]
    return event._replace(files=tuple(event.files))
