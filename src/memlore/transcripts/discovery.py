"""Where the hosts keep a project's past sessions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.files.host_memory import SLUG_LENGTH, claude_projects, claude_slug
from memlore.transcripts.injected import inside
from memlore.transcripts.lines import document_of, lines_of
from memlore.transcripts.values import Record, first, joined, parsed, record

# Titles and snapshots may come before the first line that names the working folder.
_TRIED_LINES = 200


class PastSession(NamedTuple):
    path: Path
    format: str
    sessions: tuple[str, ...] = ()
    """The project's own sessions, where the file also holds those of others."""


def past_sessions(roots: Sequence[Path]) -> list[PastSession]:
    """The transcripts of sessions that worked in one of `roots` or below. A parent comes before its subagents."""
    folders = [folder for root in roots for folder in _spellings(root)]
    found = (*_claude_code(folders), *_codex(folders), *_gemini(folders), *_opencode(folders), *_cursor(folders))
    return list(dict.fromkeys(found))


def _claude_code(roots: list[Path]) -> Iterator[PastSession]:
    # A folder's name only narrows the search: /a/app-old and /a/app/old have the same one.
    slugs = tuple(claude_slug(root)[:SLUG_LENGTH].casefold() for root in roots)
    for folder in _listed(claude_projects(), "*"):
        if folder.name.casefold().startswith(slugs):
            for path in sorted(_files(folder, "*.jsonl"), key=lambda path: path.name.startswith("agent-")):
                if _within(_working_folder(path), roots):
                    subagents = _files(folder / path.stem / "subagents", "**/agent-*.jsonl")
                    yield from (PastSession(file, "claude-code") for file in (path, *subagents))


def _codex(roots: list[Path]) -> Iterator[PastSession]:
    home = _home("CODEX_HOME", ".codex")
    files = (*_files(home / "sessions", "**/*.jsonl"), *_files(home / "archived_sessions", "**/*.jsonl"))
    # A name holds the time and then an id that sorts by time, so a parent's comes first.
    for path in sorted(files, key=lambda path: path.name):
        if _within(_working_folder(path), roots):
            yield PastSession(path, "codex")


def _gemini(roots: list[Path]) -> Iterator[PastSession]:
    from hashlib import sha256

    from memlore.transcripts.gemini import project_root

    home = _home("GEMINI_CLI_HOME", "") / ".gemini"
    listed = record(_settings(home / "projects.json").get("projects"))
    owners = {first(listed, folder): folder for folder in listed}
    # Older versions name the folder by a hash, which tells only of a session that started in the root itself.
    owners |= {sha256(os.fsencode(root)).hexdigest(): str(root) for root in roots}
    for folder in _listed(home / "tmp", "*"):
        if _within(project_root(folder) or owners.get(folder.name, ""), roots):
            for pattern in ("chats/*.json*", "chats/*/*.json*"):
                files = (path for path in _files(folder, pattern) if path.suffix in (".json", ".jsonl"))
                yield from (PastSession(path, "gemini") for path in files)


def _opencode(roots: list[Path]) -> Iterator[PastSession]:
    from memlore.transcripts.opencode_database import sessions_in

    home = _home("XDG_DATA_HOME", ".local/share") / "opencode"
    chosen = os.environ.get("OPENCODE_DB")
    for path in [home / chosen] if chosen else _files(home, "opencode*.db"):
        with suppress(StorageError):
            if own := tuple(session.id for session in sessions_in(path) if _within(session.folder, roots)):
                yield PastSession(path, "opencode", own)


def _cursor(roots: list[Path]) -> Iterator[PastSession]:
    # Its transcripts name no folder. Without the note of trust, only the name of the root itself is safe to go by.
    slugs = {_squeezed(str(root)) for root in roots}
    for folder in _listed(Path.home() / ".cursor/projects", "*"):
        workspace = first(_settings(folder / ".workspace-trusted"), "workspacePath")
        if _within(workspace, roots) if workspace else _squeezed(folder.name) in slugs:
            files = _files(folder / "agent-transcripts", "**/*.jsonl")
            yield from (PastSession(path, "cursor") for path in sorted(files, key=lambda path: len(path.parts)))


def _working_folder(path: Path) -> str:
    with suppress(OSError):
        for line, _ in islice(lines_of(path), _TRIED_LINES):
            entry = record(parsed(line)) if b"cwd" in line else {}
            given = first(entry, "cwd") or first(record(entry.get("payload")), "cwd")
            if folder := given or inside(joined(entry.get("content")), "cwd"):
                return folder
    return ""


def _within(folder: str, roots: Iterable[Path]) -> bool:
    if not os.path.isabs(folder) or not _is_path(folder):
        return False
    return any(spelling.is_relative_to(root) for spelling in _spellings(Path(folder)) for root in roots)


def _is_path(name: str) -> bool:
    try:
        return b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False


def _spellings(folder: Path) -> list[Path]:
    """A host may have noted the path with its links followed, or not."""
    return list(dict.fromkeys((Path(os.path.abspath(folder)), Path(os.path.realpath(folder)))))


def _squeezed(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-").casefold()


def _home(variable: str, default: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(os.path.expanduser(chosen)) if chosen else Path.home() / default


def _settings(path: Path) -> Record:
    try:
        return record(document_of(path))
    except OSError:
        return {}


def _listed(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def _files(folder: Path, pattern: str) -> list[Path]:
    """The matching files, oldest first."""
    dated = []
    for path in _listed(folder, pattern):
        with suppress(OSError):
            if path.is_file():
                dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated)]
