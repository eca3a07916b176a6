"""Warnings about values that a record's format does not have. The record is saved all the same."""

from __future__ import annotations

from collections.abc import Iterator

from memlore.entry import Pairs
from memlore.text.dates import find_date
from memlore.text.excerpts import one_line

_CHOICES = {
    ("decisions", "status"): ("Proposed", "Accepted", "Rejected", "Deprecated", "Superseded"),
    ("issues", "status"): ("Open", "In Progress", "Resolved", "Won't Fix"),
    ("issues", "severity"): ("Critical", "High", "Medium", "Low"),
    ("rules", "status"): ("Active", "Inactive"),
}
_DATES = ("date", "learned", "last occurrence", "last updated")


def field_warnings(role: str, fields: Pairs) -> Iterator[str]:
    for name, value in fields:
        if wanted := _wanted(role, name.casefold(), value):
            yield f"{name} is {one_line(value, 60)!r}, which is not {wanted}. Save the text again to set it."


def _wanted(role: str, name: str, value: str) -> str:
    """What the value should be, or nothing when it is that. More may follow a choice: "Superseded by ADR-012"."""
    if choices := _CHOICES.get((role, name)):
        plain = value.casefold().replace("’", "'").lstrip("*_` ")
        rests = (plain[len(choice) :] for choice in choices if plain.startswith(choice.casefold()))
        return "" if any(not rest[:1].isalnum() for rest in rests) else f"one of {', '.join(choices)}"
    if name in _DATES and not find_date(value):
        return "a date such as 2026-03-02"
    return "a number" if (role, name) == ("errors", "occurrences") and not value[:1].isdecimal() else ""
