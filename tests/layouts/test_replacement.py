"""Replacing, `--as-of`, history, undo and `forget`, in the files of each other tool."""

import json
import re

import pytest
from clock import Clock
from shell import files_holding, git, texts, write

from memlore import Memory
from memlore.layouts import agent_studio
from memlore.layouts.registry import layout_named
from memlore.text import dates

OLD, NEW = "The walrus port is 8080", "The walrus port is 9090"
STUDIO = ".claude/context/memory"
ROLES = [role for role in layout_named("default").PLACES if role != "scratch"]


@pytest.fixture(params=["reme", "agent-studio", "workspace"])
def memory(request, project):
    git(project, "init")
    with Memory.init(project, layout=request.param) as opened:
        yield opened


def found(memory, query):
    return [hit.id for hit in memory.search(query, mode="keyword", limit=50)]


def test_a_new_value_replaces_the_old_which_is_found_only_as_of_its_time(memory, project, monkeypatch):
    clock = Clock(monkeypatch)
    then, old = clock.today(), memory.remember(OLD)
    clock.move(days=10)
    new = memory.remember(NEW)
    assert (new.replaced, new.path) == ([old.id], old.path)
    assert "8080" not in (project / old.path).read_text() + memory.context()
    assert texts(memory.search("walrus port", mode="keyword")) == [NEW]
    assert texts(memory.search("walrus port", mode="keyword", as_of=then)) == [OLD]
    versions = [(version.text, version.date, version.until) for version in memory.show(new.id).history]
    assert versions == [(OLD, then, clock.today()), (NEW, clock.today(), None)]


@pytest.mark.parametrize("private", [False, True])
def test_every_role_is_replaced_with_a_history_and_comes_back_as_it_was(memory, project, monkeypatch, private):
    def save(role, value, **options):
        return memory.remember(f"The walrus of {role} has {value}", category="Zoo", private=private, **options)

    clock = Clock(monkeypatch)
    monkeypatch.setattr(agent_studio, "datetime", dates.datetime)
    then, olds = clock.today(), {role: save(role, "tusks", to=role, field=["Reason=why"]) for role in ROLES}
    before = {role: memory.show(old.id) for role, old in olds.items()}
    clock.move(days=10)
    news = {role: save(role, "whiskers", replaces=old.id) for role, old in olds.items()}
    assert {role: new.role for role, new in news.items()} == dict(zip(ROLES, ROLES, strict=True))
    assert sorted(found(memory, "walrus")) == sorted(new.id for new in news.values())
    past = texts(memory.search("walrus", mode="keyword", limit=50, as_of=then))
    assert len(past) == len(ROLES) and all("tusks" in text for text in past)
    assert "tusks" not in memory.context()
    git(project, "add", "-A")
    tracked = {project / name for name in git(project, "ls-files").split("\n")}
    assert tracked.isdisjoint(files_holding("tusks", project)) == private

    for role, old in olds.items():
        assert [version.current for version in memory.show(news[role].id).history] == [False, True]
        back = memory.show(memory.bring_back(old.id).id)
        for name in ("id", "text", "path", "headings", "date", "kind", "scope"):
            assert getattr(back, name) == getattr(before[role], name)
    assert len(found(memory, "walrus")) == 2 * len(ROLES)
    assert memory.list(role="archive") == []


def test_a_fact_and_the_one_that_it_replaced_are_forgotten_from_every_copy(memory, project, home):
    kept = memory.remember("The harbour feed lags by an hour", to="gotchas")
    ids = []
    for role in ("project", "rules", "decisions", "learnings", "gotchas"):
        old = memory.remember(f"The walrus of {role} has tusks", to=role)
        ids.append(memory.remember(f"The walrus of {role} has whiskers", replaces=old.id).id)
    memory.maintain()
    advice = " ".join(copy.advice for copy in memory.forget(ids).unreached)
    assert files_holding("whiskers", project, home) == []
    result = memory.forget(re.findall(r"`memlore forget (\w+)`", advice))
    assert all((project / removal.path).exists() for removal in result.removed)
    assert files_holding("walrus", project, home) == []
    memory.restore()
    assert files_holding("walrus", project, home) == []
    assert [item.id for item in memory.list() if item.role != "pointers"] == [kept.id]


def test_a_private_fact_is_no_rule_and_news_of_it_stays_private(memory):
    old = memory.remember(OLD, private=True)
    new = memory.remember(NEW)
    assert new.replaced == [old.id]
    assert [(item.text, item.kind, item.scope) for item in memory.list(role="user")] == [(NEW, "fact", "private")]
    assert memory.list(role="rules") == []


def test_a_preference_of_remes_replaces_the_rule_before_it(project):
    with Memory.init(project, layout="reme") as memory:
        old, new = memory.remember("We use npm"), memory.remember("We use pnpm instead of npm")
        assert (new.role, new.replaced) == ("rules", [old.id])
        assert "We use npm" not in memory.context()
        assert memory.remember("I prefer tabs over spaces", private=True).role == "rules"


@pytest.mark.parametrize(
    "record",
    [
        {"id": "g-7", "text": "The feed --> lags", "fix": 'Ask <Ana> "first"', "seen": [1, {"in": "潮位 `x`"}]},
        {"name": "Lagging feed", "description": "Ask Ana first", "weight": 1.5},
    ],
)
def test_a_record_in_json_keeps_its_unknown_keys_in_the_archive(project, home, record):
    path = write(project / STUDIO / "gotchas.json", json.dumps([record]))
    with Memory.init(project) as memory:
        old = memory.list()[0].id
        memory.remember("The feed is on time", replaces=old)
        assert "Ana" not in path.read_text()
        assert memory.bring_back(old).id == old
        restored = json.loads(path.read_text())[1]
        assert list(restored.items())[:-1] == list(record.items())

        memory.remember("The feed is early", replaces=old)
        memory.forget(text="Ask <Ana>" if "fix" in record else "Ask Ana")
        assert files_holding("Ana", project / STUDIO) == []


def test_a_record_of_agent_studio_goes_and_comes_with_its_rule(project):
    with Memory.init(project, layout="agent-studio") as memory:
        first, second, _ = (memory.remember(f"The {part} chart is clipped", to="issues") for part in "abc")
        memory.forget(first.id)
        memory.remember("Every chart is clipped", replaces=second.id)
        memory.bring_back(second.id)
    outline = [line[:13] for line in (project / first.path).read_text().split("\n") if line[:2] in ("##", "--")]
    assert outline == ["## [ISSUE-004", "---", "## [ISSUE-003", "---", "## [ISSUE-002", "---"]
