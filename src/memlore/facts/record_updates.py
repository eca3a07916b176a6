"""Change an existing record when a new text is about it. The caller holds the store's lock."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import Warn
from memlore.facts.drafts import TITLE_LENGTH, Draft, Request, given_fields, style_of
from memlore.facts.replacement import is_replaceable, revise
from memlore.facts.writer import Saved
from memlore.layouts.record_forms import Form
from memlore.markdown.entries import NUMBERED_TITLE
from memlore.store.project import Store
from memlore.store.reader import Located, read_roles
from memlore.store.record_edits import Revision
from memlore.text.excerpts import first_sentence
from memlore.text.fact_changes import is_change
from memlore.text.words import plain_form

_OCCURRENCES, _LAST_OCCURRENCE, _LAST_UPDATED = "Occurrences", "Last Occurrence", "Last Updated"
_TOOL_NOTES = ("Common Issues", "Workarounds", "Best Practices")
_COUNT = re.compile(r"\d{1,9}")
_NOTE_START = re.compile(r"(?:^|\n)[-*+] ")

# The ways to state a field of the user's profile, and other names for those fields.
_PROFILE_STATEMENTS = (
    r"(?:my|(?:the )?user's) (?P<name>[\w ]{1,30}?)(?: is now| is|:) (?P<value>.+)",
    r"(?P<name>[\w ]{1,30}?) ?[:：] ?(?P<value>.+)",
    r"(?:我|用户)的(?P<name>\w{1,6}?)(?:现在)?是 ?(?P<value>.+)",
    r"我(?P<name>叫) ?(?P<value>.+)",
)
_PROFILE_SYNONYMS = {
    "time zone": "timezone", "job": "role", "job title": "role", "occupation": "role",
    "时区": "timezone", "名字": "name", "姓名": "name", "叫": "name", "职业": "role", "角色": "role",
}  # fmt: skip
# What follows "is" may also be a remark or a second statement, and neither is a value.
_NO_VALUE = re.compile(r"^(?:not|no|never|in|on|at|to|for)\b|\b(?:I|my|we|but|so|because)\b|[;；，。?？\n]|\. ")
_PROPER_NOUN_FIELDS = ("name", "timezone")
_LONGEST_VALUE = 60


class Update(NamedTuple):
    """The record as it is now, and the version that has gone to its history, if one has."""

    saved: Saved
    replaced: list[Entry]


def update_record(store: Store, draft: Draft, request: Request, warn: Warn) -> Update | None:
    """Put the draft into the tool's section, the profile or the record that it is about. None if there is none."""
    style, private, anywhere = style_of(store), request.private, request.to is None
    if draft.role == "tools" and (update := add_to_tool(store, draft, warn, private=private)):
        return update
    may_be_profile = style.profile and (anywhere or draft.role == "user")
    update = _set_in_profile(store, draft, warn, private=private) if may_be_profile else None
    return update or update_same(store, draft, warn, private=private, anywhere=anywhere, counts=True)


def update_same(
    store: Store, draft: Draft, warn: Warn, *, private: bool, anywhere: bool, counts: bool
) -> Update | None:
    """Give the draft's fields to the record that has its text. With `counts`, count an error pattern once more."""
    forms = style_of(store).forms
    roles = [role for role in forms if role == draft.role or (anywhere and draft.fields)]
    records = _records(store, roles, private, warn) if draft.fields or draft.role == "errors" else []
    same = [each for each in records if _has_text(each.entry, draft, forms[each.entry.role])]
    if not same:
        return None
    old = min(same, key=lambda each: (each.entry.retired, each.entry.role != draft.role))
    entry, form = old.entry, forms[old.entry.role]
    given = {name: value for name, value in given_fields(form, draft).items() if value != draft.text}
    title = _title(entry, given.pop("Title")) if "Title" in given and "{title}" in form.title else entry.heading
    changes = _changed_values(entry, given)
    is_changed = bool(changes) or title != entry.heading
    implied = _next_occurrence(entry, draft) if entry.role == "errors" and counts else {}
    implied |= {_LAST_UPDATED: draft.date} if entry.role == "tools" and is_changed else {}
    values = {**changes, **{name: value for name, value in implied.items() if name not in given}}
    if is_changed or (values and _OCCURRENCES not in given):
        return _updated(
            store, old, Revision(title, values, form.names, is_version=is_changed), warn, is_changed=is_changed
        )
    # An unchanged record that still holds is left to `save`, so that a run which was cut short gets finished.
    return Update(Saved(*old, False), []) if entry.retired or entry.role != draft.role else None


def reword_issue(store: Store, draft: Draft, old: Located, warn: Warn) -> Update:
    """Replace an issue's text with the draft's. It gets today's date, and keeps its number and other fields."""
    form = style_of(store).forms[draft.role]
    given = {"Date": draft.date, **given_fields(form, draft)}
    title = _title(old.entry, given.pop("Title", draft.text))
    return _updated(
        store, old, Revision(title, _changed_values(old.entry, given), form.names, origin=draft.origin), warn
    )


