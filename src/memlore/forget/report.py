"""What `forget` returns, and the same in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memlore.text.excerpts import counted

_FILES_SHOWN = 25
_SHOWN_PER_FILE = 5
_LABELS = {
    "entry": "",
    "message": "the message: ",
    "lines": "only the lines with it: ",
    "along": "with it: ",
    "heading": "only the heading: ",
    "name": "only the name, as its rules move to general.md: ",
    "section": "the whole section: ",
    "file": "all of it: ",
    "backup": "its copy in ",
}


@dataclass(frozen=True)
class Removal:
    """`what` is entry, message, lines, heading, name, section, file or backup, and `text` the start of it. It is
    `along` for an entry that goes as a part of a record or a page. `extent` counts what `text` does not show.

    `path` is relative to the project when it is inside, as a hit's is. `label` is the file's short name, for people.
    """

    path: str
    line: int
    what: str
    text: str
    label: str
    extent: str = ""


@dataclass(frozen=True)
class Copy:
    """A place that `forget` leaves alone, and what can be done about it."""

    place: str
    advice: str


@dataclass(frozen=True)
class Forgotten:
    """What `forget` removed, or would remove. `kept_out` counts the phrases that capture then leaves out.

    `earlier_versions` counts the facts that the named entries had replaced, and that go with them.
    """

    dry_run: bool
    removed: list[Removal]
    unreached: list[Copy]
    kept_out: int
    earlier_versions: int


def described(result: Forgotten) -> str:
    files: dict[str, list[Removal]] = {}
    for removal in result.removed:
        files.setdefault(removal.path, []).append(removal)
    lines = [_headline(result, len(files))]
    for removals in list(files.values())[:_FILES_SHOWN]:
        lines += _about_file(removals)
    if len(files) > _FILES_SHOWN:
        lines.append(f"  and {counted(len(files) - _FILES_SHOWN, 'more file')}, which --json lists")
    if result.unreached:
        lines += ["NOT REACHED:", *(f"  {copy.place} {copy.advice}" for copy in result.unreached)]
    return "\n".join([*lines, *filter(None, [staying_out(result)])])


def staying_out(result: Forgotten) -> str:
    """It does not repeat the phrase, since what a command prints may be kept."""
    if not result.kept_out:
        return ""
    leave = "would leave" if result.dry_run else "leave"
    return (
        f"From now on, capture and import {leave} out every message with these words, or the line of a long one. "
        "`memlore forget --text PHRASE --allow` lifts that."
    )


def _headline(result: Forgotten, files: int) -> str:
    if not files:
        return "NOTHING to remove from memlore's files."
    verb = "WOULD FORGET" if result.dry_run else "FORGOT"
    return f"{verb} {counted(len(result.removed), 'place')} in {counted(files, 'file')}:"


def _about_file(removals: Sequence[Removal]) -> list[str]:
    lines = []
    for removal in removals[:_SHOWN_PER_FILE]:
        place = removal.label if removal.what in ("file", "name", "backup") else f"{removal.label}:L{removal.line}"
        said = f"  [{place}] {_LABELS[removal.what]}{removal.text}".removesuffix(": ")
        lines.append(f"{said} ({removal.extent})" if removal.extent else said)
    if len(removals) > _SHOWN_PER_FILE:
        lines.append(f"  [{removals[0].label}] and {len(removals) - _SHOWN_PER_FILE} more, which --json lists")
    return lines
