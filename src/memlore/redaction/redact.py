"""The one step that every text passes before it is stored."""

import re
from typing import NamedTuple

from memlore.errors import InputError
from memlore.redaction.nearby import secrets_near_names
from memlore.redaction.personal_data import email_addresses, personal_numbers
from memlore.redaction.scan import MARK, Span, view_of
from memlore.redaction.secrets import (
    assigned_secrets,
    connection_passwords,
    credentials_in_context,
    kubernetes_secrets,
    private_keys,
    private_spans,
    provider_keys,
)
from memlore.redaction.unnamed import call_arguments, evident_passwords, option_secrets
from memlore.text.encoding import storable
from memlore.text.excerpts import one_line

# Where two finders start at the same place, the earlier one names the removal.
_SECRET_FINDERS = (
    private_spans,
    private_keys,
    provider_keys,
    credentials_in_context,
    connection_passwords,
    assigned_secrets,
    option_secrets,
    kubernetes_secrets,
    secrets_near_names,
    call_arguments,
    evident_passwords,
)
_ALL_FINDERS = (*_SECRET_FINDERS, email_addresses, personal_numbers)

# A removal can uncover another secret, by giving it a word boundary. Real text needs two passes at most.
_MAX_PASSES = 8

# A memory is a fact or a record, not a document: one this long would fill the whole start context.
_MAX_TEXT = 10_000
MAX_NAME = 200
# Redaction reads this far past a cut, so that no secret is cut in two and missed.
CUT_MARGIN = 4000


class Redacted(NamedTuple):
    """The text that is safe to store, and one readable kind for each removal."""

    text: str
    kinds: tuple[str, ...]


def redact(text: str, *, personal: bool = False, keep_lines: bool = False) -> Redacted:
    """Replace secrets and `<private>` spans with `[REDACTED]`.

    With `personal`, e-mail addresses and personal numbers go too. Redacting the result again changes
    nothing and reports nothing. With `keep_lines`, the line ends inside a removal stay, so that every other line keeps
    its number. Time is linear in the length of the text.
    """
    finders = _ALL_FINDERS if personal else _SECRET_FINDERS
    kinds: list[str] = []
    for _ in range(_MAX_PASSES):
        view = view_of(text)
        spans = [span for finder in finders for span in finder(view)]
        if not spans:
            return Redacted(text, tuple(kinds))
        text, removed = _without(text, spans, keep_lines)
        kinds += removed
    # Only text built to uncover one secret per pass gets here. Dropping all of it leaves no secret, in linear time.
    return Redacted(MARK, tuple(kinds))


def safe_start(text: str, limit: int) -> str:
    """At most `limit` characters of `text`, redacted."""
    if not text:
        return ""
    safe = redact(storable(text[: limit + CUT_MARGIN]), personal=True).text
    if len(text) > limit + CUT_MARGIN and len(safe) < limit + CUT_MARGIN // 2:
        # So much was removed that the cut has moved up, with whatever half of a secret stands before it.
        safe = re.sub(r"(?<![!-~])[!-~]++\Z", "", safe)
    return safe[:limit]


class Intake:
    """Checks and redacts the texts of one request, and lists the kinds that it redacted from them."""

    def __init__(self, *, personal: bool = False) -> None:
        self.redacted: list[str] = []
        self._personal = personal

    def text(self, value: object, what: str, limit: int = _MAX_TEXT) -> str:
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


def _without(text: str, spans: list[Span], keep_lines: bool) -> tuple[str, list[str]]:
    """Cut the spans out; those that overlap count as one removal."""
    pieces, kinds, done = [], [], 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += [text[done:start], MARK]
            kinds.append(kind)
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(done, start), end))
        done = max(done, end)
    return "".join(pieces) + text[done:], kinds
