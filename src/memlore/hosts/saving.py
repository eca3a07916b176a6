"""Save the fact that a prompt asks to remember, and say what became of it."""

from __future__ import annotations

from memlore.errors import InputError, LockTimeoutError, MemloreError
from memlore.files.intake import Intake
from memlore.files.sources import Warn
from memlore.files.spool import OUTBOX, put
from memlore.files.store import Store
from memlore.recall.clashes import settle_request
from memlore.recall.history import kept_entries
from memlore.upkeep.drafting import Request
from memlore.upkeep.remembering import remember, summary_of

_LOCK_SECONDS = 1.0


def save_fact(store: Store, fact: str, fault: Warn) -> tuple[str, str]:
    """Gives the tag and the text of a note for the model."""
    try:
        try:
            outcome = remember(store, Request(fact), fault, _LOCK_SECONDS)
        except LockTimeoutError:
            put(store.data_dir / OUTBOX, {"text": Intake().text(fact, "The text")})
            return ("saved", "memlore is saving what the user asked to remember. Do not save it again.")
    except MemloreError as error:
        if not isinstance(error, InputError):
            fault(str(error))
        return ("not-saved", f"memlore could not save what the user asked to remember. Tell them why: {error}")
    place = store.label(outcome.saved.source.path)
    told = f"memlore has saved this to {place}, so do not save it again: {outcome.summary}"
    gone = [
        f"It replaced: {summary_of(old)} (to undo: memlore remember --bring-back {old.id})" for old in outcome.replaced
    ]
    kept = (entry for _, entry in kept_entries(store, fault)) if outcome.similar else ()
    similar = {old.id: f"{summary_of(old)} ({old.date or 'undated'})" for old in kept if old.id in outcome.similar}
    asking = [settle_request(similar, outcome.saved.entry.role)] if similar else []
    return ("saved", " ".join([told, *gone, *asking, *outcome.warnings]))
