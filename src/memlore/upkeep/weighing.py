"""Ask the change model about facts, where it is at hand and wanted."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.errors import MemloreError
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.index.store_index import StoreIndex
from memlore.semantic.models import model_is_ready, source_of
from memlore.semantic.space import CHANGE_MODEL
from memlore.text.claims import Weigh

BY_RULES = "Only rules decide what a fact replaces."


def weighing(store: Store, index: StoreIndex, warn: Warn, *, may_fetch: bool) -> Weigh | None:
    try:
        wanted, space = store.user_settings().change_model, index.space
    except MemloreError as error:
        warn(f"{BY_RULES} {error}")
        return None
    # Saving is never the first to use the network: only a user who has a model from the hub gets another.
    may_fetch = may_fetch and isinstance(source_of(space.model), str) and model_is_ready(space)
    return _Weighing(index) if wanted and (may_fetch or model_is_ready(space._replace(model=CHANGE_MODEL))) else None


class _Weighing:
    """It keeps its answers, so that a command can have them before it locks the store."""

    def __init__(self, index: StoreIndex) -> None:
        self._index = index
        self._failed = False
        self._scores: dict[tuple[str, str], float | None] = {}

    def __call__(self, olds: Sequence[str], new: str) -> list[float | None] | None:
        if unknown := [old for old in olds if (old, new) not in self._scores]:
            if self._failed or (scores := self._ask(unknown, new)) is None:
                self._failed = True
                return None
            self._scores.update(zip(((old, new) for old in unknown), scores, strict=True))
        return [self._scores[old, new] for old in olds]

    def _ask(self, olds: Sequence[str], new: str) -> list[float | None] | None:
        return self._index.vectors(
            lambda engine, space: engine.weigh_changes(space, olds, new, self._index.progress),
            BY_RULES,
        )
