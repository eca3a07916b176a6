"""Change a record's title and fields where they stand. Its other lines keep their bytes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import InputError, NotFoundError
from memlore.files.document import Document
from memlore.files.markup import escape
from memlore.files.reading import parse, safe_lines
from memlore.files.scanner import scan
from memlore.files.sources import Source
from memlore.upkeep.superseding import with_provenance

_LABEL = re.compile(r"([ \t]*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+)?)\*\*([^*\n]{1,60}?)(?:\*\*\s?[:：]|[:：]\*\*)")


class Revision(NamedTuple):
    """A record's new title and values, and the usual order of its fields.

    With `is_version`, what it said goes to its history. `origin` is given when its text is replaced, and says by whom.
    """

    title: str
    values: Mapping[str, str]
    order: Sequence[str] = ()
    is_version: bool = True
    origin: str = ""


class _Field(NamedTuple):
    """The lines `start:end`, which open with `label`, of which `mark` is the list's."""

    name: str
    mark: str
    label: str
    start: int
    end: int


def revised(document: Document, source: Source, old: Entry, revision: Revision) -> tuple[Document, Entry]:
    """The document with the record `old` changed, and that record as it then reads."""
    before = parse(document, source)
    if not (record := next((entry for entry in before if entry.id == old.id), None)):
        raise NotFoundError(f"{source.path} has changed on disk, and {old.id} is no longer in it. Try again.")
    document = with_title(with_fields(document, record, revision.values, revision.order), record, revision.title)
    if revision.origin not in ("", record.origin):
        noted = (pair for pair in record.provenance if pair[0] != "origin")
        document = with_provenance(document, record, (("origin", revision.origin), *noted))
    after = parse(document, source)
    new = next((entry for entry in after if entry.line == record.line and entry.fields), None)
    values = revision.values.items()
    if not new or len(after) != len(before) or any(new.field(n.casefold()).split() != v.split() for n, v in values):
        raise InputError(
            f"The record at {source.path}:{record.line} would not read back as given. "
            "Nothing was changed. Edit the file by hand."
        )
    return document, new


def with_fields(document: Document, record: Entry, values: Mapping[str, str], order: Sequence[str] = ()) -> Document:
    """The document with these values in `record`. An empty one removes its field, and `order` places a new one."""
    last = record.end_line
    for name, value in values.items():
        lines, safe = document.lines, safe_lines(document)
        fields = _fields_in(safe, record.line, last)
        field = next((field for field in fields if field.name == name.casefold()), None) or _new(fields, name, order)
        if lines[field.start : field.end] != safe[field.start : field.end]:
            raise InputError(
                f"The field {name} of {record.id} has a secret or private part that would be lost. "
                "Nothing was changed. Edit the file by hand."
            )
        first, *others = escape(value)
        new = [f"{field.label} {first}".rstrip(), *indented(others, " " * len(field.mark))] if value else []
        document = document.splice(field.start, field.end, new)
        last += len(new) - (field.end - field.start)
    return document


def with_title(document: Document, record: Entry, title: str) -> Document:
    if title == record.heading:
        return document
    heading = document.lines[record.line - 1].replace(escape(record.heading)[0], escape(title)[0], 1)
    return document.splice(record.line - 1, record.line, [heading])


def indented(lines: Sequence[str], indent: str) -> list[str]:
    return [indent + line if line else "" for line in lines]


def _fields_in(lines: Sequence[str], first: int, last: int) -> list[_Field]:
    labels = [
        (number, label)
        for block in scan(lines)
        if first <= block.start < last
        for number in (range(block.start, block.end) if block.type == "paragraph" else [block.start])
        if (label := _LABEL.match(lines[number]))
    ]
    ends = [*(number for number, _ in labels[1:]), last]
    return [
        _Field(label[2].strip().casefold(), label[1], label[0], start, _text_end(lines, start, end))
        for (start, label), end in zip(labels, ends, strict=False)
    ]


def _text_end(lines: Sequence[str], start: int, end: int) -> int:
    return 1 + max(number for number in range(start, end) if lines[number].strip())


def _new(fields: Sequence[_Field], name: str, order: Sequence[str]) -> _Field:
    if not fields:
        raise InputError(f"The record has no field that {name} could follow. Nothing was changed. Edit it by hand.")
    names = [each.casefold() for each in order]
    later = names[names.index(name.casefold()) :] if name.casefold() in names else []
    at = next((field.start for field in fields if field.name in later), fields[-1].end)
    return _Field(name.casefold(), fields[-1].mark, f"{fields[-1].mark}**{name}**:", at, at)
