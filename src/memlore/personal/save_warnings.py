"""Warn when a text may not belong where it is being saved. The judge can be wrong, so a warning can be overruled."""

from __future__ import annotations

import re

from memlore.personal.judge.classifier import shipped_weights
from memlore.personal.judge.intent_cues import PRESENTATION, WORK
from memlore.personal.judge.sentences import sentence, typed_sentences
from memlore.personal.judge.statements import ASK, REMARK, STORES, TASK, read_prompt
from memlore.personal.judge.verdict import REASONS
from memlore.personal.phrases import has_han
from memlore.personal.refusals import checked_text

_NOT_A_RULE = "If it is meant to last, word it as a rule, or say when it applies."
_ELSEWHERE = {
    "once": "Follow it now, or note it in the session's `state`.",
    "repository": "Save it there with `remember`.",
}
_ABOUT_THE_USER = re.compile(r"(?i:(?:the )?user)\b|用户")
# This turns a step into a rule and leaves most tasks what they are, which "From now on" does not.
_HABIT = ("Always ", "始终")
_BETWEEN_PARTS = re.compile(
    r"[,;]? (?:and also|and|but|also|plus),? |[,;] |[，；](?:并且|而且|另外|还有|同时)?|并且|而且"
)
# A part has lost the words that made the whole a rule, so it is judged with these before it.
_LASTING = ("From now on, ", "以后")
_MOST_PARTS = 12


def save_warning(text: str, store: str | None, *, is_scoped: bool = False) -> str:
    """Return why `text` may not belong in `store`, and where it does, or "". Raise if it is unsafe.

    A text that `is_scoped` comes with a topic or an occasion. It is then a step, and may well read like a task.
    """
    if not (text := checked_text(text)):
        return ""
    kind = read_prompt(text, shipped_weights())[0]
    if kind in (TASK, REMARK):
        # The judge knows prompts, and whoever saves a rule often leaves out the words that made it one.
        habit = read_prompt(_HABIT[has_han(text)] + text, shipped_weights())[0]
        kind = habit if habit in STORES else "" if is_scoped or _ABOUT_THE_USER.match(text) else kind
    if len(parts := _parts(text)) == len(STORES) and kind not in _ELSEWHERE:
        return (
            f'It has a part for the profile ("{parts["profile"]}") and one for a procedure ("{parts["procedure"]}"). '
            "Save them apart, so that each applies where it should."
        )
    if kind in REASONS and kind not in (*STORES, ASK):
        return f"{REASONS[kind]} {_ELSEWHERE.get(kind, _NOT_A_RULE)}"
    if store == "profile" and "procedure" in parts and kind != "profile":
        return "It says how to work, and the profile is for how to answer. Save it as a procedure."
    if store == "procedure" and "profile" in parts and kind == "profile" and not is_scoped:
        return f"{REASONS[kind]} Save it in the profile."
    return ""


def _parts(text: str) -> dict[str, str]:
    """The first clause for each store. The judge and the clause's own words have to agree on it."""
    clauses = [clause.strip() for typed in typed_sentences(text) for clause in _BETWEEN_PARTS.split(typed)]
    parts: dict[str, str] = {}
    for clause in clauses[:_MOST_PARTS]:
        form = sentence(clause).form
        if (is_work := WORK.within(form)) != PRESENTATION.within(form):
            store = "procedure" if is_work else "profile"
            if read_prompt(_LASTING[has_han(clause)] + clause, shipped_weights())[0] == store:
                parts.setdefault(store, clause.rstrip(".。"))
    return parts
