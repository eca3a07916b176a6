"""Change a record's status where it stands."""

from __future__ import annotations

import re

from memlore.entry import Entry, Pairs
from memlore.files.document import Document
from memlore.files.markup import escape, provenance_comment

_STATUS = re.compile(r"(?:[-*+] +)?\*\*status(?:\*\*\s?[:：]|[:：]\*\*)", re.IGNORECASE)
_FIELD = re.compile(r"([-*+] +)?\*\*")
_PROVENANCE = re.compile(r" ?<!-- memlore [^>]*-->")


def with_status(document: Document, record: Entry, status: str, provenance: Pairs) -> Document:
    """The document with the record's status line set, or added, and with `provenance` on its title."""
    body = document.lines[record.line : record.end_line]
    value = escape(" ".join(status.split()))[0]
    labels = ((number, label) for number, line in enumerate(body) if (label := _STATUS.match(line)))
    if found := next(labels, None):
        at = record.line + found[0]
        document = document.splice(at, at + 1, [f"{found[1][0]} {value}"])
    else:
        number, mark = next(((n, field[1]) for n, line in enumerate(body) if (field := _FIELD.match(line))), (0, "- "))
        document = document.splice(record.line + number, record.line + number, [f"{mark or ''}**Status**: {value}"])
    return with_provenance(document, record, provenance)


def with_provenance(document: Document, record: Entry, provenance: Pairs) -> Document:
    marked = _PROVENANCE.sub("", document.lines[record.line - 1]).rstrip() + provenance_comment(provenance)
    return document.splice(record.line - 1, record.line, [marked])
