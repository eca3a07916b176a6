"""What earlier pushes from here have seen, for the changes that git does not show. It holds hashes and no words."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.files.spool import read_json
from memlore.files.store import Store
from memlore.files.writing import overwrite


class Ledger(NamedTuple):
    """`birth` is the project's on the server, and `phrases` are the digests of the forgotten ones that were applied."""

    birth: str
    steps: dict[str, int]
    phrases: list[str]


def checkout_ledger(store: Store, project: str) -> Path:
    """Each worktree has uncommitted entries of its own. The main one is known by no path, so that it can be moved."""
    worktree = "" if store.root == store.private_root else str(store.root)
    return store.data_dir / "team" / f"curated-{short_hash(project, worktree)}"


def findings_ledger(store: Store, project: str, role: str) -> Path:
    return store.data_dir / "team" / f"findings-{short_hash(project, role)}"


def read_ledger(path: Path) -> Ledger:
    """A missing or damaged one is empty, which removes nothing from the server."""
    match read_json(path):
        case [str(birth), dict(steps), list(phrases)] if all(type(step) is int for step in steps.values()):
            return Ledger(birth, steps, list(map(str, phrases)))
    return Ledger("", {}, [])


def write_ledger(path: Path, ledger: Ledger) -> None:
    if (ledger.steps or ledger.phrases) and ledger != read_ledger(path):
        overwrite(path, json.dumps(ledger))
