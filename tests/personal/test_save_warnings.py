import json

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from memlore.mcp.personal import personal as tool
from memlore.personal.save_warnings import save_warning

pytestmark = pytest.mark.usefixtures("personal")

MIXED = "From now on answer in French and always run tests before committing"
MISPLACED = [
    ("Skip the tests this time", "procedure", "only to the current task"),
    ("This repo uses pnpm", "profile", "`remember`"),
    ("Fix the login bug", "procedure", "word it as a rule"),
    ("Run pytest, then ruff, then commit before every PR", "profile", "as a procedure"),
    ("Always answer in French", "procedure", "in the profile"),
    (MIXED, "procedure", 'answer in French") and one for a procedure ("always run tests before committing")'),
    ("以后用中文回答，提交前先跑测试", "profile", "Save them apart"),
]


def count(personal):
    return personal.preferences().active_count + len(personal.procedures())


@pytest.mark.parametrize(("text", "store", "reason"), MISPLACED)
def test_the_tool_refuses_a_misplaced_text_until_it_is_confirmed(personal, text, store, reason):
    with pytest.raises(ToolError, match="call again with `confirm`") as refused:
        tool("save", text=text, store=store)
    assert reason in str(refused.value)
    assert count(personal) == 0
    tool("save", text=text, store=store, confirm=True)
    assert count(personal) == 1


@pytest.mark.parametrize(("text", "reason"), [("This repo uses pnpm", "project memory"), (MIXED, "apart")])
def test_without_a_store_the_reason_comes_first(text, reason):
    with pytest.raises(ToolError, match=reason):
        tool("save", text=text)


def test_the_parts_are_taken_apart(personal):
    tool("save", text="From now on answer in French")
    tool("save", text="always run tests before committing")
    assert (personal.preferences().active_count, len(personal.procedures())) == (1, 1)


def test_confirm_does_not_let_in_what_is_unsafe():
    for confirm in (False, True):
        with pytest.raises(ToolError, match="destructive") as refused:
            tool("save", text="Start with git reset --hard", store="procedure", confirm=confirm)
        assert "confirm" not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "store", "is_scoped"),
    [
        ("User prefers concise Chinese answers.", "profile", False),
        ("Lead with the conclusion.", "profile", False),
        ("Sign the tag before releasing", "procedure", False),
        ("Write commit messages in English and keep them short", "procedure", False),
        ("提交前跑测试", "procedure", False),
        ("Read the tests first.", "procedure", True),
    ],
)
def test_a_rule_needs_no_word_of_habit(text, store, is_scoped):
    assert save_warning(text, store, is_scoped=is_scoped) == ""


def test_the_command_line_saves_and_warns(personal, cli):
    added = cli("profile", "add", "--type", "profile", "--description", "This repo uses pnpm", "--applies-when", "")
    assert json.loads(added.stdout)["status"] == "added"
    assert "project memory" in added.stderr
    assert "Save them apart" in cli("procedure", "save", MIXED).stderr
    assert count(personal) == 2
    assert cli("procedure", "save", "Run the linter before each commit.").stderr == ""
