"""An open item of `review`, as `show` gives it."""

from __future__ import annotations

import re

from memlore.errors import Warn
from memlore.maintenance.review import review
from memlore.search.details import Details, composed_details
from memlore.search.ids import ID_PATTERN, check_one_id
from memlore.store.project import Store
from memlore.text.excerpts import gist

_ENTRY = 1500


def review_details(store: Store, name: str, warn: Warn) -> Details | None:
    """The item whose id begins with `name`, with its entries and what applying it does."""
    if not re.fullmatch(ID_PATTERN, start := name.casefold()):
        return None
    items = [item for item in review(store, warn).items if item.id.startswith(start)]
    check_one_id(name, (item.id for item in items))
    for item in items:
        entries = (f"  {each.id} {each.date or 'undated'}: {gist(each.text, _ENTRY)}" for each in item.entries)
        choice = f"Choose with `memlore review --apply {item.id}` or `memlore review --dismiss {item.id}`."
        lines = [f"REVIEW {item.id} ({item.kind}): {item.reason}", *entries, f"If applied: {item.action}", choice]
        return composed_details(item.id, "review", "\n".join(lines))
    return None
