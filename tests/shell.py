"""Real processes and real files, as a user has them."""

import json
import os
import subprocess
import sys

MEMLORE = [sys.executable, "-m", "memlore"]


def run_memlore(*arguments, cwd, stdin="", env=None, expect=0):
    done = subprocess.run(
        [*MEMLORE, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == expect, done.stderr
    if "--json" in arguments:
        done.json = json.loads(done.stderr if expect else done.stdout)
    return done


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    return subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def snapshot(*folders):
    """The bytes of every file below the folders."""
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def files_holding(needle, *folders):
    return [path for path, data in snapshot(*folders).items() if needle.encode().lower() in data.lower()]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def texts(items):
    return [item.text for item in items]
