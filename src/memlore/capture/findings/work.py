"""What a turn was asked to do, what it changed, and what it said at the end."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from memlore.capture.commands import written_texts
from memlore.capture.findings import prose_cues
from memlore.capture.findings import turn_cues as cues
from memlore.capture.findings.finding import Turn
from memlore.capture.findings.prose import WHY_LIMIT, digest, weight
from memlore.capture.findings.sentences import cue, section_of, sentences_of
from memlore.text.excerpts import one_line
from memlore.text.words import content_words
from memlore.transcripts.events import COMMAND, EDIT, PROMPT, REPLY, TOOL, Event

_TASK_LIMIT = 160
# A plan or a ticket that is handed over has its title within its first lines.
_TITLE_REACH = 300
_TITLE = r"<title>([^<]+)</title>|(?:^|\n|(?<=[:：]) )# +(?:(?:implementation )?plan[:：] *)?(\S.*?)(?= ##|\n|$)"
# An opening such as "This is broken." does not say what is wanted; with this many words of substance, a line does.
_ENOUGH_WORDS = 8


def as_typed(turn: Turn) -> str:
    """The turn's task with its lines and headings, which the working state does not keep."""
    opening = turn.task[:_TASK_LIMIT].split()[:-1]
    for event in (*reversed(turn.events), *reversed(turn.before)):
        if event.type == PROMPT and opening and event.text.split(None, len(opening))[:-1] == opening:
            return event.text
    return turn.task


def title_of(request: str) -> str:
    """The title of the plan or ticket in `request`, if it has one."""
    title = cue(_TITLE).search(request[: 2 * _TITLE_REACH])
    if title and title.start() < _TITLE_REACH and not cue(prose_cues.BACKGROUND).match(title[2] or ""):
        return one_line(title[1] or title[2], _TASK_LIMIT)
    return ""


@lru_cache(maxsize=8)
def task_line(request: str) -> str:
    """`request` in one line: the title of the plan or ticket in it, or else how it opens."""
    if title := title_of(request):
        return title
    line = ""
    for sentence in sentences_of(request[: 6 * _TASK_LIMIT]):
        if not weight(sentence.text):
            continue
        line = f"{line} {sentence.text}" if line else cue(cues.POLITE).sub("", sentence.text + " ", 1).strip()
        if weight(line) >= _ENOUGH_WORDS or len(line) >= _TASK_LIMIT:
            break
    return one_line(line or request, _TASK_LIMIT)


def background(request: str) -> str:
    """Why the work is wanted, where `request` has a section on that."""
    return digest(section_of(sentences_of(request), prose_cues.BACKGROUND), WHY_LIMIT) if "#" in request else ""


def is_procedure(task: str) -> bool:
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


def last_word(events: Sequence[Event]) -> Event | None:
    """The reply that closed the turn; None if the turn broke off in the middle of its work."""
    own = [event for event in events if not event.agent] or events
    for event in reversed(own):
        if event.type == REPLY:
            return None if event.text.endswith((":", "：")) else event
        if event.type in (COMMAND, EDIT) or (event.type == TOOL and event.files):
            break
    return None
