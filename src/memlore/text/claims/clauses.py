"""Tokens as clauses, with each word in the part of speech that its place gives it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from memlore.text.claims import words
from memlore.text.claims.tokens import BREAK, LINK, NUMBER, VALUE, WORD, Token, stem, tokens_of, word_set

CHANGING_LINKS = ("move", "replace", "replaced")
CONTENT = (WORD, VALUE)
_ENDING_MARKS = ("ended", "removed")
_LONGEST_ASIDE = 2

Tokens = Sequence[Token]


def clauses_of(tokens: Tokens) -> list[list[Token]]:
    """The clauses, without reasons. What is none of its own, such as "In production,", joins its neighbour."""
    joined: list[list[Token]] = []
    for clause in map(_in_context, filter(None, _split(tokens))):
        if not joined or only_takes_back(clause):
            joined.append(clause)
        elif not has_link(joined[-1]) and not only_takes_back(joined[-1]):
            joined[-1] += clause
        elif not has_link(clause) and len(content_of(clause)) <= _LONGEST_ASIDE:
            joined[-1] += [Token("for", ""), *clause]
        else:
            joined.append(clause)
    return joined


def content_of(tokens: Tokens) -> tuple[Token, ...]:
    return tuple(token for token in tokens if token.kind in CONTENT)


def has_link(tokens: Tokens) -> bool:
    return any(token.kind in (LINK, "broken", "mended", *_ENDING_MARKS) for token in tokens)


def only_takes_back(clause: Tokens) -> bool:
    """As the last words of "It is 9090, not 8080" and "It is 9090 (was 8080)" do."""
    links = {token.sort for token in clause if token.kind == LINK}
    denies = clause[0].kind in ("ended", "past", "earlier") or clause[0].key in ("not", "不")
    return clause[0].kind == "former" or (
        denies and links <= {"is", "use"} and not (links == {"use"} and clause[0].key.isascii())
    )


def _split(tokens: Tokens) -> Iterator[list[Token]]:
    clause: list[Token] = []
    in_reason = False
    for position, token in enumerate(tokens):
        rest = tokens[position + 1 :]
        if token.kind == BREAK or (token.kind in ("and", ":") and _ends_clause(clause, rest)):
            yield clause
            clause, in_reason = [], False
        elif token.kind == "favour" or (token.kind in ("for", "to") and _is_swap(clause, rest)):
            yield clause
            clause = [Token(LINK, "in favour of", "move")]
        elif token.kind == "why" or (token.kind == "after" and _tells_of_change(clause) and not _is_amount(rest)):
            # What opens a sentence ends at its comma, and without one it is only a word or two: "Since May we use uv".
            in_reason = bool(clause) or not has_link(_up_to(rest, (BREAK,))) or any(t.kind == BREAK for t in rest[:-1])
        elif not in_reason:
            clause.append(token)
    yield clause


def _up_to(tokens: Tokens, kinds: Sequence[str]) -> Tokens:
    return tokens[: next((count for count, token in enumerate(tokens) if token.kind in kinds), len(tokens))]


def _ends_clause(clause: Tokens, rest: Tokens) -> bool:
    return has_link(clause) and has_link(_up_to(rest, (BREAK, "and", "why")))


def _is_swap(clause: Tokens, rest: Tokens) -> bool:
    """As in "dropped Redux for Zustand"."""
    return [token.kind for token in (*clause[-2:], *rest[:1])] == ["removed", VALUE, VALUE]


def _tells_of_change(clause: Tokens) -> bool:
    if any(token.key == "are" for token in clause):
        return False
    return any(token.kind in ("now", *_ENDING_MARKS) or token.sort in CHANGING_LINKS for token in clause)


def _is_amount(tokens: Tokens) -> bool:
    return bool(tokens) and tokens[0].is_amount


def _in_context(clause: Tokens) -> list[Token]:
    tokens = [_resolved(clause, position) for position in range(len(clause))]
    tokens = _with_place_last(tokens)
    if not any(token.kind == LINK for token in tokens) and (verb := _unlisted_verb(tokens)):
        tokens.insert(verb, Token(LINK, tokens[verb].key, "other"))
    return tokens


def _with_place_last(tokens: list[Token]) -> list[Token]:
    """在 before another verb only narrows the subject: 在家用 Ubuntu is "uses Ubuntu at home"."""
    links = [position for position, token in enumerate(tokens) if token.kind == LINK]
    if len(links) < 2 or tokens[links[0]].key != "在":
        return tokens
    return [*tokens[: links[0]], *tokens[links[1] :], Token("for", "在"), *tokens[links[0] + 1 : links[1]]]


def _resolved(clause: Tokens, position: int) -> Token:
    token, later = clause[position], clause[position + 1 :]
    before = clause[position - 1] if position else Token("", "")
    following = later[0].kind if later else ""
    if token.kind == LINK:
        return token if _is_verb(token, before, later) else Token(WORD, stem(token.key))
    if token.kind == "event" and _is_adjective(before, later):
        return Token(WORD, stem(token.key))
    if token.kind == "mended":
        # To mend a bug ends it, and to mend a feature brings it back.
        return Token("removed" if any(other.key == stem("issue") for other in clause) else "now", token.key)
    if token.kind == "removed" and any(
        t.sort in ("duration", "frequency") or t.kind in ("after", "ended") for t in clause
    ):
        # "Previews are deleted after 7 days" tells of a habit.
        return Token(WORD, stem(token.key))
    if token.kind == ":" and not has_link(clause):
        return Token(LINK, ":", "is")
    if token.key == "on" and (following in ("", "place", "for", "now") or later[0].key == "default"):
        return tokens_of("enabled")[0]
    if token.sort == NUMBER and before.key in word_set(words.NUMBERED_THINGS):
        return Token(WORD, token.key)
    return token


def _is_adjective(before: Token, later: Tokens) -> bool:
    """As in "failed jobs are retried" and "branches are merged", but not in "Fixed the login"."""
    if before.kind:
        return before.kind == LINK or (bool(later) and later[0].kind == WORD)
    noun = _up_to(later, (LINK,))
    return 0 < len(noun) < len(later) and len(noun) <= _LONGEST_ASIDE and all(token.kind in CONTENT for token in noun)


def _is_verb(link: Token, before: Token, later: Tokens) -> bool:
    if not link.key.isascii() or link.sort in ("is", "need") or " " in link.key:
        return True
    if link.sort == "move" and (
        before.key in ("is", "are", "be") or (later[1:2] and later[0].kind == WORD and later[1].kind == LINK)
    ):
        # "The index is rebuilt every night" tells of a habit, and "reset links expire" of links.
        return any(token.kind == "to" for token in later)
    # "The support address is", "test runs are"
    if any(token.key in ("is", "are") for token in later):
        return False
    return before.kind not in ("the", "a", "place") or (
        bool(later) and later[0].kind in ("place", "to", "the", "a", VALUE)
    )


def _unlisted_verb(tokens: Tokens) -> int | None:
    """The word before an article is the verb in "The scheduler polls the database"."""
    pairs = enumerate(pairwise(tokens))
    verbs = (n for n, (word, after) in pairs if word.kind == WORD and after.kind in ("the", "a") and after.key != "'s")
    return next((position for position in verbs if content_of(tokens[:position])), None)
