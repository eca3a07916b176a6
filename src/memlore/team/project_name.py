"""What the team calls a project. No file of the repository has a say: a clone could otherwise claim any project."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlore.errors import InputError, UsageError
from memlore.git import git_output
from memlore.store.project import Store
from memlore.store.writes import overwrite
from memlore.text.document import read_document

_NAME_FILE = "team/name"
_LONGEST = 100


class Name(NamedTuple):
    """`repository` is the first commit, where known. A name that `is_chosen` by the user is not checked against it."""

    text: str
    repository: str | None
    is_chosen: bool


def name_of(store: Store | None, given: str | None) -> Name:
    """The name given, the one that this clone used last, or else that of the repository."""
    if given is not None and not re.fullmatch(rf"\w[\w./-]{{0,{_LONGEST - 1}}}", given):
        raise UsageError(f"A project's name has up to {_LONGEST} letters, digits and . / - _, unlike {given!r}.")
    if store is None:
        if given is None:
            raise InputError("This folder is in no project. Run the command in one, or give --name.")
        return Name(given, None, True)
    chosen = given or saved_name(store)
    return Name(chosen or _repository_name(store), _first_commit(store), bool(chosen))


def saved_name(store: Store) -> str:
    return read_document(store.data_dir / _NAME_FILE).text.strip()


def keep_name(store: Store, name: str) -> None:
    if name != saved_name(store):
        overwrite(store.make_data_dir() / _NAME_FILE, f"{name}\n")


def _repository_name(store: Store) -> str:
    """The last part of the remote's address, which clones share whatever their folders are called."""
    name = store.private_root.name
    if checkout := store.checkout:
        remote = (git_output(store.root, "config", "--get", "remote.origin.url") or "").strip().partition("?")[0]
        last = re.split(r"[/\\:@]", remote.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        name = "/".join([last.strip(".") or checkout.main.name, *store.root.relative_to(checkout.root).parts])
    return re.sub(r"[^\w./-]+", "-", name.casefold()).strip("./-")[:_LONGEST] or "project"


def _first_commit(store: Store) -> str | None:
    if store.checkout is None or (store.checkout.git_folder / "shallow").exists():
        return None
    return (git_output(store.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").strip() or None
