"""A glance at the files' bytes. It tells a hook, most of the time, that it need not load the catalog at all."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from memlore.errors import StorageError
from memlore.files.document import read_bytes, read_document
from memlore.files.finding_shapes import is_injected
from memlore.files.layouts import FINDINGS
from memlore.files.sources import Warn, memory_files, project_sources
from memlore.files.store import Store

_LESSON_KINDS = ("learning", "pattern", "gotcha", "issue")


def lessons_mention(store: Store, words: Collection[str], least: int, warn: Warn) -> bool:
    """Whether a file with lessons or tool notes holds at least so many of the words, in any case."""
    return any(sum(word.casefold() in text for word in words) >= least for text in _lessons(store, warn))


def findings_mention(store: Store, *parts: str) -> bool:
    """Whether one finding that a hook may give holds all of `parts`."""
    first, *rest = (part.encode() for part in parts)
    files = (read_bytes(path) or b"" for path in memory_files(store.data_dir / FINDINGS))
    records = (record for data in files if first in data for record in data.split(b"\n## "))
    holding = (record for record in records if first in record and all(part in record for part in rest))
    return any(is_injected(_shape(record)) for record in holding)


def _shape(record: bytes) -> str:
    provenance = record.partition(b"\n")[0].rpartition(b"<!-- memlore")[2]
    return provenance.partition(b" shape=")[2].partition(b" ")[0].decode(errors="replace")


def _lessons(store: Store, warn: Warn) -> Iterator[str]:
    for source in project_sources(store, warn):
        if source.kind in _LESSON_KINDS or source.sections:
            with suppress(StorageError):
                yield read_document(source.path).text.casefold()
