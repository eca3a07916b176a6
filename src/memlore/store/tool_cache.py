"""Long tool output, kept for a week so that an agent can read it again. It is never indexed."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.redaction.redact import redact
from memlore.store.project import Store
from memlore.store.writes import overwrite_without_sync
from memlore.text.encoding import storable

TOOL_CACHE = "tool_result"
CACHED_FROM = 1000
"""Output of up to this many characters is not worth a file."""
_MAX_BYTES = 1_000_000
KEPT_SECONDS = 7 * 24 * 3600

_GAP = "\n[... the middle of this output was left out ...]\n"
# Redaction sees this much beyond each cut, so that no secret is cut in two and missed.
_MARGIN = 100_000


def safe_output(output: str) -> str:
    """`output`, redacted. Past the size limit its start and its end are kept, since errors come last."""
    reach = _MAX_BYTES // 2 + _MARGIN
    if len(output) > 2 * reach and "<private" in output.lower():
        # A span that opens in the middle may cover the end.
        output = redact(output).text
    if len(output) > 2 * reach:
        output = output[:reach] + _GAP + output[-reach:]
    data = redact(storable(output), personal=True).text.encode()
    if len(data) <= _MAX_BYTES:
        return data.decode()
    half = (_MAX_BYTES - len(_GAP)) // 2
    return data[:half].decode(errors="ignore") + _GAP + data[-half:].decode(errors="ignore")


def cache_output(store: Store, safe: str) -> Path:
    """Keep the result of `safe_output`. The same output has the same file."""
    path = (_project_cache(store) or store.make_data_dir() / TOOL_CACHE) / f"{short_hash(safe)}.txt"
    overwrite_without_sync(path, safe)
    return path


def cache_folders(store: Store) -> list[Path]:
    """The folders that may hold outputs: one in the data folder, and the layout's own."""
    return [store.data_dir / TOOL_CACHE, *filter(None, [_project_cache(store)])]


def expire_outputs(store: Store) -> int:
    """Delete the outputs that are older than a week, and count them."""
    expired = 0
    for file in (file for folder in cache_folders(store) if folder.is_dir() for file in os.scandir(folder)):
        with suppress(OSError):
            if file.name.endswith((".txt", ".tmp")) and file.stat().st_mtime < time.time() - KEPT_SECONDS:
                os.unlink(file.path)
                expired += 1
    return expired


def _project_cache(store: Store) -> Path | None:
    if not store.extras.tool_cache:
        return None
    from memlore.store.gitignore import writable_cache

    return writable_cache(store)
