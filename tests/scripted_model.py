"""Past sessions, and a model whose answers the test writes."""

import json
import re
import shlex
import sys
from datetime import UTC, datetime, timedelta

from scripted_session import Session
from shell import write

RULE = "Never push to main; open a pull request."
SAID = "never push to main, always open a pull request"


class Past(Session):
    """A Claude Code transcript from `day` days into 2026, which no hook followed."""

    def __init__(self, project, name, day=1, **more):
        super().__init__(project, name, hooks=False)
        self.time, self.more = datetime(2026, 1, 1, 12, tzinfo=UTC) + timedelta(days=day - 1), more

    def write(self, role, content, **more):
        self.time += timedelta(seconds=7)
        super().write(role, content, **{"timestamp": self.time.isoformat(), **self.more, **more})

    def fork(self, name):
        """As Claude Code does it: each line is copied with its id and time."""
        fork = Past(self.project, name)
        lines = (json.loads(line) | {"sessionId": name} for line in self.transcript.read_text().splitlines())
        write(fork.transcript, "".join(json.dumps(line) + "\n" for line in lines))
        fork.time, fork.lines = self.time, self.lines
        return fork


def told(memory, name, *prompts, day=1, reply="Understood.", **more):
    """Import a session in which the user says these things."""
    session = Past(memory.root, name, day, **more)
    for prompt in prompts:
        session.prompt(prompt)
        session.stop(reply)
    memory.import_files(session.transcript)
    return session


def lesson(text=RULE, quote=SAID, kind="rule", **more):
    return {"text": text, "kind": kind, "quotes": [quote], **more}


def answer(memory, *lessons, **more):
    """Take the next request, and answer it."""
    assert memory.learn(prompt=True).request
    return memory.learn(answer={"lessons": list(lessons), **more})


def lessons(memory):
    return [item.text for item in memory.list(role="lessons")]


def id_of(memory, text=RULE):
    return next(item.id for item in memory.list(role="lessons") if item.text == text)


def section(context, tag):
    return "\n".join(re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", context, re.DOTALL))


def model(folder, code, name="model.py"):
    """A shell command that runs Python `code` with the `request` in hand."""
    script = write(folder / name, f"import json, os, subprocess, sys, time\nrequest = sys.stdin.read()\n{code}\n")
    return shlex.join([sys.executable, str(script)])


def answering(folder, *items):
    """A command that gives this answer to every request, and adds each request to `requests.log`."""
    log = f"open({str(folder / 'requests.log')!r}, 'a').write(request)"
    return model(folder, f"{log}\nprint({json.dumps({'lessons': list(items)})!r})")
