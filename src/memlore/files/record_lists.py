"""Agent Studio's `patterns.json` and `gotchas.json`: arrays of records or of bare strings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from memlore.entry import Entry, short_hash
from memlore.errors import StorageError
from memlore.files.sources import Source
from memlore.privacy.redaction import redact
from memlore.text.controls import storable
from memlore.text.dates import find_date

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_BOOKKEEPING = frozenset({"id", "timestamp", "lastAccessed", "area", "writeSource", "dedupStatus", "source"})


def parse_record_list(text: str, source: Source) -> list[Entry]:
    """One entry for each record that has any text."""
    entries = []
    for line, end_line, item in _items(text, source):
        record = item if isinstance(item, dict) else {"text": item}
        values = [value for key, value in record.items() if isinstance(value, str) and key not in _BOOKKEEPING]
        said = str(record["text"]) if isinstance(record.get("text"), str) else "\n".join(values)
        if said := redact(storable(said)).text.strip():
            date = find_date(str(record.get("timestamp", "")))
            identity = short_hash(source.role, "", said)
            entries.append(Entry(identity, source.role, "record", source.kind, "file", said, line, end_line, (), date))
    return entries


def _items(text: str, source: Source) -> Iterator[tuple[int, int, object]]:
    """The array's items with their first and last lines, which `json.loads` does not tell."""
    try:
        whole = json.loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise StorageError(f"{source.path} is not valid JSON: {error}.") from error
    if not isinstance(whole, list):
        raise StorageError(f"{source.path} is not a JSON array of records.")
    position = text.find("[") + 1
    line = text.count("\n", 0, position) + 1
    for _ in whole:
        gap = _BETWEEN_ITEMS.match(text, position)
        start = gap.end() if gap else position
        item, end = json.JSONDecoder().raw_decode(text, start)
        first = line + text.count("\n", position, start)
        position, line = end, first + text.count("\n", start, end)
        yield first, line, item
