"""Create a store, or adopt the one that is there, and record that this user asked for it."""

from __future__ import annotations

import os
from pathlib import Path

from memlore.errors import InputError
from memlore.files.document import Document, read_document
from memlore.files.layouts import BLOCKS, LAYOUTS, STORE_FOLDER
from memlore.files.store import Store, data_name, kept_data_name, key_file, store_at
from memlore.files.writing import create, edit, naming_failures, overwrite
from memlore.settings import BLOCK_LIMITS, FORMAT

_IGNORED = ("/user.md", "/scratch.md", "/people/", "/private/", "/.lock", "/.trust", ".*.tmp")
_POINTERS = """\
# Memory

<!--
Hot, given to an agent at its start: core.md, user.md, project.md, rules/ and this file.
Warm, given as room allows: plans.md and scratch.md.
Searched: decisions.md, issues.md, learnings.md, tools.md, projects/ and people/.
List below whatever else an agent should know where to find.
-->
"""
_CONFIG = """\
format = {format}
layout = "{layout}"

# Lines per block. memlore warns from 80% and never refuses a fact.
# [limits]
{limits}

# Paths that are kept out of capture, written as in .gitignore.
# [capture]
# exclude = ["secrets/", "*.csv"]
"""


def create_store(root: Path, layout: str | None = None) -> list[Path]:
    """Write the files that `root` lacks, and return their paths. No file that is there is overwritten."""
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"There is no layout {layout!r}. The layouts are {', '.join(LAYOUTS)}.")
    store = store_at(root)
    limits = "\n".join(f"# {block} = {lines}" for block, lines in BLOCK_LIMITS.items())
    files = {
        root / STORE_FOLDER / "config.toml": _CONFIG.format(format=FORMAT, layout=layout or "default", limits=limits),
        **{store.path_of(block): f"# {block.title()}\n" for block in BLOCKS},
        store.path_of("pointers"): _POINTERS,
    }
    with store.lock():
        keep_private_files_ignored(store)
        return [path for path, text in files.items() if not os.path.lexists(path) and create(path, text)]


def keep_private_files_ignored(store: Store) -> None:
    """Make sure that git ignores the store's private files. Call it before writing one."""

    def complete(document: Document) -> Document:
        lines = document.lines
        missing = [pattern for pattern in _IGNORED if pattern not in lines]
        return document.splice(len(lines), len(lines), missing)

    for root in {store.root, store.private_root}:
        edit(store.confined(root / STORE_FOLDER / ".gitignore"), complete)


def register(store: Store) -> Store:
    """Give the project its data folder for good, and mark it as one that this user ran `init` in."""
    with store.lock():
        store = store_at(store.root)
        if store.checkout and not kept_data_name(store.root, store.checkout):
            # Until now the key came from the path, which the next project in that place would have too.
            moved = store.data_dir.with_name(data_name(store.private_root, os.urandom(6).hex()))
            overwrite(key_file(store.root, store.checkout), moved.name + "\n")
            if store.data_dir.is_dir():
                with naming_failures(moved):
                    store.data_dir.rename(moved)
            store = store._replace(data_dir=moved)
        token = store.make_data_dir() / "trust"
        create(token, os.urandom(16).hex() + "\n")
        overwrite(_proofs(store)[0], read_document(token).text)
    return store


def is_trusted(store: Store) -> bool:
    """Whether this user ran `init` here. The proof is a random token, which a clone cannot know."""
    token = read_document(store.data_dir / "trust").text
    return bool(token) and any(read_document(proof).text == token for proof in _proofs(store))


def _proofs(store: Store) -> list[Path]:
    # The second place serves a project outside git, also after a later `git init`.
    in_git = [key_file(store.root, store.checkout).with_suffix(".trust")] if store.checkout else []
    return [*in_git, store.confined(store.private_root / STORE_FOLDER) / ".trust"]
