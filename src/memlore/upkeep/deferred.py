"""Save what hooks left in the outbox: facts that the user asked to remember, and notes for scratch."""

from __future__ import annotations

from memlore.errors import InputError
from memlore.files.sources import Warn
from memlore.files.spool import OUTBOX, read_json, waiting
from memlore.files.store import Store
from memlore.text.dates import today
from memlore.upkeep.drafts import Draft
from memlore.upkeep.remembering import Request, remember
from memlore.upkeep.saving import save


def save_deferred(store: Store, warn: Warn, timeout: float) -> None:
    """Saving twice saves once, so an item leaves the outbox only after it is on disk."""
    for path in waiting(store.data_dir / OUTBOX):
        item = read_json(path)
        if isinstance(item, dict) and "heading" in item:
            noted = (("session", str(item.get("session", ""))),)
            draft = Draft("scratch", str(item.get("text")), str(item["heading"]), today(), "agent", (), noted)
            with store.lock(timeout):
                save(store, draft, warn, anywhere=True)
        elif isinstance(item, dict):
            try:
                remember(store, Request(str(item.get("text", ""))), warn, timeout)
            except InputError as error:
                warn(f"A fact from a prompt was not saved. {error}")
        path.unlink(missing_ok=True)
