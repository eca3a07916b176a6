"""Mark the lines of a context that still have the value of a replaced fact, and give the current fact beside them.

It is read from the files, since a start needs no index and a hook's index may be behind.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from memlore.context.budget import QUOTED, Line, Section
from memlore.entry import ARCHIVE, Entry, Source
from memlore.errors import StorageError, Warn
from memlore.store.project import Store
from memlore.store.sources import memory_files, project_file, role_sources
from memlore.text.document import read_document
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

_QUOTED_LENGTH = 160
# A value of several words is still that value with some of them missing.
_VALUE_SHARE = 0.6
# Code names no subject, so a value counts there by itself, unless it is as short as a count or a flag.
_SHORTEST_IN_CODE = 3


def with_replaced_marks(store: Store, sections: Sequence[Section], warn: Warn) -> list[Section]:
    """Return `sections`, with a remark on each captured or learned line that has a replaced value."""
    checked = [section for section in sections if QUOTED[0] in section.attributes or section.tag == "learned-rules"]
    words = frozenset[str]().union(*(content_words(line.text) for section in checked for line in section.lines))
    replaced = _replaced_entries(store, warn) if words else []
    if not (likely := [old for old in replaced if not words.isdisjoint(content_words(old.statement))]):
        return list(sections)
    from memlore.store.reader import curated_entries

    current = {entry.id: entry.statement for _, entry in curated_entries(store, warn) if not entry.noted("replaced")}
    successors = {old.noted("was") or "": old.noted("by") or "" for old in replaced}
    changes = [
        (old, _current_version(old.noted("by") or "", successors, current))
        for old in reversed(likely)
        if old.noted("was") not in current
    ]

    def with_mark(line: Line) -> Line:
        remarks: dict[str, str] = {}
        for old, new in changes:
            if _has_old_value(line.text, old.statement, new, is_saved=line.id in current):
                was = f"“{one_line(old.statement, _QUOTED_LENGTH)}” was replaced on {old.noted('replaced')}"
                remarks.setdefault(new, f" (stale: {was}{new and ' by: '}{one_line(new, _QUOTED_LENGTH)})")
        return line._replace(text=line.text + "".join(remarks.values()))

    return [each._replace(lines=[*map(with_mark, each.lines)]) if each in checked else each for each in sections]


def _replaced_entries(store: Store, warn: Warn) -> list[Entry]:
    """The archived facts and the superseded decisions, in the order of their replacement."""
    folders = [*project_file(store, store.archive_folder(private=False), warn), store.archive_folder(private=True)]
    archives = (path for folder in folders for path in memory_files(folder) if not path.is_symlink())
    sources = [Source(path, ARCHIVE, "fact", "private") for path in archives] + role_sources(store, "decisions", warn)
    found: list[Entry] = []
    for source in sources:
        with suppress(StorageError):
            if " replaced=" in (document := read_document(source.path)).raw:
                # Loaded late, since many stores have replaced nothing.
                from memlore.store.reader import parse

                found += (entry for entry in parse(document, source) if entry.noted("replaced"))
    return sorted(found, key=lambda entry: entry.noted("replaced") or "")


def _current_version(identity: str, successors: dict[str, str], current: dict[str, str]) -> str:
    for _ in successors:
        if identity in current or identity not in successors:
            break
        identity = successors[identity]
    return current.get(identity, "")


def _has_old_value(text: str, old: str, new: str, *, is_saved: bool) -> bool:
    """Whether `text` has what `old` said and `new` does not. A needless remark costs little, so this is generous."""
    words, before, after = content_words(text), content_words(old), content_words(new)
    was, now = _value(before - after), _value(after - before)
    if not was and old != new:
        was = before
    if not was or len(was & words) < _VALUE_SHARE * len(was):
        return False
    if is_saved or not new or was == before:
        from memlore.text.fact_changes import repeats

        return repeats(text, old, new)
    in_code = content_words(" ".join(re.findall("`[^`]+`", text)))
    is_about_it = bool(words & (before - was)) or any(len(word) >= _SHORTEST_IN_CODE for word in was & in_code)
    return is_about_it and not (now and now <= words)


def _value(changed: frozenset[str]) -> frozenset[str]:
    """The figures among the words that a change took away or brought, or else all of those words."""
    return frozenset(word for word in changed if any(map(str.isdigit, word))) or changed
