"""What an agent is given of personal memory: at its start, and when a prompt calls for a procedure.

Hooks call this on every turn, so the readers load only when there is something to read.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlore.layouts.memorax_home import holds_files, holds_memory, procedures_folder, resolve_home

if TYPE_CHECKING:
    from memlore.context.budget import Line, Section
    from memlore.errors import Warn

PERSONAL_BYTES = 3000


def personal_sections(warn: Warn, room: int = PERSONAL_BYTES) -> list[Section]:
    """The profile and the procedures, with shares that claim at most `room` bytes together."""
    if not holds_memory(resolve_home()):
        return []
    from memlore.context.personal_budget import fitted_sections

    return fitted_sections(warn, room)


def procedures_for(prompt: str, warn: Warn, room: int = PERSONAL_BYTES) -> list[Line]:
    """The procedures that `prompt` calls for, but for those that `personal_sections` gives whole in the same `room`."""
    if not holds_files(procedures_folder(resolve_home())):
        return []
    from memlore.context.personal_budget import called_for

    return called_for(prompt, warn, room)
