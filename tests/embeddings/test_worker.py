"""The real worker, in a process of its own under a temporary home."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from shell import posix_only

from memlore.embeddings import worker_socket
from memlore.embeddings.client import _exchange, open_engine, stop_worker, wake, worker_pid
from memlore.embeddings.download import ensure_model
from memlore.embeddings.models import INFO_FILE, cache_folder
from memlore.embeddings.worker import Backlog
from memlore.errors import SemanticError
from memlore.system import data_home
from memlore.system.processes import is_alive

PATIENCE = 60


@pytest.fixture
def base(home, monkeypatch):
    """`MEMLORE_HOME`, with the worker allowed."""
    monkeypatch.delenv("MEMLORE_WORKER")
    monkeypatch.setenv("MEMLORE_WORKER_IDLE", str(PATIENCE))
    yield data_home()
    stop_worker(data_home())


@pytest.fixture
def client(base):
    with closing(open_engine(base)) as client:
        yield client


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    return not is_alive(pid)


def test_the_worker_answers_as_this_process_would_and_fills_the_rest_behind(base, client, engine, space, catalog):
    keys = catalog.add(*(f"Service {number} listens on port {9000 + number}" for number in range(40)))
    reports = []
    assert client.fill(space, 2, lambda *report: reports.append(report)) == (2, 38)
    assert reports[-1] == ("Embedding", 2, 2)
    wait_until(lambda: engine.fill(space, 0) == (40, 0))
    expected = engine.nearest(space, "port 9007", 3, keys[:2])
    found = client.nearest(space, "port 9007", 3, keys[:2])
    assert found.cosines == expected.cosines and found[1:-1] == pytest.approx(expected[1:-1], rel=1e-4)
    assert found.contrasts == pytest.approx(expected.contrasts, abs=1e-4)
    assert client.compare(space, "tabs", ["spaces"]) == engine.compare(space, "tabs", ["spaces"])

    catalog.add("noticed by a search")
    assert client.nearest(space, "port", 1).missing == 1
    wait_until(lambda: engine.fill(space, 0) == (41, 0))
    catalog.add("noticed by a hook")
    wake(base, space)
    wait_until(lambda: engine.fill(space, 0) == (42, 0))

    catalog.add(*(f"a long backlog, part {number}" for number in range(500)))
    client.fill(space, 1)
    client.drop(space)
    assert client.fill(space, 0) == (0, 542)
    assert not space.table.exists()


def test_the_worker_reranks_as_this_process_would(base, client, engine, space):
    texts = ["The API listens on port 9090", "端口是9090"]
    assert client.rerank(space, "which port?", texts) == engine.rerank(space, "which port?", texts)
    assert worker_pid(base)


def test_an_announced_search_starts_the_worker_and_embeds_what_is_missing(base, client, engine, space, catalog):
    keys = catalog.add("The API listens on port 9090", "We indent with tabs")
    client.expect(space, "how do we indent?")
    assert worker_pid(base)
    for query, best in (("which port?", keys[0]), ("how do we indent?", keys[1])):
        found = client.nearest(space, query, 1, embed=256)
        assert list(found.cosines) == [best] and found == engine.nearest(space, query, 1)


def test_the_worker_tidies_between_requests(base, client, tiny, catalog):
    for number in range(30):
        catalog.add(f"note {number}")
        assert client.nearest(tiny, "port", 99, embed=1)[3:5] == (number + 1, 0)
    wait_until(lambda: len(list(tiny.table.glob("_versions/*.manifest"))) < 24)


def test_a_change_of_model_under_a_busy_worker_never_mixes_vectors(base, client, space, catalog):
    keys = catalog.add("服务器监听9090端口", "Wir rücken mit Tabulatoren ein", *(f"note {n}" for n in range(100)))
    assert client.nearest(space, "which port?", 1, embed=2).missing == 99
    multilingual = space._replace(model="multilingual")
    assert client.nearest(multilingual, "which port?", 1)[3:5] == (0, 102)
    assert client.fill(multilingual) == (102, 0)
    assert list(client.nearest(multilingual, "which port does the server listen on?", 1).cosines) == keys[:1]
    assert list(client.nearest(multilingual, "we indent with tabs", 1).cosines) == keys[1:2]
    assert client.fill(space, 0) == (0, 101)


def test_hooks_start_nothing_and_fetch_nothing(base, tiny):
    wake(base, tiny)
    assert not tiny.models.exists()
    ensure_model(tiny)
    assert (worker_pid(base), stop_worker(base), base.exists()) == (None, False, False)


@posix_only
def test_a_hook_does_not_wait_for_a_frozen_worker(base, client, tiny):
    client.compare(tiny, "port", ["tabs"])
    pid = worker_pid(base)
    os.kill(pid, signal.SIGSTOP)
    try:
        wake(base, tiny)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert client.compare(tiny, "port", ["tabs"]) and worker_pid(base) == pid


def test_two_hundred_racing_callers_start_one_process(base, tiny, monkeypatch):
    ensure_model(tiny)
    starts, start = [], worker_socket.start_detached
    monkeypatch.setattr(worker_socket, "start_detached", lambda *arguments: starts.append(start(*arguments)))
    together = threading.Barrier(200)
    with ThreadPoolExecutor(200) as pool:
        list(pool.map(lambda _: (together.wait(), wake(base, tiny)), range(200)))
    assert worker_pid(base) and len(starts) == 1


def test_a_caller_killed_while_starting_the_worker_blocks_nobody(base, client, tiny):
    code = "import os, sys, pathlib, memlore.embeddings.worker_socket as a\n"
    code += "_ = a.claim(pathlib.Path(sys.argv[1])); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", code, base]).returncode == 9
    assert worker_socket.socket_path(base).exists()
    client.compare(tiny, "port", ["tabs"])
    assert worker_pid(base)


@posix_only
def test_a_worker_that_dies_mid_request_leaves_the_work_to_the_caller(base, client, tiny):
    with closing(open_engine(base)) as other:
        before = other.compare(tiny, "port", ["tabs"])
    pid = worker_pid(base)
    os.kill(pid, signal.SIGSTOP)
    threading.Timer(0.2, os.kill, (pid, signal.SIGKILL)).start()
    assert client.compare(tiny, "port", ["tabs"]) == before
    wait_until(lambda: is_gone(pid))
    assert open_engine(base).compare(tiny, "port", ["tabs"]) == before
    assert worker_pid(base) not in (None, pid)


def test_a_caller_keeps_its_connection_and_gets_past_a_lost_worker_or_model(base, client, tiny, monkeypatch):
    before = client.compare(tiny, "port", ["tabs"])
    connections, connect = [], worker_socket.connect_or_start
    monkeypatch.setattr(worker_socket, "connect_or_start", lambda *given: connections.append(1) or connect(*given))
    assert client.compare(tiny, "port", ["tabs"]) == before and not connections

    assert stop_worker(base)
    assert client.compare(tiny, "port", ["tabs"]) == before and worker_pid(base)

    (cache_folder(tiny) / INFO_FILE).unlink()
    assert client.compare(tiny, "port", ["tabs"]) == before and compared_by_the_worker(base, tiny) == before


@pytest.mark.parametrize(
    "obstacle", ["switched off", "home is a file", pytest.param("folder is open", marks=posix_only), "python fails"]
)
def test_the_work_is_done_in_process_when_there_can_be_no_worker(base, tiny, monkeypatch, obstacle):
    if obstacle == "switched off":
        monkeypatch.setenv("MEMLORE_WORKER", "0")
    elif obstacle == "home is a file":
        base.write_text("in the way")
    elif obstacle == "folder is open":
        monkeypatch.setattr(worker_socket, "short_private_path", lambda: base / "worker")
        (base / "worker").mkdir(parents=True)
        (base / "worker").chmod(0o755)
    else:
        monkeypatch.setattr(sys, "executable", shutil.which("false") or "absent")
    assert open_engine(base).compare(tiny, "port", ["port"]) == [pytest.approx(1)]
    assert worker_pid(base) is None


def test_an_error_in_the_worker_reaches_the_caller_and_the_worker_lives(base, client, tiny, tmp_path):
    with pytest.raises(SemanticError, match=r"absent\.db cannot be read"):
        client.nearest(tiny._replace(catalog=tmp_path / "absent.db"), "port", 5)
    assert worker_pid(base)


def test_a_model_that_the_worker_finds_damaged_is_mended_by_the_caller(base, client, tiny):
    ensure_model(tiny)
    graph = cache_folder(tiny) / "model.onnx"
    graph.write_bytes(graph.read_bytes()[::-1])
    assert client.compare(tiny, "port", ["port"]) == [pytest.approx(1)]
    assert compared_by_the_worker(base, tiny)


def test_a_projects_files_cannot_shadow_modules_and_relative_paths_work(base, client, tiny, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    relative = tiny._replace(model="./tiny", models=tiny.models.relative_to(tmp_path))
    client.compare(relative, "port", ["tabs"])
    assert compared_by_the_worker(base, relative)


@posix_only
def test_a_long_home_gets_a_private_socket_and_its_deletion_ends_the_worker(base, tiny, monkeypatch):
    monkeypatch.setenv("MEMLORE_WORKER_IDLE", str(2 * PATIENCE))
    long_home = base / ("long" * 40)
    ensure_model(tiny)
    wake(long_home, tiny)
    pid, path = worker_pid(long_home), worker_socket.socket_path(long_home)
    assert pid and (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0
    shutil.rmtree(long_home)
    wait_until(lambda: is_gone(pid))
    assert not path.exists()


def test_the_worker_exits_when_idle(base, tiny, monkeypatch):
    monkeypatch.setenv("MEMLORE_WORKER_IDLE", "0.1")
    ensure_model(tiny)
    wake(base, tiny)
    assert worker_socket.socket_path(base).exists()
    wait_until(lambda: not worker_socket.socket_path(base).exists())


def test_background_embedding_waits_for_requests(engine, tiny, catalog):
    catalog.add("port")
    engine.prepare(tiny)
    backlog = Backlog(engine)
    threading.Thread(target=backlog.run, daemon=True).start()
    with backlog.paused():
        backlog.add(tiny)
        time.sleep(0.3)
        assert engine.fill(tiny, 0) == (0, 1)
    wait_until(lambda: engine.fill(tiny, 0) == (1, 0))


def compared_by_the_worker(home, space):
    """A client would do the work itself if the worker could not."""
    with closing(worker_socket.connect(home, PATIENCE)) as connection:
        return _exchange(connection, "compare", space, "port", ["tabs"])
