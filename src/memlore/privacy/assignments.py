"""Find values that are given to a secret's name, in settings, commands, code or prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlore.privacy import patterns, values, words
from memlore.privacy.scan import Span, View, compiled, positions, run_before

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# Under a name that is only sometimes a secret's ("key", "auth"), a value must be as long as a generated key.
_SHORTEST_GENERATED = 20
# About a sentence.
_NEARBY = 80
# Shorter values are counts, flags and abbreviations.
_SHORTEST_PASSWORD, _SHORTEST_PIN, _SHORTEST_TOKEN = 3, 4, 6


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
    if "`" in text:
        yield from _quoted_nearby(view)
    if not text.isascii():
        for cue, kind in words.CHINESE_NAMES:
            if cue in text:
                yield from _after_chinese_name(text, _Name(cue, kind, "sure"))


def _after_cue(view: View, cue: str) -> Iterator[Span]:
    text, done = view.text, 0
    for at in positions(view.lower, cue):
        # Nearly every test run says "passed", and the pattern takes milliseconds to compile.
        if view.lower.startswith(("passed", "passing", "passes"), at):
            continue
        if at < done or not (link := compiled(patterns.NAME_AND_LINK).match(text, at)):
            continue
        if link["word"] and not run_before(text, at, _NAME_CHARACTERS).startswith("--"):
            continue
        name = _secret_name(run_before(text, at, _NAME_CHARACTERS) + link["rest"])
        value = name and _value_at(text, link.end())
        if name and value and _is_secret(name, link, value):
            span = _span(text, name, value)
            done = span[1]
            yield span


def _quoted_nearby(view: View) -> Iterator[Span]:
    """A generated value in backticks, soon after talk of a secret: "Rotate the key. You pasted `…`"."""
    for quoted in compiled(patterns.QUOTED_RUN).finditer(view.text):
        before = view.lower[max(quoted.start() - _NEARBY, 0) : quoted.start()]
        if named := compiled(patterns.SECRET_WORD).search(before):
            name, value = _Name(named[0], "key", "possible"), _Value(quoted[1], quoted.start(1), True)
            if values.is_literal(value.text) and _is_generated(name, value):
                yield _span(view.text, name, value)


def _after_chinese_name(text: str, name: _Name) -> Iterator[Span]:
    for at in positions(text, name.text):
        link = compiled(patterns.CHINESE_LINK).match(text, at + len(name.text))
        if not link or not (value := _value_at(text, link.end())):
            continue
        # A Latin word that ends a Chinese clause stands out as if it were quoted.
        if text[value.end : value.end + 1] in "，。；！\n":
            value = value._replace(quoted=value.quoted or len(value.text) < _SHORTEST_GENERATED)
        if _is_stated_secret(name, value, linked=bool(link[0].strip(" \"'*"))):
            yield _span(text, name, value)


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
            return _Name(name, kind, "likely" if name in words.AMBIGUOUS_NAMES else "sure")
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
    elif text.startswith("…", found.end()):
        return None
    if not bare.endswith("..."):
        bare = bare.rstrip(".,;:)]}>")
    return _Value(bare, found.start("bare"), quoted=False)


def _span(text: str, name: _Name, value: _Value) -> Span:
    """Only the start of a long unquoted value was read to judge it; all of it goes."""
    was_cut = not value.quoted and len(value.text) > patterns.JUDGED_LENGTH // 2
    rest = compiled(patterns.REST_OF_VALUE).match(text, value.end) if was_cut else None
    return value.start, rest.end() if rest else value.end, name.kind


def _is_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if not values.is_literal(value.text):
        return False
    if name.odds == "possible":
        return _is_generated(name, value)
    if link["sign"] or link["tag"] or name.text.startswith("--"):
        return _is_given_secret(name, value.text) if value.quoted else _is_bare_secret(name, link, value)
    return _is_stated_secret(name, value, linked=bool(link["verb"] or link["chinese"]))


def _is_generated(name: _Name, value: _Value) -> bool:
    if len(value.text) < _SHORTEST_GENERATED or not compiled(patterns.GENERATED).fullmatch(value.text):
        return False
    if compiled(patterns.VARIABLE_OR_TYPE).match(value.text):
        return False
    # Hashes and UUIDs are everyday keys of caches and tables; only a variable such as MAPS_KEY makes them secret.
    mixed_case = value.text not in (value.text.lower(), value.text.upper())
    return (mixed_case or values.is_environment_name(name.text)) and values.is_opaque(value.text)


def _is_given_secret(name: _Name, value: str) -> bool:
    """Judge a value that its syntax shows to be a literal."""
    if values.is_opaque(value):
        return True
    if name.odds != "sure" or values.is_environment_name(value) or _letters(name.text).endswith(_letters(value)):
        return False
    if " " in value or not value.isascii():
        is_phrase = compiled(patterns.PASSPHRASE).fullmatch(value[: patterns.JUDGED_LENGTH]) is not None
        return name.kind == "password" and is_phrase and words.MESSAGE_WORDS.isdisjoint(value.split())
    return len(value) >= (_SHORTEST_PASSWORD if name.kind == "password" else _SHORTEST_TOKEN)


def _is_bare_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if name.text.isupper() and _is_tight(link, value):
        return not compiled(patterns.CODE_IN_SETTING).match(value.text) and _is_given_secret(name, value.text)
    if values.is_code(value.text) or name.text in words.TEST_RESULTS:
        return False
    if name.odds == "sure" and _is_setting(name, link, value):
        return _is_given_secret(name, value.text)
    return values.is_opaque(value.text) and not compiled(patterns.VARIABLE_OR_TYPE).match(value.text)


def _is_tight(link: re.Match[str], value: _Value) -> bool:
    """Whether this is NAME=value as a shell or a URL has it, and no keyword argument."""
    unspaced = link["sign"] == "=" and link.end() == link.end("rest") + 1
    return unspaced and not link.string.startswith((",", ")"), value.end)


def _is_setting(name: _Name, link: re.Match[str], value: _Value) -> bool:
    """Whether an unquoted value stands where a flag, a URL or a settings file has a literal, and code has none."""
    is_password = name.kind == "password"
    if name.text.startswith("--"):
        return not value.text.startswith("-") and not value.text.isupper() and (is_password or _is_tight(link, value))
    if _is_tight(link, value) or link["tag"] or (is_password and value.text.isdigit()):
        return True
    name_start = link.end("rest") - len(name.text)
    indent = link.string[max(0, name_start - 40) : name_start].rpartition("\n")[2]
    if link["sign"] != ":" or indent.strip(" \t-+") or not compiled(patterns.END_OF_LINE).match(link.string, value.end):
        return False
    # What is left is a line of YAML or a field with its type, and types are capitalised.
    return name.text.isupper() or value.text.islower() or (is_password and not value.text.endswith(words.TYPE_ENDINGS))


def _is_stated_secret(name: _Name, value: _Value, *, linked: bool) -> bool:
    """Judge "the password is X" (linked) and "with password X" (not linked)."""
    if values.is_code(value.text) or not values.is_literal(value.text):
        return False
    if name.kind != "password":
        return values.is_opaque(value.text) if linked else _is_generated(name, value)
    if name.odds != "sure":
        return linked and name.text != "pass" and values.is_opaque(value.text)
    if value.text.isdigit():
        return len(value.text) >= (_SHORTEST_PIN if linked else _SHORTEST_TOKEN)
    return values.is_opaque(value.text) or (linked and value.quoted and _is_given_secret(name, value.text))


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")
