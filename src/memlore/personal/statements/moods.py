"""What the build of a sentence shows: whether it gives an order, and whether about one thing or a class of things."""

from __future__ import annotations

from itertools import dropwhile, pairwise

from memlore.personal.phrases import has_han
from memlore.personal.statements import english
from memlore.personal.statements import intent_cues as cues
from memlore.personal.statements import scope_cues as scope

NONE, JOB, MANNER = range(3)
"""No order; an order to do something; an order on how to do things."""


def order_in(form: str) -> int:
    """The kind of order that a `spaced` sentence gives."""
    if has_han(form):
        form = cues.LOOKALIKES.removed(form)
        if cues.MANNERS.within(form) and not cues.ONE_JOB.within(form):
            return MANNER
        return JOB if cues.TELLS.within(form) or cues.ONE_JOB.within(form) else NONE
    clauses = scope.LASTING.removed(form, " , ").replace(" so ", " , ").split(",")
    found = max(_clause_order(clause.split()) for clause in clauses)
    return found or (JOB if cues.TELLS.within(form) else NONE)


def _clause_order(words: list[str]) -> int:
    words = list(dropwhile(english.LEAD_INS.__contains__, words))
    if len(words) < 2:
        return NONE
    first, second = words[:2]
    if first in ("can", "could", "would", "will") and second == "you":
        return _clause_order(words[2:]) or JOB
    if first == "lets":
        return _clause_order(words[1:]) or JOB
    if first in english.CONDITIONS or first in ("every", "each", "any", "by", "in", "for"):
        # No comma marks where the condition ends: "before committing run the tests".
        rest = pairwise(words[1:])
        return JOB * any(_is_verb(word) and last not in ("i", "you", "we", "to", "the", "a") for last, word in rest)
    return _imperative(words)


def _imperative(words: list[str]) -> int:
    first, second = words[:2]
    if first in ("always", "never"):
        remark = second in english.NOT_VERBS or (
            second.endswith(("ed", "s", "ing")) and not second.endswith(("ss", "eed", "ring"))
        )
        return NONE if remark else MANNER
    if first in ("stop", "quit"):
        return MANNER if second.endswith("ing") or second == "with" else JOB
    if first == "no":
        return (
            MANNER if second in ("more", "need") or names_a_class(" ".join(words[:4])) or _is_gerund(second) else NONE
        )
    if first in english.NEGATIONS or (first, second) == ("do", "not") or first in english.MANNER_VERBS:
        return NONE if second in ("is", "was", "are", "know", "worry", "idea", "problem", "thanks") else MANNER
    return JOB if first in english.TASK_VERBS and second not in ("is", "was", "are", "fails", "failed") else NONE


def _is_verb(word: str) -> bool:
    return word in english.MANNER_VERBS or word in english.TASK_VERBS or word in ("always", "never", "dont")


def names_a_situation(form: str) -> bool:
    """Whether it says in what kind of situation it holds: "before committing", "when you review"."""
    words = form.split()
    return cues.SITUATIONS.within(form) or any(
        word in english.CONDITIONS and (following in ("a", "an") or _is_gerund(following))
        for word, following in pairwise(words)
    )


def _is_gerund(word: str) -> bool:
    return word.endswith("ing") and word not in english.NOT_GERUNDS


def names_a_class(form: str) -> bool:
    """Whether it speaks of a class of things: a plural with no "the" before it, or "A over B"."""
    if has_han(form):
        return cues.CLASSES.within(form)
    words = form.split()
    return cues.CHOICES.within(form) or any(
        word.endswith("s")
        and word.replace("-", "").isalpha()
        and word not in english.NOT_PLURALS
        and not word.endswith(("ss", "ous"))
        and not any(before in english.DETERMINERS or before.isdecimal() for before in words[max(0, at - 2) : at])
        for at, word in enumerate(words)
    )


def names_one_thing(form: str) -> bool:
    """Whether it points at something in the work at hand: "this file", a path, a ticket."""
    adoption = scope.ADOPTS.find(form)
    # In "stick with this", "this" is the rule itself.
    before = form if adoption < 0 else form[: adoption + 1]
    return scope.POINTS.within(scope.CONTRASTS.removed(before)) or any(map(_is_particular, form.split()))


def _is_particular(word: str) -> bool:
    stem, dot, suffix = word.rpartition(".")
    return (
        (bool(dot and stem) and suffix in english.FILE_SUFFIXES and word not in english.EVERYDAY_FILES)
        or word.startswith(("src/", "./", "/", "http:", "https:", "@"))
        or (word.startswith("#") and word[1:].isdecimal())
        or word.count("/") > 1
    )


def names_a_known_thing(form: str) -> bool:
    """Whether it has "the" before something that not every task has."""
    words = form.split()
    return any(
        word == "the" and english.ROUTINE_NOUNS.isdisjoint(words[at + 1 : at + 2]) for at, word in enumerate(words)
    )
