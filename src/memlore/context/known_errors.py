"""Find the stored error whose fix answers a failure: the same error, or one that differs only in a count or a path."""

import re
from pathlib import Path

from memlore.capture.commands import error_key, error_signature, working_steps
from memlore.context.prefilter import findings_with
from memlore.entry import Entry
from memlore.store.findings import parse_findings
from memlore.store.project import Store

# Longer numbers are status codes and ports, which tell errors apart.
_COUNT = r"(?<![\w.:-])\d{1,2}(?![\w.:-])"
_PATH = r"[\w.@+-]*(?:/[\w.@+-]+)+|\b[a-z][\w-]*\.[a-z]{2,4}\b"
_WORD = r"[^\W\d_]{3,}"
# With fewer words left, such as "cannot open", two errors may have nothing in common.
_LEAST_WORDS = 3


def known_error(store: Store, command: str, outcome: str) -> str:
    """Return the key of the stored error that `command` has met again, or nothing."""
    if any(findings_with(store, f" error={(key := error_key(outcome))} ")):
        return key
    error = error_signature(outcome)
    words = re.findall(_WORD, re.sub(_PATH, " ", error))
    if len(words) < _LEAST_WORDS or not re.search(_PATH, error):
        return ""
    for record in reversed([*findings_with(store, max(words, key=len))]):
        lines = f"## {record.decode(errors='replace')}".splitlines() if b" error=" in record else []
        for entry in parse_findings(lines, Path())[:1] if lines else ():
            if _kinds(command) & _kinds(entry.field("command")) and _carries_over(entry, error):
                return entry.noted("error") or ""
    return ""


def _carries_over(known: Entry, error: str) -> bool:
    """Whether the fix of `known` also answers `error`, which names a file."""
    old, new = (re.sub(_COUNT, "N", text) for text in (error_signature(known.field("error")), error))
    if old == new:
        return True
    # An edit mends one file. A command mends any, unless it names the one that was at fault.
    others = set(re.findall(_PATH, old)) - set(re.findall(_PATH, new))
    is_general = not known.field("files") and not any(path.rpartition("/")[2] in known.field("fix") for path in others)
    return is_general and re.sub(_PATH, "/", old) == re.sub(_PATH, "/", new)


def _kinds(command: str) -> set[tuple[str, ...]]:
    """Each program that `command` runs, with its subcommand."""
    return {(step.program, *filter(str.isalpha, step.operands[:1])) for step in working_steps(command)}
