"""A finished turn: what it was asked, what it changed and said, and the finding that may be drawn from it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from memlore.capture.commands import written_texts
from memlore.capture.findings import cues
from memlore.capture.findings.prose import WHY_LIMIT, content_size, cue, digest, section_of, sentences_of
from memlore.events import COMMAND, EDIT, PROMPT, REPLY, TOOL, Event
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

CATEGORIES = ("decision", "learning", "pattern", "gotcha", "issue")

_TASK_LIMIT = 160
# A plan or a ticket that is handed over has its title within its first lines.
_TITLE_REACH = 300
_TITLE = r"<title>([^<]+)</title>|(?:^|\n|(?<=[:：]) )# +(?:(?:implementation )?plan[:：] *)?(\S.*?)(?= ##|\n|$)"
# An opening such as "This is broken." does not say what is wanted; with this many words of substance, a line does.
_ENOUGH_WORDS = 8


class Turn(NamedTuple):
    """The events from a prompt to the agent's last reply, condensed and redacted.

    `before` has those of the turn before it, and `task` is the prompt that it served. `earlier` has the prompts,
    commands and edits of the turns before those two, from the first with a failure that is still open.
    """

    events: Sequence[Event]
    before: Sequence[Event] = ()
    task: str = ""
    earlier: Sequence[Event] = ()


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


def task_as_typed(turn: Turn) -> str:
    """The turn's task with its lines and headings, which the working state does not keep."""
    opening = turn.task[:_TASK_LIMIT].split()[:-1]
    for event in (*reversed(turn.events), *reversed(turn.before)):
        if event.type == PROMPT and opening and event.text.split(None, len(opening))[:-1] == opening:
            return event.text
    return turn.task


def title_of(request: str) -> str:
    """The title of the plan or ticket in `request`, if it has one."""
    title = cue(_TITLE).search(request[: 2 * _TITLE_REACH])
    if title and title.start() < _TITLE_REACH and not cue(cues.BACKGROUND).match(title[2] or ""):
        return one_line(title[1] or title[2], _TASK_LIMIT)
    return ""


@lru_cache(maxsize=8)
def task_line(request: str) -> str:
    """`request` in one line: the title of the plan or ticket in it, or else how it opens."""
    if title := title_of(request):
        return title
    line = ""
    for sentence in sentences_of(request[: 6 * _TASK_LIMIT]):
        if not content_size(sentence.text):
            continue
        line = f"{line} {sentence.text}" if line else cue(cues.POLITE).sub("", sentence.text + " ", 1).strip()
        if content_size(line) >= _ENOUGH_WORDS or len(line) >= _TASK_LIMIT:
            break
    return one_line(line or request, _TASK_LIMIT)


def background_of(request: str) -> str:
    """Why the work is wanted, where `request` has a section on that."""
    return digest(section_of(sentences_of(request), cues.BACKGROUND), WHY_LIMIT) if "#" in request else ""


def is_only_submission(task: str) -> bool:
    """Whether `task` only asks to commit, push or check work that was done before."""
    if re.search(cues.CHINESE_PROCEDURE, task):
        return True
    words = content_words(task)
    return len(words & cues.PROCEDURE_WORDS) * 2 >= len(words)


def changed_files(events: Iterable[Event]) -> tuple[str, ...]:
    """The files that `events` changed, without scratch files and the host's own."""
    files = dict.fromkeys(file for event in events if event.type == EDIT and not event.failed for file in event.files)
    return tuple(file for file in files if file and not cue(cues.SCRATCH_FILE).search(file))


def is_prose(files: Iterable[str]) -> bool:
    """Whether `files` are only documents."""
    return all(cue(cues.PROSE_FILE).search(file) for file in files)


def published_texts(events: Iterable[Event]) -> list[str]:
    """The messages of the commits and pull requests that `events` made."""
    commands = (event.text for event in events if event.type == COMMAND and not event.failed)
    return [text for command in commands for kind, text in written_texts(command) if kind in ("commit", "pr")]


def closing_reply(events: Sequence[Event]) -> Event | None:
    """The reply that closed the turn; None if the turn broke off in the middle of its work."""
    own = [event for event in events if not event.agent] or events
    for event in reversed(own):
        if event.type == REPLY:
            return None if event.text.endswith((":", "：")) else event
        if event.type in (COMMAND, EDIT) or (event.type == TOOL and event.files):
            break
    return None
