"""Which prompt is a session's task. A new prompt is, while its turn lasts. When that ends, what was done decides."""

import sys
from collections.abc import Sequence

from memlore.capture.findings import cues
from memlore.capture.findings.turn import changed_files, closing_reply, is_prose, published_texts
from memlore.capture.prompts import is_substantial, open_questions, telling_words
from memlore.capture.session_cursor import SessionCursor
from memlore.events import ASIDE, COMMAND, EDIT, PLAN, PROMPT, REPORT, TOOL, Event
from memlore.store import working_state as headings
from memlore.store.working_state import WorkingState
from memlore.text.excerpts import one_line
from memlore.text.words import content_words, is_unspaced

# A task's effort is the number of its tool calls, or this if it has led to an edit, a commit or a plan.
_WORK = sys.maxsize
# A prompt with this many telling words can be understood without the conversation.
_OWN_WORDS = 3
# An earlier prompt is the task if it has this many more words in common with the work than the latest.
_MARGIN = 3
# Fewer tool calls only answer a remark.
_RESEARCH_STEPS = 3
_REQUESTS_KEPT = 5
_FILES_KEPT = 50
# How much of a reply, a plan or a commit's message says what it is about.
_OPENING = 600


def settle_task(state: WorkingState, cursor: SessionCursor) -> str:
    """Decide the task at the end of the open turn, and return the prompt that the turn served."""
    turn, former = cursor.turn, "".join(_texts(cursor.task))
    asked = [_as_task(text) for text in _texts(turn[:1]) if is_substantial(text) and turn[0].name != ASIDE]
    requests = [*_texts(cursor.requests), *asked]
    effort = _WORK if is_work(turn) else sum(event.type in (TOOL, COMMAND, REPORT) for event in turn)
    task = state.task
    if cursor.task_effort != _WORK and _size(former) <= 1:
        # A bare path or word that led to nothing is no topic.
        state.lists[headings.TOPICS] = [topic for topic in state.lists[headings.TOPICS] if topic != former]
    if not former or task not in (former, *asked):
        # It is the first task, or one that the agent or the user has set.
        cursor.task_effort, requests = max(cursor.task_effort, effort if task in ("", *asked) else _WORK), []
    elif effort == _WORK:
        task = _task_of_work(cursor, former, requests)
        cursor.task_effort, requests = _WORK, []
    elif asked and _outweighs(asked[0], effort, former, cursor):
        cursor.task_effort, requests = effort, [former, *requests[:-1]]
    else:
        task = former
    if former:
        # A prompt has made the former task a topic already.
        _set_task(state, task, [*filter(names_work, asked if effort >= _RESEARCH_STEPS else ())] if asked else [former])
    open_files = () if published_texts(turn) else changed_files([*(cursor.work if task == former else ()), *turn])
    cursor.task, cursor.work = [], [Event(EDIT, "", files=open_files[-_FILES_KEPT:])]
    cursor.requests = [Event(PROMPT, "", text) for text in requests if names_work(text)][-_REQUESTS_KEPT:]
    return task if effort == _WORK and not any(map(names_work, asked)) else [task, *requests, *asked][-1]


def is_work(events: Sequence[Event]) -> bool:
    """Whether `events` changed a file, made a commit or a pull request, or laid out a plan."""
    return bool(changed_files(events) or published_texts(events)) or any(event.type == PLAN for event in events)


def names_work(prompt: str) -> bool:
    """Whether `prompt` says enough to be a task by itself, as a skill with an argument does."""
    is_skill = prompt.startswith("/") and is_substantial(prompt)
    return is_skill or _size(prompt) >= _OWN_WORDS


def _outweighs(prompt: str, effort: int, former: str, cursor: SessionCursor) -> bool:
    """Whether `prompt` takes the place of the `former` task although it has led to no work."""
    if cursor.ended and names_work(prompt) and not closing_reply(cursor.turn):
        return True  # The session ended before it was answered.
    if cursor.task_effort == _WORK:
        return False
    return not names_work(former) or (names_work(prompt) and effort >= _RESEARCH_STEPS and effort > cursor.task_effort)


