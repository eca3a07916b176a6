"""Split a stored session into passages, and tell who really said each: the user, the agent or a tool."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlore.capture.conversation import parse_action
from memlore.entry import Entry
from memlore.lessons.sessions import utc
from memlore.store.lessons import AGENT, TOOL, USER
from memlore.text.phrase_hashes import Phrase, phrases_started_in, without_phrases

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
# memlore writes these openings itself, in `capture.conversation`.
_NOTE_START = re.compile(r"Wrote in (?:\S*/)?(?:(?:CLAUDE|AGENTS|GEMINI|MEMORY)(?:\.local)?|memory/\S+)\.md:\n")
_PUBLISHED_STARTS = ("Commit: ", "Pull request: ")
_BACKGROUND_STARTS = ("Wrote in ", "Sent to ", "Subagent's report", "Tag: ", "Issue: ", "Comment: ", "Release: ")


class Passage(NamedTuple):
    """A piece of a message. `message` is that message's position in the session, and `time` is in UTC."""

    kind: str
    text: str
    message: int
    time: str

    @property
    def speaker(self) -> str:
        return _SPEAKERS.get(self.kind, AGENT)


def passages_of(messages: Sequence[Entry], blocked: Sequence[Phrase]) -> list[Passage]:
    """Return the messages' passages, without the `blocked` words and the turns that were taken back or only learned."""
    found: list[Passage] = []
    last_remark, skipping = None, False
    blocked = phrases_started_in("\n|\n".join(message.text for message in messages), blocked)
    for position, message in enumerate(messages):
        if message.noted("role") in ("user", "human"):
            _mark_answer(found, last_remark)
            last_remark, skipping = None, bool(_OWN_SKILL.match(message.text))
        time = utc(message.noted("time") or "")
        for kind, text in () if skipping or message.retired else _pieces(message):
            if text := without_phrases(text, blocked).strip():
                last_remark = len(found) if kind == REMARK else last_remark
                found.append(Passage(kind, text, position, time))
    _mark_answer(found, last_remark)
    return found


def _mark_answer(found: list[Passage], last_remark: int | None) -> None:
    if last_remark is not None:
        found[last_remark] = found[last_remark]._replace(kind=ANSWER)


def _pieces(message: Entry) -> Iterator[tuple[str, str]]:
    """Yield the kind and the text of each passage in `message`."""
    text = message.text
    if message.origin == "user":
        is_theirs = message.noted("role") in ("user", "human") and not message.noted("speaker")
        yield from _in_users_turn(text) if is_theirs else [(DOCUMENT, text)]
    elif message.kind == "action" and (command := parse_action(text)):
        yield FAILED if command.failed else WORKED, command.command
        yield ERROR if command.failed else OUTPUT, command.outcome
    elif message.origin != "agent" or text.startswith("Result of the skill"):
        yield OUTPUT, text
    elif _NOTE_START.match(text):
        yield NOTE, text
    elif message.kind != "message" or text.startswith(_BACKGROUND_STARTS):
        yield BACKGROUND, text
    else:
        yield PUBLISHED if text.startswith(_PUBLISHED_STARTS) else REMARK, text


def _in_users_turn(text: str) -> Iterator[tuple[str, str]]:
    """Split a user's message into what they typed, what they pasted, and documents."""
    # In doubt a text is not the user's: it can then still carry a lesson, but not a rule.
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
