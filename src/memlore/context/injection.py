"""Choose what a hook gives the model: the start context, or a few reminders for a prompt or a tool call.

The imports inside functions are there for speed: most hooks have nothing to give, and then load no reader or index.
"""

from collections.abc import Container, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from memlore.capture.commands import error_key
from memlore.capture.event_filter import safe_outcome
from memlore.capture.own_text import is_own_call
from memlore.capture.prompts import is_substantial
from memlore.context.already_injected import AlreadyInjected
from memlore.context.budget import (
    CONTEXT_BYTES,
    QUOTED,
    STANDING_RULE,
    FittedContext,
    Line,
    Section,
    fit,
    marked,
    root_of,
)
from memlore.context.prefilter import curated_files_mention, matching_when_lines, notes_mention
from memlore.context.prompt_intent import PromptIntent
from memlore.context.tool_triggers import first_used, is_failure
from memlore.errors import MemloreError, Warn
from memlore.events import COMMAND, EDIT, Event
from memlore.hosts import hook_call
from memlore.hosts.hook_call import HookCall
from memlore.layouts.roles import LESSONS_FILE
from memlore.store.project import Store
from memlore.text.document import Document, read_document
from memlore.text.words import content_words

if TYPE_CHECKING:
    from memlore.context.prompt_subject import Subject

_MOST_REMINDERS = 3
_STARTS = (hook_call.START, hook_call.RESTORE, hook_call.SUBAGENT_START)
_ABOUT_PROCEDURES = (("about", "How this user wants work done. Current instructions come first."),)

# Short messages to the model, each with its tag.
_Notes = list[tuple[str, str]]


def project_context(store: Store, call: HookCall, prompt: PromptIntent, notes: _Notes, fault: Warn) -> str:
    """Return the context for `call` in a project, and log it. `notes` tell the model what was saved for this call."""
    injected = AlreadyInjected(store, call.session, call.agent, read_only=call.may_drop_context)
    if not call.takes_context:
        if call.moment in (hook_call.START, hook_call.RESTORE):
            injected.defer(call.moment)
        return ""
    if call.moment == hook_call.BEFORE_COMPACTION:
        return ""
    moment = call.moment if call.moment in _STARTS or call.agent else injected.take_deferred() or call.moment
    fitted: FittedContext | None
    if moment in _STARTS:
        from memlore.context.session_start import Audience, start_context

        audience = Audience(call.session, moment == hook_call.RESTORE, bool(call.agent), call.host)
        fitted = start_context(store, fault, audience, notes)
    else:
        fitted = _Reminders(store, call, prompt, injected, fault).context(notes)
    if fitted is None:
        return ""
    if call.may_drop_context:
        return fitted.xml
    from memlore.context.session_log import log_context
    from memlore.store.logs import Injection, log_injection
    from memlore.text.dates import now

    # The model needs its memory even where the home cannot be written.
    with suppress(MemloreError, OSError):
        injected.add(fitted.included)
        size = len(fitted.xml.encode())
        injection = Injection(now(), call.session, call.host, moment, size, [*fitted.included], fitted.omitted)
        log_injection(store, injection)
        log_context(store, injection, fitted)
    return fitted.xml


def personal_context(call: HookCall, prompt: PromptIntent, fault: Warn) -> str:
    """Return the context for `call` outside a project, where there is only personal memory."""
    if not call.takes_context:
        return ""
    notes: _Notes = []
    sections: list[Section] = []
    if call.moment == hook_call.PROMPT:
        notes, sections = _rule_note(prompt), _procedure_sections(_procedures(prompt, (), fault))
    elif call.moment in _STARTS:
        from memlore.context.personal import personal_sections

        sections = personal_sections(fault)
    return fit(root_of("any"), notes, sections, CONTEXT_BYTES).xml if notes or sections else ""


