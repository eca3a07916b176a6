"""What a shell command does, whether it failed, and the few lines of its output that say what came of it."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from memlore.capture import known_programs
from memlore.capture.shell_syntax import Step, steps_of
from memlore.entry import short_hash
from memlore.events import Event
from memlore.text.excerpts import one_line

_OUTCOME_LIMIT = 300
_SUMMARY_LIMIT = 80
# The status of a program whose reader, such as `head`, had seen enough.
_BROKEN_PIPE = 141
_SEPARATORS = str.maketrans("/:_.-", "     ")

# Compilers put the error that matters first, and test runners put it last; the middle of a long output is skipped.
_HEAD_LENGTH = 8_000
_TAIL_LENGTH = 16_000
# Longer lines are data. The limit also bounds the work of every pattern.
_LONGEST_LINE = 400
# A runner's summary is followed by a few lines at most.
_CLOSING_LINES = 25
_ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f]"


def programs(command: str) -> tuple[str, ...]:
    """The programs that `command` runs, each once: `cd api && uv run pytest | tail` gives pytest and tail."""
    return tuple(
        dict.fromkeys(step.program for step in steps_of(command) if step.program not in known_programs.BUILTINS)
    )


@lru_cache(maxsize=512)
def working_steps(command: str) -> tuple[Step, ...]:
    """The steps of `command` that do more than read, unlike `ls` or `git status`."""
    return tuple(step for step in steps_of(command) if not _is_read_only(step))


def is_trivial(command: str) -> bool:
    """Whether `command` only reads."""
    return not working_steps(command)


def is_check(command: str) -> bool:
    """Whether `command` runs tests, a linter, a type checker or a build."""
    return any(map(is_check_step, working_steps(command)))


def is_check_step(step: Step) -> bool:
    """`is_check` for one step."""
    operands = step.operands
    if not known_programs.INSTALL_SUBCOMMANDS.isdisjoint(operands[:1]):
        return False
    if (
        step.program in known_programs.CHECKERS
        or (step.program == "make" and not operands)
        or "--test" in step.arguments
    ):
        return True
    if step.program not in known_programs.RUNNERS:
        return ("." in step.program or step.program == "build") and _names_check(step.program)
    named = operands[1:2] if operands[:1] in (("run",), ("compose",), ("manage.py",)) else operands[:1]
    return any(
        name in known_programs.CHECKERS or _names_check(name)
        for name in (operands if step.program == "make" else named)
    )


def written_texts(command: str) -> list[tuple[str, str]]:
    """The prose that `command` publishes, as pairs of kind and text.

    The kinds are commit, tag, pr, issue, comment and release. A title is the first paragraph of its text.
    """
    found = []
    files: dict[str, str] = {}
    piped = ""
    for step in steps_of(command):
        names = (" ".join((step.program, *step.operands[:count])) for count in (1, 2))
        if known := next(
            (known_programs.PROSE_COMMANDS[name] for name in names if name in known_programs.PROSE_COMMANDS), None
        ):
            kind, options = known
            files["-"] = files["/dev/stdin"] = step.stdin or piped
            parts = [value for spellings in options for value in _option_values(step.arguments, spellings)]
            parts += [files.get(name, "") for name in _option_values(step.arguments, known_programs.FILE_OPTIONS)]
            # A variable or a substitution stands for a text that is not in the command.
            if text := "\n\n".join(part.strip() for part in parts if part.strip() and not part.startswith("$")):
                found.append((kind, text))
        said = step.stdin or (step.arguments[-1] if step.program in ("echo", "printf") and step.arguments else "")
        files[step.target] = said
        piped = said if step.operator == "|" else ""
    return found


def has_failed(event: Event) -> bool:
    """Whether a command failed, going by its output where a pipe or the host hides its exit status."""
    if event.failed or event.exit_code:
        return not _only_says_no(event)
    working = working_steps(event.text)
    if not working or event.background:
        return False
    steps = steps_of(event.text)
    hidden = any(step.operator != "&&" for step in steps[steps.index(working[0]) : -1])
    if not hidden and event.exit_code is not None:
        return False
    return _shows_failure(event.output) or (is_check(event.text) and _has_diagnostic(event.output))


def outcome_line(event: Event) -> str:
    """The error that matters and the runner's summary, on a line each; empty when the output says neither."""
    if not has_failed(event):
        return "" if is_trivial(event.text) else one_line(_success_line(event.output), _OUTCOME_LIMIT)
    error, summary = _failure_lines(event.output)
    summary = one_line(summary, _SUMMARY_LIMIT)
    return f"{one_line(error, _OUTCOME_LIMIT - len(summary) - 2)}\n{summary}".strip()


