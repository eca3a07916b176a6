"""Run a command in a forked child, and kill it or fill its disk at its nth step of writing."""

import builtins
import errno
import gc
import io
import json
import os
import signal
import sqlite3
import traceback
import warnings

FULL = os.environ.get("FAULTS") == "full"

# A call that would change nothing is no step.
CALLS = {
    "fsync": lambda *_, **__: True,
    "replace": lambda *_, **__: True,
    "rename": lambda *_, **__: True,
    "utime": lambda *_, **__: True,
    "rmdir": lambda *_, **__: True,
    "unlink": lambda path, dir_fd=None: dir_fd is not None or os.path.lexists(path),
    "mkdir": lambda path, *_, **__: not os.path.lexists(path),
}
NEED_ROOM = ("open", "write", "fsync", "mkdir")
COMMITS = ("COMMIT", "VACUUM", "PRAGMA wal_checkpoint", "PRAGMA journal_mode", "PRAGMA incremental_vacuum")


class Kill:
    """Counts the steps, and dies before step number `at`. A write gets partly done."""

    def __init__(self, at=None):
        self.at, self.steps = at, []

    def step(self, kind, begin=lambda: None):
        if len(self.steps) == self.at:
            begin()
            os.kill(os.getpid(), signal.SIGKILL)
        self.steps.append(kind)


class NoSpace(Kill):
    """From step number `at` on, nothing that needs room succeeds. SQLite's writes are left to a real full disk."""

    def step(self, kind, begin=lambda: None):
        self.steps.append(kind)
        if kind in NEED_ROOM and len(self.steps) > self.at:
            begin()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


class Tearing:
    """A file whose writes are steps."""

    def __init__(self, file, fault):
        self._file, self._fault = file, fault

    def write(self, data):
        def begin():
            self._file.write(data[: _worst_cut(data)])
            self._file.flush()

        self._fault.step("write", begin)
        return self._file.write(data)

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()


def _worst_cut(data):
    """Inside the last character of several bytes, or else shortly before the end."""
    inside = () if isinstance(data, str) else (n for n in reversed(range(len(data))) if data[n] & 0xC0 == 0x80)
    return next(iter(inside), max(len(data) - 9, len(data) // 2))


def _watch(fault):
    def counted(kind, real, matters):
        def call(*arguments, **options):
            if matters(*arguments, **options):
                fault.step(kind)
            return real(*arguments, **options)

        return call

    def open_file(path, mode="r", *arguments, real=io.open, **options):
        if not set(mode) & set("wxa+") or isinstance(path, int):
            return real(path, mode, *arguments, **options)
        fault.step("open")
        return Tearing(real(path, mode, *arguments, **options), fault)

    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(COMMITS) and fault.step("commit"))
        return connection

    for kind, matters in CALLS.items():
        setattr(os, kind, counted(kind, getattr(os, kind), matters))
    builtins.open = io.open = open_file
    sqlite3.connect = connect


def in_child(work):
    """What `work` returns in a forked process, or None if that was killed."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        gc.disable()  # A collection would copy every page of the parent.
        try:
            os.write(writing, json.dumps({"result": work()}).encode())
        except BaseException:
            os.write(writing, json.dumps({"crash": traceback.format_exc()}).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        told = json.loads(pipe.read() or "{}")
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert "crash" not in told, told["crash"]
    assert status == (0 if told else -signal.SIGKILL)
    return told.get("result")


def run_with(fault, work):
    """The steps that `work` took under `fault`, or None if it was killed."""

    def watched():
        _watch(fault)
        work()
        return fault.steps

    return in_child(watched)
