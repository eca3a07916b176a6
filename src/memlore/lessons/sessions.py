"""The stored sessions: which are finished, which are forks, and their passages with who really said each."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from memlore.capture.conversation import ran
from memlore.capture.session_cursor import RUNNING_FILE
from memlore.entry import CONVERSATIONS, Entry, short_hash
from memlore.markdown.markup import split_provenance
from memlore.store.conversations import parse_conversation
from memlore.store.lessons import AGENT, TOOL, USER
from memlore.store.project import Store
from memlore.store.working_state import STATES
from memlore.text.dates import local_time
from memlore.text.document import read_document
from memlore.text.phrase_hashes import Phrase, leads_in, without_phrases

IDLE_SECONDS = 3600
"""A session that has been silent this long is finished, though its host never said so."""

# Enough for a conversation's title and the heading of its first message.
_HEAD_BYTES = 2000
# A hook and a transcript stamp the same prompt this close together.
_SAME_MOMENT_SECONDS = 5
# Commits and mail are kept as conversations too.
_NOT_SESSIONS = ("git: ", "mail: ")

SAID = "said"
"""The user's own words."""
PASTED = "pasted"
"""Code or output in the user's turn."""
DOCUMENT = "document"
"""A plan or a skill's text in the user's turn, or what another person said."""
ANSWER = "answer"
"""The agent's last words in a turn."""
REMARK = "remark"
NOTE = "note"
"""What the agent wrote into a file that tells agents how to work."""
PUBLISHED = "published"
"""A commit message or a pull request's text."""
BACKGROUND = "background"
"""Other files that the agent wrote, its plans, and subagents' reports."""
WORKED = "worked"
FAILED = "failed"
OUTPUT = "output"
ERROR = "error"

_SPEAKERS = {SAID: USER, PASTED: TOOL, OUTPUT: TOOL, ERROR: TOOL}
# Claude Code opens a session with these words and the plan that its agent wrote in the one before.
_HANDED_PLAN = "Implement the following plan:"
# Gemini CLI appends the files that a prompt mentions.
_NOT_TYPED = re.compile(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|(?:^>[^\n]*\n?)+|<([a-zA-Z][\w-]*+)[^<>\n]*+>.*?</\2>"
    r"|^--- Content from referenced files ---.*",
    re.MULTILINE | re.DOTALL,
)
_HEADING = re.compile(r"^#{1,4} \S", re.MULTILINE)
# Codex's editor extension puts open files and selections above this line.
_OWN_REQUEST = "## My request for Codex:"
_OWN_SKILL = re.compile(r"[/$](?:\w+:)?memory-learn\b|# Learn from past sessions\n")
# These openings are memlore's own, from `capture.messages`.
_NOTE = re.compile(r"Wrote in (?:\S*/)?(?:(?:CLAUDE|AGENTS|GEMINI|MEMORY)(?:\.local)?|memory/\S+)\.md:\n")
_PUBLISHED = ("Commit: ", "Pull request: ")
_BACKGROUND = ("Wrote in ", "Sent to ", "Subagent's report", "Tag: ", "Issue: ", "Comment: ", "Release: ")


class Session(NamedTuple):
    """A conversation's files. `changed` is in seconds since 1970."""

    paths: tuple[str, ...]
    size: int
    changed: float


class Opening(NamedTuple):
    """A session's id, and the first message's key, the source's id for it, and its time in UTC."""

    session: str
    key: str
    ref: str
    time: str

    def is_shared_with(self, other: Opening) -> bool:
        """Whether both sessions begin with the very same message, as a session and its forks do."""
        if not self.key or self.key != other.key:
            return False
        ours, theirs = local_time(self.time), local_time(other.time)
        at_once = bool(ours and theirs and abs((ours - theirs).total_seconds()) <= _SAME_MOMENT_SECONDS)
        return self.ref == other.ref if self.ref and other.ref else at_once


def stored_sessions(store: Store) -> dict[str, Session]:
    """Every session under a hash of its name, so that a list of sessions gives none of them away."""
    found: dict[str, Session] = {}
    for folder in (store.data_dir / CONVERSATIONS).glob("*/*/"):
        with suppress(OSError), os.scandir(folder) as listing:
            # By length first, so that a session's parts come in order.
            for file in sorted(listing, key=lambda file: (len(file.name), file.name)):
                name, _, part = file.name.removesuffix(".md").partition(".")
                if name and file.name.endswith(".md") and (not part or part.isdecimal()):
                    status, (paths, size, changed) = file.stat(), found.get(name, ((), 0, 0.0))
                    found[name] = Session((*paths, file.path), size + status.st_size, max(changed, status.st_mtime))
    return {
        short_hash(name): session
        for name, session in found.items()
        if not (name.startswith(("git-", "mail-")) and opening_of(session).session.startswith(_NOT_SESSIONS))
    }


