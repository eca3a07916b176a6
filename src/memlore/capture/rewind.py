"""Take out of the store what some turns of a session put there. The caller holds the capture lock."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import partial

from memlore.capture import turn_log
from memlore.capture.daily_summary import without_summary_lines
from memlore.capture.findings.storage import Findings
from memlore.capture.turn_log import Change
from memlore.store.conversations import conversation_paths, parse_conversation
from memlore.store.lessons import Lesson, edit_lessons, lessons_path, read_lessons, retire_lessons
from memlore.store.project import Store
from memlore.store.sources import daily_path
from memlore.store.writes import edit
from memlore.text.dates import today
from memlore.text.document import Document, read_document
from memlore.text.words import bare


def take_out(store: Store, session: str, changes: Sequence[Change], findings: Findings) -> int:
    """Remove the turns' messages, findings, lines in daily summaries and lessons. Return how many messages went."""
    keys = {change.value for change in changes if change.kind == turn_log.MESSAGE}
    paths = conversation_paths(store, session)
    messages = [message for path in paths for message in parse_conversation(read_document(path).lines)]
    gone = [message.text for message in messages if message.noted("key") in keys]
    _drop_quotes(store, session, gone, [message.text for message in messages if message.noted("key") not in keys])
    for change in reversed(changes):
        findings.undo(change.kind, change.value, session)
    lines = {change.value for change in changes if change.kind == turn_log.DAILY_LINE}
    for day in {line.partition(":")[0] for line in lines}:
        edit(daily_path(store, day), partial(without_summary_lines, session, day, lines))
    for path in paths:
        edit(path, partial(_without_messages, keys))
    return len(gone)


def _without_messages(keys: Container[str], document: Document) -> Document:
    lines = document.lines
    for message in reversed(parse_conversation(lines)):
        if message.noted("key") in keys:
            # With its heading, and the blank line above that.
            del lines[max(message.line - 3, 1) : message.end_line]
    return document.splice(0, len(document.lines), lines)


def _drop_quotes(store: Store, session: str, gone: Sequence[str], kept: Sequence[str]) -> None:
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
    retire_lessons(store, [lesson._replace(retirement=(("replaced", today()),)) for lesson in unfounded])
    edit_lessons(lessons_path(store), lambda lessons: filter(None, map(revised, lessons)))
