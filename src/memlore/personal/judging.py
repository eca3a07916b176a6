"""Whether a prompt states something for personal memory, and what to tell the agent about it.

The prompt hook imports this on every turn, so all but the gate loads late.
"""

from typing import NamedTuple

from memlore.personal.gate import may_hold_rule

_QUOTE_LENGTH = 200


class Judgement(NamedTuple):
    """`verdict` is save, ask or skip. `store` is procedure or profile for save, and otherwise None."""

    verdict: str
    store: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.verdict.upper()}{f' to {self.store}' if self.store else ''}: {self.reason}"


def judge(text: str) -> Judgement:
    """Decide from the words and the build of the sentences. No file is read."""
    from memlore.personal.statements.prompts import read_prompt
    from memlore.personal.statements.verdicts import SAVE, store_for

    reading, statements = read_prompt(text)
    return Judgement(
        reading.verdict, store_for(statements[0].form) if reading.verdict == SAVE else None, reading.reason
    )


def advice(prompt: str) -> str:
    """What the prompt hook tells the agent; nothing for a skip, or for a rule that is stored already."""
    if not may_hold_rule(prompt):
        return ""
    from memlore.personal.statements.prompts import read_prompt
    from memlore.personal.statements.verdicts import ASK, store_for

    reading, statements = read_prompt(prompt)
    fresh = [each for each in statements if not _is_stored(each.text)]
    if not fresh:
        return ""
    quote = " ".join(each.text for each in fresh)
    quote = quote if len(quote) <= _QUOTE_LENGTH else quote[:_QUOTE_LENGTH] + "…"
    if reading.verdict == ASK:
        return (
            f'This may be a lasting preference: "{quote}" Do not save it yet: finish the task, '
            "then ask once, at the end of your answer, whether to keep it for every project."
        )
    stores = " and ".join(dict.fromkeys(store_for(each.form) for each in fresh))
    return (
        f'This reads as a standing rule of the user\'s: "{quote}" Finish the task first, then save it with the '
        f"`personal` tool (store: {stores}) and say so in one sentence at the end of your answer."
    )


def _is_stored(rule: str) -> bool:
    from memlore.personal.gist import is_covered
    from memlore.personal.stored import stored_preferences, stored_procedures

    # A bad file is reported when the context is loaded.
    stored = [f"{each.description} {each.applies_when}" for each in stored_preferences(lambda _: None)]
    stored += [f"{item.text} {each.use_when}" for each in stored_procedures(lambda _: None) for item in each.items]
    return any(is_covered(rule, text) for text in stored)
