"""What the installer knows of a host, and the parts that it adds to the host's files."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memlore.errors import StorageError

HOOKS, SERVER, SKILL = "hooks", "MCP server", "skill"


class Part(Protocol):
    """Something of memlore's in one file. A missing file is an empty text; a bad one raises `UnreadableError`."""

    @property
    def kind(self) -> str:
        """`HOOKS`, `SERVER` or `SKILL`."""

    @property
    def path(self) -> Path: ...

    def add(self, text: str) -> str:
        """`text` with this part in it, once and up to date."""

    def remove(self, text: str) -> str:
        """`text` without this part; empty if nothing else was in it."""


@dataclass(frozen=True)
class Scope:
    """Where a host is connected: in the project whose top folder is `root`, or with `user` for all projects."""

    root: Path
    user: bool = False

    @property
    def top(self) -> Path:
        return Path.home() if self.user else self.root

    @property
    def name(self) -> str:
        return "user" if self.user else "project"

    def real(self, path: Path) -> Path:
        """The file behind `path`. Users link their own dotfiles anywhere, but a clone must not lead memlore out."""
        real = Path(os.path.realpath(path))
        if self.user or (real.is_relative_to(self.root) and ".git" not in real.relative_to(self.root).parts):
            return real
        raise StorageError(f"{path} is a link to a place outside the project, which memlore does not follow.")

    def may_read(self, path: Path) -> bool:
        """Whether `path` is the user's own, or stays in the project."""
        return self.user or not path.is_relative_to(self.root) or Path(os.path.realpath(path)).is_relative_to(self.root)


@dataclass(frozen=True)
class Obstacle:
    """A setting of the host's own that keeps memlore from working. With `certain` false, it only may."""

    detail: str
    remedy: str
    certain: bool = True


@dataclass(frozen=True)
class Host:
    """`programs` and `user_folder` show that it is installed. `next_steps` are what only the user can do."""

    name: str
    title: str
    programs: tuple[str, ...]
    user_folder: Callable[[], Path]
    parts: Callable[[Scope], list[Part]]
    next_steps: Callable[[Scope], list[str]]
    obstacles: Callable[[Scope], Iterable[Obstacle]]
    reads_comments: bool = False
    """Whether it is known to load JSON settings that have comments."""

    def is_installed(self) -> bool:
        return any(map(shutil.which, self.programs)) or self.user_folder().is_dir()


def scope_of(root: Path, user: bool) -> Scope:
    """The scope that a command means. In the home folder, a project's settings files would be the user's."""
    return Scope(root, user or root == Path.home().resolve())


def moved_by(variable: str, default: Path) -> Path:
    """The folder that an environment variable names, or else `default`."""
    return Path(os.environ.get(variable) or default).expanduser().absolute()
