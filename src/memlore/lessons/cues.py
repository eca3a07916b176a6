"""Whether a lesson's `when` is met. Every prompt and tool hook asks this, so it glances at the file and parses none."""

from memlore.files.document import Document
from memlore.text.words import is_unspaced

_LABEL = " when:"
_SHORTEST_CUE = 3


def lines_met(document: Document, text: str) -> dict[int, int]:
    """The `When` lines of `lessons.md`, counted from 0, that have cues in `text`, and how many each has."""
    text, lines = text.lower(), document.text.lower()
    met = {}
    at = lines.find(_LABEL)
    while at >= 0:
        end = lines.find("\n", at) % (len(lines) + 1)
        cues = map(str.strip, lines[at + len(_LABEL) : end].replace("\\<", "<").split("|"))
        count = sum(_stands_alone(cue, text) for cue in cues if cue in text)
        if count and lines[lines.rfind("\n", 0, at) + 1 : at].strip() in ("-", "*", "+"):
            met[lines.count("\n", 0, at)] = count
        at = lines.find(_LABEL, end)
    return met


def _stands_alone(cue: str, text: str) -> bool:
    """Whether `cue` is in `text` other than as a part of a longer word."""
    at = text.find(cue) if len(cue) >= _SHORTEST_CUE or not cue.isascii() else -1
    while at >= 0:
        end = at + len(cue)
        if not (_is_one_word(text[at - 1 : at + 1] if at else "") or _is_one_word(text[end - 1 : end + 1])):
            return True
        at = text.find(cue, at + 1)
    return False


def _is_one_word(pair: str) -> bool:
    return len(pair) == 2 and pair.isalnum() and not any(map(is_unspaced, pair))
