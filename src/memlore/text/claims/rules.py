"""The rules that find a change by reading both texts as claims. They are seldom wrong, and miss rewordings."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.text.claims import cues, words
from memlore.text.claims.exclusion import family_of, gives_new_value, gives_new_words, is_among, values_of
from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.subjects import differ, extras, is_one_subject, keys_of
from memlore.text.claims.tokens import Token, word_set

# What comes later than this in a text is an explanation.
_LEADING_CLAIMS = 2


def finds_change(old: str, new: str) -> bool:
    earlier, later = claims_of(old), claims_of(new)
    if any(claim.marks & {"unsure", "also"} for claim in later) or any("unsure" in claim.marks for claim in earlier):
        return False
    ended = [claim for claim in earlier if not claim.ends or len(earlier) == 1]
    ended = [claim for claim in ended if any(_ends(claim, other) for other in later[:_LEADING_CLAIMS])]
    if not ended or any(_restates(claim, other) for claim in ended for other in later):
        return False
    # Whatever else the old text says must be history, go with the ended claim, or be said again.
    gone = keys_of(values_of([token for claim in ended for token in claim.said]))
    rest = (claim for claim in earlier if claim not in ended and not claim.ends and not claim.keys & gone)
    return all(any(_restates(claim, other) for other in later) for claim in rest)


def _restates(old: Claim, new: Claim) -> bool:
    return old.denies == new.denies and old.keys <= new.keys and not keys_of(new.former) & old.keys - new.keys


def _ends(old: Claim, new: Claim) -> bool:
    if word_set(words.LIMITS) <= old.keys ^ new.keys:
        # A floor leaves the ceiling as it is.
        return False
    if old.denies != new.denies:
        return _contradicts(old, new)
    if old.denies:
        # "Never wait more than 5 s" has one limit, where "never deploy on Fridays" can have company.
        return any(token.sort in cues.MEASURES for token in old.said) and gives_new_value(old, new)
    return _takes_back(old, new) or gives_new_value(old, new) or gives_new_words(old, new)


def _contradicts(old: Claim, new: Claim) -> bool:
    """One says what the other denies."""
    shared = old.keys & new.keys
    ours, theirs = extras(old, new, [token for token in old.content if token.key in shared])
    if not shared or theirs.narrows or differ(ours, theirs) or ours.is_much or theirs.is_much:
        return False
    if theirs.strong and old.denies:
        # "Has no tests" ends with any tests. Other denials are only narrowed by more words.
        return (new.announces or old.verb in cues.HAVING) and not keys_of(new.subject + new.scope) & theirs.naming
    if theirs.strong:
        return new.ends and not theirs.naming and not values_of(new.said)
    if ours.strong and new.ends:
        return _ends_with(old, new, ours.strong)
    if ours.naming or ours.narrows or keys_of(values_of(old.content)) & ours.strong:
        return False
    # There is no contradiction between "needs no login" and "supports login".
    return bool(_strong(shared)) and (new.ends or {old.link, new.link} != {"need", "many"})


def _ends_with(old: Claim, new: Claim, unnamed: frozenset[str]) -> bool:
    """To give Redis up ends each use of it, and to remove a thing ends all that is said of it."""
    if "removed" in new.marks and _strong(keys_of(old.subject)) == _strong(new.keys):
        return bool(new.subject or values_of(old.subject)) or len(old.subject) > 1
    if "and" in old.marks or any(token.key in unnamed and not token.is_amount for token in values_of(old.said)):
        return False
    named = old.keys & new.keys
    if keys_of(values_of(old.content)) & named or (
        old.verb == new.verb and old.subject == new.subject and not new.said
    ):
        return True
    return bool(named & keys_of(old.said)) and len(named) >= len(unnamed)


def _strong(keys: frozenset[str]) -> frozenset[str]:
    return keys - word_set(words.WEAK_WORDS)


def _takes_back(old: Claim, new: Claim) -> bool:
    """The new claim names the old value as the one that it gives up."""
    former = [token for token in _former(new) if token.key not in keys_of(new.said)]
    named = values_of(former) or [token for token in former if token.key not in word_set(words.WEAK_WORDS)]
    held = [token for token in old.content if is_among(token, named)]
    if not named or not all(is_among(token, held) for token in named):
        return False
    come = [token for token in new.said if not is_among(token, old.content)]
    if not come or ("and" in old.marks and len(values_of(old.said)) > 1):
        return False
    # The same number is no sign of the same subject.
    if any(token.is_amount for token in held) and not old.keys & new.keys:
        return False
    return is_one_subject(old, new, [*held, *former, *(values_of(come) or come)], reworded=True)


def _former(claim: Claim) -> Sequence[Token]:
    if claim.former or not claim.moves:
        return claim.former
    if claim.link == "replaced" or (claim.aspect == "name" and len(claim.subject) == 1):
        return claim.subject
    # "Jest 换成 Vitest" gives up its subject, and "Redis moved to AWS" does not.
    return [token for token in claim.subject if any(family_of(token) == family_of(other) != "" for other in claim.said)]
