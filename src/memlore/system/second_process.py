"""Share work that changes nothing with a second process, so that it takes two cores.

`multiprocessing` would run the calling program's main module again, or fork its threads and its locks.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Generic, TypeVar

from memlore.system.processes import becomes_readable

Job = TypeVar("Job")
Result = TypeVar("Result")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# The second process has this many jobs before it, so that it does not run out while the caller uses a result.
_MOST_SENT = 4
# At most this many results are in memory.
_MOST_BEGUN = 10
# Each result follows its length, in so many digits.
_DIGITS = 16


def shared_map(function: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Yield `function(job)` for each job, in order. Closing the generator ends the second process.

    This process does jobs itself instead of waiting, and all that are left if the other fails or has no core to run on.
    So `function` may run twice for a job. It, the jobs and the results must be fit for `pickle`.
    """
    waiting = deque(jobs)
    # Each list gets one job's result.
    begun: deque[list[Result]] = deque()
    with closing(_SecondProcess(function)) as other:
        while waiting or begun:
            while other.has_answered():
                other.receive()
            while waiting and len(begun) < _MOST_BEGUN and other.takes_more():
                begun.append(other.send(waiting.popleft()))
            if begun and begun[0]:
                yield begun.popleft()[0]
            elif waiting and len(begun) < _MOST_BEGUN and (not begun or other.is_running):
                begun.append([function(waiting.popleft())])
            else:
                other.receive()


class _SecondProcess(Generic[Job, Result]):
    """A process that runs `serve`. It ends with its input, and so also when this one is killed."""

    def __init__(self, function: Callable[[Job], Result]) -> None:
        self._function = function
        self._sent: deque[tuple[Job, list[Result]]] = deque()
        pickled = pickle.dumps(function)
        self._process = _start()
        self._write(pickled)

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def takes_more(self) -> bool:
        return self.is_running and len(self._sent) < _MOST_SENT

    def has_answered(self) -> bool:
        return bool(self._sent) and self.is_running and becomes_readable(self._output(), 0)

    def send(self, job: Job) -> list[Result]:
        """Hand over a job, and return the list that `receive` will put its result in."""
        result: list[Result] = []
        self._sent.append((job, result))
        self._write(pickle.dumps(job))
        return result

    def receive(self) -> None:
        """Wait for the result of the oldest job. If the process has failed, do the job here."""
        job, result = self._sent.popleft()
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            if self.is_running:
                result.append(pickle.loads(self._read(int(self._read(_DIGITS)))))
        if not result:
            self.close()
            result.append(self._function(job))

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _output(self) -> int:
        assert self._process and self._process.stdout
        return self._process.stdout.fileno()

    def _write(self, data: bytes) -> None:
        if self._process and self._process.stdin:
            try:
                self._process.stdin.write(data)
                self._process.stdin.flush()
            except OSError:
                self.close()

    def _read(self, size: int) -> bytearray:
        # Without a buffer, in which `has_answered` would not see a result.
        data = bytearray()
        while len(data) < size:
            if not (more := os.read(self._output(), size - len(data))):
                raise EOFError
            data += more
        return data


def _start() -> subprocess.Popen[bytes] | None:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # The executable of a frozen program is that program, and no Python.
    if cores < 2 or not sys.executable or hasattr(sys, "frozen"):
        return None
    command, pipe = [sys.executable, "-P", "-c", _START, *map(str, sys.path)], subprocess.PIPE
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=flags)
    except (OSError, ValueError):
        return None


def serve() -> None:
    """Read a function and then its jobs from standard input, and write the results to standard output."""
    # As in the command: results are many objects and no garbage.
    gc.set_threshold(100_000)
    results: SimpleQueue[bytes] = SimpleQueue()

    def write() -> None:
        # `sys.stdout` may be unbuffered, and would then drop the rest of a write that a signal cuts short.
        with open(sys.stdout.fileno(), "wb") as output:
            while True:
                output.write(results.get())
                output.flush()

    # A pipe holds less than a result, and the next job should not wait until that is read.
    threading.Thread(target=write, daemon=True).start()
    try:
        function = pickle.load(sys.stdin.buffer)
        while True:
            result = pickle.dumps(function(pickle.load(sys.stdin.buffer)))
            results.put(b"%0*d%b" % (_DIGITS, len(result), result))
    finally:
        # The input has ended, or a job has failed, which the first process will find out by doing it.
        os._exit(0)
