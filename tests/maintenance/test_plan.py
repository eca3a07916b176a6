"""`plan`."""

import json

from shell import write

from memlore.maintenance.plan import HostLink
from memlore.text.excerpts import tokens_in


def holdings(plan):
    return {held.name: (tier.name, held) for tier in plan.tiers for held in tier.holdings}


def test_each_file_is_in_its_tier_with_its_cost(memory, project):
    memory.remember("The API listens on port 9090", to="project")
    memory.remember("We chose SQLite", to="decisions")
    memory.remember("Ship the importer", to="plans")
    write(project / "AGENTS.md", "word" * 100)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    memory.maintain()
    plan = memory.plan()
    held = holdings(plan)
    tiers = [held[name][0] for name in ("project", "plans", "decisions", "backups", "snapshots")]
    assert tiers == ["hot", "warm", "searched", "archive", "archive"]
    assert held["project"][1].tokens_per_turn > held["decisions"][1].tokens_per_turn == 0
    assert plan.tokens_per_turn == tokens_in(memory.context()) + 100
    assert plan.moves == []
    assert plan.search.entries == len(memory.list())
    assert all(chore.last for chore in plan.schedule[:3])


def test_it_names_what_to_move(memory, project):
    facts = "".join(f"- Harbour {n} has its own tide table, kept by the harbour master\n" for n in range(190))
    write(project / ".memory/project.md", f"- {'A long story. ' * 60}\n{facts}")
    write(project / "CLAUDE.md", "Instructions. " * 3000)
    advice = "\n".join(memory.plan().moves)
    for words in ("no room for", "191 of 200 lines", 'project.md:L1 "A long story', "CLAUDE.md costs about 10,500"):
        assert words in advice


def test_a_pause_switches_the_hooks_triggers_off(memory):
    hosts = [HostLink("codex", hooks=True, tools=True)]
    assert all(trigger.active for trigger in memory.plan(hosts).write_triggers)
    memory.pause()
    assert {trigger.remedy for trigger in memory.plan(hosts).write_triggers} == {"capture is paused", ""}


def test_triggers_and_guards_come_from_the_hosts_settings(memory, project, cli):
    def active():
        plan = cli("plan", "--json").json
        return [trigger["hosts"] for trigger in plan["write_triggers"][:2] + plan["compaction_guards"][:1]]

    assert "run `memlore install`" in cli("plan").stdout
    cli("install", "claude-code")
    assert active() == [["claude-code"]] * 3
    write(project / ".claude/settings.local.json", json.dumps({"disableAllHooks": True}))
    assert active() == [[], ["claude-code"], []]
