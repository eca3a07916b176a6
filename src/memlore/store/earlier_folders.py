"""Find the data folders that earlier checkouts of a project have left, and take one over.

Anyone can copy a project's files, name and history, so those only make a folder worth naming. It is taken over unasked
when this user has cloned from the very address that the checkout which is gone had.
"""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memlore.entry import CAPTURED_FOLDERS, DOCUMENTS
from memlore.errors import InputError, as_storage_error
from memlore.git import cloned_from, git_output, origin_address
from memlore.layouts.roles import LESSONS_FILE, PROGRESS_FILE, RETIRED_LESSONS_FILE, TRUST_FILE
from memlore.store.blocklist import read_blocklist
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
from memlore.store.project import LOCK_SECONDS, Store
from memlore.store.spool import read_json
from memlore.store.working_state import STATES
from memlore.store.writes import overwrite
from memlore.system import locked, sync_folder
from memlore.text.document import read_document

_CONSENT = "learning/consent.json"
# These are about the earlier checkout and not its memory. The index is made anew from the files.
_LEFT_BEHIND = (TOKEN, FORMER_TOKEN, OWNER, RECORD, PRIVATE_COPY, "index", "folders", "instruction-files", ".lock")
_MEMORY = (*CAPTURED_FOLDERS, LESSONS_FILE, STATES, PRIVATE_COPY, "archive", "backups", "inbox")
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


def adopt_earlier_memory(store: Store, chosen: str | os.PathLike[str] | None) -> Iterator[str]:
    """Take over the `chosen` folder, or else the one that is certainly this project's. Yields what to tell the user."""
    certain = [folder.path for folder in earlier_folders(store) if folder.is_certain]
    if chosen is not None:
        yield from _take_over(store, _named_folder(store, chosen), with_consent=False)
    elif len(certain) == 1:
        # Consent lets sessions leave the machine, so it also takes the path, which only the user chooses.
        yield from _take_over(store, certain[0], with_consent=read_record(certain[0]).root == str(store.private_root))
    yield from (f"{folder.finding} {folder.remedy}" for folder in earlier_folders(store))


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


def _named_folder(store: Store, chosen: str | os.PathLike[str]) -> Path:
    real = os.path.realpath(os.path.expanduser(chosen))
    named = (path for path in data_folders(store.home) if str(chosen) == path.name or real == os.path.realpath(path))
    if (path := next(named, None)) is None or not path.is_dir():
        raise InputError(
            f"{chosen} is no data folder in {store.data_dir.parent}. `memlore doctor` names those to take."
        )
    if path == store.data_dir or is_in_use(path):
        raise InputError(f"{path} is in use by the project at {read_record(path).root or owner_of(path)}.")
    return path


def _take_over(store: Store, old: Path, *, with_consent: bool) -> Iterator[str]:
    """Move all that `old` holds into the store's data folder. What names its project goes last, so it can be rerun."""
    with store.lock(), store.capture_lock(), as_storage_error(old):
        with locked(old / ".lock", LOCK_SECONDS):
            forgotten, had_consent = read_blocklist(store), (old / _CONSENT).exists()
            restore_files(store, old)
            if not (store.data_dir / "index").exists() and (old / "index").is_dir():
                (old / "index").rename(store.data_dir / "index")  # Its vectors are slow to make.
            for path in sorted(path for path in old.rglob("*") if path.is_file()):
                name = path.relative_to(old)
                if name.parts[0] not in _LEFT_BEHIND and (with_consent or name.as_posix() != _CONSENT):
                    _move(path, store.data_dir / name, name.as_posix())
        shutil.rmtree(old)
    yield f"This project has taken over the memory in {old}."
    if had_consent and not with_consent:
        yield "Your answer about background learning was not taken over. `memlore setup` asks again."
    if forgotten.phrases or forgotten.sessions or forgotten.entries:
        yield "`forget` did not reach that folder. Run it again for what you have forgotten here since."


def _move(old: Path, new: Path, name: str) -> None:
    """Move a file. Where both folders have it, memory is combined, and of any other file the newer one stays."""
    if old.suffix == ".zip":
        names = (new.with_stem(f"{new.stem}-{number}") if number > 1 else new for number in count(1))
        new = next(path for path in names if not path.exists())
    if not new.exists():
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        sync_folder(new.parent)
        return
    if name in (LESSONS_FILE, RETIRED_LESSONS_FILE):
        earlier = {lesson.id: lesson._replace(line=0) for lesson in parse_lessons(read_document(old))}
        edit_lessons(new, lambda own: {**earlier, **{lesson.id: lesson for lesson in own}}.values())
    elif name == PROGRESS_FILE:
        overwrite(new, json.dumps(_combined(read_json(old), read_json(new))))
    elif old.suffix == ".md" and not name.startswith((STATES, DOCUMENTS)):
        overwrite(new, _joined(read_document(old).text, read_document(new).text))
    elif old.suffix in (".jsonl", ".txt") and not name.startswith((STATES, "tool_result")):
        overwrite(new, "".join(f"{line}\n" for path in (old, new) for line in read_document(path).lines))
    old.unlink()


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
