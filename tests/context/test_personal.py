import subprocess
import sys
from xml.etree import ElementTree

import pytest
from shell import snapshot, write

from memlore.context.budget import CONTEXT_BYTES, Line, Section, fit
from memlore.context.personal import personal_sections, procedures_for
from memlore.personal.personal_memory import PersonalMemory
from memlore.personal.search import personal_entries


@pytest.fixture
def personal(home, warnings, monkeypatch):
    monkeypatch.setenv("MEMLORE_MODELS", str(home / "no-models"))
    return PersonalMemory(on_warning=warnings.append)


@pytest.fixture
def preferences(home):
    return home / ".memorax-code/personal-memory/user-profile/preferences.md"


@pytest.fixture
def topics(home):
    return home / ".memorax-code/personal-memory/procedure-memory"


def context(warnings):
    """The start context of a project that would fill it alone."""
    project = Section("project", [Line(str(n), "", "A fact about the project.") for n in range(900)], 0.6)
    return fit(Section("memory", (), 1), [], [*personal_sections(warnings.append), project], CONTEXT_BYTES).xml


def long_topic(topics, name, use_when):
    steps = "".join(f"{n}. Step {n} of {name}, told at some length so that it takes room.\n" for n in range(1, 40))
    write(topics / f"{name}.md", f"# {name.replace('-', ' ')}\n\nUse when: {use_when}\n\n## Procedure\n\n{steps}")


def test_without_personal_memory_there_is_nothing(home, warnings):
    assert personal_sections(warnings.append) == procedures_for("release", warnings.append) == []
    assert (snapshot(home), warnings) == ({}, [])


def test_what_fits_is_given_whole_and_not_again(personal, warnings):
    personal.add_preference("Use <b> & be brief.", applies_when="Answering.")
    personal.save_procedure("Tag each release.", exceptions=["Hotfixes."])
    root = ElementTree.fromstring(context(warnings))
    assert "Use <b> & be brief. (Applies when: Answering)" in root.find("profile").text
    assert "1. Tag each release.\n  Exceptions:\n  - Hotfixes." in root.find("procedures").text
    assert "Current instructions come first" in root.find("profile").get("about")
    assert procedures_for("Cut a release", warnings.append) == []


@pytest.mark.parametrize("count", [3, 25, 90])
def test_no_topic_starves(personal, topics, warnings, count):
    for number in range(count):
        long_topic(topics, f"topic-{number}-x", "处理一类很少见但是步骤很多的工作时，" * 3)
    for number in range(30):
        personal.add_preference(f"Preference {number}, which is told at some length as well.")
    xml = context(warnings)
    assert all(f"- topic-{number}-x" in xml for number in range(count))
    assert "Preference 29" in xml
    assert len(xml.encode()) <= CONTEXT_BYTES


@pytest.mark.parametrize(
    ("prompt", "called"),
    [
        ("Please release 2.1", ["shipping"]),
        ("帮我发版", ["shipping"]),
        ("Rotate the TLS certificates", ["certificates"]),
        ("给新同事开通账号", ["onboarding"]),
        ("Which version of Python is this?", []),
        ("Rotate the image", []),
        ("这个账号登录不了", []),
    ],
)
def test_a_prompt_calls_for_a_listed_procedure(personal, topics, warnings, prompt, called):
    long_topic(topics, "shipping", "publishing a version of a library.")
    long_topic(topics, "certificates", "rotating TLS certificates.")
    long_topic(topics, "onboarding", "给新同事开通账号时。")
    # A long profile leaves the start too little room for any of them in full.
    for number in range(30):
        personal.add_preference(f"Preference {number}, which is told at some length as well.")
    lines = procedures_for(prompt, warnings.append)
    assert [line.text.partition(".")[0] for line in lines] == called
    assert all("Step 39" in line.text for line in lines)


def test_bad_files_are_named_and_secrets_stay_in_theirs(preferences, topics, warnings):
    write(preferences, "no front matter")
    write(topics / "broken.md", b"\xff\x00\xfe\x01\x80")
    write(topics / "deploying.md", "Deploy with the token ghp_" + "a1B2" * 9)
    xml = context(warnings)
    assert "Deploy with the token [REDACTED]" in xml
    assert ["preferences.md" in warnings[0], "broken.md" in warnings[1]] == [True, True]
    assert [entry.text for _, entry in personal_entries(warnings.append)] == ["Deploy with the token [REDACTED]"]


def test_entries_point_at_their_lines(personal, warnings):
    personal.add_preference("Be brief.")
    personal.save_procedure("Tag each release.", exceptions=["Hotfixes."])
    found = [
        (entry.kind, path.read_text().split("\n")[entry.line - 1][:13])
        for path, entry in personal_entries(warnings.append)
    ]
    assert found == [("fact", "## Preference"), ("rule", "1. Tag each r"), ("rule", "- Hotfixes.")]


def test_the_hook_path_loads_nothing_heavy_and_no_reader_while_nothing_is_stored():
    script = (
        "import sys; before = set(sys.modules)\n"
        "from memlore.context.personal import personal_sections, procedures_for\n"
        "from memlore.personal.judge.verdict import advice\n"
        "advice('From now on, lint first.'); personal_sections(print); procedures_for('Commit it.', print)\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"memlore"}
    assert not loaded & {"dataclasses", "subprocess", "sqlite3"}
    assert not loaded & {"memlore.personal.procedure_files", "memlore.layouts.memorax_preferences"}
