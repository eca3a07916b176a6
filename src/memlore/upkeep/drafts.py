"""How a text becomes the lines of each role: a bullet under a heading, or a record with its fields."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry, Pairs, short_hash
from memlore.files.document import Document
from memlore.files.layouts import BLOCKS, title_of_file
from memlore.files.markdown import NUMBERED_TITLE, title_of
from memlore.files.reading import parse
from memlore.files.record_lists import memory_record, with_record
from memlore.files.scanner import scan
from memlore.files.sections import (
    add_bullet,
    add_record,
    add_to_topic,
    bullet_lines,
    heading_line,
    insert_record,
    record_lines,
    with_section,
)
from memlore.files.sources import Source
from memlore.files.store import Store
from memlore.text.excerpts import first_sentence
from memlore.text.words import plain_form
from memlore.upkeep.placement.blocks import lasting_place

TITLE_LENGTH = 80
_TODAY, _TEXT, _ORIGIN = "{date}", "{text}", "{origin}"


class Draft(NamedTuple):
    """An entry that is about to be written. All of it has passed the door. `ends` has the ids that it will replace."""

    role: str
    text: str
    category: str
    date: str
    origin: str = "user"
    fields: Pairs = ()
    provenance: Pairs = ()
    ends: tuple[str, ...] = ()

    @property
    def bullet_text(self) -> str:
        """A bullet has no fields, so they become further lines of its text."""
        return "\n".join([self.text, *(f"{name}: {value}" for name, value in self.fields)])


class Form(NamedTuple):
    """A kind of record: its title, and its fields in order with their defaults. An empty field is left out."""

    title: str
    fields: Pairs
    numbered: str = ""
    level: int = 2

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.fields)

    @property
    def main(self) -> str:
        """The field that holds the text."""
        return next(name for name, default in self.fields if default == _TEXT)


FORMS = {
    "decisions": Form(
        "[ADR-{number:03}] {title}",
        (("Date", _TODAY), ("Status", "Accepted"), ("Context", ""), ("Decision", _TEXT), ("Consequences", "")),
        numbered="ADR",
    ),
    "issues": Form(
        "[ISSUE-{number:03}] {title}",
        (
            ("Date", _TODAY), ("Severity", "Medium"), ("Status", "Open"), ("Description", _TEXT), ("Workaround", ""),
            ("Resolution", ""),
        ),
        numbered="ISSUE",
    ),
    "rules": Form(
        "{title}", (("Rule", _TEXT), ("Reason", ""), ("Status", "Active"), ("Learned", _TODAY), ("Source", _ORIGIN))
    ),
    "errors": Form(
        "Pattern {number}",
        (("Pattern", _TEXT), ("Solution", ""), ("Occurrences", "1"), ("Last Occurrence", _TODAY)),
        numbered="Pattern",
        level=3,
    ),
    "tools": Form(
        "Tool: {category}",
        (("Common Issues", ""), ("Workarounds", ""), ("Best Practices", _TEXT), ("Last Updated", _TODAY)),
        level=3,
    ),
}  # fmt: skip


class Style(NamedTuple):
    """How a layout's own tool writes, where that differs from the default layout.

    With `one_section_each`, no topic of rules and no tool has two headings. `profile` names the fields of the user's.
    """

    forms: Mapping[str, Form] = FORMS
    ruled_sections: bool = False
    ruled_records: tuple[str, ...] = ()
    dated_headings: tuple[str, ...] = ()
    preferences_are_rules: bool = False
    one_section_each: bool = False
    profile: tuple[str, ...] = ()

    def closing(self, role: str) -> list[str]:
        """The lines that follow a record."""
        return ["", "---"] if role in self.ruled_records else []


_STYLES = {
    "reme": Style(
        {
            **FORMS,
            "rules": FORMS["rules"]._replace(title="{category}", level=3),
            "learnings": Form(
                "Learning {number}", (("Lesson", _TEXT), ("Context", ""), ("Date", _TODAY)), "Learning", level=3
            ),
        },
        ruled_sections=True,
        preferences_are_rules=True,
        one_section_each=True,
        profile=("Name", "Role", "Timezone", "Notes"),
    ),
    "agent-studio": Style(ruled_records=("decisions", "issues"), dated_headings=("learnings",)),
}
# The one heading of the user's block that is a profile. The others are preferences.
_PROFILE = "About Me"


def style_of(store: Store) -> Style:
    return _STYLES.get(store.settings.layout, Style())


def as_the_layout_has_it(store: Store, draft: Draft) -> Draft:
    """A draft whose role memlore chose, in the role that the layout's own tool would give it."""
    if not style_of(store).preferences_are_rules or draft.role != "user" or draft.category == _PROFILE:
        return draft
    # Any private fact is in the user's block too, and only a preference is a rule.
    return draft._replace(role="rules") if lasting_place(draft.text).block == "user" else draft


