"""A model that follows a script, served on loopback. It keeps every request, which is all that tests look at."""

import html
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBTASK = "Count the files for the lead agent."
SUMMARY = "Earlier messages were dropped."


@dataclass(frozen=True)
class Step:
    """One reply. `kind` is say, shell, read, edit, mcp, delegate, structured or refuse.

    With `overflows` it reports a full context.
    """

    kind: str
    arguments: tuple = ()
    overflows: bool = False


def say(text):
    return Step("say", (text,))


def shell(command, overflows=False):
    return Step("shell", (command,), overflows)


def edit(path, old, new):
    return Step("edit", (str(path), old, new))


def read(path):
    return Step("read", (str(path),))


def mcp(tool, **arguments):
    return Step("mcp", (tool, arguments))


def structured(answer):
    return Step("structured", (answer,))


def refuse(status, error):
    return Step("refuse", (status, error))


def delegate():
    return Step("delegate", (SUBTASK,))


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []


@dataclass
class Requests:
    """The text of each request of one session, by who made it."""

    main: list = field(default_factory=list)
    subagent: list = field(default_factory=list)
    summary: list = field(default_factory=list)
    other: list = field(default_factory=list)


class MockModel(ThreadingHTTPServer):
    """Only the main agent's requests use up the script. `dialect` is the client's wire format."""

    def __init__(self, dialect, script, log):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.dialect, self.script, self.log = dialect, list(script), log
        self.requests = Requests()
        self._turn = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, body):
        with self._turn:
            asker, text = self.dialect.asker(path, body), "\n".join(strings(body))
            # Gemini escapes the markup of what a hook gives it.
            getattr(self.requests, asker).append(html.unescape(text))
            with self.log.open("a") as log:
                print(json.dumps({"asker": asker, "path": path, "body": body}), file=log)
            step = self._next_step(text) if asker == "main" else self.dialect.aside(asker)
            return step if step.kind == "refuse" else self.dialect.reply(path, step)

    def _next_step(self, request):
        if not self.script:
            return say("Nothing is left to do.")
        return self.script.pop(0) if self.dialect.can_take(self.script[0], request) else shell("sleep 1")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, body)
        status, reply = reply.arguments if isinstance(reply, Step) else (200, reply)
        streamed = isinstance(reply, list)
        data = ("".join(map(_event, reply)) if streamed else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
