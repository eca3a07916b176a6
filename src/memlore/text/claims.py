"""Whether a new fact takes the place of an old one. A wrong yes is far worse than a miss, so doubt keeps both."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from memlore.text import claims_cues as cues
from memlore.text import claims_words as words
from memlore.text.claims_clauses import CHANGING_LINKS
from memlore.text.claims_reading import Claim, claims_of
from memlore.text.claims_subjects import differ, extras, implied_by, is_one_subject, keys_of
from memlore.text.claims_tokens import CODE, NAME, NUMBER, QUALITY, VALUE, WORD, Token, kind_of, tokens_of, word_set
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
_FREE_SORTS = (NAME, CODE, "address", "channel")
# More plain words than this are a description and no value. A Chinese character counts as one.
_LONGEST_VALUE = 5
_LONGEST_CHINESE_NAME = 3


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
    ended = [claim for claim in ended if any(_ends(claim, other) for other in later)]
    if not ended or any(_restates(claim, other) for claim in ended for other in later):
        return False
    # Whatever else the old text says must be history, go with the ended claim, or be said again.
    gone = keys_of(_values([token for claim in ended for token in claim.said]))
    rest = (claim for claim in earlier if claim not in ended and not claim.ends and not claim.keys & gone)
    return all(any(_restates(claim, other) for other in later) for claim in rest)


def _restates(old: Claim, new: Claim) -> bool:
    return old.denies == new.denies and old.keys <= new.keys and not keys_of(new.former) & old.keys - new.keys


def _ends(old: Claim, new: Claim) -> bool:
    if old.denies != new.denies:
        return _contradicts(old, new)
    if old.denies:
        # "Never wait more than 5 s" has one limit, where "never deploy on Fridays" can have company.
        return any(token.sort in cues.MEASURES for token in old.said) and _gives_new_value(old, new)
    return _takes_back(old, new) or _gives_new_value(old, new) or _gives_new_words(old, new)


def _contradicts(old: Claim, new: Claim) -> bool:
    """One says what the other denies."""
    ours, theirs = extras(old, new, [token for token in old.content if token.key in new.keys])
    if not old.keys & new.keys or theirs.narrows or differ(ours, theirs) or ours.is_much or theirs.is_much:
        return False
    if theirs.strong:
        # "Has no tests" ends with any tests. Other denials are only narrowed by more words.
        lacked = old.denies and (new.announces or old.verb in cues.HAVING) and not keys_of(new.subject) & theirs.naming
        return (lacked and not keys_of(new.scope) & theirs.naming) or (
            new.ends and not theirs.naming and not _values(new.said)
        )
    if not ours.strong:
        return bool(old.keys & new.keys - word_set(words.WEAK_WORDS)) and _links_agree(old, new)
    if not new.ends:
        return not (ours.naming or ours.narrows or keys_of(_values(old.content)) & ours.strong) and _links_agree(
            old, new
        )
    return _ends_with(old, new, ours.strong)


def _links_agree(old: Claim, new: Claim) -> bool:
    """There is no contradiction between "needs no login" and "supports login"."""
    return new.ends or {old.link, new.link} != {"need", "many"}


def _ends_with(old: Claim, new: Claim, unnamed: frozenset[str]) -> bool:
    """To give Redis up ends each use of it, and to remove a thing ends all that is said of it."""
    if "removed" in new.marks and keys_of(old.subject) - word_set(words.WEAK_WORDS) == new.keys - word_set(
        words.WEAK_WORDS
    ):
        return bool(new.subject or _values(old.subject)) or len(old.subject) > 1
    if "and" in old.marks or any(token.key in unnamed and not token.is_amount for token in _values(old.said)):
        return False
    named = old.keys & new.keys
    return bool(keys_of(_values(old.content)) & named) or (
        bool(named & keys_of(old.said)) and len(named) >= len(unnamed)
    )


def _takes_back(old: Claim, new: Claim) -> bool:
    """The new claim names the old value as the one that it gives up."""
    former = [token for token in _former(new) if token.key not in keys_of(new.said)]
    named = _values(former) or [token for token in former if token.key not in word_set(words.WEAK_WORDS)]
    held = [token for token in old.content if _is_among(token, named)]
    if not named or not all(_is_among(token, held) for token in named):
        return False
    come = [token for token in new.said if not _is_among(token, old.content)]
    if not come or ("and" in old.marks and len(_values(old.said)) > 1):
        return False
    # The same number is no sign of the same subject.
    if any(token.is_amount for token in held) and not old.keys & new.keys:
        return False
    return is_one_subject(old, new, [*held, *former, *(_values(come) or come)], reworded=True)


def _former(claim: Claim) -> Sequence[Token]:
    if claim.former or not claim.moves:
        return claim.former
    if claim.link == "replaced":
        return claim.subject
    # "Jest 换成 Vitest" gives up its subject, and "Redis moved to AWS" does not.
    return [token for token in claim.subject if any(_family(token) == _family(other) != "" for other in claim.said)]


def _gives_new_value(old: Claim, new: Claim) -> bool:
    """Both give one subject a value of the same sort, of which it can have only one."""
    gone = [token for token in _values(old.said) if not _is_among(token, new.content)]
    come = [token for token in _values(new.said) if not _is_among(token, old.content)]
    pairs = [(one, other) for one in gone for other in come if _are_alternatives(one, other)]
    if not pairs or ("and" in old.marks and len(gone) > len(come)):
        return False
    if len({one for one, _ in pairs}) > 1 and not new.announces and not _is_one_product(gone):
        return False
    changed = [token for pair in pairs for token in pair]
    if _is_one_product(gone) and gone[0] in changed:
        changed.append(gone[1])
    topic = (old.keys & new.keys) | ((old.keys | new.keys) & implied_by(changed))
    reworded = new.moves and bool(old.keys & keys_of(new.subject)) and not any(token.is_amount for token in changed)
    if (
        not new.announces
        and not any(token.is_amount or kind_of(token) for token in gone)
        and any(e.telling for e in extras(old, new, changed))
    ):
        return False
    return is_one_subject(old, new, changed, reworded=reworded) and any(
        _excludes(one, other, old, new, topic) for one, other in pairs
    )


def _is_one_product(values: Sequence[Token]) -> bool:
    """As "Ubuntu 22.04" is."""
    return len(values) == 2 and not values[0].is_amount and values[1].sort == NUMBER


def _excludes(one: Token, other: Token, old: Claim, new: Claim, topic: frozenset[str]) -> bool:
    """Whether the subject cannot have both values."""
    links, kind = {old.link, new.link}, kind_of(one)
    if "many" in links and not new.moves:
        limited = not topic.isdisjoint(word_set(words.LIMITS))
        return (one.is_amount and limited) or (bool(kind) and one.sort == other.sort and _family(one) in cues.STATES)
    if one.sort in cues.MEASURES or one.sort in cues.TIMES:
        return bool(topic)
    if one.sort == NUMBER:
        return bool(topic) and (
            old.link not in ("", "other") or new.announces or _has_attribute(old) or one != old.said[-1]
        )
    if kind and one.sort == other.sort and (kind.exclusive or new.moves):
        return "need" not in links or new.announces or bool(topic)
    if new.moves and kind and kind_of(other) and implied_by([one, other]):
        return True
    return bool(topic) and _is_single(old, new, [one], [other])


def _gives_new_words(old: Claim, new: Claim) -> bool:
    """The values are plain words, so only the wording can show that they are values."""
    gone = [token for token in old.said if token.key not in new.keys and token.key not in word_set(words.VERB_WORDS)]
    come = [token for token in new.said if token.key not in old.keys and token.key not in word_set(words.VERB_WORDS)]
    both = [*gone, *come]
    if not gone or not come or max(len(gone), len(come)) > _LONGEST_VALUE or "and" in old.marks:
        return False
    if any(token.is_amount or token.sort in cues.TIMES for token in both) or not old.keys & new.keys:
        return False
    families = {_family(token) for token in gone} - {""}, {_family(token) for token in come} - {""}
    if (all(families) and not families[0] & families[1]) or not is_one_subject(old, new, both):
        return False
    if old.link == "is" and (_are_qualities(gone if new.moves else both) or (families[0] and not _is_name(come))):
        return False
    return _is_single(old, new, gone, come)


def _is_name(tokens: Sequence[Token]) -> bool:
    is_chinese_name = len(tokens) <= _LONGEST_CHINESE_NAME and all(len(token.key) == 1 for token in tokens)
    return is_chinese_name or all(
        token.sort in (NAME, CODE) or kind_of(token) or ("-" in token.key and not token.sort) for token in tokens
    )


def _is_single(old: Claim, new: Claim, gone: Sequence[Token], come: Sequence[Token]) -> bool:
    """Whether the wording leaves room for one value only, where the values themselves do not show it."""
    aspects = {old.aspect, new.aspect}
    if regions := [token for token in (*gone, *come) if token.sort == "region"]:
        return len(regions) > 1 and "many" not in (old.link, new.link)
    if old.link in ("many", "need", "other") or new.link in ("many", "need", "other"):
        return new.moves and _has_attribute(old)
    if "own" in (old.link, new.link):
        has_holder = all(keys_of(claim.subject) & word_set(words.ROLES) for claim in (old, new))
        return has_holder and {old.link, new.link} <= {"own", "is", *CHANGING_LINKS}
    if new.moves:
        return _is_left_behind(old, new)
    named = all(token.kind == VALUE for token in (*gone, *come))
    known = all(any(map(kind_of, tokens)) for tokens in (gone, come))
    if any(aspects):
        return _has_one_of_aspect(old, new, named=named, known=known)
    if old.link == new.link == "is":
        definite = named and ("the" in old.marks or not old.verb.isascii())
        return "a" not in old.marks | new.marks and (known or definite or _has_attribute(old))
    if "run" in (old.link, new.link) and not known:
        return new.announces and named
    has_purpose = bool(old.scope) or (old.said[-1] == new.said[-1] and (known or _is_attribute(old.said[-1])))
    if new.announces:
        return has_purpose or _has_attribute(old) or (known and bool(old.subject))
    return (_has_attribute(old) and (named or old.link == new.link)) or (has_purpose and (known or not old.scope))


def _is_left_behind(old: Claim, new: Claim) -> bool:
    """The new claim tells of a move, but not from where. Is the old value of the kind that such a move leaves?"""
    if new.aspect:
        return (
            old.aspect == new.aspect
            or (new.aspect != "name" and old.link != "at")
            or (not old.aspect and _has_attribute(old))
            or (new.aspect == "employer" and old.verb == "在")
        )
    if old.aspect:
        return old.aspect != "medium" and (old.aspect != "name" or not new.verb.startswith(("mov", "migr", "迁", "搬")))
    return (
        old.link in ("is", "run", "move")
        or bool(old.scope)
        or _has_attribute(old)
        or (old.said[-1].kind == WORD and len(old.said) > 1)
    )


def _has_one_of_aspect(old: Claim, new: Claim, *, named: bool, known: bool) -> bool:
    if old.aspect != new.aspect:
        return not (old.aspect and new.aspect) and (
            known or (_has_attribute(old) and _has_attribute(new) and new.announces)
        )
    if old.aspect in ("with", "by", "as"):
        return bool(old.subject) and (
            known or new.announces or old.link == "at" or old.aspect == "as" or "run" in (old.link, new.link)
        )
    # "Is in" and "is on" take states as well as places: in beta, on call.
    vague = not {old.verb, new.verb}.isdisjoint(("in", "on", "at", "under", "在"))
    return (
        not vague
        or named
        or (new.announces and new.verb != old.verb)
        or _has_attribute(old)
        or old.said[-1] == new.said[-1]
    )


def _are_qualities(tokens: Sequence[Token]) -> bool:
    plain = word_set(words.QUALITIES)
    return any(token.sort == QUALITY or token.key in plain or _family(token) in cues.STATES for token in tokens)


def _has_attribute(claim: Claim) -> bool:
    """Whether the subject is something that a thing has one of, such as its port."""
    parts = frozenset() if claim.link == "is" else word_set(words.PARTS)
    return any(_is_attribute(token) and token.key not in parts for token in claim.subject)


def _is_attribute(token: Token) -> bool:
    return token.key in word_set(words.ATTRIBUTES)


def _are_alternatives(one: Token, other: Token) -> bool:
    if one.sort == other.sort or {one.sort, other.sort} in ({NUMBER, "count"}, {"date", "weekday/any"}):
        return True
    if _family(one) and _family(other):
        return _family(one) == _family(other)
    is_product = (_family(token) not in ("", "weekday", *cues.STATES) for token in (one, other))
    return all(token.sort in _FREE_SORTS or product for token, product in zip((one, other), is_product, strict=True))


def _is_among(token: Token, others: Sequence[Token]) -> bool:
    return any(_same(token, other) for other in others)


def _same(one: Token, other: Token) -> bool:
    if one.is_amount and other.is_amount and NUMBER in (one.sort, other.sort):
        # Python 3.12 is a Python 3, and "from 10 to 25 seconds" gives the unit once.
        short, long = sorted((one.digits + ".", other.digits + "."), key=len)
        return short == long or (one.sort == other.sort and long.startswith(short))
    return one.key == other.key


def _values(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.kind == VALUE]


def _family(token: Token) -> str:
    return kind.family if (kind := kind_of(token)) else ""
