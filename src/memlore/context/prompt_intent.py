"""What a prompt asks of memory. Both recording and recall go by that, and it is worked out once."""

from __future__ import annotations

from functools import cached_property

from memlore.capture.event_filter import without_own_text
from memlore.events import PROMPT
from memlore.hosts.hook_call import HookCall

# A longer prompt holds a task as well.
_LONGEST_ASIDE = 200


class Prompt:
    """The words that a person typed for one call, which are none at most moments."""

    def __init__(self, call: HookCall) -> None:
        self.text = without_own_text("\n".join(event.text for event in call.events if event.type == PROMPT))

    @cached_property
    def fact(self) -> str | None:
        """What it asks to remember."""
        from memlore.facts.remember_requests import requested_fact

        return requested_fact(self.text)

    @property
    def is_aside(self) -> bool:
        """Whether it only states a fact or what may be a personal rule, and so sets no task."""
        if not 0 < len(self.text) <= _LONGEST_ASIDE:
            return False
        return self.text.rstrip().endswith(self.fact) if self.fact else self._judged[0]

    def advice(self) -> str:
        """What to tell the agent about a possible standing rule in it."""
        if not self._judged[1]:
            return ""
        from memlore.personal.judge.verdict import advice

        return advice(self.text)

    @cached_property
    def _judged(self) -> tuple[bool, bool]:
        """Whether it states a rule, and whether it holds anything to save or to ask about."""
        from memlore.personal.judge.classifier import shipped_weights
        from memlore.personal.judge.statements import STORES, read_prompt

        kind, statements = read_prompt(self.text, shipped_weights())
        return kind in STORES, bool(statements)
