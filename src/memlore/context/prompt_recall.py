"""Find the few entries that clearly bear on a prompt. For most prompts there are none."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Container

from memlore.context.budget import Line
from memlore.context.tool_recall import may_be_given
from memlore.entry import CAPTURED_ROLES, CONVERSATIONS, DAILY, DOCUMENTS
from memlore.errors import Warn
from memlore.index import queries
from memlore.index.catalog import NUMBER_MASK
from memlore.index.hook_access import is_still_there, read_for_hook
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.sync import view_of
from memlore.search.evidence import HOOK_BUDGET, match_terms
from memlore.search.query import parse_query
from memlore.store.project import Store
from memlore.text.excerpts import gist
from memlore.text.words import GENERIC_PROMPT_WORDS, overlap

# The share of a prompt's words, weighted by rarity, that an entry must have. Conversations, daily summaries and
# imported documents ("said") need more than what was saved.
_SAVED_SHARE = 0.34
_SAID_SHARE = 0.45
# The least number of matching words. A long message has two words of almost any prompt by chance.
_SAVED_TERMS = 2
_SAID_TERMS = 3
# Captured text must also match as much as this many of the store's rarest words, which "run the tests" does not.
_LEAST_RARITY = 1.4
# One word is enough for what someone wrote down, if it is half of what the prompt says.
_ONE_WORD_SHARE = 0.5
# A long prompt counts as if it had this many words, or no entry could have a fair share of them.
_COUNTED_TERMS = 20
_SEARCHED_LENGTH = 600
_CANDIDATES = 30
_NEAR_COPY = 0.7
_EXCERPT_LENGTH = 320
_MOST_ENTRIES = 3


def related(store: Store, prompt: str, session: str, injected: Container[str], warn: Warn) -> list[Line]:
    """Return the entries that clearly match `prompt`, except those that are `injected` or come from this session."""
    # By words alone: the default model's cosines hardly tell a related text from an unrelated one.
    phrases = [
        term for term in parse_query(prompt[:_SEARCHED_LENGTH]).terms if term.strip('"') not in GENERIC_PROMPT_WORDS
    ]
    if not phrases or prompt.startswith("!"):
        return []
    scope = Scope(view_of(store.root))
    chosen: list[Row] = []
    for row in read_for_hook(store, warn, lambda connection: _clear_matches(connection, scope, phrases)):
        if (
            len(chosen) < _MOST_ENTRIES
            and row.id not in injected
            and row.session != session
            and _is_distinct(chosen, row)
        ):
            chosen += [row] if is_still_there(row) else []
    return [Line(row.id, "", _wording(store, row)) for row in chosen]


def _clear_matches(connection: sqlite3.Connection, scope: Scope, phrases: list[str]) -> list[Row]:
    """Return the rows that pass the thresholds above, the clearest match first."""
    postings = Postings(connection, scope)
    keywords = match_terms(postings, phrases, HOOK_BUDGET)
    # A word that memory lacks counts like its rarest, or a small store could never answer.
    weights = [min(term.weight, postings.rarity(1)) for term in keywords.terms]
    whole = sum(heapq.nlargest(_COUNTED_TERMS, weights))
    counts = Counter(posting & NUMBER_MASK for term in keywords.terms for posting in term.matches)
    best = heapq.nlargest(_CANDIDATES, keywords.covered, keywords.covered.__getitem__)
    found = []
    for row in queries.rows_by_number(connection, scope, best):
        covered, count = keywords.covered[row.number], counts[row.number]
        said = row.role in (CONVERSATIONS, DAILY, DOCUMENTS)
        share, terms = (_SAID_SHARE, _SAID_TERMS) if said else (_SAVED_SHARE, _SAVED_TERMS)
        if row.role in CAPTURED_ROLES:
            clear = count >= terms and covered >= _LEAST_RARITY * postings.rarity(1)
        else:
            clear = count >= terms or covered >= _ONE_WORD_SHARE * whole
        if clear and covered >= share * whole and row.kind != "action" and may_be_given(row):
            found.append((covered / whole - share, keywords.scores[row.number], row))
    return [row for *_, row in sorted(found, reverse=True)]


def _is_distinct(chosen: list[Row], row: Row) -> bool:
    """Whether `row` is from another session than the `chosen` rows, and no near copy of one."""
    return not any(
        row.id == other.id
        or (row.session and row.session == other.session)
        or overlap(gist(row.text), gist(other.text)) >= _NEAR_COPY
        for other in chosen
    )


def _wording(store: Store, row: Row) -> str:
    place = f"session {row.session}" if row.session else store.label(row.path)
    about = ", ".join(filter(None, [f"{row.kind} by {row.origin}", row.date, place, f"id {row.id}"]))
    return f"{gist(row.text, _EXCERPT_LENGTH)} ({about})"