def opening_of(session: Session) -> Opening:
    head = ""
    with suppress(OSError), open(session.paths[0], "rb") as file:
        head = file.read(_HEAD_BYTES).decode(errors="replace")
    title, first = (dict(split_provenance(line)[1]) for line in [*re.findall(r"(?m)^##? .*", head), "", ""][:2])
    return Opening(title.get("session", ""), first.get("key", ""), first.get("ref", ""), utc(first.get("time", "")))


def messages_of(session: Session) -> list[Entry]:
    """The session's messages in the order in which they were stored."""
    return [entry for path in session.paths for entry in parse_conversation(read_document(Path(path)).lines)]


def is_finished(store: Store, session: Session) -> bool:
    """Whether it has ended, was imported, or has long been idle."""
    is_idle = abs(time.time() - session.changed) >= IDLE_SECONDS
    name = os.path.basename(session.paths[0]).partition(".")[0]
    return is_idle or not os.path.exists(os.path.join(store.data_dir, STATES, name, RUNNING_FILE))


def utc(time: str) -> str:
    """An ISO 8601 time in a form that sorts, or nothing."""
    when = local_time(time)
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if when else ""


class Passage(NamedTuple):
    """`message` is the place of its message in the session, and `time` is in UTC."""

    kind: str
    text: str
    message: int
    time: str

    @property
    def speaker(self) -> str:
        return _SPEAKERS.get(self.kind, AGENT)


def passages_of(messages: Sequence[Entry], blocked: Sequence[Phrase] = ()) -> list[Passage]:
    """In the messages' order, without the `blocked` words and without the turns that only ran memlore's own skill."""
    found: list[Passage] = []
    last_remark, skipping = None, False
    blocked = leads_in("\n|\n".join(message.text for message in messages), blocked)
    for position, message in enumerate(messages):
        if message.noted("role") in ("user", "human"):
            _close_turn(found, last_remark)
            last_remark, skipping = None, bool(_OWN_SKILL.match(message.text))
        time = utc(message.noted("time") or "")
        for kind, text in () if skipping else _pieces(message):
            if text := without_phrases(text, blocked).strip():
                last_remark = len(found) if kind == REMARK else last_remark
                found.append(Passage(kind, text, position, time))
    _close_turn(found, last_remark)
    return found


def _close_turn(found: list[Passage], last_remark: int | None) -> None:
    if last_remark is not None:
        found[last_remark] = found[last_remark]._replace(kind=ANSWER)


def _pieces(message: Entry) -> Iterator[tuple[str, str]]:
    text = message.text
    if message.origin == "user":
        is_theirs = message.noted("role") in ("user", "human") and not message.noted("speaker")
        yield from _in_users_turn(text) if is_theirs else [(DOCUMENT, text)]
    elif message.kind == "action" and (command := ran(text)):
        yield FAILED if command.failed else WORKED, command.command
        yield ERROR if command.failed else OUTPUT, command.outcome
    elif message.origin != "agent" or text.startswith("Result of the skill"):
        yield OUTPUT, text
    elif _NOTE.match(text):
        yield NOTE, text
    elif message.kind != "message" or text.startswith(_BACKGROUND):
        yield BACKGROUND, text
    else:
        yield PUBLISHED if text.startswith(_PUBLISHED) else REMARK, text


def _in_users_turn(text: str) -> Iterator[tuple[str, str]]:
    """In doubt a text is not the user's: it can then still carry a lesson, but not a rule."""
    if text.startswith(_HANDED_PLAN):
        yield DOCUMENT, text.removeprefix(_HANDED_PLAN)
        return
    setting, _, text = text.rpartition(_OWN_REQUEST)
    yield PASTED, setting
    without_blocks = _NOT_TYPED.sub(lambda block: " " * len(block[0]), text)
    # People rarely type several headings, and plans and skills nearly always have them.
    headings = [found.start() for found in _HEADING.finditer(without_blocks)]
    typed, done = text[: headings[0]] if headings[1:] else text, 0
    for block in _NOT_TYPED.finditer(typed):
        yield SAID, typed[done : block.start()]
        yield PASTED, block[0]
        done = block.end()
    yield SAID, typed[done:]
    yield DOCUMENT, text[len(typed) :]