class _Reminders:
    """Finds the few entries that a prompt or a tool call needs, and that the session has not been given."""

    def __init__(
        self, store: Store, call: HookCall, prompt: PromptIntent, injected: AlreadyInjected, fault: Warn
    ) -> None:
        self._store = store
        self._call = call
        self._prompt = prompt
        self._injected = injected
        self._fault = fault
        self._subject: Subject | None = None
        self._events = [event for event in call.events if not is_own_call(event)]

    def context(self, notes: _Notes) -> FittedContext | None:
        """Return the reminders as a document, or None if there are none."""
        root = root_of(self._store.private_root.name)
        if notes:
            # The prompt asked to remember something, so it gets only the answer to that.
            return fit(root, notes, [], CONTEXT_BYTES)
        if self._call.moment == hook_call.PROMPT and _recalls_for_prompts(self._store, self._fault):
            from memlore.context.prompt_subject import subject_of

            self._subject = subject_of(self._prompt.text)
        lessons = self._lessons()
        candidates = self._candidates(has_lessons=bool(lessons))
        notes, sections = self._personal() if self._call.moment == hook_call.PROMPT else ([], [])
        sections += lessons
        taken = {line.id for section in lessons for line in section.lines}
        room = _MOST_REMINDERS - len(taken)
        for tag, lines in candidates:
            unseen = {line.id: line for line in lines if line.id not in self._injected and line.id not in taken}
            if new := list(unseen.values())[:room]:
                room -= len(new)
                sections.append(Section(tag, _with_stale_marks(self._store, new), 0.0, QUOTED))
        if sections:
            from memlore.context.replaced_values import with_replaced_marks

            sections = with_replaced_marks(self._store, sections, self._fault)
        return fit(root, notes, sections, CONTEXT_BYTES) if notes or sections else None

    def _candidates(self, *, has_lessons: bool) -> list[tuple[str, Sequence[Line]]]:
        """Return the entries that could be given, in groups under their sections' tags."""
        try:
            if self._call.moment == hook_call.PROMPT:
                return [("related", self._related(conclusions=not has_lessons))]
            fixes = [line for event in filter(is_failure, self._events) for line in self._fixes(event)]
            return [("worked-before", fixes), ("gotchas", self._gotchas())]
        except MemloreError as error:
            self._fault(str(error))
            return []

    def _related(self, *, conclusions: bool) -> list[Line]:
        if not self._subject or not is_substantial(self._prompt.text):
            return []
        from memlore.context.prompt_recall import related

        return related(
            self._store,
            self._subject,
            self._call.session,
            self._call.host,
            self._injected,
            self._fault,
            conclusions=conclusions,
        )

    def _fixes(self, failure: Event) -> list[Line]:
        from memlore.context.known_errors import known_error

        store, outcome = self._store, safe_outcome(failure)
        key, error = error_key(outcome), outcome.partition("\n")[0]
        captured = key and known_error(store, failure.text, outcome)
        curated = bool(key) and curated_files_mention(store, content_words(error), 2, self._fault)
        if not (captured or curated):
            return []
        from memlore.context.tool_recall import captured_fix, curated_fixes

        return [
            *captured_fix(store, captured or key, key),
            *(curated_fixes(store, error, self._call.host, self._fault) if curated else ()),
        ]

    def _gotchas(self) -> list[Line]:
        """Return the gotchas of the files and tools that the session uses for the first time."""
        store = self._store
        files, tools = first_used(self._events, self._injected)
        if not files and not tools:
            return []
        lines, names = [], [path.rpartition("/")[2] for path in files]
        captured = any(notes_mention(store, name, "**Category**: gotcha") for name in names)
        if captured:
            from memlore.capture.inbox import record_waiting

            # What waits may show that the gotcha's turn was taken back.
            with suppress(MemloreError):
                record_waiting(store, self._fault, 0)
        if captured or curated_files_mention(store, [*names, *tools], 1, self._fault):
            from memlore.context.tool_recall import gotchas

            lines = gotchas(store, files, tools, self._call.host, self._fault)
        with suppress(MemloreError):
            self._injected.add([*files, *tools])
        return lines

    def _lessons(self) -> list[Section]:
        """Return the lessons whose `when` matches the prompt, or the tool call with its error."""
        prompt = self._subject.text if self._subject else ""
        calls = [event for event in self._events if event.type in (COMMAND, EDIT)]
        try:
            document = read_document(self._store.data_dir / LESSONS_FILE) if prompt or calls else Document()
        except MemloreError as error:
            self._fault(str(error))
            return []
        matches = matching_when_lines(document, prompt) if prompt else {}
        given: Container[str] = self._injected
        if calls and document.raw:
            from memlore.context.tool_lessons import due_lessons

            matches, given = due_lessons(self._store, document, calls, self._injected)
        if not matches:
            return []
        from memlore.context.lessons import matching_lessons

        return matching_lessons(self._store, document, matches, given, self._subject, self._call.host)

    def _personal(self) -> tuple[_Notes, list[Section]]:
        notes, lines = _rule_note(self._prompt), _procedures(self._prompt, self._injected, self._fault)
        with suppress(MemloreError):
            self._injected.add(line.id for line in lines)
        return notes, _procedure_sections(lines)


def _recalls_for_prompts(store: Store, fault: Warn) -> bool:
    try:
        return store.settings.prompt_recall and store.user_settings().prompt_recall
    except MemloreError as error:
        fault(str(error))
        return False


def _rule_note(prompt: PromptIntent) -> _Notes:
    """Return a note for the agent if the prompt may state a standing rule."""
    return [(STANDING_RULE, advice)] if (advice := prompt.advice()) else []


def _procedures(prompt: PromptIntent, injected: Container[str], fault: Warn) -> list[Line]:
    from memlore.context.personal import procedures_for

    return [line for line in procedures_for(prompt.text, fault) if line.id not in injected]


def _procedure_sections(lines: Sequence[Line]) -> list[Section]:
    return [Section("procedures", lines, 1.0, _ABOUT_PROCEDURES, personal=True)] if lines else []


def _with_stale_marks(store: Store, lines: Sequence[Line]) -> list[Line]:
    from memlore.search.stale_marks import Staleness

    staleness = Staleness(store)
    marks = {line.id: f"stale: {reason}" for line in lines if (reason := staleness.reason(line.text, None))}
    return marked(lines, marks)
