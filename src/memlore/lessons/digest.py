"""A stretch of a session in about 8,000 bytes: what the user said, and as much of the rest as fits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlore.capture.commands import working_steps
from memlore.lessons.passages import (
    ANSWER,
    DOCUMENT,
    ERROR,
    FAILED,
    NOTE,
    PASTED,
    PUBLISHED,
    REMARK,
    SAID,
    WORKED,
    Passage,
)
from memlore.lessons.runbook import typed_commands
from memlore.redaction.redact import safe_start

_DIGEST_BYTES = 8000
# A part ends before the user's words, with a little of each answer, take more than this.
_TURNS_BYTES = 5500
_SAID_BYTES = 1500
_LEAST_ANSWER_BYTES = 200
# What followed a failure is looked for in so many passages.
_PASSAGES_AFTER_FAILURE = 8
# A shorter remark only announces the next step.
_SHORTEST_REMARK = 110
_GAP = " … "
_FIX, _CHORE = "remedy", "chore"
_LABELS = {
    SAID: "USER", PASTED: "PASTED", DOCUMENT: "PLAN", ANSWER: "AGENT", REMARK: "AGENT",
    NOTE: "AGENT", PUBLISHED: "AGENT", WORKED: "RAN", FAILED: "FAILED", ERROR: "ERROR",
}  # fmt: skip
LABEL = re.compile(rf"^(?:{'|'.join(_LABELS.values())}): ")


class _Round(NamedTuple):
    """Lets each passage of these kinds grow to `size` bytes, and spends at most `most` on that."""

    kinds: tuple[str, ...]
    size: int
    most: int = _DIGEST_BYTES


# The room is handed out in this order, so that every kind gets a little before any gets much.
_ROUNDS = (
    _Round((SAID,), _SAID_BYTES),
    _Round((ANSWER,), _LEAST_ANSWER_BYTES),
    _Round((FAILED, ERROR, _FIX), 220, 2000),
    _Round((WORKED,), 140, 1000),
    _Round((DOCUMENT,), 900, 1800),
    _Round((NOTE,), 500, 1500),
    _Round((PASTED,), 300, 900),
    _Round((PUBLISHED,), 120, 500),
    _Round((_CHORE,), 120, 600),
    _Round((ANSWER,), 500),
    _Round((PUBLISHED,), 300, 1000),
    _Round((DOCUMENT,), 2000),
    _Round((ANSWER,), 1200),
    _Round((REMARK,), 250, 1500),
)


def digest_of(passages: Sequence[Passage]) -> str:
    """Return one line for each passage that gets room, in order of time. No text can forge another speaker's line."""
    # Subagents' commands are stored after their session's own.
    ordered = sorted(passages, key=lambda each: each.time) if all(each.time for each in passages) else passages
    candidates = list(_candidates(ordered))
    lines: dict[int, str] = {}
    room = _DIGEST_BYTES
    for wanted, size, most in _ROUNDS:
        for position, (kind, label, text) in enumerate(candidates):
            if kind in wanted:
                line = f"{label}: {_excerpt(text, size)}\n"
                if 0 < (cost := _size(line) - _size(lines.get(position, ""))) <= min(room, most):
                    lines[position], room, most = line, room - cost, most - cost
    return "".join(line for _, line in sorted(lines.items()))


def part_end(passages: Sequence[Passage]) -> int | None:
    """The message before which the first part of `passages` ends, or None if they make one part."""
    size, first = 0, passages[0].message if passages else 0
    for passage in (passage for passage in passages if passage.kind == SAID):
        size += min(_size(passage.text), _SAID_BYTES) + _LEAST_ANSWER_BYTES
        if size > _TURNS_BYTES and passage.message > first:
            return passage.message
    return None


def _candidates(passages: Sequence[Passage]) -> Iterator[tuple[str, str, str]]:
    """The kind, label and text of each passage that is worth a line."""
    fixes, seen = _fix_positions(passages), set()
    for position, passage in enumerate(passages):
        kind, text = _FIX if position in fixes else passage.kind, passage.text
        if kind == WORKED:
            routine = typed_commands(text)
            # Of git and the like, one use of each subcommand shows the project's habits.
            names = routine or [" ".join((step.program, *step.operands[:1])) for step in working_steps(text)]
            new = [name for name in names if name not in seen]
            seen.update(new)
            kind, text = (kind, " && ".join(new)) if routine else (_CHORE, text if new else "")
        if text and passage.kind in _LABELS and (kind != REMARK or len(text) >= _SHORTEST_REMARK):
            # The rules for secrets may have grown since it was stored, and it is about to leave the machine.
            yield kind, _LABELS[passage.kind], _plain(safe_start(text, len(text)))


def _fix_positions(passages: Sequence[Passage]) -> set[int]:
    """Return the positions of the first remark, and of the first command that worked, after each failure."""
    found = set()
    for failure in (position for position, passage in enumerate(passages) if passage.kind == FAILED):
        following = range(failure + 1, min(failure + 1 + _PASSAGES_AFTER_FAILURE, len(passages)))
        for kind in (REMARK, WORKED):
            found.update([position for position in following if passages[position].kind == kind][:1])
    return found


def _plain(text: str) -> str:
    """On one line, without emphasis and the rules of tables."""
    return " ".join(re.sub(r"([^\w\s.])\1{3,}|\*\*(?!/)", "", text).split())


def _excerpt(text: str, size: int) -> str:
    """Both ends of a long text, since a message opens with its subject and closes with its upshot."""
    data = text.encode()
    if len(data) <= size:
        return text
    head, tail = (part.decode(errors="ignore") for part in (data[: size * 2 // 3], data[-(size // 3) :]))
    return _GAP.join((re.sub(r" \S{0,30}$", "", head), re.sub(r"^\S{0,30} ", "", tail)))


def _size(text: str) -> int:
    return len(text.encode())
