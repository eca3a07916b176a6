"""When a text is news of a record that is there, change that record. The caller holds the store's lock."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import Warn
from memlore.facts.drafts import TITLE_LENGTH, Draft, given_fields, style_of
from memlore.facts.replacement import Held, is_replaceable, revise
from memlore.facts.writer import Saved
from memlore.layouts.record_forms import Form
from memlore.markdown.entries import NUMBERED_TITLE
from memlore.store.project import Store
from memlore.store.reader import read_roles
from memlore.store.record_edits import Revision
from memlore.text.excerpts import first_sentence
from memlore.text.fact_changes import is_change
from memlore.text.words import plain_form

_OCCURRENCES, _LAST_OCCURRENCE, _LAST_UPDATED = "Occurrences", "Last Occurrence", "Last Updated"
_TOOL_NOTES = ("Common Issues", "Workarounds", "Best Practices")
_COUNT = re.compile(r"\d{1,9}")
_NOTE_START = re.compile(r"(?:^|\n)[-*+] ")

_STATEMENTS = (
    r"(?:my|(?:the )?user's) (?P<name>[\w ]{1,30}?)(?: is now| is|:) (?P<value>.+)",
    r"(?P<name>[\w ]{1,30}?) ?[:：] ?(?P<value>.+)",
    r"(?:我|用户)的(?P<name>\w{1,6}?)(?:现在)?是 ?(?P<value>.+)",
    r"我(?P<name>叫) ?(?P<value>.+)",
)
_NAMES = {
    "time zone": "timezone", "job": "role", "job title": "role", "occupation": "role",
    "时区": "timezone", "名字": "name", "姓名": "name", "叫": "name", "职业": "role", "角色": "role",
}  # fmt: skip
# What follows "is" may also be a remark or a second statement, and neither is a value.
_NO_VALUE = re.compile(r"^(?:not|no|never|in|on|at|to|for)\b|\b(?:I|my|we|but|so|because)\b|[;；，。?？\n]|\. ")
_PROPER = ("name", "timezone")
_LONGEST_VALUE = 60


class Update(NamedTuple):
    """The record as it is now, and the version that has gone to its history, if one has."""

    saved: Saved
    replaced: list[Entry]


def update_same(
    store: Store, draft: Draft, warn: Warn, *, private: bool, anywhere: bool, counts: bool
) -> Update | None:
    """Give the draft's fields to the record that has its text. With `counts`, an error pattern has occurred again."""
    forms = style_of(store).forms
    roles = [role for role in forms if role == draft.role or (anywhere and draft.fields)]
    held = [
        held
        for held in (_records(store, roles, private, warn) if draft.fields or draft.role == "errors" else ())
        if _has_text(held[1], draft, forms[held[1].role])
    ]
    if not held:
        return None
    old = min(held, key=lambda each: (each[1].retired, each[1].role != draft.role))
    entry, form = old[1], forms[old[1].role]
    given = {name: value for name, value in given_fields(form, draft).items() if value != draft.text}
    title = _title(entry, given.pop("Title")) if "Title" in given and "{title}" in form.title else entry.heading
    news = _news(entry, given)
    is_news = bool(news) or title != entry.heading
    implied = _occurrence(entry, draft) if entry.role == "errors" and counts else {}
    implied |= {_LAST_UPDATED: draft.date} if entry.role == "tools" and is_news else {}
    values = {**news, **{name: value for name, value in implied.items() if name not in given}}
    if is_news or (values and _OCCURRENCES not in given):
        return _updated(store, old, Revision(title, values, form.names, is_version=is_news), warn, is_news=is_news)
    # A record that holds and has nothing to learn is left to `save`, so that a run which was cut short is finished.
    return Update(Saved(*old, False, (), ()), []) if entry.retired or entry.role != draft.role else None


def reword_issue(store: Store, draft: Draft, old: Held, warn: Warn) -> Update:
    """Put the draft's text in place of the issue's. Its number stays, as do the fields not given, but for the date."""
    form = style_of(store).forms[draft.role]
    given = {"Date": draft.date, **given_fields(form, draft)}
    title = _title(old[1], given.pop("Title", draft.text))
    return _updated(store, old, Revision(title, _news(old[1], given), form.names, origin=draft.origin), warn)


