"""Bytes to text, and the characters that a file, a terminal or XML cannot take."""

from __future__ import annotations

import json
import re

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_NOT_A_CHARACTER = ("\ufffe", "\uffff")


def text_of(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or UTF-32, without the byte-order mark. No other encoding is guessed at."""
    return data.decode(json.detect_encoding(data), errors)


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that `data` starts with, if any, and the codec that writes more text after it."""
    name = json.detect_encoding(data)
    mark = data[: len("".encode(name))]
    # Without a byte order in their name, these codecs would write the machine's own.
    order = ("-le" if mark[0] == 0xFF else "-be") if name in ("utf-16", "utf-32") else ""
    return mark, name.removesuffix("-sig") + order


def storable(text: str) -> str:
    """`text` with line feeds as its only line ends, and without the NULs and lone surrogates that break a file."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def visible(text: str) -> str:
    """`text` with each control character spelled out, such as `\\x1b`. Tabs and line feeds stay."""
    shown = re.sub(_CONTROL, lambda match: f"\\x{ord(match[0]):02x}", storable(text))
    for character in _NOT_A_CHARACTER:
        shown = shown.replace(character, "\ufffd")
    return shown
