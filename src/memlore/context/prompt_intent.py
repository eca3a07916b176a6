"""What a prompt asks of memory: to remember a fact, or to keep a standing rule."""

from functools import cached_property
from typing import NamedTuple

from memlore.capture.own_text import without_own_text
from memlore.events import PROMPT
from memlore.hosts.hook_call import HookCall

# A longer prompt holds a task as well.
_LONGEST_ASIDE = 200


class _Verdict(NamedTuple):
    states_rule: bool
    needs_advice: bool
    """The prompt holds something to save or to ask about."""


class PromptIntent:
    """The words that a person typed for one call, if any. Recording and recall share it, so each is judged once."""

    def __init__(self, call: HookCall) -> None:
        self.text = without_own_text("\n".join(event.text for event in call.events if event.type == PROMPT))

    @cached_property
    def fact(self) -> str | None:
        """The text that the prompt asks to remember, or None."""
        from memlore.facts.remember_requests import requested_fact

        return requested_fact(self.text)

    @property
    def is_aside(self) -> bool:
        """Whether it only states a fact or what may be a personal rule, and so sets no task."""
        if not 0 < len(self.text) <= _LONGEST_ASIDE:
            return False
        return self.text.rstrip().endswith(self.fact) if self.fact else self._verdict.states_rule

    def advice(self) -> str:
        """What to tell the agent about a possible standing rule in it."""
        if not self._verdict.needs_advice:
            return ""
        from memlore.personal.judge.verdict import advice

        return advice(self.text)

    @cached_property
    def _verdict(self) -> _Verdict:
        # The judge reads sentence by sentence, and takes the background of a question for a rule.
        if self.text.rstrip().endswith(("?", "？")):
            return _Verdict(False, False)
        from memlore.personal.judge.classifier import shipped_weights
        from memlore.personal.judge.statements import STORES, read_prompt

        kind, statements = read_prompt(self.text, shipped_weights())
        return _Verdict(kind in STORES, bool(statements))
