import shutil

import pytest
from scripted_session import Session
from shell import files_holding, git, run_memlore, texts, write

from memlore import MemloreError, Memory
from memlore.lessons.background import Consent, read_consent, write_consent
from memlore.store.lessons import read_lessons
from memlore.store.project import find_store, is_trusted


def found(folder, query):
    with Memory.open(folder) as memory:
        return texts(memory.search(query, mode="keyword"))


def use(folder, word):
    """Run `init`, and leave a conversation, a finding, a lesson, a private fact and a backup. Returns the warnings."""
    warnings = []
    with Memory.init(folder, on_warning=warnings.append) as memory:
        memory.add_conversation(word, [{"role": "user", "text": f"the {word} deploy failed"}])
        memory.remember(f"I like the {word}", to="user")
        write(memory.data_dir / "lessons.md", f"- Feed the {word} first\n")
        write(
            memory.data_dir / "findings/2026-03.md",
            f"# Findings\n\n## {word}\n\n- **Date**: 2026-03-02\n- **What**: {word} bites\n",
        )
        memory.backup()
    return warnings


@pytest.fixture
def first(tmp_path):
    """A clone of `origin` that has memory, and consent to learning."""
    git(tmp_path, "init", "origin")
    Memory.init(tmp_path / "origin").close()
    git(tmp_path / "origin", "add", "-A")
    git(tmp_path / "origin", "commit", "-m", "start")
    git(tmp_path, "clone", "origin", "work/app")
    use(folder := tmp_path / "work/app", "heron")
    write_consent(find_store(folder), Consent(True))
    return folder


def as_released(data_dir, *names):
    for name in ("checkout", *names):
        (data_dir / name).unlink()


@pytest.mark.parametrize(("path", "consents"), [("work/app", True), ("elsewhere/renamed", False)])
def test_memory_follows_a_new_clone(first, tmp_path, path, consents):
    assert found(first, "heron")
    shutil.rmtree(first)
    git(tmp_path, "clone", "origin", path)
    assert not found(tmp_path / path, "heron")
    with Memory.init(tmp_path / path) as memory:
        assert len(memory.backups()) == 1 and "I like the heron" in memory.context()
        memory.forget(text="deploy failed")
        assert files_holding("deploy failed", memory.data_dir.parent) == []
    assert "Feed the heron first" in found(tmp_path / path, "heron")
    assert bool(read_consent(find_store(tmp_path / path))) == consents
    assert git(tmp_path / path, "status", "--porcelain") == ""


def test_a_second_clone_takes_nothing_from_the_first(first, tmp_path):
    git(tmp_path, "clone", "origin", "second/app")
    assert use(tmp_path / "second/app", "egret") == []
    assert not found(tmp_path / "second/app", "heron") and not found(first, "egret")
    with pytest.raises(MemloreError, match="in use"):
        Memory.init(tmp_path / "second/app", take_over=find_store(first).data_dir)
    with pytest.raises(MemloreError, match="no data folder"):
        Memory.init(tmp_path / "second/app", take_over=first)


@pytest.mark.parametrize("forged", [False, True])
def test_a_fork_at_the_same_path_gets_nothing_until_the_user_says_so(first, tmp_path, forged):
    old, (key,) = find_store(first).data_dir, (path for path in first.glob(".git/memlore/key-*") if not path.suffix)
    shutil.rmtree(first)
    git(tmp_path, "clone", "origin", "fork")
    git(tmp_path, "clone", "fork", first)
    if forged:
        git(first, "remote", "set-url", "origin", tmp_path / "origin")
        write(key, old.name)
    command = f"memlore init --take-over {old}"
    assert command in " ".join(use(first, "egret"))
    assert not found(first, "heron")
    with Memory.open(first) as memory:
        assert any(command in check.remedy for check in memory.doctor())
        assert str(old) in str(memory.forget(text="heron", dry_run=True))

    run_memlore(*command.split()[1:], cwd=first)
    for word in ("heron", "egret"):
        assert {f"the {word} deploy failed", f"I like the {word}", f"{word} bites"} <= set(found(first, word))
    store = find_store(first)
    assert [lesson.text for lesson in read_lessons(store)] == ["Feed the egret first", "Feed the heron first"]
    assert len(list(store.data_dir.glob("backups/*.zip"))) == 2
    assert not old.exists() and read_consent(store) is None


