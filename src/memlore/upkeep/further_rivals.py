"""What a new fact may outdate beyond its plain rivals: a rule, a decision, or a fact known by its earlier words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from memlore.entry import Entry
from memlore.files.reading import read_roles
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.recall.history import archived_entries
from memlore.recall.ids import succession
from memlore.text.claims import Weigh, changes_among
from memlore.text.words import plain_form
from memlore.upkeep.drafts import Draft
from memlore.upkeep.replacing import UPDATED, Held, is_replaceable
from memlore.upkeep.rivals import Rivals
from memlore.upkeep.saving import LASTING_BLOCKS

# A plain fact never replaces these, but its author should hear of the clash.
_BINDING = ("rules", "decisions")


def with_further_rivals(store: Store, draft: Draft, rivals: Rivals, warn: Warn, weigh: Weigh | None) -> Rivals:
    roles = (*LASTING_BLOCKS, *_BINDING)
    if draft.role not in roles:
        return rivals
    held = [each for each in read_roles(store, roles, warn) if is_replaceable(store, each)]
    current = {entry.id: (source, entry) for source, entry in held if not entry.retired}
    others = [(each[1].statement, each) for each in current.values() if _is_out_of_reach(each[1], draft)]
    earlier = [] if rivals.sure else list(_earlier_words(archived_entries(store, warn), current))
    # A fact that only said the same in other words is no change to go back on.
    returns = {
        heir[1].id: heir
        for text, heir in earlier
        if plain_form(text) == plain_form(draft.text)
        and not _is_out_of_reach(heir[1], draft)
        and changes_among([text], heir[1].statement, weigh).sure
    }
    texts = [*others, *earlier]
    clashes = [texts[n][1] for n in changes_among([text for text, _ in texts], draft.text, weigh).sure]
    return Rivals(rivals.sure or list(returns.values()), [*rivals.doubtful, *clashes])


def _is_out_of_reach(entry: Entry, draft: Draft) -> bool:
    return entry.role in _BINDING and entry.role != draft.role


def _earlier_words(archived: Sequence[Held], current: Mapping[str, Held]) -> Iterator[tuple[str, Held]]:
    """Each replaced text, with the entry that holds in its place today."""
    successors = {entry.noted("was") or "": entry.noted("by") or "" for _, entry in archived}
    for _, entry in archived:
        heirs = (current[each] for each in succession(entry.noted("by") or "", successors) if each in current)
        if not entry.noted(UPDATED) and (heir := next(heirs, None)):
            yield entry.statement, heir
