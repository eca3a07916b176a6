"""A lesson from one session reaches the next: through the skill on every client, and through the headless calls."""

import json
import shlex
import time

import pytest
from clients.mock_model import MockModel, mcp, refuse, say, structured
from clients.programs import PROGRAMS, Codex
from scripted_model import RULE, SAID, lesson
from shell import MEMLORE, files_holding, write

ANSWER = {"lessons": [lesson(always=True)]}
PRIVATE = "The lighthouse keeper is on leave"
HEADLESS = ("claude-code", "codex")
QUOTA = {
    "claude-code": {"type": "error", "error": {"type": "rate_limit_error", "message": "Rate limit reached"}},
    "codex": {"error": {"type": "usage_limit_reached", "message": "The usage limit has been reached"}},
}


def data(machine):
    return machine.home / ".local/share/memlore"


def status(machine):
    return json.loads(machine.memlore("status", "--json"))["learning"]


def assert_the_next_session_knows(machine, program):
    first = machine.session(program, "Hello", say("Hello.")).main[0]
    assert RULE in first.partition("<learned-rules")[2]


def reachable(machine, program, model):
    """Put the client on the PATH, and give the variables with which `learn` finds it pointed at the mock."""
    if program.name == "codex":
        name, start, variables = "codex", Codex.program, program.variables(model.url)
        config = machine.home / ".codex/config.toml"
        write(config, config.read_text().replace("http://127.0.0.1:1/", f"{model.url}/"))
        write(data(machine) / "config.toml", "[learn]\napi_key = true\n")
    else:
        name, start = "claude", program.command(model.url, "")[:1]
        variables = {**program.variables(model.url), "CLAUDE_CODE_OAUTH_TOKEN": "dummy"}
        del variables["ANTHROPIC_API_KEY"]
    write(machine.folder / "bin" / name, f'#!/bin/sh\nexec {shlex.join(map(str, start))} "$@"\n').chmod(0o755)
    return {**variables, "PATH": f"{machine.folder / 'bin'}:/usr/bin:/bin"}


def watch_hooks(machine):
    """Add a hook that is not memlore's to the user's settings. It gives the file that this hook would write."""
    fired = machine.folder / "fired"
    hook = [{"hooks": [{"type": "command", "command": f"touch {shlex.quote(str(fired))}"}]}]
    for path in (machine.home / ".claude/settings.json", machine.home / ".codex/hooks.json"):
        settings = json.loads(path.read_text()) if path.exists() else {"hooks": {}}
        for event in ("SessionStart", "UserPromptSubmit", "Stop"):
            settings["hooks"][event] = settings["hooks"].get(event, []) + hook
        write(path, json.dumps(settings))
    return fired


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_skill_learns_through_the_tool(machine, name):
    program = PROGRAMS[name]
    machine.connect(program)
    said = {"role": "user", "text": SAID, "session": "one"}
    machine.memlore("import", write(machine.folder / "chat.jsonl", json.dumps(said)))
    prompt = {"codex": "$memory-learn", "opencode": "Use the skill memory-learn"}.get(name, "/memory-learn")
    requests = machine.session(program, prompt, mcp("learn"), mcp("learn", answer=ANSWER), say("One lesson.")).main
    assert ("Learn from past sessions" if name in HEADLESS else "memory-learn") in requests[0]
    assert f"USER: {SAID}" in requests[-1] and "End of the digests" in requests[-1]
    assert_the_next_session_knows(machine, program)


