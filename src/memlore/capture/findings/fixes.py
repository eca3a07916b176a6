"""Find a turn's fixes: a command that failed, and the edit or the other command line that made it work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from memlore.capture.commands import error_line, error_signature, is_check, is_check_step, is_summary, working_steps
from memlore.capture.findings import cues
from memlore.capture.findings.prose import (
    WHAT_LIMIT,
    WHY_LIMIT,
    content_size,
    cue,
    digest,
    sentences_of,
    with_full_stop,
)
from memlore.capture.findings.turn import Finding, Turn, changed_files, closing_reply, is_prose, task_line
from memlore.capture.known_programs import CHECKERS, INSTALL_SUBCOMMANDS
from memlore.capture.shell_syntax import Step, steps_of
from memlore.events import COMMAND, EDIT, PROMPT, Event
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

# Past this many actions or files, what happened in between is new work and no fix.
_MAX_ACTIONS = 40
_MAX_FILES = 4
# A check that failed is followed over this many later events. Every hook reads and writes them meanwhile.
_KEPT_EVENTS = 100
# A command line is corrected within a few tries, or given up.
_TRIES = 6
_MAX_COMMANDS = 3
_ERROR_LIMIT = 180
_REASON_WORDS = 3

# Two spellings of a target, such as gen-doc and gen-docs, start alike for this share of their length.
_SAME_STEM = 0.7
_COMMAND_LIMIT = 120
_CODE_LIMIT = 80


def fixes(turn: Turn) -> Iterator[Finding]:
    """The failures that `turn` overcame: any of this turn or the one before, and failed checks of earlier ones."""
    events = [event for event in (*turn.before, *turn.events) if event.type in (COMMAND, EDIT)]
    start = sum(event.type in (COMMAND, EDIT) for event in turn.before)
    claimed: set[int] = set()
    for at, failure in enumerate(events):
        if failure.type != COMMAND or not failure.failed or not _is_lasting_failure(failure):
            continue
        end = _first_success(events, at)
        # Further failures on the way to one success are attempts at the first.
        if end is None or end < start or end in claimed:
            continue
        claimed.add(end)
        between = events[at + 1 : end]
        own_mistake = _is_own_mistake(
            failure.output, between, events[:at], events[start if at >= start else 0 : at], turn.task
        )
        if fix := _fix_text(failure, between, events[end], own_mistake):
            yield _finding(failure, fix, between, turn)
    yield from _late_fixes(turn, {id(events[end]) for end in claimed})


def since_open_failure(events: Sequence[Event]) -> list[Event]:
    """Return the latest prompts, commands and edits, from the first turn with a check that has not passed since."""
    kept = _steps_taken(events)[-_KEPT_EVENTS:]
    first = next((at for at in _failed_checks(kept) if _next_pass(kept, at) is None), None)
    return [] if first is None else kept[_turn_start(kept, first) :]


def edit_text(file: str, edit: Event) -> str:
    """Return the sentence that describes `edit` in a fix."""
    if edit.name in ("create", "delete") or len(edit.files) > 1:
        return f"{ {'create': 'Wrote', 'delete': 'Deleted'}.get(edit.name, 'Changed') } {file}."
    old, new = (one_line(" ".join(lines), _CODE_LIMIT) for lines in changed_lines(edit))
    if old and new:
        return f"In {file}, changed `{old}` to `{new}`."
    if old or new:
        return f"In {file}, {'added' if new else 'removed'} `{old or new}`."
    return f"Changed {file}."


def changed_lines(edit: Event) -> tuple[list[str], list[str]]:
    """The lines that `edit` removed, and those that it added."""
    before, after = ([line.strip() for line in text.splitlines() if line.strip()] for text in (edit.output, edit.text))
    return [line for line in before if line not in after], [line for line in after if line not in before]


def _late_fixes(turn: Turn, claimed: set[int]) -> Iterator[Finding]:
    """The checks that failed before the last turn and pass in this one, unless that pass is `claimed`, by its id."""
    events = _steps_taken((*turn.earlier, *turn.before, *turn.events))
    start = len(events) - len(_steps_taken(turn.events))
    for at in reversed(_failed_checks(turn.earlier)):
        end = _next_pass(events, at)
        if end is None or end < start or id(events[end]) in claimed:
            continue
        claimed.add(id(events[end]))
        failure, between = events[at], _repairing_turns(events[at], events[at + 1 : end])
        own = _is_own_mistake(failure.output, between, events[:at], events[_turn_start(events, at) : at], turn.task)
        if between and (fix := _fix_text(failure, between, events[end], own)):
            yield _finding(failure, fix, between, turn)


def _repairing_turns(failure: Event, events: Sequence[Event]) -> list[Event]:
    """Of the turns between a failure and its end, return the one that changed anything, or those that were about it."""
    starts = [0, *(at for at, event in enumerate(events) if event.type == PROMPT), len(events)]
    turns = [events[start:end] for start, end in pairwise(starts)]
    changing = [turn for turn in turns if changed_files(turn) or _commands_text(turn, failure, failure)]
    if len(changing) > 1:
        told = content_words(f"{failure.text} {failure.output}")
        changing = [turn for turn in changing if any(_is_named(file, told) for file in changed_files(turn))] or [
            turn for turn in changing[-1:] if turn[0].type == PROMPT and cue(cues.REPAIR).search(turn[0].text)
        ]
    return [event for turn in changing for event in turn if event.type != PROMPT]


def _is_named(file: str, words: frozenset[str]) -> bool:
    name = content_words(file.rpartition("/")[2].partition(".")[0])
    return bool(name) and name <= words


def _steps_taken(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.type in (PROMPT, COMMAND, EDIT)]


def _turn_start(events: Sequence[Event], at: int) -> int:
    return next((place for place in range(at, -1, -1) if events[place].type == PROMPT), 0)


def _failed_checks(events: Sequence[Event]) -> list[int]:
    failures = ((at, event) for at, event in enumerate(events) if event.type == COMMAND and event.failed)
    return [at for at, event in failures if is_check(event.text) and _is_lasting_failure(event)]


def _next_pass(events: Sequence[Event], at: int) -> int | None:
    """Where the very step that failed at `at` next worked."""
    wanted = _target(_failed_step(events[at]))
    for place, event in enumerate(events[at + 1 :], at + 1):
        worked = event.type == COMMAND and not (event.failed or event.background)
        if worked and wanted in map(_target, working_steps(event.text)):
            return place
    return None


def _is_lasting_failure(failure: Event) -> bool:
    """Whether `failure` is of real work, and not one that goes away by itself, such as a lost connection."""
    temporary = any(
        cue(kind).search(failure.output) for kind in (cues.TRANSIENT, cues.CONNECTION_LOST, cues.CHECKOUT_STATE)
    )
    return bool(working_steps(failure.text)) and not temporary


def _first_success(events: Sequence[Event], at: int) -> int | None:
    """Where the command that failed at `at` first worked, as it was or in another form."""
    failure = events[at]
    wanted = _failed_step(failure)
    tries = 0
    for place, event in enumerate(events[at + 1 : at + 1 + _MAX_ACTIONS], at + 1):
        steps = working_steps(event.text) if event.type == COMMAND and not event.background else ()
        tries += bool(steps)
        if steps and not event.failed:
            if any(_target(step) == _target(wanted) for step in steps):
                return place
            if tries <= _TRIES and cue(cues.SETUP).search(failure.output) and _variant(wanted, steps):
                return place
    return None


def _fix_text(failure: Event, between: Sequence[Event], success: Event, own_mistake: bool) -> str:
    """Return what made the command work, or nothing. With `own_mistake`, only the fix of a setup error counts."""
    error, wanted = failure.output, _failed_step(failure)
    setup = bool(cue(cues.SETUP).search(error))
    if not setup and (_is_inline(wanted) or (cue(cues.WRONG_PLACE).search(error) and failure.text != success.text)):
        return ""
    files = _fixed_files(between, failure)
    ran = _commands_text(between, success, failure)
    other_form = _line_change(failure, success)
    if setup and (ran or other_form):
        return " ".join(filter(None, (ran, other_form)))
    if setup and not files and (failure.cwd or ".") != (success.cwd or ".") and success.cwd[:1] not in ("", *"/~$"):
        return "Run it in the project's top folder." if success.cwd == "." else f"Run it in `{success.cwd}`."
    if own_mistake or len(files) > _MAX_FILES:
        return ""
    return f"{_edits_text(between, files)} {ran}".strip() if files else ran or other_form


def _fixed_files(between: Sequence[Event], failure: Event) -> tuple[str, ...]:
    """The files whose change can have ended `failure`. A document counts only if the command or its error names it."""
    told = f"{failure.text} {failure.output}"

    def is_unrelated(file: str) -> bool:
        is_document = is_prose([file]) and not cue(cues.SETTINGS_FILE).search(file)
        return is_document and file.rpartition("/")[2] not in told

    return tuple(
        file for file in changed_files(between) if not (is_unrelated(file) or _edits_cancel_out(file, between))
    )


def _edits_cancel_out(file: str, events: Sequence[Event]) -> bool:
    """Whether the edits of `file` cancel out, as when a line for debugging comes and goes."""
    edits = [
        changed_lines(event) for event in events if event.type == EDIT and not event.failed and file in event.files
    ]
    removed = Counter(line for lines, _ in edits for line in lines)
    return bool(removed) and removed == Counter(line for _, lines in edits for line in lines)


def _commands_text(between: Sequence[Event], success: Event, failure: Event) -> str:
    """Return a sentence that names the commands which may have fixed `failure`, or nothing."""
    wanted, tried = _failed_step(failure), set(working_steps(failure.text))
    commands = [event for event in between if event.type == COMMAND and not event.failed]
    # A command of any name that ends on a runner's summary is a check. Beside a known one, the summary is that one's.
    commands = [event for event in commands if is_check(event.text) or not is_summary(event.output)]
    steps = [step for event in commands for step in working_steps(event.text)]
    leading = working_steps(success.text)
    steps += leading[: next((at for at, step in enumerate(leading) if _target(step) == _target(wanted)), 0)]
    shown = [_step_text(step) for step in steps if step not in tried and _can_fix(step, wanted, failure.output)]
    named = list(dict.fromkeys(shown))
    if len(named) > _MAX_COMMANDS:
        # Among so many, only an install is likely to be the one that helped.
        named = [command for command in named if not INSTALL_SUBCOMMANDS.isdisjoint(command.split())][-_MAX_COMMANDS:]
    return f"Ran {', then '.join(f'`{command}`' for command in named)}." if named else ""


def _can_fix(step: Step, wanted: Step, error: str) -> bool:
    """Whether `step` changes something that `wanted` may depend on."""
    if is_check_step(step):
        # A build supplies what was missing. To any other error it is one more check.
        builds = "build" in step.operands or (step.program == "make" and not step.operands)
        supplies = builds and bool(cue(cues.SETUP).search(error))
        return (
            supplies or "install" in step.arguments or any(option in step.arguments for option in cues.AUTOFIX_OPTIONS)
        )
    scratch = any(cue(cues.SCRATCH_FILE).search(word) for word in (step.target, *step.arguments[-2:]))
    bookkeeping = " ".join((step.program, *step.operands[:1])) in cues.GIT_CHORES
    return not (
        scratch or bookkeeping or step.program in cues.PROBES or _is_inline(step) or _target(step) == _target(wanted)
    )


def _edits_text(between: Sequence[Event], files: Sequence[str]) -> str:
    last = {file: event for event in between if event.type == EDIT and not event.failed for file in event.files}
    told = [edit_text(file, last[file]) for file in files[:2]]
    return " ".join([*told, f"Also changed {', '.join(files[2:])}."] if files[2:] else told)


def _finding(failure: Event, fix: str, between: Sequence[Event], turn: Turn) -> Finding:
    error = one_line(error_line(failure.output), _ERROR_LIMIT)
    failed = f"`{_step_text(_failed_step(failure))}` failed" + (f" with “{error}”." if error else ".")
    files = _fixed_files(between, failure) if not fix.startswith(("Use ", "Ran ", "Run ", "Leave out ")) else ()
    what = one_line(f"{failed} {fix}", WHAT_LIMIT)
    why = _explanation(turn) if files else ""
    task, outcome = task_line(turn.task), failure.output if error else ""
    return Finding("fix", "", what, why, task, files, failure.agent, "agent", failure.text, outcome, fix)


def _explanation(turn: Turn) -> str:
    """What the agent said of its fix, if the turn closed with a short reply."""
    closing = closing_reply(turn.events)
    said = digest(sentences_of(closing.text), WHY_LIMIT) if closing and len(closing.text) <= WHY_LIMIT else ""
    return with_full_stop(said) if content_size(said) >= _REASON_WORDS else ""


def _is_own_mistake(
    error: str, fix_events: Sequence[Event], earlier: Sequence[Event], recent: Sequence[Event], task: str
) -> bool:
    """Whether the agent's own edits caused `error`.

    `earlier` has all events before the error, `recent` those in the same turn, and `fix_events` those that ended it.
    """
    fixed, fresh = changed_files(fix_events), changed_files(recent)
    settings = [file for file in fixed if cue(cues.SETTINGS_FILE).search(file)]
    if any(file not in fresh for file in settings):
        return False
    own = changed_files(earlier) if fixed else fresh
    if cue(cues.STYLE).search(error) or (own and cue(cues.CODING_MISTAKE).search(error)):
        return True
    if not (fresh and fixed):
        return False
    is_test = cue(cues.TEST_FILE).search
    repairs = cue(cues.REPAIR).search(task_line(task)) and not any(map(is_test, fixed))
    if (settings or repairs) and not _rewrites_own(fix_events, recent):
        # A test that reproduces a bug, or a first attempt at it, does not make the bug the agent's own.
        return False
    # New tests are meant to fail until their code is there, and old ones until they follow the new code.
    return any(map(is_test, (*fresh, *fixed))) or not set(fresh).isdisjoint(fixed)


def _rewrites_own(fix_events: Sequence[Event], recent: Sequence[Event]) -> bool:
    """Whether `fix_events` changes a file that `recent` created, or a line that it wrote."""
    created = changed_files(event for event in recent if event.name == "create")
    if not set(created).isdisjoint(changed_files(fix_events)):
        return True
    written = {line for event in recent if event.type == EDIT for line in changed_lines(event)[1]}
    return any(line in written for event in fix_events if event.type == EDIT for line in changed_lines(event)[0])


def _failed_step(failure: Event) -> Step:
    """The step that failed: the one whose program or path the error names, or else the last."""
    steps = working_steps(failure.text)
    named = set(failure.output.replace(":", " ").replace("`", " ").replace("'", " ").split())
    folders = tuple(f"{word.rstrip('/')}/" for word in named if "/" in word.strip("/"))
    by_program = (step for step in steps if step.program in named or step.words[0] in named)
    # A check's error names the files of other steps, such as those that were just formatted.
    by_path = (step for step in steps if any(f"{word}/".startswith(folders) for word in step.operands))
    return next(by_program, None) or (steps[-1] if is_check(failure.text) else next(by_path, steps[-1]))


def _target(step: Step) -> tuple[str, ...]:
    """Return the program of `step` and what it is run on, without its options. A commit's message is no target."""
    if (step.program, *step.operands[:1]) == ("git", "commit"):
        return ("git", "commit")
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
    scratch = any(cue(cues.SCRATCH_FILE).search(operand) for operand in step.operands[:1])
    return bool(step.stdin) or scratch or any(option in step.arguments for option in cues.INLINE_OPTIONS)


