"""Find the few entries that clearly bear on a prompt: saved ones, lessons and conclusions. Mostly there are none.

A conclusion is an agent's last message in a turn. The thresholds were chosen with `benchmarks/injection.py`.
"""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from memlore.capture.event_filter import DOCUMENT_SUFFIXES
from memlore.context.budget import Line
from memlore.context.prompt_subject import Subject
from memlore.context.tool_recall import may_be_given
from memlore.embeddings.client import expect_if_ready, nearest_if_ready
from memlore.embeddings.space import Similarities
from memlore.entry import CAPTURED_ROLES, CONVERSATIONS, DAILY, LESSONS
from memlore.errors import Warn
from memlore.hosts.memory_folder import MemoryFolder
from memlore.index import queries
from memlore.index.catalog import CURATED_BIT, file_of, space_of
from memlore.index.hook_access import is_still_there, read_for_hook
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.sync import view_of
from memlore.search.evidence import HOOK_BUDGET, match_terms
from memlore.search.query import parse_query
from memlore.store.host_memory import host_folders
from memlore.store.project import Store
from memlore.text.excerpts import gist, one_line
from memlore.text.words import overlap

# The share of a prompt's words, weighted by rarity, that a saved entry or a captured one must have.
_SAVED_SHARE, _CAPTURED_SHARE = 0.34, 0.45
# One word is enough for what someone wrote down, if it is half of what the prompt says.
_ONE_WORD_SHARE = 0.5
# Captured text must match as much as this many of the store's rarest words, which "run the tests" does not.
_LEAST_RARITY = 1.4
# A long prompt can share this much with a text that still has only a small share of its words.
_AMPLE_RARITY = 7.0
# A word that more of the sessions have belongs to the project's daily work, such as "README" or "release". An old
# conclusion that shares only such words reports on the same chore, and says nothing about today's.
_DAILY_WORK_SHARE = 0.3
_FEW_FILES = 3
# A conclusion must have this many of the prompt's words.
_ANSWER_TERMS = 3
# Among fewer files, any word is rare.
_ENOUGH_FILES = 20
# In standard deviations above the store's mean cosine: where meaning bears out a match by words, where it makes up for
# half of the words, and where it needs none.
_AGREES, _CLOSE, _SAME = 2.5, 3.5, 4.5
# A small store's cosines say too little about chance. There, on a scale from unrelated text (0) to the same text (1),
# the usual mean and spread stand in.
_SMALL_STORE, _USUAL_MEAN, _USUAL_SPREAD = 100, 0.22, 0.05
_LEAST_SPREAD = 0.02
# A warm worker answers in a fifth of this.
_WORKER_SECONDS = 0.3
# A long prompt counts as if it had this many words, or no entry could have a fair share of them.
_COUNTED_TERMS = 20
_CANDIDATES, _NEAREST = 100, 10
_NEAR_COPY = 0.7
_EXCERPT_LENGTH, _REQUEST_LENGTH = 480, 100
_MOST_ENTRIES = 3


class _Match(NamedTuple):
    """How a row matches a prompt. `meaning` is None without a worker, and for a text that has no vector."""

    row: Row
    terms: int
    share: float
    rarity: float
    specific_terms: int
    """For a lesson or a conclusion, how many of the terms are in the row's own text, and in few sessions."""
    is_large_store: bool
    meaning: float | None


def related(
    store: Store, subject: Subject, session: str, host: str, injected: Container[str], warn: Warn, *, conclusions: bool
) -> list[Line]:
    """Return the entries that clearly match a prompt, except those that are `injected` or come from this session.

    With `conclusions`, the best conclusion is returned where no saved entry or lesson matches.
    """
    phrases = [
        term for term in parse_query(subject.text).terms if not subject.filler.issuperset(term.strip('"*').split())
    ]
    if not subject.words or not phrases:
        return []
    if len(subject.words) > 1:
        expect_if_ready(store.home, space_of(store), subject.text)

    def find(connection: sqlite3.Connection) -> list[Row]:
        matches = sorted(
            filter(_is_clear, _matches(store, connection, subject, phrases, host)), key=_rank, reverse=True
        )
        rows = [match.row for match in matches if match.row.session != session]
        # A saved entry or a lesson says it better than a conclusion, also one that the session has had already.
        distilled = [row for row in rows if row.role != CONVERSATIONS]
        if distilled or not conclusions:
            return distilled
        return list(islice((row for row in rows if not _reports_on_documents(connection, row)), 1))

    chosen: list[Row] = []
    for row in read_for_hook(store, warn, find):
        if len(chosen) < _MOST_ENTRIES and row.id not in injected and _is_distinct(chosen, row) and is_still_there(row):
            chosen.append(row)
    return [Line(row.id, "", _wording(store, row)) for row in chosen]


