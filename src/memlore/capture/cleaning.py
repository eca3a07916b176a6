"""Texts, ids and times that others wrote, in the form in which they may reach a file."""

import re

from memlore.entry import short_hash
from memlore.privacy.redaction import redact
from memlore.text.controls import storable
from memlore.text.dates import find_date, local_time

# What `forget --session` and `state --session` take.
_LONGEST_ID = 200
# Redaction reads this far past a cut, so that no secret is cut in two and missed.
_MARGIN = 4000
_PLAIN_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.,+Z-]{2,30})?"


def safe_start(text: str, limit: int) -> str:
    """At most `limit` characters of `text`, redacted."""
    if not text:
        return ""
    safe = redact(storable(text[: limit + _MARGIN]), personal=True).text
    if len(text) > limit + _MARGIN and len(safe) < limit + _MARGIN // 2:
        # So much was removed that the cut has moved up, with whatever half of a secret stands before it.
        safe = re.sub(r"(?<![!-~])[!-~]++\Z", "", safe)
    return safe[:limit]


def tidied(text: str) -> str:
    """`text` without blanks at its ends, or at those of its lines."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def safe_id(name: str) -> str:
    """A session's or a message's id. One that cannot stay as it is gets a hash, which keeps it apart from others."""
    safe = redact(storable(name[: _LONGEST_ID + _MARGIN])).text
    if safe == name and len(name) <= _LONGEST_ID:
        return name
    mark = f" {short_hash(ascii(name))}"
    return safe[: _LONGEST_ID - len(mark)] + mark


def safe_time(time: str) -> str:
    """`time` in the usual form of ISO 8601, or its day, or nothing. Folders are named after its first characters."""
    if when := local_time(time):
        return time if re.fullmatch(_PLAIN_TIME, time) else when.isoformat()
    return find_date(time[:_LONGEST_ID]) or ""
