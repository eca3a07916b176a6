"""Curated entries that say the same twice, or that contradict each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.facts.conflicts import has_own_heading
from memlore.layouts.roles import BLOCKS
from memlore.search.open_conflicts import are_about_one_case
from memlore.store.project import Store
from memlore.store.reader import Located
from memlore.text.fact_changes import is_change, mentions_change
from memlore.text.near_pairs import near_pairs
from memlore.text.words import POLARITY_WORDS, meaningful_terms, plain_form

DUPLICATE, CONFLICT = "duplicate", "conflict"

# "We use npm" and "We moved from npm to pnpm" share this much.
_LEAST_OVERLAP = 0.4
_MOST_PAIRS = 3
# From this overlap, a text that only lacks some of another's words is a shorter copy and no statement of its own.
_SHORTER_COPY = 0.75
_BOOKKEEPING = frozenset({"status", "learned", "source", "date", "last updated", "last occurrence", "occurrences"})
# Code, paths and identifiers: `make ai-test` is another command than `make test`.
_LITERAL = re.compile(r"`[^`]+`|(?<!\w)\w++(?:[-./]\w++)+")
_POLARITY_WORDS = POLARITY_WORDS | {"except", "excluding", "stop", "unless"}
_HOT_ROLES = ("rules", "core", "user", "project")
# The file's title and a category, and in a shared file the block's name. A heading below those names a subject.
_GENERAL_HEADINGS = 2


class Clash(NamedTuple):
    """Of two entries, the one that would go to the archive and the one that would stay."""

    kind: str
    going: Located
    staying: Located
    reason: str


def clashes(store: Store, entries: Sequence[Located]) -> Iterator[Clash]:
    """The pairs of entries that are duplicates or in conflict. An entry is the one to go in at most one of them."""
    by_age = sorted(entries, key=lambda located: (located.entry.date or "", located.entry.line))
    going: set[tuple[object, int]] = set()
    for earlier, later, overlap in near_pairs([entry.statement for _, entry in by_age], _LEAST_OVERLAP, _MOST_PAIRS):
        old, new = by_age[earlier], by_age[later]
        if going & {_place(old), _place(new)} or len({_subject(store, old), _subject(store, new)} - {""}) > 1:
            continue
        if _are_two_cases(old.entry, new.entry):
            continue
        # As in a log, where each day's section has its own "Checks: all passed".
        if (old.source, old.entry.id) == (new.source, new.entry.id) and old.entry.headings != new.entry.headings:
            continue
        # Someone who undid a replacement wants both.
        if old.entry.noted("beside") == new.entry.id or new.entry.noted("beside") == old.entry.id:
            continue
        if clash := _duplicate(old, new, overlap) or _conflict(old, new):
            going.add(_place(clash.going))
            yield clash


def _are_two_cases(one: Entry, other: Entry) -> bool:
    """Whether their headings make them two facts, as "Staging" and "Production" or any two that a person chose do."""
    pairs = ((one, other), (other, one))
    if not all(are_about_one_case(first, " ".join((*second.headings, second.text))) for first, second in pairs):
        return True
    is_filed = one.role == other.role and has_own_heading(one) and has_own_heading(other)
    return is_filed and one.heading != other.heading and plain_form(one.statement) != plain_form(other.statement)


def _duplicate(old: Located, new: Located, overlap: float) -> Clash | None:
    lesser, greater = sorted((new, old), key=_priority)
    if plain_form(_content(old.entry)) == plain_form(_content(new.entry)):
        return Clash(DUPLICATE, lesser, greater, "Both say the same.")
    for going, staying in ((lesser, greater), (greater, lesser)):
        # What only this user has cannot stand in for what the team has.
        is_shared = going.source.scope == "private" or staying.source.scope == "project"
        if overlap >= _SHORTER_COPY and is_shared and _adds_nothing(_content(going.entry), _content(staying.entry)):
            return Clash(DUPLICATE, going, staying, "One says nothing that the other does not.")
    return None


def _conflict(old: Located, new: Located) -> Clash | None:
    if not _are_comparable(old.entry, new.entry):
        return None
    if old.entry.date and old.entry.date != new.entry.date:
        order = f"The one from {new.entry.date} is newer."
    elif mentions_change(old.entry.statement) != mentions_change(new.entry.statement):
        old, new = (new, old) if mentions_change(old.entry.statement) else (old, new)
        order = "The one that tells of a change counts as newer."
    elif old.source.scope != new.source.scope:
        return None
    else:
        order = "Their dates do not show which is newer."
    # One user's own fact does not end the team's.
    if (old.source.scope, new.source.scope) == ("project", "private"):
        return None
    if not is_change(old.entry.statement, new.entry.statement):
        return None
    return Clash(CONFLICT, old, new, f"They cannot both hold. {order}")


def _are_comparable(old: Entry, new: Entry) -> bool:
    """Whether their roles let them conflict. A pattern and its gotcha do not, and each issue is an event apart."""
    if old.role == new.role:
        return old.role not in ("issues", "errors")
    return old.role in _HOT_ROLES or new.role in _HOT_ROLES


def _content(entry: Entry) -> str:
    return "\n".join(value for name, value in entry.fields if name.casefold() not in _BOOKKEEPING) or entry.text


def _adds_nothing(text: str, known: str) -> bool:
    """Whether `text` is `known` with some words left out, and means the same."""
    ours, theirs = meaningful_terms(text), meaningful_terms(known)
    remaining = iter(theirs)
    same_sense = [word for word in ours if word in _POLARITY_WORDS] == [
        word for word in theirs if word in _POLARITY_WORDS
    ]
    same_literals = _LITERAL.findall(text) == _LITERAL.findall(known)
    is_within = same_sense and same_literals and all(word in remaining for word in ours)
    # Words at the end can take back all before them, as "is deprecated" and "by SMS instead of email" do.
    return is_within and ours[-1:] == theirs[-1:] and mentions_change(known) == mentions_change(text)


def _priority(located: Located) -> tuple[bool, bool, bool, bool]:
    """Which of two copies stays: the one in git; then the one that is loaded, a record, and the user's own."""
    source, entry = located
    return source.scope == "project", entry.role in _HOT_ROLES, entry.shape == "record", entry.origin == "user"


def _subject(store: Store, located: Located) -> str:
    """What an entry is about, where its page or its heading says so: "Prefers e-mail" may hold for two people."""
    source, entry = located
    if entry.role != "rules" and store.layout[entry.role].is_folder:
        return source.path.stem
    general = _GENERAL_HEADINGS + (entry.role in BLOCKS and bool(store.layout[entry.role].heading))
    is_named = entry.role == "tools" or (entry.shape != "record" and len(entry.headings) > general)
    return plain_form(entry.heading) if is_named else ""


def _place(located: Located) -> tuple[object, int]:
    return located.source.path, located.entry.line
