"""From a caller's text to the lines of its role: a bullet under a heading, or a record with its fields."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry, Pairs, Source, short_hash
from memlore.errors import InputError
from memlore.facts.placement import lasting_place, place
from memlore.facts.remember_requests import strip_request
from memlore.layouts.agent_studio import memory_record, with_record
from memlore.layouts.record_forms import FORMS, ORIGIN, TODAY, Form, Style
from memlore.layouts.registry import layout_named
from memlore.layouts.roles import BLOCKS, DEFAULT, role_named
from memlore.markdown.edits import (
    add_bullet,
    add_record,
    add_to_topic,
    bullet_lines,
    heading_line,
    insert_record,
    record_lines,
    with_section,
)
from memlore.markdown.entries import NUMBERED_TITLE, title_of
from memlore.markdown.scanner import scan
from memlore.redaction.redact import Intake
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.text.dates import today
from memlore.text.document import Document
from memlore.text.excerpts import first_sentence, one_line
from memlore.text.words import plain_form

TITLE_LENGTH = 80
# The one heading of the user's block that is a profile. The others are preferences.
_PROFILE = "About Me"

_ORIGINS = ("user", "agent")
_FIELD_NAME = re.compile(r"[^\W_][\w ./'()&-]{0,39}")
_MAX_FIELDS = 30
_DEFAULT_CATEGORIES = {
    "plans": "Open",
    "pointers": "Pointers",
    "people": "People",
    "projects": "Projects",
    "tools": "General",
}
_NAMED_SUBJECT = re.compile(r"`([\w.+-]+)[^`]*`|^([\w.+ -]{1,30})[:：] ?")

Fields = Mapping[str, object] | Iterable[str]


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


def style_of(store: Store) -> Style:
    return Style() if store.settings.layout == DEFAULT else layout_named(store.settings.layout).STYLE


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
        document = document.splice(0, 0, [heading_line(draft.category if place.is_folder else place.file_title, 1)])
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
    defaults = {TODAY: draft.date, ORIGIN: draft.origin}
    fields = [(name, given.pop(name, "") or defaults.get(default, default)) for name, default in form.fields]
    heading = form.title.format(number=number, title=first_sentence(title, TITLE_LENGTH), category=draft.category)
    return record_lines(heading, tuple(pair for pair in (*fields, *given.items()) if pair[1]), form.level, provenance)


def next_number(documents: Sequence[Document], prefix: str) -> int:
    titles = (title_of(block) for document in documents for block in scan(document.lines) if block.type == "heading")
    matches = (NUMBERED_TITLE.match(title.upper()) for title in titles)
    return 1 + max((int(match[2][:9]) for match in matches if match and match[1] == prefix.upper()), default=0)


class Request(NamedTuple):
    """The arguments of `Memory.remember`."""

    text: str
    to: str | None = None
    category: str | None = None
    fields: Pairs = ()
    private: bool = False
    origin: str = "user"
    replaces: tuple[str, ...] = ()


def draft_of(store: Store, request: Request, intake: Intake) -> Draft:
    text = strip_request(intake.text(request.text, "The text")).strip()
    if not text:
        raise InputError("The text is empty, so there is nothing to remember.")
    if not any(character.isalnum() or not character.isascii() for character in text.replace("[REDACTED]", "")):
        cause = "Nothing is left of the text after redaction" if intake.redacted else "The text has no words"
        raise InputError(f"{cause}, so nothing was saved.")
    if request.origin not in _ORIGINS:
        raise InputError(f"origin must be one of {', '.join(_ORIGINS)}, not {request.origin!r}.")
    role = role_named(request.to, tuple(store.layout)) if request.to is not None else place(text).block
    if request.private and request.to is None and store.layout[role].in_git:
        role = "user"
    fields = _fields(request.fields, intake)
    category = intake.name(request.category or "", "The category").lstrip("# ")
    if role == "tools" and (tool := next((pair for pair in fields if pair[0].casefold() == "tool"), None)):
        category, fields = one_line(tool[1], 60), tuple(pair for pair in fields if pair != tool)
    return Draft(role, text, category or category_for(role, text), today(), request.origin, fields)


def category_for(role: str, text: str) -> str:
    if role in BLOCKS:
        return place(text, role).category
    if role in ("tools", "people", "projects") and (subject := _NAMED_SUBJECT.search(text)):
        return (subject[1] or subject[2]).strip() or _DEFAULT_CATEGORIES[role]
    if role in _DEFAULT_CATEGORIES:
        return _DEFAULT_CATEGORIES[role]
    return "Learnings" if role == "learnings" else place(text).category


def field_pairs(given: Fields | None) -> Pairs:
    """Fields from a mapping, or from strings such as `Reason=It is faster`."""
    if isinstance(given, Mapping):
        return tuple((name, str(value)) for name, value in given.items() if value is not None)
    split = [str(pair).partition("=") for pair in ([given] if isinstance(given, str) else given or ())]
    if not all(equals for _, equals, _ in split):
        raise InputError("Give each field as NAME=VALUE.")
    return tuple((name, value) for name, _, value in split)


def _fields(given: Pairs, intake: Intake) -> Pairs:
    if len(given) > _MAX_FIELDS:
        raise InputError(f"There are {len(given)} fields, and the limit is {_MAX_FIELDS}.")
    fields: dict[str, tuple[str, str]] = {}
    for raw_name, raw_value in given:
        name = intake.name(raw_name, "A field's name").replace("_", " ")
        if not _FIELD_NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot be a field's name. Use up to 40 letters, digits and spaces.")
        # Name and value pass together, since a name such as Password is what shows that the value is a secret.
        pair = intake.text(f"{name}: {raw_value}", f"The field {name}")
        if value := pair.partition(":")[2].strip():
            earlier = fields.get(name.casefold())
            fields[name.casefold()] = (name[0].upper() + name[1:], f"{earlier[1]}\n{value}" if earlier else value)
    return tuple(fields.values())
