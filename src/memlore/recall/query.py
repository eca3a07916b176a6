"""What a query asks for."""

import re
from typing import NamedTuple

from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import is_unspaced, split_terms

# A pasted page is a valid query, but its opening says enough, and every term costs time.
_MAX_TERMS = 64
_MAX_CHARACTERS = 2000
_OTHER_CASE = 0.9


class Query(NamedTuple):
    """`terms` are FTS5 phrases, each quoted so that no input is taken for syntax. `words` are all its words."""

    text: str
    terms: tuple[str, ...]
    words: tuple[str, ...]


def parse_query(text: str) -> Query:
    """Split a query into terms. Stop words are dropped unless there is nothing else."""
    text = text.strip()[:_MAX_CHARACTERS]
    telling: list[str] = []
    common: list[str] = []
    for chunk in text.split():
        words, extras = split_terms(chunk)
        for word in words:
            # One Chinese character is found as the start of a pair.
            term = f'"{word}"*' if len(word) == 1 and is_unspaced(word) else f'"{word}"'
            (common if word in STOP_WORDS else telling).append(term)
        telling += [f'"{word}"' for word in extras if not is_unspaced(word[0])]
        # The parts of `a/b.py` or `2026-03-31` count for more side by side.
        if len(words) > 1 and chunk.isascii() and not chunk.rstrip("?.,").endswith("'s"):
            (common if STOP_WORDS.issuperset(words) else telling).append(f'"{" ".join(words)}"')
    return Query(text, tuple(dict.fromkeys(telling or common))[:_MAX_TERMS], tuple(split_terms(text)[0]))


class Literal:
    """Finds the query as it was typed, but not inside a longer word or name."""

    def __init__(self, query: Query) -> None:
        self._typed = query.text
        self._chunks = query.text.casefold().split()

    def in_text(self, text: str) -> float:
        """1 for the very same letters, less in another case, and otherwise 0."""
        typed, folded = self._typed, text.casefold()
        if not all(chunk in folded for chunk in self._chunks):
            return 0.0
        before = r"(?<![A-Za-z0-9])" if typed[0].isascii() and typed[0].isalnum() else ""
        after = r"(?![A-Za-z0-9+#])" if typed[-1].isascii() and typed[-1].isalnum() else ""
        if not re.search(before + r"\s+".join(map(re.escape, typed.split())) + after, text, re.IGNORECASE):
            return 0.0
        return 1.0 if typed in text else _OTHER_CASE