def _matches(
    store: Store, connection: sqlite3.Connection, subject: Subject, phrases: Sequence[str], host: str
) -> list[_Match]:
    scope = Scope(view_of(store.root))
    postings = Postings(connection, scope, scored=False)
    keywords, rarest = match_terms(postings, phrases, HOOK_BUDGET), postings.rarity(1)
    best = heapq.nlargest(_CANDIDATES, keywords.covered, keywords.covered.__getitem__)
    host_memory = host_folders(store)
    rows = {
        row.number: row
        for row in queries.rows_by_number(connection, scope, best)
        if _is_statement(row, host, host_memory)
    }

    meanings: dict[int, float] = {}
    keys = [row.key for row in rows.values()]
    if len(subject.words) > 1 and (
        vectors := nearest_if_ready(store.home, space_of(store), subject.text, _NEAREST, keys, _WORKER_SECONDS)
    ):
        meanings = _deviations(vectors)
        nearest = queries.rows_by_key(connection, scope, meanings.keys() - keys)
        rows |= {row.number: row for row in nearest if _is_statement(row, host, host_memory)}

    most_files = max(_FEW_FILES, _DAILY_WORK_SHARE * len(postings.file_sizes))
    counts = Counter(number for term in keywords.terms for number in term.numbers)
    # Only lessons and conclusions are asked for specific terms, so only their terms are looked up again.
    asked = {
        number
        for number, row in rows.items()
        if row.role == LESSONS or (row.role == CONVERSATIONS and counts[number] >= _ANSWER_TERMS)
    }
    specific = [
        f"body: {term.phrase}"
        for term in keywords.terms
        if term.phrase in phrases and " " not in term.phrase and asked & term.numbers
        if 0 < len({file_of(posting) for posting in term.matches if posting < CURATED_BIT}) <= most_files
    ]
    own = Counter(number for term in postings.terms(specific, HOOK_BUDGET) for number in term.numbers)
    # A word that memory lacks counts like its rarest, or a small store could never answer.
    whole = sum(heapq.nlargest(_COUNTED_TERMS, (min(term.weight, rarest) for term in keywords.terms)))
    covered = {number: keywords.covered.get(number, 0.0) for number in rows}
    return [
        _Match(
            row, counts[number], covered[number] / whole, covered[number] / rarest, own[number],
            len(postings.file_sizes) >= _ENOUGH_FILES, meanings.get(row.key),
        )
        for number, row in rows.items()
    ]  # fmt: skip


def _deviations(vectors: Similarities) -> dict[int, float]:
    """Return each cosine in standard deviations above what chance gives."""
    mean, spread = vectors.mean, max(vectors.spread, _LEAST_SPREAD)
    if vectors.count < _SMALL_STORE:
        scale = 1 - vectors.unrelated
        mean, spread = vectors.unrelated + _USUAL_MEAN * scale, _USUAL_SPREAD * scale
    return {key: (cosine - mean) / spread for key, cosine in vectors.cosines.items()}


def _is_statement(row: Row, host: str, host_memory: Sequence[MemoryFolder]) -> bool:
    """Whether a row can stand by itself. A request, talk about work in progress and a closing question cannot."""
    if row.role == CONVERSATIONS:
        return bool(row.closing) and not row.is_undone and bool(_statements(row.text))
    return row.role != DAILY and may_be_given(row, host, host_memory)


def _is_clear(match: _Match) -> bool:
    row, terms, share, rarity, specific_terms, is_large_store, meaning = match
    # A lesson is one sentence, so it never has much of a long prompt. With one specific word, most did not help.
    if row.role == LESSONS and is_large_store and specific_terms > 1:
        return True
    if row.role not in CAPTURED_ROLES:
        by_words = share >= _SAVED_SHARE and (terms > 1 or share >= _ONE_WORD_SHARE)
        return by_words or (meaning or 0.0) >= _CLOSE
    is_close = meaning is not None and meaning >= _CLOSE
    if row.role == CONVERSATIONS and (terms < _ANSWER_TERMS or specific_terms < (1 if is_close else 2)):
        return False
    if terms < 2 or (meaning is not None and meaning < _AGREES):
        return False
    has_share = share >= (_CAPTURED_SHARE / 2 if is_close else _CAPTURED_SHARE) or rarity >= _AMPLE_RARITY
    return (has_share and rarity >= _LEAST_RARITY) or (meaning or 0.0) >= _SAME


def _reports_on_documents(connection: sqlite3.Connection, row: Row) -> bool:
    """Whether `row` concludes a turn that changed only documents. They say it themselves, and are more current."""
    from memlore.capture.conversation import parse_edit

    files = [file for action in queries.actions_of_turn(connection, row) for file in parse_edit(action)]
    return bool(files) and all(file.lower().endswith(DOCUMENT_SUFFIXES) for file in files)


def _rank(match: _Match) -> float:
    return match.share + (match.meaning or 0.0) / _SAME


def _is_distinct(chosen: list[Row], row: Row) -> bool:
    return not any(row.id == other.id or overlap(gist(row.text), gist(other.text)) >= _NEAR_COPY for other in chosen)


def _statements(text: str) -> str:
    """Return `text` without the lines that ask something or that hold no word, such as a table's rule."""
    lines = (line.strip() for line in text.split("\n"))
    return "\n".join(
        line for line in lines if any(map(str.isalnum, line)) and not line.rstrip("*").endswith(("?", "？"))
    )


def _wording(store: Store, row: Row) -> str:
    if row.role != CONVERSATIONS:
        about = ", ".join(filter(None, [row.kind, row.date, store.label(row.path), f"id {row.id}"]))
        return f"{gist(row.text, _EXCERPT_LENGTH)} ({about})"
    # A later piece's trail also has the message's own opening.
    request = one_line(row.trail.rpartition(" / ")[0] if row.piece else row.trail, _REQUEST_LENGTH)
    source = f"an agent's answer to “{request}”" if request else "an agent's answer"
    about = ", ".join(filter(None, [source, row.date, f"id {row.id}"]))
    return f"{one_line(_statements(row.text), _EXCERPT_LENGTH)} ({about})"
