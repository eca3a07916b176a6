"""Captured findings on disk: records in one file for each month.

Every tool hook loads this module and few read a finding, so the Markdown parser is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memlore.entry import FINDINGS, KINDS, Entry, Pairs, Source, short_hash
from memlore.store.project import Store
from memlore.store.sources import memory_files
from memlore.text.document import Document, read_bytes
from memlore.text.excerpts import first_sentence

# The fields that follow `What` in a finding's text. The others are bookkeeping.
_TEXT_FIELDS = ("Why", "Command", "Error", "Fix")
# These are searched like headings, and so do not make a hit longer.
_HEADING_FIELDS = ("task", "files")
_TITLE_LENGTH = 70
# How a `Status` begins after the user turned down a fix: the finding's only one, or one of several.
REJECTED = "Rejected"
AMENDED = "Amended"
TURNED_DOWN = ". The user turned down: "

# The shape of a finding that was handed to `capture`. The other shapes seldom helped in model-labelled
# samples: see "Capture and injection" in docs/benchmarks.md.
NOTE = "note"


def parse_findings(lines: Sequence[str], path: Path) -> list[Entry]:
    """The findings of a file. A finding's kind is its category, and counting an occurrence does not change its id."""
    from memlore.markdown.entries import parse_markdown

    return [_as_finding(entry) for entry in parse_markdown(lines, findings_source(path))]


def finding_lines(fields: Pairs, provenance: Pairs) -> list[str]:
    """The record for a finding. Empty fields are left out."""
    from memlore.markdown.edits import record_lines

    title = first_sentence(dict(fields).get("What", ""), _TITLE_LENGTH).replace("`", "")
    return record_lines(title, tuple(pair for pair in fields if pair[1]), 2, provenance)


def findings_path(store: Store, day: str) -> Path:
    return store.data_dir / FINDINGS / f"{day[:7]}.md"


def findings_sources(store: Store) -> list[Source]:
    """The months' files, oldest first."""
    return [findings_source(path) for path in memory_files(store.data_dir / FINDINGS)]


def findings_source(path: Path) -> Source:
    return Source(path, FINDINGS, "learning", "private")


def finding_with_mark(store: Store, mark: str) -> Entry | None:
    """The latest finding whose provenance holds `mark`."""
    for source in reversed(findings_sources(store)):
        data = read_bytes(source.path) or b""
        if (at := data.find(mark.encode())) >= 0:
            start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n## ", at)
            lines = Document(data[start : end if end > 0 else None].decode(errors="replace")).lines
            return next(iter(parse_findings(lines, source.path)), None)
    return None


def rejected_fix(status: str) -> str:
    """The fix that a finding's `Status` says the user turned down."""
    return status.partition(TURNED_DOWN)[2]


def is_note(shape: str | None) -> bool:
    """Whether a finding of this `shape` was handed to `capture` or, having none, written by hand."""
    return not shape or shape == NOTE


def _as_finding(entry: Entry) -> Entry:
    what = entry.field("what")
    if not what:
        return entry
    values = ((name, entry.field(name.casefold())) for name in _TEXT_FIELDS)
    text = "\n".join([what, *(f"{name}: {value}" for name, value in values if value and value not in what)])
    category = entry.field("category").casefold()
    return entry._replace(
        id=short_hash(FINDINGS, what),
        kind=category if category in KINDS else entry.kind,
        origin=entry.noted("origin") or "agent",
        text=text,
        headings=tuple(filter(None, map(entry.field, _HEADING_FIELDS))),
    )
