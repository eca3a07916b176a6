"""A text as claims: for each clause, what it is about, the value that it gives, and the value that it takes back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memlore.text.claims import cues, words
from memlore.text.claims.clauses import CHANGING_LINKS, CONTENT, clauses_of, content_of, has_link, only_takes_back
from memlore.text.claims.tokens import (
    LINK,
    NAME,
    NUMBER,
    VALUE,
    WORD,
    Token,
    kind_of,
    phrases,
    stem,
    tokens_of,
    word_set,
)

# When a clause has several links, the first of these that it has says most: "is hosted", "has moved".
_LINK_ORDER = ("replaced", "replace", "move", "owned", "own", "many", "at", "use", "run", "other", "need", "is")
_OWNER = Token(WORD, stem("owner"))
_FOR = Token("for", "")
_MEANS = ("with", "by", "as")

Tokens = Sequence[Token]
_Sides = tuple[list[Token], str, list[Token]]


class Claim(NamedTuple):
    """One clause. `scope` narrows the subject ("for uploads"), and `said` is the rest of the predicate."""

    subject: tuple[Token, ...]
    link: str
    verb: str
    said: tuple[Token, ...]
    scope: tuple[Token, ...]
    former: tuple[Token, ...]
    marks: frozenset[str]

    @property
    def content(self) -> tuple[Token, ...]:
        return self.subject + self.said + self.scope

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(token.key for token in self.content)

    @property
    def aspect(self) -> str:
        """Which side of the subject the value is, as far as the wording tells: its place, its name, its means."""
        if self.verb == "在" and stem("work") in self.keys:
            return "employer"
        means = next((mark for mark in _MEANS if mark in self.marks), "")
        if self.link in CHANGING_LINKS or not means:
            return _aspects().get(self.verb, "place" if self.link == "at" else "")
        return means

    @property
    def ends(self) -> bool:
        """Whether the clause says that something has stopped."""
        return not self.marks.isdisjoint(("ended", "removed", "earlier")) or {"not", "now"} <= self.marks

    @property
    def denies(self) -> bool:
        return (self.ends or "not" in self.marks) != ("broken" in self.marks)

    @property
    def moves(self) -> bool:
        """Whether the clause says that one value has given way to another."""
        return self.link in CHANGING_LINKS or bool(self.former) or "successor" in self.marks

    @property
    def announces(self) -> bool:
        """Whether the clause says in any way that something has changed."""
        return self.moves or "now" in self.marks


@cache
def _aspects() -> dict[str, str]:
    return {verb: aspect for aspect, verbs in cues.ASPECTS.items() for verb in phrases(verbs)}


@lru_cache(maxsize=4096)
def claims_of(text: str) -> tuple[Claim, ...]:
    """The claims of `text`, without its reasons and asides."""
    clauses = clauses_of(tokens_of(text))
    kinds = {token.kind for clause in clauses for token in clause}
    # Doubt or a condition in one clause holds for all. "Today" is one day, unless it is set against the past.
    shared = kinds & {"unsure", "also"} | ({"unsure"} if "today" in kinds and "earlier" not in kinds else set())
    claims: list[Claim] = []
    for clause in clauses:
        if claims and only_takes_back(clause):
            claims[-1] = claims[-1]._replace(former=claims[-1].former + content_of(clause))
        elif (claim := _claim(clause, shared)).content or claim.former:
            claims.append(_following(claims[-1], claim) if claims else claim)
    return tuple(claims)


def _following(last: Claim, claim: Claim) -> Claim:
    """In "CI no longer uses Travis; it runs on Buildkite" the second clause is about CI, and tells of a change."""
    if not claim.subject and not claim.scope and not claim.denies:
        claim = claim._replace(subject=last.subject if last.said else (), scope=last.scope)
    return claim._replace(marks=claim.marks | {"successor"}) if last.ends and not claim.denies else claim


def _claim(clause: Tokens, shared: set[str]) -> Claim:
    verb = min((t for t in clause if t.kind == LINK), key=lambda t: _LINK_ORDER.index(t.sort), default=Token(LINK, ""))
    tokens, former = _without_former(list(clause), verb.sort)
    marks = {token.kind for token in tokens} | shared
    before, link, after = _sides(tokens, verb.sort)
    if _tells_of_work(tokens, verb, marks):
        marks.add("unsure")
    subject, (said, scope) = content_of(before), _predicate(after, link)
    if link == "is" and after[:1] and after[0].kind == "place":
        link, verb = "at", after[0]
    if link == "run" and subject and after[:1] and after[0].kind in ("the", "a", WORD):
        # "CI runs the linter", and much else.
        link = "many"
    if not verb.key.isascii() or not link:
        subject, said = _with_leading_amounts(subject, said)
    return Claim(subject, link, verb.key, said, scope, tuple(former), frozenset(marks))


def _tells_of_work(tokens: Tokens, verb: Token, marks: set[str]) -> bool:
    """Whether the clause is a line from a log, which says what happened and not what holds."""
    if tokens and tokens[0].kind == "event":
        return True
    if verb.sort == "move" and verb.key.isascii() and not verb.key.endswith(" to") and verb.key not in cues.ARRIVING:
        reach = tokens[tokens.index(verb) :] if verb in tokens else tokens
        targets = ("to", "as", "with", "place") if verb.key in _aspects() or tokens[0].kind != LINK else ("to",)
        return not any(token.kind in targets or token.key == "until" for token in reach)
    return (
        bool(marks & {"past", "event"})
        and verb.sort not in (*CHANGING_LINKS, "own", "owned")
        and not marks & {"removed", "now"}
        # "Issues are closed after 30 days" is a rule.
        and not (verb.key == "are" and "after" in marks)
    )


def _with_leading_amounts(subject: Tokens, said: Tokens) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
    """Chinese puts a time before its verb: 每周二发布, 每小时跑一次."""
    if any(token.kind == VALUE for token in said):
        return tuple(subject), tuple(said)
    amounts = [token for token in subject if token.sort in cues.MEASURES or token.sort in cues.TIMES]
    return tuple(token for token in subject if token not in amounts), (*amounts, *said)


def _without_former(tokens: list[Token], link: str) -> tuple[list[Token], list[Token]]:
    """Take out the value that the clause gives up."""
    for position, token in enumerate(tokens):
        rest = tokens[position + 1 :]
        if _gives_up(tokens, position, link) and (length := _phrase_length(rest)):
            kept = [token] if token.kind == LINK else []
            return [*tokens[:position], *kept, *rest[length:]], list(content_of(rest[:length]))
    return tokens, []


def _gives_up(tokens: Tokens, position: int, link: str) -> bool:
    token, rest = tokens[position], tokens[position + 1 :]
    if token.kind == "from":
        is_range = [other.kind for other in rest[:3]] == [VALUE, "to", VALUE]
        if token.key == "由":
            return link == "move" and not any(other.sort == "own" for other in rest)
        return link in (*CHANGING_LINKS, "own") or (is_range and any(t.kind in ("now", "past") for t in tokens))
    if token.kind == "not":
        return bool(position) and tokens[position - 1].kind == VALUE and token.key == "not" and not has_link(rest)
    return token.kind == "former" or token.sort == "replace" or (token.kind == "over" and link == "use")


def _phrase_length(tokens: Tokens) -> int:
    start = next((count for count, token in enumerate(tokens) if token.kind in CONTENT), len(tokens))
    if any(token.sort in CHANGING_LINKS for token in tokens[:start]):
        return 0
    end = next((n for n, token in enumerate(tokens) if n > start and token.kind not in CONTENT), len(tokens))
    return end if end > start else 0


def _sides(tokens: list[Token], link: str) -> _Sides:
    """What stands for the subject, how it is linked, and what stands for its value."""
    pivot = next((position for position, token in enumerate(tokens) if token.kind == LINK), None)
    if pivot is None:
        starts = (n for n, token in enumerate(tokens) if n and token.kind in (*_MEANS, "place", VALUE))
        pivot = next(starts, len(tokens))
        return tokens[:pivot], link, tokens[pivot:]
    before, after = tokens[:pivot], tokens[pivot + 1 :]
    if link != "replace" and (holding := _holder_sides(tokens, link)):
        return holding
    if link in CHANGING_LINKS:
        return _change_sides(tokens, link)
    if _is_inverted(before, tokens[pivot].sort, after):
        return after, tokens[pivot].sort, before
    if not content_of(before) and (target := _target(after, (*_MEANS, "place", "to"))) and link != "use":
        # "We track issues in Jira" says what "Issues are tracked in Jira" does.
        meaning = [token for token in after[:1] if token.key == stem(tokens[pivot].key)]
        if content_of(after[len(meaning) : target]) and not any(token.kind == VALUE for token in after[:target]):
            return after[len(meaning) : target], link, [*meaning, *after[target:]]
    return before, link, after


def _target(tokens: Tokens, kinds: Sequence[str]) -> int | None:
    return next((position for position, token in enumerate(tokens) if token.kind in kinds), None)


def _holder_sides(tokens: list[Token], link: str) -> _Sides | None:
    """One reading for "Sam owns billing", "billing is owned by Sam" and 支付由张伟负责: billing has an owner."""
    verb = next((position for position, token in enumerate(tokens) if token.sort in ("own", "owned")), None)
    if verb is None:
        return None
    before, after = tokens[:verb], tokens[verb + 1 :]
    agent = next((n for n, token in enumerate(before) if token.key == "由" or token.sort in ("owned", "move")), None)
    if agent is not None:
        thing, holder = [*before[:agent], *after], before[agent + 1 :]
    elif tokens[verb].sort == "owned":
        thing, holder = before, after
    elif link == "own":
        thing, holder = after, before
    else:
        return None
    has_role = any(token.key in word_set(words.ROLES) for token in thing)
    return [*thing, *([] if has_role else [_OWNER])], "own", holder


def _change_sides(tokens: list[Token], link: str) -> _Sides:
    """In "moved the builds to GitLab" the subject follows the verb, and in "Zustand replaces Redux" the value leads."""
    pivot = next(position for position, token in enumerate(tokens) if token.sort == link)
    before, verb, after = tokens[:pivot], tokens[pivot].key, tokens[pivot + 1 :]
    is_remade = _aspects().get(verb) == "medium"
    target = _target(after, ("to", "with", "by", "for", "place") if link == "replace" or is_remade else ("to",))
    means = next((position for position, token in enumerate(before) if token.sort == "use"), None)
    if link == "replace" and (agent := _target(before, ("by",))) and not content_of(after):
        # Zabbix 被 Prometheus 取代
        return before[:agent], "replaced", before[agent + 1 :]
    if means is not None and not content_of(after):
        # 前端用 React 重写
        return before[:means], link, before[means + 1 :]
    if link == "replace" and (target is None or (content_of(before) and after[target].kind not in _MEANS)):
        return [], link, [*before, _FOR, *(token for token in after if token.kind != "as")]
    if target is None or not verb.isascii() or verb.endswith((" to", " by", " with")):
        return before, link, after
    return [*before, *after[:target]], link, after[target + 1 :]


def _is_inverted(before: Tokens, link: str, after: Tokens) -> bool:
    """As in "Priya is the tech lead", "Redis is used for caching" and "nginx serves the site"."""
    subject, rest = content_of(before), content_of(after)
    attributes = word_set(words.ATTRIBUTES)
    if not subject or not rest or any(token.key in attributes for token in subject):
        return False
    if len(subject) == 1 and kind_of(subject[0]) and not any(token.kind == VALUE for token in rest):
        is_passive = any(token.sort == "use" for token in after[:1]) and any(token.kind == "for" for token in after)
        if is_passive or link in ("use", "at", "other", "run"):
            return True
    if link != "is" or any(token.kind == "the" for token in before) or len(subject) > 3:
        return False
    if any(token.sort == NUMBER for token in subject) and not (kind_of(subject[0]) or len(subject) == 1):
        return False
    if any(token.kind == "a" for token in after) or after[0].kind == "place":
        return False
    if all(token.key.isascii() for token in before):
        implied = kind.implied if (kind := kind_of(subject[0])) else frozenset()
        definite = any(token.kind == "the" for token in after[:2]) or (
            subject[0].sort == NAME and not after[0].key.isascii()
        )
        return definite and any(token.key in attributes | implied for token in rest)
    return rest[-1].key in word_set(words.ROLES)


def _predicate(tokens: Tokens, link: str) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
    said: list[Token] = []
    scope: list[Token] = []
    narrowing = False
    for token in tokens:
        # "Stored on disk" and "kept for 30 days" have given no value yet, so what follows is the value.
        valued = any(other.kind == VALUE for other in said)
        if token.kind in ("for", "place", "after"):
            narrowing = valued or (bool(said) and (link != "at" or token.kind == "for" or len(said) > 1))
        elif token.kind in (*_MEANS, "to"):
            narrowing = False
        elif token.kind in CONTENT:
            is_value = token.kind == VALUE and (not valued or token.sort == "clock")
            (scope if narrowing and not is_value else said).append(token)
    return tuple(said), tuple(scope)
