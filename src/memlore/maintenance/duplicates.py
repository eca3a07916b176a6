"""Curated entries that say the same twice, or that contradict each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.facts.conflicts import has_own_heading
from memlore.facts.replacement import Held
from memlore.layouts.roles import BLOCKS
from memlore.search.open_conflicts import are_about_one_case
from memlore.store.project import Store
from memlore.text.fact_changes import announces, is_change
from memlore.text.near_pairs import near_pairs
from memlore.text.words import TURNING_WORDS, plain_form, substance

DUPLICATE, CONFLICT = "duplicate", "conflict"

# "We use npm" and "We moved from npm to pnpm" share this much.
_LEAST_OVERLAP = 0.4
_PARTNERS = 3
# From this overlap, a text that only lacks some of another's words is a shorter copy and no statement of its own.
_SHORTER_COPY = 0.75
_BOOKKEEPING = frozenset({"status", "learned", "source", "date", "last updated", "last occurrence", "occurrences"})
# Code, paths and identifiers: `make ai-test` is another command than `make test`.
_LITERAL = re.compile(r"`[^`]+`|(?<!\w)\w++(?:[-./]\w++)+")
_TURNING = TURNING_WORDS | {"except", "excluding", "stop", "unless"}
_HOT_ROLES = ("rules", "core", "user", "project")
# The file's title and a category, and in a shared file the block's name. A heading below those names a subject.
_GENERAL_HEADINGS = 2


class Clash(NamedTuple):
    """Of two entries, the one that would go to the archive and the one that would stay."""

    kind: str
    going: Held
    staying: Held
    reason: str


def clashes(store: Store, entries: Sequence[Held]) -> Iterator[Clash]:
    """Each entry goes in at most one clash."""
    by_age = sorted(entries, key=lambda held: (held[1].date or "", held[1].line))
    going: set[tuple[object, int]] = set()
    for earlier, later, overlap in near_pairs([entry.statement for _, entry in by_age], _LEAST_OVERLAP, _PARTNERS):
        old, new = by_age[earlier], by_age[later]
        if going & {_place(old), _place(new)} or len({_subject(store, old), _subject(store, new)} - {""}) > 1:
            continue
        if _are_two_cases(old[1], new[1]):
            continue
        # As in a log, where each day's section has its own "Checks: all passed".
        if (old[0], old[1].id) == (new[0], new[1].id) and old[1].headings != new[1].headings:
            continue
        # Someone who undid a replacement wants both.
        if old[1].noted("beside") == new[1].id or new[1].noted("beside") == old[1].id:
            continue
        if clash := _duplicate(old, new, overlap) or _conflict(old, new):
            going.add(_place(clash.going))
            yield clash


def _are_two_cases(one: Entry, other: Entry) -> bool:
    """As under "Staging" and "Production", or under any two headings of one file that a person chose."""
    pairs = ((one, other), (other, one))
    if not all(are_about_one_case(first, " ".join((*second.headings, second.text))) for first, second in pairs):
        return True
    is_filed = one.role == other.role and has_own_heading(one) and has_own_heading(other)
    return is_filed and one.heading != other.heading and plain_form(one.statement) != plain_form(other.statement)


def _duplicate(old: Held, new: Held, overlap: float) -> Clash | None:
    lesser, greater = sorted((new, old), key=_standing)
    if plain_form(_said(old[1])) == plain_form(_said(new[1])):
        return Clash(DUPLICATE, lesser, greater, "Both say the same.")
    for going, staying in ((lesser, greater), (greater, lesser)):
        # What only this user has cannot stand in for what the team has.
        is_shared = going[0].scope == "private" or staying[0].scope == "project"
        if overlap >= _SHORTER_COPY and is_shared and _adds_nothing(_said(going[1]), _said(staying[1])):
            return Clash(DUPLICATE, going, staying, "One says nothing that the other does not.")
    return None


def _conflict(old: Held, new: Held) -> Clash | None:
    if not _speak_of_one_thing(old[1], new[1]):
        return None
    if old[1].date and old[1].date != new[1].date:
        order = f"The one from {new[1].date} is newer."
    elif announces(old[1].statement) != announces(new[1].statement):
        old, new = (new, old) if announces(old[1].statement) else (old, new)
        order = "The one that tells of a change counts as newer."
    elif old[0].scope != new[0].scope:
        return None
    else:
        order = "Their dates do not show which is newer."
    # One user's own fact does not end the team's.
    if (old[0].scope, new[0].scope) == ("project", "private"):
        return None
    if not is_change(old[1].statement, new[1].statement):
        return None
    return Clash(CONFLICT, old, new, f"They cannot both hold. {order}")


def _speak_of_one_thing(old: Entry, new: Entry) -> bool:
    """A pattern and the gotcha that led to it share their words, and each issue or error is an event of its own."""
    if old.role == new.role:
        return old.role not in ("issues", "errors")
    return old.role in _HOT_ROLES or new.role in _HOT_ROLES


def _said(entry: Entry) -> str:
    return "\n".join(value for name, value in entry.fields if name.casefold() not in _BOOKKEEPING) or entry.text


def _adds_nothing(text: str, known: str) -> bool:
    ours, theirs = substance(text), substance(known)
    remaining = iter(theirs)
    same_sense = [word for word in ours if word in _TURNING] == [word for word in theirs if word in _TURNING]
    same_literals = _LITERAL.findall(text) == _LITERAL.findall(known)
    is_within = same_sense and same_literals and all(word in remaining for word in ours)
    # Words at the end can take back all before them, as "is deprecated" and "by SMS instead of email" do.
    return is_within and ours[-1:] == theirs[-1:] and announces(known) == announces(text)


def _standing(held: Held) -> tuple[bool, bool, bool, bool]:
    """Of two copies, the one in git stays; then the one that is loaded, a record, and the user's own."""
    source, entry = held
    return source.scope == "project", entry.role in _HOT_ROLES, entry.shape == "record", entry.origin == "user"


def _subject(store: Store, held: Held) -> str:
    """What an entry is about, where its page or its heading says so: "Prefers e-mail" may hold for two people."""
    source, entry = held
    if entry.role != "rules" and store.layout[entry.role].is_folder:
        return source.path.stem
    general = _GENERAL_HEADINGS + (entry.role in BLOCKS and bool(store.layout[entry.role].heading))
    is_named = entry.role == "tools" or (entry.shape != "record" and len(entry.headings) > general)
    return plain_form(entry.heading) if is_named else ""


def _place(held: Held) -> tuple[object, int]:
    return held[0].path, held[1].line
