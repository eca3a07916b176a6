"""Settle a finished turn: its findings, and its lines in the day's summary."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from memlore import events as types
from memlore.capture.commands import is_check, is_trivial, written_texts
from memlore.capture.conversation import command_line
from memlore.capture.event_filter import error_key
from memlore.capture.findings import cues
from memlore.capture.findings.corrections import corrections, objection_of, rejects
from memlore.capture.findings.fixes import fixes
from memlore.capture.findings.prose import cue
from memlore.capture.findings.storage import Findings
from memlore.capture.findings.tasks import finished_tasks, repeats_commit
from memlore.capture.findings.turn import Finding, Turn, as_typed, category_of, published_texts
from memlore.capture.prompts import is_substantial
from memlore.capture.session_cursor import SessionCursor
from memlore.entry import short_hash
from memlore.errors import Warn
from memlore.events import COMMAND, Event
from memlore.layouts import reme
from memlore.layouts.reme import Summary, add_summary
from memlore.store.project import Store
from memlore.store.sources import daily_path
from memlore.store.writes import edit
from memlore.text.dates import local_time
from memlore.text.excerpts import first_sentence, one_line
from memlore.text.words import content_words

_COMMANDS_PER_TURN = 3
_LINE_LENGTH = 200

# A finding that has this share of its words in an earlier one tells the same story.
_RETOLD = 0.6
# Enough to find the place. A longer list would tie the finding to every file of a sweeping change.
_MAX_FILES = 8
# An account names its subject within this many characters.
_OPENING = 160


class Turns:
    """Settles the turns of any session of one store, while the caller holds the capture lock."""

    def __init__(self, store: Store, warn: Warn) -> None:
        self._store = store
        self._findings = Findings(store, warn)

    def settle(self, session: str, ledger: SessionCursor, task: str) -> int:
        """Store what the ledger's open turn yields, and count the new findings. It can be run again."""
        turn = Turn(ledger.turn, ledger.before, task)
        ended = _end_of(turn)
        errors = {error_key(event.output) for event in turn.events if event.type == COMMAND and event.failed}
        name = short_hash(session, *(event.time + event.text for event in turn.events))
        for key in filter(self._findings.knows_error, errors):
            self._findings.recur(key, ended, name)
        found = [finding._replace(agent=finding.agent or ledger.host) for finding in findings_of(turn)]
        self.take_back(ledger)
        new = sum(self._keep(finding, session, ended) for finding in found if not repeats_commit(finding, turn))
        if summary := summary_of(session, turn, found, ended):
            edit(daily_path(self._store, ended.date().isoformat()), lambda document: add_summary(document, summary))
        return new

    def take_back(self, ledger: SessionCursor) -> None:
        """Withdraw the fixes that the user turns down in the ledger's open turn, which need not have ended."""
        turn = Turn(ledger.turn, ledger.before)
        correction = next((finding.what for finding in corrections(turn)), "")
        if objection := objection_of(turn, corrects=bool(correction)):
            self._findings.reject(partial(rejects, turn, objection), _end_of(turn), correction)

    def save(self) -> None:
        """Write the new findings. It comes before any ledger that has a settled turn."""
        self._findings.save()

    def _keep(self, finding: Finding, session: str, when: datetime) -> bool:
        if finding.fix and self._findings.knows_error(key := error_key(finding.error)):
            self._findings.mend(key, session, one_line(finding.fix))
            return False
        self._findings.repeat(finding.what, session)
        if self._findings.knows(finding.what):
            return False
        self._findings.add(finding._replace(fix=one_line(finding.fix)), session, when)
        return True


def _end_of(turn: Turn) -> datetime:
    times = (local_time(event.time) for event in reversed(turn.events))
    return next(filter(None, times), None) or datetime.now().astimezone()


