"""Go through every file that memlore wrote, backups included, and take a target out."""

from __future__ import annotations

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path, PurePosixPath

from memlore.entry import ARCHIVE, CAPTURED_FOLDERS, DAILY, LESSONS, Source
from memlore.errors import StorageError, Warn, as_storage_error
from memlore.forget.curated_files import DEFAULT_RULES_FILE, with_moved_rules
from memlore.forget.file_formats import scrub, without_shown_state
from memlore.forget.places import Places
from memlore.forget.report import Copy, Cut, Removal, Scrubbed, several, whole_file
from memlore.forget.target import Target
from memlore.layouts.agent_studio import record_list_lock
from memlore.layouts.roles import LESSONS_FILE, RETIRED_LESSONS_FILE, STORE_FOLDER
from memlore.maintenance.backup import ZIP_ERRORS, data_member_name
from memlore.store.blocklist import BLOCKLIST_FILE, OUTPUTS_FILE
from memlore.store.logs import fault_log
from memlore.store.project import Store
from memlore.store.sources import captured_sources, is_editable, project_sources, shared_state_path
from memlore.store.spool import INBOX, UNFINISHED_FORGETS
from memlore.store.state_folder import STATES
from memlore.store.tool_cache import TOOL_CACHE, cache_folders
from memlore.store.working_state import STATE_FILE
from memlore.store.writes import atomic_write, edit
from memlore.system import remove_file
from memlore.text.document import Document, decode, read_bytes, read_document
from memlore.text.excerpts import one_line

# These hold hashes only, or are erased in their own way.
_SKIPPED = ("index", UNFINISHED_FORGETS, BLOCKLIST_FILE, "imported.json", "manifest.json", "progress.json")
_TEXT_SUFFIXES = (".md", ".json", ".jsonl", ".txt", ".log")
_EXCERPT = 100
# The cuts that have no line.
_WHOLE_FILE = ("file", "name", "backup")


