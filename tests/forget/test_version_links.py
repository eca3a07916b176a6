"""`forget` keeps what is left of a fact's history in one piece."""

import zipfile

import pytest
from clock import Clock
from shell import files_holding, texts


def ports(memory, identity):
    return [int(version.text[-4:]) for version in memory.show(identity).history]


@pytest.mark.parametrize("days", [0, 1])
@pytest.mark.parametrize(
    ("saved", "left"),
    [
        ((8080, 9090, 7000), [8080, 7000]),
        ((8080, 9090, 7000, 9090, 6000), [8080, 7000, 6000]),
        ((5000, 8080, 9090, 7000, 6000), [5000, 8080, 7000, 6000]),
    ],
)
def test_the_version_before_a_forgotten_one_is_linked_to_the_one_after(memory, monkeypatch, days, saved, left):
    clock = Clock(monkeypatch)
    for port in saved:
        clock.move(days=days)
        current = memory.remember(f"The API port is {port}").id
    assert memory.forget(text="port is 9090").unreached == []
    assert ports(memory, current) == left
    assert [copy.place for copy in memory.forget(current).unreached] == [f'"The API port is {left[-2]}"']
    assert len(memory.list(role="archive")) == len(left) - 1


@pytest.mark.parametrize("roles", [("project", "core", "core", "project"), ("decisions",) * 4])
def test_the_link_spans_several_versions_and_files_and_is_in_backups_too(memory, project, roles):
    ids = []
    for role, text in zip(roles, ("Use 8080", "Use Heron 9090", "Use Heron 9191", "Use 7000"), strict=True):
        ids.append(memory.remember(text, to=role, replaces=ids[-1:]).id)
    backup = memory.backup().backup.path
    preview = memory.forget(text="Heron", dry_run=True)
    assert memory.forget(text="Heron").removed == preview.removed
    with zipfile.ZipFile(backup) as archive:
        assert not any(ids[1].encode() in archive.read(name) for name in archive.namelist())
    assert files_holding(ids[1], project) == []
    memory.restore()
    assert ports(memory, ids[-1]) == [8080, 7000]


def test_a_fact_whose_heading_is_forgotten_keeps_its_history(memory):
    for port in (8080, 9090):
        memory.remember(f"The API port is {port}", to="project", category="Heron")
    assert memory.forget(text="Heron").unreached == []
    assert ports(memory, memory.list(role="project")[0].id) == [8080, 9090]


def test_with_no_later_version_left_the_result_names_the_last_one(memory):
    for port in (8080, 9090, 7000, 9090):
        memory.remember(f"The API port is {port}")
    assert [copy.place for copy in memory.forget(text="port is 9090").unreached] == ['"The API port is 7000"']
    assert sorted(texts(memory.list(role="archive"))) == ["The API port is 7000", "The API port is 8080"]
