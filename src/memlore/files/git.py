"""Ask git itself, for what its files do not tell."""

from __future__ import annotations

import subprocess
from pathlib import Path

_SECONDS = 20.0


def git_command(folder: Path, *arguments: str) -> list[str]:
    """A command line that prints paths as they are and starts no helper program."""
    return ["git", "-C", str(folder), "-c", "core.quotePath=false", "-c", "core.fsmonitor=false", *arguments]


def git_output(folder: Path, *arguments: str, timeout: float = _SECONDS) -> str | None:
    """What git prints, or None when it fails or is not installed."""
    command = git_command(folder, *arguments)
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "replace")
