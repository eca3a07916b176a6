"""Long lists, a page at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Page(Generic[T]):
    """Page `number` of `pages`, counted from 1, of a list with `total` items."""

    items: list[T]
    number: int
    pages: int
    total: int

    def holding(self, items: list[U]) -> Page[U]:
        """Return the same page with other items."""
        return Page(items, self.number, self.pages, self.total)


def page_of(items: Sequence[T], number: int, size: int) -> Page[T]:
    """Return one page of `items`. A number out of range gives the nearest page, since lists shrink in use."""
    pages = max(-(-len(items) // size), 1)
    number = min(max(number, 1), pages)
    return Page(list(items[(number - 1) * size : number * size]), number, pages, len(items))
