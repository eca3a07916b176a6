"""What makes memory get written, and what carries a session over a compaction, given how the hosts are connected."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class HostLink:
    """Whether a host's settings let it run memlore's hooks, and reach its tools."""

    name: str
    hooks: bool
    tools: bool


@dataclass(frozen=True)
class Trigger:
    """`hosts` are those in which it is active. `remedy` says why there are none."""

    when: str
    does: str
    active: bool
    hosts: list[str]
    remedy: str


# When, what happens then, and whether it takes the hooks; the others take the tools.
_WRITE_TRIGGERS = (
    ("The user says to remember something", "it is saved to a block", True),
    ("The agent learns a fact or decides something", "it calls `remember`", False),
    ("A turn ends", "the conversation, its findings and the day's summary are stored", True),
    ("A failed command works again", "the fix is stored, and offered when the error returns", True),
)
_GUARDS = (
    ("Each prompt and tool call", "the task, plan, processes and files go to the working state", True),
    ("The agent verifies a fact or waits for the user", "it calls `state`", False),
    ("After a compaction", "the hot memory and the working state are given again", True),
    ("The next session starts", "it hears where the last one left off", True),
)


def write_triggers(hosts: Sequence[HostLink], hooks_off: str) -> list[Trigger]:
    """`hooks_off` is the reason why no hook captures in this project, if there is one."""
    return [_trigger(*row, hosts, hooks_off) for row in _WRITE_TRIGGERS]


def guards(hosts: Sequence[HostLink], hooks_off: str) -> list[Trigger]:
    return [_trigger(*row, hosts, hooks_off) for row in _GUARDS]


def _trigger(when: str, does: str, by_hook: bool, hosts: Sequence[HostLink], hooks_off: str) -> Trigger:
    if by_hook and hooks_off:
        return Trigger(when, does, False, [], hooks_off)
    names = [host.name for host in hosts if (host.hooks if by_hook else host.tools)]
    remedy = "`memlore doctor` says why" if hosts else "run `memlore install`"
    return Trigger(when, does, bool(names), names, "" if names else remedy)
