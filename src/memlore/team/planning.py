"""Decide what a push changes. The higher step wins, so the order in which members push does not matter."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple


class Held(NamedTuple):
    """What the server has of an entry. `is_mine` says that the caller published it, or removed it."""

    step: int
    is_mine: bool
    is_finding: bool = False
    path: str | None = None
    line: int = 0
    lacks_vector: bool = False


class Change(NamedTuple):
    """Take an entry to `step`, unless someone has taken it beyond `over` in the meantime."""

    id: str
    step: int
    over: int


class Here(NamedTuple):
    """What this side knows, by id."""

    steps: Mapping[str, int]
    """From the files and their history: odd for what is there now."""
    noted: Mapping[str, int]
    """From the ledger."""
    furthest: Callable[[], Mapping[str, int]] = dict
    """The highest steps on any branch."""
    forgotten: Set[str] = frozenset()
    """Not here, and the user has just forgotten what they say."""
    barred: Set[str] = frozenset()
    """The user forgot them, and only an old commit has brought them back."""
    restored: Set[str] = frozenset()
    """The user wants them published although they were removed."""


class Plan(NamedTuple):
    """`noted` is the ledger once the changes are made."""

    changes: list[Change]
    held_back: list[str]
    noted: dict[str, int]


_UNKNOWN = Held(0, is_mine=True)


def plan(here: Here, server: Mapping[str, Held]) -> Plan:
    changes, held_back, noted = [], [], {}
    for identity in sorted({*here.steps, *here.noted, *here.forgotten}):
        held = server.get(identity, _UNKNOWN)
        step, overrules = _claim(here, identity, held)
        noted[identity] = step if overrules else max(step, here.noted.get(identity, 0))
        if overrules or step > held.step:
            changes.append(Change(identity, step, max(held.step, step - 1)))
        elif step % 2 and not held.step % 2:
            held_back.append(identity)
        elif (held.path is None) == held.step % 2 and held.step and step % 2 == held.step % 2:
            # Someone changed the step by hand and not the rows.
            changes.append(Change(identity, held.step, held.step))
    return Plan(changes, held_back, noted)


def _claim(here: Here, identity: str, held: Held) -> tuple[int, bool]:
    """The step that this side stands at, and whether it counts even against a higher one."""
    step, last = here.steps.get(identity, 0), here.noted.get(identity, 0)
    if identity in here.forgotten or (identity in here.restored and not held.step % 2):
        return max(step, held.step + 1), False
    # Between two pushes an entry can come and go without a commit, or a commit can be amended. That is told from a
    # switch of branches by no branch being further. Being a guess, it reaches only what this member did.
    if step < last and step % 2 != last % 2 and held.is_mine and here.furthest().get(identity, 0) <= step:
        if last % 2:
            return last + 1, False
        # Back to the step that history gives, so that a later removal by a colleague is the higher one.
        return step, held.step in (0, last) and identity not in here.barred
    return step, False
