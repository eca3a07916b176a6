"""The quick check before a command. Most commands have no lesson, and their hook then loads nothing more."""

import os
from collections.abc import Sequence
from contextlib import suppress

from memlore.errors import MemloreError
from memlore.events import Event
from memlore.layouts.roles import LESSONS_FILE
from memlore.store.project import data_folder_of
from memlore.text.document import read_document


def has_lesson(folder: str, commands: Sequence[Event]) -> bool:
    """Whether a lesson of the project at `folder` names one of `commands`. The hook after them reports any fault."""
    with suppress(MemloreError, OSError):
        data = data_folder_of(folder) if os.path.isdir(folder) else None
        if data and (document := read_document(data / LESSONS_FILE)).raw:
            from memlore.context.tool_cues import lines_for_calls

            return bool(lines_for_calls(document, commands, data))
    return False
