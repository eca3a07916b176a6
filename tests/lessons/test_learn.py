"""`learn --command`, and learning in the background."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from scripted_model import RULE, SAID, answering, lesson, lessons, model, told
from scripted_session import Session, run_hook
from shell import MEMLORE, in_terminal, write

from memlore.errors import LearnError
from memlore.system import take_lock
from memlore.system.processes import running_processes

# It stands in for the client, whose real calls are in tests/clients.
CLAUDE = """#!{python}
import json, os, sys
if sys.argv[1] == "auth":
    method = "api_key" if "ANTHROPIC_API_KEY" in os.environ else "claude.ai"
    print(json.dumps(dict(loggedIn=True, authMethod=method, apiProvider="firstParty", email=os.environ.get("WHO"))))
elif sys.argv[1] == "--help":
    print(os.environ.get("HELP") or "--safe-mode --tools --strict-mcp-config --disable-slash-commands "
          "--no-session-persistence --output-format --max-budget-usd --json-schema --system-prompt")
else:
    open({log!r}, "a").write(sys.stdin.read())
    usage = dict(input_tokens=700, output_tokens=77)
    print(json.dumps(dict(structured_output=dict(lessons=[{lesson!r}]), usage=usage)))
"""


@pytest.fixture
def sent(tmp_path):
    log = write(tmp_path / "requests.log", "")
    return log.read_text


@pytest.fixture
def claude(tmp_path, monkeypatch, sent):
    script = CLAUDE.format(python=sys.executable, log=str(tmp_path / "requests.log"), lesson=lesson())
    write(tmp_path / "bin/claude", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    monkeypatch.setenv("MEMLORE_MODEL", str(tmp_path / "no-model"))


def settings(home, **values):
    write(home / "memlore/config.toml", "[learn]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in values.items()))


def background(project):
    subprocess.run([*MEMLORE, "learn", "--background"], cwd=project, timeout=60)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def why(memory):
    return " ".join(check.detail for check in memory.doctor() if check.name == "learning" and check.status != "ok")


def test_a_command_works_through_all_waiting_sessions_and_shows_progress(memory, cli, tmp_path, sent):
    for day in range(1, 9):
        told(memory, f"s{day}", SAID, day=day)
    done = cli("learn", "--command", answering(tmp_path, lesson()), "--json")
    assert (done.json["requests"], done.json["sessions"], done.json["waiting"]) == (2, 8, 0)
    assert "Learning through the command" in done.stderr and "100%" in done.stderr
    assert memory.show(done.json["added"][0]["id"]).fields["Sessions"] == "8"
    assert memory.status().learning.tokens_today == done.json["tokens"] > len(sent()) / 4
    assert cli("learn").stdout == "No session waits to be learned from.\n"


def test_a_failing_command_names_the_cause_and_the_sessions_wait(memory, home, tmp_path):
    told(memory, "one", SAID)
    failures = {
        "cannot run .*not found": "no-such-model --json",
        "quota .* used up: “Error 429": "echo 'Error 429: usage limit reached' >&2; exit 1",
        "quota .* used up: “You've hit": 'echo "You\'ve hit your weekly limit"',
        "exited with 3: “out of memory": "echo 'out of memory' >&2; exit 3",
        "not JSON": "echo Sorry",
        "too large": "yes",
    }
    for cause, command in failures.items():
        with pytest.raises(LearnError, match=cause):
            memory.learn(command=command)
    assert (lessons(memory), memory.status().learning.waiting) == ([], 1)
    assert "too large" in why(memory)
    memory.learn(command=answering(tmp_path, lesson()))
    assert (lessons(memory), why(memory)) == ([RULE], "")


def lingering(tmp_path, then):
    """A command with a child that would outlive it, and a way to ask whether either runs."""
    child = f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)', {str(tmp_path / 'linger')!r}])"
    command = model(tmp_path, f"{child}\nopen({str(tmp_path / 'started')!r}, 'w')\n{then}", "linger.py")
    return command, lambda: not any(str(tmp_path / "linger") in line for line in running_processes().values())


def test_an_answer_by_hand_ends_the_warning_about_a_failed_command(memory):
    told(memory, "one", SAID)
    with pytest.raises(LearnError):
        memory.learn(command="exit 3")
    assert memory.status().learning.stopped
    memory.learn(prompt=True)
    assert memory.learn(answer={"lessons": [lesson()]}).sessions == 1
    assert memory.status().learning.stopped is None


def test_a_command_that_hangs_is_stopped_with_its_children(memory, home, tmp_path):
    told(memory, "one", SAID)
    settings(home, timeout=1)
    command, all_gone = lingering(tmp_path, "time.sleep(300)")
    with pytest.raises(LearnError, match="no answer in 1 s"):
        memory.learn(command=command)
    assert eventually(all_gone) and memory.status().learning.waiting == 1


def test_no_process_is_left_after_an_answer_or_after_memlore_is_killed(memory, project, tmp_path):
    told(memory, "one", SAID)
    command, all_gone = lingering(tmp_path, "time.sleep(300)")
    with subprocess.Popen([*MEMLORE, "learn", "--command", command], cwd=project) as process:
        assert eventually((tmp_path / "started").exists)
        process.send_signal(signal.SIGKILL)
    assert eventually(all_gone)
    assert memory.learn(command=lingering(tmp_path, "print('{\"lessons\": []}')")[0]).sessions == 1
    assert eventually(all_gone)


def test_a_batch_that_keeps_failing_is_split_and_the_session_at_fault_set_aside_and_named(memory, tmp_path):
    for day in range(1, 5):
        told(memory, f"s{day}", "Handle the poison pill" if day == 3 else SAID, day=day)
    command, errors = model(tmp_path, "print('no' if 'poison' in request else '{\"lessons\": []}')"), []
    while memory.status().learning.waiting and len(errors) < 10:
        try:
            memory.learn(command=command)
        except LearnError as error:
            errors.append(str(error))
    assert (len(errors), memory.status().learning.set_aside) == (5, ["s3"])
    assert "session s3" in errors[-1] and "session s3" in why(memory)
    assert memory.learn(command=answering(tmp_path), retry=True).sessions == 1


def test_sessions_that_were_set_aside_while_the_model_was_down_come_back_with_it(memory, tmp_path):
    for day in (1, 2):
        told(memory, f"s{day}", SAID, day=day)
    while memory.status().learning.waiting:
        with pytest.raises(LearnError, match="could not connect"):
            memory.learn(command="echo could not connect >&2; exit 1")
    told(memory, "s3", SAID, day=3)
    assert memory.learn(command=answering(tmp_path, lesson())).sessions == 3


def test_one_call_at_a_time(memory, home, tmp_path, sent):
    told(memory, "one", SAID)
    lock = take_lock(home / "memlore/.learn.lock")
    with pytest.raises(LearnError, match="Another `memlore learn`"):
        memory.learn(command=answering(tmp_path))
    os.close(lock)
    assert sent() == ""


def test_a_hook_under_the_call_does_nothing(memory, tmp_path):
    memory.remember("The API listens on port 9090", to="project")
    told(memory, "one", SAID)
    memory.learn(
        command=model(
            tmp_path, "json.dump(dict(os.environ), open(sys.argv[0] + '.env', 'w'))\nprint('{\"lessons\": []}')"
        )
    )
    payload = Session(memory.root).payload("SessionStart", source="startup")
    assert run_hook(payload, env=json.loads((tmp_path / "model.py.env").read_text())) == ""
    assert "9090" in run_hook(payload)


def test_only_the_users_own_settings_name_a_command(memory, project, home, tmp_path, cli, sent, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    told(memory, "one", SAID)
    command = answering(tmp_path, lesson())
    write(project / ".memory/config.toml", f"[learn]\ncommand = {json.dumps(command)}\n")
    assert "Neither Claude Code nor Codex" in cli("learn", expect=1).stderr
    assert sent() == ""
    settings(home, command=command)
    assert RULE in cli("learn").stdout
    settings(home, comand=command)
    assert "[learn] takes the keys" in cli("learn", expect=1).stderr


@pytest.mark.parametrize("flags", [[], ["--no-learn"]])
def test_without_a_yes_nothing_is_sent(memory, project, cli, claude, sent, flags):
    assert cli("setup", "--json", *flags).json["learning"] is None
    told(memory, "one", SAID)
    session = Session(project, "next")
    session.start()
    session.hook("SessionEnd")
    background(project)
    assert (sent(), memory.status().learning.tokens_today) == ("", 0)


def test_after_a_yes_a_session_that_ends_teaches_the_next(memory, project, cli, claude):
    assert "Claude Code, which sends to Anthropic" in cli("setup", "--learn", "--json").json["learning"]
    session = Session(project, "one")
    session.prompt(SAID)
    session.stop()
    session.hook("SessionEnd")
    assert eventually(lambda: lessons(memory)) == [RULE]
    assert eventually(lambda: not any(f"--project={project}" in line for line in running_processes().values()))
    assert memory.status().learning.tokens_today == 777
    assert RULE in Session(project, "two", env={"MEMLORE_CAPTURE": "0"}).start()


@pytest.mark.parametrize(("typed", "learned"), [("y\ny\n", [RULE]), ("y\nn\n", []), ("\n", [])])
def test_setup_asks_once_and_offers_the_past_sessions(memory, project, claude, typed, learned):
    told(memory, "one", SAID)
    shown = in_terminal(project, typed, "setup")
    assert "sends to Anthropic" in shown and "at most 100,000 a day" in shown
    assert ("Learn from 1 past session now, for about" in shown) == (typed != "\n")
    background(project)
    assert lessons(memory) == learned
    assert "Learn in the background?" not in in_terminal(project, "", "setup")


def test_past_sessions_stay_out_of_the_background_unless_the_user_said_yes_to_them(memory, project, claude, sent):
    old = told(memory, "old", SAID)
    in_terminal(project, "y\nn\n", "setup")
    old.prompt("And paint the buoys in red")
    memory.import_files(old.transcript)
    told(memory, "imported-later", SAID, day=2)
    background(project)
    assert (sent(), memory.status().learning.waiting) == ("", 2)


def test_the_background_takes_no_chat_log_and_no_session_of_an_unknown_host(memory, project, cli, claude, sent):
    told(memory, "restored", SAID)
    assert "works through 1 past session" in cli("setup", "--learn").stdout
    shutil.rmtree(memory.data_dir / "state")
    memory.add_conversation("chat", [{"role": "user", "text": "Something about my private life"}])
    background(project)
    assert sent() == ""


@pytest.mark.parametrize(("later", "cause"), [({}, "api_key = true"), ({"command": "true"}, "go to the command")])
def test_a_change_of_the_settings_stops_the_background(
    memory, project, home, cli, claude, sent, monkeypatch, later, cause
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "chosen")
    settings(home, api_key=True)
    cli("setup", "--learn")
    settings(home, **later)
    told(memory, "one", SAID)
    background(project)
    assert sent() == "" and cause in why(memory)


def test_the_background_leaves_out_scripted_sessions_and_stops_at_the_cap(memory, project, home, cli, claude, sent):
    cli("setup", "--learn")
    told(memory, "script", "Summarise the nightly report", entrypoint="sdk-cli")
    told(memory, "one", SAID, day=2, entrypoint="cli")
    settings(home, daily_tokens=1700)
    background(project)
    assert SAID in sent() and "nightly" not in sent()
    told(memory, "two", "Paint the buoys in red", day=3)
    background(project)
    assert "buoys" not in sent() and "daily cap of 1,700 tokens" in why(memory)
    memory.learn()
    assert "buoys" in sent() and "nightly" in sent()


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ANTHROPIC_API_KEY", "stray", "billed to an API key"),
        ("ANTHROPIC_AUTH_TOKEN", "stray", "billed to an API key"),
        ("ANTHROPIC_BASE_URL", "https://gateway.example.com/v1", "sends to gateway.example.com"),
        ("WHO", "other@example.com", "another account"),
        ("HELP", "--tools", "has no --safe-mode"),
    ],
)
def test_a_call_that_would_go_elsewhere_is_skipped(
    memory, project, cli, claude, sent, monkeypatch, variable, value, cause
):
    cli("setup", "--learn")
    told(memory, "one", SAID)
    with monkeypatch.context() as changed:
        changed.setenv(variable, value)
        background(project)
    assert (sent(), memory.status().learning.tokens_today) == ("", 0)
    assert cause in why(memory)


def test_an_api_key_is_billed_only_by_choice(memory, home, cli, claude, sent, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray")
    told(memory, "one", SAID)
    assert cli("setup", "--learn", "--json").json["learning"] is None
    assert "api_key = true" in cli("learn", expect=1).stderr
    assert sent() == ""
    settings(home, api_key=True)
    assert RULE in cli("learn").stdout


def test_another_hosts_sessions_are_sent_only_when_asked(memory, project, cli, claude, sent):
    payload = {"session_id": "g", "cwd": str(project)}
    run_hook({**payload, "hook_event_name": "BeforeAgent", "prompt": SAID}, "gemini")
    run_hook({**payload, "hook_event_name": "SessionEnd"}, "gemini")
    assert "--agent claude-code" in cli("learn").stderr and sent() == ""
    assert RULE in cli("learn", "--agent", "claude-code").stdout


def test_the_background_rests_after_a_quota_error(memory, project, home, tmp_path, cli, claude, sent):
    settings(home, command=f"echo call >> {tmp_path / 'requests.log'}; echo 'quota exceeded' >&2; exit 1")
    cli("setup", "--learn")
    told(memory, "one", SAID)
    for _ in range(2):
        background(project)
    assert sent() == "call\n" and "quota exceeded" in why(memory)
