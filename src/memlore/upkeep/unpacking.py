"""Open a backup, which may be damaged or not ours at all. Nothing is handed on before all of it has been checked."""

from __future__ import annotations

import json
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.files.document import MAX_FILE_BYTES
from memlore.files.layouts import LAYOUTS
from memlore.files.store import Store
from memlore.upkeep.backups import FORMAT, MANIFEST
from memlore.upkeep.holdings import path_named

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
"""What reading a zip file raises when it is broken, encrypted or packed in an unknown way."""

# Conversations shrink to about a quarter, and a file of one repeated byte to a thousandth.
_MAX_RATIO = 100
_MAX_MEMBERS = 500_000
_CHUNK = 1 << 20


class Unpacked(NamedTuple):
    """A sound backup. `targets` says where each member belongs, and `checkout` in which worktree it was taken.

    `store` has the layout of that time.
    """

    archive: zipfile.ZipFile
    targets: dict[str, Path]
    checkout: str
    store: Store


@contextmanager
def checked(store: Store, path: Path) -> Iterator[Unpacked]:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path))
            _check_sizes(archive, path.stat().st_size)
            layout, checkout = _manifest(archive)
            then = store._replace(settings=store.settings._replace(layout=layout))
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            targets = {name: path_named(then, name) for name in names if name != MANIFEST}
            if len(set(targets.values())) < len(names) - 1:
                raise StorageError("It holds a file twice.")
            _check_contents(archive)
        except (StorageError, *DAMAGE) as error:
            cause = str(error) if isinstance(error, StorageError) else f"It is damaged ({error})."
            advice = "Nothing was changed. `memlore backup --list` shows the others."
            raise StorageError(f"{path} cannot be restored. {cause} {advice}") from error
        yield Unpacked(archive, targets, checkout, then)


def member_names(path: Path) -> list[str]:
    """The names in a backup, unchecked. One that cannot be opened has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except DAMAGE:
        return []


def _check_sizes(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    total = sum(member.file_size for member in members)
    if len(members) > _MAX_MEMBERS or total > max(MAX_FILE_BYTES, _MAX_RATIO * size):
        raise StorageError("It would unpack to far more than a store of its size holds.")
    for member in members:
        if member.file_size > MAX_FILE_BYTES:
            raise StorageError(f"{member.filename!r} is larger than {MAX_FILE_BYTES >> 20} MB.")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise StorageError(f"{member.filename!r} is a link or a device.")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise StorageError(f"{member.filename!r} is encrypted, or packed in a way that memlore does not use.")


def _manifest(archive: zipfile.ZipFile) -> tuple[str, str]:
    if MANIFEST not in archive.namelist():
        raise StorageError(f"It has no {MANIFEST}, so it is no backup of memlore's.")
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(_CHUNK))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT or str(manifest.get("layout")) not in LAYOUTS:
        raise StorageError("It has a format or a layout that this memlore does not know. Upgrade memlore.")
    return str(manifest["layout"]), str(manifest.get("checkout"))


def _check_contents(archive: zipfile.ZipFile) -> None:
    # Reading a member to its end checks its CRC, and stops at the size that it declares.
    for member in archive.infolist():
        with archive.open(member) as file:
            while file.read(_CHUNK):
                pass
