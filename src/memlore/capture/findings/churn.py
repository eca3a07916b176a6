"""Tell an agent that brings its own unfinished change to an end from one that mends what was there before."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.capture.findings import fix_cues as cues
from memlore.capture.findings import turn_cues
from memlore.capture.findings.sentences import cue
from memlore.capture.findings.work import changed_files, task_line
from memlore.transcripts.events import EDIT, Event


def is_churn(
    error: str, mending: Sequence[Event], earlier: Sequence[Event], recent: Sequence[Event], task: str
) -> bool:
    """Whether `error` came of the agent's own work: `earlier` is all before it, and `recent` the part in its turn."""
    mended, fresh = changed_files(mending), changed_files(recent)
    settings = [file for file in mended if cue(cues.SETTINGS_FILE).search(file)]
    if any(file not in fresh for file in settings):
        return False
    own = changed_files(earlier) if mended else fresh
    if cue(cues.STYLE).search(error) or (own and cue(cues.SLIP).search(error)):
        return True
    if not (fresh and mended):
        return False
    is_test = cue(turn_cues.TEST_FILE).search
    repairs = cue(turn_cues.REPAIR).search(task_line(task)) and not any(map(is_test, mended))
    if (settings or repairs) and not _rewrites_own(mending, recent):
        # A test that reproduces a bug, or a first attempt at it, does not make the bug the agent's own.
        return False
    # New tests are meant to fail until their code is there, and old ones until they follow the new code.
    return any(map(is_test, (*fresh, *mended))) or not set(fresh).isdisjoint(mended)


def _rewrites_own(mending: Sequence[Event], recent: Sequence[Event]) -> bool:
    """Whether `mending` changes a file that `recent` created, or a line that it wrote."""
    created = changed_files(event for event in recent if event.name == "create")
    if not set(created).isdisjoint(changed_files(mending)):
        return True
    written = {line for event in recent if event.type == EDIT for line in changed_lines(event)[1]}
    return any(line in written for event in mending if event.type == EDIT for line in changed_lines(event)[0])


def changed_lines(edit: Event) -> tuple[list[str], list[str]]:
    """The lines that `edit` removed, and those that it added."""
    before, after = ([line.strip() for line in text.splitlines() if line.strip()] for text in (edit.output, edit.text))
    return [line for line in before if line not in after], [line for line in after if line not in before]
