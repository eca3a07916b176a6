"""The door that a caller's text comes in by: checked, made storable and redacted."""

from __future__ import annotations

from memlore.errors import InputError
from memlore.privacy.redaction import redact
from memlore.text.controls import storable
from memlore.text.excerpts import one_line

# A memory is a fact or a record, not a document: one this long would fill the whole start context.
MAX_TEXT = 10_000
MAX_NAME = 200


class Intake:
    """Admits the texts of one request, and keeps count of what it redacted from them."""

    def __init__(self, *, personal: bool = False) -> None:
        self.redacted: list[str] = []
        self._personal = personal

    def text(self, value: object, what: str, limit: int = MAX_TEXT) -> str:
        """`value` as it may be stored. `what` names it in an error."""
        if not isinstance(value, str):
            raise InputError(f"{what} must be text, not {type(value).__name__}.")
        if len(value) > limit:
            raise InputError(f"{what} has {len(value):,} characters, and the limit is {limit:,}. Shorten or split it.")
        safe = redact(storable(value), personal=self._personal)
        self.redacted += safe.kinds
        return "\n".join(line.rstrip() for line in safe.text.strip().split("\n"))

    def name(self, value: object, what: str) -> str:
        """`value` as a short text of one line."""
        return one_line(self.text(value, what, MAX_NAME))

    def notice(self) -> list[str]:
        """The sentence that tells the user of redactions, if there were any."""
        return [f"Redacted before saving: {', '.join(dict.fromkeys(self.redacted))}."] if self.redacted else []
