"""Finding, starting and stopping the real worker. No model is loaded."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from shell import windows_only

from memlore.embeddings import worker_socket
from memlore.embeddings.client import _exchange, stop_worker, worker_pid
from memlore.system import data_home
from memlore.system.processes import is_alive

PATIENCE = 60


@pytest.fixture
def base(home, monkeypatch):
    monkeypatch.setenv("MEMLORE_WORKER_IDLE", str(PATIENCE))
    yield data_home()
    stop_worker(data_home())


def started(base):
    connection = worker_socket.connect_or_start(base, PATIENCE)
    try:
        return _exchange(connection, "pid", None)
    finally:
        connection.close()


def wait_for_end(pid):
    deadline = time.monotonic() + PATIENCE
    while is_alive(pid):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_racing_callers_reach_one_worker_which_stops_on_request(base):
    with ThreadPoolExecutor(8) as pool:
        (pid,) = set(pool.map(started, [base] * 8))
    assert stop_worker(base) and worker_pid(base) is None
    wait_for_end(pid)


@windows_only
def test_the_port_answers_only_with_the_secret_and_is_not_used_once_the_worker_has_died(base):
    pid = started(base)
    port = int(worker_socket.lock_path(base).read_bytes()[32:])
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as caller, suppress(ConnectionError):
        caller.sendall(bytes(32) + b'["stop", null]\n')
        assert caller.recv(1) == b""
    assert worker_pid(base) == pid
    os.kill(pid, signal.SIGTERM)
    wait_for_end(pid)
    with pytest.raises(ConnectionRefusedError, match="no worker is up"):
        worker_socket.connect(base, PATIENCE)
    assert started(base) != pid
