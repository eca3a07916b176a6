"""What a search asks for: the query's words and literals, and the caller's filters."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from memlore.entry import KINDS, READ_ONLY_ROLES
from memlore.errors import UsageError
from memlore.index.queries import Scope
from memlore.index.sync import view_of
from memlore.layouts.roles import role_named
from memlore.store.project import Store
from memlore.text.dates import day_named, find_date, two_readings
from memlore.text.words import STOP_WORDS, is_unspaced, split_terms

# A pasted page is a valid query, but its opening says enough, and every term costs time.
_MAX_TERMS = 64
_MAX_CHARACTERS = 2000
# What a literal match is worth when only its upper and lower case differs.
_OTHER_CASE = 0.9

# More than any store holds, and still a number that SQLite takes.
_NO_LIMIT = 10**9


class Query(NamedTuple):
    """`terms` are FTS5 phrases, each quoted so that no input is taken for syntax. `words` are all its words."""

    text: str
    terms: tuple[str, ...]
    words: tuple[str, ...]


def parse_query(text: str) -> Query:
    """Split a query into terms. Stop words are dropped unless there is nothing else."""
    text = text.strip()[:_MAX_CHARACTERS]
    significant: list[str] = []
    common: list[str] = []
    for chunk in text.split():
        words, extras = split_terms(chunk)
        for word in words:
            # One Chinese character is found as the start of a pair.
            term = f'"{word}"*' if len(word) == 1 and is_unspaced(word) else f'"{word}"'
            (common if word in STOP_WORDS else significant).append(term)
        significant += [f'"{word}"' for word in extras if not is_unspaced(word[0])]
        # The parts of `a/b.py` or `2026-03-31` count for more side by side.
        if len(words) > 1 and chunk.isascii() and not chunk.rstrip("?.,").endswith("'s"):
            (common if STOP_WORDS.issuperset(words) else significant).append(f'"{" ".join(words)}"')
    return Query(text, tuple(dict.fromkeys(significant or common))[:_MAX_TERMS], tuple(split_terms(text)[0]))


def scope_for(
    store: Store,
    *,
    role: str | None = None,
    kind: str | Sequence[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    as_of: str | date | None = None,
) -> Scope:
    """Check a caller's filters, and return them as a scope."""
    kinds = tuple(_kind(name) for name in ([kind] if isinstance(kind, str) else kind or ()))
    return Scope(view_of(store.root), kinds, _roles(store, role), _day(since), _day(until), as_of=_day(as_of))


def check_limit(limit: int) -> int:
    """Return `limit` as SQLite can take it, or raise if it is no whole number from 1."""
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise UsageError(f"The limit must be a whole number from 1, not {limit!r}.")
    return min(limit, _NO_LIMIT)


class LiteralMatcher:
    """Finds the query as it was typed, but not inside a longer word or name."""

    def __init__(self, query: Query) -> None:
        self._typed = query.text
        # The longest is the likeliest to be absent.
        self._chunks = sorted(query.text.casefold().split(), key=len, reverse=True)

    def in_text(self, text: str) -> float:
        """Return 1 if `text` holds the query exactly, less if it does in another case, and otherwise 0."""
        typed, folded = self._typed, text.casefold()
        for chunk in self._chunks:
            if chunk not in folded:
                return 0.0
        before = r"(?<![A-Za-z0-9])" if typed[0].isascii() and typed[0].isalnum() else ""
        after = r"(?![A-Za-z0-9+#])" if typed[-1].isascii() and typed[-1].isalnum() else ""
        if not re.search(before + r"\s+".join(map(re.escape, typed.split())) + after, text, re.IGNORECASE):
            return 0.0
        return 1.0 if typed in text else _OTHER_CASE


def _kind(name: str) -> str:
    for kind in (name.casefold(), name.casefold().removesuffix("s")):
        if kind in KINDS:
            return kind
    raise UsageError(f"There is no kind {name!r}. The kinds are {', '.join(KINDS)}.")


def _roles(store: Store, name: str | None) -> tuple[str, ...]:
    if name is None:
        return ()
    role = role_named(name, (*store.layout, *READ_ONLY_ROLES))
    place = store.layout.get(role)
    if place is None or place.heading:
        return (role,)
    # A file's role takes in the roles of its sections.
    return tuple(other for other, sharing in store.layout.items() if sharing.path == place.path)


def _day(value: str | date | None) -> str | None:
    if value is None:
        return None
    value = value.isoformat() if isinstance(value, date) else value
    if day := day_named(value) or find_date(value):
        return day
    if readings := two_readings(value):
        raise UsageError(f"{readings}. Give the one that you mean.")
    raise UsageError(f"{value!r} is not a date. Give one such as 2026-03-02, yesterday, 7d or 2w.")
