"""What an import is to read: each file with its format."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.capture.documents import MARKDOWN_SUFFIXES, TEXT_SUFFIXES
from memlore.capture.exclusions import exclusions_of
from memlore.capture.mail import MAIL_SUFFIXES
from memlore.capture.perpetual import TABLE, USUAL_PLACE, tables_at
from memlore.errors import InputError
from memlore.files.checkout import worktrees_of
from memlore.files.sources import Warn, project_sources
from memlore.files.store import Store
from memlore.transcripts.discovery import past_sessions
from memlore.transcripts.reading import format_of

GIT = "git"
MAIL = "mail"
DOCUMENT = "document"
PERPETUAL = "perpetual"

_DATA_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".log", ".txt", "")
_NOT_ENTERED = ("node_modules", "venv", "site-packages", "__pycache__", "tool-results")
_KNOWN = "a transcript, a chat log in JSON Lines, Markdown, text or e-mail"


class Origin(NamedTuple):
    """A file, a table or a repository. `sessions` narrows a database that also holds other projects' sessions."""

    path: Path
    format: str
    size: int = 0
    sessions: tuple[str, ...] = ()


def past_transcripts(store: Store) -> list[Origin]:
    """The transcripts that the hosts keep of this project, in any of its worktrees."""
    roots = worktrees_of(store.root, store.checkout)
    return [Origin(past.path, past.format, past.path.stat().st_size, past.sessions) for past in past_sessions(roots)]


def history_of(store: Store) -> list[Origin]:
    """This project's past sessions, its `perpetual_memory` table and its commits."""
    # The table is rarely in git, so a worktree finds it in the main checkout.
    folders = dict.fromkeys(root / USUAL_PLACE.partition("/")[0] for root in (store.root, store.private_root))
    tables = [Origin(table, PERPETUAL) for folder in folders for table in tables_at(folder)]
    return past_transcripts(store) + tables + ([Origin(store.root, GIT)] if store.checkout else [])


def origins_in(store: Store, paths: Sequence[Path], warn: Warn) -> tuple[list[Origin], list[str]]:
    """What `paths` hold, and why any that was named cannot be read. Other files in a folder are passed over."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Nothing was imported.")
    exclusions = exclusions_of(store)
    searched = {os.path.realpath(source.path) for source in project_sources(store, warn)}
    found: list[Origin] = []
    skipped = []
    for path in paths:
        if path.is_dir():
            files = (file for file in _files_below(path, store.home) if not exclusions.cover_path(str(file)))
            found += filter(None, (_origin(file) for file in files if str(file) not in searched))
            found += [Origin(path, GIT)] if (path / ".git").exists() else []
        elif exclusions.cover_path(str(path)):
            skipped.append(f"{path} is excluded from capture.")
        elif str(path) in searched:
            warn(f"{path} is searched where it is, so it needs no import.")
        elif origin := _origin(path, named=True):
            found.append(origin)
        else:
            skipped.append(f"{path} is not {_KNOWN}.")
    return list(dict.fromkeys(found)), skipped


def _origin(path: Path, *, named: bool = False) -> Origin | None:
    if path.name == TABLE and path.is_dir():
        return Origin(path, PERPETUAL)
    suffix = path.suffix.casefold()
    format = format_of(path) if named or suffix in _DATA_SUFFIXES else None
    if format is None and suffix in (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, *MAIL_SUFFIXES):
        format = MAIL if suffix in MAIL_SUFFIXES else DOCUMENT
    return Origin(path, format, path.stat().st_size) if format and path.is_file() else None


def _files_below(folder: Path, home: Path) -> Iterator[Path]:
    """Files and tables. A session's file comes before the folder of its subagents.

    Links and hidden things are passed over, except for a table in its usual place.
    """
    for parent, folders, names in os.walk(folder):
        yield from tables_at(Path(parent))
        if parent.endswith(".lance"):
            folders.clear()
            continue
        entered = (name for name in folders if name not in _NOT_ENTERED and Path(parent, name) != home)
        folders[:] = sorted(name for name in entered if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if not file.is_symlink())
