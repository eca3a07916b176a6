"""Work that is shared with a second process comes out whole and in order, whatever becomes of that process."""

import os
import subprocess
import sys
import time

import pytest
from shell import write

from memlore.system.processes import running_processes
from memlore.system.second_process import shared_map

# Jobs are expressions for `eval`, which the second process need not import.
OWN_ID = "__import__('os').getpid()"
PROGRAM = f"""
import time
from memlore.system.second_process import shared_map
print("started", flush=True)
results = shared_map(eval, [{OWN_ID!r}] * 100)
print(next(results), flush=True)
time.sleep(30)
"""
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()

pytestmark = pytest.mark.skipif(CORES == 1, reason="No second process is started")


def test_results_longer_than_a_pipe_come_in_order_from_both_processes():
    results = list(shared_map(eval, [f"{number}, {OWN_ID}, 'x' * 200_000" for number in range(30)]))
    assert [(number, len(text)) for number, _, text in results] == [(number, 200_000) for number in range(30)]
    assert len({pid for _, pid, _ in results}) == 2


def test_only_a_few_jobs_are_done_ahead(tmp_path):
    results = shared_map(os.mkdir, [tmp_path / str(number) for number in range(100)])
    next(results)
    results.close()
    assert 1 <= len(os.listdir(tmp_path)) <= 10


@pytest.mark.parametrize("mishap", ["__import__('os')._exit(1)", "print('Welcome to Python', flush=True)", "1 / 0"])
def test_what_the_second_process_does_not_deliver_is_done_in_the_first(mishap):
    jobs = ["0", f"({OWN_ID} == {os.getpid()} or {mishap}, 1)[1]", *map(str, range(2, 20))]
    assert list(shared_map(eval, jobs)) == list(range(20))


def test_a_jobs_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(shared_map(eval, ["1 / 0"]))


def test_all_is_done_here_if_python_cannot_be_started(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert list(shared_map(eval, [OWN_ID] * 3)) == [os.getpid()] * 3


@pytest.mark.skipif(sys.platform == "win32", reason="Processes cannot be listed")
def test_a_program_without_a_main_guard_runs_once_and_leaves_no_process_when_it_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, write(tmp_path / "own.py", PROGRAM)], stdout=subprocess.PIPE) as program:
        assert program.stdout.readline() == b"started\n"
        second = int(program.stdout.readline())
        assert second != program.pid
        assert second in running_processes()
        program.kill()
    deadline = time.monotonic() + 20
    while second in running_processes():
        assert time.monotonic() < deadline
        time.sleep(0.02)
