"""Find values that are given to a secret's name, in settings, commands, code or prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlore.privacy import patterns, values, words
from memlore.privacy.scan import Span, View, compiled, positions, run_before

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# Under a name that is only sometimes a secret's ("key", "auth"), a value must be as long as a generated key.
_SHORTEST_GENERATED = 20


class _Name(NamedTuple):
    text: str
    kind: str
    # "sure": any literal is a secret. "likely": an opaque one is. "possible": a long generated one is.
    odds: str


class _Value(NamedTuple):
    text: str
    start: int
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def assigned_secrets(view: View) -> Iterator[Span]:
    text = view.text
    for cue in words.NAME_CUES:
        if cue in view.lower:
            yield from _after_cue(view, cue)
    if not text.isascii():
        for cue, kind in words.CHINESE_NAMES:
            if cue in text:
                yield from _after_chinese_name(text, _Name(cue, kind, "sure"))


def _after_cue(view: View, cue: str) -> Iterator[Span]:
    text, done = view.text, 0
    for at in positions(view.lower, cue):
        if at < done or not (link := compiled(patterns.NAME_AND_LINK).match(text, at)):
            continue
        if link["word"] and not run_before(text, at, _NAME_CHARACTERS).startswith("--"):
            continue
        name = _secret_name(run_before(text, at, _NAME_CHARACTERS) + link["rest"])
        value = name and _value_at(text, link.end())
        if name and value and _is_secret(name, link, value):
            done = value.end
            yield value.start, value.end, name.kind


def _after_chinese_name(text: str, name: _Name) -> Iterator[Span]:
    for at in positions(text, name.text):
        link = compiled(patterns.CHINESE_LINK).match(text, at + len(name.text))
        value = link and _value_at(text, link.end())
        if link and value and _is_stated_secret(name, value, linked=bool(link[0].strip(" \"'*"))):
            yield value.start, value.end, name.kind


def _secret_name(name: str) -> _Name | None:
    parts = [part.lower() for part in compiled(patterns.NAME_WORD).findall(name)]
    while len(parts) > 1 and parts[-1] in words.NAME_SUFFIXES:
        parts.pop()
    before, last = ["", "", *parts][-2:]
    if last == "key" and before not in words.PLAIN_KEY_QUALIFIERS:
        return _Name(name, "API key", "sure" if before in words.KEY_QUALIFIERS else "possible")
    if last in words.SHORT_PASSWORD_NAMES:
        return _Name(name, "password", "sure" if before in words.PASSWORD_QUALIFIERS else "likely")
    if last == "auth":
        return _Name(name, "secret", "possible")
    if last == "token" and before in words.PLAIN_TOKEN_QUALIFIERS:
        return None
    for ending, kind in words.NAME_ENDINGS:
        if last.endswith(ending):
            return _Name(name, kind, "likely" if name.lower() in ("token", "credentials", "credential") else "sure")
    return None


def _value_at(text: str, at: int) -> _Value | None:
    found = compiled(patterns.VALUE).match(text, at)
    if not found:
        return None
    if not found["bare"]:
        group = "curly" if found["curly"] else "quoted"
        return _Value(found[group], found.start(group), quoted=True)
    bare = found["bare"]
    if following := compiled(patterns.NEXT_PARAMETER).search(bare):
        bare = bare[: following.start()]
    if not bare.endswith("..."):
        bare = bare.rstrip(".,;:)]}>")
    return _Value(bare, found.start("bare"), quoted=False)


def _is_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if not values.is_literal(value.text):
        return False
    if name.odds == "possible":
        return _is_generated(name, value)
    if link["sign"] or link["tag"] or name.text.startswith("--"):
        return _is_quoted_secret(name, value.text) if value.quoted else _is_bare_secret(name, link, value)
    return _is_stated_secret(name, value, linked=bool(link["verb"] or link["chinese"]))


def _is_generated(name: _Name, value: _Value) -> bool:
    if len(value.text) < _SHORTEST_GENERATED or not compiled(patterns.GENERATED).fullmatch(value.text):
        return False
    # Hashes and UUIDs are everyday keys of caches and tables; only a variable such as MAPS_KEY makes them secret.
    mixed_case = value.text not in (value.text.lower(), value.text.upper())
    return (mixed_case or values.is_environment_name(name.text)) and values.is_opaque(value.text)


def _is_quoted_secret(name: _Name, value: str) -> bool:
    if name.odds != "sure" or values.is_opaque(value):
        return values.is_opaque(value)
    if values.is_environment_name(value) or _letters(name.text).endswith(_letters(value) or "?"):
        return False
    if " " in value or not value.isascii():
        return (
            name.kind == "password"
            and compiled(patterns.PASSPHRASE).fullmatch(value) is not None
            and (words.MESSAGE_WORDS.isdisjoint(value.split()))
        )
    return len(value) >= (3 if name.kind == "password" else 6)


def _is_bare_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if values.is_code(value.text):
        return False
    text = link.string
    name_start = link.end("rest") - len(name.text)
    before = text[max(0, name_start - 40) : name_start]
    after = text[value.end : value.end + 2]
    tight = link["sign"] == "=" and link.end() == link.end("rest") + 1 and after[:1] not in (",", ")")
    if name.text.startswith("--"):
        is_setting = not value.text.startswith("-") and not value.text.isupper() and (tight or name.kind == "password")
    elif tight:
        is_setting = name.text.isupper() or before.endswith(("?", "&", ";")) or name.kind == "password"
    else:
        alone_on_line = not before.rpartition("\n")[2].strip(" \t-+") and after[:1] in ("", "\n", "\r")
        is_word = value.text.isalnum() and not value.text[0].isupper() and value.text == value.text.lower()
        is_yaml = (
            link["sign"] == ":" and alone_on_line and (name.text.isupper() or (name.kind == "password" and is_word))
        )
        is_setting = is_yaml or (name.kind == "password" and value.text.isdigit() and len(value.text) >= 4)
    if is_setting and name.odds == "sure":
        return _is_quoted_secret(name, value.text) and not (value.text.isdigit() and len(value.text) < 4)
    return values.is_opaque(value.text) and not compiled(patterns.WORDS_AND_NUMBER).match(value.text)


def _is_stated_secret(name: _Name, value: _Value, *, linked: bool) -> bool:
    """Judge "the password is X" (linked) and "with password X" (not linked)."""
    if values.is_code(value.text) or not values.is_literal(value.text):
        return False
    if name.kind != "password" or name.odds != "sure":
        return values.is_opaque(value.text) and (linked or _is_generated(name, value))
    if value.text.isdigit():
        return len(value.text) >= (4 if linked else 6)
    return values.is_opaque(value.text) or (linked and value.quoted and _is_quoted_secret(name, value.text))


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")
