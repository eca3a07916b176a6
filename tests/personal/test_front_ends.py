import asyncio
import json

import pytest
from mcp import Client
from mcp.server.mcpserver import MCPServer
from shell import files_holding, write

from memlore.mcp.personal import personal as personal_tool

pytestmark = pytest.mark.usefixtures("personal")


def test_profile_commands_print_the_shared_json(cli, tmp_path):
    where = ("--home", tmp_path / "chosen")
    added = json.loads(
        cli("profile", "add", "--type=profile", "--desc", "叫我小舟", "--applies-when", "", *where).stdout
    )
    assert list(added)[:7] == ["ok", "op", "status", "id", "active_count", "total_count", "preferences_path"]
    assert added["preferences_path"] == str(tmp_path / "chosen/personal-memory/user-profile/preferences.md")
    assert '"description": "叫我小舟",\n      "applies_when": "-",' in cli("profile", "list", *where).stdout
    assert '"updated"' in cli("profile", "update", "--id", added["id"], "--description", "Quillon", *where).stdout
    assert '"deleted"' in cli("profile", "delete", "--id", added["id"], *where).stdout
    assert files_holding("quillon", tmp_path) == []


def test_profile_commands_fail_with_the_shared_exit_codes(cli, preferences):
    assert "Preference id not found: pref_x" in cli("profile", "delete", "--id", "pref_x", expect=1).stderr
    cli("profile", "add", "--type", "habit", "--description", "x", "--applies-when", "y", expect=2)
    cli("profile", "update", "--id", "pref_x", "--description", "--home", expect=2)
    write(preferences, "oops")
    assert "line 1" in json.loads(cli("profile", "list", expect=1).stderr)["error"]


def test_procedure_commands_need_no_project(cli):
    assert "ask to forget" in cli("procedure", "save", "-", "--step", "Sign it.", stdin="Tag each release.").stdout
    assert cli("procedure", "list").stdout.startswith("releasing: Use when: ")
    cli("procedure", "delete", "releasing", "--step", "1")
    assert cli("procedure", "show", "releasing", "--json").json["steps"] == ["Sign it."]


def test_judge_prints_verdict_store_and_reason(cli):
    judged = cli("judge", "以后回答先给结论", "--json").json
    assert (list(judged), judged["verdict"], judged["store"]) == (["verdict", "store", "reason"], "save", "profile")


def test_an_agent_does_it_all_through_one_tool(personal):
    server = MCPServer("test")
    server.add_tool(personal_tool)

    async def session():
        async with Client(server) as client:

            async def call(action, **arguments):
                return await client.call_tool("personal", {"action": action, **arguments})

            id = (await call("save", text="Always answer in French.")).structured_content["id"]
            await call("save", id=id, text="Answer in Dutch.")
            assert "Answer in Dutch." in (await call("list")).content[0].text
            await call("save", store="procedure", text="Tag each release.", unless="Hotfixes.")
            await call("save", id="releasing", text="Sign each release.", step=1)
            await call("delete", id="releasing", text="Hotfixes.")
            assert "1. Sign each release." in (await call("show", id="releasing")).content[0].text
            refused = await call("save", store="procedure", text="Start with git reset --hard")
            assert refused.is_error
            assert "destructive" in refused.content[0].text
            assert (await call("judge", text="这个仓库用 pnpm")).structured_content["verdict"] == "skip"
            await call("delete", id=id)

    asyncio.run(session())
    assert (personal.preferences().active_count, personal.procedure("releasing").exceptions) == (0, [])
