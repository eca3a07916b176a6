"""A scripted Claude Code session: it runs the real hook, and writes the transcript that the host would."""

import json
import os
import subprocess
from datetime import UTC, datetime

from shell import MEMLORE

FAILURE = "ModuleNotFoundError: No module named 'tides'"


def run_hook(payload, *arguments, env=None):
    data = payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode()
    command = [*MEMLORE, "hook", *(arguments or ["claude-code"])]
    done = subprocess.run(command, input=data, env={**os.environ, **(env or {})}, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""


class Session:
    """Without `hooks` it only writes the transcript. With `hidden`, hooks cannot find that."""

    def __init__(self, project, name="one", *, hooks=True, hidden=False, env=None):
        self.project, self.name, self.hooks, self.hidden, self.env = project, name, hooks, hidden, env
        self.transcript = project.parent / f"{name}.jsonl"
        self.lines = 0

    def payload(self, event, **fields):
        path = str(self.transcript) + ".absent" * self.hidden
        common = {"session_id": self.name, "cwd": str(self.project), "transcript_path": path}
        return {**common, "hook_event_name": event, **fields}

    def hook(self, event, **fields):
        return run_hook(self.payload(event, **fields), env=self.env) if self.hooks else ""

    def write(self, role, content, **more):
        self.lines += 1
        line = {
            "type": role,
            "sessionId": self.name,
            "uuid": f"{self.name}-{self.lines}",
            "cwd": str(self.project),
            "timestamp": datetime.now(UTC).isoformat(),
            "message": {"role": role, "content": content},
        }
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps({**line, **more}, separators=(",", ":")) + "\n")

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def prompt(self, text):
        context = self.hook("UserPromptSubmit", prompt=text)
        self.write("user", text)
        return context

    def say(self, text):
        self.write("assistant", [{"type": "thinking", "thinking": "pondering"}, {"type": "text", "text": text}])

    def tool(self, name, arguments, response, error=""):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": f"toolu_{self.name}_{self.lines}"}
        self.write("assistant", [{"type": "tool_use", "id": call["tool_use_id"], "name": name, "input": arguments}])
        if error:
            context = self.hook("PostToolUseFailure", **call, error=error)
        else:
            context = self.hook("PostToolUse", **call, tool_response=response)
        shown = error or (response.get("stdout", "") if isinstance(response, dict) else response)
        result = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": shown, "is_error": bool(error)}
        self.write("user", [result], toolUseResult=response)
        return context

    def run(self, command, output="", *, fails=False, **more):
        error = f"Exit code 1\n{output}" if fails else ""
        return self.tool("Bash", {"command": command, **more}, {"stdout": output, "stderr": ""}, error)

    def edit(self, path, old="a - b", new="a + b"):
        return self.tool("Edit", {"file_path": str(self.project / path), "old_string": old, "new_string": new}, {})

    def stop(self, text="Done."):
        self.say(text)
        return self.hook("Stop", last_assistant_message=text)

    def end(self):
        self.hook("SessionEnd", reason="other")

    def compact(self):
        self.hook("PreCompact", trigger="auto")
        return self.start("compact")

    def mend_a_failure(self):
        """Returns what the model got with the failure."""
        self.prompt("Make the forecast tests pass again")
        context = self.run("pytest -q", FAILURE, fails=True)
        self.run("pip install -e ./tides", "Successfully installed tides-1.0")
        self.run("pytest -q", "4 passed in 0.12s")
        self.stop()
        return context


def conversation(memory):
    return [item.text for item in memory.list(role="conversations")]
