"""The commands that `install` writes, run as a host runs them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shell import write

from memlore import __version__
from memlore.hosts.registry import host_settings
from memlore.hosts.settings import Scope, launcher_path
from memlore.install.connect import connect

HOOK_FILES = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json")
CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.fixture
def programs(tmp_path):
    """All that is on the host's PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "sh").symlink_to(shutil.which("sh"))
    return folder


@pytest.fixture(autouse=True)
def connected(home, project, monkeypatch):
    """Under a home, and from an environment, whose names need quoting."""
    awkward = home / "Ann O'Neil $USER"
    awkward.mkdir()
    (awkward / "venv").symlink_to(sys.prefix)
    monkeypatch.setenv("HOME", str(awkward))
    monkeypatch.setattr(sys, "executable", str(awkward / "venv" / Path(sys.executable).relative_to(sys.prefix)))
    connect(list(host_settings().values()), Scope(project))


def run_hook(project, programs, name=HOOK_FILES[0], shell="sh"):
    handler = next(iter(json.loads((project / name).read_text())["hooks"].values()))[0]
    command = handler.get("hooks", [handler])[0]["command"]
    variables = {**os.environ, "PATH": str(programs), "MEMLORE_PROBE": "1"}
    done = subprocess.run(
        [shutil.which(shell), "-c", command], cwd=project, env=variables, input="{}", capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("name", HOOK_FILES)
def test_the_hook_runs_memlore_off_the_path(project, programs, name, shell):
    assert run_hook(project, programs, name, shell) == f"memlore {__version__}"


@pytest.mark.parametrize("name", [".mcp.json", ".cursor/mcp.json"])
def test_the_server_starts_off_the_path(project, programs, name):
    entry = json.loads((project / name).read_text())["mcpServers"]["memlore"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    variables = {**os.environ, "PATH": str(programs)}
    with subprocess.Popen([entry["command"], *entry["args"]], cwd=project, env=variables, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": CLIENT}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "memlore"


def test_a_module_in_the_project_cannot_stand_in_for_memlore(project, programs):
    write(project / "memlore/__init__.py", "print('planted')")
    assert run_hook(project, programs) == f"memlore {__version__}"


@pytest.mark.parametrize("lost", ["launcher", "environment"])
def test_without_memlore_the_hook_exits_0_and_then_takes_the_one_on_the_path(project, programs, lost):
    (launcher_path() if lost == "launcher" else Path.home() / "venv").unlink()
    assert run_hook(project, programs) == ""
    write(programs / "memlore", '#!/bin/sh\necho "other $*"').chmod(0o755)
    assert run_hook(project, programs) == "other hook claude-code"


def test_an_exit_code_that_would_block_the_prompt_is_swallowed(project, programs):
    launcher_path().write_text("#!/bin/sh\necho usage >&2; exit 2")
    assert run_hook(project, programs) == ""