def _line_change(failure: Event, success: Event) -> str:
    """Return a sentence on how the command line that worked differs, if that is what made it work."""
    wanted, steps = _failed_step(failure), working_steps(success.text)
    step = next((step for step in steps if _target(step) == _target(wanted)), None) or _variant(wanted, steps)
    if step is None:
        return ""
    old = {step.words for step in steps_of(failure.text)}
    prepared = [
        _step_text(new) for new in steps_of(success.text) if new.program in cues.SETUP_COMMANDS and new.words not in old
    ]
    if not error_signature(failure.output) or not (prepared or _explains_success(failure.output, wanted, step)):
        return ""
    if prepared:
        return _preparation_text(" && ".join(prepared[-2:]), wanted, step)
    cut = "…" in _step_text(step) + _step_text(wanted)
    relaunched = step.program == wanted.program and _launcher(step) != _launcher(wanted)
    if relaunched and (cut or step.arguments != wanted.arguments or cue(cues.SETUP).search(failure.output)):
        # Whatever else changed in the line is no part of the fix, and may be unsafe to repeat.
        return _launcher_change(_launcher(wanted), _launcher(step))
    old_form, new_form = map(_step_text, _without_common_end(wanted, step) if not relaunched else (wanted, step))
    if "…" in old_form + new_form:
        # Half a command cannot be run, so only what is new in it is named.
        new = " ".join(step.spelled[at] for at, word in enumerate(step.words) if word not in wanted.words)
        return f"Run it with `{new}`." if 0 < len(new) <= _CODE_LIMIT and not {"…", "\n"} & set(new) else ""
    return f"Use `{new_form}` instead of `{old_form}`."


