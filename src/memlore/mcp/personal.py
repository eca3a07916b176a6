"""The `personal` tool. The server runs outside the host's sandbox, where a shell cannot write to the home."""

from dataclasses import asdict
from typing import Annotated, Literal, NamedTuple

from mcp.types import CallToolResult
from pydantic import Field

from memlore.errors import InputError
from memlore.mcp.tools import as_tool_errors, result_of
from memlore.personal import results
from memlore.personal.personal_memory import PersonalMemory
from memlore.personal.results import ProfileChange
from memlore.personal.save_warnings import save_warning

_Answer = tuple[dict[str, object], str]


class _Call(NamedTuple):
    text: str
    store: str | None
    id: str
    when: str | None
    unless: str | None
    step: str | None
    section: str | None
    type: str
    confirm: bool


def personal(
    action: Literal["list", "show", "save", "delete", "judge"],
    text: Annotated[str, Field(description="The rule or preference, in the user's language")] = "",
    store: Annotated[
        Literal["procedure", "profile"] | None, Field(description="procedure: how to work; profile: how to answer")
    ] = None,
    id: Annotated[str, Field(description="A preference's id, or a kebab-case topic. Default: the closest topic")] = "",
    when: Annotated[str | None, Field(description="When it applies")] = None,
    unless: str | None = None,
    step: Annotated[str | int | None, Field(description="Number or text of the step to replace or delete")] = None,
    section: Annotated[str | None, Field(description="Heading to delete")] = None,
    type: Literal["communication", "workflow", "environment", "profile"] = "communication",
    confirm: Annotated[bool, Field(description="Save what was refused as misplaced")] = False,
) -> CallToolResult:
    """The user's own lasting rules and preferences, for every project. Not for repository facts or one-off requests."""
    warnings: list[str] = []
    if id and not store:
        store = "profile" if id.startswith("pref_") else "procedure"
    call = _Call(text, store, id, when, unless, None if step is None else str(step), section, type, confirm)
    with as_tool_errors():
        data, answer = _ACTIONS[action](PersonalMemory(on_warning=warnings.append), call)
    return result_of(data, answer, warnings)


def _list(memory: PersonalMemory, call: _Call) -> _Answer:
    data: dict[str, object] = {}
    lines = []
    if call.store != "procedure":
        listed = [each for each in memory.preferences().preferences if call.id in ("", each.id)]
        data["preferences"] = [asdict(each) for each in listed]
        lines += [
            f"{each.id}: {each.description} (when: {each.applies_when}; unless: {each.do_not_apply_when})"
            for each in listed
        ] or ["No preferences."]
    if call.store != "profile":
        topics = memory.procedures()
        data["procedures"] = [{"topic": each.topic, "use_when": each.use_when} for each in topics]
        lines.append(results.topic_lines(topics))
    return data, "\n".join(lines)


def _show(memory: PersonalMemory, call: _Call) -> _Answer:
    if call.store == "profile" or not call.id:
        return _list(memory, call)
    topic = memory.procedure(call.id)
    return asdict(topic), topic.text


def _save(memory: PersonalMemory, call: _Call) -> _Answer:
    store = call.store or ("procedure" if call.step else memory.judge(call.text).store)
    is_scoped = bool(call.id or call.when or call.unless or call.step)
    if not call.confirm and (warning := save_warning(call.text, store, is_scoped=is_scoped)):
        again = "`confirm`" if store else "`confirm` and `store`"
        raise InputError(
            f"Not saved. {warning} If you are sure that it belongs here as it is, call again with {again}."
        )
    if store is None:
        raise InputError("Give `store`: procedure for how to work, or profile for how to answer.")
    when, unless = call.when or "", call.unless or ""
    if store == "procedure":
        change = memory.save_procedure(
            call.text, topic=call.id, use_when=when, exceptions=[unless], replaces=call.step or ""
        )
        return asdict(change), results.procedure_change(change)
    if call.id:
        return _profile_answer(
            memory.update_preference(call.id, call.text, applies_when=call.when, do_not_apply_when=call.unless)
        )
    return _profile_answer(
        memory.add_preference(call.text, type=call.type, applies_when=when, do_not_apply_when=unless)
    )


def _delete(memory: PersonalMemory, call: _Call) -> _Answer:
    if not call.id:
        raise InputError("Give `id`: the preference's id or the topic, as `list` shows them.")
    if call.store == "profile":
        return _profile_answer(memory.delete_preference(call.id))
    # A caller that quotes a rule means that rule, and not its whole topic.
    step = (call.text or None) if call.step is None else call.step
    change = memory.delete_procedure(call.id, section=call.section, step=step)
    return asdict(change), change.message


def _judge(memory: PersonalMemory, call: _Call) -> _Answer:
    judgement = memory.judge(call.text)
    return judgement._asdict(), str(judgement)


def _profile_answer(change: ProfileChange) -> _Answer:
    similar = (
        f"Similar: {each.id}: {each.text} (if they overlap, update one and delete the other)" for each in change.similar
    )
    return asdict(change), "\n".join([change.message, f"Id: {change.id}", *similar])


_ACTIONS = {"list": _list, "show": _show, "save": _save, "delete": _delete, "judge": _judge}