def summary_of(session: str, turn: Turn, findings: Sequence[Finding], ended: datetime) -> Summary | None:
    """None for a turn in which nothing was asked for and nothing done."""
    prompts = (event.text for event in turn.events if event.type == types.PROMPT and event.name != types.ASIDE)
    requests = list(filter(is_substantial, prompts))
    files = [path for event in turn.events if event.type == types.EDIT and not event.failed for path in event.files]
    commands = [event for event in turn.events if event.type == types.COMMAND and not is_trivial(event.text)]
    if not (requests or files or commands or findings):
        return None
    corrections = [finding.what for finding in findings if finding.shape == "correction"]
    parts = {
        reme.REQUEST: requests,
        reme.PROCESSING: _processing(commands),
        reme.OUTPUT: _output(turn.events, findings) if requests or files or commands else [],
        reme.FILES: files,
        reme.FEEDBACK: corrections,
        reme.LEARNING: [finding.what for finding in findings if finding.shape == "fix"],
    }
    start = next(filter(None, (local_time(event.time) for event in turn.events)), ended)
    return Summary(session, first_sentence(turn.task or "Untitled", 70), start, ended, parts)


def _processing(commands: Sequence[Event]) -> list[str]:
    """How the checks ended, and the commits; failing those, the last commands."""
    last_runs = {event.text: event for event in commands}.values()
    telling = [event for event in last_runs if is_check(event.text)] or [*last_runs]
    lines = [
        f"Ran {command_line(event, 100)}: {'failed' if event.failed else one_line(event.output, 80) or 'ok'}"
        for event in telling[-_COMMANDS_PER_TURN:]
        if not written_texts(event.text)
    ]
    written = (pair for event in commands if not event.failed for pair in written_texts(event.text))
    return lines + [f"Made the {what}: {first_sentence(text, _LINE_LENGTH)}" for what, text in written]


def _output(events: Sequence[Event], findings: Sequence[Finding]) -> list[str]:
    last = next((event.text for event in reversed(events) if event.type == types.REPLY), "")
    summaries = [finding.what for finding in findings if finding.shape == "task"]
    subjects = [text.partition("\n")[0] for text in published_texts(events)]
    # A turn that was interrupted ends on what the agent was about to do.
    return summaries or subjects or ["" if last.endswith(":") else last.partition("\n\n")[0]]


def findings_of(turn: Turn) -> list[Finding]:
    """The corrections, fixes and summaries of `turn`, each thing once."""
    kept: list[Finding] = []
    turn = turn._replace(task=as_typed(turn))
    for choose in (corrections, fixes, finished_tasks):
        for finding in choose(turn):
            if not any(_retells(finding, earlier) for earlier in kept):
                kept.append(finding._replace(category=_category(finding), files=finding.files[:_MAX_FILES]))
    return kept


def _retells(finding: Finding, earlier: Finding) -> bool:
    if finding.shape == "fix":
        same_failure = (finding.error or finding.command) == (earlier.error or earlier.command)
        return earlier.shape == "fix" and same_failure and finding.files == earlier.files
    words = content_words(finding.what)
    told = content_words(f"{earlier.what} {earlier.why}")
    if finding.shape == "task" and earlier.shape == "fix":
        told |= content_words(f"done {earlier.task}")
    return len(words & told) >= _RETOLD * len(words)


def _category(finding: Finding) -> str:
    if finding.shape == "fix":
        # A fault that an edit mended is over; one that a command got round is still there for the next person.
        return "issue" if finding.files else "gotcha"
    if finding.shape == "correction":
        return category_of(finding.what, "pattern")
    category = category_of(finding.what)
    return "learning" if category == "issue" and _is_new_work(finding) else category


def _is_new_work(task: Finding) -> bool:
    """Whether `task` tells of a change that is no repair. Features too speak of errors, and of a tracker's issues."""
    opening = first_sentence(task.what, _OPENING)
    if cue(cues.NEW_WORK).match(opening):
        return True
    return bool(task.files) and not (cue(cues.REPAIR).search(opening) or category_of(opening) == "issue")
