"""Replaced facts and retired lessons in a search: which texts state one, what took its place, and what held when."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from memlore.entry import ARCHIVE, CAPTURED_ROLES, LESSONS, statement_of
from memlore.errors import StorageError
from memlore.index.queries import Row, Scope, replaced_rows, rows_by_id, rows_replaced_after
from memlore.markdown.markup import unescape
from memlore.search.evidence import Keywords
from memlore.search.ids import replacement_chain
from memlore.search.query import Query
from memlore.search.unindexed import rows_matching
from memlore.store.lessons import Lesson, parse_lessons
from memlore.text.dates import day_of
from memlore.text.document import Document, read_document
from memlore.text.excerpts import one_line
from memlore.text.fact_changes import repeats
from memlore.text.package_label import package_in, without_package
from memlore.text.words import bare, content_words

# Every search compares its query with these, so only the latest replacements are looked for.
_LATEST_REPLACED = 200
_QUOTED_CHARACTERS = 120
# A text is read closely when it has this share of a fact's words: its subject and value, if not its verb.
_LIKELY_SHARE = 0.6

# Enough of a word to pass over most texts before they are stemmed.
_START = 3
# This many letters tell a quote within its session. Its end may lie in the message's next piece.
_QUOTE_START = 60


class ReplacedFacts:
    """Finds replaced facts in texts. Each fact is its old text, the day it was replaced, and the current text or ""."""

    def __init__(self, replaced: Sequence[tuple[str, str, str]]) -> None:
        self._replaced = [(old, day, current) for old, day, current in replaced if old != current]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        """Each fact under the words that its change took away, or under all its words if it took none."""
        positions = defaultdict(list)
        for position, (old, _, current) in enumerate(self._replaced):
            for word in content_words(old) - content_words(current) or content_words(old):
                positions[word].append(position)
        return dict(positions)

    def reason(self, text: str, date: str | None) -> str | None:
        """Return a note such as "replaced on DAY by: ..." if `text`, written on `date`, states a replaced fact."""
        if not self._replaced:
            return None
        words = content_words(text)
        for position in sorted({position for word in words for position in self._by_word.get(word, ())}):
            old, day, current = self._replaced[position]
            wanted = content_words(without_package(old))
            if (date or "") > day or len(wanted & words) < _LIKELY_SHARE * len(wanted):
                continue
            if package_in(text) in ("", package_in(old)) and repeats(*map(without_package, (text, old, current))):
                return _replaced_note(day, current)
        return None


def read_replaced_facts(connection: sqlite3.Connection, view: str, texts: Sequence[str]) -> ReplacedFacts:
    """Return the replaced facts that a checkout sees, as far as one of `texts` may state them."""
    rows = [row for row in replaced_rows(connection, view, -1) if not row.piece] if texts else []
    if not rows:
        return ReplacedFacts([])
    words = frozenset[str]().union(*map(content_words, texts))
    wanted = ((row.number, content_words(_statement(row))) for row in rows)
    likely = {number for number, own in wanted if len(own & words) >= _LIKELY_SHARE * len(own)}
    if not likely:
        return ReplacedFacts([])
    noted = _provenance_of(rows)
    scope = Scope(view)
    successor_of = _successor_finder(connection, scope, noted)

    def current(identity: str) -> str:
        return _statement(successor) if (successor := successor_of(identity)) else ""

    def holds_again(pairs: Mapping[str, str]) -> bool:
        return bool(pairs.get("was") and rows_by_id(connection, scope, pairs["was"]))

    return ReplacedFacts(
        [
            (_statement(row), row.until or "", current(pairs.get("by", "")))
            for row, pairs in zip(rows, noted, strict=True)
            if row.number in likely and not holds_again(pairs)
        ]
    )


def outdated_rows(connection: sqlite3.Connection, view: str, rows: Sequence[Row]) -> dict[int, str]:
    """Return by number why rows no longer hold: they state a replaced fact, or a retired lesson rested on them."""
    said = [row for row in rows if row.role in (*CAPTURED_ROLES, ARCHIVE)]
    replaced = read_replaced_facts(connection, view, [row.text for row in said])
    reasons = {row.number: reason for row in said if (reason := replaced.reason(row.text, row.date))}
    return _quoted_by_retired_lessons(connection, view, said) | reasons


def with_successors(
    connection: sqlite3.Connection, scope: Scope, query: Query, keywords: Keywords
) -> tuple[list[Row], Keywords]:
    """Return the facts whose earlier versions match the query, and `keywords` with those scores passed on to them."""
    replaced = _latest_replaced(connection, scope.view)
    starts = {word[:_START] for word in query.words}
    likely = [row for row in replaced if any(start in row.text.casefold() for start in starts)]
    weights = {term.phrase: term.weight for term in keywords.terms}
    matched: dict[int, float] = defaultdict(float)
    for phrase, numbers in rows_matching(likely, list(weights)).items() if likely else ():
        for number in numbers:
            matched[number] += weights[phrase]
    if not matched:
        return [], keywords
    noted = _provenance_of(replaced)
    successor_of = _successor_finder(connection, scope, noted)
    successors, scores, covered = [], dict(keywords.scores), dict(keywords.covered)
    for row, pairs in zip(replaced, noted, strict=True):
        weight = matched.get(row.number, 0.0)
        if weight and (successor := successor_of(pairs.get("by", ""))) and weight > covered.get(successor.number, 0.0):
            successors.append(successor)
            scores[successor.number], covered[successor.number] = max(scores.get(successor.number, 0.0), weight), weight
    return successors, keywords._replace(scores=scores, covered=covered, highest=max(scores.values(), default=1.0))


def later_versions(connection: sqlite3.Connection, scope: Scope, day: str, rows: Sequence[Row]) -> set[int]:
    """Return the numbers of those `rows` that were made by an update after `day`."""
    replaced = rows_replaced_after(connection, scope.view, day)
    # An archive is in the order of its changes, and a decision that is superseded in its place has no later one.
    replaced.sort(key=lambda row: (row.until, row.role != ARCHIVE, row.position))
    made: set[str] = set()
    is_later: dict[tuple[str, str | None], bool] = {}
    for row, noted in zip(replaced, _provenance_of(replaced), strict=True):
        is_later.setdefault((row.id, row.until), noted.get("was") in made)
        if noted.get("updated") and noted.get("by"):
            made.add(noted["by"])
    return {row.number for row in rows if is_later.get((row.id, row.until), row.id in made)}


def _quoted_by_retired_lessons(connection: sqlite3.Connection, view: str, rows: Sequence[Row]) -> dict[int, str]:
    """Return a note for each row that a retired lesson quotes, unless a current one quotes it too."""
    of_sessions: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.session:
            of_sessions[row.session].append(row)
    if not of_sessions:
        return {}
    letters = cache(bare)

    def quoted(lesson: Lesson) -> Iterator[int]:
        for quote in lesson.quotes:
            for row in of_sessions.get(quote.session, ()):
                if row.date == day_of(quote.time) and letters(quote.text)[:_QUOTE_START] in letters(row.text):
                    yield row.number

    documents = [_document(path) for path in _lesson_files(connection, view)]
    # Most retired lessons were only reworded, and parsing them all would take a quarter of a search's time.
    if not any(next(quoted(lesson), None) for document in documents for lesson in _withdrawn(document)):
        return {}
    lessons = [lesson for document in documents for lesson in parse_lessons(document)]
    noted = {lesson.id: dict(lesson.retirement) for lesson in lessons if lesson.retirement}
    current = {lesson.id: lesson for lesson in lessons if not lesson.retirement}
    replaced_by = {identity: pairs.get("by", "") for identity, pairs in noted.items()}
    reasons: dict[int, str] = {}
    for lesson in lessons:
        if lesson.id not in current and "reworded" not in (pairs := noted[lesson.id]):
            chain = replacement_chain(pairs.get("by", ""), replaced_by)
            successor = next((current[each].text for each in chain if each in current), "")
            day = pairs.get("replaced", "")
            reason = _replaced_note(day, successor) if successor else f"its lesson was retired on {day}"
            reasons.update(dict.fromkeys(quoted(lesson), reason))
    holding = {number for lesson in current.values() for number in quoted(lesson)} if reasons else set()
    return {number: reason for number, reason in reasons.items() if number not in holding}


def _withdrawn(document: Document) -> list[Lesson]:
    """The lessons of a file that were retired for more than their wording."""
    lines = [number for number, line in enumerate(document.lines) if " replaced=" in line and " reworded=" not in line]
    return parse_lessons(document, lines) if lines else []


def _lesson_files(connection: sqlite3.Connection, view: str) -> list[Path]:
    """The files of current and retired lessons, or none while no lesson is retired."""
    found = connection.execute("SELECT path FROM files WHERE role = ? AND view IN ('', ?)", (LESSONS, view))
    paths = [Path(os.fsdecode(path)) for (path,) in found]
    return paths if any(path.parent.name == ARCHIVE for path in paths) else []


def _replaced_note(day: str, current: str) -> str:
    return f"replaced on {day}" + (current and f" by: {one_line(current, _QUOTED_CHARACTERS)}")


def _latest_replaced(connection: sqlite3.Connection, view: str) -> list[Row]:
    return [row for row in replaced_rows(connection, view, _LATEST_REPLACED) if not row.piece]


def _successor_finder(
    connection: sqlite3.Connection, scope: Scope, noted: Sequence[Mapping[str, str]]
) -> Callable[[str], Row | None]:
    """Return a function from an id to the row that has it now, or that replaced it.

    `noted` is the replaced facts' provenance, latest first.
    """
    replaced_by = {pairs.get("was", ""): pairs.get("by", "") for pairs in reversed(noted)}

    @cache
    def successor_of(identity: str) -> Row | None:
        rows = (row for each in replacement_chain(identity, replaced_by) for row in rows_by_id(connection, scope, each))
        return next(rows, None)

    return successor_of


def _provenance_of(rows: Sequence[Row]) -> list[dict[str, str]]:
    """The provenance on each row's first line, most of which the catalog does not hold."""
    lines_of = cache(lambda path: _document(path).lines)
    return [dict(unescape(lines_of(row.path)[row.line - 1 : row.line])[1]) for row in rows]


def _document(path: Path) -> Document:
    try:
        return read_document(path)
    except StorageError:
        return Document("")


def _statement(row: Row) -> str:
    return statement_of(row.text, row.heading)
