"""Decide which block and heading a fact belongs under, and whether a note will matter next session."""

from __future__ import annotations

from functools import cache
from itertools import accumulate
from typing import NamedTuple

from memlore.facts import role_cues
from memlore.facts.remember_requests import strip_request
from memlore.facts.role_cues import CATEGORIES, FALLBACK, TASTES

# Cues stand near the start of a note, and a bound keeps a pasted log cheap.
_READ_LENGTH = 1000
# With no verb that the cues know, this many words still make a statement and not a label.
_SENTENCE_WORDS = 5
# Room for "Always use single quotes", and not for a tool that the rest of the sentence happens to name.
_CHOICE_WORDS = 4

_Phrase = list[str]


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
    wording, section = _wording(text), _Wording(heading)
    if not wording.words or _is_temporary(text, wording):
        return False
    if wording.has(role_cues.GUESS) and not wording.has(role_cues.STANDING):
        return False
    if section.has(role_cues.LASTING_HEADINGS) or wording.has(role_cues.STANDING):
        return True
    if wording.has(role_cues.PROGRESS):
        return False
    if wording.has(role_cues.EXPLAINED) or _lasting_block(wording) != "project":
        return True
    if wording.has(role_cues.DONE) or wording.has(role_cues.CHORE):
        return False
    if section.has(role_cues.TEMPORARY_HEADINGS):
        # People jot facts down under whatever heading is open, but there a note must be plainly one.
        return wording.has(role_cues.SETTLED)
    return wording.has(role_cues.STATEMENT) or len(wording.words) >= _SENTENCE_WORDS


def _wording(text: str) -> _Wording:
    # "Node 20 or later" puts nothing off.
    return _Wording(strip_request(_unmarked(text)).replace(" or later", "").replace(" and later", ""))


def _unmarked(text: str) -> str:
    """The note without its bullet and date."""
    text = text.strip().lstrip("-*• ")
    dated = text[:1] == "[" and text[1:5].isdigit() and text[11:12] == "]"
    return text[12:].lstrip() if dated else text


def _is_temporary(text: str, wording: _Wording) -> bool:
    """Whether the note is a checklist item or a question, or says that it is temporary."""
    text = _unmarked(text)
    is_open = text.startswith(("[ ]", "[x]", "[X]", "☐", "TODO ")) or strip_request(text).endswith(("?", "？"))
    return is_open or wording.has(role_cues.TEMPORARY)


def _lasting_block(wording: _Wording) -> str:
    if any(map(wording.has, CATEGORIES["core"].values())):
        return "core"
    opening = wording.opening(_CHOICE_WORDS)
    is_taste = opening.has(role_cues.CHOICE) and any(map(opening.has, TASTES.values()))
    return "user" if is_taste or wording.has(role_cues.ABOUT_THE_USER) else "project"


def _category(wording: _Wording, block: str) -> str:
    named = (name for name, subject in CATEGORIES.get(block, {}).items() if wording.has(subject))
    return next(named, FALLBACK.get(block, FALLBACK["project"]))


class _Wording:
    """A statement reduced to its words, to be matched against the tables in `role_cues`."""

    def __init__(self, text: str) -> None:
        self.words = _words(text[:_READ_LENGTH])
        self._line = f" ^ {' '.join(self.words)} $ "

    def has(self, cues: str) -> bool:
        return any(map(self._has_phrase, _phrases(cues)))

    def opening(self, words: int) -> _Wording:
        """The first few words. A Chinese word is taken to have two characters."""
        sizes = accumulate(0.5 if _is_han(ord(word[0])) else 1 for word in self.words)
        return _Wording(" ".join(word for word, size in zip(self.words, sizes, strict=True) if size <= words))

    def _has_phrase(self, phrase: _Phrase) -> bool:
        at = 0
        for part in phrase:
            found = self._line.find(f" {part} ", at)
            # "is" is no plural of "i", and "Updates are signed" gives no order to update.
            takes_s = len(part) > 1 and part[0] != "^"
            at = self._line.find(f" {part}s ", at) if found < 0 and takes_s else found
            if at < 0:
                return False
            at += len(part) + 1
        return True


class _Spacing(dict[int, str]):
    """A `str.translate` table that makes a word of each Chinese character and of the colon."""

    def __missing__(self, code: int) -> str:
        self[code] = f" {chr(code)} " if _is_han(code) else chr(code)
        return self[code]


_SPACING = _Spacing({ord(":"): " : ", ord("："): " : ", ord("’"): "'"})


def _is_han(code: int) -> bool:
    return 0x3400 <= code <= 0x9FFF


@cache
def _phrases(cues: str) -> list[_Phrase]:
    spaced = cues.replace("^", "^ ").translate(_SPACING)
    return [[" ".join(part.split()) for part in phrase.split("~")] for phrase in spaced.split(",")]


def _words(text: str) -> list[str]:
    spaced = text.lower().replace(" - ", ":").translate(_SPACING)
    kept = "".join(character if character.isalnum() or character in "_'+#:" else " " for character in spaced)
    return [word for piece in kept.split() if (word := piece.strip("'_").lstrip("+#"))]