def is_summary(line: str) -> bool:
    """Whether `line` is a runner's count or verdict, which names no error even when it tells of a failure."""
    return bool(_compiled(known_programs.SUMMARY).search(line))


def error_line(outcome: str) -> str:
    """The error in a failed command's outcome; empty if that has only a summary."""
    return next((line for line in _lines(outcome)[:1] if not is_summary(line)), "")


def error_signature(outcome: str) -> str:
    """Return the error in `outcome` without what changes from run to run, or nothing if it is too vague."""
    line = error_line(outcome)
    for pattern, replacement in known_programs.VOLATILE if line else ():
        line = _compiled(pattern).sub(replacement, line)
    words = _compiled(r"[^\W\d_]+").findall(line.lower())
    return "" if known_programs.VAGUE_WORDS.issuperset(words) else " ".join(line.split()).strip(" .:,-[]")


def error_key(outcome: str) -> str:
    """Return a hash that is the same for every occurrence of an error, or nothing if the error is too vague."""
    signature = error_signature(outcome)
    return short_hash(signature) if signature else ""


def _is_read_only(step: Step) -> bool:
    program, arguments = step.program, step.arguments
    if step.target:
        return False
    if program in known_programs.BUILTINS or (arguments and arguments[-1] in known_programs.HELP_OPTIONS):
        return True
    if program == "find" and "-exec" in arguments[:-1]:
        return arguments[arguments.index("-exec") + 1] in known_programs.READ_ONLY
    if program.lower() in known_programs.READ_ONLY:
        return not any(argument.startswith(known_programs.WRITE_OPTIONS.get(program, ())) for argument in arguments)
    operands = step.operands
    first, pair = "".join(operands[:1]), " ".join(operands[:2])
    if program == "git" and first in known_programs.GIT_LISTINGS:
        return len(operands) <= (2 if first == "config" else 1) or not known_programs.GIT_LISTING_OPTIONS.isdisjoint(
            arguments
        )
    if program == "gh" and first == "api":
        return not any(argument.startswith(known_programs.API_WRITES) for argument in arguments)
    return program in known_programs.READ_ONLY_SUBCOMMANDS and bool(
        {first, pair} & {*known_programs.READ_ONLY_SUBCOMMANDS[program].split(",")}
    )


def _names_check(name: str) -> bool:
    return " " not in name and not known_programs.CHECK_WORDS.isdisjoint(name.lower().translate(_SEPARATORS).split())


def _only_says_no(event: Event) -> bool:
    """Whether the exit status only says "no match" or "they differ"."""
    steps = steps_of(event.text)
    if not steps or event.exit_code not in (None, 1, _BROKEN_PIPE):
        return False
    last = steps[-1]
    is_yes_no = last.program in known_programs.YES_NO_PROGRAMS or (
        last.program == "git" and last.operands[:1] in known_programs.GIT_YES_NO_SUBCOMMANDS
    )
    if f"{last.program}: " in event.output[:_OUTCOME_LIMIT] and is_yes_no:
        return False
    if is_trivial(event.text):
        return (
            is_yes_no
            or event.exit_code == _BROKEN_PIPE
            or any(step.program in known_programs.YES_NO_PROGRAMS for step in steps)
        )
    # After `&&`, the status may be that of an earlier step, which then has said why.
    if is_yes_no and len(steps) > 1 and steps[-2].operator == "&&":
        return not any(_failure_lines(event.output)) or bool(
            _success_line(event.output) and not _shows_failure(event.output)
        )
    return (is_yes_no or event.exit_code == _BROKEN_PIPE) and not _shows_failure(event.output)


def _option_values(arguments: tuple[str, ...], spellings: tuple[str, ...]) -> list[str]:
    """What follows an option, also where it is written `--message=text`, `-mtext` or `-am text`."""
    values = []
    short = spellings[0]
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        bundled = argument[:1] == "-" and argument[1:].isalpha() and len(argument) <= 4 and argument[-1] == short[1]
        if argument in spellings or bundled:
            values.append(next(rest, ""))
        elif equals and name in spellings:
            values.append(value)
        elif argument.startswith(short):
            values.append(argument[2:])
    return values


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _lines(output: str) -> list[str]:
    if len(output) > _HEAD_LENGTH + _TAIL_LENGTH:
        output = output[:_HEAD_LENGTH] + "\n" + output[-_TAIL_LENGTH:].partition("\n")[2]
    if "\x1b" in output or "\0" in output:
        output = _compiled(_ESCAPES).sub("", output)
    if not output.isascii():
        output = _compiled(known_programs.GROUP_TITLE).sub("", output)
    return [
        line for raw in output.splitlines() if (line := raw[:_LONGEST_LINE].removeprefix("Output: ").strip(" \t=━─"))
    ]


