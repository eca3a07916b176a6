"""Take a target out of the lessons. One that rests only on what is forgotten goes with it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.forget.report import Cut, Scrubbed
from memlore.forget.target import Target
from memlore.lessons.progress import Progress
from memlore.lessons.sessions import stored_sessions
from memlore.markdown.markup import without_provenance
from memlore.store.conversations import conversation_paths, parse_conversation
from memlore.store.lessons import (
    TITLE_LINES,
    Lesson,
    Quote,
    drop_lessons,
    edit_lessons,
    history_path,
    lessons_path,
    parse_lessons,
    read_history,
    read_lessons,
    with_lessons,
)
from memlore.store.project import Store
from memlore.text.document import Document, read_document
from memlore.text.phrase_hashes import phrase_of, spans_of, without_phrases, without_words
from memlore.text.words import bare


def scrub_lessons(document: Document, target: Target) -> Scrubbed:
    """A file of lessons without the target, and without the lessons whose every quote goes."""
    lessons, kept, cuts = parse_lessons(document), [], []
    successors: dict[str, Lesson] = {}
    for lesson in lessons:
        quotes = tuple(quote for quote in lesson.quotes if not _removes_quote(target, quote))
        is_unfounded = quotes != lesson.quotes and all(quote.earlier for quote in quotes)
        if is_unfounded or _removes_lesson(target, lesson):
            cuts.append(Cut(lesson.line, "entry", lesson.text))
            successors |= {lesson.id: lesson} if lesson.retirement else {}
        else:
            kept.append(lesson._replace(quotes=quotes))
            cuts += [Cut(lesson.line, "lines", quote.text) for quote in lesson.quotes if quote not in quotes]
    rest = with_lessons(document, [_relinked(lesson, successors) for lesson in kept]) if cuts else document
    # People may also write notes between the lessons.
    own = {number for lesson in parse_lessons(rest) for number in range(lesson.line - 1, lesson.end_line)}
    for number, line in reversed(list(enumerate(rest.lines))):
        if number not in own and line not in TITLE_LINES and spans_of(line, target.verbatim):
            rest = rest.splice(number, number + 1, [])
            cuts.append(Cut(number + 1, "lines", line))
    return Scrubbed(rest, cuts)


def with_lost_evidence(store: Store, target: Target) -> Target:
    """`target` with the quotes whose message is about to go. Call it before any file changes."""
    by_session: dict[str, set[Quote]] = {}
    lost: set[str] = set()
    # The sweep names a file that cannot be read.
    with suppress(StorageError):
        for quote in (quote for lesson in (*read_lessons(store), *read_history(store)) for quote in lesson.quotes):
            by_session.setdefault(quote.session, set()).add(quote)
    for session, quotes in by_session.items() if target.verbatim or target.messages else ():
        with suppress(StorageError):
            before, after = _letters_before_and_after(store, session, target)
            gone = (quote for quote in quotes if bare(quote.text) in before and bare(quote.text) not in after)
            lost.update(map(_quote_hash, gone))
    return replace(target, evidence=tuple(sorted(lost)))


@contextmanager
def adjust_learning_progress(store: Store, *, by_id: bool) -> Iterator[None]:
    """Keep the record of what was learned in step with a `forget` that runs inside, under the capture lock.

    A lesson that goes `by_id` counts as deleted by the user, while one that only loses its evidence may be learned
    again. A session that was read is not read again just because it has shrunk.
    """
    try:
        progress = Progress(store)
        progress.note_deletions()
    except StorageError:
        yield  # `doctor` names the damaged file, which must not keep anything from being forgotten.
        return
    sizes = {name: session.size for name, session in stored_sessions(store).items()}
    before = {lesson.id for lesson in read_lessons(store)}
    yield
    if by_id:
        progress.note_deletions()
    else:
        _bring_back_wordings(store, before - {lesson.id for lesson in read_lessons(store)})
        progress.note_written(read_lessons(store))
    for name, session in stored_sessions(store).items():
        if (reading := progress.sessions.get(name)) and reading.size == sizes.get(name):
            progress.sessions[name] = reading._replace(size=session.size)
    if progress.sessions or progress.written or progress.deleted:
        progress.save()


def _bring_back_wordings(store: Store, gone: Collection[str]) -> None:
    """Where a lesson is `gone` with the session that reworded it, its earlier wording holds again."""
    retired = ((lesson, dict(lesson.retirement)) for lesson in read_history(store))
    if back := [
        each._replace(retirement=(), line=0) for each, how in retired if how.get("by") in gone and "reworded" in how
    ]:
        edit_lessons(lessons_path(store), lambda lessons: [*lessons, *back])
        drop_lessons(history_path(store), {lesson.id for lesson in back})


def _relinked(lesson: Lesson, gone: Mapping[str, Lesson]) -> Lesson:
    """A retired lesson whose successor has left the history is succeeded by that one's."""
    noted, left = dict(lesson.retirement), dict(gone)
    while (successor := left.pop(noted.get("by", ""), None)) and (later := dict(successor.retirement)).get("by"):
        noted["by"] = later["by"]
        if "reworded" not in later:
            noted.pop("reworded", None)
    return lesson._replace(retirement=tuple(noted.items()))


def _letters_before_and_after(store: Store, session: str, target: Target) -> tuple[str, str]:
    """What the files of a session that the target touches say, before and after."""
    before, after = [], []
    for path in conversation_paths(store, session):
        document = read_document(path)
        for message in parse_conversation(document.lines) if target.may_be_in(document.text, path.name) else ():
            before.append(bare(message.text))
            after.append("" if target.removes(message, []) else bare(without_phrases(message.text, target.verbatim)))
    return " ".join(before), " ".join(after)


def _removes_lesson(target: Target, lesson: Lesson) -> bool:
    noted = dict(lesson.retirement)
    if lesson.id in target.ids or ("reworded" in noted and noted.get("by") in target.successors):
        return True
    own = "\n|\n".join([lesson.text, *lesson.labels, *map(without_provenance, lesson.edited_lines)])
    is_copy = phrase_of(lesson.text) in target.facts or not without_words(lesson.text, target.statements)
    return is_copy or bool(spans_of(own, target.phrases))


def _removes_quote(target: Target, quote: Quote) -> bool:
    is_lost = target.is_session(quote.session) or _quote_hash(quote) in target.evidence
    return is_lost or target.is_in_name(quote.session) or bool(spans_of(quote.text, target.verbatim, cut=True))


def _quote_hash(quote: Quote) -> str:
    return short_hash(quote.session, quote.text)
