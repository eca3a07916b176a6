"""Where one project ends and the next begins, and which packages a project has. The files in a folder tell."""

import os
from collections.abc import Collection
from pathlib import Path

from memlore.hosts.registry import INSTRUCTION_FILES
from memlore.layouts.roles import FOUND_FOLDERS, SCRATCH_ARCHIVES

# The files by which build tools know a package. A Makefile or a requirements.txt also stands in ordinary subfolders.
_MANIFESTS = frozenset({
    "package.json", "deno.json", "project.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml",
    "build.gradle", "build.gradle.kts", "build.sbt", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml",
    "Package.swift", "deps.edn", "build.zig", "Project.toml", ".git",
})  # fmt: skip
_MANIFEST_SUFFIXES = (".csproj", ".fsproj", ".gemspec", ".cabal", ".xcodeproj")
# At the top of a monorepo, these hold one package in each folder, also where the build has a single manifest.
_PACKAGE_GROUPS = frozenset({"apps", "packages", "services", "crates", "libs"})
_TOP_NAMES = frozenset({*INSTRUCTION_FILES, *_PACKAGE_GROUPS, "README.md", "README", "Makefile", "src", "lib", "tests"})
_MEMORY_FOLDERS = (SCRATCH_ARCHIVES.partition("/")[0], *FOUND_FOLDERS)


def is_home(folder: Path) -> bool:
    """Whether `folder` is the user's home folder or lies above it."""
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)


def is_project_top(folder: Path) -> bool:
    """Whether the files in `folder` show that it is one project."""
    names = _names(folder)
    return not is_home(folder) and (_has_manifest(names) or not _TOP_NAMES.isdisjoint(names))


def is_separate(folder: Path, root: Path, *, in_git: bool) -> bool:
    """Whether `folder` merely lies below `root`, as projects do in the home folder or in a folder of clients."""
    if folder == root or (first := folder.relative_to(root).parts[0]) == ".memory":
        return False
    if is_home(root):
        return True
    if in_git or is_project_top(root):
        return False
    names = [name for name in _names(root) if not name.startswith(".") and name not in _MEMORY_FOLDERS]
    return is_project_top(root / first) or sum((root / name).is_dir() for name in names) > 1


def package_of(folder: Path, root: Path) -> str:
    """The path from `root` to the package that holds `folder`. It is empty at the top and in an ordinary subfolder."""
    parts = folder.relative_to(root).parts if folder.is_relative_to(root) else ()
    own = next((n for n, part in enumerate(parts) if part.startswith(".") or part == "node_modules"), len(parts))
    for depth in range(own, 0, -1):
        if _has_manifest(_names(root.joinpath(*parts[:depth]))) or (depth == 2 and parts[0] in _PACKAGE_GROUPS):
            return "/".join(parts[:depth])
    return ""


def _has_manifest(names: Collection[str]) -> bool:
    return any(name in _MANIFESTS or name.endswith(_MANIFEST_SUFFIXES) for name in names)


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
