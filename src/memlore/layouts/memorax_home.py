"""Where personal memory is. MemoraX Code looks in the same places, so both tools share it."""

from __future__ import annotations

import json
import os
from pathlib import Path

_METADATA = ".memorax-code-package.json"
_PACKAGE = Path(__file__).parent.parent


def resolve_home(chosen: str | Path | None = None, package: Path = _PACKAGE) -> Path:
    """The first that is set: `chosen`, `MEMORAX_CODE_HOME`, metadata in `package` or two folders up, the default."""
    named = (
        str(chosen or "").strip()
        or os.environ.get("MEMORAX_CODE_HOME", "").strip()
        or _named_in(package / _METADATA)
        or _named_in(package.parent.parent / _METADATA)
        or "~/.memorax-code"
    )
    return Path(os.path.abspath(os.path.expanduser(named)))


def preferences_path(home: Path) -> Path:
    return home / "personal-memory" / "user-profile" / "preferences.md"


def procedures_folder(home: Path) -> Path:
    return home / "personal-memory" / "procedure-memory"


def holds_memory(home: Path) -> bool:
    """Whether the home has preferences or procedures."""
    return holds_files(preferences_path(home).parent) or holds_files(procedures_folder(home))


def holds_files(folder: Path) -> bool:
    """Whether a folder has files. One that cannot be listed counts as having some, so that its reader reports it."""
    try:
        return bool(os.listdir(folder))
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)


def _named_in(metadata: Path) -> str:
    if not os.path.isfile(metadata):
        return ""
    try:
        named = json.loads(metadata.read_bytes())["memoraxCodeHome"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
    return named.strip() if isinstance(named, str) else ""
