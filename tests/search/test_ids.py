"""An entry is named by its id, or by the place that results print."""

import pytest
from shell import texts, write

from memlore import result_text
from memlore.errors import InputError, NotFoundError
from memlore.personal.personal_memory import PersonalMemory


def test_the_place_of_every_hit_leads_to_its_entry(memory, project):
    memory.remember("Tides are shown in metres", to="project")
    memory.remember("Tides go to SQLite", to="decisions", private=True)
    memory.remember("Tides 潮汐 matter", to="people", category="安 Lee")
    memory.add_conversation("one", [{"role": "user", "text": "Tides again.\n" * 200}])
    write(project / "CLAUDE.md", "# Notes\n\nTides are seeded.\n")
    PersonalMemory().add_preference("Explain tides briefly")
    hits = [*memory.search("tides", 20, mode="keyword"), *memory.list(role="conversations")]
    assert len({hit.path for hit in hits}) == 6
    for hit in hits:
        assert memory.show(result_text.place(memory, hit)).id == hit.id.partition(".")[0]


def test_a_place_may_be_written_as_show_prints_it_or_with_its_brackets(memory):
    saved = memory.remember("Tides are shown in metres", to="project")
    for place in (f".memory/project.md:{saved.line}", f"[project.md:L{saved.line}]"):
        assert memory.show(place).id == saved.id
    memory.edit(f"project.md:L{saved.line}", "Tides are shown in feet")
    assert texts(memory.list()) == ["Tides are shown in feet"]


def test_a_name_that_means_no_entry_or_two_is_refused(memory, project):
    saved = memory.remember("Tides are shown in metres", to="project")
    for name in ("project.md:L1", "missing.md:L5", f"{saved.id[:4]}.md", "project.md:L" + "9" * 30):
        with pytest.raises(NotFoundError):
            memory.forget(name)
    for folder, text in ((project, "Buoys are red"), (project / ".memory", "Ferries are white")):
        write(folder / "MEMORY.md", f"- {text}\n")
    with pytest.raises(InputError, match="several entries"):
        memory.forget("MEMORY.md:L1")
    for verb in (memory.show, memory.forget, memory.promote):
        with pytest.raises(InputError, match="must be text"):
            verb(7)
