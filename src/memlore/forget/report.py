"""What `forget` removes from each file, the result that it returns, and that result in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memlore.entry import Entry
from memlore.text.document import Document
from memlore.text.excerpts import counted

_FILES_SHOWN = 25
_SHOWN_PER_FILE = 5
_LABELS = {
    "entry": "",
    "message": "the message: ",
    "lines": "only the lines with it: ",
    "quote": "only the quote: ",
    "along": "with it: ",
    "heading": "only the heading: ",
    "name": "only the name, as its rules move to general.md: ",
    "section": "the whole section: ",
    "file": "all of it: ",
    "backup": "its copy in ",
}


@dataclass(frozen=True)
class Removal:
    """One thing that was removed from a file.

    `what` is entry, message, lines, quote, heading, name, section, file or backup, or `along` for an entry that goes as
    a part of a record or a page. `text` is the start of it, and `extent` counts what that does not show. `path` is
    relative to the project when it is inside, and `label` is the file's short name. `place` says where it was, for
    people: by file and line, or in words such as "summary of 2026-03-02".
    """

    path: str
    line: int
    what: str
    text: str
    label: str
    place: str
    extent: str = ""


@dataclass(frozen=True)
class Copy:
    """A place that `forget` leaves alone, and what can be done about it."""

    place: str
    advice: str


@dataclass(frozen=True)
class Forgotten:
    """What `forget` removed, or would remove. `kept_out` counts the phrases that capture then leaves out.

    `earlier_versions` counts the wordings that the named entries had before an edit or an update, which go with them.
    """

    dry_run: bool
    removed: list[Removal]
    unreached: list[Copy]
    kept_out: int
    earlier_versions: int


class Cut(NamedTuple):
    """What goes from a file. The fields are those of a `Removal`."""

    line: int
    what: str
    text: str
    extent: str = ""


class Scrubbed(NamedTuple):
    """A file with the target taken out. `document` is None when the whole file goes.

    With `moves`, the file's name is forgotten, and `document` goes to the default file for rules. With `relinked`, only
    ids in it change: a replaced fact has a new successor, or a list loses the ids that go.
    """

    document: Document | None
    cuts: Sequence[Cut] = ()
    moves: bool = False
    relinked: bool = False


def forgotten_text(result: Forgotten) -> str:
    """The result as the command prints it."""
    files: dict[str, list[Removal]] = {}
    for removal in result.removed:
        files.setdefault(removal.path, []).append(removal)
    lines = [_headline(result, len(files))]
    for removals in list(files.values())[:_FILES_SHOWN]:
        lines += _file_lines(removals)
    if len(files) > _FILES_SHOWN:
        lines.append(f"  and {counted(len(files) - _FILES_SHOWN, 'more file')}, which --json lists")
    if result.unreached:
        lines += ["NOT REACHED:", *(f"  {copy.place} {copy.advice}" for copy in result.unreached)]
    return "\n".join([*lines, *filter(None, [blocklist_notice(result)])])


def blocklist_notice(result: Forgotten) -> str:
    """The notice that capture now leaves the phrase out. It does not quote the phrase, since output may be kept."""
    if not result.kept_out:
        return ""
    leave = "would leave" if result.dry_run else "leave"
    return (
        f"From now on, capture and import {leave} this text out. A short message with a forgotten phrase is left out "
        "whole. To let the text in again, run `memlore forget --text TEXT --allow`."
    )


def whole_file(text: str = "", extent: str = "") -> Scrubbed:
    return Scrubbed(None, [Cut(1, "file", text, extent)])


def entry_cuts(entries: Iterable[Entry], what: str = "entry") -> list[Cut]:
    return [Cut(entry.line, what, entry.statement, several(entry.text.count("\n") + 1, "line")) for entry in entries]


def several(number: int, noun: str) -> str:
    """A count such as "3 lines", or nothing for one."""
    return counted(number, noun) if number > 1 else ""


def _headline(result: Forgotten, files: int) -> str:
    if not files:
        return "NOTHING to remove from memlore's files."
    verb = "WOULD FORGET" if result.dry_run else "FORGOT"
    return f"{verb} {counted(len(result.removed), 'place')} in {counted(files, 'file')}:"


def _file_lines(removals: Sequence[Removal]) -> list[str]:
    lines = []
    for removal in removals[:_SHOWN_PER_FILE]:
        said = f"  [{removal.place}] {_LABELS[removal.what]}{removal.text}".removesuffix(": ")
        lines.append(f"{said} ({removal.extent})" if removal.extent else said)
    if len(removals) > _SHOWN_PER_FILE:
        lines.append(f"    and {len(removals) - _SHOWN_PER_FILE} more there, which --json lists")
    return lines
