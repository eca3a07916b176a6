"""Find the data folders that earlier checkouts of a project have left, and move their memory.

Anyone can copy a project's files, name and history, so those only make a folder worth naming. It is taken over unasked
when this user has cloned from the very address that the checkout which is gone had.
"""

import json
import os
import shlex
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memlore.entry import CAPTURED_FOLDERS, DOCUMENTS
from memlore.errors import InputError
from memlore.git import cloned_from, git_output, origin_address
from memlore.layouts.roles import LESSONS_FILE, PROGRESS_FILE, RETIRED_LESSONS_FILE, TRUST_FILE
from memlore.store.checkout_record import RECORD, read_record
from memlore.store.data_folder import (
    FORMER_TOKEN,
    OWNER,
    TOKEN,
    data_folders,
    is_in_use,
    key_file,
    line_in,
    name_for_path,
    name_start,
    owner_of,
)
from memlore.store.lessons import edit_lessons, parse_lessons
from memlore.store.private_copy import PRIVATE_COPY, restore_files
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.state_folder import STATES
from memlore.store.writes import overwrite
from memlore.system import remove_file, replace_file, sync_folder
from memlore.text.document import read_document

CONSENT = "learning/consent.json"
# These are about the earlier checkout and not its memory. The index is made anew from the files.
_LEFT_BEHIND = (TOKEN, FORMER_TOKEN, OWNER, RECORD, PRIVATE_COPY, "index", "folders", "instruction-files")
_MEMORY = (*CAPTURED_FOLDERS, LESSONS_FILE, STATES, PRIVATE_COPY, "archive", "backups", "inbox")
_NOT_LISTS = (STATES, "tool_result")
_SECTION = "\n## "


class EarlierFolder(NamedTuple):
    """A data folder without a project. `root` is where that was, if known; `is_certain` that it was this one."""

    path: Path
    root: str
    is_certain: bool

    @property
    def finding(self) -> str:
        where = f"a project that was at {self.root}" if self.root else "an earlier project"
        return f"{self.path} holds the memory of {where}, which may be this one."

    @property
    def command(self) -> str:
        return f"memlore init --take-over {shlex.quote(str(self.path))}"

    @property
    def remedy(self) -> str:
        return f"If it is, run `{self.command}`. If it is another project that is gone for good, delete the folder."


def earlier_folders(store: Store) -> list[EarlierFolder]:
    """The data folders whose project is gone and may have been this one."""
    unused = (path for path in data_folders(store.home) if path != store.data_dir and not is_in_use(path))
    filled = (path for path in unused if any(os.path.exists(path / name) for name in _MEMORY))
    return [found for path in filled if (found := _as_earlier(store, path))]


def _as_earlier(store: Store, path: Path) -> EarlierFolder | None:
    root, checkout, record, owner = store.private_root, store.checkout, read_record(path), owner_of(path)
    holds_token = line_in(path / TOKEN) in {line_in(root / TRUST_FILE), line_in(store.data_dir / FORMER_TOKEN)} - {""}
    if owner is None:
        # Its project is outside git and has not said where it is, so it may well be in use.
        return EarlierFolder(path, "", False) if holds_token or path.name == name_for_path(root) else None
    is_same_place = bool(checkout and owner.name == key_file(store.root, checkout).name)
    is_likely = holds_token or record.root == str(root) or path.name.rpartition("-")[0] == name_start(root)
    is_certain = False
    if checkout and is_same_place:
        address, source = origin_address(checkout), cloned_from(checkout)
        was_at = owner.parents[2].as_posix()
        is_certain = bool(source) and source == address and source in (record.address, was_at)
        is_likely |= is_certain or address == (record.address or None) or was_at == checkout.main.as_posix()
        if record.commit.isalnum():
            is_likely = is_likely or git_output(store.root, "cat-file", "-e", record.commit) is not None
        else:
            is_likely |= bool(source) and not record.address
    return EarlierFolder(path, record.root, is_certain) if is_likely else None


def named_folder(store: Store, chosen: str | os.PathLike[str]) -> Path:
    """The data folder with this name or path. Raises `InputError` unless its project is gone."""
    real = os.path.realpath(os.path.expanduser(chosen))
    named = (path for path in data_folders(store.home) if str(chosen) == path.name or real == os.path.realpath(path))
    if (path := next(named, None)) is None or not path.is_dir():
        raise InputError(
            f"{chosen} is no data folder in {store.data_dir.parent}. `memlore doctor` names those to take."
        )
    if path == store.data_dir or is_in_use(path):
        raise InputError(f"{path} is in use by the project at {read_record(path).root or owner_of(path)}.")
    return path


def move_memory(store: Store, old: Path, *, with_consent: bool) -> None:
    """Move the memory in `old` into the store. What names its project stays, so it can be run again.

    The caller holds the store's lock and both capture locks.
    """
    restore_files(store, old)
    if not (store.data_dir / "index").exists() and (old / "index").is_dir():
        (old / "index").rename(store.data_dir / "index")  # Its vectors are slow to make.
    for path in sorted(path for path in old.rglob("*") if path.is_file()):
        name = path.relative_to(old)
        is_memory = name.parts[0] not in _LEFT_BEHIND and not name.parts[0].startswith(".lock")
        if is_memory and (with_consent or name.as_posix() != CONSENT):
            _move(path, store.data_dir / name, name.as_posix())


def _move(old: Path, new: Path, name: str) -> None:
    """Move a file. Where both folders have it, memory is combined, and of any other file the newer one stays."""
    if old.suffix == ".zip":
        names = (new.with_stem(f"{new.stem}-{number}") if number > 1 else new for number in count(1))
        new = next(path for path in names if not path.exists())
    if not new.exists():
        new.parent.mkdir(parents=True, exist_ok=True)
        replace_file(old, new)
        sync_folder(new.parent)
        return
    if name in (LESSONS_FILE, RETIRED_LESSONS_FILE):
        earlier = {lesson.id: lesson._replace(line=0) for lesson in parse_lessons(read_document(old))}
        edit_lessons(new, lambda own: {**earlier, **{lesson.id: lesson for lesson in own}}.values())
    elif name == PROGRESS_FILE:
        overwrite(new, json.dumps(_combined(read_json(old), read_json(new))))
    elif old.suffix == ".md" and not name.startswith((STATES, DOCUMENTS)):
        overwrite(new, _joined(read_document(old).text, read_document(new).text))
    elif name.startswith("marks/") or (old.suffix in (".jsonl", ".txt") and not name.startswith(_NOT_LISTS)):
        overwrite(new, "".join(f"{line}\n" for path in (old, new) for line in read_document(path).lines))
    remove_file(old)


def _joined(old: str, new: str) -> str:
    """`old`, followed by the sections of `new` that it lacks. A session that was imported twice is there once."""
    known = {section.strip() for section in old.split(_SECTION)}
    opening, *sections = new.split(_SECTION)
    lines = set(old.split("\n"))
    above = "".join(f"{line}\n" for line in opening.split("\n") if line and line not in lines)
    added = "".join(f"{_SECTION}{section.rstrip()}\n" for section in sections if section.strip() not in known)
    return old.rstrip("\n") + "\n" + (above and f"\n{above}") + added


def _combined(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _combined(old.get(key), value) for key, value in new.items()}
    return old if new is None else new
