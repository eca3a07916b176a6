"""Characters that a terminal would obey or that XML cannot hold."""

from __future__ import annotations

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOT_A_CHARACTER = ("\ufffe", "\uffff")


def visible(text: str) -> str:
    """`text` with each control character spelled out, such as `\\x1b`. Tabs and line feeds stay."""
    shown = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", storable(text))
    for character in _NOT_A_CHARACTER:
        shown = shown.replace(character, "\ufffd")
    return shown


def storable(text: str) -> str:
    """`text` with line feeds as its only line ends, and without the NULs and lone surrogates that break a file."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
