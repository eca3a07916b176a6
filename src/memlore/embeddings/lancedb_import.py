"""Import LanceDB only after a child process has survived doing so: on some processors the import kills."""

from __future__ import annotations

import gc
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import zlib
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from memlore.errors import SemanticError
from memlore.system import make_private_folder
from memlore.system.processes import processor_kind

# The import takes two seconds; a cold disk on a busy machine can take many times that.
_PROBE_SECONDS = 120.0
# The child leaves the mark itself, so that its work counts even if the parent has finished by then.
_IMPORT = """
import contextlib, sys
sys.path[:] = sys.argv[2:]
import lancedb
with contextlib.suppress(OSError):
    open(sys.argv[1], "w").close()
"""

_lock = threading.Lock()
_faults: dict[str, str | None] = {}


def import_lancedb(cache: Path) -> ModuleType:
    """The `lancedb` module. A success is remembered in the folder `cache` until the package changes."""
    if fault := _fault(cache):
        raise SemanticError(
            f"LanceDB cannot be imported on this machine ({fault}); install a build of lancedb that runs here."
        )
    # Otherwise its native part warns on stderr about routine things, such as creating a table.
    os.environ.setdefault("LANCEDB_LOG", "off")
    # The import makes many lasting objects, and looking for garbage among them takes a quarter of its time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return importlib.import_module("lancedb")
    finally:
        if collecting:
            gc.enable()


def start_probe(cache: Path) -> threading.Thread:
    """Probe in the background, so that the answer is there when `import_lancedb` needs it."""
    thread = threading.Thread(target=_fault, args=(cache,), daemon=True)
    thread.start()
    return thread


def _fault(cache: Path) -> str | None:
    """Return why LanceDB cannot be imported, or None if it can."""
    if "lancedb" in sys.modules:
        return None
    try:
        spec = importlib.util.find_spec("lancedb")
        if spec is None or spec.origin is None:
            return "it is not installed"
        # One home can be mounted on machines with different processors.
        installation = f"{spec.origin} {os.stat(spec.origin).st_mtime_ns} {processor_kind()}"
    except (ImportError, OSError) as error:
        return str(error)
    mark = cache / f"lancedb-{zlib.crc32(os.fsencode(installation)):08x}.ok"
    with _lock:
        if installation not in _faults:
            _faults[installation] = None if os.path.exists(mark) else _try_import(mark)
        return _faults[installation]


def _try_import(mark: Path) -> str | None:
    with suppress(OSError):
        make_private_folder(mark.parent)
    command = [sys.executable, "-P", "-c", _IMPORT, str(mark), *map(str, sys.path)]
    try:
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"a trial import did not finish: {type(error).__name__}"
    if child.returncode < 0:
        return f"importing it kills the process: {signal.strsignal(-child.returncode)}"
    if child.returncode:
        return child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit code {child.returncode}"
    return None
