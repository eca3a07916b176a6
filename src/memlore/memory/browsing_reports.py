"""What the verbs for browsing return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from memlore.recall.hits import Item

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
        return Page(items, self.number, self.pages, self.total)


def page_of(items: Sequence[T], number: int, size: int) -> Page[T]:
    """A number outside the list gives its nearest page, since lists shrink while someone reads them."""
    pages = max(-(-len(items) // size), 1)
    number = min(max(number, 1), pages)
    return Page(list(items[(number - 1) * size : number * size]), number, pages, len(items))


@dataclass(frozen=True)
class Block:
    """A hot block, with the newest of its `entries`. `count` is the number of all."""

    role: str
    lines: int
    limit: int
    percent: int
    warning: str | None
    count: int
    entries: list[Item]


@dataclass(frozen=True)
class Budget:
    """The context that a session starts with. `sections` has each one's bytes, `omitted` the entries left out."""

    xml: str
    bytes: int
    limit: int
    sections: dict[str, int]
    omitted: dict[str, int]


@dataclass(frozen=True)
class Day:
    """How many entries were saved on a day, and how many captured."""

    date: str
    saved: int
    captured: int


@dataclass(frozen=True)
class Overview:
    blocks: list[Block]
    budget: Budget
    activity: list[Day]
    roles: dict[str, int]
    sessions: int


@dataclass(frozen=True)
class Stretch:
    """What a session did on one day. One without a `session` stands for the entries that were saved on that day."""

    day: str
    session: str
    time: str = ""
    title: str = ""
    messages: int = 0
    findings: int = 0
    saved: int = 0
    injections: int = 0


@dataclass(frozen=True)
class Said:
    """A captured message, whole."""

    id: str
    speaker: str
    origin: str
    kind: str
    time: str
    text: str


@dataclass(frozen=True)
class Injected:
    """What a hook gave a model. `gone` counts the entries that have since been changed or forgotten."""

    time: str
    host: str
    moment: str
    bytes: int
    entries: list[Item]
    gone: int
    omitted: dict[str, int]


@dataclass(frozen=True)
class Session:
    """`kept` has its findings, its summaries and what was saved from it."""

    id: str
    title: str
    days: list[str]
    messages: Page[Said]
    kept: Page[Item]
    injections: Page[Injected]


@dataclass(frozen=True)
class Source:
    """An entry's lines in their file, redacted and by number, and the messages that it came from or stands among."""

    lines: dict[int, str]
    conversation: list[Said]
