"""Without the model or LanceDB memlore still works, and with them it needs no network."""

import os
import socket
import subprocess
import sys

import pytest
from shell import MEMLORE, write


def saves_and_finds_with_one_warning(cli, env):
    assert cli("remember", "The API listens on port 9090", env=env).stderr == ""
    done = cli("search", "which port?", env=env)
    assert "9090" in done.stdout
    (warning,) = done.stderr.splitlines()
    assert "keyword only" in warning
    return warning


@pytest.mark.parametrize("failure", ["raise ImportError('no wheel')", "import os; os.kill(os.getpid(), 4)"])
def test_f9_a_lancedb_that_fails_or_kills_its_process(cli, memory, tmp_path, failure):
    write(tmp_path / "broken/lancedb/__init__.py", failure)
    assert "LanceDB" in saves_and_finds_with_one_warning(cli, {"PYTHONPATH": str(tmp_path / "broken")})


def test_f9_a_model_that_cannot_be_downloaded(cli, memory, tmp_path):
    env = {"MEMLORE_MODELS": str(tmp_path / "models"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert "e5-small-v2" in saves_and_finds_with_one_warning(cli, env)


# Python's own sockets show in its audit events. Native code, such as ONNX Runtime, would go through the proxy.
WATCHED = """
import os, runpy, sys

def watch(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        print("NETWORK", arguments, file=sys.stderr)
    if event == "import" and arguments[0] == "onnxruntime":
        print("TELEMETRY OFF:", os.environ.get("ORT_DISABLE_TELEMETRY"), file=sys.stderr)

sys.addaudithook(watch)
runpy.run_module("memlore", run_name="__main__")
"""


def test_after_the_first_download_nothing_touches_the_network(memory, project):
    memory.remember("Customer records are stored in PostgreSQL")
    assert memory.index().vectors == 1
    with socket.create_server(("127.0.0.1", 0)) as trap:
        address = f"http://127.0.0.1:{trap.getsockname()[1]}"
        env = {
            name: value
            for name, value in os.environ.items()
            if name.lower() not in ("no_proxy", "ort_disable_telemetry")
        }
        env |= dict.fromkeys(("HF_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), address)
        for arguments in (["index", "--rebuild"], ["search", "which database?"]):
            command = [sys.executable, "-c", WATCHED, *arguments]
            done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, check=True)
            assert "NETWORK" not in done.stderr
            assert "TELEMETRY OFF: 1" in done.stderr
        assert "PostgreSQL" in done.stdout
        # A connection would be waiting to be accepted.
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_search_by_meaning_works_with_no_network_at_all(memory, project):
    isolated = ["unshare", "--net", "--map-root-user"]
    if subprocess.run(["sh", "-c", " ".join([*isolated, "true"])], capture_output=True).returncode:
        pytest.skip("network namespaces are not available here")
    memory.remember("Customer records are stored in PostgreSQL")
    memory.index()
    command = [*isolated, *MEMLORE, "search", "which database?"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=True)
    assert ("PostgreSQL" in done.stdout, done.stderr) == (True, "")
