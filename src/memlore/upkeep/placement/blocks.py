"""Decide which block and heading a fact belongs under, and whether a note will matter next session."""

from typing import NamedTuple

from memlore.upkeep.placement import cues
from memlore.upkeep.placement.categories import CATEGORIES, FALLBACK, TASTES
from memlore.upkeep.placement.requests import strip_request
from memlore.upkeep.placement.wording import Wording

# With no verb that the cues know, this many words still make a statement and not a label.
_SENTENCE_WORDS = 5
# Room for "Always use single quotes", and not for a tool that the rest of the sentence happens to name.
_CHOICE_WORDS = 4


class Placement(NamedTuple):
    block: str
    category: str


def place(text: str, block: str | None = None) -> Placement:
    """The block and heading for a fact. With `block` given, only the heading is chosen.

    The block is `project` unless the fact says outright that it belongs in another.
    """
    wording = _wording(text)
    if block is None:
        block = "scratch" if _is_temporary(text, wording) else _lasting_block(wording)
    return Placement(block, _category(wording, block))


def lasting_place(text: str) -> Placement:
    """Like `place`, for a note that is leaving scratch: the block is never scratch."""
    return place(text, _lasting_block(_wording(text)))


def is_lasting(text: str, heading: str = "") -> bool:
    """Whether a note found under this heading is a decision, lesson, constraint, preference or stable fact."""
    wording, section = _wording(text), Wording(heading)
    if not wording.words or _is_temporary(text, wording):
        return False
    if wording.has(cues.GUESS) and not wording.has(cues.STANDING):
        return False
    if section.has(cues.LASTING_HEADINGS) or wording.has(cues.STANDING):
        return True
    if wording.has(cues.PROGRESS):
        return False
    if wording.has(cues.EXPLAINED) or _lasting_block(wording) != "project":
        return True
    if wording.has(cues.DONE) or wording.has(cues.CHORE):
        return False
    if section.has(cues.PASSING_HEADINGS):
        # People jot facts down under whatever heading is open, but there a note must be plainly one.
        return wording.has(cues.SETTLED)
    return wording.has(cues.STATEMENT) or len(wording.words) >= _SENTENCE_WORDS


def _wording(text: str) -> Wording:
    # "Node 20 or later" puts nothing off.
    return Wording(strip_request(_unmarked(text)).replace(" or later", "").replace(" and later", ""))


def _unmarked(text: str) -> str:
    """The note without its bullet and date."""
    text = text.strip().lstrip("-*• ")
    dated = text[:1] == "[" and text[1:5].isdigit() and text[11:12] == "]"
    return text[12:].lstrip() if dated else text


def _is_temporary(text: str, wording: Wording) -> bool:
    """Whether the note is a checklist item or a question, or says that it is temporary."""
    text = _unmarked(text)
    is_open = text.startswith(("[ ]", "[x]", "[X]", "☐", "TODO ")) or strip_request(text).endswith(("?", "？"))
    return is_open or wording.has(cues.TEMPORARY)


def _lasting_block(wording: Wording) -> str:
    if any(map(wording.has, CATEGORIES["core"].values())):
        return "core"
    opening = wording.opening(_CHOICE_WORDS)
    is_taste = opening.has(cues.CHOICE) and any(map(opening.has, TASTES.values()))
    return "user" if is_taste or wording.has(cues.OWN_WAYS) else "project"


def _category(wording: Wording, block: str) -> str:
    named = (name for name, subject in CATEGORIES.get(block, {}).items() if wording.has(subject))
    return next(named, FALLBACK.get(block, FALLBACK["project"]))
