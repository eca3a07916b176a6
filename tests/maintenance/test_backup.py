"""`backup` and `restore`."""

import json
import shutil
import stat
import zipfile
from datetime import date
from pathlib import Path

import pytest
from clock import Clock
from shell import files_holding, git, snapshot, texts, write

from memlore import Memory
from memlore.errors import InputError, NotFoundError, StorageError

MANIFEST = json.dumps({"format": 1, "layout": "default", "checkout": "main"})
DAY = "# 2020-03-06 Session Summary\n\n## Session 1 - Tide tables\n\n### Output\n- Cached them\n"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, *pairs, manifest=MANIFEST):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in [("manifest.json", manifest), ("project/.memory/core.md", "# Planted\n"), *pairs]:
            archive.writestr(name, data)
    return path


@pytest.fixture
def block(memory, project):
    memory.remember("The API listens on port 9090", to="project")
    return project / ".memory/project.md"


def test_a_backup_holds_the_stores_own_text_and_nothing_else(memory, project, block):
    write(project / "CLAUDE.md", "# Not the store's\n")
    memory.add_conversation("chat", [{"role": "user", "text": "Where are the tide tables?"}])
    memory.offload("output " * 500)
    memory.list()
    names = set(members(memory.backup().backup.path))
    assert len([name for name in names if name.startswith("data/conversations/")]) == 1
    assert {name for name in names if not name.startswith("data/conversations/")} == {
        "manifest.json",
        *(f"project/.memory/{name}" for name in ("config.toml", "core.md", "project.md", "MEMORY.md")),
        *(f"private/.memory/{name}" for name in ("user.md", "scratch.md")),
    }


def test_restore_brings_back_a_store_that_was_deleted(memory, project, block):
    git(project, "init")
    memory = Memory.init(project)
    memory.remember("Ana reviews the migrations", to="people", category="Ana")
    memory.remember("Looking at the cache", to="scratch")
    memory.compact()
    memory.add_conversation("chat", [{"role": "user", "text": "Where are the tide tables?"}])
    before, untracked = texts(memory.list()), git(project, "status", "--porcelain", "-uall")
    memory.backup()
    for folder in (project / ".memory", project / "history", memory.data_dir / "conversations"):
        shutil.rmtree(folder)
    with Memory.init(project) as again:
        again.restore()
        assert texts(again.list()) == before
        assert texts(again.list(role="conversations")) == ["Where are the tide tables?"]
    assert git(project, "status", "--porcelain", "-uall") == untracked
    memory.close()


def test_what_restore_overwrites_is_kept_and_can_be_restored(memory, block):
    memory.backup()
    saved = block.read_bytes()
    block.write_bytes(b"\xff\xfe\0broken")
    result = memory.restore()
    assert (result.overwritten, block.read_bytes()) == ([".memory/project.md"], saved)
    assert memory.restore().overwritten == []
    memory.restore(Path(result.kept).name)
    assert block.read_bytes() == b"\xff\xfe\0broken"


def test_restore_deletes_nothing_and_cuts_no_conversation_short(memory, block):
    memory.add_conversation("chat", [{"role": "user", "text": "First question"}])
    memory.backup()
    memory.add_conversation("chat", [{"role": "user", "text": "Second question"}])
    memory.remember("We chose SQLite", to="decisions")
    assert memory.restore().overwritten == []
    assert len(memory.list(role="conversations")) == 2
    assert len(memory.list(role="decisions")) == 1


def test_a_backup_is_named_by_its_day_in_any_spelling(memory, block, monkeypatch):
    clock = Clock(monkeypatch)
    day, wanted = clock.today(), memory.backup().backup.path
    clock.move(days=1)
    memory.backup()
    for name in (day, day.replace("-", "/"), "yesterday", "1d"):
        assert memory.restore(name, dry_run=True).backup == wanted
    for name, said in (("2w", "no backup from 20"), (f"backup-{day}T999999.zip", "no backup 'backup-")):
        with pytest.raises(NotFoundError, match=said):
            memory.restore(name)


