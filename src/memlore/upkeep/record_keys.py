"""A JSON record's other keys. The archive is Markdown, so they wait in its provenance until the record is back."""

from __future__ import annotations

import json
from contextlib import suppress

from memlore.entry import Entry, Pairs
from memlore.files.document import Document, read_document
from memlore.files.reading import parse
from memlore.files.record_lists import memory_record
from memlore.files.sources import Source
from memlore.privacy.redaction import redact
from memlore.text.controls import storable
from memlore.text.dates import today

KEYS = "keys"
_PROVENANCE = "memlore"


def kept_keys(source: Source, entry: Entry) -> Pairs:
    """The provenance that holds the record which `entry` was read from. There is none for Markdown or a bare string."""
    if source.path.suffix != ".json":
        return ()
    with suppress(ValueError, RecursionError):
        for record in json.loads(read_document(source.path).raw):
            if isinstance(record, dict) and entry.id in (each.id for each in _entries(record, source)):
                # The text is the entry's own, and the provenance is written anew.
                rest = {key: None if (key, value) == ("text", entry.text) else value for key, value in record.items()}
                rest.pop(_PROVENANCE, None)
                return ((KEYS, redact(storable(json.dumps(rest, ensure_ascii=False, separators=(",", ":")))).text),)
    return ()


def record_with_keys(entry: Entry, keys: str) -> str:
    """An archived entry as JSON: the record that it was, or a new one where its `keys` cannot be read."""
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(keys), dict):
            text = {"text": entry.text} if record.get("text", "") is None else {}
            return json.dumps({**record, **text, _PROVENANCE: dict(entry.provenance)}, indent=2, ensure_ascii=False)
    return memory_record(entry.text, entry.date or today(), "", entry.provenance)


def _entries(record: object, source: Source) -> list[Entry]:
    return parse(Document(json.dumps([record])), source)
