"""Read all of personal memory, going on when a file is bad."""

from __future__ import annotations

from memlore.errors import StorageError, Warn
from memlore.layouts.memorax_home import preferences_path, procedures_folder, resolve_home
from memlore.layouts.memorax_preferences import Preference, read_profile
from memlore.personal.procedure_files import Procedure, parse_procedure, read_procedures
from memlore.text.document import Document


def stored_preferences(warn: Warn) -> tuple[Preference, ...]:
    try:
        return read_profile(preferences_path(resolve_home())).preferences
    except StorageError as error:
        warn(f"Skipped: {error}")
        return ()


def stored_procedures(warn: Warn) -> list[Procedure]:
    """The topics that have more than headings."""
    return [
        procedure
        for procedure in read_procedures(procedures_folder(resolve_home()), warn)
        if any(not line.startswith("#") for _, line in procedure.body)
    ]


def without_secrets(text: str) -> str:
    """`text` without a secret that someone typed into a file."""
    # Loaded late: most prompts call for no procedure.
    from memlore.redaction.redact import redact

    return redact(text, keep_lines=True).text


def redacted(procedure: Procedure) -> Procedure:
    """`procedure` without such secrets, each line still at its own number."""
    text = without_secrets(procedure.document.text)
    return procedure if text == procedure.document.text else parse_procedure(procedure.path, Document(text))
