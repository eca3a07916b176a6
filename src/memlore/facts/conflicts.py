"""Find the entries that a new fact is certain to replace, and those that it may change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError, Warn
from memlore.facts.drafts import Draft, file_name
from memlore.facts.replacement import UPDATED, is_replaceable, retire
from memlore.facts.role_choice import place
from memlore.facts.writer import LASTING_BLOCKS, Saved
from memlore.layouts.roles import BLOCKS
from memlore.search.ids import replacement_chain
from memlore.search.open_conflicts import are_about_one_case, is_settled, note_similar
from memlore.store.project import Store
from memlore.store.reader import Located, ReadOnce, archived_entries
from memlore.text.fact_changes import is_change, related_texts
from memlore.text.package_label import package_in, without_package
from memlore.text.words import content_words, plain_form

_MOST_SIMILAR = 3

# An entry in one of these is compared only within its role: a page or a tool's note is about its title, plans and
# scratch are not yet facts, and an issue or an error is one occurrence.
_SEPARATE_ROLES = ("people", "projects", "tools", "plans", "scratch", "issues", "errors")
# These record events, and a second event does not make the first untrue.
_EVENT_ROLES = ("issues", "errors")
_TEMPORARY_ROLES = ("plans", "scratch", *_EVENT_ROLES)
# A fact in another role never replaces these, but its author should hear of them.
_BINDING_ROLES = ("rules", "decisions")


class Conflicts(NamedTuple):
    """The entries that a fact replaces, and those that it may change, the likeliest first."""

    certain: list[Located]
    similar: list[Located]


def find_conflicts(
    store: Store, draft: Draft, warn: Warn, *, chosen_category: bool = False, files: ReadOnce | None = None
) -> Conflicts:
    """The entries that `draft` certainly replaces, and those that it may change.

    `chosen_category` says that the caller, and not memlore, picked the draft's heading.
    """
    roles = (draft.role,) if draft.role in _SEPARATE_ROLES else (draft.role, *LASTING_BLOCKS, *_BINDING_ROLES)
    candidates = [
        each
        for each in (files or ReadOnce(store, warn)).files_of(roles)
        if each.entry.role in roles and is_replaceable(store, each) and _is_comparable(draft, each, chosen_category)
    ]
    # A package may differ from the whole project without ending its fact, and has nothing to do with another package.
    package, said = package_in(draft.text), without_package(draft.text)
    wider_or_narrower = [
        each
        for each in candidates
        if bool(package_in(each.entry.statement)) != bool(package)
        and is_change(without_package(each.entry.statement), said)
    ]
    candidates = [each for each in candidates if package_in(each.entry.statement) == package]
    # A fact is also found by the texts that it has replaced.
    earlier = list(_replaced_texts(archived_entries(store, warn), {each.entry.id: each for each in candidates}))
    texts = [*((each.entry.statement, each) for each in candidates), *earlier]
    likely = [texts[position][1] for position in related_texts([without_package(text) for text, _ in texts], said)]
    changed = [
        each for each in candidates if draft.role not in _EVENT_ROLES and is_change(each.entry.statement, draft.text)
    ]
    changed = changed or [
        successor
        for text, successor in earlier
        if _same(text, draft.text) and is_change(text, successor.entry.statement)
    ]
    certain = [each for each in changed if _may_replace(each.entry, draft)]
    # If "The port is 80" stands under two headings, it is not known which one the new fact changes.
    if len({entry.headings for _, entry in certain if has_own_heading(entry)}) > 1:
        certain = []
    similar = {each.entry.id: each for each in (*changed, *wider_or_narrower, *likely) if each not in certain}
    return Conflicts(certain, [each for each in similar.values() if not _same(each.entry.statement, draft.text)])


def retire_changed(
    store: Store, changed: Sequence[Located], saved: Saved, warn: Warn, allowed: Callable[[Entry], bool] = bool
) -> list[Entry]:
    """Archive those of the `changed` entries that the saved one may replace, and return them.

    An entry stays if it is shared and the new one private, if someone chose to keep both, or if it cannot be moved.
    """
    replaced = []
    for source, entry in changed:
        would_hide = saved.source.scope == "private" and source.scope != "private"
        is_kept = saved.entry.id in (entry.id, entry.noted("beside")) or is_settled(store, (entry.id, saved.entry.id))
        if would_hide or is_kept or not allowed(entry):
            continue
        try:
            retire(store, Located(source, entry), saved.entry)
            replaced.append(entry)
        except StorageError as error:
            warn(f"The earlier fact {entry.id} was kept: {error}")
    return replaced


def note_open_conflicts(store: Store, new: Entry, similar: Sequence[Entry]) -> list[str]:
    """Return the ids of the first few of `similar` that nobody has settled.

    Unless `new` is temporary, the pairs are also noted, so that `review` and the start context show them.
    """
    unsettled = (
        old
        for old in similar
        if new.id not in (old.id, old.noted("beside")) and not is_settled(store, (old.id, new.id))
    )
    ids = [old.id for old in islice(unsettled, _MOST_SIMILAR)]
    if new.role not in _TEMPORARY_ROLES:
        note_similar(store, new.id, ids)
    return ids


def has_own_heading(entry: Entry) -> bool:
    """Whether a fact of a block stands under a heading that memlore would not have chosen."""
    return entry.role in BLOCKS and entry.heading != place(without_package(entry.statement), entry.role).category


def _is_comparable(draft: Draft, old: Located, chosen_category: bool) -> bool:
    source, entry = old
    if entry.retired or entry.done:
        return False
    if draft.role == "tools":
        return draft.is_for_tool_of(entry)
    if draft.role in ("people", "projects"):
        return source.path.name == file_name(draft.category)
    # Whoever files two facts under headings of their own says that they are about two things.
    is_filed = chosen_category and draft.role in BLOCKS and has_own_heading(entry)
    return not is_filed or _same(entry.heading, draft.category)


def _may_replace(entry: Entry, draft: Draft) -> bool:
    """Whether `draft` is about the same thing as `entry`, judged by their roles and headings."""
    if entry.role in _BINDING_ROLES and entry.role != draft.role:
        return False
    if draft.role in _SEPARATE_ROLES:
        return True
    said = f"{draft.category} {draft.text}"
    # In "Port: 6379" under "Redis", the heading is a part of the subject.
    is_bare = len(content_words(without_package(entry.statement)) & content_words(draft.text)) < 2
    if is_bare and has_own_heading(entry) and not content_words(" ".join(entry.headings[1:])) <= content_words(said):
        return False
    return are_about_one_case(entry, said)


def _replaced_texts(archived: Sequence[Located], current: Mapping[str, Located]) -> Iterator[tuple[str, Located]]:
    """Each replaced text, with the entry that holds in its place today."""
    successors = {entry.noted("was") or "": entry.noted("by") or "" for _, entry in archived}
    for _, entry in archived:
        later = (current[each] for each in replacement_chain(entry.noted("by") or "", successors) if each in current)
        if not entry.noted(UPDATED) and (successor := next(later, None)):
            yield entry.statement, successor


def _same(first: str, second: str) -> bool:
    return plain_form(first) == plain_form(second)
