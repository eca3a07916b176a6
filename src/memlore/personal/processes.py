"""What the system says of a process, for telling a lock's owner from a later process with the same id."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def is_alive(pid: int) -> bool | None:
    """Whether the process exists; None on Windows, where signal 0 is no harmless question."""
    if sys.platform == "win32":
        return None
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except OSError:
        return True
    return True


def start_time(pid: int) -> float | None:
    """When the process started, in seconds since the epoch, where that can be learned."""
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        if sys.platform == "linux":
            ticks = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19])
            return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + ticks / os.sysconf("SC_CLK_TCK")
        if sys.platform != "win32":
            command = ["/bin/ps", "-o", "lstart=", "-p", str(pid)]
            printed = subprocess.check_output(command, env={**os.environ, "LC_ALL": "C"}, text=True, timeout=1)
            return time.mktime(time.strptime(printed.strip()))
    return None
