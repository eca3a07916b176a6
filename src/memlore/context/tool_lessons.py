"""The lessons that a tool call is due: those for its error, or else those for its command or its file."""

from collections.abc import Container, Sequence
from contextlib import suppress

from memlore.capture.event_filter import safe_outcome
from memlore.context.already_injected import AlreadyInjected
from memlore.context.tool_cues import Matches, lines_for_calls, lines_for_error
from memlore.context.tool_triggers import is_failure
from memlore.errors import MemloreError
from memlore.events import Event
from memlore.store.project import Store
from memlore.text.document import Document


def due_lessons(
    store: Store, document: Document, calls: Sequence[Event], injected: AlreadyInjected
) -> tuple[Matches, Container[str]]:
    """Return the `When` lines that `calls` meet, and the ids of the lessons to leave out.

    A lesson comes with its error once even if the session has had it, since the agent has evidently missed it.
    """
    matches = lines_for_calls(document, calls, store.root)
    for failure in filter(is_failure, calls):
        named = lines_for_error(document, safe_outcome(failure), failure.output)
        if new := [number for number in named if document.lines[number] not in injected]:
            with suppress(MemloreError):
                injected.add(document.lines[number] for number in new)
            return {number: named[number] + matches.get(number, 0) for number in new}, ()
    return matches, injected
