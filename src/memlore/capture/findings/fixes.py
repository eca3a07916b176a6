"""A command that failed, and what made it work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from memlore.capture.command_cues import INSTALLING
from memlore.capture.command_line import Step
from memlore.capture.command_output import error_line, is_summary
from memlore.capture.commands import checks, is_check, working_steps
from memlore.capture.findings import fix_cues as cues
from memlore.capture.findings import turn_cues
from memlore.capture.findings.churn import changed_lines, is_churn
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.prose import WHAT_LIMIT, WHY_LIMIT, digest, weight
from memlore.capture.findings.retyping import CODE_LIMIT, aim, culprit, is_inline, retyped, step_text, variant
from memlore.capture.findings.sentences import closed, cue, sentences_of
from memlore.capture.findings.work import changed_files, is_prose, last_word, task_line
from memlore.text.excerpts import one_line
from memlore.transcripts.events import COMMAND, EDIT, Event

# Past this many actions or files, what happened in between is new work and no fix.
_REACH = 40
_MAX_FILES = 4
# A command line is corrected within a few tries, or given up.
_TRIES = 6
_MAX_REMEDIES = 3
_ERROR_LIMIT = 180
_REASON_WORDS = 3


def fixes(turn: Turn) -> Iterator[Finding]:
    """The failures, of this turn or the one before, that `turn` overcame."""
    events = [event for event in (*turn.before, *turn.events) if event.type in (COMMAND, EDIT)]
    start = sum(event.type in (COMMAND, EDIT) for event in turn.before)
    claimed: set[int] = set()
    for at, failure in enumerate(events):
        if failure.type != COMMAND or not failure.failed or not _is_worth_mending(failure):
            continue
        end = _success(events, at)
        # Further failures on the way to one success are attempts at the first.
        if end is None or end < start or end in claimed:
            continue
        claimed.add(end)
        between = events[at + 1 : end]
        churn = is_churn(failure.output, between, events[:at], events[start if at >= start else 0 : at], turn.task)
        if fix := _remedy(failure, between, events[end], churn):
            yield _finding(failure, fix, between, turn)


def _is_worth_mending(failure: Event) -> bool:
    passing = any(
        cue(kind).search(failure.output) for kind in (cues.TRANSIENT, cues.CONNECTION_LOST, cues.CHECKOUT_STATE)
    )
    return bool(working_steps(failure.text)) and not passing


def _success(events: Sequence[Event], at: int) -> int | None:
    """Where the command that failed at `at` first worked, as it was or in another form."""
    failure = events[at]
    wanted = culprit(failure)
    tries = 0
    for place, event in enumerate(events[at + 1 : at + 1 + _REACH], at + 1):
        steps = working_steps(event.text) if event.type == COMMAND and not event.background else ()
        tries += bool(steps)
        if steps and not event.failed:
            if any(aim(step) == aim(wanted) for step in steps):
                return place
            if tries <= _TRIES and cue(cues.SETUP).search(failure.output) and variant(wanted, steps):
                return place
    return None


def _remedy(failure: Event, between: Sequence[Event], success: Event, churn: bool) -> str:
    """What made the difference. With `churn`, only a fault of the machine or the command line counts."""
    error, wanted = failure.output, culprit(failure)
    setup = bool(cue(cues.SETUP).search(error))
    if not setup and (is_inline(wanted) or (cue(cues.WRONG_PLACE).search(error) and failure.text != success.text)):
        return ""
    files = _mended_files(between, failure)
    ran = _commands_run(between, success, failure)
    other_form = retyped(failure, success)
    if setup and (ran or other_form):
        return " ".join(filter(None, (ran, other_form)))
    if churn or len(files) > _MAX_FILES:
        return ""
    return f"{_edits(between, files)} {ran}".strip() if files else ran or other_form


def _mended_files(between: Sequence[Event], failure: Event) -> tuple[str, ...]:
    """The files whose change can have ended `failure`. A document counts only if the command or its error names it."""
    told = f"{failure.text} {failure.output}"

    def is_unrelated(file: str) -> bool:
        is_document = is_prose([file]) and not cue(cues.SETTINGS_FILE).search(file)
        return is_document and file.rpartition("/")[2] not in told

    return tuple(file for file in changed_files(between) if not (is_unrelated(file) or _is_put_back(file, between)))


def _is_put_back(file: str, events: Sequence[Event]) -> bool:
    """Whether the edits of `file` cancel out, as when a line for debugging comes and goes."""
    edits = [
        changed_lines(event) for event in events if event.type == EDIT and not event.failed and file in event.files
    ]
    removed = Counter(line for lines, _ in edits for line in lines)
    return bool(removed) and removed == Counter(line for _, lines in edits for line in lines)


def _commands_run(between: Sequence[Event], success: Event, failure: Event) -> str:
    wanted, tried = culprit(failure), set(working_steps(failure.text))
    commands = [event for event in between if event.type == COMMAND and not event.failed]
    # A command of any name that ends on a runner's summary is a check. Beside a known one, the summary is that one's.
    commands = [event for event in commands if is_check(event.text) or not is_summary(event.output)]
    steps = [step for event in commands for step in working_steps(event.text)]
    leading = working_steps(success.text)
    steps += leading[: next((at for at, step in enumerate(leading) if aim(step) == aim(wanted)), 0)]
    shown = [step_text(step) for step in steps if step not in tried and _can_mend(step, wanted, failure.output)]
    named = list(dict.fromkeys(shown))
    if len(named) > _MAX_REMEDIES:
        # Among so many, only an install is likely to be the one that helped.
        named = [command for command in named if not INSTALLING.isdisjoint(command.split())][-_MAX_REMEDIES:]
    return f"Ran {', then '.join(f'`{command}`' for command in named)}." if named else ""


def _can_mend(step: Step, wanted: Step, error: str) -> bool:
    """Whether `step` changes something that `wanted` may depend on."""
    if checks(step):
        # A build supplies what was missing. To any other error it is one more check.
        builds = "build" in step.operands or (step.program == "make" and not step.operands)
        supplies = builds and bool(cue(cues.SETUP).search(error))
        return supplies or "install" in step.arguments or any(option in step.arguments for option in cues.MENDING)
    scratch = any(cue(turn_cues.SCRATCH_FILE).search(word) for word in (step.target, *step.arguments[-2:]))
    bookkeeping = " ".join((step.program, *step.operands[:1])) in cues.BOOKKEEPING
    return not (scratch or bookkeeping or step.program in cues.PROBES or is_inline(step) or aim(step) == aim(wanted))


def _edits(between: Sequence[Event], files: Sequence[str]) -> str:
    last = {file: event for event in between if event.type == EDIT and not event.failed for file in event.files}
    told = [edit_text(file, last[file]) for file in files[:2]]
    return " ".join([*told, f"Also changed {', '.join(files[2:])}."] if files[2:] else told)


def edit_text(file: str, edit: Event) -> str:
    """How a fix tells of `edit`."""
    if edit.name in ("create", "delete") or len(edit.files) > 1:
        return f"{ {'create': 'Wrote', 'delete': 'Deleted'}.get(edit.name, 'Changed') } {file}."
    old, new = (one_line(" ".join(lines), CODE_LIMIT) for lines in changed_lines(edit))
    if old and new:
        return f"In {file}, changed `{old}` to `{new}`."
    if old or new:
        return f"In {file}, {'added' if new else 'removed'} `{old or new}`."
    return f"Changed {file}."


def _finding(failure: Event, fix: str, between: Sequence[Event], turn: Turn) -> Finding:
    error = one_line(error_line(failure.output), _ERROR_LIMIT)
    failed = f"`{step_text(culprit(failure))}` failed" + (f" with “{error}”." if error else ".")
    files = _mended_files(between, failure) if not fix.startswith(("Use ", "Ran ", "Run ", "Leave out ")) else ()
    what = one_line(f"{failed} {fix}", WHAT_LIMIT)
    why = _explanation(turn) if files else ""
    task, outcome = task_line(turn.task), failure.output if error else ""
    return Finding("fix", "", what, why, task, files, failure.agent, "agent", failure.text, outcome, fix)


def _explanation(turn: Turn) -> str:
    """What the agent said of its fix, if the turn closed with a short reply."""
    closing = last_word(turn.events)
    said = digest(sentences_of(closing.text), WHY_LIMIT) if closing and len(closing.text) <= WHY_LIMIT else ""
    return closed(said) if weight(said) >= _REASON_WORDS else ""
