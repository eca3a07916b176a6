"""The pages that change a project's memory. A GET shows the form, and only a POST acts."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from urllib.parse import urlencode

from starlette.responses import Response

from memlore import result_text
from memlore.entry import FINDINGS, short_hash
from memlore.errors import MemloreError, NotFoundError
from memlore.forget.report import blocklist_notice
from memlore.result_text import earlier_versions
from memlore.search.details import Details
from memlore.text.excerpts import counted
from memlore.web import labels
from memlore.web.pagination import page_of
from memlore.web.request import CHANGED_ON_DISK, ChangedOnDiskError, Visit, status_of

_REVIEW_ITEMS = 15
_REMOVALS = 30
# Comparing more entries takes longer than a few tenths of a second, so the page comes first and asks for its queue.
_REVIEWED_AT_ONCE = 500


def remember(visit: Visit) -> Response:
    if not visit.is_post:
        return visit.render("remember", error="")
    try:
        result = visit.site.memory.remember(visit["text"], to=visit["role"] or None, private=bool(visit["private"]))
    except MemloreError as error:
        return visit.render("remember", status_of(error), error=str(error))
    said = {"duplicate": "Memory holds this already.", "replaced": "Saved. It replaces an earlier entry."}
    notice = said.get(result.status, f"Saved to {labels.role(result.role)}.")
    similar = (f"Similar, and kept: {text}" for text in result_text.similar_facts(visit.site.memory, result).values())
    return visit.done(f"/entries/{result.id}", notice, *similar, *_redacted(result.redacted), *result.warnings)


def edit(visit: Visit) -> Response:
    """Correct an entry in place, or with `replace` save a new version and archive the old."""
    memory, replacing = visit.site.memory, visit.request.url.path.endswith("/replace")
    if not visit.is_post:
        entry = memory.show(visit["id"])
        text = "" if replacing and entry.fields else entry.text
        return visit.render("edit", entry=entry, text=text, seen=short_hash(entry.text), replacing=replacing, error="")
    current = None
    try:
        current = _unchanged_entry(visit)
        if replacing:
            saved = memory.remember(visit["text"], replaces=current.id)
            notice = "Replaced. The old version is in its history." if saved.replaced else "Nothing was replaced."
            return _back(visit, f"/entries/{saved.id}", notice, *_redacted(saved.redacted), *saved.warnings)
        edited = memory.edit(current.id, visit["text"])
        return _back(visit, f"/entries/{edited.id}", "Saved.", *_redacted(edited.redacted))
    except MemloreError as error:
        typed = {"text": visit["text"], "seen": visit["seen"]}
        return visit.render("edit", status_of(error), entry=current, replacing=replacing, error=str(error), **typed)


def promote(visit: Visit) -> Response:
    result = visit.site.memory.promote(visit["id"], visit["role"] or None)
    notice = f"Promoted to {labels.role(result.role)}." if result.status == "added" else "It was saved already."
    return visit.done(f"/entries/{result.id}", notice)


def forget(visit: Visit) -> Response | Awaitable[Response]:
    """An entry by `id`, or a `session`. Without `confirm` this only asks."""
    memory, session = visit.site.memory, visit["session"]
    if not (visit.is_post and visit["confirm"] == "yes"):
        entry = None if session else memory.show(visit["id"])
        return _preview(visit, entry) if visit["wait"] else visit.render("forget", entry=entry, result=None)
    result = memory.forget(visit["id"] or (), session=session or None)
    unreached = (f"Not reached: {copy.place} {copy.advice}" for copy in result.unreached)
    notice = f"Forgotten, in {counted(len(result.removed), 'place')}."
    notes = filter(None, [blocklist_notice(result), earlier_versions(result)])
    return _back(visit, "/timeline" if session else "/entries", notice, *unreached, *notes)


async def _preview(visit: Visit, entry: Details | None) -> Response:
    """Render what would be forgotten. That reads every file, so the page asks for it once it is on screen."""
    queue, memory = visit.site.previews
    result = await queue.run(
        lambda: memory.forget(visit["id"] or (), session=visit["session"] or None, dry_run=True),
        visit.request.is_disconnected,
    )
    page = page_of(result.removed if result else [], visit.page(), _REMOVALS)
    return visit.render("forget", entry=entry, result=result, page=page, kept_out=result and blocklist_notice(result))


def review(visit: Visit) -> Response | Awaitable[Response]:
    memory = visit.site.memory
    if not visit.is_post:
        if visit["wait"] or memory.browse(roles=(*visit.site.own_roles, FINDINGS)).total <= _REVIEWED_AT_ONCE:
            return _review_items(visit)
        return visit.render("review", review=None)
    here = "/review?" + urlencode({"kind": visit["kind"], "page": visit.page()})
    try:
        result = memory.review(apply=visit["apply"] or (), dismiss=visit["dismiss"] or ())
    except NotFoundError as error:
        raise ChangedOnDiskError("That item's entries have changed on disk, so nothing was done.") from error
    if result.applied:
        return visit.done(here, labels.REVIEWS[result.applied[0].kind][2])
    return visit.done(here, "Dismissed. It will not come up again." if result.dismissed else "Nothing was changed.")


async def _review_items(visit: Visit) -> Response:
    found = await visit.site.review_queue.run(visit.site.memory.review, visit.request.is_disconnected)
    items = [item for item in (found.items if found else ()) if visit["kind"] in ("", item.kind)]
    return visit.render("review", review=found, page=page_of(items, visit.page(), _REVIEW_ITEMS))


def _unchanged_entry(visit: Visit) -> Details:
    """Return the entry of the form, or raise if it has changed on disk since the form was shown."""
    try:
        entry = visit.site.memory.show(visit["id"])
    except NotFoundError as error:
        raise ChangedOnDiskError(CHANGED_ON_DISK) from error
    # An id outlasts some changes, such as one of case or to a record's lesser fields.
    if visit["seen"] and visit["seen"] != short_hash(entry.text):
        raise ChangedOnDiskError(CHANGED_ON_DISK)
    return entry


def _back(visit: Visit, otherwise: str, *notice: str) -> Response:
    return visit.done("/review" if visit["back"] == "review" else otherwise, *notice)


def _redacted(what: Sequence[str]) -> list[str]:
    return [f"Removed before saving: {', '.join(what)}."] if what else []
