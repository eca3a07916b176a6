"""A command that failed, and what made it work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlore.capture.command_cues import CHECKERS, INSTALLING
from memlore.capture.command_line import Step, steps_of
from memlore.capture.commands import error_signature, working_steps
from memlore.capture.findings import fix_cues as cues
from memlore.capture.findings import turn_cues
from memlore.capture.findings.churn import changed_lines, is_churn
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.prose import WHAT_LIMIT, WHY_LIMIT, closed, cue, digest, sentences_of, weight
from memlore.capture.findings.statements import stated_cause
from memlore.capture.findings.work import changed_files, last_word, task_line
from memlore.text.excerpts import one_line
from memlore.transcripts.events import COMMAND, EDIT, REPLY, Event

# Past this many actions or files, what happened in between is new work and no fix.
_REACH = 40
_MAX_FILES = 4
# A command line is corrected within a few tries, or given up.
_TRIES = 6
# Two spellings of a target, such as gen-doc and gen-docs, start alike for this share of their length.
_SAME_STEM = 0.7
_MAX_REMEDIES = 3
_COMMAND_LIMIT = 120
_CODE_LIMIT = 80
_ERROR_LIMIT = 180
_REASON_WORDS = 3


def fixes(turn: Turn) -> Iterator[Finding]:
    """The failures, of this turn or the one before, that `turn` overcame."""
    events = [event for event in (*turn.before, *turn.events) if event.type in (COMMAND, EDIT, REPLY)]
    start = sum(event.type in (COMMAND, EDIT, REPLY) for event in turn.before)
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
    wanted = _culprit(failure)
    tries = 0
    for place, event in enumerate(events[at + 1 : at + 1 + _REACH], at + 1):
        steps = working_steps(event.text) if event.type == COMMAND and not event.background else ()
        tries += bool(steps)
        if steps and not event.failed:
            if any(_aim(step) == _aim(wanted) for step in steps):
                return place
            if tries <= _TRIES and cue(cues.SETUP).search(failure.output) and _variant(wanted, steps):
                return place
    return None


def _culprit(failure: Event) -> Step:
    """The step that failed: the one that the error names, or else the last."""
    steps = working_steps(failure.text)
    named = set(failure.output.replace(":", " ").replace("`", " ").replace("'", " ").split())
    return next((step for step in steps if step.program in named or step.words[0] in named), steps[-1])


def _aim(step: Step) -> tuple[str, ...]:
    return (step.program, *step.operands, step.stdin)


def _variant(wanted: Step, steps: Sequence[Step]) -> Step | None:
    """The step that does what `wanted` was meant to do, with another program, option or spelling."""
    for step in steps:
        ours, theirs = wanted.operands, step.operands
        if step.program != wanted.program:
            alike = bool(ours) and ours[-2:] == theirs[-2:] and (len(ours) > 1 or len(theirs) == 1)
        else:
            alike = step.program in CHECKERS or _is_inline(step) or _spelled_alike(ours[:2], theirs[:2])
        if alike and step.words != wanted.words:
            return step
    return None


def _spelled_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    first, second = " ".join(ours), " ".join(theirs)
    stem = round(_SAME_STEM * min(len(first), len(second)))
    return first[:stem] == second[:stem]


def _is_inline(step: Step) -> bool:
    """Whether `step` runs a script that was written for the occasion."""
    if step.program not in cues.INTERPRETERS:
        return False
    scratch = any(cue(turn_cues.SCRATCH_FILE).search(operand) for operand in step.operands[:1])
    return bool(step.stdin) or scratch or any(option in step.arguments for option in cues.INLINE_OPTIONS)


def _remedy(failure: Event, between: Sequence[Event], success: Event, churn: bool) -> str:
    """What made the difference. With `churn`, only a fault of the machine or the command line counts."""
    error, wanted = failure.output, _culprit(failure)
    setup = bool(cue(cues.SETUP).search(error))
    if not setup and (_is_inline(wanted) or (cue(cues.WRONG_PLACE).search(error) and failure.text != success.text)):
        return ""
    files = changed_files(between)
    ran = _commands_run(between, success, failure)
    retyped = _retyped(failure, success)
    if setup and (ran or retyped):
        return " ".join(filter(None, (ran, retyped)))
    if churn or len(files) > _MAX_FILES:
        return ""
    return f"{_edits(between, files)} {ran}".strip() if files else ran or retyped


def _commands_run(between: Sequence[Event], success: Event, failure: Event) -> str:
    wanted, tried = _culprit(failure), working_steps(failure.text)
    steps = [
        step for event in between if event.type == COMMAND and not event.failed for step in working_steps(event.text)
    ]
    leading = working_steps(success.text)
    steps += leading[: next((at for at, step in enumerate(leading) if _aim(step) == _aim(wanted)), 0)]
    shown = [_shown(step) for step in steps if step not in tried and _can_mend(step, wanted)]
    named = list(dict.fromkeys(shown))
    if len(named) > _MAX_REMEDIES:
        # Among so many, only an install is likely to be the one that helped.
        named = [command for command in named if not INSTALLING.isdisjoint(command.split())][-_MAX_REMEDIES:]
    return f"Ran {', then '.join(f'`{command}`' for command in named)}." if named else ""


def _can_mend(step: Step, wanted: Step) -> bool:
    if step.program in CHECKERS:
        return "install" in step.arguments or any(option in step.arguments for option in cues.MENDING)
    scratch = any(cue(turn_cues.SCRATCH_FILE).search(word) for word in (step.target, *step.arguments[-2:]))
    bookkeeping = " ".join((step.program, *step.operands[:1])) in cues.BOOKKEEPING
    return not (scratch or bookkeeping or _is_inline(step) or _aim(step) == _aim(wanted))


def _retyped(failure: Event, success: Event) -> str:
    """How the command line that worked differs, if that is what made it work."""
    wanted, steps = _culprit(failure), working_steps(success.text)
    step = next((step for step in steps if _aim(step) == _aim(wanted)), None) or _variant(wanted, steps)
    if step is None:
        return ""
    old = {step.words for step in steps_of(failure.text)}
    prepared = [_shown(new) for new in steps_of(success.text) if new.program in cues.PREPARING and new.words not in old]
    if not error_signature(failure.output) or not (prepared or _answers(failure.output, wanted, step)):
        return ""
    cut = "…" in _shown(step)
    relaunched = step.program == wanted.program and _launcher(step) != _launcher(wanted)
    if relaunched and (cut or step.arguments != wanted.arguments) and not prepared:
        # Whatever else changed in the line is no part of the fix, and may be unsafe to repeat.
        return f"Use `{_launcher(step)}` instead of `{_launcher(wanted)}`."
    if cut:
        # Half a command cannot be run, so only what is new in it is named.
        new = " && ".join(prepared[-2:]) or " ".join(word for word in step.words if word not in wanted.words)
        return f"Run it with `{new}`." if 0 < len(new) <= _CODE_LIMIT and not {"…", "\n"} & set(new) else ""
    return f"Use `{' && '.join([*prepared[-2:], _shown(step)])}` instead."


def _launcher(step: Step) -> str:
    """The words that start the program, such as `uv run pytest`."""
    return one_line(" ".join(step.words[: len(step.words) - len(step.arguments)]), _COMMAND_LIMIT)


def _answers(error: str, failed: Step, worked: Step) -> bool:
    """Whether the difference between two forms of a command can be why `error` went away."""
    if _launcher(failed) != _launcher(worked):
        # With other options as well, it may have passed by doing less, unless it could not start before.
        changed = set(failed.arguments) ^ set(worked.arguments)
        return bool(cue(cues.SETUP).search(error)) or all(map(cue(cues.VERBOSITY).match, changed))
    dropped = [word for word in failed.words if word not in worked.words and not cue(cues.VERBOSITY).match(word)]
    added = [word for word in worked.words if word not in failed.words and not cue(cues.VERBOSITY).match(word)]
    if dropped:
        named = set(cue(r"\w[\w-]*").findall(error))
        return any(word.partition("=")[0].lstrip("-") in named or word in error for word in dropped)
    return bool(added) and not cue(cues.LOGIN).search(error) and not cue(cues.SELECTION).match(added[0])


def _shown(step: Step) -> str:
    words = [word if "\n" not in word and len(word) <= _CODE_LIMIT else "…" for word in step.words]
    line = " ".join(f'"{word}"' if " " in word else word for word in words)
    return one_line(f"{line} > {step.target}" if step.target else line, _COMMAND_LIMIT)


def _edits(between: Sequence[Event], files: Sequence[str]) -> str:
    last = {file: event for event in between if event.type == EDIT and not event.failed for file in event.files}
    told = [_edit(file, last[file]) for file in files[:2]]
    return " ".join([*told, f"Also changed {', '.join(files[2:])}."] if files[2:] else told)


def _edit(file: str, edit: Event) -> str:
    if edit.name in ("create", "delete") or len(edit.files) > 1:
        return f"{ {'create': 'Wrote', 'delete': 'Deleted'}.get(edit.name, 'Changed') } {file}."
    old, new = (one_line(" ".join(lines), _CODE_LIMIT) for lines in changed_lines(edit))
    if old and new:
        return f"In {file}, changed `{old}` to `{new}`."
    if old or new:
        return f"In {file}, {'added' if new else 'removed'} `{old or new}`."
    return f"Changed {file}."


def _finding(failure: Event, fix: str, between: Sequence[Event], turn: Turn) -> Finding:
    error = one_line(failure.output.partition("\n")[0], _ERROR_LIMIT)
    failed = f"`{_shown(_culprit(failure))}` failed" + (f" with “{error}”." if error else ".")
    files = changed_files(between) if not fix.startswith(("Use ", "Ran ", "Run ")) else ()
    what = one_line(f"{failed} {fix}", WHAT_LIMIT)
    why = _explanation(between, turn) if files else ""
    task = task_line(turn.task)
    return Finding("fix", "", what, why, task, files, failure.agent, "agent", failure.text, failure.output, fix)


def _explanation(between: Sequence[Event], turn: Turn) -> str:
    """Why it failed, as the agent said on the way or in a short last word."""
    for event in reversed(between):
        if event.type == REPLY and (cause := stated_cause(event.text, settled=True)):
            return digest(sentences_of(cause), WHY_LIMIT)
    closing = last_word(turn.events)
    said = digest(sentences_of(closing.text), WHY_LIMIT) if closing and len(closing.text) <= WHY_LIMIT else ""
    return closed(said) if weight(said) >= _REASON_WORDS else ""
