"""The server as a host sees it: through the SDK's client, over stdio."""

import asyncio
import os

from mcp import Client, StdioServerParameters
from scripted_model import RULE, SAID, lesson, lessons, told
from shell import MEMLORE, write


def talk(project, script, **env):
    async def session():
        server = StdioServerParameters(
            command=MEMLORE[0], args=[*MEMLORE[1:], "mcp"], cwd=project, env=os.environ | env
        )
        async with Client(server) as client:
            return await script(client)

    return asyncio.run(session())


async def found(client, query):
    result = await client.call_tool("search", {"query": query, "mode": "keyword"})
    return [hit["text"] for hit in result.structured_content["hits"]]


def test_the_tools_are_annotated_so_that_hosts_run_them_unasked(project):
    tools = {tool.name: tool for tool in talk(project, lambda client: client.list_tools()).tools}
    assert {name: tool.annotations.read_only_hint for name, tool in tools.items()} == {
        "search": True,
        "show": True,
        "remember": False,
        "compact": False,
        "capture": False,
        "state": False,
        "learn": False,
        "personal": False,
        "forget": False,
    }
    assert all(tool.description for tool in tools.values())
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["forget"]
    assert all(tool.annotations.open_world_hint is False for tool in tools.values())


def test_an_agent_remembers_finds_reads_and_compacts(memory, project):
    async def script(client):
        saved = await client.call_tool("remember", {"text": "Customer records live in PostgreSQL", "to": "scratch"})
        assert saved.content[0].text == "ADDED to scratch: Customer records live in PostgreSQL"
        result = await client.call_tool("search", {"query": "which database?"})
        assert saved.structured_content["id"] in result.content[0].text
        shown = await client.call_tool("show", {"id": saved.structured_content["id"]})
        assert shown.structured_content["origin"] == "agent"
        plan = await client.call_tool("compact", {"dry_run": True})
        done = await client.call_tool("compact", {"keep": [plan.structured_content["notes"][0]["line"]]})
        assert "MIGRATED: 1 facts" in done.content[0].text

    talk(project, script)
    assert [item.origin for item in memory.list(role="project")] == ["agent"]


def test_an_agent_is_asked_to_settle_a_similar_fact_and_does_so_in_one_call(memory, project):
    old = memory.remember("CI runs on Ubuntu").id

    async def script(client):
        saved = await client.call_tool("remember", {"text": "CI runs on macOS"})
        assert saved.structured_content["similar"] == [old]
        assert f"{old}: “CI runs on Ubuntu”" in saved.structured_content["settle"]
        settled = await client.call_tool("remember", {"text": "CI runs on macOS", "replaces": old})
        assert settled.structured_content["replaced"] == [old]

    talk(project, script)
    assert [item.text for item in memory.list(role="project")] == ["CI runs on macOS"]


def test_an_agent_answers_a_request_for_lessons(memory, project):
    told(memory, "one", SAID)

    async def script(client):
        assert f"USER: {SAID}" in (await client.call_tool("learn", {})).content[0].text
        refused = await client.call_tool("learn", {"answer": "{not JSON}"})
        assert refused.is_error and "not JSON" in refused.content[0].text
        assert RULE in (await client.call_tool("learn", {"answer": {"lessons": [lesson()]}})).content[0].text
        assert (await client.call_tool("learn", {"answer": ""})).content[0].text.startswith("No session waits")

    talk(project, script)
    assert lessons(memory) == [RULE]


def test_f8_an_open_server_sees_what_others_add_and_remove(memory, project, cli):
    async def script(client):
        assert await found(client, "walrus") == []
        cli("remember", "The walrus service owns billing", "--to", "project")
        assert await found(client, "walrus") == ["The walrus service owns billing"]
        assert "billing" in (await client.call_tool("search", {"query": "who sends invoices?"})).content[0].text
        write(project / ".memory/project.md", "# Project\n")
        assert await found(client, "walrus") == []
        assert "billing" not in (await client.call_tool("search", {"query": "who sends invoices?"})).content[0].text

    talk(project, script)


def test_f12_chinese_and_emoji_come_back_unchanged(memory, project):
    async def script(client):
        await client.call_tool("remember", {"text": "我们用pnpm管理依赖 🎉"})
        return await found(client, "依赖")

    assert talk(project, script, LC_ALL="C", PYTHONIOENCODING="cp1252") == ["我们用pnpm管理依赖 🎉"]


def test_an_error_names_its_cause_and_the_server_goes_on(project, cli):
    async def script(client):
        missing = await client.call_tool("search", {"query": "x"})
        assert missing.is_error
        assert "memlore init" in missing.content[0].text
        cli("init")
        assert "empty" in (await client.call_tool("remember", {"text": ""})).content[0].text
        assert not (await client.call_tool("remember", {"text": "It works"})).is_error

    talk(project, script)


def test_a_misspelt_argument_is_an_error_and_an_empty_one_is_left_out(memory, project):
    async def script(client):
        refused = await client.call_tool("remember", {"text": "Use SQLite", "field": {"Reason": "It is local"}})
        assert refused.is_error
        assert "no argument 'field'. It takes text, to, category, fields" in refused.content[0].text
        for tool in (await client.list_tools()).tools:
            assert "no argument 'dryrun'" in (await client.call_tool(tool.name, {"dryrun": True})).content[0].text
        assert memory.list() == []
        saved = await client.call_tool("remember", {"text": "Buoys are red", "to": "", "replaces": ""})
        asked = {"query": "buoys", "mode": "keyword", "kind": "", "since": "", "wait_for_previous": True}
        assert f"id: {saved.structured_content['id']}" in (await client.call_tool("search", asked)).content[0].text
        place = f"project.md:L{saved.structured_content['line']}"
        assert "Nothing was removed" in (await client.call_tool("forget", {"ids": place})).content[0].text

    talk(project, script)
    assert len(memory.list()) == 1


def test_a_number_serves_as_text_and_another_wrong_type_is_named_plainly(memory, project):
    async def script(client):
        saved = await client.call_tool("remember", {"text": "Use SQLite", "to": "decisions", "fields": {"Votes": 3}})
        assert "Votes: 3" in memory.show(saved.structured_content["id"]).text
        refused = await client.call_tool("search", {"query": "SQLite", "kind": ["decision"]})
        assert refused.content[0].text.endswith("kind: Input should be a valid string. Nothing was done.")

    talk(project, script)


def test_show_gives_a_long_message_a_part_at_a_time(memory, project):
    memory.add_conversation("chat", [{"role": "user", "text": "".join(f"Buoy {n} is red.\n" for n in range(3000))}])
    identity = memory.list(kind="message")[0].id
    shown = talk(project, lambda client: client.call_tool("show", {"id": identity}))
    assert len(shown.model_dump_json()) < 11_000
    assert f"To read on, show {identity}." in shown.structured_content["text"]


def test_state_goes_to_the_session_that_codex_names_in_its_call(memory, project):
    memory.state("other", task="Migrate the production database")
    meta = {"x-codex-turn-metadata": {"session_id": "own"}}
    talk(project, lambda client: client.call_tool("state", {"fact": "Safe to drop the table"}, meta=meta))
    assert (memory.state("own").facts, memory.state("other").facts) == (["Safe to drop the table"], [])
