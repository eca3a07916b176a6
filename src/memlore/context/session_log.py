"""A session's own log: each context that its model was given, line by line, and the lines that found no room.

An entry is logged by its id and personal memory by a hash of its name, so the log has no copy of either. Only a line
without an id is logged as text, such as the working state, the runbook or a note. `forget` goes through those.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memlore.context.budget import STANDING_RULE, FittedContext, Line, Section
from memlore.entry import short_hash
from memlore.store.logs import Injection, read_injections
from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.writes import append
from memlore.text.document import read_bytes

SESSION_LOG = "contexts.jsonl"

# That note quotes the prompt as it was typed, and the quote is on its way into personal memory.
_RULE_NOTE = "A note that the prompt may state a standing rule, and how to save it. Its quote is not logged."


class LoggedLine(NamedTuple):
    """An `id`, or else a `text` with the `sources` of `Line`. One that was forgotten has neither.

    A procedure that was only named has its id, and as text the heading of that list.
    """

    id: str = ""
    text: str = ""
    sources: Sequence[str] = ()


class LoggedSection(NamedTuple):
    """An element of a context. `unnamed` counts the lines left out of which the log has only the number."""

    tag: str
    given: Sequence[LoggedLine]
    left_out: Sequence[LoggedLine]
    unnamed: int = 0


class LoggedContext(NamedTuple):
    time: str
    host: str
    moment: str
    bytes: int
    sections: Sequence[LoggedSection]

    @property
    def omitted(self) -> dict[str, int]:
        """How many lines each section had to leave out."""
        return {each.tag: count for each in self.sections if (count := len(each.left_out) + each.unnamed)}


def log_context(store: Store, injection: Injection, fitted: FittedContext) -> None:
    sections = [
        LoggedSection(
            given.tag,
            [_logged(given, line) for line in given.lines],
            [*(_logged(left, line) for line in left.lines), *map(LoggedLine, left.left_out)],
        )
        for given, left in zip(fitted.given, fitted.left_out, strict=True)
    ]
    context = LoggedContext(injection.time, injection.host, injection.moment, injection.bytes, sections)
    append(state_folder(store, injection.session) / SESSION_LOG, f"{context_line(context)}\n", sync=False)


def read_contexts(store: Store, session: str) -> list[LoggedContext]:
    """What a session was given, oldest first.

    Where only the project's log knows of a context, it has the ids of its entries in a section without a tag.
    """
    lines = (read_bytes(state_folder(store, session) / SESSION_LOG) or b"").decode(errors="replace").split("\n")
    own = [context for line in lines if (context := parse_context(line))]
    times = {context.time for context in own}
    others = [_of_ids(each) for each in read_injections(store) if each.session == session and each.time not in times]
    return [*others, *own]


def context_line(context: LoggedContext) -> str:
    return json.dumps(context._asdict(), separators=(",", ":"))


def parse_context(line: str) -> LoggedContext | None:
    """The context in a line of the log, or None if the line is damaged."""

    def lines(stored: Sequence[tuple[str, str, Sequence[str]]]) -> list[LoggedLine]:
        return [LoggedLine(str(identity), str(text), [*map(str, sources)]) for identity, text, sources in stored]

    with suppress(ValueError, TypeError, KeyError):
        record = json.loads(line)
        sections = [
            LoggedSection(str(tag), lines(given), lines(left), int(unnamed))
            for tag, given, left, unnamed in record["sections"]
        ]
        return LoggedContext(
            str(record["time"]), str(record["host"]), str(record["moment"]), int(record["bytes"]), sections
        )
    return None


def _logged(section: Section, line: Line) -> LoggedLine:
    if section.personal:
        return LoggedLine(short_hash(line.id), line.heading)
    if line.id:
        return LoggedLine(line.id)
    if section.tag == STANDING_RULE:
        return LoggedLine("", _RULE_NOTE)
    return LoggedLine("", f"{line.heading}: {line.text}" if line.heading else line.text, line.sources)


def _of_ids(injection: Injection) -> LoggedContext:
    sections = [LoggedSection("", [*map(LoggedLine, injection.ids)], [])]
    sections += [LoggedSection(tag, [], [], count) for tag, count in injection.omitted.items()]
    return LoggedContext(injection.time, injection.host, injection.moment, injection.bytes, sections)
