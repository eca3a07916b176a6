"""How far the regression may be trusted with a pair, judged by its form."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal

from memlore.text.claims import cues, words
from memlore.text.claims.difference import (
    OWN_VALUE,
    OWN_WORD,
    SHARED,
    WEAK,
    Reading,
    Side,
    are_opposed,
    reading_of,
    side_of,
    sides_off_the_scales,
    size_of,
)
from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.rules import finds_change
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import FREQUENCY, NUMBER, VALUE, word_set

Standing = Literal["announced", "agreed", "open", "doubtful", "shut"]
"""From most trust to none. The rules see a change in the first two, and "doubtful" is often a look-alike's form."""

# The regression learned from short statements. With more words than this of its own, a text says something else too.
_MOST_OWN_WORDS = 4
_MEASURE = {NUMBER: "count", FREQUENCY: "duration"}


def standing_of(old: str, new: str) -> Standing:
    claims = claims_of(old)
    if any(_is_another_way(first, last) for first in claims[:1] for last in claims_of(new)[:1]):
        return "shut"
    if finds_change(old, new):
        return "announced" if _only_announces(old, new) else "agreed"
    if len(claims) != 1 or claims[0].marks & {"and", "unsure"}:
        return "shut"
    # Most texts end here, before the slow part.
    common = claims[0].keys & frozenset().union(*(claim.keys for claim in claims_of(new)))
    if not common:
        return "shut"
    earlier, later = reading_of(old), reading_of(new)
    ours, theirs = side_of(earlier, later), side_of(later, earlier)
    first, last = claims[0], claims_of(new)[0]
    if later.hedges or max(size_of(ours.own), size_of(theirs.own)) > _MOST_OWN_WORDS:
        return "shut"
    if _is_narrower(first, last, later, theirs) or _can_both_hold(first, last, ours, theirs):
        return "shut"
    rest = [bool(side.own) for side in sides_off_the_scales(old, new)] if are_opposed(earlier, later) else []
    if rest == [False, False]:
        # Nothing differs but the state, so no topic is needed: 项目是闭源的, 项目已经开源.
        return "open"
    # That both speak of the user is no common topic.
    if common <= word_set(words.PERSON) or size_of(ours.having(SHARED)) < 1:
        return "shut"
    # Opposite states, each with words of its own, are often those of two things.
    return "doubtful" if rest == [True, True] or _is_doubtful(first, last, ours, theirs) else "open"


def _only_announces(old: str, new: str) -> bool:
    """Whether `new` gives a new amount and brings no word of its own, as "the timeout is now 45 s" does."""
    own = side_of(reading_of(new), reading_of(old)).own
    return "now" in reading_of(new).marks and bool(own) and all(token.is_amount for token in own)


def _is_another_way(old: Claim, new: Claim) -> bool:
    """What is distributed through Homebrew can be distributed through apt too."""
    shared = keys_of(old.said) & keys_of(new.said)
    return bool(shared & word_set(words.MANIFOLD)) and not new.moves and old.denies == new.denies


def _is_narrower(old: Claim, new: Claim, later: Reading, theirs: Side) -> bool:
    """Whether `new` speaks of one kind or one part of what `old` does."""
    if new.denies and theirs.shape == SHARED + OWN_WORD and theirs.tokens[0].kind == VALUE:
        # "We removed the Kafka dashboard" leaves Kafka.
        return theirs.own[0].key.isascii()
    if new.moves or not keys_of(old.subject) <= new.keys | word_set(words.WEAK_WORDS):
        return False
    # "The queue" and "the dead-letter queue".
    head = [token.key for token in old.subject if token.key not in word_set(words.PERSON)][:1]
    added = keys_of(theirs.having(OWN_WORD + OWN_VALUE + WEAK)) - word_set(words.LIMITS)
    return any(
        word.key in added and after.key in head and after.key in keys_of(new.subject)
        for word, after in pairwise(later.tokens)
    )


def _can_both_hold(old: Claim, new: Claim, ours: Side, theirs: Side) -> bool:
    if word_set(words.LIMITS) <= old.keys ^ new.keys:
        return True
    if any(other.digits.startswith(f"{one.digits}.") for one in ours.own if one.sort == NUMBER for other in theirs.own):
        # Python 3.12 is a Python 3.
        return True
    added = keys_of(theirs.having(OWN_WORD))
    if added & keys_of(new.scope) and not old.scope and keys_of(old.subject) <= new.keys and not new.moves:
        # "120 s for uploads" is one case.
        return True
    if old.denies != new.denies or new.moves:
        return False
    if "past" in new.marks and "to" not in new.marks and any(token.is_amount for token in theirs.own):
        return True
    if old.verb in cues.WORKING and not old.scope and "place" not in old.marks:
        # "Works part-time" is no list.
        return False
    # Whatever has or supports one thing can have another.
    is_list = old.link in ("many", "need") or old.verb in cues.HAVING
    return is_list and old.verb == new.verb and not any(token.is_amount for token in ours.own)


def _is_doubtful(old: Claim, new: Claim, ours: Side, theirs: Side) -> bool:
    gone, come = ({_MEASURE.get(t.sort, t.sort) for t in side.own if t.is_amount} for side in (ours, theirs))
    if gone and come and gone.isdisjoint(come):
        # So many entries, and so many minutes.
        return True
    if old.denies != new.denies:
        # What is denied may be another thing, or a narrower one.
        is_other = bool(keys_of(theirs.having(OWN_WORD)) & keys_of(new.subject)) or bool(ours.own and theirs.own)
        return (old.verb == new.verb and is_other) or (new.denies and _qualifies(theirs))
    if new.moves:
        # "By header instead of in the URL" is no news to a text that has no URL.
        given_up = keys_of(token for token in new.former if not token.is_amount)
        return bool(given_up) and given_up.isdisjoint(old.keys)
    if old.verb != new.verb:
        return False
    # "Deployed in Dublin" and "deployed with Ansible".
    is_other_side = old.marks & cues.PREPOSITIONS != new.marks & cues.PREPOSITIONS and old.aspect != new.aspect
    return is_other_side or old.verb in cues.WORKING


def _qualifies(side: Side) -> bool:
    """Whether a word of its own stands before a shared one, as "legacy" may before "column"."""
    return OWN_WORD + SHARED in side.parts or OWN_VALUE + SHARED in side.parts
