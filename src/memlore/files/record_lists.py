"""Agent Studio's `patterns.json` and `gotchas.json`: arrays of records or of bare strings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memlore.entry import Entry, short_hash
from memlore.errors import StorageError
from memlore.files.sources import Source
from memlore.privacy.redaction import redact
from memlore.text.controls import storable
from memlore.text.dates import find_date

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_BOOKKEEPING = frozenset({"id", "timestamp", "lastAccessed", "area", "writeSource", "dedupStatus", "source"})


class _Item(NamedTuple):
    """A value of the array, with its place in the text, which `json.loads` does not tell."""

    value: object
    start: int
    end: int
    line: int
    end_line: int


def parse_record_list(text: str, source: Source) -> list[Entry]:
    """One entry for each record that has any text."""
    entries = []
    for item in _items(text, str(source.path)):
        if said := _said(item.value):
            date = find_date(str(item.value.get("timestamp", ""))) if isinstance(item.value, dict) else None
            identity = short_hash(source.role, "", said)
            entries.append(
                Entry(identity, source.role, "record", source.kind, "file", said, item.line, item.end_line, (), date)
            )
    return entries


def without_records(text: str, entries: Iterable[Entry]) -> str:
    """The list `text` without the records that `entries` were read from. Every other record keeps its characters."""
    unwanted = {(entry.line, entry.text) for entry in entries}
    items = list(_items(text, "The list of records"))
    kept = [position for position, item in enumerate(items) if (item.line, _said(item.value)) not in unwanted]
    if len(kept) == len(items):
        return text
    if not kept:
        return text[: items[0].start].rstrip() + text[items[-1].end :].lstrip()
    with_commas = [text[items[position].start : items[position + 1].start] for position in kept[:-1]]
    last = items[kept[-1]]
    return "".join([text[: items[0].start], *with_commas, text[last.start : last.end], text[items[-1].end :]])


def _said(value: object) -> str:
    record = value if isinstance(value, dict) else {"text": value}
    values = [value for key, value in record.items() if isinstance(value, str) and key not in _BOOKKEEPING]
    said = str(record["text"]) if isinstance(record.get("text"), str) else "\n".join(values)
    return redact(storable(said)).text.strip()


def _items(text: str, name: str) -> Iterator[_Item]:
    try:
        whole = json.loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise StorageError(f"{name} is not valid JSON: {error}.") from error
    if not isinstance(whole, list):
        raise StorageError(f"{name} is not a JSON array of records.")
    position = text.find("[") + 1
    line = _line_ends(text[:position]) + 1
    for _ in whole:
        gap = _BETWEEN_ITEMS.match(text, position)
        start = gap.end() if gap else position
        value, end = json.JSONDecoder().raw_decode(text, start)
        first = line + _line_ends(text[position:start])
        position, line = end, first + _line_ends(text[start:end])
        yield _Item(value, start, end, first, line)


def _line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
