"""Find the entries that a new fact is certain to replace, and those that it may change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError, Warn
from memlore.facts.drafts import Draft, file_name
from memlore.facts.placement import place
from memlore.facts.replacement import UPDATED, Held, is_replaceable, retire
from memlore.facts.writer import LASTING_BLOCKS, Saved
from memlore.layouts.roles import BLOCKS
from memlore.search.ids import succession
from memlore.search.open_conflicts import are_about_one_case, is_settled, note_similar
from memlore.store.project import Store
from memlore.store.reader import ReadOnce, archived_entries
from memlore.text.fact_changes import is_change, likeliest
from memlore.text.words import content_words, plain_form

_MOST_SIMILAR = 3

# A page or a tool's note is about its title, plans and scratch are not yet facts, and an issue or an error is one
# occurrence. None speaks for the blocks.
_APART = ("people", "projects", "tools", "plans", "scratch", "issues", "errors")
# A second occurrence leaves the first as true as it was.
_EVENTS = ("issues", "errors")
_PASSING = ("plans", "scratch", *_EVENTS)
# A fact in another role never replaces these, but its author should hear of them.
_BINDING = ("rules", "decisions")


class Conflicts(NamedTuple):
    """The entries that a fact replaces, and those that it may change, the likeliest first."""

    sure: list[Held]
    similar: list[Held]


def find_conflicts(
    store: Store, draft: Draft, warn: Warn, *, chosen_category: bool = False, files: ReadOnce | None = None
) -> Conflicts:
    """`chosen_category` says that the caller, and not memlore, picked the draft's heading."""
    roles = (draft.role,) if draft.role in _APART else (draft.role, *LASTING_BLOCKS, *_BINDING)
    held = [
        each
        for each in (files or ReadOnce(store, warn)).files_of(roles)
        if each[1].role in roles and is_replaceable(store, each) and _is_comparable(draft, each, chosen_category)
    ]
    # A fact is also known by the words of those that it replaced.
    earlier = list(_earlier_words(archived_entries(store, warn), {each[1].id: each for each in held}))
    texts = [*((each[1].statement, each) for each in held), *earlier]
    likely = [texts[position][1] for position in likeliest([text for text, _ in texts], draft.text)]
    changed = [each for each in held if draft.role not in _EVENTS and is_change(each[1].statement, draft.text)]
    changed = changed or [
        heir for text, heir in earlier if _same(text, draft.text) and is_change(text, heir[1].statement)
    ]
    sure = [each for each in changed if _is_in_reach(each[1], draft)]
    # Of "The port is 80" under two headings, it is not known which is meant.
    if len({entry.headings for _, entry in sure if has_own_heading(entry)}) > 1:
        sure = []
    similar = {each[1].id: each for each in (*changed, *likely) if each not in sure}
    return Conflicts(sure, [each for each in similar.values() if not _same(each[1].statement, draft.text)])


def retire_changed(
    store: Store, rivals: Sequence[Held], saved: Saved, warn: Warn, allowed: Callable[[Entry], bool] = bool
) -> list[Entry]:
    """Archive those rivals that the saved entry may replace, and give them. One that cannot be moved stays."""
    replaced = []
    for source, entry in rivals:
        out_of_reach = saved.source.scope == "private" and source.scope != "private"
        is_kept = saved.entry.id in (entry.id, entry.noted("beside")) or is_settled(store, (entry.id, saved.entry.id))
        if out_of_reach or is_kept or not allowed(entry):
            continue
        try:
            retire(store, (source, entry), saved.entry)
            replaced.append(entry)
        except StorageError as error:
            warn(f"The earlier fact {entry.id} was kept: {error}")
    return replaced


def note_open(store: Store, new: Entry, similar: Sequence[Entry]) -> list[str]:
    """The ids of the likeliest of `similar` that nobody has settled. Between lasting facts the question stays open."""
    unsettled = (
        old
        for old in similar
        if new.id not in (old.id, old.noted("beside")) and not is_settled(store, (old.id, new.id))
    )
    ids = [old.id for old in islice(unsettled, _MOST_SIMILAR)]
    if new.role not in _PASSING:
        note_similar(store, new.id, ids)
    return ids


def _is_comparable(draft: Draft, held: Held, chosen_category: bool) -> bool:
    source, entry = held
    if entry.retired or entry.done:
        return False
    if draft.role == "tools":
        return _same(entry.heading, f"Tool: {draft.category}")
    if draft.role in ("people", "projects"):
        return source.path.name == file_name(draft.category)
    # Whoever files two facts under headings of their own says that they are about two things.
    is_filed = chosen_category and draft.role in BLOCKS and has_own_heading(entry)
    return not is_filed or _same(entry.heading, draft.category)


def _is_in_reach(entry: Entry, draft: Draft) -> bool:
    if entry.role in _BINDING and entry.role != draft.role:
        return False
    if draft.role in _APART:
        return True
    said = f"{draft.category} {draft.text}"
    # In "Port: 6379" under "Redis", the heading is a part of the subject.
    is_bare = len(content_words(entry.statement) & content_words(draft.text)) < 2
    if is_bare and has_own_heading(entry) and not content_words(" ".join(entry.headings[1:])) <= content_words(said):
        return False
    return are_about_one_case(entry, said)


def has_own_heading(entry: Entry) -> bool:
    """Whether a fact of a block stands under a heading that memlore would not have chosen."""
    return entry.role in BLOCKS and entry.heading != place(entry.statement, entry.role).category


def _earlier_words(archived: Sequence[Held], current: Mapping[str, Held]) -> Iterator[tuple[str, Held]]:
    """Each replaced text, with the entry that holds in its place today."""
    successors = {entry.noted("was") or "": entry.noted("by") or "" for _, entry in archived}
    for _, entry in archived:
        heirs = (current[each] for each in succession(entry.noted("by") or "", successors) if each in current)
        if not entry.noted(UPDATED) and (heir := next(heirs, None)):
            yield entry.statement, heir


def _same(first: str, second: str) -> bool:
    return plain_form(first) == plain_form(second)
