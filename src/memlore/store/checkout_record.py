"""What a data folder knows of its project, so that it can be found again when that checkout is gone."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.git import git_output, origin_address
from memlore.store.project import Store, is_trusted
from memlore.store.spool import read_json
from memlore.store.writes import overwrite_without_sync

RECORD = "checkout"

# A hook may wait for this, once. It is too short only for the longest histories.
_GIT_SECONDS = 1.0
_NOT_FOUND = "-"


class CheckoutRecord(NamedTuple):
    """The project's folder, the address of its `origin`, and its first commit. What is not known is empty."""

    root: str = ""
    address: str = ""
    commit: str = ""


def read_record(data_dir: Path) -> CheckoutRecord:
    with suppress(TypeError, OSError):
        return CheckoutRecord(**read_json(data_dir / RECORD))
    return CheckoutRecord()


def record_checkout(store: Store) -> None:
    """Bring the record up to date. A project is often moved, or given its remote, long after `init`."""
    known = read_record(store.data_dir)
    record = known._replace(root=str(store.private_root))
    if checkout := store.checkout:
        record = record._replace(address=origin_address(checkout))
        if not known.commit and (checkout.git_folder / "logs/HEAD").exists():
            first = git_output(
                store.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", timeout=_GIT_SECONDS
            )
            record = record._replace(commit=(first or _NOT_FOUND).strip())
    with suppress(StorageError):
        if record != known and is_trusted(store):
            overwrite_without_sync(store.data_dir / RECORD, json.dumps(record._asdict()))
