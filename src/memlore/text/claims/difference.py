"""Two texts laid side by side: what they share, and where each departs from the other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from memlore.text.claims import turns, words
from memlore.text.claims.clauses import CONTENT, clauses_of
from memlore.text.claims.tokens import LINK, NAME, VALUE, WORD, Token, phrases, stem, tokens_of, word_set

SHARED, OWN_WORD, OWN_VALUE, WEAK, VERB = "S", "w", "v", "k", "L"
# Words that begin alike for this long are forms of one word: "maintenance" and "maintain".
_ROOT = 5
_DOUBTS = ("unsure", "also")
_HEDGES = (*_DOUBTS, "today", "earlier")
_WRITTEN = re.compile(r"[a-z0-9][a-z0-9_]*(?:[./:@][a-z0-9_]+)*|[^\W_]")
_ARTICLES = ("the", "a", "an", "our", "的", "了")
_EDITS = {"equal": "=", "replace": "x", "insert": "+", "delete": "-"}


class Reading(NamedTuple):
    """One text. `steps` are its places on the scales, as the scale's number and the step's."""

    tokens: tuple[Token, ...]
    marks: frozenset[str]
    steps: frozenset[tuple[int, int]]
    hedges: bool
    """Whether it doubts, adds to what is known, or speaks of one day or of the past."""


class Side(NamedTuple):
    """The words, values and verbs of one text, each with a letter for the part that it plays beside the other text."""

    tokens: tuple[Token, ...]
    parts: str

    def having(self, parts: str) -> list[Token]:
        return [token for token, part in zip(self.tokens, self.parts, strict=True) if part in parts]

    @property
    def own(self) -> list[Token]:
        return self.having(OWN_WORD + OWN_VALUE)

    @property
    def shape(self) -> str:
        """The parts in order, a run as one: "SLv" is a shared subject, a verb, and a value of its own."""
        return "".join(part for part, _ in groupby(self.parts.replace(WEAK, "")))


@lru_cache(maxsize=4096)
def reading_of(text: str) -> Reading:
    lower = text.lower()
    marks = {_turns()[phrase] for phrase in _pattern(tuple(_turns())).findall(lower)}
    steps = {step for phrase in _pattern(tuple(_steps())).findall(lower) for step in _steps()[phrase]}
    said = tokens_of(_pattern(tuple(_turns())).sub(" ", text))
    kinds = {token.kind for token in said if token.key not in turns.ACHIEVEMENTS}
    # The past, set against the present, tells of a change.
    hedges = not kinds.isdisjoint(_DOUBTS if "earlier" in kinds and kinds & {"now", "today"} else _HEDGES)
    tokens = tuple(piece for clause in clauses_of(said) for token in clause for piece in _pieces(token))
    marks |= {token.kind for token in tokens if token.kind not in (*CONTENT, LINK)}
    return Reading(tokens, frozenset(marks), frozenset(steps), hedges)


def side_of(ours: Reading, theirs: Reading) -> Side:
    left = Counter(_root(token) for token in theirs.tokens if token.kind in (*CONTENT, LINK))
    tokens = tuple(token for token in ours.tokens if token.kind in (*CONTENT, LINK))
    parts = ""
    for token in tokens:
        root = _root(token)
        if token.kind == LINK:
            parts += VERB
        elif left[root] > 0:
            parts += SHARED
            left[root] -= 1
        elif token.kind == VALUE:
            parts += OWN_VALUE
        else:
            parts += WEAK if token.key in word_set(words.WEAK_WORDS) else OWN_WORD
    return Side(tokens, parts)


def sides_off_the_scales(old: str, new: str) -> tuple[Side, Side]:
    """Both sides without the states that they oppose, so that what else differs can be seen."""
    earlier, later = reading_of(old), reading_of(new)
    scales = {scale for scale, _ in earlier.steps - later.steps} & {scale for scale, _ in later.steps - earlier.steps}
    if steps := frozenset(step for step in earlier.steps ^ later.steps if step[0] in scales):
        earlier, later = _without(old, steps), _without(new, steps)
    return side_of(earlier, later), side_of(later, earlier)


def _without(text: str, steps: frozenset[tuple[int, int]]) -> Reading:
    def kept(match: re.Match[str]) -> str:
        return match[0] if steps.isdisjoint(_steps().get(match[0].lower(), ())) else " "

    return reading_of(_pattern(tuple(_steps())).sub(kept, text))


def edits_of(old: str, new: str) -> str:
    """How the wording changes, fillers included: "=x=" keeps the start and the end, and "+" and "-" add and drop."""
    ours, theirs = (
        [stem(word) for word in _WRITTEN.findall(text.lower()) if word not in _ARTICLES] for text in (old, new)
    )
    return "".join(_EDITS[edit[0]] for edit in SequenceMatcher(None, ours, theirs).get_opcodes())


def size_of(tokens: Sequence[Token]) -> float:
    """In words. Chinese that the tables do not have comes a character at a time."""
    return sum(0.5 if len(token.key) == 1 and not token.key.isascii() else 1 for token in tokens)


def are_opposed(old: Reading, new: Reading) -> bool:
    """Whether the two stand at different steps of one scale, or one has a word that the other negates."""
    if {scale for scale, _ in old.steps - new.steps} & {scale for scale, _ in new.steps - old.steps}:
        return True
    ours, theirs = ({token.key for token in reading.tokens if token.kind == WORD} for reading in (old, new))
    pairs = ((ours - theirs, theirs - ours), (theirs - ours, ours - theirs))
    return any(prefix + key in other for own, other in pairs for key in own for prefix in turns.NEGATING)


def _root(token: Token) -> str:
    if token.is_amount:
        return token.key
    return stem(token.key)[:_ROOT] if token.key.isalpha() else token.key


def _pieces(token: Token) -> Iterator[Token]:
    """In "cursor-based" and "Font Awesome", either word may be the one that the other text has."""
    if token.kind == WORD and "-" in token.key and token.key not in word_set(words.ATTRIBUTES):
        yield from (token._replace(key=stem(piece)) for piece in token.key.split("-") if piece)
    elif token.sort == NAME:
        yield from (token._replace(key=piece) for piece in token.key.split())
    else:
        yield token


@cache
def _turns() -> dict[str, str]:
    return {phrase: turn for turn, table in turns.TURNS.items() for phrase in phrases(table)}


@cache
def _steps() -> dict[str, list[tuple[int, int]]]:
    found: dict[str, list[tuple[int, int]]] = {}
    for scale, line in enumerate(turns.SCALES.strip().splitlines()):
        for step, table in enumerate(line.split("|")):
            for phrase in phrases(table):
                found.setdefault(phrase, []).append((scale, step))
    return found


@cache
def _pattern(listed: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(listed, key=len, reverse=True)
    english, chinese = ("|".join(p for p in longest_first if p.isascii() == plain) for plain in (True, False))
    return re.compile(rf"(?<![\w-])(?:{english})(?![\w-])|{chinese}", re.ASCII | re.IGNORECASE)
