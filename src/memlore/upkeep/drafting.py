"""Check and redact what a caller gave to `remember`, and choose its role and heading."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memlore.entry import Pairs
from memlore.errors import InputError
from memlore.files.intake import Intake
from memlore.files.layouts import BLOCKS, role_named
from memlore.files.store import Store
from memlore.text.dates import today
from memlore.text.excerpts import one_line
from memlore.upkeep.drafts import Draft
from memlore.upkeep.placement.blocks import place
from memlore.upkeep.placement.requests import strip_request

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
