"""Find secrets in a text: by their markers, their format, the text around them, and the name they are given."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memlore.redaction import patterns
from memlore.redaction.scan import Span, View, compiled, positions, run_before

_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_KEY_SHAPE = bytes(ord("k" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = b"k" * patterns.SHORTEST_KEY
_SEPARATORS_TO_SPACES = bytes.maketrans(b"_-.", b"   ")

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# Under a name that is only sometimes a secret's ("key", "auth"), a value must be as long as a generated key.
_SHORTEST_GENERATED = 20
# How far before a quoted value a word such as "key" may stand: about a sentence.
_NEARBY = 80
# Shorter values are counts, flags and abbreviations.
_SHORTEST_PASSWORD, _SHORTEST_PIN, _SHORTEST_TOKEN = 3, 4, 6
# Shorter mixes of letters and digits are mostly names: "utf8", "user1".
_SHORTEST_OPAQUE = 6


class _Name(NamedTuple):
    text: str
    kind: str
    # "sure": any literal is a secret. "likely": an opaque one is. "possible": a long generated one is.
    certainty: str


class _Value(NamedTuple):
    text: str
    start: int
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def private_spans(view: View) -> Iterator[Span]:
    """The `<private>` parts of a text. One that is not closed reaches to the end."""
    if "<private" not in view.lower:
        return
    depth = start = 0
    for tag in compiled(patterns.PRIVATE_TAG).finditer(view.lower):
        if not depth and view.text[tag.start() - 1 : tag.end() + 1] == f"`{view.text[tag.start() : tag.end()]}`":
            continue  # In backticks of its own, the tag is spoken of and not used.
        if not tag["closing"]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), "private span"
    if depth:
        yield start, len(view.text), "private span"


def private_keys(view: View) -> Iterator[Span]:
    """The PEM blocks that hold a private key."""
    if "private key" not in view.lower:
        return
    text, done = view.text, 0
    while header := compiled(patterns.KEY_HEADER).search(text, done):
        done = header.end()
        # Without a footer, only what looks like key material goes, so a note that names the header survives.
        body = compiled(patterns.KEY_TO_FOOTER).match(text, done) or compiled(patterns.KEY_BODY).match(text, done)
        if body:
            done = body.end()
            yield header.start(), done, "private key"


def provider_keys(view: View) -> Iterator[Span]:
    """The keys that have one of the formats in `KEY_FORMATS`."""
    # Only formats whose first two characters begin a part of some long word are tried: that makes a broad table cheap.
    long_words = _long_words(view.narrow)
    if not long_words:
        return
    heads = {part[:2] for part in long_words.translate(_SEPARATORS_TO_SPACES).split()}
    formats = _formats_by_head()
    for _, prefix, kind, rest in sorted(row for head in heads & formats.keys() for row in formats[head]):
        if prefix not in long_words:
            continue
        literal = re.escape(prefix.decode())
        pattern = literal + patterns.KEY_BOUNDARY.replace("PREFIX", literal) + rest
        for key in compiled(pattern).finditer(view.text):
            if not compiled(patterns.MADE_OF_WORDS).fullmatch(key[0]):
                yield key.start(), key.end(), kind


def credentials_in_context(view: View) -> Iterator[Span]:
    """The secrets that the text around them gives away, as in a URL, a header or a command line."""
    for gate, rows in patterns.IN_CONTEXT.items():
        if gate in view.lower:
            for row in rows:
                if row[1] in view.lower:
                    yield from _at_cue(view, *row)


def assigned_secrets(view: View) -> Iterator[Span]:
    """The values of names such as `password` and `API_KEY`, in code, settings and prose."""
    text = view.text
    for cue in patterns.NAME_CUES:
        if cue in view.lower:
            yield from _after_cue(view, cue)
    if "`" in text:
        yield from _quoted_nearby(view)
    if not text.isascii():
        for cue, kind in patterns.CHINESE_NAMES:
            if cue in text:
                yield from _after_chinese_name(text, _Name(cue, kind, "sure"))


@cache
def _formats_by_head() -> dict[bytes, list[tuple[int, bytes, str, str]]]:
    """The key formats by their first two characters, each with its place in the table."""
    formats: dict[bytes, list[tuple[int, bytes, str, str]]] = {}
    for place, (kind, prefixes, rest) in enumerate(patterns.KEY_FORMATS):
        for prefix in prefixes.encode().split():
            formats.setdefault(prefix[:2], []).append((place, prefix, kind, rest))
    return formats


def _long_words(text: bytes) -> bytes:
    """The words that are long enough to be a key, with spaces between them."""
    find = (text.translate(_KEY_SHAPE) + b" ").find
    found, end = [], 0
    while (start := find(_LONG_RUN, end)) >= 0:
        end = find(b" ", start)
        found.append(text[start:end])
        # After "\n" or "%3D", the word proper starts a little later.
        if text[start - 1] in b"\\%":
            found += text[start + 1 : end], text[start + 2 : end]
    return b" ".join(found)


def _at_cue(view: View, kind: str, cue: str, pattern: str, test: str) -> Iterator[Span]:
    is_secret = {"literal": _is_literal, "opaque": _is_opaque, "header": _is_header_value, "cookie": _is_cookie}[test]
    at = view.lower.find(cue)
    while at >= 0:
        found = compiled(pattern).match(view.lower, at)
        if found:
            start = found.start("value")
            value = view.text[start : found.end("value")].rstrip(".")
            if is_secret(value):
                yield start, start + len(value), kind
        at = view.lower.find(cue, found.end() if found else at + 1)


def _is_header_value(value: str) -> bool:
    return _is_opaque(value) or (len(value) >= 12 and _is_literal(value) and not value.isupper())


def _is_cookie(value: str) -> bool:
    return _is_literal(value.partition("=")[2].partition(";")[0]) or ";" in value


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
            if _is_literal(value.text) and _is_generated(name, value):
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
    while len(parts) > 1 and parts[-1] in patterns.NAME_SUFFIXES:
        parts.pop()
    before, last = ["", "", *parts][-2:]
    if last == "key" and before not in patterns.PLAIN_KEY_QUALIFIERS:
        return _Name(name, "API key", "sure" if before in patterns.KEY_QUALIFIERS else "possible")
    if last in patterns.SHORT_PASSWORD_NAMES:
        return _Name(name, "password", "sure" if before in patterns.PASSWORD_QUALIFIERS else "likely")
    if last == "auth":
        return _Name(name, "secret", "possible")
    if last == "token" and before in patterns.PLAIN_TOKEN_QUALIFIERS:
        return None
    for ending, kind in patterns.NAME_ENDINGS:
        if last.endswith(ending):
            return _Name(name, kind, "likely" if name in patterns.AMBIGUOUS_NAMES else "sure")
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
    """The span of a secret value. Only the start of a long unquoted one was read, so this finds its end."""
    was_cut = not value.quoted and len(value.text) > patterns.JUDGED_LENGTH // 2
    rest = compiled(patterns.REST_OF_VALUE).match(text, value.end) if was_cut else None
    return value.start, rest.end() if rest else value.end, name.kind


def _is_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if not _is_literal(value.text):
        return False
    if name.certainty == "possible":
        return _is_generated(name, value)
    if link["sign"] or link["tag"] or name.text.startswith("--"):
        return _is_literal_secret(name, value.text) if value.quoted else _is_bare_secret(name, link, value)
    return _is_stated_secret(name, value, linked=bool(link["verb"] or link["chinese"]))


def _is_generated(name: _Name, value: _Value) -> bool:
    if len(value.text) < _SHORTEST_GENERATED or not compiled(patterns.GENERATED).fullmatch(value.text):
        return False
    if compiled(patterns.VARIABLE_OR_TYPE).match(value.text):
        return False
    # Hashes and UUIDs are everyday keys of caches and tables; only a variable such as MAPS_KEY makes them secret.
    mixed_case = value.text not in (value.text.lower(), value.text.upper())
    return (mixed_case or _is_environment_name(name.text)) and _is_opaque(value.text)


def _is_literal_secret(name: _Name, value: str) -> bool:
    """Whether a value that its syntax shows to be a literal is a secret."""
    if _is_opaque(value):
        return True
    if name.certainty != "sure" or _is_environment_name(value) or _letters(name.text).endswith(_letters(value)):
        return False
    if " " in value or not value.isascii():
        is_phrase = compiled(patterns.PASSPHRASE).fullmatch(value[: patterns.JUDGED_LENGTH]) is not None
        return name.kind == "password" and is_phrase and patterns.MESSAGE_WORDS.isdisjoint(value.split())
    return len(value) >= (_SHORTEST_PASSWORD if name.kind == "password" else _SHORTEST_TOKEN)


def _is_bare_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if name.text.isupper() and _is_unspaced_assignment(link, value):
        return not compiled(patterns.CODE_IN_SETTING).match(value.text) and _is_literal_secret(name, value.text)
    if _is_code(value.text) or name.text in patterns.TEST_RESULTS:
        return False
    if name.certainty == "sure" and _is_setting(name, link, value):
        return _is_literal_secret(name, value.text)
    return _is_opaque(value.text) and not compiled(patterns.VARIABLE_OR_TYPE).match(value.text)


def _is_unspaced_assignment(link: re.Match[str], value: _Value) -> bool:
    """Whether this is NAME=value as a shell or a URL has it, and no keyword argument."""
    unspaced = link["sign"] == "=" and link.end() == link.end("rest") + 1
    return unspaced and not link.string.startswith((",", ")"), value.end)


def _is_setting(name: _Name, link: re.Match[str], value: _Value) -> bool:
    """Whether an unquoted value stands where a flag, a URL or a settings file has a literal, and code has none."""
    is_password = name.kind == "password"
    if name.text.startswith("--"):
        return (
            not value.text.startswith("-")
            and not value.text.isupper()
            and (is_password or _is_unspaced_assignment(link, value))
        )
    if _is_unspaced_assignment(link, value) or link["tag"] or (is_password and value.text.isdigit()):
        return True
    name_start = link.end("rest") - len(name.text)
    indent = link.string[max(0, name_start - 40) : name_start].rpartition("\n")[2]
    if link["sign"] != ":" or indent.strip(" \t-+") or not compiled(patterns.END_OF_LINE).match(link.string, value.end):
        return False
    # What is left is a line of YAML or a field with its type, and types are capitalised.
    return (
        name.text.isupper() or value.text.islower() or (is_password and not value.text.endswith(patterns.TYPE_ENDINGS))
    )


def _is_stated_secret(name: _Name, value: _Value, *, linked: bool) -> bool:
    """Whether X is a secret in "the password is X" (`linked`) or in "with password X" (not `linked`)."""
    if _is_code(value.text) or not _is_literal(value.text):
        return False
    if name.kind != "password":
        return _is_opaque(value.text) if linked else _is_generated(name, value)
    if name.certainty != "sure":
        return linked and name.text != "pass" and _is_opaque(value.text)
    if value.text.isdigit():
        return len(value.text) >= (_SHORTEST_PIN if linked else _SHORTEST_TOKEN)
    return _is_opaque(value.text) or (linked and value.quoted and _is_literal_secret(name, value.text))


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")


def _is_literal(value: str) -> bool:
    """Whether the value stands for itself, and not for something kept elsewhere."""
    value = value[: patterns.JUDGED_LENGTH]
    return not (
        not value.strip()
        or value.lower() in patterns.NOT_VALUES
        or compiled(patterns.PLACEHOLDER).search(value)
        or compiled(patterns.PATH_OR_URL).match(value)
    )


def _is_code(value: str) -> bool:
    """Whether an unquoted value is a call, a subscript or a dotted name."""
    return compiled(patterns.CODE).match(value[: patterns.JUDGED_LENGTH]) is not None


def _is_opaque(value: str) -> bool:
    """Whether the value looks like a secret with no help from its syntax: no word, number, name or known term."""
    value = value[: patterns.JUDGED_LENGTH]
    if len(value) < _SHORTEST_OPAQUE or " " in value or not value.isascii() or value.lower() == value.upper():
        return False
    if compiled(patterns.WORDS).match(value):
        return _has_random_case(value) and _is_literal(value)
    return _is_literal(value) and not (compiled(patterns.TECHNICAL).match(value) or _is_environment_name(value))


def _is_environment_name(value: str) -> bool:
    return compiled(patterns.ENVIRONMENT_NAME).match(value[: patterns.JUDGED_LENGTH]) is not None


def _has_random_case(letters: str) -> bool:
    """Whether the case changes too often for words. Those of a camelCase name average four letters or more."""
    return len(letters) >= 16 and len(letters) < 3.2 * len(compiled(patterns.NAME_WORD).findall(letters))
