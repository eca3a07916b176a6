"""Save what hooks left in the outbox: facts that the user asked to remember."""

from __future__ import annotations

from memlore.errors import InputError, StorageError
from memlore.files.sources import Warn
from memlore.files.spool import OUTBOX, read_json, waiting
from memlore.files.store import Store
from memlore.text.dates import today
from memlore.upkeep.drafting import Request
from memlore.upkeep.drafts import Draft
from memlore.upkeep.remembering import remember
from memlore.upkeep.saving import save


def save_deferred(store: Store, warn: Warn, timeout: float) -> None:
    """Saving twice saves once, so an item leaves the outbox only after it is on disk."""
    for path in waiting(store.data_dir / OUTBOX):
        # Read under the lock: meanwhile another process may have saved the item, and `forget` removed it.
        with store.lock(timeout):
            try:
                if isinstance(item := read_json(path), dict):
                    _save(store, {name: str(value) for name, value in item.items()}, warn)
            except InputError as error:
                warn(f"A fact from a prompt was not saved. {error}")
            except StorageError as error:
                warn(f"A note waits to be saved. {error}")
                continue
            path.unlink(missing_ok=True)


def _save(store: Store, item: dict[str, str], warn: Warn) -> None:
    text = item.get("text", "")
    # An earlier release may have left a captured note waiting, and that must not reach a file in git.
    if "heading" in item:
        noted = (("session", item.get("session", "")),)
        save(store, Draft("scratch", text, item["heading"], today(), "agent", (), noted), warn, anywhere=True)
    else:
        remember(store, Request(text), warn, locked=True)
