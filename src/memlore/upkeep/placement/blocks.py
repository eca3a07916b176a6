"""Decide which block and heading a fact belongs under, and whether a note will matter next session."""

from typing import NamedTuple

from memlore.upkeep.placement import cues
from memlore.upkeep.placement.categories import CATEGORIES, FALLBACK
from memlore.upkeep.placement.requests import strip_request
from memlore.upkeep.placement.wording import Wording

# With no verb that the cues know, this many words still make a statement and not a label.
_SENTENCE_WORDS = 5
# Room for "in your pull requests", and not for the next clause.
_SCOPE_WORDS = 3


class Placement(NamedTuple):
    block: str
    category: str


def place(text: str, block: str | None = None) -> Placement:
    """The block and heading for a fact. With `block` given, only the heading is chosen."""
    wording = _wording(text)
    if block is None:
        block = "scratch" if _is_open(text) or _is_passing(wording) else _lasting_block(wording)
    return Placement(block, _category(wording, block))


def lasting_place(text: str) -> Placement:
    """Like `place`, for a note that is leaving scratch: the block is never scratch."""
    return place(text, _lasting_block(_wording(text)))


def is_lasting(text: str, heading: str = "") -> bool:
    """Whether a note found under this heading is a decision, lesson, constraint, preference or stable fact."""
    wording, section = _wording(text), Wording(heading)
    if not wording.words or _is_open(text) or wording.has(cues.PASSING) or _is_guess(wording):
        return False
    if section.has(cues.LASTING_HEADINGS):
        return True
    if _is_passing(wording):
        return False
    if wording.has(cues.STANDING) or wording.has(cues.EXPLAINED):
        return True
    if section.has(cues.PASSING_HEADINGS):
        # People jot facts down under whatever heading is open, but there a note must be plainly one.
        return wording.has(cues.SETTLED) and not wording.has(cues.CHORE)
    if _lasting_block(wording) != "project":
        return True
    return not wording.has(cues.CHORE) and (wording.has(cues.STATEMENT) or len(wording.words) >= _SENTENCE_WORDS)


def is_report(text: str) -> bool:
    """Whether a note tells of work that is done, with nothing to say that the result is passing or in doubt."""
    wording = _wording(text)
    return wording.has(cues.DONE) and not (_is_open(text) or wording.has(cues.PASSING) or _is_unsettled(wording))


def _wording(text: str) -> Wording:
    # "Node 20 or later" puts nothing off.
    return Wording(strip_request(_unmarked(text)).replace(" or later", "").replace(" and later", ""))


def _unmarked(text: str) -> str:
    """The note without its bullet and date."""
    text = text.strip().lstrip("-*• ")
    dated = text[:1] == "[" and text[1:5].isdigit() and text[11:12] == "]"
    return text[12:].lstrip() if dated else text


def _is_open(text: str) -> bool:
    """Whether the note is a checklist item or a question."""
    text = _unmarked(text)
    return text.startswith(("[ ]", "[x]", "[X]", "✅", "☐")) or strip_request(text).endswith(("?", "？"))


def _is_guess(wording: Wording) -> bool:
    return wording.has(cues.GUESS) and not wording.has(cues.STANDING)


def _is_passing(wording: Wording) -> bool:
    if wording.has(cues.PASSING):
        return True
    if wording.has(cues.STANDING):
        return False
    return (wording.has(cues.DONE) and not wording.has(cues.EXPLAINED)) or _is_unsettled(wording)


def _is_unsettled(wording: Wording) -> bool:
    return wording.has(cues.UNDER_WAY) or wording.has(cues.GUESS) or _is_progressive(wording)


def _is_progressive(wording: Wording) -> bool:
    return any(
        verb.endswith("ing") and verb not in cues.STATES and " ".join(wording.words[:at]) in cues.DOERS
        for at, verb in enumerate(wording.words[:3])
    )


def _lasting_block(wording: Wording) -> str:
    if wording.has(cues.CRITICAL) or (wording.has(cues.OBLIGATION) and wording.has(cues.STAKES)):
        return "core"
    if _is_others_taste(wording) or _turns_to_others(wording):
        return "project"
    if wording.has(cues.PREFERENCE):
        return "user"
    if wording.has(cues.IDENTITY) or _names_main_language(wording):
        return "core"
    return "user" if _is_convention(wording) else "project"


def _is_others_taste(wording: Wording) -> bool:
    """What the product's audience or one of its parts prefers is a fact about the product."""
    subject = wording.before(cues.LIKING)
    if subject is None or wording.has(cues.SPEAKER) or subject.has(cues.CIRCUMSTANCE):
        return False
    return subject.has(cues.AUDIENCE) or (subject.has(cues.SYSTEM) and wording.has(cues.LIKING_OF_A_THING))


def _turns_to_others(wording: Wording) -> bool:
    """Whom to ask or tell, when that is not the speaker, is the team's procedure."""
    rest = wording.after(cues.TURNING_TO)
    whom = rest and rest.before(cues.OCCASION)
    if not whom or wording.has(cues.SPEAKER) or whom.has(cues.NOBODY):
        return False
    return any(not word.endswith("ly") for word in whom.words)


def _names_main_language(wording: Wording) -> bool:
    return wording.has(cues.MAIN_LANGUAGE) or all(
        map(wording.has, (cues.LANGUAGES, cues.WHOLE_PROJECT, cues.BUILT_WITH))
    )


def _is_convention(wording: Wording) -> bool:
    if wording.has(CATEGORIES["project"]["Gotchas"]):
        return False
    topic = _category(wording, "user")
    if wording.has(cues.SYSTEM):
        return topic == "Code Style" and wording.has(cues.CONVENTION)
    if topic == FALLBACK["user"]:
        return wording.has(cues.ORDER) and _category(wording, "project") == FALLBACK["project"]
    # Words about tests and reviews also describe projects, so they need the form of a convention.
    return topic not in ("Testing", "Workflow") or wording.has(cues.CONVENTION)


def _category(wording: Wording, block: str) -> str:
    counts = {name: wording.count(phrases) for name, phrases in CATEGORIES.get(block, {}).items()}
    if not any(counts.values()):
        return FALLBACK.get(block, FALLBACK["project"])
    best = [name for name, count in counts.items() if count == max(counts.values())]
    # A habit is filed under where it applies: "no jargon in docstrings" is about code.
    rest = wording.after(cues.SCOPE) if block == "user" and best[1:] else None
    scope = rest and Wording(" ".join(rest.words[:_SCOPE_WORDS]))
    return next((name for name in best if scope and scope.has(CATEGORIES[block][name])), best[0])
