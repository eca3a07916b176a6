"""The pages of personal memory: preferences, and the steps of procedures."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import Response

from memlore.entry import short_hash
from memlore.errors import MemloreError, NotFoundError
from memlore.layouts.memorax_preferences import EMPTY, TYPES
from memlore.personal.results import ListedPreference, ProcedureChange, ProfileChange, Topic
from memlore.web.pagination import page_of
from memlore.web.request import CHANGED_ON_DISK, ChangedOnDiskError, Visit, status_of

_PREFERENCES, _TOPICS = 20, 10
_PREFERENCE_FIELDS = ("description", "applies_when", "do_not_apply_when")


def listing(visit: Visit) -> Response:
    personal, fault = visit.site.personal, ""
    try:
        preferences = [(each, _values(each)) for each in personal.preferences().preferences]
    except MemloreError as error:
        preferences, fault = [], str(error)
    return visit.render(
        "personal",
        preferences=page_of(preferences, visit.page(), _PREFERENCES),
        topics=page_of(personal.procedures(), visit.page("topics"), _TOPICS),
        error=fault,
    )


def preference(visit: Visit) -> Response:
    """Add a preference, or edit the one with `id`."""
    personal = visit.site.personal
    values = {name: visit[name] for name in (*_PREFERENCE_FIELDS, "seen")}
    if visit["id"] and not visit.is_post:
        values = _values(_preference(visit))

    def save() -> ProfileChange:
        description, when, unless = (values[name] for name in _PREFERENCE_FIELDS)
        if visit["id"]:
            return personal.update_preference(
                _preference(visit).id, description, applies_when=when, do_not_apply_when=unless
            )
        kind = visit["type"] or TYPES[0]
        return personal.add_preference(description, type=kind, applies_when=when, do_not_apply_when=unless)

    return _form(visit, "preference", save, form=values, types=TYPES)


def procedure(visit: Visit) -> Response:
    """Start a procedure, add to the one named `topic`, or reword its `step`."""
    personal = visit.site.personal
    values = {name: visit[name] for name in ("text", "use_when", "title")}
    if visit["topic"] and not visit.is_post:
        topic = personal.procedure(visit["topic"])
        values.update(text=_step(visit, topic), use_when=topic.use_when, title=topic.title)

    def save() -> ProcedureChange:
        old = _step(visit, personal.procedure(visit["topic"])) if visit["topic"] else ""
        texts = [values["text"]] if old else [line for line in values["text"].split("\n") if line.strip()]
        steps, exceptions = ([], texts) if visit["exception"] else (texts, [])
        return personal.save_procedure(
            *steps, exceptions=exceptions, topic=visit["topic"] or values["title"], title=values["title"],
            use_when=values["use_when"], replaces=_named(old),
        )  # fmt: skip

    return _form(visit, "procedure", save, form=values)


def delete(visit: Visit) -> Response:
    """A preference by `id`, a `topic`, or one `step` of it. Without `confirm` this only asks."""
    personal, confirmed = visit.site.personal, visit.is_post and visit["confirm"] == "yes"
    if visit["id"]:
        found = _preference(visit)
        if confirmed:
            personal.delete_preference(found.id)
        what, text = "preference", found.description
    else:
        topic = personal.procedure(visit["topic"])
        step = _step(visit, topic)
        if confirmed:
            personal.delete_procedure(topic.topic, step=_named(step) or None)
        what, text = ("step", step) if step else ("procedure", topic.text)
    if confirmed:
        return visit.done("/personal", f"The {what} is deleted.")
    return visit.render("delete", what=what, text=text)


def _form(visit: Visit, name: str, save: Callable[[], ProfileChange | ProcedureChange], **values: object) -> Response:
    if not visit.is_post:
        return visit.render(name, 200, error="", **values)
    try:
        change = save()
    except MemloreError as error:
        return visit.render(name, status_of(error), error=str(error), **values)
    notice = "Personal memory holds this already." if change.status == "duplicate" else "Saved."
    return visit.done("/personal", notice, *(f"Similar, and kept: {each.text}" for each in change.similar))


def _values(found: ListedPreference) -> dict[str, str]:
    texts = [getattr(found, name) for name in _PREFERENCE_FIELDS]
    shown = {name: "" if text == EMPTY else text for name, text in zip(_PREFERENCE_FIELDS, texts, strict=True)}
    return {**shown, "seen": short_hash(*texts)}


def _preference(visit: Visit) -> ListedPreference:
    found = next((each for each in visit.site.personal.preferences().preferences if each.id == visit["id"]), None)
    if visit["seen"] and (found is None or _values(found)["seen"] != visit["seen"]):
        raise ChangedOnDiskError(CHANGED_ON_DISK)
    if found is None:
        raise NotFoundError("There is no such preference. It may have been deleted.")
    return found


def _step(visit: Visit, topic: Topic) -> str:
    """The text of the step that the request names by its hash, which an edit on disk changes."""
    texts = {short_hash(text): text for text in (*topic.steps, *topic.exceptions)}
    if visit["step"] and visit["step"] not in texts:
        raise ChangedOnDiskError(CHANGED_ON_DISK)
    return texts.get(visit["step"], "")


def _named(step: str) -> str:
    """Return the text that names a step. One that is all digits gets a full stop, or it would be a number."""
    return f"{step}." if step.isdecimal() else step
