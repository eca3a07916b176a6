"""What a prompt is about: its opening, without the words that any prompt could have."""

import re
from typing import NamedTuple

from memlore.text.languages import function_words
from memlore.text.words import GENERIC_PROMPT_WORDS, content_words

# A prompt says what it wants first. What follows is mostly pasted, and has a word of almost any entry.
_OPENING = 600
# All addresses on one site begin alike, so only the last part of the path is kept.
_ADDRESS_START = r"\b[a-z][a-z+.-]{1,10}://[^\s/]*(?:/[^\s/]*(?=/[^\s/]))*"


class Subject(NamedTuple):
    """`words` tell what the `text` is about, and `filler` are its other words but for English stop words."""

    text: str
    words: frozenset[str]
    filler: frozenset[str]


def subject_of(prompt: str) -> Subject:
    """Return a prompt's subject. One that only runs a shell command, such as `!ls`, has none."""
    text = "" if prompt.startswith("!") else prompt[:_OPENING]
    text = re.sub(_ADDRESS_START, " ", text) if "://" in text else text
    words = content_words(text)
    filler = (words & GENERIC_PROMPT_WORDS) | function_words(words)
    return Subject(text, words - filler, filler)