class Sweep:
    """One pass over the files. It can be run again, and a fault in one file does not keep it from the others.

    The caller holds the store's lock and the capture lock, unless it is a dry run. With `within`, only the files in
    that folder are looked at.
    """

    def __init__(self, store: Store, target: Target, warn: Warn, *, dry_run: bool, within: Path | None = None) -> None:
        self.removed: list[Removal] = []
        self.unreached: list[Copy] = []
        self.faults: list[str] = []
        self.changed: list[Source] = []
        self._store = store
        self._places = Places(store)
        self._target = target
        self._warn = warn
        self._dry_run = dry_run
        self._within = within
        self._session_folders: list[Path] = []
        self._outputs: set[str] = set()
        self._states: list[Document] = []
        # By name in a backup, checksum and size. Most files are the same in the store and in every backup.
        self._clean: set[tuple[str, int, int]] = set()

    def run(self) -> None:
        self._find_session_files()
        for source in self._sources():
            if self._within and not source.path.is_relative_to(self._within):
                continue
            try:
                self._sweep(source)
            except StorageError as error:
                self.faults.append(str(error))
        # Last, since they say which cached outputs are the session's.
        for folder in self._session_folders:
            self._note(folder, whole_file().cuts)
            if not self._dry_run and not self.faults:
                with as_storage_error(folder):
                    shutil.rmtree(folder)

    def _find_session_files(self) -> None:
        for session in self._target.sessions:
            self._session_folders += (self._store.data_dir / STATES).glob(f"*-{session[:8]}")
            conversation_files = self._store.data_dir.glob(f"conversations/*/*/*-{session[:8]}*.md")
            noted = (
                name for path in conversation_files for name in re.findall(r" output=(\w+)", read_document(path).raw)
            )
            self._outputs.update(noted)
        for folder in self._session_folders:
            self._outputs.update(read_document(folder / OUTPUTS_FILE).lines)
            self._states.append(read_document(folder / STATE_FILE))

    def _sources(self) -> Iterator[Source]:
        store = self._store
        listed = [source for source in project_sources(store, self._warn) if is_editable(store, source)]
        listed += captured_sources(store)
        yield from listed
        seen = {source.path for source in listed}
        beside = {source.path.parent for source in listed if not source.path.is_relative_to(store.data_dir)}
        drafts = [path for folder in beside for path in folder.glob(".*.tmp") if _is_draft_of(path, seen, store)]
        for root in dict.fromkeys((store.root, store.private_root)):
            drafts += (path for path in _files_below(root / STORE_FOLDER) if path.suffix == ".tmp")
        drafts = [path for path in drafts if not path.is_symlink()]
        logs = [fault_log(store.home), fault_log(store.home).with_suffix(".old.jsonl")]
        # Hooks write to the inbox without a lock, so it is looked at as late as can be.
        rest = (path for path in _files_below(store.data_dir) if path.parent.name != INBOX)
        cached = (path for folder in cache_folders(store)[1:] for path in _files_below(folder))
        for paths in (dict.fromkeys(drafts), logs, cached, rest, _files_below(store.data_dir / INBOX)):
            for path in paths:
                if path not in seen and not any(map(path.is_relative_to, self._session_folders)):
                    yield _source_of_copy(path, path.parts[len(store.data_dir.parts) :])

    def _sweep(self, source: Source) -> None:
        path = source.path
        if path.suffix == ".zip":
            self._sweep_zip(path)
        elif path.suffix.casefold() in (*_TEXT_SUFFIXES, ".tmp") and (data := read_bytes(path)) is not None:
            scrubbed = self._scrubbed(data, source)
            if scrubbed.cuts:
                self.changed.append(source)
            if scrubbed.cuts or scrubbed.relinked:
                if not self._dry_run:
                    self._write(source, scrubbed)
                self._note(path, scrubbed.cuts)
            elif path.is_relative_to(self._store.data_dir):
                self._clean.add((data_member_name(self._store, path), zlib.crc32(data), len(data)))

    def _scrubbed(self, data: bytes, source: Source) -> Scrubbed:
        path, untouched = source.path, Scrubbed(Document())
        if path.parent.name == TOOL_CACHE and path.stem in self._outputs:
            return whole_file()
        if path.suffix == ".tmp":
            # What a killed writer left is of no use to anyone, and half a zip file cannot be looked into.
            return whole_file() if data.startswith(b"PK") or self._is_in(data, path) else untouched
        try:
            return self._scrub(decode(data, path), source)
        except StorageError:
            if not self._is_in(data, path):
                return untouched
            if path.parent.name == TOOL_CACHE:
                return whole_file()
            raise

    def _scrub(self, document: Document, source: Source) -> Scrubbed:
        is_shared = source.path == shared_state_path(self._store)
        rest, cuts, *_ = without_shown_state(document, self._states) if is_shared else Scrubbed(document)
        scrubbed = scrub(rest or document, source, self._target)
        return scrubbed._replace(cuts=[*cuts, *scrubbed.cuts])

    def _is_in(self, data: bytes, path: Path) -> bool:
        with suppress(StorageError):
            return self._target.is_in(decode(data, path).raw)
        return self._target.is_in(data.decode("utf-8", "replace"))

    def _write(self, source: Source, scrubbed: Scrubbed) -> None:
        store, path = self._store, source.path
        is_captured = path.is_relative_to(store.data_dir) or path.parent == store.home
        real = path if is_captured else store.confined(path)
        with as_storage_error(path):
            if scrubbed.moves and (moved := scrubbed.document):
                default = path.with_name(DEFAULT_RULES_FILE)
                edit(
                    default if is_captured else store.confined(default),
                    lambda document: with_moved_rules(document, moved),
                )
            if scrubbed.moves or scrubbed.document is None:
                for each in {real, path}:
                    remove_file(each)
                return
            before = real.stat()
            with record_list_lock(real):
                edit(real, lambda document: self._scrub(document, source).document or Document())
            if is_captured or path.parent.name == TOOL_CACHE:
                # Its time says which session is the latest, and when a cached output expires.
                os.utime(real, ns=(before.st_atime_ns, before.st_mtime_ns))

    def _sweep_zip(self, path: Path) -> None:
        try:
            with as_storage_error(path), zipfile.ZipFile(path) as archive:
                changes = dict(self._changed_members(archive, path))
        except ZIP_ERRORS as error:
            self.unreached.append(Copy(str(path), f"is damaged ({error}), and may hold it. Delete it."))
            return
        if changes and not self._dry_run:
            before = path.stat()
            with atomic_write(path) as file, zipfile.ZipFile(path) as old, zipfile.ZipFile(file, "w") as new:
                _copy_members(old, new, changes)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        named = ((self._places.of_member(name), each) for name, each in changes.items() if each.cuts)
        self._note(path, [Cut(1, "backup", name, _extent(each)) for name, each in named])

    def _changed_members(self, archive: zipfile.ZipFile, path: Path) -> Iterator[tuple[str, Scrubbed]]:
        for member in archive.infolist():
            name = Path(member.filename)
            version = (member.filename, member.CRC, member.file_size)
            if version in self._clean or name.name in _SKIPPED or name.suffix.casefold() not in _TEXT_SUFFIXES:
                continue
            try:
                scrubbed = self._scrubbed(archive.read(member), _source_of_copy(path / name, name.parts))
            except StorageError:
                scrubbed = whole_file()  # It holds the words and cannot be edited, and it is only a copy.
            if scrubbed.cuts or scrubbed.relinked:
                yield member.filename, scrubbed
            else:
                self._clean.add(version)

    def _note(self, path: Path, cuts: Sequence[Cut]) -> None:
        shown, label = self._store.shown(path), self._store.label(path)
        for cut in cuts:
            place = self._places.of_file(path, None if cut.what in _WHOLE_FILE else cut.line)
            text = one_line(cut.text[: 4 * _EXCERPT], _EXCERPT)
            self.removed.append(Removal(shown, cut.line, cut.what, text, label, place, cut.extent))


