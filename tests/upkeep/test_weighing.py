"""Replacing with the real change model."""

import os
from pathlib import Path

import pytest
from shell import texts, write

from memlore.files.store import find_store
from memlore.index.places import space_of
from memlore.semantic.cache import ensure_model
from memlore.semantic.changes.model import ChangeModel
from memlore.semantic.models import cache_folder
from memlore.semantic.space import CHANGE_MODEL
from memlore.text.claims import relation

OLD, NEW = "The gauge is calibrated by hand", "A script calibrates the gauge automatically"


@pytest.fixture
def space(memory, project, monkeypatch):
    monkeypatch.delenv("MEMLORE_CHANGE_MODEL")
    return space_of(find_store(project))


@pytest.fixture
def model(space):
    ensure_model(space._replace(model=CHANGE_MODEL))


@pytest.fixture
def offline(space, tmp_path, monkeypatch):
    """A cache that has only the embedding model, and no way to get another."""
    ensure_model(space)
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / cache_folder(space).name).symlink_to(cache_folder(space))
    return {"MEMLORE_MODELS": str(tmp_path / "models"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}


def test_changes_in_other_words_replace_where_the_rules_see_nothing(model, memory):
    for old, new in [
        (OLD, NEW),
        ("Comments are moderated before publication", "Comments are published immediately without moderation"),
        ("评论需要先审核才能发布", "评论无需审核即可发布"),
    ]:
        assert relation(old, new) != "replaces"
        before = memory.remember(old)
        assert memory.remember(new).replaced == [before.id]


def test_look_alikes_stay_where_the_rules_would_replace(model, memory):
    old, new = "Refresh tokens can be reused", "Refresh tokens can be revoked"
    assert relation(old, new) == "replaces"
    before = memory.remember(old)
    result = memory.remember(new)
    assert (result.replaced, result.similar) == ([], [before.id])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The library is licensed under GPL-3.0", "The library is now licensed under Apache-2.0"),
        ("The frontend is bundled with webpack", "The frontend is now built with Vite"),
        ("The mobile team owns the push gateway", "The platform team now owns the push gateway"),
    ],
)
def test_an_announced_change_that_the_rules_see_needs_little_from_the_model(model, memory, old, new):
    before = memory.remember(old)
    assert memory.remember(new).replaced == [before.id]


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        ("The queue uses RabbitMQ", "The queue uses SQS now", True),
        ("The app uses Redux", "The app uses Zustand", True),
        ("We use pnpm not npm", "We use yarn now", True),
        ("The API uses Flask", "The API now uses Redis", False),
        ("The API uses Postgres", "The API now also uses SQLite", False),
        ("The API uses Postgres", "The tests now use SQLite", False),
        ("We use Redis 7", "Upgraded the Redis client to 5.0", False),
        ("We use Node 20", "Bumped the Node types to 22", False),
        ("The Postgres driver is 8.11", "Upgraded Postgres to 16", False),
        ("我们用 Redis 7", "Redis 客户端升级到 5.0 了", False),
        ("The Redis client is 4.2", "Upgraded the Redis client to 5.0", True),
        ("The API port is 8080", "The API port is now 8080", False),
        ("We use Node 20", "Bumped Node to 22, then reverted it", False),
    ],
)
def test_what_is_known_of_tools_outweighs_the_model(model, memory, old, new, replaces):
    memory.remember(old)
    assert bool(memory.remember(new).replaced) == replaces


def test_compact_asks_the_model_too(model, memory, project):
    write(project / ".memory/project.md", f"# Project\n\n- [2026-01-05] {OLD}\n")
    note = memory.remember(NEW, to="scratch")
    memory.compact(keep=[note.id])
    assert texts(memory.list(role="project") + memory.list(role="user")) == [NEW]


def test_the_model_runs_before_the_store_is_locked(model, memory, project, monkeypatch):
    scores, asked = ChangeModel.scores, []

    def while_another_writes(*arguments):
        with find_store(project).lock(timeout=0):
            asked.append(arguments[2])
        return scores(*arguments)

    monkeypatch.setattr(ChangeModel, "scores", while_another_writes)
    memory.remember(OLD)
    assert memory.remember(NEW).status == "replaced"
    assert asked == [NEW]


def test_the_rules_decide_on_a_pair_that_is_too_long_for_the_model(model, memory):
    memory.remember("The API port is 8080")
    assert memory.remember("The API port is 9090, because " + "a b c d " * 40).status == "replaced"


def test_a_setting_switches_it_off(model, memory):
    write(Path(os.environ["MEMLORE_HOME"], "config.toml"), "change_model = false\n")
    memory.remember(OLD)
    assert memory.remember(NEW).status == "added"


def test_broken_settings_stop_no_save(space, memory, warnings):
    write(Path(os.environ["MEMLORE_HOME"], "config.toml"), 'change_model = "no"\n')
    assert memory.remember(OLD).status == "added"
    assert "change_model must be true or false" in warnings[0]


def test_when_it_cannot_be_fetched_the_rules_replace_and_the_user_is_told(offline, cli):
    assert cli("remember", "The API port is 8080", env=offline).stderr == ""
    done = cli("remember", "The API port is 9090", env=offline)
    assert "REPLACED" in done.stdout and "Only rules decide" in done.stderr and CHANGE_MODEL in done.stderr
    assert "The change model is not here" in cli("doctor", env=offline).stdout


@pytest.mark.parametrize("origin", ["agent", "user"])
def test_no_download_starts_for_an_agent_or_for_a_user_without_any_model(offline, memory, monkeypatch, origin):
    models = Path(offline["MEMLORE_MODELS"])
    if origin == "user":
        next(models.iterdir()).unlink()
    monkeypatch.setenv("MEMLORE_MODELS", str(models))
    before = list(models.iterdir())
    memory.remember("The API port is 8080", origin=origin)
    assert memory.remember("The API port is 9090", origin=origin).status == "replaced"
    assert list(models.iterdir()) == before
