"""Editing an entry in place, and ticking a plan off."""

import pytest
from shell import files_holding, write

from memlore.errors import InputError, NotFoundError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [2020-01-02] Old <!-- memlore origin=agent -->", "- [2020-01-02] New <!-- memlore origin=agent -->"),
        ("* [x] 2 March 2020: Old\r\n  and more", "* [x] 2 March 2020: New"),
        ("10. Old", "10. New"),
        ("Old paragraph\r\nof two lines.", "New"),
    ],
)
def test_only_the_text_changes(memory, project, before, after):
    around = "# Project\r\n\r\n## API\r\n\r\n{}\r\n\r\n- Another\r\n"
    path = write(project / ".memory/project.md", around.format(before))
    edited = memory.edit(memory.list()[0].id, "New")
    assert path.read_bytes().decode() == around.format(after)
    assert memory.show(edited.id).text == "New"


def test_a_record_keeps_its_number_date_and_other_fields(memory):
    fields = {"Date": "2020-01-02", "Context": "The provider\nthrottles us", "Consequences": "Old data"}
    saved = memory.remember("Cache in SQLite", to="decisions", fields=fields)
    entry = memory.show(memory.edit(saved.id, "Cache in DuckDB\nfor each harbour").id)
    assert entry.heading == "[ADR-001] Cache in DuckDB"
    assert entry.fields == {**fields, "Status": "Accepted", "Decision": "Cache in DuckDB\nfor each harbour"}
    whole = entry.text.replace("Accepted", "Superseded").replace("throttles us", "is slow")
    assert memory.edit(entry.id, whole).text == whole


def test_text_stays_one_entry_and_is_redacted(memory, project):
    text = "Ends with -->\n## Heading\n- item <script>"
    identity = memory.edit(memory.remember("Something old", to="project").id, text).id
    assert [item.text for item in memory.list()] == [text]
    assert memory.edit(identity, "Connect to postgres://app:hunter2secret@db/app").redacted
    assert files_holding("hunter2secret", project) == []


def test_an_entry_that_changed_on_disk_is_refused(memory, project):
    saved = memory.remember("The API listens on port 9090", to="project")
    path = write(project / saved.path, (project / saved.path).read_text().replace("9090", "7070"))
    with pytest.raises(NotFoundError, match="changed on disk"):
        memory.edit(saved.id, "The API listens on port 1234")
    assert "7070" in path.read_text()


def test_no_text_and_no_hidden_part_is_lost(memory, project):
    write(project / ".memory/project.md", "- Plain\n- Ask <private>Ana</private> first\n")
    plain, hiding = memory.list()
    for identity, text in ((plain.id, " "), (hiding.id, "Ask first")):
        with pytest.raises(InputError, match=r"(?i)nothing was changed"):
            memory.edit(identity, text)


@pytest.mark.parametrize("role", ["project", "user", "decisions"])
def test_an_edited_fact_keeps_its_history(memory, project, home, role):
    old = memory.remember("The API port is 8080", to=role)
    new = memory.remember("The API port is 9090", replaces=old.id)
    edited = memory.edit(new.id, "The API's port is 9090")
    assert [version.text for version in memory.show(edited.id).history] == [
        "The API port is 8080",
        "The API's port is 9090",
    ]
    assert [copy.place for copy in memory.forget(edited.id).unreached] == ['"The API port is 8080"']
    assert files_holding("port is 9090", project, home) == []


@pytest.mark.parametrize("marks", ["- [ ] ", "• ", "12) ", "*\xa0"])
def test_a_plan_is_ticked_whatever_its_bullet(memory, project, marks):
    path = write(project / ".memory/plans.md", f"{marks}Ship the importer - soon\n")
    assert memory.state(done="importer").plans == []
    assert path.read_text() == f"{marks.removesuffix('[ ] ')}[x] Ship the importer - soon\n"