def _extent(scrubbed: Scrubbed) -> str:
    return "all of it" if scrubbed.document is None else several(len(scrubbed.cuts), "place")


def _copy_members(old: zipfile.ZipFile, new: zipfile.ZipFile, changes: dict[str, Scrubbed]) -> None:
    members = {member.filename: member for member in old.infolist()}
    documents = {name: None if scrubbed.moves else scrubbed.document for name, scrubbed in changes.items()}
    for name, scrubbed in changes.items():
        if scrubbed.moves and scrubbed.document:
            default = str(PurePosixPath(name).with_name(DEFAULT_RULES_FILE))
            if default not in members:
                members[default] = copy(members[name])
                members[default].filename = default
            elif default not in documents:
                documents[default] = decode(old.read(default), Path(default))
            documents[default] = with_moved_rules(documents.get(default) or Document(), scrubbed.document)
    for name, member in members.items():
        if name not in documents:
            new.writestr(member, old.read(member))
        elif document := documents[name]:
            new.writestr(member, document.encode())


def _source_of_copy(path: Path, parts: tuple[str, ...]) -> Source:
    """The source for a file in the data folder or in a backup. Its folders give its role."""
    if "/".join(parts) in (f"data/{LESSONS_FILE}", f"data/{RETIRED_LESSONS_FILE}"):
        return Source(path, LESSONS, "learning", "private")
    folders = parts[:-1]
    role = next((role for role in CAPTURED_FOLDERS if role in folders), ARCHIVE)
    is_day = role == ARCHIVE and "archive" not in folders[-1:] and re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem)
    return Source(path, DAILY if is_day else role, "fact", "private")


def _is_draft_of(path: Path, files: set[Path], store: Store) -> bool:
    """Whether a temporary file is memlore's. In the project's top folder, it may well be another program's."""
    return path.parent not in (store.root, store.private_root) or any(
        path.name.startswith(f".{file.name}.") for file in files if file.parent == path.parent
    )


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder) if not folder.is_symlink() else ():
        if parent == str(folder):
            folders[:], names = (sorted(set(found) - set(_SKIPPED)) for found in (folders, names))
        yield from (path for name in sorted(names) if not (path := Path(parent, name)).is_symlink())
