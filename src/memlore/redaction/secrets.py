"""Find secrets in a text: by their markers, their format, the text around them, and the name they are given."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memlore.redaction import patterns
from memlore.redaction.scan import DIGITS_TO_ZERO, Span, View, compiled, positions, run_before, shape_table
from memlore.redaction.values import (
    CHOSEN,
    HEX,
    MIXED,
    RANDOM,
    is_code,
    is_environment_name,
    is_literal,
    is_opaque,
    look_of,
)

_KEY_SHAPE = shape_table({"k": patterns.NAME_CHARACTERS + "."})
_LONG_RUN = b"k" * patterns.SHORTEST_KEY
_SEPARATORS_TO_SPACES = bytes.maketrans(b"_-.", b"   ")
_PORT_FIELDS = (b":0000:", b":00000:", b":*:")

# Under a name that is only sometimes a secret's ("key", "auth"), a value must be as long as a generated key.
_SHORTEST_GENERATED = 20
# Shorter values are counts, flags and abbreviations.
_SHORTEST_PASSWORD, _SHORTEST_PIN, _SHORTEST_TOKEN = 3, 4, 6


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
    last_closing = view.lower.rfind("</private")
    for tag in compiled(patterns.PRIVATE_TAG).finditer(view.lower):
        if not depth and view.text[tag.start() - 1 : tag.end() + 1] == f"`{view.text[tag.start() : tag.end()]}`":
            continue  # In backticks of its own, the tag is spoken of and not used.
        if not depth and not tag["closing"] and _is_type_argument(view, tag, last_closing):
            continue
        if not tag["closing"]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), "private span"
    if depth:
        yield start, len(view.text), "private span"


def _is_type_argument(view: View, tag: re.Match[str], last_closing: int) -> bool:
    """Whether a tag that nothing closes belongs to code, as in `PKey<Private>`."""
    before = view.narrow[max(0, tag.start() - 1) : tag.start()]
    is_attached = before.isalnum() or view.text.endswith("::", 0, tag.start())
    return tag.start() > last_closing and is_attached and view.text.startswith("<Private>", tag.start())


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
        if gate in (view.cues if gate.isalpha() else view.lower):
            for row in rows:
                if row[1] in view.lower:
                    yield from _at_cue(view, *row)


def connection_passwords(view: View) -> Iterator[Span]:
    """The passwords in `user:password@host`, `user/password@host`, `address:password` and `.pgpass` lines."""
    text, done = view.text, 0
    for at in positions(text, "@"):
        pair = compiled(patterns.AFTER_ADDRESS).match(text, at) if text[at - 1 : at].isalnum() else None
        if pair and look_of(pair["value"]) in (RANDOM, CHOSEN):
            yield *pair.span("value"), "password"
        start = max(done, at - patterns.JUDGED_LENGTH)
        word = "".join(text[start : at + 1].rsplit(None, 1)[-1:])
        if at < done or "://" in word or not (":" in word or "/" in word):
            continue
        for login in compiled(patterns.LOGIN).finditer(text, at + 1 - len(word), at + patterns.JUDGED_LENGTH):
            if login.start() < at and _is_login(view, login):
                yield *login.span("value"), "password"
            done = max(at, login.end("value"))
            break
    if text.count(":") >= 4 and any(port in view.narrow.translate(DIGITS_TO_ZERO) for port in _PORT_FIELDS):
        lines = compiled(patterns.PGPASS).finditer(text)
        yield from ((*line.span("value"), "password") for line in lines if is_literal(line["value"]))


def kubernetes_secrets(view: View) -> Iterator[Span]:
    """Every value in the data of a Kubernetes Secret, whatever its name."""
    if "Secret" not in view.text or "kind" not in view.text:
        return
    at = 0
    for document in view.text.replace("\\n", " \n").split("\n---"):
        if compiled(patterns.SECRET_KIND).search(document):
            for data in compiled(patterns.SECRET_DATA).finditer(document):
                for field in compiled(patterns.DATA_FIELD).finditer(document, *data.span("fields")):
                    if is_literal(field["value"]):
                        yield at + field.start("value"), at + field.end("value"), "secret"
        at += len(document) + len("\n---")


def assigned_secrets(view: View) -> Iterator[Span]:
    """The values of names such as `password` and `API_KEY`, in code, settings and prose."""
    text = view.text
    for cue in patterns.NAME_CUES:
        if cue in view.cues:
            yield from _after_cue(view, cue)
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
    return b" ".join(set(found))


def _at_cue(view: View, kind: str, cue: str, pattern: str, test: str) -> Iterator[Span]:
    is_secret = {"literal": is_literal, "opaque": is_opaque, "header": _is_header_value, "cookie": _is_cookie}[test]
    at = view.lower.find(cue)
    while at >= 0:
        found = compiled(pattern).match(view.lower, at)
        if found:
            start = found.start("value")
            value = view.text[start : found.end("value")].rstrip(".")
            if is_secret(value):
                yield start, start + len(value), kind
        at = view.lower.find(cue, found.end() if found else at + 1)


def _is_login(view: View, login: re.Match[str]) -> bool:
    """Whether this is a login, and no package with its version or label with an e-mail address."""
    before = view.lower[max(0, login.start() - patterns.JUDGED_LENGTH) : login.start()].rpartition("\n")[2]
    if login["socket"] or compiled(patterns.ORACLE).search(before):
        return is_literal(login["value"])
    return look_of(login["value"]) in ((RANDOM, CHOSEN, MIXED) if login["port"] else (RANDOM, CHOSEN))


def _is_header_value(value: str) -> bool:
    return is_opaque(value) or (len(value) >= 12 and is_literal(value) and not value.isupper())


def _is_cookie(value: str) -> bool:
    return is_literal(value.partition("=")[2].partition(";")[0]) or ";" in value


def _after_cue(view: View, cue: str) -> Iterator[Span]:
    text, done = view.text, 0
    for at in positions(view.lower, cue):
        # Nearly every test run says "passed", and the pattern takes milliseconds to compile.
        if view.lower.startswith(patterns.TEST_WORDS, at):
            continue
        if at < done or not (link := compiled(patterns.NAME_AND_LINK).match(text, at)):
            continue
        if link["word"] and not run_before(text, at, patterns.NAME_CHARACTERS).startswith("--"):
            continue
        name = _secret_name(run_before(text, at, patterns.NAME_CHARACTERS) + link["rest"])
        value = name and _value_at(text, link.end())
        if name and value and _is_secret(name, link, value):
            span = _span(text, name, value)
            done = span[1]
            yield span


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
    # The quote may as well end a string, to which the code adds something.
    if not found or compiled(patterns.CONCATENATION).match(text, at):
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
    if not is_literal(value.text):
        return False
    if name.certainty == "possible":
        return _is_generated(name, value)
    if name.kind != "password" and _names_a_secret(name, value):
        return False
    if link["default"]:
        closed = link.string.startswith((")", ";", "\n"), value.end + 1) or value.end + 1 == len(link.string)
        return value.quoted and closed and name.text.isupper() and _is_literal_secret(name, value.text)
    if link["sign"] or link["tag"] or name.text.startswith("--"):
        return _is_literal_secret(name, value.text) if value.quoted else _is_bare_secret(name, link, value)
    return _is_stated_secret(name, value, linked=bool(link["verb"] or link["chinese"]))


def _names_a_secret(name: _Name, value: _Value) -> bool:
    """Whether the value says which secret is meant, as in `existingSecret: postgres-credentials`."""
    words = [word.lower() for word in compiled(patterns.NAME_WORD).findall(name.text)]
    if "secret" not in words or name.text.isupper() or not compiled(patterns.SLUG).fullmatch(value.text):
        return False
    if not patterns.REFERENCE_QUALIFIERS.isdisjoint(words):
        return True
    return words[0] not in patterns.KEY_QUALIFIERS - {"secret"} and value.text.endswith(patterns.REFERENCE_ENDINGS)


def _is_generated(name: _Name, value: _Value) -> bool:
    if len(value.text) < _SHORTEST_GENERATED or not compiled(patterns.GENERATED).fullmatch(value.text):
        return False
    if compiled(patterns.VARIABLE_OR_TYPE).match(value.text):
        return False
    # Hashes and UUIDs are everyday keys of caches and tables; only a variable such as MAPS_KEY makes them secret.
    mixed_case = value.text not in (value.text.lower(), value.text.upper()) and look_of(value.text) != HEX
    return (mixed_case or is_environment_name(name.text)) and is_opaque(value.text)


def _is_literal_secret(name: _Name, value: str) -> bool:
    """Whether a value that its syntax shows to be a literal is a secret."""
    if is_opaque(value):
        return True
    if name.certainty != "sure" or is_environment_name(value) or _letters(name.text).endswith(_letters(value)):
        return False
    if " " in value or not value.isascii():
        is_phrase = compiled(patterns.PASSPHRASE).fullmatch(value[: patterns.JUDGED_LENGTH]) is not None
        return name.kind == "password" and is_phrase and patterns.MESSAGE_WORDS.isdisjoint(value.split())
    return len(value) >= (_SHORTEST_PASSWORD if name.kind == "password" else _SHORTEST_TOKEN)


def _is_bare_secret(name: _Name, link: re.Match[str], value: _Value) -> bool:
    if name.text.isupper() and _is_unspaced_assignment(link, value):
        return not compiled(patterns.CODE_IN_SETTING).match(value.text) and _is_literal_secret(name, value.text)
    if is_code(value.text) or name.text in patterns.TEST_RESULTS:
        return False
    if name.certainty == "sure" and _is_setting(name, link, value):
        return _is_literal_secret(name, value.text)
    return is_opaque(value.text) and not compiled(patterns.VARIABLE_OR_TYPE).match(value.text)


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
    if is_code(value.text) or not is_literal(value.text):
        return False
    if name.kind != "password":
        return is_opaque(value.text) if linked else _is_generated(name, value)
    if name.certainty != "sure":
        return linked and name.text.lower() != "pass" and is_opaque(value.text)
    if value.text.isdigit():
        return len(value.text) >= (_SHORTEST_PIN if linked else _SHORTEST_TOKEN)
    return is_opaque(value.text) or (linked and value.quoted and _is_literal_secret(name, value.text))


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")
