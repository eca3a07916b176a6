"""Whether two claims speak of one subject, judged by the words that only one of them has."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from memlore.text.claims import cues, words
from memlore.text.claims.reading import Claim
from memlore.text.claims.tokens import NAME, NUMBER, VALUE, Token, kind_of, stem, word_set

# Chinese words outside the tables are compared character by character. This many make one word.
_CHINESE_WORD = 2
# A rewording adds or drops a few words. With more than this, the text is about more than the value.
_MOST_EXTRA_WORDS = 3


class Extra(NamedTuple):
    """What one claim has and the other lacks. `naming` picks out another subject, and `telling` only says more."""

    naming: frozenset[str]
    telling: frozenset[str]
    weak: frozenset[str]
    contrasting: frozenset[str]
    """Weak words in a place where they would tell two things apart: "the default port" beside "the admin port"."""

    @property
    def strong(self) -> frozenset[str]:
        return self.naming | self.telling

    @property
    def is_much(self) -> bool:
        return sum(1 if key.isascii() or len(key) > 1 else 1 / _CHINESE_WORD for key in self.strong) > _MOST_EXTRA_WORDS

    @property
    def narrows(self) -> bool:
        return not self.strong.isdisjoint(word_set(words.QUALIFIERS))


def keys_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(token.key for token in tokens)


def implied_by(tokens: Iterable[Token]) -> frozenset[str]:
    """The words that go without saying beside these values, as "database" does beside Postgres."""
    kinds = {kind for token in tokens if (kind := kind_of(token))}
    return frozenset.intersection(*(kind.implied for kind in kinds)) if kinds else frozenset()


def extras(old: Claim, new: Claim, values: Iterable[Token]) -> tuple[Extra, Extra]:
    """What only `old` has and what only `new` has, apart from the `values` that are being compared."""
    values = list(values)
    implied, compared = implied_by(values), keys_of(values)
    ours, theirs = _extra(old, new, compared | implied), _extra(new, old, compared | implied)
    # "Unit tests use Jest" says no more than "We use Jest", but it differs from "Browser tests use Playwright".
    literal = _extra(old, new, compared), _extra(new, old, compared)
    if (literal[0].narrows and (literal[1].narrows or theirs.naming)) or (literal[1].narrows and ours.naming):
        return literal
    # Beside a value that is not known, "monitored with Grafana" shows what the other one is not for.
    is_unknown = any(token.sort == NAME for token in values)
    return literal if is_unknown and (ours.strong or theirs.strong) else (ours, theirs)


def is_one_subject(old: Claim, new: Claim, values: Iterable[Token], *, reworded: bool = False) -> bool:
    """With `reworded`, each may tell something that the other does not."""
    ours, theirs = extras(old, new, values)
    measured = word_set(words.MEASURED)
    if ours.is_much or theirs.is_much:
        return False
    if (
        _contrast(ours, theirs)
        or theirs.naming
        or theirs.narrows
        or (ours.narrows and (new.subject or new.scope) and not reworded)
    ):
        return False
    if ours.naming and (theirs.strong or not new.announces) and not (reworded and new.former and not ours.narrows):
        return False
    if ours.strong & keys_of(token for token in old.said if token.kind == VALUE and token.sort not in cues.TIMES):
        # The old claim holds a further value, which would be lost with it.
        return False
    return reworded or not all(extra.strong or extra.weak & measured for extra in (ours, theirs))


def is_same_subject(old: Claim, new: Claim, values: Iterable[Token]) -> bool:
    """For values that say nothing about each other, the words alone must name one subject."""
    compared = keys_of(values)
    ours, theirs = _extra(old, new, compared), _extra(new, old, compared)
    if ours.naming or theirs.naming or not old.keys & new.keys:
        return False
    # "The cache directory" is not "the cache", though "the cache URL" may be "the cache's address".
    sides = (ours.weak & keys_of(old.subject)) | (theirs.weak & keys_of(new.subject))
    return sides.isdisjoint(word_set(words.SIDES))


def keeps_head(old: Claim, new: Claim, values: Iterable[Token]) -> bool:
    """Whether `new` drops only qualifying words. "The timeout" may be the upload timeout; no user is their editor."""
    values = list(values)
    evident = {stem(word) for token in values if (word := cues.EVIDENT.get(token.sort))}
    naming = extras(old, new, values)[0].naming - evident - keys_of(token for token in old.subject if token.is_amount)
    kept = [position for position, token in enumerate(old.subject) if token.key in new.keys]
    return naming.isdisjoint(keys_of(old.subject[kept[-1] :] if kept else old.subject))


def differ(ours: Extra, theirs: Extra) -> bool:
    """Whether each has a word in place of one of the other's."""
    return bool(ours.strong and theirs.strong) or _contrast(ours, theirs)


def _contrast(ours: Extra, theirs: Extra) -> bool:
    return bool((ours.naming or ours.contrasting) and (theirs.naming or theirs.contrasting))


def _extra(claim: Claim, other: Claim, ignored: frozenset[str]) -> Extra:
    own = claim.keys - other.keys - ignored
    weak = own & word_set(words.WEAK_WORDS)
    narrowing = keys_of((*claim.scope, *_modifiers(claim.said, other.keys)))
    naming = narrowing | keys_of(claim.subject if claim.link else _without_verb(claim.subject, own))
    counted = keys_of(word for amount, word in pairwise(claim.said) if amount.sort in (NUMBER, "count"))
    contrasting = (weak & (narrowing | keys_of(_modifiers(claim.subject, other.keys)))) | (own & counted)
    return Extra((own - weak) & naming, own - weak - naming, weak, contrasting)


def _without_verb(subject: tuple[Token, ...], own: frozenset[str]) -> tuple[Token, ...]:
    """With no other verb, one unlisted Chinese word before the value is taken for it: 列表每页显示 50 条."""
    end = len(subject)
    while end and len(key := subject[end - 1].key) == 1 and key in own:
        end -= 1
    return subject[:end] if end and len(subject) - end <= _CHINESE_WORD and subject[end - 1].key not in own else subject


def _modifiers(said: tuple[Token, ...], shared: frozenset[str]) -> Iterable[Token]:
    """The words that qualify a shared one, as "private" does in "3 private projects"."""
    return (word for word, after in pairwise(said) if after.key in shared and after.kind != VALUE)
