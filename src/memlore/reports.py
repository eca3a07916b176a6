"""What the facade's calls report. `dataclasses.asdict` of each is the command's JSON."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Remembered:
    """`status` is `added` or `duplicate`. `similar` and `replaced` list ids; `redacted` says what was removed."""

    status: str
    id: str
    path: str
    line: int
    replaced: list[str]
    similar: list[str]
    role: str
    heading: str
    summary: str
    redacted: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Indexed:
    """The index's size. `missing` counts the texts that await a vector, and is None when none can be made."""

    files: int
    entries: int
    vectors: int
    missing: int | None
    skipped: list[str]


@dataclass(frozen=True)
class BlockStatus:
    """How full a block is. From 80%, `warning` names what could go."""

    path: str
    entries: int
    lines: int
    limit: int
    percent: int
    warning: str | None


@dataclass(frozen=True)
class Status:
    """The state of a store. `roles` and `kinds` count its entries."""

    project: str
    data_dir: str
    layout: str
    blocks: dict[str, BlockStatus]
    entries: int
    roles: dict[str, int]
    kinds: dict[str, int]
    model: str
    model_ready: bool
    index: Indexed