def _shows_failure(output: str) -> bool:
    """Whether `output` proves a failure by itself."""
    ends = output if len(output) <= _HEAD_LENGTH + _TAIL_LENGTH else output[:_HEAD_LENGTH] + output[-_TAIL_LENGTH:]
    hints = [hint for hint in known_programs.FAILURE_HINTS if hint in ends]
    if not hints:
        return False
    passed = False
    for line in reversed(_lines(output)):
        if any(hint in line for hint in hints) and _compiled(known_programs.FAILURE).match(line):
            # Above a summary of success, only another runner's count of failures still stands.
            if not passed or _compiled(known_programs.SUMMARY).search(line):
                return True
        elif not passed:
            passed = bool(_compiled(known_programs.SUCCESS).match(line))
    return False


def _has_diagnostic(output: str) -> bool:
    """Whether a check complains of a place in a file, and does not end with a summary of success."""
    if not _compiled(known_programs.DIAGNOSTIC).search(output[:_HEAD_LENGTH]):
        return False
    summary = _last_match(known_programs.SUMMARY, _lines(output))
    return not summary or bool(_compiled(known_programs.FAILED_SUMMARY).search(summary))


def _failure_lines(output: str) -> tuple[str, str]:
    """The error that matters in a failed command's output, and the runner's summary. Either may be empty."""
    lines = _lines(output)
    summaries = [line for line in lines[-_CLOSING_LINES:] if is_summary(line)]
    summary = _last_match(known_programs.FAILED_SUMMARY, summaries)
    noise = _compiled(f"{known_programs.NOISE}|{known_programs.PASSED_TEST}")
    lines = [line for line in lines if not noise.match(line) and not is_summary(line)]
    error = _named_error(lines, chained="Traceback (most" in output and "\nE  " not in output)
    if not error_signature(error):
        # "assert 2 == 1" says less than the name of the test.
        error = next((line for line in lines if line.startswith(("FAILED ", "--- FAIL", "FAIL: "))), error)
    is_one_sentence = len(lines) == 1 or (len(lines) == 2 and lines[0].endswith(":"))
    if not error and not summaries and is_one_sentence and " " in lines[0] and any(map(str.isalpha, lines[0])):
        # A single sentence is the complaint itself. Of several, none can be trusted to be it.
        error = " ".join(lines)
    return error, summary


def _named_error(lines: list[str], chained: bool) -> str:
    """Return the line that names the error most specifically. `chained` says that these are Python tracebacks."""
    suspects = [
        at
        for at, line in enumerate(map(str.lower, lines))
        if line.startswith("e ") or "lint/" in line or any(hint in line for hint in known_programs.ERROR_HINTS)
    ]
    for rank, pattern in enumerate(known_programs.ERROR_LINES):
        candidates = range(len(lines)) if pattern == known_programs.MARKED_ERROR else suspects
        if found := [at for at in candidates if _compiled(pattern).search(lines[at])]:
            # Of Python's chained tracebacks, the last is the one that ended the program.
            return _with_continuation(lines, found[-1 if chained and rank == 0 else 0])
    return ""


def _with_continuation(lines: list[str], at: int) -> str:
    """Return the line at `at`, joined with the next one if it only introduces that."""
    line = lines[at].removeprefix("E ").strip()
    if at + 1 < len(lines) and (line.endswith(":") or " lint/" in line or line.startswith("--- FAIL")):
        line += " " + lines[at + 1].removeprefix("E ").strip()
    return line


def _success_line(output: str) -> str:
    """A runner's summary, or what a command reports that it made."""
    lines = _lines(output)
    return _last_match(known_programs.SUMMARY, lines) or _last_match(known_programs.RESULT, lines[:3] + lines[3:][-3:])


def _last_match(pattern: str, lines: list[str]) -> str:
    return next((line for line in reversed(lines[-_CLOSING_LINES:]) if _compiled(pattern).search(line)), "")