def add_to_tool(store: Store, draft: Draft, warn: Warn, *, private: bool) -> Update | None:
    """Add the draft to its tool's section, if the layout has one for each. A note that it changes is replaced."""
    if not style_of(store).one_section_each:
        return None
    sections = (each for each in _section_records(store, "tools", private, warn) if not each.entry.retired)
    if not (old := next((each for each in sections if draft.is_for_tool_of(each.entry)), None)):
        return None
    entry, form = old.entry, style_of(store).forms["tools"]
    values = given_fields(form, draft)
    is_lossy = False
    for name, value in values.items():
        if name in _TOOL_NOTES:
            values[name], has_lost = _with_note(entry.field(name.casefold()), value)
        else:
            has_lost = bool(entry.field(name.casefold()) and _changed_values(entry, {name: value}))
        is_lossy |= has_lost
    if not (changes := _changed_values(entry, values)):
        return Update(Saved(*old, False), [])
    revision = Revision(
        entry.heading, {**changes, _LAST_UPDATED: values.get(_LAST_UPDATED, draft.date)}, form.names, is_lossy
    )
    return _updated(store, old, revision, warn)


def _set_in_profile(store: Store, draft: Draft, warn: Warn, *, private: bool) -> Update | None:
    """Set the field that "My timezone is ..." names, if the user's profile is a record."""
    style, heading = style_of(store), plain_form(store.layout["user"].heading)
    if draft.fields or not (stated := _stated_field(draft.text)):
        return None
    records = _section_records(store, "user", private, warn)
    if not (old := next((each for each in records if plain_form(each.entry.heading) == heading), None)):
        return None
    entry = old.entry
    names = (*(name for name, _ in entry.fields), *style.profile)
    # The profile can have many notes, and a new one replaces none of them.
    if stated[0] == "notes" or not (name := next((name for name in names if name.casefold() == stated[0]), None)):
        return None
    if not (changes := _changed_values(entry, {name: stated[1]})):
        return Update(Saved(*old, False), [])
    earlier = entry.field(stated[0])
    saved, replaced = _updated(store, old, Revision(entry.heading, changes, style.profile, bool(earlier)), warn)
    return Update(saved, [each._replace(text=f"{name}: {earlier}", fields=()) for each in replaced])


def _stated_field(text: str) -> tuple[str, str] | None:
    """The profile field that `text` states, in lower case, and its value."""
    text = text.replace("’", "'").rstrip(".。!！ ")
    for pattern in _PROFILE_STATEMENTS:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            name, value = found["name"].casefold(), found["value"].strip()
            name = _PROFILE_SYNONYMS.get(name, name)
            is_remark = name in _PROPER_NOUN_FIELDS and value[:1].islower()
            return None if is_remark or len(value) > _LONGEST_VALUE or _NO_VALUE.search(value) else (name, value)
    return None


def _records(store: Store, roles: Sequence[str], private: bool, warn: Warn) -> list[Located]:
    """The records of these roles that may be changed. A private text never changes a shared record."""
    found = (each for each in read_roles(store, roles, warn) if each.entry.fields and is_replaceable(store, each))
    return [each for each in found if each.source.scope == "private" or not private]


def _section_records(store: Store, role: str, private: bool, warn: Warn) -> list[Located]:
    path = store.path_of(role, private=private)
    return [each for each in _records(store, [role], private, warn) if each.source.path == path]


def _has_text(entry: Entry, draft: Draft, form: Form) -> bool:
    if entry.role == "tools" and not draft.is_for_tool_of(entry):
        return False
    return plain_form(entry.statement) in map(plain_form, (draft.text, given_fields(form, draft)[form.main]))


def _changed_values(entry: Entry, values: Mapping[str, str]) -> dict[str, str]:
    return {name: new for name, new in values.items() if plain_form(entry.field(name.casefold())) != plain_form(new)}


def _title(entry: Entry, text: str) -> str:
    number = NUMBERED_TITLE.match(entry.heading)
    return f"{number[0].rstrip() if number else ''} {first_sentence(text, TITLE_LENGTH)}".strip()


def _next_occurrence(entry: Entry, draft: Draft) -> dict[str, str]:
    count = _COUNT.sub(lambda number: str(int(number[0]) + 1), entry.field(_OCCURRENCES.casefold()) or "1", count=1)
    return {_OCCURRENCES: count, _LAST_OCCURRENCE: draft.date}


def _with_note(value: str, note: str) -> tuple[str, bool]:
    """A field's value with one more note, as a list below its label, and whether that replaced another note."""
    notes = [each.strip().replace("\n  ", "\n") for each in _NOTE_START.split(value) if each.strip()]
    if plain_form(note) in map(plain_form, (value, *notes)):
        return value, False
    outdated = [position for position, each in enumerate(notes) if is_change(each, note)]
    kept = [each for position, each in enumerate(notes) if position not in outdated]
    items = ["- " + re.sub(r"\n(?=.)", "\n  ", each) for each in (*kept, note)]
    if kept and not outdated:
        return f"{value}\n{items[-1]}", False
    return "\n".join(["", *items]) if kept or _NOTE_START.search(note) else note, bool(outdated)


def _updated(store: Store, old: Located, revision: Revision, warn: Warn, *, is_changed: bool = True) -> Update:
    entry = revise(store, old, revision, warn)
    return Update(Saved(old.source, entry, is_changed), [old.entry] if revision.is_version else [])