@pytest.mark.parametrize("name", HEADLESS)
def test_the_headless_call_fires_no_hook_reads_no_file_and_keeps_no_session(machine, name):
    program = PROGRAMS[name]
    machine.connect(program, "--user")
    fired = watch_hooks(machine)
    machine.session(program, SAID, say(f"Noted. See @{write(machine.folder / 'private.txt', PRIVATE)} for more."))
    fired.unlink()
    assert status(machine)["waiting"] == 1
    reply = structured(ANSWER) if name == "claude-code" else say(json.dumps(ANSWER))
    with MockModel(program.dialect, [reply], machine.folder / "learning.jsonl") as model:
        result = json.loads(machine.run([*MEMLORE, "learn", "--json"], reachable(machine, program, model)))
    (sent,) = model.requests.main
    assert (
        f"USER: {SAID}" in sent and PRIVATE not in sent and "<memory project" not in sent and "mcp__memlore" not in sent
    )
    assert ([each["text"] for each in result["added"]], result["tokens"], result["waiting"]) == ([RULE], 1010, 0)
    assert not fired.exists()
    assert files_holding("End of the digests", machine.home) == []
    assert_the_next_session_knows(machine, program)


@pytest.mark.parametrize("name", HEADLESS)
def test_a_used_up_quota_is_named_and_the_session_waits(machine, name):
    program = PROGRAMS[name]
    machine.connect(program)
    machine.session(program, SAID, say("Noted."))
    with MockModel(program.dialect, [refuse(429, QUOTA[name])] * 20, machine.folder / "learning.jsonl") as model:
        assert "is used up" in machine.run([*MEMLORE, "learn"], reachable(machine, program, model), expect=1)
    assert status(machine)["waiting"] == 1


def test_codex_with_its_own_login_asks_a_small_model_and_bills_a_key_only_by_choice(machine):
    codex = PROGRAMS["codex"]
    machine.connect(codex)
    machine.session(codex, SAID, say("Noted."))
    with MockModel(codex.dialect, [say(json.dumps(ANSWER))], machine.folder / "learning.jsonl") as model:
        variables = reachable(machine, codex, model)
        write(machine.home / ".codex/config.toml", f'openai_base_url = "{model.url}/v1"\nmodel = "gpt-6-astra"\n')
        assert "not logged in" in machine.run([*MEMLORE, "learn"], variables, expect=1)
        machine.run(["sh", "-c", "echo sk-dummy | codex login --with-api-key"], variables)
        allowing = (data(machine) / "config.toml").rename(machine.folder / "config.toml")
        assert "billed to an API key" in machine.run([*MEMLORE, "learn"], variables, expect=1)
        assert model.script
        allowing.rename(data(machine) / "config.toml")
        assert RULE in machine.run([*MEMLORE, "learn"], variables)
    assert model.requests.main[0].partition("\n")[0].endswith("-luna")


def test_the_background_learns_from_a_persons_session_and_not_from_scripted_ones(machine):
    for name, program in PROGRAMS.items():
        machine.connect(program)
        machine.session(program, f"Summarise the nightly report for {name}", say("It is quiet."))
    for conversation in data(machine).glob("projects/*/conversations/*/*/*.md"):
        machine.run(["touch", "-d", "2 hours ago", conversation])
    assert status(machine)["waiting"] == len(PROGRAMS)
    claude = PROGRAMS["claude-code"]
    with MockModel(claude.dialect, [structured(ANSWER)], machine.folder / "learning.jsonl") as model:
        variables = reachable(machine, claude, model)
        machine.run([*MEMLORE, "setup", "claude-code", "--learn", "--no-import"], variables)
        for event in ({"hook_event_name": "UserPromptSubmit", "prompt": SAID}, {"hook_event_name": "SessionEnd"}):
            payload = json.dumps({"session_id": "typed", "cwd": str(machine.project), **event})
            machine.run(
                ["sh", "-c", f"echo {shlex.quote(payload)} | {shlex.join(MEMLORE)} hook claude-code"], variables
            )
        deadline = time.monotonic() + 90
        while not status(machine)["lessons"] and time.monotonic() < deadline:
            time.sleep(0.5)
    (sent,) = model.requests.main
    assert SAID in sent and "nightly" not in sent
    assert_the_next_session_knows(machine, PROGRAMS["codex"])
