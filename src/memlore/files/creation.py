"""Create a store, or adopt the one that is there, and record that this user asked for it."""

from __future__ import annotations

import os
from pathlib import Path

from memlore.errors import InputError
from memlore.files.document import read_document
from memlore.files.git_patterns import add_patterns
from memlore.files.layouts import BLOCKS, DEFAULT, LAYOUTS, SCRATCH_ARCHIVES, STORE_FOLDER, title_of_file
from memlore.files.store import Store, claim_data, data_name, kept_data_name, key_file, store_at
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
    """Write the files that `root` lacks, and return their paths. No file that is there is overwritten.

    Without `layout`, a new store takes that of the files in `root`.
    """
    from memlore.files.adoption import check_switch, detect_layout, with_layout
    from memlore.files.ignoring import keep_captured_text_ignored

    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"There is no layout {layout!r}. The layouts are {', '.join(LAYOUTS)}.")
    with store_at(root).lock():
        store = store_at(root)
        config = root / STORE_FOLDER / "config.toml"
        chosen = layout or (store.settings.layout if config.exists() else detect_layout(root))
        if config.exists() and chosen != store.settings.layout:
            check_switch(store, chosen)
            edit(store.confined(config), lambda document: with_layout(document, chosen))
        store = store._replace(settings=store.settings._replace(layout=chosen))
        limits = "\n".join(f"# {block} = {lines}" for block, lines in BLOCK_LIMITS.items())
        files = {config: _CONFIG.format(format=FORMAT, layout=chosen, limits=limits), **_first_files(store)}
        missing = {path: text for path, text in files.items() if not os.path.lexists(path)}
        targets = {path: store.followed(path) for path in missing}
        keep_private_files_ignored(store)
        keep_captured_text_ignored(store)
        return [path for path, text in missing.items() if create(targets[path], text)]


def keep_private_files_ignored(store: Store) -> None:
    """Make sure that git ignores the store's private files. Call it before writing one."""
    for root in {store.root, store.private_root}:
        add_patterns(store.confined(root / STORE_FOLDER) / ".gitignore", *_IGNORED)
    # `compact` writes this file where there is none, but a clone may bring one that ignores nothing.
    archives = store.private_root / SCRATCH_ARCHIVES / ".gitignore"
    if os.path.realpath(archives) == str(archives) and archives.is_file():
        add_patterns(archives, "*")


def _first_files(store: Store) -> dict[Path, str]:
    files = {store.path_of(role): f"# {title_of_file(store.layout[role])}\n" for role in (*BLOCKS, "pointers")}
    return {**files, store.path_of("pointers"): _POINTERS} if store.settings.layout == DEFAULT else files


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
        if store.checkout:
            claim_data(store.data_dir.name, key_file(store.root, store.checkout))
        create(token, os.urandom(16).hex() + "\n")
        if (proof := _proofs(store)[0]).is_symlink():
            with naming_failures(proof):
                proof.unlink()
        overwrite(proof, read_document(token).text)
    return store


def is_trusted(store: Store) -> bool:
    """Whether this user ran `init` here. The proof is a random token, which a clone cannot know."""
    token = read_document(store.data_dir / "trust").text
    proofs = (proof for proof in _proofs(store) if not proof.is_symlink())
    return bool(token) and any(read_document(proof).text == token for proof in proofs)


def _proofs(store: Store) -> list[Path]:
    # The second place serves a project outside git, also after a later `git init`.
    in_git = [key_file(store.root, store.checkout).with_suffix(".trust")] if store.checkout else []
    return [*in_git, store.confined(store.private_root / STORE_FOLDER) / ".trust"]
