"""Whether two values exclude each other for one subject, or can both hold."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.text.claims import cues, words
from memlore.text.claims.clauses import CHANGING_LINKS
from memlore.text.claims.reading import Claim
from memlore.text.claims.subjects import extras, implied_by, is_one_subject, is_same_subject, keeps_head, keys_of
from memlore.text.claims.tokens import CODE, NAME, NUMBER, QUALITY, VALUE, WORD, Token, kind_of, word_set

_FREE_SORTS = (NAME, CODE, "address", "channel")
_OPEN_LINKS = ("many", "need", "other")
# More plain words than this are a description and no value. A Chinese character counts as one.
_LONGEST_VALUE = 5
_LONGEST_CHINESE_NAME = 3

Tokens = Sequence[Token]


def values_of(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind == VALUE]


def family_of(token: Token) -> str:
    return kind.family if (kind := kind_of(token)) else ""


def is_among(token: Token, others: Tokens) -> bool:
    return any(_same(token, other) for other in others)


def gives_new_value(old: Claim, new: Claim) -> bool:
    """Both give one subject a value of the same sort, of which it can have only one."""
    gone = [token for token in values_of(old.said) if not is_among(token, new.content)]
    come = [token for token in values_of(new.said) if not is_among(token, old.content)]
    pairs = [(one, other) for one in gone for other in come if _are_alternatives(one, other)]
    if not pairs or ("and" in old.marks and len(gone) > len(come)) or _are_other_families(gone, come):
        return False
    given_up = [token for token in values_of(new.former) if not token.is_amount]
    if given_up and not any(is_among(token, old.content) for token in given_up):
        # "Linear instead of Jira" is no news of Trello.
        return False
    changed = [token for pair in pairs for token in pair]
    if len(gone) == 2 and not gone[0].is_amount and gone[1].sort == NUMBER and gone[0] in changed:
        # "Ubuntu 22.04" is one value.
        changed.append(gone[1])
    elif len({one for one, _ in pairs}) > 1 and not new.announces:
        return False
    is_bare_name = not any(token.is_amount or kind_of(token) for token in gone)
    if is_bare_name and not new.announces and any(extra.telling for extra in extras(old, new, changed)):
        return False
    topic = (old.keys & new.keys) | ((old.keys | new.keys) & implied_by(changed))
    reworded = new.moves and bool(old.keys & keys_of(new.subject)) and not any(token.is_amount for token in changed)
    excludes = (_excludes(one, other, old, new, topic) for one, other in pairs)
    are_akin = any(one.is_amount or one.sort in cues.TIMES or _are_akin(one, other) for one, other in pairs)
    if not (keeps_head if are_akin else is_same_subject)(old, new, changed):
        return False
    return is_one_subject(old, new, changed, reworded=reworded) and any(excludes)


def gives_new_words(old: Claim, new: Claim) -> bool:
    """The values are plain words, so only the wording can show that they are values."""
    gone = [token for token in old.said if token.key not in new.keys | word_set(words.VERB_WORDS)]
    come = [token for token in new.said if token.key not in old.keys | word_set(words.VERB_WORDS)]
    both = [*gone, *come]
    if not gone or not come or max(len(gone), len(come)) > _LONGEST_VALUE or "and" in old.marks or not new.link:
        return False
    if any(token.is_amount or token.sort in cues.TIMES for token in both) or not old.keys & new.keys:
        return False
    # In "takes notes in Obsidian" and "tracks tasks in Todoist" more than the value differs.
    if old.said[0] != new.said[0] and all(c.said[0].kind == WORD and values_of(c.said) for c in (old, new)):
        return False
    if _are_other_families(gone, come) or not (is_one_subject(old, new, both) and is_same_subject(old, new, both)):
        return False
    is_product = any(map(family_of, gone))
    if old.link == "is" and (_are_qualities(gone if new.moves else both) or (is_product and not _is_name(come))):
        return False
    return _is_single(old, new, gone, come)


def _excludes(one: Token, other: Token, old: Claim, new: Claim, topic: frozenset[str]) -> bool:
    links, kind = {old.link, new.link}, kind_of(one)
    measures = one.sort in cues.MEASURES or (one.sort == NUMBER and one != old.said[-1])
    if "many" in links and not new.moves:
        is_limit = one.is_amount and not topic.isdisjoint(word_set(words.LIMITS))
        return is_limit or (one.sort == other.sort and (one.sort in cues.MEASURES or family_of(one) in cues.STATES))
    if one.sort in cues.TIMES:
        # Whoever "has a meeting on Monday" can have another.
        return bool(topic) and (new.announces or not ("a" in old.marks or topic & word_set(words.ABSENCES)))
    if measures or one.sort == NUMBER:
        return bool(topic) and (measures or old.link not in ("", "other") or new.announces or _has_attribute(old))
    if kind and one.sort == other.sort and (kind.exclusive or new.moves):
        return "need" not in links or new.announces or bool(topic)
    if new.moves and not new.former and _are_akin(one, other) and implied_by([one, other]):
        return True
    return bool(topic) and _is_single(old, new, [one], [other])


def _is_single(old: Claim, new: Claim, gone: Tokens, come: Tokens) -> bool:
    """Whether the wording leaves room for one value only, where the values themselves do not show it."""
    links = {old.link, new.link}
    if new.former or (old.subject and not new.subject and not new.announces):
        # It gives up another value, or names no subject.
        return False
    if regions := [token for token in (*gone, *come) if token.sort == "region"]:
        return len(regions) > 1 and "many" not in links
    if not links.isdisjoint(_OPEN_LINKS):
        return new.moves and _has_attribute(old)
    if "own" in links:
        has_holder = all(keys_of(claim.subject) & word_set(words.ROLES) for claim in (old, new))
        return has_holder and links <= {"own", "is", *CHANGING_LINKS}
    if new.moves:
        return _is_left_by_person(old, new, come) if _is_about_a_person(old) else _is_left_behind(old, new, come)
    if old.aspect or new.aspect:
        return _has_one_of_aspect(old, new, gone, come)
    return _has_one_in_use(old, new, gone, come)


def _has_one_in_use(old: Claim, new: Claim, gone: Tokens, come: Tokens) -> bool:
    named, known = _are_named(gone, come), _are_known(gone, come)
    if old.link == new.link == "is":
        definite = named and ("the" in old.marks or not old.verb.isascii())
        return _has_attribute(old) or ("a" not in old.marks | new.marks and (known or definite))
    if "run" in (old.link, new.link) and not known:
        return new.announces and named
    has_purpose = bool(old.scope) or (old.said[-1] == new.said[-1] and (known or _is_attribute(old.said[-1])))
    if new.announces:
        return has_purpose or _has_attribute(old) or (known and bool(old.subject))
    return (_has_attribute(old) and (named or old.link == new.link)) or (has_purpose and (known or not old.scope))


def _has_one_of_aspect(old: Claim, new: Claim, gone: Tokens, come: Tokens) -> bool:
    known = _are_known(gone, come)
    if old.aspect != new.aspect:
        is_news = _has_attribute(old) and _has_attribute(new) and new.announces
        return not (old.aspect and new.aspect) and (known or is_news)
    if old.aspect in ("with", "by", "as"):
        is_setting = old.aspect == "as" or old.link == "at" or "run" in (old.link, new.link)
        return bool(old.subject) and (known or new.announces or is_setting)
    if any(token.sort == "address" for token in (*gone, *come)) and not _is_place([*gone, *come]):
        return False
    if {old.verb, new.verb}.isdisjoint(cues.VAGUE_PLACES) or (new.announces and new.verb != old.verb):
        return True
    return _are_named(gone, come) or _has_attribute(old) or old.said[-1] == new.said[-1]


def _is_left_behind(old: Claim, new: Claim, come: Tokens) -> bool:
    """The new claim tells of a move, but not from where. Is the old value of the kind that such a move leaves?"""
    if new.aspect == "name":
        return old.aspect == "name" or (not old.aspect and _has_attribute(old))
    if new.aspect == "medium":
        return old.aspect == "medium" or old.link != "at"
    if old.aspect == "name":
        return new.verb not in cues.MOVING
    if old.aspect:
        return old.aspect != "medium" and (old.aspect != "place" or _is_place(come))
    if old.link == "is" and new.verb in cues.MOVING and any(map(kind_of, old.said)) and not any(map(kind_of, come)):
        # The database is Postgres wherever it moves to.
        return False
    has_purpose = bool(old.scope) or (len(old.said) > 1 and old.said[-1].kind == WORD)
    return old.link in ("is", "run", "move") or has_purpose or _has_attribute(old)


def _is_left_by_person(old: Claim, new: Claim, come: Tokens) -> bool:
    """A person has a home, a job and many tools, so the move must say which of them it is about."""
    if new.aspect in ("employer", "role"):
        return old.aspect == new.aspect or (new.aspect == "role" and old.link == "is")
    if new.verb in cues.MOVING and (old.aspect == "place" or old.verb in cues.MOVING):
        return not any(map(family_of, come))
    return bool((old.keys & new.keys) - keys_of(old.subject))


def _is_about_a_person(claim: Claim) -> bool:
    return ("person" in claim.marks and not claim.subject) or keys_of(claim.subject) == word_set(words.PERSON)


def _is_place(tokens: Tokens) -> bool:
    return all(family_of(token) in ("", *cues.PLACES) for token in tokens)


def _are_named(gone: Tokens, come: Tokens) -> bool:
    return all(token.kind == VALUE for token in (*gone, *come))


def _are_known(gone: Tokens, come: Tokens) -> bool:
    return any(map(kind_of, gone)) and any(map(kind_of, come))


def _are_akin(one: Token, other: Token) -> bool:
    return family_of(one) == family_of(other) != "" or one.sort == other.sort in ("address", "channel", "region")


def _are_other_families(gone: Tokens, come: Tokens) -> bool:
    """Each side has a product that is known, and they serve different ends."""
    ours, theirs = ({family_of(token) for token in tokens} - {""} for tokens in (gone, come))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _is_name(tokens: Tokens) -> bool:
    if all(len(token.key) == 1 for token in tokens):
        return len(tokens) <= _LONGEST_CHINESE_NAME
    return all(
        token.sort in (NAME, CODE) or kind_of(token) or ("-" in token.key and not token.sort) for token in tokens
    )


def _are_qualities(tokens: Tokens) -> bool:
    plain = word_set(words.QUALITIES)
    return any(token.sort == QUALITY or token.key in plain or family_of(token) in cues.STATES for token in tokens)


def _has_attribute(claim: Claim) -> bool:
    """Whether the subject is something that a thing has one of, such as its port."""
    parts = word_set(words.PARTS) if claim.link != "is" or "a" in claim.marks else frozenset()
    return any(_is_attribute(token) and token.key not in parts for token in claim.subject)


def _is_attribute(token: Token) -> bool:
    return token.key in word_set(words.ATTRIBUTES)


def _are_alternatives(one: Token, other: Token) -> bool:
    if one.sort == other.sort or {one.sort, other.sort} == {NUMBER, "count"}:
        return True
    if family_of(one) and family_of(other):
        return family_of(one) == family_of(other)
    return all(t.sort in _FREE_SORTS or family_of(t) not in ("", "weekday", *cues.STATES) for t in (one, other))


def _same(one: Token, other: Token) -> bool:
    if one.is_amount and other.is_amount and NUMBER in (one.sort, other.sort):
        # Python 3.12 is a Python 3, and "from 10 to 25 seconds" gives the unit once.
        short, long = sorted((one.digits + ".", other.digits + "."), key=len)
        return short == long or (one.sort == other.sort and long.startswith(short))
    return one.key == other.key
