"""What a row says, without what every record has."""

from __future__ import annotations

from memlore.text.excerpts import one_line

_BOOKKEEPING = ("Date: ", "Status: Accepted", "Status: Active", "Learned: ", "Source: ", "Last ", "Occurrences: ")


def gist(text: str, limit: int | None = None) -> str:
    """On one line. A record's title goes when its fields say the same."""
    title, *rest = text.split("\n")
    kept = [line for line in rest if not line.startswith(_BOOKKEEPING)]
    number, _, words = title.rpartition("] ")
    if len(kept) < len(rest) and any(words.rstrip("…") in line for line in kept):
        title = number and f"{number}]"
    return one_line(" ".join([title, *kept]), limit)
