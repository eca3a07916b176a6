"""The pages that only read."""

from __future__ import annotations

from datetime import date

from starlette.responses import Response

from memlore.files.layouts import CAPTURED_ROLES, READ_ONLY_ROLES
from memlore.web import pictures
from memlore.web.visit import Visit


def overview(visit: Visit) -> Response:
    found = visit.site.memory.overview()
    return visit.render(
        "overview",
        overview=found,
        saved=sum(count for role, count in found.roles.items() if role not in READ_ONLY_ROLES),
        segments=pictures.segments(found.budget),
        activity=pictures.activity(found.activity, date.today()),
    )


async def health(visit: Visit) -> Response:
    """It may take seconds, so the overview asks for it once it is on screen."""
    checks = await visit.site.health_lane.run(visit.site.health, visit.request.is_disconnected)
    return visit.render("health", checks=checks or [])


def entries(visit: Visit) -> Response:
    own, role = visit.site.own_roles, visit["role"]
    page = visit.site.memory.browse(visit.page(), roles=[role] if role else own, day=visit["day"] or None)
    others = [name for name in READ_ONLY_ROLES if name not in CAPTURED_ROLES]
    return visit.render("entries", page=page, groups={"Saved": own, "Captured": CAPTURED_ROLES, "Other": others})


def entry(visit: Visit) -> Response:
    found = visit.site.memory.show(visit["id"])
    return visit.render("entry", entry=found, source=visit.site.memory.source(found))


def timeline(visit: Visit) -> Response:
    return visit.render("timeline", page=visit.site.memory.timeline(visit.page()))


def session(visit: Visit) -> Response:
    found = visit.site.memory.session(
        visit["id"], visit.page(), at=visit["at"], kept=visit.page("kept"), injections=visit.page("given")
    )
    return visit.render("session", session=found)
