"""Let a fact that is saved already take the place of others."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.errors import InputError, Warn
from memlore.facts.drafts import Request
from memlore.facts.remember import Outcome, remember, summary_of
from memlore.facts.replacement import current_entries, entries_named, remove_entry, retire
from memlore.facts.writer import Saved
from memlore.search.open_conflicts import open_pairs, settle
from memlore.store.project import Store
from memlore.store.reader import Located, read_all


def settle_saved(store: Store, identity: str, replaces: Sequence[str], warn: Warn) -> Outcome:
    """Note that the saved fact `identity` replaces the facts in `replaces`, and that all other similar ones hold."""
    with store.lock():
        current = current_entries(store, warn)
        new = entries_named(current, identity)[0]
        olds = list(dict.fromkeys(each for name in replaces for each in entries_named(current, name)))
        if any(old.entry.id == new.entry.id for old in olds):
            raise InputError(f"{new.entry.id} cannot replace itself. Nothing was changed.")
        outcome = take_place(store, olds, new, warn)
        settle(store, [pair for pair in open_pairs(store) if new.entry.id in pair])
    return outcome


def take_place(store: Store, olds: Sequence[Located], new: Located, warn: Warn) -> Outcome:
    """Archive `olds` as replaced by `new`, which moves into git if it must. The caller holds the store's lock."""
    if any(would_hide(old, new) for old in olds):
        request = Request(new.entry.statement, replaces=tuple(old.entry.id for old in olds))
        outcome = remember(store, request, warn, locked=True)
        # A record says more than its text.
        if not new.entry.fields:
            remove_entry(store, new.source, lambda other: other.id == new.entry.id)
        return outcome
    for old in olds:
        retire(store, old, new.entry)
    # Its line may have changed.
    entry = next((entry for _, entry in read_all([new.source], warn) if entry.id == new.entry.id), new.entry)
    return Outcome(Saved(new.source, entry, False), summary_of(entry), [], [], [], [old.entry for old in olds])


def would_hide(old: Located, new: Located) -> bool:
    """Whether the team would lose a fact for one that only this user sees."""
    return old.source.scope != "private" and new.source.scope == "private"
