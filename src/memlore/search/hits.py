"""What search, list and show return."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import TYPE_CHECKING

from memlore.entry import CONVERSATIONS, LESSONS
from memlore.errors import StorageError
from memlore.index.queries import Row
from memlore.redaction.redact import redact
from memlore.store.lessons import USER, Lesson, Quote, lessons_path, parse_lessons
from memlore.store.project import Store
from memlore.text.document import read_document
from memlore.text.words import overlap

# As many as the model is asked for.
_QUOTES = 3

if TYPE_CHECKING:
    from memlore.search.search import Found


@dataclass(frozen=True)
class Item:
    """An entry, or one piece of a long one, with its place.

    `path` is relative to the project when the file is inside it. `ref` is the source's own id for a message, and
    `stale` a reason why the text may be out of date.
    """

    id: str
    text: str
    path: str
    line: int
    kind: str
    origin: str
    scope: str
    date: str | None
    session: str | None
    ref: str | None
    stale: str | None
    role: str
    heading: str


@dataclass(frozen=True)
class Hit(Item):
    """An item that a search found. `score` runs from 0 to 1 and orders the hits; it is no probability.

    With `explain`, `parts` has what each signal added to its rank. A hit from elsewhere has its `project`, the
    team's also its `author`, and a message its `speaker` if the source named one.
    A lesson's `text` ends with the quotes that it rests on.
    """

    score: float
    parts: dict[str, float] | None = None
    project: str | None = None
    author: str | None = None
    speaker: str | None = None


def items_of(store: Store, rows: Sequence[Row], outdated: Mapping[int, str] | None = None) -> list[Item]:
    """The public form of rows, each marked if it is out of date."""
    from memlore.search.stale_marks import Staleness

    staleness, items = Staleness(store), []
    for row in rows:
        stale = (outdated or {}).get(row.number) or (row.until and f"replaced on {row.until}")
        if not stale and row.retired:
            stale = (
                "its turn was taken back" if row.role == CONVERSATIONS else "its status says that it no longer holds"
            )
        elif not stale and row.file:
            stale = staleness.reason(row.text, row.date)
        identity = f"{row.id}.{row.piece + 1}" if row.piece else row.id
        items.append(
            Item(
                identity, row.text, store.shown(row.path), row.line, row.kind, row.origin, row.scope, row.date,
                row.session, row.ref, stale or None, row.role, row.heading,
            )
        )  # fmt: skip
    return items


def hits_of(store: Store, found: Found, *, explain: bool) -> list[Hit]:
    """Return the public form of a search's results."""
    rows = [ranked.row for ranked in found.ranked]
    items = quoted_items(store, rows, found.outdated)
    return [
        Hit(
            **vars(item),
            score=round(ranked.score, 4),
            parts=ranked.parts if explain else None,
            speaker=ranked.row.speaker,
        )
        for item, ranked in zip(items, found.ranked, strict=True)
    ]


def quoted_items(store: Store, rows: Sequence[Row], outdated: Mapping[int, str]) -> list[Item]:
    """As `items_of`, with its quotes after each lesson. A model wrote it, so a reader may want to check."""
    proofs = _proofs(store, rows)
    return [
        replace(item, text=item.text + proofs[item.id]) if item.id in proofs else item
        for item in items_of(store, rows, outdated)
    ]


def _proofs(store: Store, rows: Sequence[Row]) -> dict[str, str]:
    """Return by id the quotes that follow each lesson among `rows`."""
    lines = [row.line - 1 for row in rows if row.role == LESSONS]
    with suppress(StorageError):
        lessons = parse_lessons(read_document(lessons_path(store)), lines) if lines else []
        return {lesson.id: "".join(map(_quoted, _best_quotes(lesson))) for lesson in lessons}
    return {}


def _best_quotes(lesson: Lesson) -> list[Quote]:
    """Return the quotes that bear the lesson out best: those with most of its words, and for a rule the user's."""
    distinct = {quote.text: quote for quote in lesson.quotes if not quote.earlier}.values()
    return nlargest(
        _QUOTES, distinct, lambda quote: (lesson.is_rule and quote.speaker == USER, overlap(quote.text, lesson.text))
    )


def _quoted(quote: Quote) -> str:
    return f"\nThe {quote.speaker} said: “{redact(quote.text).text}”"
