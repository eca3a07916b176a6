"""Recall that comes by itself."""

from xml.etree import ElementTree

import pytest
from scripted_session import FAILURE, Session
from shell import files_holding, texts, write

from memlore.hosts.registry import INSTRUCTION_FILES

QUESTION = "Add retries to the billing webhook handler"


def items(context):
    return [line for line in context.split("\n") if line.startswith("- ")]


def test_the_start_gives_memory_by_tier(memory, project):
    for role in ("learnings", "plans", "project", "rules", "decisions"):
        memory.remember(f"Of {role}", to=role)
    root = ElementTree.fromstring(Session(project).start())
    assert [child.tag for child in root] == ["about", "rules", "project", "plans", "newest-learnings"]
    assert len(memory.status().injections[0]["ids"]) == 4


def test_a_prompt_gets_at_most_three_items_and_none_twice(memory, project):
    for lesson in ("must be idempotent", "are signed with a rotating key", "arrive out of order", "time out in 5 s"):
        memory.remember(f"Billing webhooks {lesson}", to="decisions")
    memory.remember("The chart uses a log scale", to="decisions")
    session = Session(project)
    given = [items(session.prompt(QUESTION)) for _ in range(3)]
    assert [len(lines) for lines in given] == [3, 1, 0]
    assert len({*given[0], *given[1]}) == 4 and "chart" not in str(given)


@pytest.mark.parametrize("prompt", ["continue", "thanks!", "继续", "Paint the login page green", "fix the tests"])
def test_other_prompts_get_nothing(memory, project, prompt):
    memory.remember("Thanks to retries, billing jobs continue when tests fail", to="decisions")
    assert Session(project).prompt(prompt) == ""


def test_what_the_start_gave_does_not_come_again(memory, project):
    memory.remember("Billing webhooks must be idempotent", to="project")
    session = Session(project)
    assert "idempotent" in session.start()
    assert session.prompt(QUESTION) == ""


def test_a_prompt_gets_an_earlier_conclusion_unless_its_text_was_deleted(memory, project):
    earlier = Session(project, "earlier")
    earlier.prompt("ok")
    earlier.stop("The billing webhook handler retries three times, with jitter.")
    assert "retries three times" in Session(project, "second").prompt(QUESTION)
    for path in memory.data_dir.glob("[cd]*/**/*.md"):
        path.write_text("")
    assert Session(project, "third").prompt(QUESTION) == ""


def test_remember_that_is_saved_and_the_agent_is_told(memory, project):
    context = Session(project).prompt("remember that we use pnpm not npm")
    assert "saved this to user.md" in ElementTree.fromstring(context).find("saved").text
    assert texts(memory.list(role="user")) == ["we use pnpm not npm"]


def test_a_failed_command_gets_the_fix_that_worked_before(memory, project):
    assert Session(project).mend_a_failure() == ""
    session = Session(project, "two")
    assert session.run("pytest -q", "KeyError: 'harbour'", fails=True) == ""
    assert "pip install -e ./tides" in session.run("pytest tests/ | tail", f"E   {FAILURE}\n1 error in 0.2s")


def test_a_failed_command_gets_a_written_error_pattern(memory, project):
    memory.remember("EADDRINUSE address already in use", to="errors", field={"Solution": "Stop the old dev server"})
    failure = "Error: listen EADDRINUSE: address already in use :::3000"
    assert "Stop the old dev server" in Session(project).run("npm start", failure, fails=True)


def test_the_first_edit_of_a_file_and_use_of_a_tool_get_their_gotchas(memory, project):
    memory.remember("api/config.py is generated, so edits to it are lost", to="gotchas")
    memory.remember("Pass the lock timeout", to="tools", category="terraform")
    session = Session(project)
    before = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "src/api/config.py")}}
    assert session.edit("web/config.py") == ""
    assert "is generated" in session.hook("PreToolUse", **before)
    assert session.edit("src/api/config.py") == ""
    assert "lock timeout" in session.run("cd infra && terraform apply")
    assert session.run("terraform plan") == ""


def test_personal_memory_comes_in_any_folder_and_is_not_logged(memory, project, home, cli, tmp_path):
    cli("profile", "add", "--type", "communication", "--description", "Answer like a walrus", "--applies-when", "")
    cli("procedure", "save", "Sign the tag before releasing", "--topic", "walrus-releases")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    for session in (Session(project), Session(elsewhere, "two")):
        for context in (session.start(), session.compact()):
            assert "Answer like a walrus" in context and "Sign the tag" in context
        assert "<standing-rule>" in session.prompt("不要在 commit 里加 Claude 署名")
    assert files_holding("walrus", home / "memlore", project) == []


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("remember that the TTL is 5 minutes. Now refactor cache.py to use it.", "the TTL is 5 minutes."),
        ("remember that the TTL is 5 minutes. Why is the page slow?", "the TTL is 5 minutes."),
        ("记住：缓存是五分钟。然后修一下登录。", "缓存是五分钟。"),
        (
            "remember that we use pnpm. Check the lock file on every upgrade.",
            "we use pnpm. Check the lock file on every upgrade.",
        ),
    ],
)
def test_the_task_after_a_fact_is_not_saved(memory, project, prompt, fact):
    Session(project).prompt(prompt)
    assert texts(memory.list()) == [fact]


def test_an_aside_does_not_replace_the_task(memory, project):
    session = Session(project)
    for prompt in (
        "Find out why checkout hangs",
        "remember that the TTL is 5 minutes",
        "From now on never add co-author lines to commits",
    ):
        session.prompt(prompt)
        session.stop("Noted.")
    assert memory.state().task == "Find out why checkout hangs"


def test_gotchas_are_given_where_their_marks_cannot_be_written(memory, project):
    memory.remember("calc.py is generated, so edit its template", to="gotchas")
    write(memory.data_dir / "state", "")
    assert "edit its template" in Session(project).edit("calc.py")


def test_only_what_a_host_loads_by_itself_is_kept_from_a_prompt(memory, project):
    for name in (*INSTRUCTION_FILES, "SOUL.md"):
        write(project / name, f"- Walrus tusks are measured weekly, says {name}\n")
    given = items(Session(project).prompt("How are walrus tusks measured?"))
    assert [line.partition(" (")[0] for line in given] == ["- Walrus tusks are measured weekly, says SOUL.md"]
