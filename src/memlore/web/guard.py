"""Who may use the page, and what a browser may do with it. Every request passes here."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memlore.system.processes import is_other_users_connection

ADDRESS = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # This keeps the token out of the Referer. `no-referrer` would too, but it turns a form's Origin into `null`.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # What is forgotten must not live on in the browser's cache.
    "Cache-Control": "no-store",
}
_FOREIGN = "Refused: this page answers only requests to and from its own address.\n"
_OTHER_USER = "Refused: this page answers only the user who started it.\n"
_NO_TOKEN = "Open the address that `memlore ui` printed, with its token. Each start makes a new one.\n"


class Guard:
    """Refuses a foreign Host, Origin or user with 403, and a missing or wrong token with 401."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._port = port
        # Browsers send a host's cookies to all of its ports, and two projects may be open at once.
        self._cookie = f"memlore-{port}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (ADDRESS, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        refusal = self._refusal(request)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not refusal and "token" in request.query_params:
                    headers.append("Set-Cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts or any(origin != f"http://{host}" for origin in request.headers.getlist("origin")):
            return PlainTextResponse(_FOREIGN, 403)
        # Other users can read the token in the browser's command line.
        if request.client and is_other_users_connection(request.client.port, self._port):
            return PlainTextResponse(_OTHER_USER, 403)
        given = request.query_params.get("token", request.cookies.get(self._cookie, ""))
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return PlainTextResponse(_NO_TOKEN, 401)
        return None
