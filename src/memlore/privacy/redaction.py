"""The one step that every text passes before it is stored."""

from typing import NamedTuple

from memlore.privacy.assignments import assigned_secrets
from memlore.privacy.credentials import credentials_in_context, provider_keys
from memlore.privacy.enclosed import private_keys, private_spans
from memlore.privacy.personal import email_addresses, personal_numbers
from memlore.privacy.scan import MARK, Span, view_of

# Where two finders start at the same place, the earlier one names the removal.
_SECRET_FINDERS = (private_spans, private_keys, provider_keys, credentials_in_context, assigned_secrets)
_ALL_FINDERS = (*_SECRET_FINDERS, email_addresses, personal_numbers)

# A removal can uncover another, by giving it a word boundary. Real text settles in two passes.
_MAX_PASSES = 8


class Redacted(NamedTuple):
    """The text that is safe to store, and one readable kind for each removal."""

    text: str
    kinds: tuple[str, ...]


def redact(text: str, *, personal: bool = False, keep_lines: bool = False) -> Redacted:
    """Replace secrets and `<private>` spans with `[REDACTED]`.

    With `personal`, e-mail addresses, phone numbers and card numbers go too. Redacting the result again changes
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
    # Only text built to uncover one secret per pass gets here. Dropping it keeps both promises above.
    return Redacted(MARK, tuple(kinds))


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
