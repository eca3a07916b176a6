"""What a hook gives the model. Each moment loads only the parts of recall that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memlore import events as types
from memlore.capture.commands import has_failed, working_steps
from memlore.capture.event_filter import error_key, is_own_call, safe_outcome
from memlore.context.already_injected import Given
from memlore.context.budget import CONTEXT_BYTES, QUOTED, Fitted, Line, Section, fit, marked, root_of, unlogged
from memlore.context.prefilter import lines_met
from memlore.context.prompt_intent import Prompt
from memlore.errors import MemloreError, Warn
from memlore.events import Event
from memlore.hosts import hook_call
from memlore.hosts.hook_call import HookCall
from memlore.layouts.roles import LESSONS_FILE
from memlore.store.logs import Injection, log_injection
from memlore.store.project import Store
from memlore.text.dates import now
from memlore.text.document import Document, read_document
from memlore.text.encoding import storable

MOST_ITEMS = 3
# So much of a prompt, a command and each end of an error is looked at for a lesson's cues.
_SEARCHED = 2000
_STARTS = (hook_call.START, hook_call.RESTORE, hook_call.SUBAGENT_START)
_USERS_OWN = (("about", "How this user wants work done. Current instructions come first."),)

Notes = list[tuple[str, str]]


class Injector:
    """Chooses the context for one call. `store` is None outside a project that this user ran `init` in."""

    def __init__(self, store: Store | None, call: HookCall, prompt: Prompt, fault: Warn) -> None:
        self._store = store
        self._call = call
        self._prompt = prompt
        self._fault = fault

    def owe_restore(self) -> None:
        if self._store:
            Given(self._store, self._call.session).owe(hook_call.RESTORE)

    def context(self, notes: Notes) -> str:
        """`notes` tell the model what was saved for this call."""
        call, store = self._call, self._store
        if store is None:
            return self._personal_only()
        given = Given(store, call.session, call.agent)
        if not call.takes_context:
            if call.moment in (hook_call.START, hook_call.RESTORE):
                given.owe(call.moment)
            return ""
        if call.moment == hook_call.BEFORE_COMPACTION:
            return ""
        moment = call.moment if call.moment in _STARTS or call.agent else given.take_owed() or call.moment
        fitted = self._start(store, moment, notes) if moment in _STARTS else self._reminders(store, given, notes)
        if fitted is None:
            return ""
        # The model needs its memory even where the home cannot be written.
        with suppress(MemloreError, OSError):
            given.add(fitted.included)
            size = len(fitted.xml.encode())
            log_injection(
                store, Injection(now(), call.session, call.host, moment, size, [*fitted.included], fitted.omitted)
            )
        return fitted.xml

    def _personal_only(self) -> str:
        """Personal memory follows the user into any folder."""
        if not self._call.takes_context:
            return ""
        notes, sections = self._personal_advice(None)
        if self._call.moment in _STARTS:
            from memlore.context.personal import personal_sections

            sections = personal_sections(self._fault)
        return fit(root_of("any"), notes, sections, CONTEXT_BYTES).xml if notes or sections else ""

    def _personal_advice(self, given: Given | None) -> tuple[Notes, list[Section]]:
        """Whether the prompt states a standing rule, and the procedures that it calls for."""
        if self._call.moment != hook_call.PROMPT:
            return [], []
        from memlore.context.personal import procedures_for

        said = self._prompt.advice()
        lines = [line for line in procedures_for(self._prompt.text, self._fault) if line.id not in (given or ())]
        if given:
            with suppress(MemloreError):
                given.add(line.id for line in lines)
        sections = [unlogged(Section("procedures", lines, 1.0, _USERS_OWN))] if lines else []
        return [("standing-rule", said)] if said else [], sections

    def _start(self, store: Store, moment: str, notes: Notes) -> Fitted:
        from memlore.context.session_start import Occasion, start_context

        occasion = Occasion(self._call.session, moment == hook_call.RESTORE, bool(self._call.agent))
        return start_context(store, self._fault, occasion, notes)

    def _reminders(self, store: Store, given: Given, notes: Notes) -> Fitted | None:
        candidates = self._candidates(store, given, asked_to_remember=bool(notes))
        lessons = [] if notes else self._lessons(store, given)
        notes, sections = (notes, []) if notes else self._personal_advice(given)
        sections += lessons
        taken = {line.id for section in lessons for line in section.lines}
        room = MOST_ITEMS - len(taken)
        for tag, lines in candidates:
            new = list({line.id: line for line in lines if line.id not in given and line.id not in taken}.values())[
                :room
            ]
            room -= len(new)
            sections += [Section(tag, _with_stale_marks(store, new), 0.0, QUOTED)] if new else []
        return fit(root_of(store.private_root.name), notes, sections, CONTEXT_BYTES) if notes or sections else None

    def _lessons(self, store: Store, given: Given) -> list[Section]:
        """The lessons whose `when` the prompt meets, or the tool call with its error."""
        texts = [self._prompt.text[:_SEARCHED]]
        for event in (event for event in self._call.events if not is_own_call(event)):
            if event.type == types.COMMAND:
                failure = [event.output[:_SEARCHED], event.output[-_SEARCHED:]] if has_failed(event) else []
                texts += [*(step.typed[:_SEARCHED] for step in working_steps(event.text)), *failure]
            texts += event.files if event.type == types.EDIT else ()
        try:
            document = read_document(store.data_dir / LESSONS_FILE) if any(texts) else Document()
        except MemloreError as error:
            self._fault(str(error))
            return []
        if not (met := lines_met(document, "\n".join(texts))):
            return []
        from memlore.context.lessons import called_for

        return called_for(store, document, met, given)

    def _candidates(self, store: Store, given: Given, *, asked_to_remember: bool) -> list[tuple[str, Sequence[Line]]]:
        events = [event for event in self._call.events if not is_own_call(event)]
        try:
            if self._call.moment == hook_call.PROMPT:
                return [] if asked_to_remember else [("related", self._related(store, given))]
            failures = [event for event in events if event.type == types.COMMAND and has_failed(event)]
            fixes = [line for event in failures for line in self._fixes(store, event)]
            return [("worked-before", fixes), ("gotchas", self._gotchas(store, given, events))]
        except MemloreError as error:
            self._fault(str(error))
            return []

    def _related(self, store: Store, given: Given) -> list[Line]:
        from memlore.capture.prompts import is_substantial

        if not is_substantial(self._prompt.text):
            return []
        from memlore.context.prompt_recall import related

        return related(store, self._prompt.text, self._call.session, given, self._fault)

    def _fixes(self, store: Store, event: Event) -> list[Line]:
        from memlore.context.prefilter import findings_mention, lessons_mention
        from memlore.text.words import content_words

        outcome = safe_outcome(event)
        key, error = error_key(outcome), outcome.partition("\n")[0]
        captured = bool(key) and findings_mention(store, f" error={key} ")
        curated = bool(key) and lessons_mention(store, content_words(error), 2, self._fault)
        if not (captured or curated):
            return []
        from memlore.context.tool_recall import captured_fix, curated_fixes

        return [*captured_fix(store, key), *(curated_fixes(store, error, self._fault) if curated else ())]

    def _gotchas(self, store: Store, given: Given, events: Sequence[Event]) -> list[Line]:
        edited = [path for event in events if event.type == types.EDIT for path in event.files]
        used = [step.program for event in events if event.type == types.COMMAND for step in working_steps(event.text)]
        used += [event.name.rpartition("__")[2] for event in events if event.type == types.TOOL]
        files, tools = (
            [name for name in dict.fromkeys(map(storable, names)) if name and name not in given]
            for names in (edited, used)
        )
        if not files and not tools:
            return []
        from memlore.context.prefilter import lessons_mention, notes_mention

        lines, names = [], [path.rpartition("/")[2] for path in files]
        captured = any(notes_mention(store, name, "**Category**: gotcha") for name in names)
        if captured or lessons_mention(store, [*names, *tools], 1, self._fault):
            from memlore.context.tool_recall import gotchas

            lines = gotchas(store, files, tools, self._fault)
        with suppress(MemloreError):
            given.add([*files, *tools])
        return lines


def _with_stale_marks(store: Store, lines: Sequence[Line]) -> list[Line]:
    from memlore.search.stale_marks import Staleness

    staleness = Staleness(store)
    return marked(
        lines, {line.id: f"stale: {reason}" for line in lines if (reason := staleness.reason(line.text, None))}
    )
