"""A glance at the files' bytes. It tells a hook, most of the time, that it need not load the catalog at all."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from memlore.errors import StorageError
from memlore.files.document import read_bytes, read_document
from memlore.files.layouts import FINDINGS
from memlore.files.sources import Warn, memory_files, project_sources
from memlore.files.store import Store

_LESSON_KINDS = ("learning", "pattern", "gotcha", "issue")


def lessons_mention(store: Store, words: Collection[str], least: int, warn: Warn) -> bool:
    """Whether a file with lessons or tool notes holds at least so many of the words, in any case."""
    return any(sum(word.casefold() in text for word in words) >= least for text in _lessons(store, warn))


def findings_mention(store: Store, *parts: str) -> bool:
    """Whether one finding holds all of `parts`."""
    first, *rest = (part.encode() for part in parts)
    files = (read_bytes(path) or b"" for path in memory_files(store.data_dir / FINDINGS))
    records = (record for data in files if first in data for record in data.split(b"\n## "))
    return any(first in record and all(part in record for part in rest) for record in records)


def _lessons(store: Store, warn: Warn) -> Iterator[str]:
    for source in project_sources(store, warn):
        if source.kind in _LESSON_KINDS or source.sections:
            with suppress(StorageError):
                yield read_document(source.path).text.casefold()
