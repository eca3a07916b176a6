"""Change an entry where it stands: give it a new text, or tick a plan off. Its date and its provenance stay."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memlore.entry import Entry, Source
from memlore.errors import InputError, NotFoundError, Warn
from memlore.facts.drafts import TITLE_LENGTH
from memlore.facts.replacement import is_replaceable, pass_on_history
from memlore.facts.wordings import note_edit
from memlore.markdown.edits import indented
from memlore.markdown.entries import NUMBERED_TITLE
from memlore.markdown.markup import escape, provenance_comment
from memlore.redaction.redact import Intake
from memlore.store.lessons import edit_lessons, lessons_path, read_lessons, reworded
from memlore.store.marks import note_recalled
from memlore.store.project import Store
from memlore.store.reader import curated_entries, parse, read_role, safe_lines
from memlore.store.record_edits import with_fields, with_title
from memlore.store.writes import edit
from memlore.text.dates import split_leading_date
from memlore.text.document import Document
from memlore.text.excerpts import first_sentence, one_line
from memlore.text.words import plain_form

_BULLET_MARKS = re.compile(r"([ \t]*(?:[-*+•]|\d{1,9}[.)])[ \t\xa0]+)(?:\[[ xX]\]\s+)?")
_BY_HAND = "Nothing was changed. Edit the file by hand."


@dataclass(frozen=True)
class Edited:
    """The entry after `edit`. An id comes from the text, so it has a new one."""

    id: str
    old_id: str
    path: str
    line: int
    text: str
    redacted: list[str]


def edit_entry(store: Store, identity: str, text: str, warn: Warn) -> Edited:
    """Give an entry or a lesson a new text. For a record, that is its main field, or all that `show` prints."""
    intake = Intake()
    text = intake.text(text, "The text")
    if not text.replace("[REDACTED]", "").strip():
        raise InputError("The text is empty, so nothing was changed. `forget` removes an entry.")
    if any(lesson.id == identity for lesson in read_lessons(store)):
        return _edit_lesson(store, identity, one_line(text), intake.redacted)
    written: list[Entry] = []

    def change(document: Document) -> Document:
        before = parse(document, source)
        if (position := next((n for n, entry in enumerate(before) if entry.id == identity), None)) is None:
            raise _not_found(identity)
        changed, texts = _rewritten(document, before[position], text, source)
        after = parse(changed, source)
        if not _reads_back(before, after, position, texts):
            raise InputError(f"That text would not stay one entry at {source.path}:{before[position].line}. {_BY_HAND}")
        note_edit(store, identity, before[position].statement, after[position].id)
        written.append(after[position])
        return changed

    with store.lock():
        found = next((each for each in curated_entries(store, warn) if each.entry.id == identity), None)
        if not found or not is_replaceable(store, found):
            raise _not_found(identity)
        source = found.source
        edit(store.confined(source.path), change)
        entry = written[-1]
        pass_on_history(store, identity, entry.id, warn)
    # An edit counts as a use, so `review` does not call the entry never recalled.
    note_recalled(store, [entry.id])
    return Edited(entry.id, identity, store.shown(source.path), entry.line, entry.text, intake.redacted)


def tick_plan(store: Store, name: str, warn: Warn) -> str | None:
    """Mark as done the open plan with this id or these words, and give its text. None when there is no such plan."""
    with store.lock():
        plans = [
            each for each in read_role(store, "plans", warn) if each.entry.shape == "bullet" and not each.entry.done
        ]
        chosen = _plan_named([entry for _, entry in plans], name)
        if chosen is None:
            return None
        source = next(source for source, entry in plans if entry == chosen)

        def tick(document: Document) -> Document:
            for entry in parse(document, source):
                if entry.id == chosen.id and not entry.done:
                    line = _BULLET_MARKS.sub(r"\1[x] ", document.lines[entry.line - 1], count=1)
                    return document.splice(entry.line - 1, entry.line, [line])
            return document

        edit(store.confined(source.path), tick)
    return chosen.text


def _edit_lesson(store: Store, identity: str, text: str, redacted: list[str]) -> Edited:
    with store.capture_lock():
        path = lessons_path(store)
        for before in (each for each in read_lessons(store) if each.id == identity):
            note_edit(store, identity, before.text, reworded(before, text).id)
        lessons = edit_lessons(
            path, lambda old: (reworded(each, text) if each.id == identity else each for each in old)
        )
    if not (lesson := next((lesson for lesson in lessons if lesson.text == text), None)):
        raise _not_found(identity)
    return Edited(lesson.id, identity, store.shown(path), lesson.line, text, redacted)


def _not_found(identity: str) -> NotFoundError:
    return NotFoundError(
        f"No entry in the store's own files has the id {identity!r}. If its file has changed on disk, look the entry "
        "up again. Captured text, archives and others' files cannot be edited this way."
    )


def _rewritten(document: Document, entry: Entry, text: str, source: Source) -> tuple[Document, dict[str, str]]:
    """The changed document, and the new values by field. That of a bullet or a passage has no name."""
    start, end, lines = entry.line - 1, entry.end_line, document.lines
    if source.path.suffix == ".json":
        raise InputError(f"{source.path} is a list of records in JSON. {_BY_HAND}")
    if lines[start:end] != safe_lines(document)[start:end]:
        raise InputError(f"{source.path}:{entry.line} has a secret or private part that would be lost. {_BY_HAND}")
    if entry.shape == "record":
        return _record(document, entry, text, source)
    marks = _BULLET_MARKS.match(lines[start]) if entry.shape == "bullet" else None
    rest = split_leading_date(lines[start][marks.end() if marks else 0 :])[1]
    first, *others = escape(text, inline=bool(marks))
    indent = " " * len(marks[1].expandtabs(4)) if marks else ""
    new = [lines[start].removesuffix(rest) + first + provenance_comment(entry.provenance), *indented(others, indent)]
    return document.splice(start, end, new), {"": text}


def _record(document: Document, entry: Entry, text: str, source: Source) -> tuple[Document, dict[str, str]]:
    title, values = _record_parts(entry, text, source)
    return with_title(with_fields(document, entry, values), entry, title), values


def _record_parts(entry: Entry, text: str, source: Source) -> tuple[str, dict[str, str]]:
    """The record's new title, and the fields that change."""
    fields, title = dict(entry.fields), entry.text.partition("\n")[0]
    first, *rest = text.split("\n")
    if rest and rest[0].partition(":")[0] in fields:
        values: dict[str, str] = {}
        for line in rest:
            name, _, value = line.partition(":")
            if name in fields and name not in values:
                values[name] = value.strip()
            else:
                values[next(reversed(values))] += f"\n{line}"
        return first, {name: value for name, value in values.items() if value != fields[name]}
    main = next((name for name, value in entry.fields if value == entry.statement), None)
    if main is None:
        raise InputError(f"The record at {source.path}:{entry.line} has no main field. Give its whole text.")
    # A title that was made from the old text would go on saying it.
    number = NUMBERED_TITLE.match(title)
    if title[number.end() if number else 0 :].strip() == first_sentence(entry.statement, TITLE_LENGTH):
        title = f"{number[0] if number else ''} {first_sentence(text, TITLE_LENGTH)}".strip()
    return title, {main: text}


def _reads_back(before: Sequence[Entry], after: Sequence[Entry], position: int, texts: Mapping[str, str]) -> bool:
    """Whether the edited file has as many entries as before, and the one at `position` has the new `texts`."""
    if len(before) != len(after) or before[position].shape != after[position].shape:
        return False
    values = {"": after[position].text, **dict(after[position].fields)}
    return all(values.get(name, "").split() == text.split() for name, text in texts.items())


def _plan_named(plans: Sequence[Entry], name: str) -> Entry | None:
    wanted = plain_form(name)
    exact = [plan for plan in plans if wanted in (plan.id, plain_form(plan.text))]
    matches = exact[:1] or [plan for plan in plans if wanted in plain_form(plan.text)]
    if len(matches) > 1:
        listed = "; ".join(f"{plan.id} {one_line(plan.text, 50)}" for plan in matches[:5])
        raise InputError(f"{name!r} fits several plans: {listed}. Give an id.")
    return matches[0] if matches else None
