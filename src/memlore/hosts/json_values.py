"""Read values out of JSON that others wrote. A value of the wrong type reads as an empty one, and never raises."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping

Record = Mapping[str, object]

# As seconds since 1970 this would be the year 5138, so a larger number counts milliseconds.
MILLISECONDS_FROM = 1e11
_TEXT_BLOCKS = frozenset({"", "text", "input_text", "output_text"})
# Programs that write JSON by hand leave tabs and escape codes in their strings.
_DECODER = json.JSONDecoder(strict=False)
# No id or code is longer, and Python refuses to read a number of some thousand digits.
_LONGEST_INTEGER = 100


def parsed(source: str | bytes) -> object:
    """The value that `source` spells, or None if it is no JSON."""
    try:
        return decoded(source if isinstance(source, str) else source.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def decoded(text: str) -> object:
    """The value that `text` spells. It raises `JSONDecodeError`, or `RecursionError` if it nests too deeply."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        return json.loads(text, strict=False, parse_int=lambda n: int(n) if len(n) <= _LONGEST_INTEGER else None)


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def unpacked(value: object) -> Record:
    """An object, which may have been sent as a string of JSON."""
    return record(parsed(value) if isinstance(value, str) else value)


def items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def records(value: object) -> list[Record]:
    return [item for item in items(value) if isinstance(item, dict)]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def integer(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def label(value: object) -> str:
    """An id, which may have been written as a number."""
    return string(value) if integer(value) is None else str(value)


def first(source: Record, *keys: str) -> str:
    """The first of `keys` that holds some text."""
    for key in keys:
        if isinstance(text := source.get(key), str) and text:
            return text
    return ""


def texts(content: object) -> list[str]:
    """The pieces of text in a message's content: a string, a block or a list of them. Thinking is left out."""
    pieces = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, str):
            pieces.append(block)
        elif isinstance(block, dict) and string(block.get("type")).lower() in _TEXT_BLOCKS and not block.get("thought"):
            pieces.append(string(block.get("text")))
    return [piece for piece in pieces if piece]


def joined(content: object) -> str:
    return "\n".join(texts(content))


def iso_time(value: object) -> str:
    """A time in ISO 8601, from one that is already, or from seconds or milliseconds since 1970."""
    if isinstance(value, str):
        return value if value[:4].isdigit() and value[4:5] == "-" else ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return ""
    try:
        seconds = value / 1000 if value > MILLISECONDS_FROM else value
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    except (ValueError, OverflowError, OSError):
        return ""


def dig(value: object, *keys: str) -> object:
    """What nested tables hold under `keys`, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
