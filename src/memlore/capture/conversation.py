"""What a conversation keeps of each event: what was said in full, and one line for what was done."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlore import events as types
from memlore.capture.commands import written_texts
from memlore.capture.event_filter import Admitted, error_key, is_document
from memlore.entry import short_hash
from memlore.events import Event
from memlore.layouts.roles import STORE_FOLDER
from memlore.store.conversations import Message
from memlore.text.excerpts import one_line

_COMMAND_LENGTH = 300
_VERBS = {"create": "Created", "delete": "Deleted"}
_TEXT_TITLES = {"pr": "Pull request"}
# A shorter change to a document is a touch-up that says nothing on its own.
_DOCUMENT_FROM = 80


class Ran(NamedTuple):
    """A command as its conversation has it. `exit_code` is 0 where it is not known."""

    command: str
    failed: bool
    exit_code: int
    outcome: str


def messages_of(admitted: Admitted, key: str) -> Iterator[tuple[str, Message]]:
    """The event's messages, each with the key by which it is stored only once."""
    event = admitted.event
    for number, (role, kind, text) in enumerate(_contents(event)):
        own = short_hash(key, str(number)) if number else key
        if kind == "plan":
            # A to-do list comes again whenever an item is ticked off.
            own = short_hash(re.sub(r"\[.\]", "", text))
        about = (("output", admitted.cached), ("in", event.cwd), ("error", _error_key(event)))
        notes = (("agent", event.agent), *(() if number else about), ("key", own))
        yield own, Message(role, text, event.speaker, event.time, event.ref, kind, notes)


def ran(action: str) -> Ran | None:
    """The command that `action_line` told of, if it was one."""
    found = re.fullmatch(r"(?:Ran|Started) `([^`]*)`(?: \(.*?\))? → (failed(?: \(exit (-?\d+)\))?)?:? ?(.*)", action)
    return Ran(found[1], bool(found[2]), int(found[3] or 0), found[4]) if found else None


def command_line(event: Event, length: int = _COMMAND_LENGTH) -> str:
    """A command in backticks, without the script or message that follows its first line."""
    first, _, rest = event.text.strip().partition("\n")
    line = one_line(first.replace("`", "'"), length)
    return f"`{line}{' …' if rest and not line.endswith('…') else ''}`"


def action_line(event: Event) -> str:
    """A command and what came of it, or the files that an edit changed."""
    if event.type == types.EDIT:
        return f"{_VERBS.get(event.name, 'Edited')} {', '.join(event.files)}"
    status = f"failed (exit {event.exit_code})" if event.exit_code else "failed"
    outcome = ": ".join(filter(None, [status if event.failed else "", one_line(event.output)]))
    purpose = f" ({one_line(event.name, 100)})" if event.name else ""
    return f"{'Started' if event.background else 'Ran'} {command_line(event)}{purpose} → {outcome or 'ok'}"


def _error_key(event: Event) -> str:
    return error_key(event.output) if event.type == types.COMMAND and event.failed else ""


def _contents(event: Event) -> Iterator[tuple[str, str, str]]:
    if event.type == types.COMMAND:
        yield "tool", "action", action_line(event)
        for what, text in () if event.failed else written_texts(event.text):
            yield "assistant", "message", f"{_TEXT_TITLES.get(what, what.capitalize())}: {text}"
    elif event.type == types.EDIT and event.files and not event.failed:
        yield "tool", "action", action_line(event)
        if is_document(event) and len(event.text) >= _DOCUMENT_FROM and f"{STORE_FOLDER}/" not in event.files[0]:
            yield "assistant", "message", f"Wrote in {event.files[0]}:\n{event.text}"
    elif event.type == types.TOOL and is_document(event) and not event.failed:
        yield "assistant", "message", f"Sent to {event.name.rpartition('__')[2]}:\n{event.text}"
    elif event.type == types.TASK:
        yield "assistant", "action", "\n".join(filter(None, [f"Finished the task: {event.name}", event.text]))
    elif event.text:
        yield from _said(event)


def _said(event: Event) -> Iterator[tuple[str, str, str]]:
    if event.type in (types.PROMPT, types.REPLY, types.QUESTION):
        yield "user" if event.type == types.PROMPT else "assistant", "message", event.text
        if event.type == types.QUESTION and event.output:
            yield "user", "message", event.output
    elif event.type == types.PLAN:
        yield "assistant", "plan", event.text
    elif event.type in (types.REPORT, types.SKILL):
        title = "Subagent's report" if event.type == types.REPORT else "Result of the skill"
        yield "assistant", "message", f"{title}{f' ({event.name})' if event.name else ''}:\n{event.text}"
