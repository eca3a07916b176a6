"""Give an agent the user's personal memory: at its start, and when a prompt calls for a procedure.

Hooks call this on every turn, so `personal_budget` and the readers behind it load only when something is stored.
"""

from memlore.context.budget import Line, Section
from memlore.errors import Warn
from memlore.layouts.memorax_home import holds_files, holds_memory, procedures_folder, resolve_home


def personal_sections(warn: Warn) -> list[Section]:
    """Return the profile and the procedures as sections of a start context."""
    if not holds_memory(resolve_home()):
        return []
    from memlore.context.personal_budget import fitted_sections

    return fitted_sections(warn)


def procedures_for(prompt: str, warn: Warn) -> list[Line]:
    """Return the procedures that apply to `prompt`, except those that the start context holds in full."""
    if not holds_files(procedures_folder(resolve_home())):
        return []
    from memlore.context.personal_budget import matching_procedures

    return matching_procedures(prompt, warn)
