import pytest

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def line(kind, content, **fields):
    return {"type": kind, "sessionId": "s", "cwd": "/app", "message": {"role": kind, "content": content}, **fields}


def used(tool, arguments, shown="", details=None, failed=False):
    return (
        line("assistant", [{"type": "tool_use", "id": "c", "name": tool, "input": arguments}]),
        line(
            "user",
            [{"type": "tool_result", "tool_use_id": "c", "content": shown, "is_error": failed}],
            toolUseResult=details,
        ),
    )


@pytest.mark.parametrize(
    "entry",
    [
        line("user", "Base directory for this skill", isMeta=True),
        line("user", "Summary: we did things", isCompactSummary=True),
        line("user", "<local-command-stdout>See ya!</local-command-stdout>"),
        line("user", "<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"),
        line("user", [{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        line("user", "<task-notification>\n<status>completed</status>\n</task-notification>\nRead the output file"),
        line("assistant", [{"type": "thinking", "thinking": "Hmm"}]),
        line("assistant", "You have hit your limit", isApiErrorMessage=True),
        line("assistant", "API Error: 529 Overloaded"),
    ],
)
def test_what_nobody_said_is_no_event(entry, read):
    assert read(entry) == []


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ([{"text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "image"}, {"text": "Fix it"}], "Fix it"),
        ("<command-message>r</command-message>\n<command-name>/r</command-name><command-args>7</command-args>", "/r 7"),
        ("<command-name>/clear</command-name>", "/clear"),
        ("<bash-input>make</bash-input>", "!make"),
    ],
)
def test_a_prompt_is_what_was_typed(content, typed, read):
    assert [(event.type, event.text) for event in read(line("user", content))] == [("prompt", typed)]


def test_a_prompt_typed_while_the_agent_works(read):
    queued = {"type": "queued_command", "prompt": "and the docs", "commandMode": "prompt"}
    assert read({"type": "attachment", "sessionId": "s", "attachment": queued})[0].text == "and the docs"


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (REFUSAL + "use pnpm", ["use pnpm"]),
        (REFUSAL + "The user wants to clarify these questions.\n Ask them.", []),
        ("This command requires approval", []),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", []),
    ],
)
def test_a_call_that_never_ran_leaves_only_the_users_words(error, said, read):
    assert [event.text for event in read(*used("Bash", {"command": "npm i"}, error, failed=True))] == said


def test_a_failure_may_quote_a_refusal(read):
    (event,) = read(*used("Bash", {"command": "x"}, "Exit code 2\nThis command requires root", failed=True))
    assert (event.failed, event.exit_code, event.output) == (True, 2, "This command requires root")


def test_a_command_has_both_streams_and_may_stay_running(read):
    (event,) = read(*used("Bash", {"command": "dev"}, "", {"stdout": "a", "stderr": "b", "backgroundTaskId": "1"}))
    assert (event.output, event.background, event.exit_code) == ("a\nb", True, None)


def test_a_failed_edit_says_why(read):
    edit = {"file_path": "a.py", "edits": [{"old_string": "1", "new_string": "2"}]}
    (event,) = read(*used("MultiEdit", edit, "<tool_use_error>Not found</tool_use_error>", failed=True))
    assert (event.type, event.failed, event.files, event.output) == ("edit", True, ("/app/a.py",), "Not found")


def test_reminders_are_cut_from_a_tools_output(read):
    shown = "<system-reminder>Partial</system-reminder>\nx = 1\n\n<system-reminder>\nBeware\n</system-reminder>\n"
    (event,) = read(*used("Read", {"file_path": "/app/a.py"}, shown))
    assert (event.output, event.files) == ("x = 1", ("/app/a.py",))


def test_plans_questions_skills_and_tasks(read):
    todos = [{"content": "Fix", "status": "completed"}, {"content": "Ship", "status": "pending"}]
    events = read(
        *used("TodoWrite", {"todos": todos}),
        *used("ExitPlanMode", {"plan": "draft"}, details={"plan": "# As accepted"}),
        *used("AskUserQuestion", {"questions": [{"question": "Which?"}]}, details={"answers": {"Which?": "pnpm"}}),
        *used("Skill", {"skill": "review"}, "Launching skill", {"result": "All fine"}),
        *used("TaskCreate", {"subject": "Fix add"}, "Task #4 created successfully: Fix add"),
        *used("TaskUpdate", {"taskId": "4", "status": "completed", "metadata": {"summary": "A sign was wrong"}}),
    )
    assert [(event.type, event.name, event.text) for event in events if event.type != "tool"] == [
        ("plan", "TodoWrite", "- [x] Fix\n- [ ] Ship"),
        ("plan", "ExitPlanMode", "# As accepted"),
        ("question", "AskUserQuestion", "Which?"),
        ("skill", "review", "All fine"),
        ("task", "Fix add", "A sign was wrong"),
    ]
    assert events[2].output == "pnpm"


def test_a_subagents_last_words_are_the_report_that_its_parent_got(read):
    side = {"isSidechain": True, "agentId": "a1"}
    own = read(line("user", "Look", **side), line("assistant", "Looking", **side), line("assistant", "Found", **side))
    (told,) = read(*used("Task", {"description": "Look"}, "Found\nagentId: a1 (for resuming)", {"agentId": "a1"}))
    assert [(event.type, event.agent, event.session) for event in own] == [("reply", "a1", "s"), ("report", "a1", "s")]
    assert (told.text, told.call, told.agent, told.name) == ("Found", own[1].call, "a1", "Look")


def test_a_subagent_that_only_warms_the_cache_says_nothing(read):
    side = {"isSidechain": True, "agentId": "a1"}
    assert read(line("user", "Warmup", parentUuid=None, **side), line("assistant", "Ready!", **side)) == []
