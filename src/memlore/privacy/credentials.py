"""Find credentials by their own format, or by the URL, header or command around them."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from memlore.privacy import key_formats, patterns, values
from memlore.privacy.scan import Span, View, compiled

_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_KEY_SHAPE = bytes(ord("k" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = b"k" * key_formats.SHORTEST_KEY
_SEPARATORS_TO_SPACES = bytes.maketrans(b"_-.", b"   ")


def provider_keys(view: View) -> Iterator[Span]:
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
        pattern = literal + key_formats.KEY_BOUNDARY.replace("PREFIX", literal) + rest
        for key in compiled(pattern).finditer(view.text):
            if not compiled(key_formats.MADE_OF_WORDS).fullmatch(key[0]):
                yield key.start(), key.end(), kind


@cache
def _formats_by_head() -> dict[bytes, list[tuple[int, bytes, str, str]]]:
    """Each row begins with its place in the table, where a narrow format comes before a broad one."""
    formats: dict[bytes, list[tuple[int, bytes, str, str]]] = {}
    for place, (kind, prefixes, rest) in enumerate(key_formats.KEY_FORMATS):
        for prefix in prefixes.encode().split():
            formats.setdefault(prefix[:2], []).append((place, prefix, kind, rest))
    return formats


def _long_words(text: bytes) -> bytes:
    find = (text.translate(_KEY_SHAPE) + b" ").find
    found, end = [], 0
    while (start := find(_LONG_RUN, end)) >= 0:
        end = find(b" ", start)
        found.append(text[start:end])
        # After "\n" or "%3D", the word proper starts a little later.
        if text[start - 1] in b"\\%":
            found += text[start + 1 : end], text[start + 2 : end]
    return b" ".join(found)


def credentials_in_context(view: View) -> Iterator[Span]:
    for gate, rows in patterns.IN_CONTEXT.items():
        if gate in view.lower:
            for row in rows:
                if row[1] in view.lower:
                    yield from _at_cue(view, *row)


def _at_cue(view: View, kind: str, cue: str, pattern: str, test: str) -> Iterator[Span]:
    at = view.lower.find(cue)
    while at >= 0:
        found = compiled(pattern).match(view.lower, at)
        if found:
            start = found.start("value")
            value = view.text[start : found.end("value")].rstrip(".")
            if _TESTS[test](value):
                yield start, start + len(value), kind
        at = view.lower.find(cue, found.end() if found else at + 1)


def _is_header_value(value: str) -> bool:
    return values.is_opaque(value) or (len(value) >= 12 and values.is_literal(value) and not value.isupper())


def _is_cookie(value: str) -> bool:
    return values.is_literal(value.partition("=")[2].partition(";")[0]) or ";" in value


_TESTS: dict[str, Callable[[str], bool]] = {
    "literal": values.is_literal,
    "opaque": values.is_opaque,
    "header": _is_header_value,
    "cookie": _is_cookie,
}
