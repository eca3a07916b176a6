"""A glance at the files' bytes. It tells a hook, most of the time, that it need not load the catalog at all."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from memlore.errors import StorageError
from memlore.files.document import read_bytes, read_document
from memlore.files.finding_shapes import is_note
from memlore.files.layouts import FINDINGS
from memlore.files.sources import Warn, memory_files, project_sources
from memlore.files.store import Store

_LESSON_KINDS = ("learning", "pattern", "gotcha", "issue")


def lessons_mention(store: Store, words: Collection[str], least: int, warn: Warn) -> bool:
    """Whether a file with lessons or tool notes holds at least so many of the words, in any case."""
    return any(sum(word.casefold() in text for word in words) >= least for text in _lessons(store, warn))


def findings_mention(store: Store, text: str) -> bool:
    """Whether a finding of any shape holds `text`."""
    return any(_findings_with(store, text))


def notes_mention(store: Store, first: str, second: str) -> bool:
    """Whether one finding that is a note holds both texts."""
    return any(second.encode() in record and is_note(_shape(record)) for record in _findings_with(store, first))


def _findings_with(store: Store, text: str) -> Iterator[bytes]:
    wanted = text.encode()
    files = (read_bytes(path) or b"" for path in memory_files(store.data_dir / FINDINGS))
    return (record for data in files if wanted in data for record in data.split(b"\n## ") if wanted in record)


def _shape(record: bytes) -> str:
    provenance = record.partition(b"\n")[0].rpartition(b"<!-- memlore")[2]
    return provenance.partition(b" shape=")[2].partition(b" ")[0].decode(errors="replace")


def _lessons(store: Store, warn: Warn) -> Iterator[str]:
    for source in project_sources(store, warn):
        if source.kind in _LESSON_KINDS or source.sections:
            with suppress(StorageError):
                yield read_document(source.path).text.casefold()
