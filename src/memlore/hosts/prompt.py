"""What a prompt asks of memory. Both recording and recall go by that, and it is worked out once."""

from __future__ import annotations

from functools import cached_property

from memlore.capture.own_text import without_own_text
from memlore.hosts.calls import HookCall
from memlore.transcripts.events import PROMPT

# A longer prompt holds a task as well.
_LONGEST_ASIDE = 200


class Prompt:
    """The words that a person typed for one call, which are none at most moments."""

    def __init__(self, call: HookCall) -> None:
        self.text = without_own_text("\n".join(event.text for event in call.events if event.type == PROMPT))

    @cached_property
    def fact(self) -> str | None:
        """What it asks to remember."""
        from memlore.upkeep.placement.requests import requested_fact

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
        from memlore.personal.judging import advice

        return advice(self.text)

    @cached_property
    def _judged(self) -> tuple[bool, bool]:
        """Whether it states a rule, and whether it holds anything to save or to ask about."""
        from memlore.personal.statements.model import shipped_weights
        from memlore.personal.statements.prompts import STORES, read_prompt

        kind, statements = read_prompt(self.text, shipped_weights())
        return kind in STORES, bool(statements)
