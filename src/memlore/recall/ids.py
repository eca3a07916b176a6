"""Ids that are cut short, and ids that have given way to others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from memlore.errors import InputError


def check_one_id(start: str, matching: Iterable[str]) -> None:
    if len(ids := sorted(set(matching))) > 1:
        raise InputError(f"{start!r} is the start of several ids: {', '.join(ids[:5])}. Give more of it.")


def succession(identity: str, successors: Mapping[str, str]) -> Iterator[str]:
    """The id, and then each that replaced the one before. A fact that came back is given once."""
    seen = {""}
    while identity not in seen:
        yield identity
        seen.add(identity)
        identity = successors.get(identity, "")