def file_name(category: str) -> str:
    """The file for a topic. Only letters and digits reach the name, so it cannot leave its folder."""
    words = re.findall(r"[^\W_]+", category.casefold().replace("++", "pp").replace("#", "sharp"))
    name = "-".join(words)[:60].strip("-") or short_hash(category)
    # The same bytes under every locale.
    return os.fsdecode(f"{name}.md".encode())


def add_draft(
    store: Store, document: Document, draft: Draft, target: Source, related: Callable[[], Sequence[Document]]
) -> tuple[Document, int]:
    """Add `draft` to `document` and give its line. `related` gives the other files that share its numbers."""
    place, style = store.layout[draft.role], style_of(store)
    provenance = (*((("origin", draft.origin),) if draft.origin != "user" else ()), *draft.provenance)
    if place.path.endswith(".json"):
        record = memory_record(draft.bullet_text, draft.date, draft.category, provenance)
        return with_record(document, record, store.path_of(draft.role))
    if not document.text.strip():
        document = document.splice(0, 0, [heading_line(draft.category if place.is_folder else title_of_file(place), 1)])
    if place.heading:
        document = with_section(document, place.heading, ruled=style.ruled_sections)
    if form := style.forms.get(draft.role):
        number = next_number([document, *related()], form.numbered) if form.numbered else 0
        lines = _record(form, draft, number, provenance)
        if draft.role == "rules" and style.one_section_each:
            if leaving := _leaving_topic(parse(document, target), draft):
                return insert_record(document, leaving.end_line, lines)
            # Each rule has its own status, so a further one is a record of its own, as a tool is below "Tool Usage".
            below = _record(FORMS["rules"], draft, number, provenance)
            if added := add_to_topic(document, place.heading, draft.category, below):
                return added
        return add_record(document, place.heading, [*lines, *style.closing(draft.role)])
    bullet = bullet_lines(draft.bullet_text, draft.date, provenance, checkbox=draft.role == "plans")
    if place.heading and draft.role in BLOCKS:
        return add_bullet(document, draft.category, bullet, within=place.heading)
    category = f"{draft.category} ({draft.date})" if draft.role in style.dated_headings else draft.category
    return add_bullet(document, place.heading or ("Notes" if place.is_folder else category), bullet)


def given_fields(form: Form, draft: Draft) -> dict[str, str]:
    """The fields that a draft fills, named as the form names them."""
    names = {name.casefold(): name for name in (*form.names, "Title")}
    given = {names.get(name.casefold(), name): value for name, value in draft.fields}
    # When the main field is given too, neither text is lost.
    more = given.get(form.main, "")
    return {**given, form.main: draft.text if more in ("", draft.text) else f"{draft.text}\n{more}"}


def _leaving_topic(entries: Sequence[Entry], draft: Draft) -> Entry | None:
    """The record that has the heading of the draft's topic, if the draft is to take its place."""
    leaving = (entry for entry in entries if entry.id in draft.ends and entry.fields and entry.role == draft.role)
    return next((entry for entry in leaving if plain_form(entry.heading) == plain_form(draft.category)), None)


def _record(form: Form, draft: Draft, number: int, provenance: Pairs) -> list[str]:
    given = given_fields(form, draft)
    title = given.pop("Title", draft.text) if "{title}" in form.title else draft.text
    defaults = {_TODAY: draft.date, _ORIGIN: draft.origin}
    fields = [(name, given.pop(name, "") or defaults.get(default, default)) for name, default in form.fields]
    heading = form.title.format(number=number, title=first_sentence(title, TITLE_LENGTH), category=draft.category)
    return record_lines(heading, tuple(pair for pair in (*fields, *given.items()) if pair[1]), form.level, provenance)


def next_number(documents: Sequence[Document], prefix: str) -> int:
    titles = (title_of(block) for document in documents for block in scan(document.lines) if block.type == "heading")
    matches = (NUMBERED_TITLE.match(title.upper()) for title in titles)
    return 1 + max((int(match[2][:9]) for match in matches if match and match[1] == prefix.upper()), default=0)
