"""Finished work: what a commit, a closing reply, a task tool, a skill or a subagent says was done or found."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlore.capture.commands import written_texts
from memlore.capture.findings import prose_cues
from memlore.capture.findings import turn_cues as cues
from memlore.capture.findings.categories import category_of
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.prose import WHAT_LIMIT, digest, explains, is_concrete, outline, weight
from memlore.capture.findings.sentences import closed, cue, section_of, sentences_of
from memlore.capture.findings.work import background, changed_files, is_procedure, last_word, task_line, title_of
from memlore.capture.findings.worth import is_inventory, is_prose, is_side_work, is_tweak
from memlore.text.excerpts import one_line
from memlore.text.words import content_words, overlap
from memlore.transcripts.events import COMMAND, REPORT, SKILL, TASK, TOOL, Event

# In words of substance. Below these, real samples only said that something had been done, and not what.
_SUBJECT_WORDS = 6
_SUMMARY_WORDS = 5
_CONCLUSION_WORDS = 12
_PROSE_CHANGE_WORDS = 25
# After a reply this short, the request is the only account of the work.
_TERSE_REPLY = 200
# A report this short is all conclusion.
_SHORT_REPORT = 900
# An answer that took fewer look-ups is quicker to find again than to recall.
_RESEARCH_STEPS = 3
# Shares of words in common: with the first a text is about a request, with the second it repeats its subject.
_ON_TOPIC = 0.25
_SAME_SUBJECT = 0.5
# An account whose first characters hold this share of a request's words says it again.
_OPENING, _HELD = 80, 0.7


def finished_tasks(turn: Turn) -> Iterator[Finding]:
    """The work that `turn` finished, each piece from its best account."""
    published = list(_published(turn))
    described = [finding for finding in published if weight(finding.what) >= _CONCLUSION_WORDS]
    reply = last_word(turn.events)
    told: list[Finding] = []
    # A commit's body is written for later readers, and the reply after it says the same for this one.
    if reply and not described:
        files = changed_files(turn.events)
        told += _change(reply, files, turn) if _is_change(files, turn) else _answer(reply, turn)
    yield from described or told or [finding for finding in published if _stands_bare(finding, turn)]
    for event in turn.events:
        if event.type in (TASK, SKILL, REPORT) and not event.failed:
            yield from _delegated(event, turn)


def _stands_bare(commit: Finding, turn: Turn) -> bool:
    """Whether a commit of a few words gives a reason, or is the only account of a change that was asked for."""
    asked_for = overlap(task_line(turn.task), commit.what) >= _ON_TOPIC
    return explains(commit.what) or (asked_for and not commit.hands_in and not is_side_work(commit.files))


def _is_change(files: Sequence[str], turn: Turn) -> bool:
    """Whether code changed or a document is new. An account of revisions adds nothing to the document itself."""
    created = changed_files(event for event in turn.events if event.name == "create")
    return bool(created) or not is_prose(files)


def _published(turn: Turn) -> Iterator[Finding]:
    start = 0
    described = False
    for at, event in enumerate(turn.events):
        if event.type != COMMAND or event.failed or not ("commit" in event.text or "create" in event.text):
            continue
        for kind, text in written_texts(event.text):
            if (kind == "commit" or (kind == "pr" and not described)) and (what := _message(text)):
                edited = changed_files(turn.events[start:at])
                files = edited or (() if start else changed_files(turn.before))
                task = task_line(turn.task)
                if is_procedure(task) or not overlap(task, what):
                    task = task_line(text.partition("\n")[0])
                if not is_tweak(what, files):
                    yield Finding("task", "", what, task=task, files=files, agent=event.agent, hands_in=not edited)
                described = weight(what) >= _CONCLUSION_WORDS
                start = at


def _message(text: str) -> str:
    subject, _, rest = text.partition("\n")
    subject = closed(one_line(subject, WHAT_LIMIT // 3))
    if cue(cues.CHORE).search(subject):
        return ""
    body = digest(sentences_of(rest), WHAT_LIMIT - len(subject) - 1)
    if cue(cues.SIDE_WORK).match(subject) and not cue(cues.REASON).search(f"{subject} {body}"):
        return ""
    return f"{subject} {body}".strip() if weight(f"{subject} {body}") >= _SUBJECT_WORDS else ""


def _change(reply: Event, files: Sequence[str], turn: Turn) -> Iterator[Finding]:
    task = task_line(turn.task)
    what = outline(reply.text)
    only_prose = is_prose(files)
    if weight(what) < (_PROSE_CHANGE_WORDS if only_prose else _SUMMARY_WORDS) or not cue(cues.CHANGE).search(what):
        said_done = len(reply.text) <= _TERSE_REPLY and cue(cues.DONE).search(reply.text)
        if only_prose or not said_done or is_procedure(task) or weight(task) < _SUMMARY_WORDS or task.endswith("…"):
            return
        what = f"Done, in {', '.join(files[:3])}: {closed(task)}"
    chore = cue(cues.HOUSEKEEPING).search(task) or (is_procedure(task) and cue(cues.TIDYING).search(what))
    if chore or is_tweak(what, files) or is_inventory(reply.text, files):
        return
    subjectless = bool(cue(prose_cues.NO_SUBJECT).match(what))
    if (subjectless or title_of(turn.task)) and (lead := _lead(task, what)):
        room = WHAT_LIMIT - len(lead) - 1
        what = f"{lead} {what if len(what) <= room else outline(reply.text, room)}"
    elif subjectless and task.endswith("…") and not (is_concrete(what) or explains(what)):
        return
    yield Finding("task", "", what, background(turn.task), task, tuple(files), reply.agent)


def _lead(task: str, what: str) -> str:
    """`task` as a sentence to put before `what`, if it names the work and `what` opens without doing so."""
    if task.endswith("…") or is_procedure(task) or cue(cues.POINTING).search(task):
        return ""
    asked, opening = content_words(task), what[: 2 * len(task)]
    # A short Chinese task can stand whole in an opening that has far more words.
    repeats = overlap(task, opening) >= _SAME_SUBJECT or len(asked & content_words(what[:_OPENING])) >= _HELD * len(
        asked
    )
    return "" if repeats else closed(task)


def _answer(reply: Event, turn: Turn) -> Iterator[Finding]:
    task = task_line(turn.task)
    steps = sum(event.type in (TOOL, COMMAND, REPORT) for event in turn.events)
    if steps >= _RESEARCH_STEPS and not is_procedure(task) and (what := _conclusion(reply.text)):
        yield Finding("task", "", what, task=task, agent=reply.agent)


def _delegated(event: Event, turn: Turn) -> Iterator[Finding]:
    if event.type == TASK:
        what = digest(sentences_of(event.text))
        what = what if weight(what) >= _SUMMARY_WORDS else ""
    elif cue(cues.VERDICT).search(event.text) or (
        cue(cues.REVIEW).search(event.name) and len(event.text) > _SHORT_REPORT
    ):
        what = ""
    elif len(event.text) <= _SHORT_REPORT:
        what = digest(sentences_of(event.text))
        is_found = event.type == SKILL and category_of(what, "") != ""
        what = what if weight(what) >= (_SUMMARY_WORDS if is_concrete(what) or is_found else _CONCLUSION_WORDS) else ""
    else:
        what = _conclusion(event.text)
    task = task_line(turn.task if event.type == SKILL else event.name) or task_line(turn.task) or event.name
    # A conclusion cannot be understood without the question that it answers.
    if what and task:
        yield Finding("task", "", what, task=task, files=event.files, agent=event.agent)


def _conclusion(text: str) -> str:
    """What `text` itself marks as its upshot, by a heading or a label."""
    if not cue(prose_cues.CONCLUSION).search(text) or cue(cues.VERDICT).search(text):
        return ""
    sentences = sentences_of(text)
    label = cue(prose_cues.CONCLUSION + "[:：，,]")
    labelled = next((at for at, sentence in enumerate(sentences) if label.match(sentence.text)), None)
    if labelled is None:
        what = digest(section_of(sentences, prose_cues.CONCLUSION + "$"))
    else:
        what = digest(section_of(sentences[labelled:], ""))
    return what if weight(what) >= _CONCLUSION_WORDS and not cue(cues.READ_BACK).search(what) else ""
