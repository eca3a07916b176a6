"""What lessons and the runbook cost the hooks, and what `learn` needs as its backlog grows.

python benchmarks/lessons.py [--sessions 1000] [--before SRC]

SRC is the `src` folder of another version, whose hooks are timed on the same store.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import MEMLORE, medians, run

from memlore import Memory

LESSONS = 200
ROUNDS = 30
PROMPT = "Why does the importer skip the last row of a spreadsheet?"
NO_LESSONS = shlex.join([sys.executable, "-S", "-c", "print('{\"lessons\": []}')"])


def transcript(folder: Path, number: int, *, commands: bool) -> None:
    said = [("user", f"Mend the gauge of harbour {number}, and always keep its readings in metres")]
    for step, command in enumerate(("make lint", "pytest -q", f"pytest tests/test_{number % 50}.py", "npm run build")):
        call = {"type": "tool_use", "id": f"{number}-{step}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "3 passed"}
        said += [("assistant", [call]), ("user", [result])] if commands else []
    time = f"2026-{1 + number // 90 % 12:02}-{1 + number % 28:02}T{number % 24:02}:00"
    lines = (
        {"type": role, "sessionId": f"s{number}", "uuid": f"{number}.{at}", "timestamp": f"{time}:{at:02}Z"}
        | {"message": {"role": role, "content": content}}
        for at, (role, content) in enumerate([*said, ("assistant", f"The gauge of harbour {number} is mended.")])
    )
    (folder / f"{number}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def store(work: Path, name: str, sessions: int, *, commands: bool) -> Path:
    (folder := work / f"{name}-transcripts").mkdir()
    for number in range(sessions):
        transcript(folder, number, commands=commands)
    with Memory.init(work / name) as memory:
        memory.remember("The API listens on port 9090")
        memory.import_files(folder)
        return memory.root


def teach(project: Path) -> None:
    """Each lesson has three quotes and three cues."""
    lessons = [
        {
            "text": f"Keep the readings of the gauge {number} in metres, since `convert_{number}` rounds feet to whole "
            "numbers and the charts then show steps.",
            "kind": ("rule", "command", "gotcha", "decision")[number % 4],
            "always": number % 10 == 0,
            "when": [f"convert_{number}", f"gauge_{number}.py", f"unit error {number}"],
            "quotes": [f"gauge of harbour {harbour}, and always keep" for harbour in (0, 28, 56)],
        }
        for number in range(LESSONS)
    ]
    with Memory.open(project) as memory:
        while len(memory.list(role="lessons")) < LESSONS and memory.learn(prompt=True).request:
            memory.learn(answer={"lessons": lessons})
        assert len(memory.list(role="lessons")) == LESSONS and "<runbook" in memory.context()


def peak_megabytes(project: Path) -> float:
    process = subprocess.Popen(
        [MEMLORE, "learn", "--command", NO_LESSONS], cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1000


def hook(project: Path, source: Path | None, event: str, fields: dict[str, object], session: str) -> None:
    payload = {"session_id": session, "cwd": str(project), "hook_event_name": event, "tool_use_id": uuid.uuid4().hex}
    variables = {**os.environ, **({"PYTHONPATH": str(source)} if source else {})}
    run(MEMLORE, "hook", "claude-code", stdin=json.dumps(payload | fields), env=variables)


def compare(what: str, works: dict[str, Callable[[str], None]]) -> None:
    times = medians(works, [f"live-{number // 10}" for number in range(ROUNDS)])
    full = times.pop("full")
    print(
        f"{what:16} {1000 * full:4.0f} ms", *(f"; {full / time:.2f} x {name}" for name, time in times.items()), sep=""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--before", type=Path, help="the src folder of another version")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ.update(MEMLORE_HOME=str(work / "home"), MEMORAX_CODE_HOME=str(work / "own"), MEMLORE_WORKER="0")
        full = store(work, "full", given.sessions, commands=True)
        teach(full)
        stores = {
            "full": (full, None),
            "the same sessions with neither": (store(work, "plain", given.sessions, commands=False), None),
            "an empty store": (store(work, "empty", 0, commands=False), None),
        }
        if given.before:
            stores["the other version"] = (store(work, "before", given.sessions, commands=True), given.before)
        few = store(work, "few", given.sessions // 10, commands=True)
        print(f"learn, {given.sessions // 10} sessions: {peak_megabytes(few):.0f} MB")
        for name, (project, _) in stores.items():
            megabytes = peak_megabytes(project)
            print(f"learn, {given.sessions} sessions: {megabytes:.0f} MB\n" if name == "full" else "", end="")
            run(MEMLORE, "status", cwd=project)
        time.sleep(3)  # The catalog trusts a file's time once that is two seconds old.
        test = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
        for what, event, fields in (
            ("start", "SessionStart", {"source": "startup"}),
            ("prompt", "UserPromptSubmit", {"prompt": PROMPT}),
            ("a command", "PostToolUse", {**test, "tool_response": {"stdout": "12 passed in 1s"}}),
            ("a failure", "PostToolUseFailure", {**test, "error": "Exit code 1\nKeyError: 'tide'"}),
            ("end of a turn", "Stop", {"last_assistant_message": "Done."}),
        ):
            compare(what, {name: partial(hook, *place, event, fields) for name, place in stores.items()})


if __name__ == "__main__":
    main()
