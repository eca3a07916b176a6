"""What a conversation keeps of each event: what was said in full, and one line for what was done."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlore.capture.commands import error_key, written_texts
from memlore.capture.event_filter import SafeEvent, is_document
from memlore.entry import short_hash
from memlore.events import COMMAND, EDIT, PLAN, PROMPT, QUESTION, REPLY, REPORT, SKILL, TASK, TOOL, Event
from memlore.layouts.roles import STORE_FOLDER
from memlore.store.conversations import Message
from memlore.text.excerpts import code_span, one_line

_COMMAND_LENGTH = 300
_VERBS = {"create": "Created", "delete": "Deleted"}
_TEXT_TITLES = {"pr": "Pull request"}
# A shorter change to a document is a touch-up that says nothing on its own.
_DOCUMENT_FROM = 80


class StoredCommand(NamedTuple):
    """A command as read back from a conversation. `exit_code` is 0 where it is not known."""

    command: str
    failed: bool
    exit_code: int
    outcome: str


def messages_of(item: SafeEvent, key: str) -> Iterator[tuple[str, Message]]:
    """The event's messages, each with the key by which it is stored only once."""
    event = item.event
    for number, (role, kind, text) in enumerate(_contents(event)):
        own = short_hash(key, str(number)) if number else key
        if kind == "plan":
            # A to-do list comes again whenever an item is ticked off.
            own = short_hash(re.sub(r"\[.\]", "", text))
        about = (("output", item.cached), ("in", event.cwd), ("error", _error_key(event)))
        notes = (("agent", event.agent), *(() if number else about), ("key", own))
        yield own, Message(role, text, event.speaker, event.time, event.ref, kind, notes)


def parse_action(action: str) -> StoredCommand | None:
    """Return the command in a line that `_action_line` wrote, or None if the line is about something else."""
    found = re.fullmatch(r"(?:Ran|Started) (`+)(.*?)\1(?: \(.*?\))? → (failed(?: \(exit (-?\d+)\))?)?:? ?(.*)", action)
    return StoredCommand(found[2].strip(), bool(found[3]), int(found[4] or 0), found[5]) if found else None


def parse_edit(action: str) -> tuple[str, ...]:
    """Return the files in a line that `_action_line` wrote about an edit."""
    verb, _, files = action.partition(" ")
    return tuple(files.split(", ")) if verb in ("Edited", *_VERBS.values()) else ()


def command_line(event: Event, length: int = _COMMAND_LENGTH) -> str:
    """A command in backticks, without the script or message that follows its first line."""
    first, _, rest = event.text.strip().partition("\n")
    line = first.rstrip() if len(first) <= length and first.isprintable() else one_line(first, length)
    return code_span(f"{line} …" if rest and not line.endswith("…") else line)


def _action_line(event: Event) -> str:
    """A command and what came of it, or the files that an edit changed."""
    if event.type == EDIT:
        return f"{_VERBS.get(event.name, 'Edited')} {', '.join(event.files)}"
    status = f"failed (exit {event.exit_code})" if event.exit_code else "failed"
    outcome = ": ".join(filter(None, [status if event.failed else "", one_line(event.output)]))
    purpose = f" ({one_line(event.name, 100)})" if event.name else ""
    return f"{'Started' if event.background else 'Ran'} {command_line(event)}{purpose} → {outcome or 'ok'}"


def _error_key(event: Event) -> str:
    return error_key(event.output) if event.type == COMMAND and event.failed else ""


def _contents(event: Event) -> Iterator[tuple[str, str, str]]:
    """Yield the role, kind and text of each message that `event` gives."""
    if event.type == COMMAND:
        yield "tool", "action", _action_line(event)
        for what, text in () if event.failed else written_texts(event.text):
            yield "assistant", "message", f"{_TEXT_TITLES.get(what, what.capitalize())}: {text}"
    elif event.type == EDIT and event.files and not event.failed:
        yield "tool", "action", _action_line(event)
        if is_document(event) and len(event.text) >= _DOCUMENT_FROM and f"{STORE_FOLDER}/" not in event.files[0]:
            yield "assistant", "message", f"Wrote in {event.files[0]}:\n{event.text}"
    elif event.type == TOOL and is_document(event) and not event.failed:
        yield "assistant", "message", f"Sent to {event.name.rpartition('__')[2]}:\n{event.text}"
    elif event.type == TASK:
        yield "assistant", "action", "\n".join(filter(None, [f"Finished the task: {event.name}", event.text]))
    elif event.text:
        yield from _prose_contents(event)


def _prose_contents(event: Event) -> Iterator[tuple[str, str, str]]:
    if event.type in (PROMPT, REPLY, QUESTION):
        yield "user" if event.type == PROMPT else "assistant", "message", event.text
        if event.type == QUESTION and event.output:
            yield "user", "message", event.output
    elif event.type == PLAN:
        yield "assistant", "plan", event.text
    elif event.type in (REPORT, SKILL):
        title = "Subagent's report" if event.type == REPORT else "Result of the skill"
        yield "assistant", "message", f"{title}{f' ({event.name})' if event.name else ''}:\n{event.text}"
