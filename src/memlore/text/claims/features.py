"""What the regression knows of two texts: the form of their difference, and next to nothing of their topic."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from memlore.text.claims import cues, words
from memlore.text.claims.clauses import CHANGING_LINKS
from memlore.text.claims.difference import (
    OWN_VALUE,
    OWN_WORD,
    SHARED,
    VERB,
    WEAK,
    Reading,
    Side,
    are_opposed,
    edits_of,
    reading_of,
    sides_off_the_scales,
    size_of,
)
from memlore.text.claims.exclusion import family_of
from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import LINK, WORD, Token, kind_of, word_set

_ENDINGS = frozenset(("ended", "removed", "stop", "mend", "mended"))
_OWN = OWN_WORD + OWN_VALUE


def features_of(old: str, new: str) -> set[str]:
    """Each trait counts by itself, and again beside the way in which the new text tells of a change, if it does."""
    earlier, later = reading_of(old), reading_of(new)
    opposed, steps = are_opposed(earlier, later), earlier.steps ^ later.steps
    ours, theirs = sides_off_the_scales(old, new)
    first, last = claims_of(old)[0], claims_of(new)[0]
    telling = _telling(earlier, later)
    edits = edits_of(old, new)
    traits = {
        f"edits {edits[:6]}",
        f"edits open {edits[:2]}",
        f"edits swap {min(edits.count('x'), 3)} {last.verb == first.verb}",
        *(f"old {trait}" for trait in _side_traits(ours, first)),
        *(f"new {trait}" for trait in _side_traits(theirs, last)),
        *_pair_traits(ours, theirs),
        *_claim_traits(first, last),
        *(f"gone {mark}" for mark in earlier.marks - later.marks),
        *(f"come {mark}" for mark in later.marks - earlier.marks),
        *(f"both {mark}" for mark in later.marks & earlier.marks),
        f"opposed {opposed} {bool(earlier.steps & steps)} {bool(later.steps & steps)}",
        f"script {old.isascii()}",
        f"clauses {min(len(claims_of(new)), 2)}",
        f"takes back {_takes_back(new, ours)}",
    }
    traits |= set(_gist(first, last, ours, theirs))
    frame = f"{_place(ours)} {_place(theirs)}"
    kinds = {
        trait for trait in traits if trait.startswith(("opposed", "values", "links", "verb", "attribute", "edits open"))
    }
    return {
        "always",
        telling,
        *traits,
        *(f"{telling}: {trait}" for trait in traits),
        *(f"{frame}: {trait}" for trait in (*kinds, telling)),
    }


def _telling(old: Reading, new: Reading) -> str:
    was, is_now = (bool(reading.marks & (_ENDINGS | {"not"})) for reading in (old, new))
    moved, moves = (any(token.sort in CHANGING_LINKS for token in reading.tokens) for reading in (old, new))
    if moved or (was and is_now):
        return "alike"
    if was or is_now:
        return "denies"
    if are_opposed(old, new):
        return "opposes"
    return "announces" if moves or new.marks & {"now", "former", "gain"} else "states"


def _place(side: Side) -> str:
    """Where a text first departs from the other."""
    shape = side.shape
    at = next((position for position, part in enumerate(shape) if part in _OWN), None)
    if at is None:
        return "nowhere"
    if SHARED not in shape[:at]:
        return "start"
    if VERB in shape[at:] and VERB not in shape[:at]:
        return "subject"
    return "inside" if SHARED in shape[at:] else "end"


def _side_traits(side: Side, claim: Claim) -> Iterator[str]:
    own, shared = side.own, side.having(SHARED)
    yield f"shape {side.shape[:5]}"
    yield f"place {_place(side)}"
    yield f"ends {side.shape[-2:]}"
    for name, tokens in (("words", side.having(OWN_WORD)), ("values", side.having(OWN_VALUE)), ("shared", shared)):
        yield from (f"{name} over {count}" for count in range(min(ceil(size_of(tokens)), 4)))
    share = size_of(shared) / max(size_of(shared) + size_of(own), 1)
    yield from (f"share over {step}" for step in (0.3, 0.45, 0.6, 0.7, 0.9) if share > step)
    keys = keys_of(own)
    for name, part in (("subject", claim.subject), ("scope", claim.scope), ("said", claim.said)):
        strong = keys_of(part) - word_set(words.WEAK_WORDS)
        yield f"{name} own {bool(strong & keys)} shared {bool(strong - keys)}"
    differing = keys | keys_of(side.having(WEAK))
    for name, table in (("qualifier", words.QUALIFIERS), ("measured", words.MEASURED), ("attribute", words.ATTRIBUTES)):
        if differing & word_set(table):
            yield f"own {name}"
    if differing & keys_of(claim.subject) & word_set(words.QUALIFIERS):
        yield "qualified subject"
    if side.parts[:1] == WEAK:
        yield "weak start"
    if any(token.key in keys and token.kind == WORD and token.sort for token in claim.said):
        yield "own quality"
    yield from (f"own {_sort(token)}" for token in side.having(OWN_VALUE))
    yield f"link {claim.link} {claim.aspect}"


def _pair_traits(ours: Side, theirs: Side) -> Iterator[str]:
    yield f"shapes {ours.shape[:4]} {theirs.shape[:4]}"
    yield f"places {_place(ours)} {_place(theirs)}"
    yield f"words {min(ceil(size_of(ours.having(OWN_WORD))), 2)} {min(ceil(size_of(theirs.having(OWN_WORD))), 2)}"
    yield f"own {min(ceil(size_of(ours.own)), 3)} {min(ceil(size_of(theirs.own)), 3)}"
    gone, come = ours.having(OWN_VALUE), theirs.having(OWN_VALUE)
    alike = {_sort(one) for one in gone for other in come if one.sort == other.sort}
    yield from (f"values alike {sort}" for sort in alike)
    akin = bool(alike) or bool({*map(family_of, gone)} & {*map(family_of, come)} - {""})
    yield f"values {bool(gone)} {bool(come)} {akin}"
    if akin:
        yield f"akin beside words {bool(ours.having(OWN_WORD))} {bool(theirs.having(OWN_WORD))}"
    yield from (f"shared {_sort(token)}" for token in ours.having(SHARED) if token.kind != WORD)
    before, after = ({*_neighbours(ours, step)} & {*_neighbours(theirs, step)} for step in (-1, 1))
    yield f"slot {bool(before)} {bool(after)} {akin}"
    yield from (f"slot after {token.key}" for token in before if token.kind == LINK)
    if keys_of(after) & word_set(words.ATTRIBUTES + words.WEAK_WORDS):
        yield "slot before attribute"
    if (before or after) and ours.own and theirs.own:
        yield f"swapped {bool(before)} {bool(after)}"
    if _contrasts(ours, theirs):
        yield f"words contrast {akin}"


def _claim_traits(old: Claim, new: Claim) -> Iterator[str]:
    yield f"links {old.link} {new.link}"
    yield f"verb {old.verb == new.verb}"
    yield f"aspects {old.aspect == new.aspect} {bool(old.aspect)} {bool(new.aspect)}"
    yield f"attribute {bool(keys_of(old.subject) & new.keys & word_set(words.ATTRIBUTES))}"
    yield f"person {keys_of(old.subject) == word_set(words.PERSON)}"
    yield f"subjects {keys_of(old.subject) <= new.keys} {keys_of(new.subject) <= old.keys}"
    if old.subject and old.said and new.said and keys_of(old.subject) == keys_of(new.subject):
        yield f"one subject {old.link == new.link} {old.said[-1] == new.said[-1]} {old.said[0] == new.said[0]}"
        yield f"one subject, marks {(old.marks & cues.PREPOSITIONS) == (new.marks & cues.PREPOSITIONS)}"
    if old.verb == new.verb:
        yield f"same verb {old.verb}"


def _gist(old: Claim, new: Claim, ours: Side, theirs: Side) -> Iterator[str]:
    """Traits that hold whatever the order of the words, and so outlast a rewording."""
    gone, come = ({_sort(token) for token in side.having(OWN_VALUE)} for side in (ours, theirs))
    amounts = all(any(token.is_amount for token in side.own) for side in (ours, theirs))
    swap = "amounts" if amounts else "values" if gone & come else f"{bool(gone)} {bool(come)}"
    lost, added = (keys_of(side.having(OWN_WORD)) for side in (ours, theirs))
    # A word that leaves the subject as another enters it names a second thing. In the predicate it is mere wording.
    left, entered = bool(lost & keys_of(old.subject + old.scope)), bool(added & keys_of(new.subject + new.scope))
    yield f"gist {left} {entered}"
    yield f"gist {swap} {left} {entered}"
    yield f"gist {swap} {left} {entered} verb {old.verb == new.verb}"
    yield f"gist {swap} words {bool(lost)} {bool(added)}"
    yield f"gist contrast {_contrasts(ours, theirs)} verb {old.verb == new.verb}"
    named = keys_of(token for token in ours.having(SHARED) if token.kind != WORD and not token.is_amount)
    yield f"names the old {bool(named)} {bool(named & keys_of(old.said))} {bool(gone)}"
    said, shared = keys_of(old.said), keys_of(ours.having(SHARED))
    yield f"says again {bool(said & shared)} {said <= shared} {entered}"


def _takes_back(new: str, ours: Side) -> str:
    """Whether what the new text gives up is something that the old one has."""
    claims = claims_of(new)
    given_up = keys_of(token for claim in claims for token in claim.former)
    if len(claims) > 1:
        given_up |= keys_of(token for claim in claims if claim.denies for token in claim.said or claim.subject)
    return "nothing" if not given_up else "held" if given_up & keys_of(ours.having(SHARED)) else "other"


def _neighbours(side: Side, step: int) -> Iterator[Token]:
    """What stands just before, or just after, the text's own words and values."""
    for at, part in enumerate(side.parts):
        if part in _OWN and 0 <= at + step < len(side.parts) and side.parts[at + step] in SHARED + VERB:
            yield side.tokens[at + step]


def _contrasts(ours: Side, theirs: Side) -> bool:
    """Whether each has a plain word of its own before one shared word: "read timeout" and "write timeout"."""
    heads = [
        {
            side.tokens[at].key
            for at in range(1, len(side.parts))
            if side.parts[at] == SHARED and side.parts[at - 1] in OWN_WORD + WEAK
        }
        for side in (ours, theirs)
    ]
    return bool(heads[0] & heads[1])


def _sort(token: Token) -> str:
    if kind := kind_of(token):
        return "state" if kind.family in cues.STATES else "product" if kind.exclusive else "one of several"
    return "measure" if token.sort in cues.MEASURES else "time" if token.sort in cues.TIMES else token.sort
