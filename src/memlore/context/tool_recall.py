"""Memory that comes with a tool call: the fix that worked before, and the gotchas of a file or a tool."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Sequence

from memlore.context.budget import Line
from memlore.entry import ARCHIVE, FINDINGS, FOUND
from memlore.errors import Warn
from memlore.hosts.memory_folder import MemoryFolder
from memlore.index import queries
from memlore.index.hook_access import is_still_there, read_for_hook
from memlore.index.postings import Postings
from memlore.index.queries import Row, Scope
from memlore.index.sync import view_of
from memlore.search.evidence import HOOK_BUDGET, match_terms
from memlore.search.query import parse_query
from memlore.store.findings import finding_with_mark, is_note, rejected_fix
from memlore.store.host_memory import host_folders
from memlore.store.project import Store
from memlore.store.rule_files import is_loaded_by_host
from memlore.text.excerpts import gist, one_line
from memlore.text.lazy_pattern import lazy_pattern
from memlore.text.words import content_words, split_terms

_EXCERPT_LENGTH = 500
_CANDIDATES = 20
_FIX_KINDS = ("pattern", "gotcha", "issue", "learning")
# A curated entry answers an error when it has this share of the error's words, or the error this share of its own.
_ERROR_OVERLAP = 0.75
_LEAST_ERROR_WORDS = 2
_FAILED_COMMAND = lazy_pattern(r"`.+?`(?= failed)")
_STATEMENT = lazy_pattern(r"^(?:Pattern|Description|Common Issues): (.*)", re.MULTILINE)


def captured_fix(store: Store, known_key: str, error_key: str) -> list[Line]:
    """The finding for the known error that answers `error_key`, and the user's correction of it. It needs no index."""
    entry = finding_with_mark(store, f" error={known_key} ")
    if entry is None:
        return []
    count = entry.field("occurrences")
    seen = f"{count} times, last on {entry.date}" if count not in ("", "1") else f"on {entry.date}"
    # The same error comes from many commands, and a fix makes sense only beside its own.
    source = f", first from {command[0]}" if (command := _FAILED_COMMAND.match(entry.statement)) else ""
    which = "This" if known_key == error_key else "A similar"
    told = [f"{which} error was seen {seen}{source}: {one_line(entry.field('error'), _EXCERPT_LENGTH // 2)}"]
    if fixes := entry.field("fix").splitlines():
        told.append(f"What fixed it: {one_line(' Another time: '.join(fixes), _EXCERPT_LENGTH)}")
    if rejected := rejected_fix(entry.field("status")):
        told.append(f"The user turned down this fix: {one_line(rejected, _EXCERPT_LENGTH // 2)}")
    elif entry.retired or not fixes:
        return []
    lines = [Line(entry.id, "", "\n".join(told))]
    correction = finding_with_mark(store, f" key={entry.noted('rejected')} ") if rejected else None
    if correction:
        lines.append(Line(correction.id, "", f"The user said: {one_line(correction.statement, _EXCERPT_LENGTH)}"))
    return lines


def curated_fixes(store: Store, error: str, host: str, warn: Warn) -> list[Line]:
    """The error patterns, issues and gotchas that someone wrote down for this error."""
    words, query = content_words(error), parse_query(error)

    def answers(row: Row) -> bool:
        stated = _STATEMENT.search(row.text)
        own = content_words(stated[1]) if stated else words
        pairs = ((words, content_words(row.text)), (own, words)) if stated else ((words, content_words(row.text)),)
        return any(len(some & other) >= max(_ERROR_OVERLAP * len(some), _LEAST_ERROR_WORDS) for some, other in pairs)

    if len(words) < _LEAST_ERROR_WORDS:
        return []
    scope = Scope(view_of(store.root), _FIX_KINDS, curated=True)
    rows = read_for_hook(store, warn, lambda connection: _matching(connection, scope, query.terms))
    return _lines(store, [row for row in rows if answers(row)], host)


def gotchas(store: Store, files: Sequence[str], tools: Sequence[str], host: str, warn: Warn) -> list[Line]:
    """What was recorded as a gotcha of these files, and as a note on or a gotcha of these tools."""
    view = view_of(store.root)

    def find(connection: sqlite3.Connection) -> list[Row]:
        found = []
        for path in files:
            rows = _matching(connection, Scope(view, ("gotcha",)), _phrase(path.rpartition("/")[2]))
            found += [row for row in rows if _names_file(f"{row.heading}\n{row.text}", path)]
        for tool in tools:
            for scope in (Scope(view, roles=("tools",)), Scope(view, ("gotcha",), curated=True)):
                found += [row for row in _matching(connection, scope, _phrase(tool)) if _names_tool(row, tool)]
        return found

    return _lines(store, read_for_hook(store, warn, find), host)


def may_be_given(row: Row, host: str, host_memory: Sequence[MemoryFolder]) -> bool:
    """Whether a hook in `host` may give `row`: it still holds, is not loaded anyway, and if a finding, is a note."""
    if row.role == FINDINGS and not is_note(row.finding_shape):
        return False
    if row.role == FOUND and (
        any(row.path.is_relative_to(folder.path) for folder in host_memory) or is_loaded_by_host(row.path, host)
    ):
        return False
    return not row.retired and row.role != ARCHIVE


def _matching(connection: sqlite3.Connection, scope: Scope, phrases: Sequence[str]) -> list[Row]:
    scores = match_terms(Postings(connection, scope), phrases, HOOK_BUDGET).best(_CANDIDATES)
    return sorted(queries.rows_by_number(connection, scope, scores), key=lambda row: -scores[row.number])


def _phrase(name: str) -> list[str]:
    terms = split_terms(name)[0]
    return [f'"{" ".join(terms)}"'] if terms else []


def _names_file(text: str, path: str) -> bool:
    """`config.py` and `api/config.py` name `src/api/config.py`, and `web/config.py` does not."""
    name = re.escape(path.rpartition("/")[2])
    mentions = re.findall(rf"(?<![A-Za-z0-9_./-])(?:[A-Za-z0-9_.-]*/)*{name}(?![A-Za-z0-9_-])", text)
    return any(f"/{path}".endswith("/" + mention.removeprefix("./")) for mention in mentions)


def _names_tool(row: Row, tool: str) -> bool:
    about_it = (
        row.role == "tools" and row.heading.casefold().startswith("tool: ") and "general" not in row.heading.lower()
    )
    text = row.heading[len("tool: ") :] if about_it else row.text
    return re.search(rf"(?<![A-Za-z0-9_./-]){re.escape(tool)}(?![A-Za-z0-9_/-])", text, re.IGNORECASE) is not None


def _lines(store: Store, rows: Sequence[Row], host: str) -> list[Line]:
    host_memory = host_folders(store)
    usable = {row.id: row for row in rows if may_be_given(row, host, host_memory)}.values()
    curated_first = sorted(usable, key=lambda row: row.role == FINDINGS)
    return [Line(row.id, "", gist(row.text, _EXCERPT_LENGTH)) for row in curated_first if is_still_there(row)]
