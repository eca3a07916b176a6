"""Which data folder is a project's.

`init` puts a random token into the data folder and into the project, where no clone and no commit carries it. A folder
that has a token belongs to the one project that holds it. Neither a path nor a name is a proof.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.git import Checkout
from memlore.layouts.roles import TRUST_FILE
from memlore.store.tracked_files import is_tracked_private

PROJECTS = "projects"
TOKEN = "trust"
FORMER_TOKEN = "former-trust"
"""The token that the project held before `init` gave it this folder."""
OWNER = "owner"
"""Holds the path of the project's key file or, outside git, of its token."""

_DATA_NAME = r"[\w.-]+-[0-9a-f]{12}"
_TOKEN_LENGTH = 32
_LONGEST_LINE = 4096


def find_data_folder(home: Path, root: Path, private_root: Path, checkout: Checkout | None) -> Path:
    """The folder whose token the project holds, or else one that belongs to no project. No folder is created."""
    projects = home / PROJECTS
    if checkout and re.fullmatch(_DATA_NAME, name := line_in(key := key_file(root, checkout))):
        token = line_in(projects / name / TOKEN)
        if token in ("", line_in(key.with_suffix(".trust"))) and claim(projects / name, key):
            return projects / name
    usual, proof = projects / name_for_path(private_root), private_root / TRUST_FILE
    token = line_in(proof)
    if len(token) == _TOKEN_LENGTH and not is_tracked_private(proof, private_root, checkout):
        for folder in [usual] if line_in(usual / TOKEN) == token else data_folders(home):
            # Without a recorded owner, a project at another path may be a copy as well as the original.
            if line_in(folder / TOKEN) == token and (folder == usual or owner_of(folder)) and claim(folder, proof):
                return folder
    # Earlier projects at this path have left their folders.
    while line_in(usual / TOKEN):
        usual = projects / f"{name_start(private_root)}-{short_hash(usual.name)}"
    return usual


def data_folders(home: Path) -> list[Path]:
    """The data folders of all of this user's projects."""
    with suppress(OSError):
        return sorted((home / PROJECTS).iterdir())
    return []


def name_for_path(root: Path) -> str:
    """The name that the data folder of the first project at `root` gets."""
    return f"{name_start(root)}-{short_hash(str(root))}"


def name_start(root: Path) -> str:
    return re.sub(r"[^\w.-]+", "-", root.name)[:40].strip(".-") or "project"


def key_file(root: Path, checkout: Checkout) -> Path:
    """The file in the git folder that names the data folder. A repository can hold several projects."""
    return checkout.git_folder / "memlore" / f"key-{short_hash(root.relative_to(checkout.root).as_posix())}"


def claim(folder: Path, holder: Path) -> bool:
    """Record `holder` as the owner of a data folder. False if another file that still exists has it.

    So a project that was moved keeps its data, and one that was copied does not.
    """
    if (owner := owner_of(folder)) == holder:
        return True
    with suppress(OSError):
        if owner and is_in_use(folder) and not os.path.samefile(owner, holder):
            return False
    with suppress(OSError):
        (folder / OWNER).write_bytes(os.fsencode(holder))
    return True


def owner_of(folder: Path) -> Path | None:
    return Path(owner) if (owner := line_in(folder / OWNER)) else None


def is_in_use(folder: Path) -> bool:
    """Whether the data folder's project is still where it was last seen."""
    held = line_in(owner) if (owner := owner_of(folder)) else ""
    return bool(held) and held in (folder.name, line_in(folder / TOKEN))


def line_in(path: Path) -> str:
    """What a file of one line holds. Nothing if it is missing, a link or no regular file."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and not os.path.islink(path):
            with open(path, "rb") as file:
                return os.fsdecode(file.read(_LONGEST_LINE).strip())
    return ""
