import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from shell import windows_only, write

from memlore.hosts.headless import run_program
from memlore.system.processes import becomes_readable, is_alive, start_time

SLEEPER = "import os, pathlib, sys, time; pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); time.sleep(30)"


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def test_a_detached_process_outlives_its_parent_and_holds_none_of_its_pipes(tmp_path):
    note = write(tmp_path / "pid", "")
    parent = "import sys, memlore.system.processes as p; p.start_detached([sys.executable, '-c', *sys.argv[1:]])"
    subprocess.run([sys.executable, "-c", parent, SLEEPER, note], capture_output=True, check=True, timeout=20)
    pid = int(wait_until(note.read_text))
    assert is_alive(pid)
    assert start_time(pid) == pytest.approx(time.time(), abs=30)
    os.kill(pid, 15)


def test_what_a_program_leaves_running_ends_with_it(tmp_path):
    note = write(tmp_path / "pid", "")
    parent = "import os, subprocess, sys, time\nsubprocess.Popen([sys.executable, '-c', *sys.argv[1:]])\n"
    parent += "while not os.path.getsize(sys.argv[2]): time.sleep(0.02)"
    assert run_program("it", [sys.executable, "-c", parent, SLEEPER, str(note)], 20).code == 0
    wait_until(lambda: not is_alive(int(note.read_text())))


def test_a_pipe_is_waited_for_only_so_long():
    source, sink = os.pipe()
    assert not becomes_readable(source, 0.05)
    os.close(sink)
    assert becomes_readable(source, 0.05)
    os.close(source)


@windows_only
def test_arguments_reach_a_program_from_npm_unread_by_cmd(tmp_path, monkeypatch):
    write(tmp_path / "agent.cmd", '@ECHO off\r\n"%dp0%\\node_modules\\agent.exe"   %*\r\n')
    (tmp_path / "node_modules").mkdir()
    shutil.copy(sys._base_executable, tmp_path / "node_modules/agent.exe")
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), sys.base_prefix]))
    monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    text = 'a "b" & exit 3\n%OS% 端'
    done = run_program("it", ["agent", "-c", "import json, sys; print(json.dumps(sys.argv[1]))", text], 20)
    assert json.loads(done.output) == text
