import re

import pytest
from shell import files_holding, git, snapshot, texts, write

from memlore import Memory
from memlore.errors import InputError, StorageError
from memlore.layouts.registry import LAYOUTS, layout_named

ROLES = tuple(layout_named("default").PLACES)
GIVEN = (
    "core",
    "user",
    "project",
    "pointers",
    "rules",
    "plans",
    "scratch",
    "learnings",
    "patterns",
    "gotchas",
    "errors",
)


def layout_of(project, chosen=None):
    with Memory.init(project, layout=chosen) as memory:
        return memory.status().layout


@pytest.fixture(params=list(LAYOUTS))
def memory(request, project):
    git(project, "init")
    with Memory.init(project, layout=request.param) as opened:
        yield opened


def test_every_role_is_saved_once_read_back_and_given_once(memory):
    for role in ROLES:
        saved = memory.remember(f"The marker of {role} is set", to=role, origin="agent")
        assert (saved.status, saved.role) == ("added", role)
    for role in ROLES:
        again = memory.remember(f"The marker of {role} is set", to=role)
        assert (again.status, memory.show(again.id).origin) == ("duplicate", "agent")
    assert sorted(re.findall(r"marker of (\w+)", memory.context())) == sorted(GIVEN)
    status = memory.status()
    assert status.roles == dict.fromkeys(ROLES, 1)
    assert [block.entries for block in status.blocks.values()] == [1, 1, 1, 1]


def test_what_is_private_stays_out_of_git(memory, project):
    for role in (*ROLES, None):
        assert memory.remember(f"The walrus of {role} is asleep", to=role, private=True).status == "added"
    git(project, "add", "-A")
    tracked = {project / name for name in git(project, "ls-files").split("\n")}
    assert tracked.isdisjoint(files_holding("walrus", project))
    assert [item.scope for item in memory.list() if "walrus" in item.text] == ["private"] * (len(ROLES) + 1)


def test_compact_and_plans_work(memory):
    memory.remember("The billing module talks to Stripe through a queue", to="scratch")
    assert memory.compact().migrated == 1
    assert texts(memory.list(role="project")) == ["The billing module talks to Stripe through a queue"]
    memory.state(plan=["Ship the importer", "Write the manual"])
    assert texts(memory.state(done="importer").plans) == ["Write the manual"]


def test_a_category_that_is_named_like_a_section_stays_in_its_role(memory):
    for category in ("Gotchas", "Core", "Preferences", "Project", "Pointers"):
        assert memory.remember(f"{category} are in the wiki", to="project", category=category).role == "project"
    for role in ("gotchas", "core", "rules", "pointers"):
        assert memory.remember(f"The marker of {role} is set", to=role).role == role
    assert len(memory.list(role="project")) == 5


def test_a_second_init_changes_nothing(memory, project):
    before = snapshot(project)
    assert layout_of(project) == memory.status().layout
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("files", "layout"),
    [
        ([".reme/MEMORY.md"], "reme"),
        ([".reme/memory/2026-03-06.md"], "reme"),
        ([".claude/context/memory/decisions.md", "MEMORY.md"], "agent-studio"),
        (["MEMORY.md", "memory/2026-03-06.md"], "workspace"),
        (["MEMORY.md", "SESSION-STATE.md"], "workspace"),
        (["MEMORY.md", "memory/allocator.md"], "default"),
        (["memory/2026-03-06.md", ".claude/memory/MEMORY.md"], "default"),
        ([".reme/MEMORY.md", ".memory/project.md"], "default"),
        ([".reme/MEMORY.md", ".claude/context/memory/issues.md"], "default"),
    ],
)
def test_init_takes_a_layout_only_when_the_files_plainly_show_it(files, layout, project):
    paths = [write(project / name, "# Notes\r\n\r\n- Kept by hand") for name in files]
    assert layout_of(project) == layout
    assert {path.read_bytes() for path in paths} == {b"# Notes\r\n\r\n- Kept by hand"}


def test_a_layout_that_was_chosen_stays(project):
    write(project / ".reme/MEMORY.md", "- Kept by hand\n")
    assert layout_of(project, "default") == layout_of(project) == "default"


def test_a_store_changes_its_layout_only_while_no_entry_would_lose_its_role(project):
    config = write(project / ".memory/config.toml", "[limits]\ncore = 7\n")
    assert layout_of(project, "workspace") == "workspace"
    assert layout_of(project, "reme") == "reme"
    assert config.read_text() == 'layout = "reme"\n[limits]\ncore = 7\n'
    with Memory.open(project) as memory:
        memory.remember("The API listens on port 9090")
    before = snapshot(project)
    with pytest.raises(InputError, match=r"entries in \.reme/MEMORY\.md.*set layout = \"default\""):
        layout_of(project, "default")
    assert snapshot(project) == before


def test_files_of_the_layout_before_are_searched_and_stay_private(project):
    write(project / ".memory/user.md", "- I prefer walrus operators\n")
    with Memory.init(project, layout="reme") as memory:
        assert [hit.scope for hit in memory.search("walrus", mode="keyword")] == ["private"]


@pytest.mark.parametrize(("layout", "link"), [("reme", ".reme"), ("agent-studio", ".claude"), ("workspace", "memory")])
def test_a_link_out_of_the_project_is_not_written_through(layout, link, project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project / link).symlink_to(tmp_path / "outside")
    with pytest.raises(StorageError, match="outside the project"), Memory.init(project, layout=layout) as memory:
        memory.remember("The queue drops large messages", to="gotchas")
    assert list((tmp_path / "outside").iterdir()) == []