@pytest.mark.parametrize("keeps_index", [True, False])
def test_what_either_checkout_has_forgotten_stays_so_after_a_take_over(first, tmp_path, keeps_index):
    def say(memory, session, text):
        memory.add_conversation(session, [{"role": "user", "text": text}, {"role": "user", "text": "fine by me"}])

    git(tmp_path, "clone", "origin", "second")
    with Memory.init(first) as old, Memory.init(tmp_path / "second") as new:
        for memory in (old, new):
            say(memory, "a", "the walrus contract ends in May")
            say(memory, "b", "the badger is leaving us")
            say(memory, "c", "ask the marmot")
            say(memory, "d", "lemur")
            facts = [memory.remember(text, to="user").id for text in ("I was treated for gecko bites", "Likes okapis")]
            memory.backup()
            assert memory.search("badger", mode="keyword")
        old.forget(text="walrus")
        new.forget(text="badger")
        new.forget(session="c")
        new.forget([*facts, *(item.id for item in new.list(role="conversations") if item.text == "lemur")])
        new.remember("The badger is back", to="user")
    shutil.rmtree(first)
    if not keeps_index:
        shutil.rmtree(new.data_dir / "index")
    with Memory.init(tmp_path / "second", take_over=old.data_dir) as memory:
        for word in ("walrus", "leaving us", "marmot", "lemur", "gecko", "okapi"):
            assert files_holding(word, memory.data_dir.parent) == files_holding(word, memory.root) == [], word
        assert sorted(texts(memory.list(role="user"))) == ["I like the heron", "The badger is back"]
        assert "the heron deploy failed" in found(memory.root, "deploy")


def test_a_released_folder_is_named_to_a_new_clone(first, tmp_path):
    as_released(old := find_store(first).data_dir)
    shutil.rmtree(first)
    git(tmp_path, "clone", "origin", "renamed")
    assert str(old) in " ".join(use(tmp_path / "renamed", "egret"))


def test_an_unrelated_project_is_told_of_no_folder(first, tmp_path):
    shutil.rmtree(first)
    git(tmp_path, "init", "shop")
    assert use(tmp_path / "shop", "egret") == []


def test_outside_git_memory_follows_a_move_but_not_a_copy_or_the_path(project, tmp_path):
    use(project, "heron")
    moved = shutil.move(project, tmp_path / "moved")
    assert "I like the heron" in Session(moved).start()
    assert "the heron deploy failed" in found(moved, "deploy")
    copy = shutil.copytree(moved, tmp_path / "copy")
    assert not is_trusted(find_store(copy))
    for other in (project, copy):
        Memory.init(other).close()
        assert not found(other, "deploy")
    assert found(moved, "deploy")


def test_a_committed_token_proves_nothing(project, tmp_path):
    use(project, "heron")
    git(project, "init")
    git(project, "add", "--force", ".memory/.trust")
    git(project, "commit", "-m", "start")
    git(tmp_path, "clone", project, "fork")
    shutil.rmtree(project)
    git(tmp_path, "clone", "fork", project)
    assert not is_trusted(find_store(project)) and not found(project, "deploy")


def test_a_released_folder_of_a_moved_project_outside_git_is_named(project, tmp_path):
    use(project, "heron")
    as_released(old := find_store(project).data_dir, "owner")
    moved = shutil.move(project, tmp_path / "moved")
    assert str(old) in run_memlore("init", cwd=moved).stderr
    Memory.init(moved, take_over=old).close()
    assert found(moved, "deploy")
