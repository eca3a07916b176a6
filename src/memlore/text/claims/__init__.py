"""Whether a new fact takes the place of an old one. A wrong yes is far worse than a miss, so doubt keeps both."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from memlore.text.claims import cues, words
from memlore.text.claims.exclusion import family_of, gives_new_value, gives_new_words, is_among, values_of
from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.subjects import differ, extras, is_one_subject, keys_of
from memlore.text.claims.tokens import Token, tokens_of, word_set
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import overlap, plain_form

Relation = Literal["replaces", "similar", "unrelated"]

# A longer text says more than one thing, and replacing it would lose the rest.
_LONGEST_FACT = 300
_LONGEST_NEWS = 600
# From this overlap of words, two facts usually speak of the same thing.
_SIMILAR = 0.6
# Reading a text closely takes a third of a millisecond.
_READ_CLOSELY = 80
_WORD_START = re.compile(r"(?<![a-z0-9])(?:[a-z0-9]{4}|[a-z0-9]{2,3}\b)|[\u3400-\u9fff]", re.ASCII)
# What comes later than this in a text is an explanation.
_LEADING_CLAIMS = 2


def relation(old: str, new: str) -> Relation:
    """How the text `new` bears on the earlier text `old`."""
    if plain_form(old) != plain_form(new) and _replaces(old, new):
        return "replaces"
    return "similar" if overlap(old, new) >= _SIMILAR else "unrelated"


def replaced_among(olds: Sequence[str], new: str) -> list[int]:
    """The positions of the texts that `new` replaces. Only those that share most words with it are read closely."""
    if len(new) > _LONGEST_NEWS:
        return []
    short = [position for position, old in enumerate(olds) if len(old) <= _LONGEST_FACT]
    if len(short) > _READ_CLOSELY:
        wanted = _word_starts(new)
        starts = {position: _word_starts(olds[position]) for position in short}
        counts = Counter(start for found in starts.values() for start in found & wanted)
        # A word that few facts have says most about the subject.
        shares = {
            n: sum(counts[start] ** -0.5 for start in found & wanted) / (2 + len(found)) for n, found in starts.items()
        }
        short = sorted(heapq.nlargest(_READ_CLOSELY, short, shares.__getitem__))
    return [position for position in short if relation(olds[position], new) == "replaces"]


def names_a_case(heading: str, text: str) -> bool:
    """Whether `heading` names a case, such as staging or Android, that `text` does not."""
    cases = keys_of(tokens_of(heading)) & word_set(words.QUALIFIERS)
    return not cases <= keys_of(tokens_of(text))


def _word_starts(text: str) -> frozenset[str]:
    """Cheap stems: the first letters of each word, and each character of Chinese."""
    return frozenset(_WORD_START.findall(text.lower())) - STOP_WORDS


def _replaces(old: str, new: str) -> bool:
    if len(old) > _LONGEST_FACT or len(new) > _LONGEST_NEWS:
        return False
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