def test_a_dry_run_changes_nothing(memory, project, block):
    memory.backup()
    block.write_text("# Gone\n")
    before = snapshot(project, memory.data_dir)
    assert memory.restore(dry_run=True).overwritten == [".memory/project.md"]
    assert snapshot(project, memory.data_dir) == before


def test_one_file_comes_from_the_latest_backup_that_has_it(memory, project, block):
    memory.remember("We chose SQLite", to="decisions")
    memory.remember("We chose a private thing", to="decisions", private=True)
    memory.backup()
    (project / ".memory/decisions.md").unlink()
    (project / ".memory/private/decisions.md").unlink()
    memory.backup()
    block.write_text("# Edited\n")
    assert memory.restore(file="decisions.md").created == [".memory/decisions.md"]
    assert memory.restore(file=project / ".memory/private/decisions.md").created == [".memory/private/decisions.md"]
    assert block.read_text() == "# Edited\n"
    with pytest.raises(NotFoundError, match="No backup holds nothing"):
        memory.restore(file="nothing.md")


def test_a_day_is_restored_where_it_is_now(memory):
    write(memory.data_dir / "daily/2020-03-06.md", DAY)
    memory.maintain()
    archived = write(memory.data_dir / "archive/daily/2020-03-06.md", "# Damaged\n")
    memory.restore(day=date(2020, 3, 6))
    assert archived.read_text() == DAY
    assert not (memory.data_dir / "daily/2020-03-06.md").exists()
    with pytest.raises(InputError, match="not a date"):
        memory.restore(day="../x")


def test_the_list_of_what_was_forgotten_is_never_rolled_back(memory):
    memory.pause()
    memory.backup()
    withheld = write(memory.data_dir / "withheld.jsonl", '["session", "0123456789ab"]\n')
    memory.restore()
    memory.restore(file="withheld.jsonl")
    assert withheld.read_text() == '["session", "0123456789ab"]\n'


@pytest.mark.parametrize("layout", ["reme", "agent-studio", "workspace"])
def test_every_layout_is_restored_byte_for_byte(project, layout):
    with Memory.init(project, layout=layout) as memory:
        for role in ("core", "user", "project", "rules", "decisions", "gotchas", "people"):
            memory.remember(f"Something that belongs to {role}", to=role)
        before = {path: data for path, data in snapshot(project).items() if path.suffix in (".md", ".json")}
        memory.backup()
        for path in before:
            path.unlink()
        memory.restore()
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "name",
    [
        "project/../outside.md",
        "project/.memory/../../outside.md",
        "/outside.md",
        "project//outside.md",
        "project/.memory/..\\..\\outside.md",
        "project/README.md",
        "project/.git/hooks/pre-commit",
        "project/.memory/.trust",
        "project/.memory/run.py",
        "data/trust",
        "data/backups/x.md",
        "data/daily/../../../personal-memory/x.md",
        "private/.memory/core.md",
    ],
)
def test_a_member_that_is_no_file_of_the_store_stops_the_restore(memory, tmp_path, home, name):
    path = zipped(tmp_path / "other.zip", (name, "text"))
    memory.backup()
    before = snapshot(tmp_path, home)
    with pytest.raises(StorageError, match="Nothing was changed"):
        memory.restore(path)
    assert snapshot(tmp_path, home) == before


