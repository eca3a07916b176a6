"""Persistent memory for AI coding agents, kept in Markdown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlore.errors import MemloreError

if TYPE_CHECKING:
    from memlore.memory import Memory
    from memlore.personal.personal_memory import PersonalMemory
    from memlore.search.hits import Hit

__version__ = "0.2.0"
__all__ = ["Hit", "MemloreError", "Memory", "PersonalMemory"]

_LAZY = {"Memory": "memlore.memory", "Hit": "memlore.search.hits", "PersonalMemory": "memlore.personal.personal_memory"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a hook does not pay for the parts that it never calls.
    if name not in _LAZY:
        raise AttributeError(f"module 'memlore' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_LAZY[name]), name)
