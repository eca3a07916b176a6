"""The few lines of a command's output that say what came of it."""

from __future__ import annotations

import re
from functools import cache

from memlore.capture import command_cues as cues

# Compilers put the error that matters first, and test runners put it last; the middle of a long output is skipped.
_HEAD = 8_000
_TAIL = 16_000
# Longer lines are data. The limit also bounds the work of every pattern.
_LINE = 400
# A runner's summary is followed by a few lines at most.
_CLOSING_LINES = 25
_ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f]"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _lines(output: str) -> list[str]:
    if len(output) > _HEAD + _TAIL:
        output = output[:_HEAD] + "\n" + output[-_TAIL:].partition("\n")[2]
    if "\x1b" in output or "\0" in output:
        output = _compiled(_ESCAPES).sub("", output)
    return [line for raw in output.splitlines() if (line := raw[:_LINE].removeprefix("Output: ").strip(" \t=━─"))]


def shows_failure(output: str) -> bool:
    """Whether `output` proves a failure by itself."""
    ends = output if len(output) <= _HEAD + _TAIL else output[:_HEAD] + output[-_TAIL:]
    hints = [hint for hint in cues.FAILURE_HINTS if hint in ends]
    if not hints:
        return False
    passed = False
    for line in reversed(_lines(output)):
        if any(hint in line for hint in hints) and _compiled(cues.FAILURE).match(line):
            # Above a summary of success, only another runner's count of failures still stands.
            if not passed or _compiled(cues.SUMMARY).search(line):
                return True
        elif not passed:
            passed = bool(_compiled(cues.SUCCESS).match(line))
    return False


def failure_lines(output: str) -> tuple[str, str]:
    """The error that matters in a failed command's output, and the runner's summary. Either may be empty."""
    lines = _lines(output)
    summaries = [line for line in lines[-_CLOSING_LINES:] if is_summary(line)]
    summary = _last_match(cues.FAILED_SUMMARY, summaries)
    noise = _compiled(f"{cues.NOISE}|{cues.PASSED_TEST}")
    lines = [line for line in lines if not noise.match(line) and not is_summary(line)]
    error = _named_error(lines, chained="Traceback (most" in output and "\nE  " not in output)
    if not error_signature(error):
        # "assert 2 == 1" says less than the name of the test.
        error = next((line for line in lines if line.startswith(("FAILED ", "--- FAIL", "FAIL: "))), error)
    if not error and not summaries and len(lines) == 1 and " " in lines[0] and any(map(str.isalpha, lines[0])):
        # A single line is the complaint itself. Of several, none can be trusted to be it.
        error = lines[0]
    return error, summary


def is_summary(line: str) -> bool:
    """Whether `line` is a runner's count or verdict, which names no error even when it tells of a failure."""
    return bool(_compiled(cues.SUMMARY).search(line))


def error_line(outcome: str) -> str:
    """The error in a failed command's outcome; empty if that has only a summary."""
    return next((line for line in _lines(outcome)[:1] if not is_summary(line)), "")


def _named_error(lines: list[str], chained: bool) -> str:
    suspects = [
        at
        for at, line in enumerate(map(str.lower, lines))
        if line.startswith("e ") or "lint/" in line or any(hint in line for hint in cues.ERROR_HINTS)
    ]
    for rank, pattern in enumerate(cues.ERROR_LINES):
        candidates = range(len(lines)) if pattern == cues.MARKED_ERROR else suspects
        if found := [at for at in candidates if _compiled(pattern).search(lines[at])]:
            # Of Python's chained tracebacks, the last is the one that ended the program.
            return _completed(lines, found[-1 if chained and rank == 0 else 0])
    return ""


def _completed(lines: list[str], at: int) -> str:
    """The line at `at`, with the next one if it only announces that."""
    line = lines[at].removeprefix("E ").strip()
    if at + 1 < len(lines) and (line.endswith(":") or " lint/" in line or line.startswith("--- FAIL")):
        line += " " + lines[at + 1].removeprefix("E ").strip()
    return line


def success_line(output: str) -> str:
    """A runner's summary, or what a command reports that it made."""
    lines = _lines(output)
    return _last_match(cues.SUMMARY, lines) or _last_match(cues.RESULT, lines[:3] + lines[3:][-3:])


def _last_match(pattern: str, lines: list[str]) -> str:
    return next((line for line in reversed(lines[-_CLOSING_LINES:]) if _compiled(pattern).search(line)), "")


def error_signature(outcome: str) -> str:
    """The error in `outcome`, without what changes from run to run; empty if it could be any error."""
    line = error_line(outcome)
    for pattern, replacement in cues.VOLATILE if line else ():
        line = _compiled(pattern).sub(replacement, line)
    words = _compiled(r"[^\W\d_]+").findall(line.lower())
    return "" if cues.VAGUE_WORDS.issuperset(words) else " ".join(line.split()).strip(" .:,-[]")
