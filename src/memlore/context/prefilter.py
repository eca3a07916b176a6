"""A glance at the files' bytes. It tells a hook, most of the time, that it has nothing to parse and nothing to give."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from memlore.entry import FINDINGS
from memlore.errors import StorageError, Warn
from memlore.store.findings import is_note
from memlore.store.project import Store
from memlore.store.sources import memory_files, project_sources
from memlore.text.document import Document, read_bytes, read_document
from memlore.text.words import is_unspaced

_LESSON_KINDS = ("learning", "pattern", "gotcha", "issue")

_LABEL = " when:"
_SHORTEST_CUE = 3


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


def lines_met(document: Document, text: str) -> dict[int, int]:
    """The `When` lines of `lessons.md`, counted from 0, that have cues in `text`, and how many each has."""
    text, lines = text.lower(), document.text.lower()
    met = {}
    at = lines.find(_LABEL)
    while at >= 0:
        end = lines.find("\n", at) % (len(lines) + 1)
        cues = map(str.strip, lines[at + len(_LABEL) : end].replace("\\<", "<").split("|"))
        count = sum(_stands_alone(cue, text) for cue in cues if cue in text)
        if count and lines[lines.rfind("\n", 0, at) + 1 : at].strip() in ("-", "*", "+"):
            met[lines.count("\n", 0, at)] = count
        at = lines.find(_LABEL, end)
    return met


def _stands_alone(cue: str, text: str) -> bool:
    """Whether `cue` is in `text` other than as a part of a longer word."""
    at = text.find(cue) if len(cue) >= _SHORTEST_CUE or not cue.isascii() else -1
    while at >= 0:
        end = at + len(cue)
        if not (_is_one_word(text[at - 1 : at + 1] if at else "") or _is_one_word(text[end - 1 : end + 1])):
            return True
        at = text.find(cue, at + 1)
    return False


def _is_one_word(pair: str) -> bool:
    return len(pair) == 2 and pair.isalnum() and not any(map(is_unspaced, pair))
