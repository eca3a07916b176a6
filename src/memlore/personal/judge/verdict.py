"""Whether a prompt states something for personal memory, and what to tell the agent about it."""

from typing import NamedTuple

from memlore.layouts.memorax_home import holds_memory, resolve_home
from memlore.personal.judge.classifier import shipped_weights
from memlore.personal.judge.sentences import Sentence
from memlore.personal.judge.stance_cues import SECRETS
from memlore.personal.judge.statements import ASK, STORES, read_prompt

_QUOTE_LENGTH = 200
# The judge sees one prompt and the agent the whole session, so the agent decides.
_ADVICE = (
    'This may be a standing rule: "{quote}" Finish the task first, then decide. It belongs in personal memory only if '
    "it is durable (meant to apply after this task), general (for a class of situations, not one file or command) and "
    "the user's own (their way of working, not a fact about this project, a one-off or a secret). If all three hold, "
    "save it with the `personal` tool{store} and say so in one sentence. What is about this project stays in it: use "
    "`remember` if it should last. If unsure, save nothing and ask once, at the end of your answer."
)
REASONS = {
    "procedure": "It is the user's own rule for a class of situations.",
    "profile": "It says how to address or answer the user.",
    "ask": "It may be an opinion rather than a rule.",
    "task": "It asks for a piece of work.",
    "once": "It applies only to the current task.",
    "repository": "It is about one repository or team, so it belongs in project memory.",
    "question": "It is a question.",
    "remark": "It states no rule or preference.",
}


class Judgement(NamedTuple):
    """`verdict` is save, ask or skip. `store` is procedure or profile for save, and otherwise None."""

    verdict: str
    store: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.verdict.upper()}{f' to {self.store}' if self.store else ''}: {self.reason}"


def judge(text: str) -> Judgement:
    """Decide from the text alone, whatever is stored, whether it belongs in personal memory."""
    from memlore.personal.refusals import refusal

    kind, statements = read_prompt(text, shipped_weights())
    if unsafe := statements and (_secret(statements) or refusal("\n".join(each.text for _, each in statements))):
        return Judgement("skip", None, f"It holds {unsafe}, which personal memory refuses.")
    if kind in STORES:
        return Judgement("save", kind, REASONS[kind])
    return Judgement(ASK if kind == ASK else "skip", None, REASONS[kind])


def advice(prompt: str) -> str:
    """The hook's note on a possible standing rule; nothing for a skip, or for a rule that is stored already."""
    _, statements = read_prompt(prompt, shipped_weights())
    fresh = [(store, each) for store, each in statements if not _is_stored(each.text)]
    if not fresh or _secret(fresh):
        return ""
    quote = " ".join(each.text for _, each in fresh)
    quote = quote if len(quote) <= _QUOTE_LENGTH else quote[:_QUOTE_LENGTH] + "…"
    stores = " and ".join(dict.fromkeys(store for store, _ in fresh if store in STORES))
    return _ADVICE.format(quote=quote, store=f" (likely store: {stores})" if stores else "")


def _secret(statements: list[tuple[str, Sentence]]) -> str:
    return "a secret or sensitive personal data" if any(SECRETS.within(each.form) for _, each in statements) else ""


def _is_stored(rule: str) -> bool:
    if not holds_memory(resolve_home()):
        return False
    # Loaded late: few prompts get this far.
    from memlore.personal.comparison import is_covered
    from memlore.personal.reader import stored_preferences, stored_procedures

    # A bad file is reported when the context is loaded.
    stored = [f"{each.description} {each.applies_when}" for each in stored_preferences(lambda _: None)]
    stored += [f"{item.text} {each.use_when}" for each in stored_procedures(lambda _: None) for item in each.items]
    return any(is_covered(rule, text) for text in stored)
