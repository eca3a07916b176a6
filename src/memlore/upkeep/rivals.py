"""Find the entries that a new fact replaces. The words decide first, and then where each stands and who wrote it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.files.layouts import BLOCKS
from memlore.files.reading import read_roles
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.text.claims import Weigh, changes_among, names_a_case
from memlore.text.words import plain_form
from memlore.upkeep.drafts import Draft, file_name
from memlore.upkeep.placement.blocks import place
from memlore.upkeep.replacing import Held, is_replaceable, retire
from memlore.upkeep.saving import LASTING_BLOCKS, Saved

# A page or a tool's note is about its title, and plans and scratch are not yet facts. None speaks for the blocks.
_APART = ("people", "projects", "tools", "plans", "scratch")
# Each of these is one occurrence, and a second one leaves the first as true as it was.
_EVENTS = ("issues", "errors")


class Rivals(NamedTuple):
    """The entries that a fact replaces, and those that it may replace, which are kept."""

    sure: list[Held]
    doubtful: list[Held]


def rivals_of(store: Store, draft: Draft, warn: Warn, weigh: Weigh | None, *, chosen_category: bool = False) -> Rivals:
    """`chosen_category` says that the caller, and not memlore, picked the draft's heading."""
    if draft.role in _EVENTS:
        return Rivals([], [])
    roles = (draft.role,) if draft.role in _APART else (draft.role, *LASTING_BLOCKS)
    entries = [held for held in read_roles(store, roles, warn) if _is_comparable(draft, held)]
    changes = changes_among([entry.statement for _, entry in entries], draft.text, weigh)
    matches, likely = ([entries[n] for n in found if is_replaceable(store, entries[n])] for found in changes)
    sure = [held for held in matches if not _has_own_subject(held[1], draft, chosen_category)]
    if not all(_are_one_fact(sure[0][1], entry, weigh) for _, entry in sure[1:]):
        sure = []
    return Rivals(sure, [held for held in (*matches, *likely) if held not in sure])


def replace_rivals(
    store: Store, rivals: Sequence[Held], saved: Saved, warn: Warn, allowed: Callable[[Entry], bool] = bool
) -> list[Entry]:
    """Archive those rivals that the saved entry may replace, and give them. One that cannot be moved stays."""
    replaced = []
    for source, entry in rivals:
        out_of_reach = saved.source.scope == "private" and source.scope != "private"
        if out_of_reach or saved.entry.id in (entry.id, entry.noted("beside")) or not allowed(entry):
            continue
        try:
            retire(store, (source, entry), saved.entry)
            replaced.append(entry)
        except StorageError as error:
            warn(f"The earlier fact {entry.id} was kept: {error}")
    return replaced


def _is_comparable(draft: Draft, held: Held) -> bool:
    source, entry = held
    if entry.retired or entry.done:
        return False
    if draft.role == "tools":
        return plain_form(entry.heading) == plain_form(f"Tool: {draft.category}")
    return draft.role not in ("people", "projects") or source.path.name == file_name(draft.category)


def _has_own_subject(entry: Entry, draft: Draft, chosen_category: bool) -> bool:
    """Under "Staging", "The port is 80" is about staging."""
    if entry.shape == "record" or draft.role in _APART or plain_form(entry.heading) == plain_form(draft.category):
        return False
    if chosen_category and draft.role in BLOCKS and _has_own_heading(entry):
        return True
    return names_a_case(" ".join(entry.headings[1:] or entry.headings), f"{entry.text} {draft.text} {draft.category}")


def _has_own_heading(entry: Entry) -> bool:
    return entry.role in BLOCKS and entry.heading != place(entry.statement, entry.role).category


def _are_one_fact(one: Entry, other: Entry, weigh: Weigh | None) -> bool:
    if one.heading != other.heading and _has_own_heading(one) and _has_own_heading(other):
        return False
    first, second = one.statement, other.statement
    if plain_form(first) == plain_form(second):
        return True
    return bool(changes_among([first], second, weigh).sure and changes_among([second], first, weigh).sure)
