"""The few memories that a prompt clearly calls for. Silence is the usual answer."""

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
from memlore.index.hook_access import is_still_there, read_quickly
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.sync import view_of
from memlore.search.evidence import HOOK_BUDGET, match_terms
from memlore.search.query import parse_query
from memlore.store.project import Store
from memlore.text.excerpts import gist
from memlore.text.words import CHORE_WORDS, overlap

# The share of a prompt's words, weighted by rarity, that an entry must have. What was said in passing needs more.
_KEPT_SHARE = 0.34
_SAID_SHARE = 0.45
# Chance gives a long message two words of almost any prompt.
_KEPT_TERMS = 2
_SAID_TERMS = 3
# Captured text must also match as much as this many of the store's rarest words, which "run the tests" does not.
_LEAST_RARITY = 1.4
# One word is enough for what someone wrote down, if it is half of what the prompt says.
_ONE_WORD_SHARE = 0.5
# A long prompt counts as if it had this many words, or no entry could have a fair share of them.
_COUNTED_TERMS = 20
_OPENING = 600
_CANDIDATES = 30
_NEAR_COPY = 0.7
_LENGTH = 320
_MOST = 3


def related(store: Store, prompt: str, session: str, given: Container[str], warn: Warn) -> list[Line]:
    """By words alone: the default model's cosines hardly tell a related text from an unrelated one."""
    phrases = [term for term in parse_query(prompt[:_OPENING]).terms if term.strip('"') not in CHORE_WORDS]
    if not phrases or prompt.startswith("!"):
        return []
    scope = Scope(view_of(store.root))
    chosen: list[Row] = []
    for row in read_quickly(store, warn, lambda connection: _clear_matches(connection, scope, phrases)):
        if len(chosen) < _MOST and row.id not in given and row.session != session and _adds_to(chosen, row):
            chosen += [row] if is_still_there(row) else []
    return [Line(row.id, "", _wording(store, row)) for row in chosen]


def _clear_matches(connection: sqlite3.Connection, scope: Scope, phrases: list[str]) -> list[Row]:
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
        share, terms = (_SAID_SHARE, _SAID_TERMS) if said else (_KEPT_SHARE, _KEPT_TERMS)
        if row.role in CAPTURED_ROLES:
            clear = count >= terms and covered >= _LEAST_RARITY * postings.rarity(1)
        else:
            clear = count >= terms or covered >= _ONE_WORD_SHARE * whole
        if clear and covered >= share * whole and row.kind != "action" and may_be_given(row):
            found.append((covered / whole - share, keywords.scores[row.number], row))
    return [row for *_, row in sorted(found, reverse=True)]


def _adds_to(chosen: list[Row], row: Row) -> bool:
    """One pointer to a session is enough."""
    return not any(
        row.id == other.id
        or (row.session and row.session == other.session)
        or overlap(gist(row.text), gist(other.text)) >= _NEAR_COPY
        for other in chosen
    )


def _wording(store: Store, row: Row) -> str:
    place = f"session {row.session}" if row.session else store.label(row.path)
    about = ", ".join(filter(None, [f"{row.kind} by {row.origin}", row.date, place, f"id {row.id}"]))
    return f"{gist(row.text, _LENGTH)} ({about})"
