"""The table of routes, and what becomes of their errors."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from memlore.errors import MemloreError
from memlore.web import changes, pages, personal, searching
from memlore.web.failures import status_of
from memlore.web.guard import Guard
from memlore.web.site import Site
from memlore.web.visit import Visit, read_form

View = Callable[[Visit], Response | Awaitable[Response]]

_READ, _FORM, _ACT = ["GET"], ["GET", "POST"], ["POST"]
ROUTES: dict[str, tuple[View, list[str]]] = {
    "/": (pages.overview, _READ),
    "/health": (pages.health, _READ),
    "/search": (searching.search, _READ),
    "/search/results": (searching.search, _READ),
    "/entries": (pages.entries, _READ),
    "/entries/{id}": (pages.entry, _READ),
    "/entries/{id}/edit": (changes.edit, _FORM),
    "/entries/{id}/replace": (changes.edit, _FORM),
    "/entries/{id}/promote": (changes.promote, _ACT),
    "/remember": (changes.remember, _FORM),
    "/forget": (changes.forget, _FORM),
    "/timeline": (pages.timeline, _READ),
    "/session": (pages.session, _READ),
    "/review": (changes.review, _FORM),
    "/personal": (personal.listing, _READ),
    "/personal/preference": (personal.preference, _FORM),
    "/personal/procedure": (personal.procedure, _FORM),
    "/personal/delete": (personal.delete, _FORM),
}


def create_app(site: Site, token: str, port: int) -> ASGIApp:
    def endpoint(view: View) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            visit = Visit(site, request, await read_form(request) if request.method == "POST" else {})
            response = await run_in_threadpool(view, visit)
            return await response if inspect.isawaitable(response) else response

        return answer

    def failed(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, message = error.status_code, "There is no such page." if error.status_code == 404 else error.detail
        elif isinstance(error, MemloreError | OSError):
            status, message = status_of(error), str(error)
        else:
            status, message = 500, "This is a fault in memlore. The terminal that runs `memlore ui` has the details."
        return Visit(site, request, {}).render("failure", status, code=status, error=message)

    routes = [Route(path, endpoint(view), methods=methods) for path, (view, methods) in ROUTES.items()]
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    handlers = dict.fromkeys((HTTPException, MemloreError, OSError, Exception), failed)
    return Guard(Starlette(routes=[*routes, static], exception_handlers=handlers), token, port)
