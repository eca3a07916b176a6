"""Listen on loopback, print the address, and serve until interrupted."""

from __future__ import annotations

import mimetypes
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import closing, suppress

import uvicorn

from memlore.errors import InputError
from memlore.web.app import create_app
from memlore.web.guard import ADDRESS
from memlore.web.site import Site

_SECONDS_TO_FINISH = 3


def serve(site: Site, port: int, *, open_browser: bool) -> None:
    # Some systems' own tables call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    with closing(site), _listen(port) as listener, suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
        address = f"http://{ADDRESS}:{port}/?token={token}"
        config = uvicorn.Config(
            create_app(site, token, port),
            # An access log would hold the token, and every query.
            access_log=False,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        print(address, flush=True)
        print("Whoever has this address can read and change this memory. Ctrl-C ends it.", file=sys.stderr)
        if open_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"Port {port} cannot be used: {cause}. Give another, or `--port 0` for any.") from error
    # Connections inherit this. Without it, each answer on a reused one waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
