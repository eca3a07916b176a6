"""The paths that are never captured: files of secrets, and those under `exclude` in the settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from memlore.errors import ConfigError
from memlore.store.project import Store

# Files that hold nothing but secrets. Redaction would have to know every one of their formats.
_SECRET_FILES = (".env", ".env.local", ".env.*.local", ".env.prod*", "*.pem", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_WORD = re.compile(r"""[^\s'"`=<>|;&(),]{1,400}""")
# Longer than any path that someone types. Compiling a pattern takes time by the square of its length.
_LONGEST_PATTERN = 1000


class Exclusions:
    """Tells whether a path, or a command that names one, is excluded in the project at `root`."""

    def __init__(self, root: Path, chosen: Iterable[str]) -> None:
        self._root = root.as_posix()
        self._chosen = [_with_home(pattern.strip()) for pattern in chosen if pattern.strip("/ ")]
        if any(len(pattern) > _LONGEST_PATTERN for pattern in self._chosen):
            raise ConfigError(f"config.toml excludes a path of more than {_LONGEST_PATTERN:,} characters. Shorten it.")
        self._patterns = [*_SECRET_FILES, *self._chosen]
        # A text can only match a pattern if it holds the pattern's longest plain stretch.
        self._hints = {max(re.split(r"\[.*?\]|[*?/]", pattern), key=len) for pattern in self._patterns}

    @classmethod
    def of(cls, store: Store) -> Exclusions:
        """Return what the project's settings and the user's exclude."""
        return cls(store.root, (*store.settings.excluded, *store.user_settings().excluded))

    @property
    def cover_project(self) -> bool:
        """Whether a full path names the project or a folder above it."""
        return any(pattern.startswith("/") and _is_within(self._root, pattern) for pattern in self._chosen)

    def cover_path(self, path: str) -> bool:
        """`path` is absolute, or relative to the project."""
        full = os.path.normpath(os.path.join(self._root, _with_home(path))).replace("\\", "/")
        relative = full.removeprefix(self._root + "/")
        return any(hint in full for hint in self._hints) and any(
            _matches(pattern, relative, full) for pattern in self._patterns
        )

    def cover_command(self, command: str) -> bool:
        """Whether the command's first line names an excluded path. Further lines are mostly a script or a message."""
        line = command.partition("\n")[0]
        return any(hint in line for hint in self._hints) and any(map(self.cover_path, _WORD.findall(line)))


def _with_home(path: str) -> str:
    try:
        return os.path.expanduser(path)
    except ValueError:  # What follows the `~` cannot be a user's name.
        return path


def _matches(pattern: str, relative: str, full: str) -> bool:
    name = pattern.removeprefix("**/").removesuffix("/**").rstrip("/")
    if "/" not in name:
        return any(fnmatchcase(part, name) for part in relative.split("/"))
    if pattern.startswith("**/"):
        return _is_within("/" + relative, "*/" + name)
    return _is_within(relative, name.removeprefix("./").lstrip("/")) or _is_within(full, name)


def _is_within(path: str, pattern: str) -> bool:
    name = pattern.removesuffix("/**").rstrip("/")
    return fnmatchcase(path, name) or fnmatchcase(path, name + "/*")
