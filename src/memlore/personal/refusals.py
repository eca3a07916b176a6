"""The door into personal memory. It is loaded into every session, so what is unsafe is refused, not redacted."""

from __future__ import annotations

import re

from memlore.errors import InputError
from memlore.personal import refusal_cues as cues
from memlore.privacy.redaction import redact
from memlore.text.controls import storable

_FLAGS = re.IGNORECASE | re.MULTILINE | re.ASCII
# How far from a command the words that forbid it may stand.
_REACH = 200


def admit(text: str) -> str:
    """`text` as it may be stored, or an error with the reason."""
    if not isinstance(text, str):
        raise InputError(f"Personal memory takes text, not {type(text).__name__}.")
    text = storable(text).strip()
    # A preference is stored on one line, where a label and its secret may meet.
    if reason := text and (refusal(text) or refusal(" ".join(text.split()))):
        raise InputError(f"Not saved: the text holds {reason}. State the rule or preference without it.")
    return text


def refusal(text: str) -> str:
    """What in `text` must not be stored, or an empty string. It never repeats a secret."""
    if len(re.findall(cues.VARIABLE_LINE, text, _FLAGS)) > 1 or (
        _has(cues.ENV_FILE, text) and _has(cues.VARIABLE, text)
    ):
        return ".env content"
    if kinds := redact(text).kinds:
        return f"a secret ({kinds[0]})"
    if "card number" in redact(text, personal=True).kinds:
        return "sensitive personal data (a card number)"
    for kind, pattern in cues.SENSITIVE.items():
        if _has(pattern, text):
            return f"sensitive personal data ({kind})"
    if _has(cues.DIFF, text):
        return "a diff"
    if _has(cues.ASKING_TURN, text) and _has(cues.ANSWERING_TURN, text):
        return "a transcript"
    command = _destructive_command(text)
    return f"a destructive command ({command})" if command else ""


def _destructive_command(text: str) -> str:
    for clause in re.split(cues.CLAUSE_END, text, flags=_FLAGS):
        for found in re.finditer(cues.DESTRUCTIVE, clause, _FLAGS):
            sides = clause[max(0, found.start() - _REACH) : found.start()], clause[found.end() : found.end() + _REACH]
            before, after = (re.sub(cues.WAIVED, "", side, flags=_FLAGS) for side in sides)
            if not _has(cues.FORBIDS, before) and not _has(cues.GUARDS, f"{before} {after}"):
                return found[0].strip()[:40]
    return ""


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, _FLAGS) is not None