def add_to_tool(store: Store, draft: Draft, warn: Warn, *, private: bool) -> Update | None:
    """Where a tool has one section, add the draft to its fields. A note that the text certainly changes gives way."""
    if not style_of(store).one_section_each:
        return None
    heading = plain_form(f"Tool: {draft.category}")
    sections = (held for held in _section_records(store, "tools", private, warn) if not held[1].retired)
    if not (old := next((held for held in sections if plain_form(held[1].heading) == heading), None)):
        return None
    entry, form = old[1], style_of(store).forms["tools"]
    values = given_fields(form, draft)
    loses = False
    for name, value in values.items():
        if name in _TOOL_NOTES:
            values[name], has_lost = _with_note(entry.field(name.casefold()), value)
        else:
            has_lost = bool(entry.field(name.casefold()) and _news(entry, {name: value}))
        loses |= has_lost
    if not (news := _news(entry, values)):
        return Update(Saved(*old, False, (), ()), [])
    revision = Revision(
        entry.heading, {**news, _LAST_UPDATED: values.get(_LAST_UPDATED, draft.date)}, form.names, loses
    )
    return _updated(store, old, revision, warn)


def set_in_profile(store: Store, draft: Draft, warn: Warn, *, private: bool) -> Update | None:
    """Where the user's profile is a record, "My timezone is ..." sets its field."""
    style, heading = style_of(store), plain_form(store.layout["user"].heading)
    if draft.fields or not (stated := stated_field(draft.text)):
        return None
    records = _section_records(store, "user", private, warn)
    if not (old := next((held for held in records if plain_form(held[1].heading) == heading), None)):
        return None
    entry = old[1]
    names = (*(name for name, _ in entry.fields), *style.profile)
    # Notes are many, and a new one ends none of them.
    if stated[0] == "notes" or not (name := next((name for name in names if name.casefold() == stated[0]), None)):
        return None
    if not (news := _news(entry, {name: stated[1]})):
        return Update(Saved(*old, False, (), ()), [])
    earlier = entry.field(stated[0])
    saved, replaced = _updated(store, old, Revision(entry.heading, news, style.profile, bool(earlier)), warn)
    return Update(saved, [each._replace(text=f"{name}: {earlier}", fields=()) for each in replaced])


def _records(store: Store, roles: Sequence[str], private: bool, warn: Warn) -> list[Held]:
    """What is said in private never changes a shared record."""
    found = (held for held in read_roles(store, roles, warn) if held[1].fields and is_replaceable(store, held))
    return [held for held in found if held[0].scope == "private" or not private]


def _section_records(store: Store, role: str, private: bool, warn: Warn) -> list[Held]:
    path = store.path_of(role, private=private)
    return [held for held in _records(store, [role], private, warn) if held[0].path == path]


def _has_text(entry: Entry, draft: Draft, form: Form) -> bool:
    if entry.role == "tools" and plain_form(entry.heading) != plain_form(f"Tool: {draft.category}"):
        return False
    return plain_form(entry.statement) in map(plain_form, (draft.text, given_fields(form, draft)[form.main]))


def _news(entry: Entry, values: Mapping[str, str]) -> dict[str, str]:
    return {name: new for name, new in values.items() if plain_form(entry.field(name.casefold())) != plain_form(new)}


def _title(entry: Entry, text: str) -> str:
    number = NUMBERED_TITLE.match(entry.heading)
    return f"{number[0].rstrip() if number else ''} {first_sentence(text, TITLE_LENGTH)}".strip()


def _occurrence(entry: Entry, draft: Draft) -> dict[str, str]:
    count = _COUNT.sub(lambda number: str(int(number[0]) + 1), entry.field(_OCCURRENCES.casefold()) or "1", count=1)
    return {_OCCURRENCES: count, _LAST_OCCURRENCE: draft.date}


def _with_note(value: str, note: str) -> tuple[str, bool]:
    """A field's value with one more note, as a list below its label, and whether another has given way."""
    notes = [each.strip().replace("\n  ", "\n") for each in _NOTE_START.split(value) if each.strip()]
    if plain_form(note) in map(plain_form, (value, *notes)):
        return value, False
    outdated = [position for position, each in enumerate(notes) if is_change(each, note)]
    kept = [each for position, each in enumerate(notes) if position not in outdated]
    items = ["- " + re.sub(r"\n(?=.)", "\n  ", each) for each in (*kept, note)]
    if kept and not outdated:
        return f"{value}\n{items[-1]}", False
    return "\n".join(["", *items]) if kept or _NOTE_START.search(note) else note, bool(outdated)


def _updated(store: Store, old: Held, revision: Revision, warn: Warn, *, is_news: bool = True) -> Update:
    entry = revise(store, old, revision, warn)
    return Update(Saved(old[0], entry, is_news, (), ()), [old[1]] if revision.is_version else [])


def stated_field(text: str) -> tuple[str, str] | None:
    """The field's name, in lower case, and its value."""
    text = text.replace("’", "'").rstrip(".。!！ ")
    for pattern in _STATEMENTS:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            name, value = found["name"].casefold(), found["value"].strip()
            name = _NAMES.get(name, name)
            is_remark = name in _PROPER and value[:1].islower()
            return None if is_remark or len(value) > _LONGEST_VALUE or _NO_VALUE.search(value) else (name, value)
    return None
