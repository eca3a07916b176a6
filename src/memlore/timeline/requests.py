"""A session as a row of requests, each with what came of it. Structure decides, so it works in every language."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memlore.capture.conversation import parse_edit
from memlore.capture.prompts import is_substantial
from memlore.entry import Entry
from memlore.errors import StorageError, Warn
from memlore.lessons import passages
from memlore.lessons.passages import Passage, passages_of
from memlore.lessons.sessions import utc
from memlore.store.conversations import conversation_paths, parse_conversation
from memlore.store.project import Store
from memlore.text.document import read_document
from memlore.text.excerpts import one_line, tokens_in

# A request with less than this share of the largest one's text is an aside. Chosen by reading 60 real sessions.
_MAIN_SHARE = 0.2
# An opening sentence of fewer tokens, such as "Good question." or "All tests pass.", says nothing of the subject.
_OPENER_TOKENS = 12
_SHORT_ANSWER = 150
# Enough of a text for the longest line that is made of it.
_READ = 4000
# The starts that `capture.conversation` gives a commit's message and a document with a title.
_COMMIT = "Commit: "
_PLAN = re.compile(r"Wrote in ([^\n]+):\n(?=# )")
# What git prints for a new commit: `[main 3f2a91c] Its subject`.
_NEW_COMMIT = re.compile(r"\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)")
# Code blocks, headings, rules, and the marks of lists, tables and emphasis.
_LAYOUT = re.compile(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^[ \t]*(?:#+ [^\n]*|[-=|: ]{3,}$|[-*•|] |\d+\. )|\*\*| \|$",
    re.MULTILINE | re.DOTALL,
)


class Line(NamedTuple):
    """One line about something, and the id that shows it in full."""

    id: str
    text: str


@dataclass
class Request:
    """What the user asked for, with the turns that only said to go on. `size` counts the characters that it led to."""

    asked: Line
    day: str
    time: str
    answer: Line | None = None
    size: int = 0
    messages: list[Entry] = field(default_factory=list)
    commits: list[Line] = field(default_factory=list)
    failures: list[Line] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        return [path for each in self.messages if each.kind == "action" for path in parse_edit(each.text)]

    @property
    def project_files(self) -> list[str]:
        """The `files` without those elsewhere, such as a host's plans."""
        return [path for path in self.files if not os.path.isabs(path)]


def requests_of(store: Store, session: str, warn: Warn) -> list[Request]:
    """The session's requests in order. One that goes on past midnight comes once for each day."""
    messages = _messages(store, session, warn)
    said: dict[int, list[Passage]] = {}
    for passage in passages_of(messages, ()):
        said.setdefault(passage.message, []).append(passage)
    requests: list[Request] = []
    for position, parts in said.items():
        message, day = messages[position], messages[position].date or ""
        text = _asked(parts) if message.origin == "user" else ""
        if not requests or is_substantial(text):
            requests.append(Request(Line(message.id, text), day, parts[0].time))
        elif day and day != requests[-1].day:
            requests.append(Request(requests[-1].asked, day, parts[0].time))
        _add(requests[-1], message, parts)
    return requests


def task_of(requests: Sequence[Request]) -> str:
    """The first request that is no aside."""
    return next((each.asked.text for each in _main(requests) if each.asked.text), "")


def outcome_of(requests: Sequence[Request]) -> str:
    """The commits' subjects, or else the last answer to a request that is no aside, if possible one with edits."""
    if subjects := dict.fromkeys(commit.text for each in requests for commit in each.commits):
        return "; ".join(subjects)
    best_last = [*requests, *sorted(_main(requests), key=lambda each: bool(each.project_files))]
    return next((each.answer.text for each in reversed(best_last) if each.answer), "")


def commit_made(output: str) -> Line | None:
    """The commit that a command's output reports."""
    return Line(found[1], found[2]) if (found := _NEW_COMMIT.search(output)) else None


def _messages(store: Store, session: str, warn: Warn) -> list[Entry]:
    messages: list[Entry] = []
    for path in conversation_paths(store, session):
        try:
            messages += parse_conversation(read_document(path).lines)
        except StorageError as error:
            warn(f"Skipped: {error}")
    # Subagents' commands are stored after their session's own.
    if any(each.noted("agent") for each in messages) and all(each.noted("time") for each in messages):
        messages.sort(key=lambda each: utc(each.noted("time") or ""))
    return messages


def _main(requests: Sequence[Request]) -> list[Request]:
    least = _MAIN_SHARE * max((each.size for each in requests), default=0)
    return [each for each in requests if each.size >= least]


def _add(request: Request, message: Entry, parts: Sequence[Passage]) -> None:
    before = request.messages[-1] if request.messages else None
    request.messages.append(message)
    request.size += min(len(message.text), _READ)
    first, last = parts[0], parts[-1]
    if first.kind == passages.ANSWER:
        request.answer = Line(message.id, _conclusion(message.text))
    elif (written := _PLAN.match(message.text)) and os.path.isabs(written[1]) and not request.project_files:
        # A turn that ends in a plan has no closing words.
        request.answer = Line(message.id, _titled(message.text[written.end() :]))
    elif first.kind == passages.FAILED:
        error = f": {last.text}" if last.kind == passages.ERROR else ""
        request.failures.append(Line(message.id, f"`{one_line(first.text, 80)}` failed{error}"))
    elif first.kind == passages.WORKED and (commit := commit_made(last.text)):
        request.commits.append(commit)
    elif first.kind == passages.PUBLISHED and message.text.startswith(_COMMIT):
        # The message has the whole subject, and the command before it the hash, unless git was told to be quiet.
        made = request.commits.pop() if request.commits and before and commit_made(before.text) else message
        request.commits.append(Line(made.id, message.text.removeprefix(_COMMIT).partition("\n")[0]))


def _asked(parts: Sequence[Passage]) -> str:
    """What the user typed, or else the plan or the text that they handed over."""
    typed = " ".join(part.text for part in parts if part.kind == passages.SAID)
    return _titled(typed if is_substantial(typed) else "\n".join(part.text for part in parts))


def _titled(text: str) -> str:
    """A text on one line. A document gives its title and then its prose."""
    title, _, rest = text[:_READ].partition("\n")
    return one_line(f"{title.lstrip('# ')}. {' '.join(_sentences(rest))}" if title.startswith("#") else text[:_READ])


def _conclusion(answer: str) -> str:
    """An answer from its first sentence of substance on. One that ends in a colon only announces what follows."""
    sentences = list(_sentences(answer[:_READ])) or [answer[:_READ]]
    telling = (
        at
        for at, sentence in enumerate(sentences)
        if "`" in sentence[:1] or (tokens_in(sentence) >= _OPENER_TOKENS and not sentence.endswith((":", "：")))
    )
    # In a short answer every sentence counts.
    start = next(telling, 0) if len(answer) > _SHORT_ANSWER else 0
    return one_line(" ".join(sentences[start:])).removesuffix(";")


def _sentences(text: str) -> Iterator[str]:
    """The sentences of Markdown. An item of a list gets a semicolon, so that it stays apart on one line."""
    for line in filter(None, map(str.strip, _LAYOUT.sub("", text).split("\n"))):
        closed = line + ";" * (line[-1].isalnum() or line[-1] in "`)")
        yield from filter(None, re.split(r"(?<=[.!?])\s+|(?<=[。！？])", closed))
