from pathlib import Path

import pytest

import memlore.hosts
from memlore.feature_settings import LearnSettings
from memlore.hosts.registry import HOSTS
from memlore.hosts.server_wait import WAIT
from memlore.hosts.settings import HOOKS, SERVER, SKILL, Scope

FOLDER = Path(memlore.hosts.__file__).parent


def test_every_host_folder_is_registered():
    folders = {path.parent.name for path in FOLDER.glob("*/__init__.py")}
    assert folders == {name.replace("-", "_") for name in HOSTS}


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_has_all_its_parts(name, project):
    host, folder = HOSTS[name], FOLDER / name.replace("-", "_")
    assert host.hooks().parse({}, {}) is None
    assert list(host.transcript().past_sessions([project])) == []
    assert not host.transcript().Reader(project / "empty.jsonl").finish()
    assert host.settings().name == name
    assert {part.kind for part in host.settings().parts(Scope(project))} - {WAIT} == {HOOKS, SERVER, SKILL}
    assert bool(host.memory_folders([project])) == (folder / "memory.py").exists()
    assert host.answers_headless == (folder / "headless.py").exists()
    if host.answers_headless:
        assert callable(host.headless(LearnSettings()).ask)