def _task_of_work(cursor: SessionCursor, former: str, requests: Sequence[str]) -> str:
    """Return the prompt that led to the turn's work: one of the `requests` since the last work, or the `former`."""
    turn, former_is_work = cursor.turn, cursor.task_effort == _WORK
    files, done = changed_files(turn), _words_of(turn)
    own = [*map(_as_task, _texts(turn[:1]))]

    def shared(prompt: str) -> int:
        return len(_subject(prompt) & done)

    def may_be_task(prompt: str) -> bool:
        if not files and not any(event.type == PLAN for event in turn):
            # A commit hands in what was done before it, unless a subagent or a script has done this prompt's work.
            return shared(prompt) >= _OWN_WORDS
        if _follows_up(prompt, files, former, changed_files(cursor.work)):
            return False
        if prompt in own:
            return _size(prompt) > 1 or bool(_subject(prompt) & content_words(" ".join(files)))
        return shared(prompt) > 0

    named = [*filter(may_be_task, requests)]
    if not named:
        return former if former_is_work or names_work(former) else max([*reversed(requests), former], key=_size)
    *earlier, latest = named
    best = max(earlier if former_is_work else [former, *earlier], key=shared, default=latest)
    # After the agent has asked for a decision, the prompt gives that, and the task is what came before.
    asking = closing_reply(cursor.before)
    margin = 0 if asking and open_questions(asking.text) else _MARGIN if latest in own and names_work(latest) else 1
    return best if shared(best) >= max(shared(latest) + margin, 1) else latest


def _follows_up(prompt: str, files: Sequence[str], task: str, task_files: Sequence[str]) -> bool:
    """Whether changing `files` only rounds off `task`, whose changes to `task_files` are not committed yet."""
    if not (files and task_files) or (names_work(prompt) and _size(task) <= 1):
        return False
    new = [file for file in files if file not in task_files]
    if is_prose(files) and not is_prose(task_files):
        return True
    if len(files) < len(task_files):
        return len(new) < len(files) or bool(_subject(prompt) & content_words(" ".join((task, *task_files))))
    return not new and (not names_work(prompt) or bool(_subject(prompt) & _subject(task)))


def _words_of(turn: Sequence[Event]) -> frozenset[str]:
    """The words that describe a turn's work: its files, and how its plans, commits and closing reply open."""
    reply = closing_reply(turn)
    texts = [*published_texts(turn), *(event.text for event in turn if event.type == PLAN or event is reply)]
    return content_words(" ".join([*changed_files(turn), *(text[:_OPENING] for text in texts)]))


def _subject(prompt: str) -> frozenset[str]:
    return telling_words(prompt[:_OPENING]) - cues.PROCEDURE_WORDS


def _size(prompt: str) -> float:
    """The number of telling words. Text without spaces comes as overlapping pairs, about two to a word."""
    return sum(0.5 if is_unspaced(word[0]) else 1 for word in _subject(prompt) if not word.isdigit())


def _set_task(state: WorkingState, task: str, topics: Sequence[str]) -> None:
    """Make `task` the task, and keep the other `topics`."""
    for topic in topics:
        state.add(headings.TOPICS, topic)
    shortened = one_line(task, headings.LIMITS[headings.TOPICS][1])
    state.lists[headings.TOPICS] = [item for item in state.lists[headings.TOPICS] if item != shortened]
    state.add(headings.TASK, task)


def _texts(events: Sequence[Event]) -> list[str]:
    return [event.text for event in events if event.type == PROMPT and event.text]


def _as_task(prompt: str) -> str:
    length = headings.LIMITS[headings.TASK][1]
    return one_line(prompt[: 4 * length], length)