def test_links_are_neither_unpacked_nor_followed(memory, project, tmp_path):
    link = zipfile.ZipInfo("project/.memory/tools.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(StorageError, match="is a link"):
        memory.restore(zipped(tmp_path / "link.zip", (link, "../README.md")))
    (outside := tmp_path / "outside").mkdir()
    (project / ".memory/rules").symlink_to(outside)
    (memory.data_dir / "daily").symlink_to(outside)
    for name in ("project/.memory/rules/a.md", "data/daily/2020-01-01.md"):
        with pytest.raises(StorageError, match="is a link"):
            memory.restore(zipped(tmp_path / "through.zip", (name, "text")))
    assert list(outside.iterdir()) == []


def test_an_archive_that_swells_is_refused(memory, tmp_path):
    swelling = [(f"data/daily/2020-01-0{day}.md", bytes(23_000_000)) for day in (1, 2, 3)]
    with pytest.raises(StorageError, match="far more"):
        memory.restore(zipped(tmp_path / "large.zip", *swelling))


def test_a_damaged_or_unknown_archive_changes_nothing(memory, tmp_path, block):
    path = Path(memory.backup().backup.path)
    data = bytearray(path.read_bytes())
    data[data.index(b"project/.memory/MEMORY.md") + 40] ^= 0xFF
    block.write_text("# Edited\n")
    newer = zipped(tmp_path / "newer.zip", manifest='{"format": 2}')
    for bad in (write(path, bytes(data)), write(tmp_path / "cut.zip", bytes(data[:300])), newer):
        with pytest.raises(StorageError, match="cannot be restored"):
            memory.restore(bad)
    assert block.read_text() == "# Edited\n"


def test_seven_days_and_thirteen_weeks_are_kept(memory, monkeypatch):
    clock = Clock(monkeypatch)
    for _ in range(110):
        clock.move(days=1)
        memory.backup()
    days = [date.fromisoformat(backup.time[:10]) for backup in memory.backups()]
    assert [(clock.now().date() - day).days for day in days[:7]] == list(range(7))
    assert len({day.isocalendar()[:2] for day in days}) == 13
    assert len(days) <= 19


def test_a_clock_that_jumped_costs_no_history(memory, monkeypatch):
    clock = Clock(monkeypatch)
    first = memory.backup().backup
    clock.move(days=4000)
    future = memory.backup().backup
    clock.move(days=-4000)
    latest = memory.backup().backup
    assert memory.backups() == [latest, first, future]


def test_the_commands(memory, block, cli):
    assert "no backup yet" in cli("restore", expect=1).stderr
    name = cli("backup", "--json").json["backup"]["name"]
    assert name in cli("backup", "--list").stdout
    block.unlink()
    assert "missing: .memory/project.md" in cli("restore", name[7:17], "--file", "project.md").stdout
    assert "9090" in block.read_text()


def test_what_was_forgotten_does_not_come_back_from_any_copy(memory, project, block):
    memory.remember("The wombat key opens the shed", to="project")
    memory.maintain()
    block.write_text(block.read_text() + "- Another line\n")
    memory.restore()
    memory.forget(text="wombat")
    for backup in memory.backups():
        memory.restore(backup.name)
        assert "9090" in block.read_text()
        assert files_holding("wombat", project, memory.data_dir) == []


def test_a_file_that_memlore_only_reads_is_overwritten_only_when_named(project, monkeypatch):
    soul = write(project / "SOUL.md", "- Be kind to Zanzibar\n- Be brief\n")
    with Memory.init(project, layout="workspace") as memory:
        memory.backup()
        memory.forget(text="Zanzibar")
        assert memory.restore().overwritten == []
        monkeypatch.chdir(project / ".memory")
        assert memory.restore(file="../SOUL.md").overwritten == ["SOUL.md"]
        soul.unlink()
        assert memory.restore().created == ["SOUL.md"]


def test_restored_days_are_ignored_by_git_again(project):
    git(project, "init")
    with Memory.init(project, layout="reme") as memory:
        write(project / ".reme/memory/2020-03-06.md", DAY)
        memory.backup()
        shutil.rmtree(project / ".reme")
        assert ".reme/memory/2020-03-06.md" in memory.restore().created
    assert "2020-03-06" not in git(project, "status", "--short", "--untracked-files=all")


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("file", [None, "project.md"])
def test_a_replacement_that_is_undone_leaves_the_archive(memory, private, file):
    def save(text):
        return memory.remember(text, to="project", private=private)

    for text in ("The cache timeout is 30 seconds", "The cache timeout is 60 seconds", "The API port is 8080"):
        path = save(text).path
    memory.backup()
    save("The API port is 9090")
    kept = memory.restore(file=file and path).kept
    assert texts(memory.list(role="archive")) == ["The cache timeout is 30 seconds"]
    memory.restore(kept)
    assert "The API port is 9090" in texts(memory.list())
    assert "The API port is 8080" in texts(memory.list(role="archive"))
