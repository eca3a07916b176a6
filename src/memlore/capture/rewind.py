"""Take out of the store what some turns of a session put there, or bring it back. The caller holds the capture lock.

A rewind is often only inferred, so it destroys no message: it marks them, and all else can be made from them again.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import partial

from memlore.capture import turn_log
from memlore.capture.conversation import parse_action, parse_edit
from memlore.capture.daily_summary import without_summary_lines
from memlore.capture.findings.storage import Findings
from memlore.capture.turn_log import Change
from memlore.entry import DAILY, UNDONE, Entry
from memlore.events import COMMAND, EDIT, PROMPT, REPLY, Event
from memlore.store.conversations import conversation_paths, parse_conversation
from memlore.store.gitignore import writable_day
from memlore.store.lessons import (
    Lesson,
    drop_lessons,
    edit_lessons,
    history_path,
    lessons_path,
    read_history,
    read_lessons,
    retire_lessons,
)
from memlore.store.project import Store
from memlore.store.writes import edit
from memlore.text.dates import local_time, today
from memlore.text.document import Document, read_document
from memlore.text.words import bare

_COMMENT_END = " -->"


def take_out(store: Store, session: str, changes: Sequence[Change], findings: Findings, name: str) -> int:
    """Remove the turns' findings, lines in daily summaries and lessons, and return how many messages went.

    With the `name` of a turn that was taken back, its messages stay, marked with it.
    """
    keys = {change.value for change in changes if change.kind == turn_log.MESSAGE}
    standing = [message for message in _messages(store, session) if not message.retired]
    gone = [message.text for message in standing if message.noted("key") in keys]
    kept = [message.text for message in standing if message.noted("key") not in keys]
    _drop_quotes(store, session, gone, kept, name)
    for change in reversed(changes):
        findings.undo(change.kind, change.value, session)
    lines = {change.value for change in changes if change.kind == turn_log.DAILY_LINE}
    for day in {line.partition(":")[0] for line in lines}:
        in_project = writable_day(store, day) if store.extras.days else None
        for path in filter(None, (store.data_dir / DAILY / f"{day}.md", in_project)):
            edit(path, partial(without_summary_lines, session, day, lines))
    for path in conversation_paths(store, session):
        edit(path, partial(_without_messages, keys, name))
    return 0 if name else len(gone)


def bring_back(store: Store, session: str, name: str) -> list[Entry]:
    """Let the messages and lessons of the turn `name` stand again, and return the messages that were marked."""
    if not (messages := [message for message in _messages(store, session) if message.noted(UNDONE) == name]):
        return []
    retired = (lesson for lesson in read_history(store) if ("by", name) in lesson.retirement)
    if back := {lesson.id: lesson._replace(retirement=(), line=0) for lesson in retired}:
        edit_lessons(lessons_path(store), lambda own: (back | {lesson.id: lesson for lesson in own}).values())
        drop_lessons(history_path(store), back)
    for path in conversation_paths(store, session):
        edit(path, partial(_unmarked, name))
    return messages


def subagent_keys(store: Store, session: str, start: float, end: float) -> Iterator[str]:
    """The keys of what subagents did between two times, in seconds since 1970."""
    for message in _messages(store, session) if start < end else ():
        when = local_time(message.noted("time") or "") if message.noted("agent") else None
        if when and start <= when.timestamp() < end:
            yield message.noted("key") or ""


def events_of(messages: Sequence[Entry]) -> Iterator[Event]:
    """The events of one turn, as far as its messages tell them."""
    action = None
    for number, message in enumerate(messages):
        time, ref, agent, cwd = (message.noted(key) or "" for key in ("time", "ref", "agent", "in"))
        event = Event(REPLY, "", message.text, time, ref, agent=agent, cwd=cwd)
        if message.kind == "action":
            action = ref
            if ran := parse_action(message.text):
                outcome, code = "" if ran.outcome == "ok" else ran.outcome, ran.exit_code or None
                yield event._replace(type=COMMAND, text=ran.command, output=outcome, failed=ran.failed, exit_code=code)
            elif files := parse_edit(message.text):
                yield event._replace(type=EDIT, text="", name="edit", files=files)
        elif message.origin == "user":
            yield from [] if number else [event._replace(type=PROMPT)]
        # What a call wrote has the id of that call.
        elif message.kind == "message" and not agent and not (ref and ref == action):
            yield event


def _messages(store: Store, session: str) -> list[Entry]:
    files = (read_document(path).lines for path in conversation_paths(store, session))
    return [message for lines in files for message in parse_conversation(lines)]


def _without_messages(keys: Container[str], name: str, document: Document) -> Document:
    """A conversation in which the messages with these keys are marked with `name`, or without one are gone."""
    lines = document.lines
    messages = parse_conversation(lines)
    # A session whose cursor was lost is recorded once more.
    marked = {message.noted("key") for message in messages if message.noted(UNDONE) == name}
    for message in reversed(messages):
        if (key := message.noted("key")) not in keys or message.retired:
            continue
        if name and key not in marked:
            heading = lines[message.line - 2].rstrip().removesuffix(_COMMENT_END)
            lines[message.line - 2] = f"{heading} {UNDONE}={name}{_COMMENT_END}"
        else:
            # With its heading, and the blank line above that.
            del lines[max(message.line - 3, 1) : message.end_line]
    return document.splice(0, len(document.lines), lines)


def _unmarked(name: str, document: Document) -> Document:
    lines = [line.replace(f" {UNDONE}={name}", "") if line.startswith("## ") else line for line in document.lines]
    return document.splice(0, len(lines), lines)


def _drop_quotes(store: Store, session: str, gone: Sequence[str], kept: Sequence[str], name: str) -> None:
    """Remove the quotes that only messages which are `gone` hold, and retire a lesson that has no others."""
    if not any(quote.session == session for lesson in read_lessons(store) for quote in lesson.quotes):
        return
    lost, left = (" ".join(map(bare, texts)) for texts in (gone, kept))

    def revised(lesson: Lesson) -> Lesson | None:
        quotes = tuple(
            quote
            for quote in lesson.quotes
            if quote.session != session or bare(quote.text) not in lost or bare(quote.text) in left
        )
        is_unfounded = quotes != lesson.quotes and all(quote.earlier for quote in quotes) and not lesson.edited_lines
        return None if is_unfounded else lesson._replace(quotes=quotes)

    unfounded = (lesson for lesson in read_lessons(store) if not revised(lesson))
    retire_lessons(store, [lesson._replace(retirement=(("replaced", today()), ("by", name))) for lesson in unfounded])
    edit_lessons(lessons_path(store), lambda lessons: filter(None, map(revised, lessons)))
