"""What a query asks for."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlore.text.dates import find_dates
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import is_unspaced, split_terms

# A pasted page is a valid query, but its opening says enough, and every term costs time.
_MAX_TERMS = 64
_MAX_CHARACTERS = 2000


class Query(NamedTuple):
    """`terms` are FTS5 phrases, each quoted so that no input is taken for syntax."""

    text: str
    terms: tuple[str, ...]
    dates: tuple[str, ...]

    @property
    def expression(self) -> str:
        """The FTS5 expression that matches any of the terms."""
        return " OR ".join(self.terms)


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
        if len(words) > 1 and chunk.isascii():
            (common if STOP_WORDS.issuperset(words) else telling).append(f'"{" ".join(words)}"')
    return Query(text, tuple(dict.fromkeys(telling or common))[:_MAX_TERMS], tuple(find_dates(text)))


def literal_pattern(query: Query) -> re.Pattern[str]:
    """Matches the query as it was typed, in any case, but not inside a longer word or name."""
    text = query.text
    before = r"(?<![A-Za-z0-9])" if text[0].isascii() and text[0].isalnum() else ""
    after = r"(?![A-Za-z0-9+#])" if text[-1].isascii() and text[-1].isalnum() else ""
    return re.compile(before + r"\s+".join(map(re.escape, text.split())) + after, re.IGNORECASE)
