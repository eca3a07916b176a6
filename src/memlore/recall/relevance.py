"""The few memories that a prompt clearly calls for. Silence is the usual answer."""

from __future__ import annotations

from collections.abc import Container

from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.recall.budget import Line


def related(store: Store, prompt: str, session: str, given: Container[str], warn: Warn) -> list[Line]:
    return []
