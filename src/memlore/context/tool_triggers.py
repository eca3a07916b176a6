"""What makes a tool call worth a look into memory: a failure, a first use, or a lesson's cue. Most calls have none."""

from collections.abc import Container, Sequence

from memlore.capture.commands import has_failed, working_steps
from memlore.capture.own_text import is_own_call
from memlore.context.already_injected import AlreadyInjected
from memlore.errors import MemloreError
from memlore.events import COMMAND, EDIT, TOOL, Event
from memlore.hosts.hook_call import HookCall
from memlore.layouts.roles import LESSONS_FILE
from memlore.store.project import Store
from memlore.text.document import read_document
from memlore.text.encoding import storable


def may_need_context(store: Store, call: HookCall) -> bool:
    """Whether the hook after a tool call could have something to give. If not, it need not load the code that does."""
    injected = AlreadyInjected(store, call.session, call.agent)
    events = [event for event in call.events if not is_own_call(event)]
    if injected.has_deferred() or any(map(is_failure, events)) or any(first_used(events, injected)):
        return True
    try:
        lessons = read_document(store.data_dir / LESSONS_FILE)
    except MemloreError:
        return True  # The closer look reports it.
    if not lessons.raw:
        return False
    from memlore.context.tool_cues import lines_for_calls

    return bool(lines_for_calls(lessons, events, store.root))


def is_failure(event: Event) -> bool:
    return event.type == COMMAND and has_failed(event)


def first_used(events: Sequence[Event], known: Container[str]) -> tuple[list[str], list[str]]:
    """Return the files that `events` edit and the tools that they use, except those that are `known`."""
    edited = [path for event in events if event.type == EDIT for path in event.files]
    used = [step.program for event in events if event.type == COMMAND for step in working_steps(event.text)]
    used += [event.name.rpartition("__")[2] for event in events if event.type == TOOL]
    files, tools = (
        [name for name in dict.fromkeys(map(storable, names)) if name and name not in known] for names in (edited, used)
    )
    return files, tools
