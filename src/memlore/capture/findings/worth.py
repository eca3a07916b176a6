"""Whether an account of a change is worth keeping, and whether the session has given it before."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memlore.capture.findings import turn_cues as cues
from memlore.capture.findings.finding import Finding
from memlore.capture.findings.prose import explains, weight
from memlore.capture.findings.sentences import cue, sentences_of
from memlore.text.words import content_words

# A reply with this many list items goes through the contents of a file.
_INVENTORY_ITEMS = 4
# In words of substance. An account longer than this is of more than a touch-up.
_TWEAK_WORDS = 25
# A touch-up stays within a few files.
_TWEAK_FILES = 3
# Commits of work that had been reported shared 0.44 to 0.7 of their words with the report.
_SAME_CHANGE = 0.4


def is_prose(files: Iterable[str]) -> bool:
    return all(cue(cues.PROSE_FILE).search(file) for file in files)


def is_side_work(files: Iterable[str]) -> bool:
    """Whether `files` are only tests and documents."""
    return all(cue(cues.PROSE_FILE).search(file) or cue(cues.TEST_FILE).search(file) for file in files)


def is_inventory(reply: str, files: Sequence[str]) -> bool:
    """Whether `reply` only recites what the tests or documents in `files` hold, which they say better themselves."""
    if not is_side_work(files):
        return False
    sentences = sentences_of(reply)
    listing = len({sentence.line for sentence in sentences if sentence.depth}) >= _INVENTORY_ITEMS
    reasoned = any(explains(sentence.text) for sentence in sentences if not sentence.depth)
    return (listing or is_prose(files)) and not reasoned


def is_tweak(what: str, files: Sequence[str]) -> bool:
    """Whether `what` is a small change of looks or wording, with no reason to remember."""
    small = len(files) <= _TWEAK_FILES and weight(what) <= _TWEAK_WORDS
    return small and bool(cue(cues.COSMETIC).search(what)) and not (explains(what) or cue(cues.FEATURE).search(what))


def is_retold(finding: Finding, told: Iterable[str]) -> bool:
    """Whether `finding` hands in a change that one of `told` reports, without being the first to say why."""
    words = content_words(finding.what)
    same = [text for text in told if len(words & content_words(text)) >= _SAME_CHANGE * len(words)]
    return bool(same) and (any(map(explains, same)) or not explains(finding.what))
