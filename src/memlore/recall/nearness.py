"""A query's nearest vectors, also while some texts still await theirs."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.files.sources import Warn
from memlore.index.store_index import StoreIndex
from memlore.semantic.space import Progress, Similarities

# How many texts without a vector a search embeds before it answers: a second's work or two.
EMBEDDED_PER_SEARCH = 64
# Fewer texts without a vector than this share are not worth a warning.
_NOTICED_SHARE = 0.01
BACKLOG = "of texts have a vector yet, and the others are not found by meaning. `memlore index` embeds them all."


def nearest_to(index: StoreIndex, text: str, warn: Warn | None, limit: int, also: Sequence[int]) -> Similarities | None:
    """The cosines of `text` with the `limit` nearest vectors, and with the keys in `also`."""

    def ask(embed: int, progress: Progress | None) -> Similarities | None:
        return index.vectors(lambda engine, space: engine.nearest(space, text, limit, also, embed, progress))

    found = ask(0, index.progress)
    if found and 0 < found.missing <= EMBEDDED_PER_SEARCH:
        found = ask(EMBEDDED_PER_SEARCH, index.progress)
    elif found and found.missing and not index.has_worker():
        # Nobody else works on the backlog. No progress is shown, since it would end at 100% with most still to do.
        found = ask(EMBEDDED_PER_SEARCH, None)
    if warn and found and found.missing > _NOTICED_SHARE * (total := found.count + found.missing):
        warn(f"Only {100 * found.count // total}% {BACKLOG}")
    return found
