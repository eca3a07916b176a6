"""The findings of a turn, chosen by its structure."""

from __future__ import annotations

from memlore.capture.findings import turn_cues
from memlore.capture.findings.categories import category_of
from memlore.capture.findings.corrections import corrections
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.fixes import fixes
from memlore.capture.findings.sentences import cue
from memlore.capture.findings.tasks import finished_tasks
from memlore.capture.findings.work import as_typed
from memlore.text.excerpts import first_sentence
from memlore.text.words import content_words

# A finding that has this share of its words in an earlier one tells the same story.
_RETOLD = 0.6
# Enough to find the place. A longer list would tie the finding to every file of a sweeping change.
_MAX_FILES = 8
# An account names its subject within this many characters.
_OPENING = 160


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
    if cue(turn_cues.NEW_WORK).match(opening):
        return True
    return bool(task.files) and not (cue(turn_cues.REPAIR).search(opening) or category_of(opening) == "issue")