def _preparation_text(preparation: str, failed: Step, worked: Step) -> str:
    if len(preparation) > _COMMAND_LIMIT or "…" in preparation:
        return ""
    if failed.words == worked.words or "…" in _step_text(failed) + _step_text(worked):
        return f"Run `{preparation}` first."
    old, new = map(_step_text, _without_common_end(failed, worked))
    return f"Run `{preparation}` first, and use `{new}` instead of `{old}`."


def _launcher_change(old: str, new: str) -> str:
    if old.endswith(f" {new}"):
        return f"Leave out `{old.removesuffix(new).strip()}`."
    (old_start, _, old_rest), (new_start, _, new_rest) = old.partition(" "), new.partition(" ")
    return (
        f"Use `{new_start}` instead of `{old_start}`." if old_rest == new_rest else f"Use `{new}` instead of `{old}`."
    )


def _without_common_end(failed: Step, worked: Step) -> tuple[Step, Step]:
    """Both without the last arguments that they share, which belong to one occasion and not to the fix."""
    pairs = zip(reversed(failed.arguments), reversed(worked.arguments), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    old, new = (
        step._replace(words=step.words[: len(step.words) - shared], redirections=()) for step in (failed, worked)
    )
    return old, new


def _launcher(step: Step) -> str:
    """The words that start the program, such as `uv run pytest`."""
    return one_line(" ".join(step.spelled[: len(step.words) - len(step.arguments)]), _COMMAND_LIMIT)


def _explains_success(error: str, failed: Step, worked: Step) -> bool:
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


def _step_text(step: Step) -> str:
    words = [word if "\n" not in word and len(word) <= _CODE_LIMIT else "…" for word in step.spelled]
    line = " ".join((*words[: len(step.words)], *step.redirections))
    return line if len(line) <= _COMMAND_LIMIT and line.isprintable() else one_line(line, _COMMAND_LIMIT)
