"""Find credentials by their own format, or by the URL, header or command around them."""

import re
from collections.abc import Callable, Iterator

from memlore.privacy import key_formats, patterns, values
from memlore.privacy.scan import Span, View, compiled

_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_KEY_SHAPE = bytes(ord("k" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = b"k" * key_formats.SHORTEST_KEY
_FORMATS = [(prefix, kind, rest) for kind, prefixes, rest in key_formats.KEY_FORMATS for prefix in prefixes.split()]


def provider_keys(view: View) -> Iterator[Span]:
    # Looking for each prefix in the long words alone is what makes a broad table cheap.
    long_words = _long_words(view)
    if not long_words:
        return
    for prefix, kind, rest in [row for row in _FORMATS if row[0] in long_words]:
        literal = re.escape(prefix)
        pattern = literal + key_formats.KEY_BOUNDARY.replace("PREFIX", literal) + rest
        for key in compiled(pattern).finditer(view.text):
            if not compiled(key_formats.MADE_OF_WORDS).fullmatch(key[0]):
                yield key.start(), key.end(), kind


def _long_words(view: View) -> str:
    shape = view.narrow.translate(_KEY_SHAPE) + b" "
    found, end = [], 0
    while (start := shape.find(_LONG_RUN, end)) >= 0:
        end = shape.find(b" ", start)
        found.append(view.text[start:end])
    return " ".join(found)


def credentials_in_context(view: View) -> Iterator[Span]:
    lower = view.lower
    for kind, cue, pattern, test in [row for row in patterns.IN_CONTEXT if row[1] in lower]:
        at = lower.find(cue)
        while at >= 0:
            found = compiled(pattern).match(lower, at)
            if found:
                start = found.start("value")
                value = view.text[start : found.end("value")].rstrip(".")
                if _TESTS[test](value):
                    yield start, start + len(value), kind
            at = lower.find(cue, found.end() if found else at + 1)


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
