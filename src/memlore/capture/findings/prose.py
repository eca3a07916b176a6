"""Which of an agent's sentences can be read without the conversation, and a digest of those."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from memlore.capture.findings import prose_cues as cues
from memlore.capture.findings import turn_cues
from memlore.capture.findings.sentences import Sentence, closed, cue, sentences_of
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

WHAT_LIMIT = 600
WHY_LIMIT = 300

# How many times its own length a digest reads in search of reasons.
_READ_AHEAD = 3
# As in "…, the tests pass, lint passes, and it is committed".
_STATUS_CLAUSES = 3


def trimmed(text: str) -> str:
    """`text` without "Perfect!" or "I've successfully" at its start, and without a status at its end."""
    rest = text = _without_status(text)
    while (opener := cue(cues.OPENER).match(rest)) and opener.end():
        rest = rest[opener.end() :]
    first = rest.partition(" ")[0]
    return rest[0].upper() + rest[1:] if rest != text and first.isalpha() and first.islower() else rest


def _without_status(text: str) -> str:
    """Chinese joins with a comma what English puts in two sentences: the change, and that the tests pass."""
    rest = text
    for _ in range(_STATUS_CLAUSES):
        start, _comma, clause = rest.rpartition("，")
        if not start or not cue(cues.STATUS).search(clause):
            break
        rest = start
    return rest if rest != text and cue(turn_cues.CHANGE).search(rest) and not text.endswith("？") else text


def lasts(sentence: Sentence) -> bool:
    """Whether `sentence` says something that is not only for the moment."""
    text = trimmed(sentence.text)
    if len(text) < 6 or cue(cues.PASSING_SECTION).search(sentence.section):
        return False
    return not any(cue(pattern).search(text) for pattern in (cues.NARRATION, cues.STATUS, cues.ADDRESS))


def leans(text: str) -> bool:
    """Whether `text` needs the sentence before it."""
    return bool(cue(cues.LEANING).match(text))


def is_concrete(text: str) -> bool:
    """Whether `text` names something that a reader can look up."""
    return bool(re.search(cues.CONCRETE, text))


def weight(text: str) -> int:
    """How much `text` says, in words of substance."""
    words = content_words(text)
    unspaced = sum(not word.isascii() for word in words)
    # Chinese comes as overlapping pairs, about two to a word.
    return len(words) - unspaced // 2


def explains(text: str) -> bool:
    """Whether `text` gives a cause, a reason or a constraint."""
    return bool(cue(cues.EXPLAINING).search(text))


def digest(sentences: Iterable[Sentence], limit: int = WHAT_LIMIT) -> str:
    """The lasting ones of `sentences` as one paragraph of whole sentences, as many as fit in `limit`.

    Where not all fit, half of the room is for the opening, and those that explain are next. Their order stays.
    """
    points: list[str] = []
    said: set[str] = set()
    for point in _points(sentences):
        if point in said:
            continue
        said.add(point)
        if points and leans(point) and len(points[-1]) + len(point) < limit // 2:
            points[-1] += " " + point
        else:
            points.append(point)
        if sum(map(len, points)) > _READ_AHEAD * limit:
            break
    if len(" ".join(points)) <= limit:
        return " ".join(points)
    return one_line(points[0], limit) if len(points[0]) > limit else " ".join(_foremost(points, limit))


def _foremost(points: Sequence[str], limit: int) -> list[str]:
    opening = sum(length <= limit // 2 for length in accumulate(len(point) + 1 for point in points[:-1])) or 1
    kept = set(range(opening))
    room = limit - len(" ".join(points[:opening]))
    reasons = [at for at, point in enumerate(points) if explains(point) and not leans(point)]
    for at in (*reasons, *range(len(points))):
        if at in kept:
            continue
        if len(points[at]) < room:
            kept.add(at)
            room -= len(points[at]) + 1
        elif at not in reasons:
            break
    return [points[at] for at in sorted(kept) if not at or at - 1 in kept or not leans(points[at])]


def _points(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The lasting ones of `sentences`, each with what announced it."""
    pending: list[str] = []
    last: Sentence | None = None
    broken = True
    muted = labelled = False
    for sentence in sentences:
        text = trimmed(sentence.text)
        if last and last.announces and sentence.depth <= last.depth:
            pending, broken = [], True
        if not last or sentence.line != last.line:
            # A label such as "Verification:" speaks for its whole paragraph.
            labelled = bool(cue(cues.PASSING_LABEL).match(text))
        if not sentence.depth:
            muted = sentence.announces and _announces_nothing(text)
        pending += _subject(sentence) if not last or sentence.section != last.section else []
        last = sentence
        if muted or labelled or not lasts(sentence) or (broken and leans(text)) or cue(cues.BARE_FILE).match(text):
            broken = True
            continue
        broken = False
        if sentence.announces:
            pending.append(text)
            continue
        yield " ".join([*pending[-2:], closed(text)])
        pending = []


def _announces_nothing(text: str) -> bool:
    return bool(cue(cues.ASIDE).match(text) or cue(cues.PASSING_SECTION).search(text[-40:].rstrip(":：")))


def outline(markdown: str, limit: int = WHAT_LIMIT) -> str:
    """A digest of `markdown` that covers its main points before their details."""
    sentences = sentences_of(markdown)
    if sum(len(sentence.text) for sentence in sentences) <= 2 * WHAT_LIMIT:
        return digest(sentences, limit)
    main = []
    announced = False
    for sentence in sentences:
        if sentence.depth < 2:
            announced = sentence.announces
        if sentence.depth < 2 or announced or is_concrete(sentence.text) or explains(sentence.text):
            main.append(sentence)
    return digest(main, limit)


def _subject(sentence: Sentence) -> list[str]:
    """The heading above `sentence`, where it names the file or function that the sentence is about."""
    return [sentence.section + ":"] if is_concrete(sentence.section) else []
