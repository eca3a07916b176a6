"""Forms on which the change model is overruled, since it knows too little of tools to judge them."""

from __future__ import annotations

import re

from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.tokens import kind_of
from memlore.text.words import content_words, plain_form

# What goes with a product, and has versions of its own.
_COMPANION = re.compile(
    r"([a-z][\w.+#-]{1,30}) ?((?<= )(?:driver|client|sdk|types|typings|plugin|extension|adapter|connector|binding|cli"
    r"|exporter|operator|provider)(?=s?\b)|驱动|客户端|插件)",
    re.ASCII,
)
_NOW = re.compile(r"\b(?:now|currently|still)\b")
_TAKEN_BACK = re.compile(
    r"\b(?:then|but|and) (?:reverted|undid|rolled (?:it )?back)(?: it| that| again)?\W*$"
    r"|又(?:改回|回滚)(?:去|来)?了\W*$"
)


def is_a_swap(old: str, new: str) -> bool:
    """Whether one subject uses one known tool, and then an alternative to it."""
    earlier, later = claims_of(old), claims_of(new)
    if len(earlier) != 1 or len(later) != 1 or not all(map(_names_its_tool, (*earlier, *later))):
        return False
    (first,), (last,) = earlier, later
    (gone,), (come,) = first.said, last.said
    is_same_use = (first.subject, first.scope) == (last.subject, last.scope)
    return is_same_use and gone.sort == come.sort and gone.key != come.key and last.former in ((), (gone,))


def leaves_it_true(old: str, new: str) -> bool:
    """Whether `new` only adds "now" or tells of a change undone, or one text is of a product's driver or the like."""
    old, new = old.casefold(), new.casefold()
    if plain_form(_NOW.sub(" ", new)).split() == plain_form(_NOW.sub(" ", old)).split():
        return True
    return _is_of_a_companion(old, new) or _is_of_a_companion(new, old) or bool(_TAKEN_BACK.search(new))


def _names_its_tool(claim: Claim) -> bool:
    kind = kind_of(claim.said[0]) if claim.link == "use" and len(claim.said) == 1 else None
    return bool(kind and kind.exclusive) and not claim.denies and claim.marks.isdisjoint(("also", "unsure", "past"))


def _is_of_a_companion(text: str, other: str) -> bool:
    versioned = (found.groups() for found in _COMPANION.finditer(text) if re.search(r"\d", text[found.end() :]))
    return any(product in content_words(other) and companion not in other for product, companion in versioned)
