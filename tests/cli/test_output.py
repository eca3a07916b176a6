"""What commands print can be read in a terminal, adds up, and can be pasted."""

import re
import shlex
import sys

import pytest
from scripted_model import SAID, answer, lesson, told
from shell import run_memlore, texts

from memlore import result_text
from memlore.cli.app import app
from memlore.errors import InputError
from memlore.results import Indexed

OLD, NEW = "The nightly job exports invoices and receipts", "The nightly job exports invoices, `receipts` and $refunds"


@pytest.fixture
def printed(project, capsys, monkeypatch):
    """Run a command in this process, with standard output as a terminal of 60 columns or as a pipe."""
    monkeypatch.chdir(project)
    monkeypatch.setenv("COLUMNS", "60")

    def run(*arguments, terminal=False):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        app.main(list(arguments), standalone_mode=False)
        return capsys.readouterr().out

    return run


def hints(text):
    return [shlex.split(command) for command in re.findall(r"memlore (remember .*)", text)]


def test_a_hit_is_wrapped_in_a_terminal_and_one_line_in_a_pipe(memory, printed):
    told(memory, "one", SAID)
    answer(memory, lesson("Never push to main, whatever the hurry may be; open a pull request.", always=True))
    search = ("search", "hurry", "--mode", "keyword")
    assert re.fullmatch(
        r"1\. \[lessons.md:L5\] Never push to main, whatever the hurry\n"
        r"   may be; open a pull request. \(score: ....\)\n"
        r"   The user said: “never push to main, always open a pull\n      request”\n   id: .*\n",
        printed(*search, terminal=True).partition("\n")[2],
    )
    assert f"open a pull request. | The user said: “{SAID}” (score: " in printed(*search).split("\n")[1]
    assert printed(*search, "--json", terminal=True) == printed(*search, "--json")
    for command in (("list", "--role", "lessons"), ("review",)):
        wrapped = printed(*command, terminal=True)
        assert wrapped.split() == printed(*command).split()
        assert max(map(len, wrapped.split("\n"))) <= 60


def test_a_wrapped_hit_cannot_drive_the_terminal_and_keeps_a_path_whole(memory, printed):
    path = "deploy/" + "blue-green/" * 8 + "run.sh"
    memory.remember(f"Buoys \x1b[2J are deployed by {path}")
    shown = printed("search", "buoys", "--mode", "keyword", terminal=True)
    assert path in shown and "\\x1b[2J" in shown and "\x1b" not in shown


def test_an_empty_queue_is_named_only_in_a_terminal(memory, printed):
    assert printed("learn", "--prompt") == ""
    assert printed("learn", "--prompt", terminal=True) == "No session waits to be learned from.\n"


@pytest.mark.parametrize("role", ["project", "decisions", "rules", "scratch"])
def test_the_hint_for_a_similar_fact_replaces_it_without_the_text(memory, printed, role):
    memory.remember(OLD, to=role)
    replacing, _ = hints(printed("remember", NEW, "--to", role))
    done = printed(*replacing)
    assert f"KEPT in {role}: {NEW}\nREPLACED: {OLD}\n" in done
    assert "invoices and receipts" not in memory.context()
    assert OLD in memory.show(replacing[2]).history[0].text
    printed(*hints(done)[0])
    assert len(memory.list(role=role)) == 2


def test_the_hint_that_all_hold_works_from_another_folder(memory, project, tmp_path):
    memory.remember(OLD)
    _, keeping = hints(run_memlore("remember", NEW, "--project", project, cwd=tmp_path).stdout)
    assert "may clash" in memory.context()
    assert run_memlore(*keeping, cwd=tmp_path).stdout == f"KEPT in project: {NEW}\n"
    assert "may clash" not in memory.context()
    assert texts(memory.list()) == [OLD, NEW]


def test_the_hint_says_when_a_private_fact_would_go_into_git(memory, printed):
    memory.remember(OLD, to="project")
    said = printed("remember", NEW, "--to", "user")
    assert "If it no longer holds (the new fact then goes into git): memlore" in said
    printed(*hints(said)[0])
    assert [(item.text, item.scope) for item in memory.list()] == [(NEW, "project")]


def test_a_saved_fact_cannot_replace_itself_or_come_with_a_text(memory, cli):
    identity = memory.remember(OLD).id
    with pytest.raises(InputError, match="cannot replace itself"):
        memory.settle(identity, identity[:6])
    assert "--replaces" in cli("remember", "--saved", identity, expect=2).stderr
    assert "--saved" in cli("remember", NEW, "--saved", identity, "--replaces", "none", expect=2).stderr
    assert texts(memory.list()) == [OLD]


def test_the_preview_of_forget_has_whole_words_and_no_internal_file(memory):
    session = "3f83174b-0ec7-4466-8bc9-b6b52eb8bbfb"
    long = "The harbourmaster telephoned yesterday afternoon about the Blue Heron.\n" + "The tide is out.\n" * 40
    told(memory, session, "Call the Blue Heron", reply=long)
    memory.remember("I sail on the Blue Heron", to="user")
    memory.maintain()
    preview = memory.forget(text="Blue Heron", dry_run=True)
    shown = result_text.forgotten(preview)
    assert "[session 3f83174b] only the lines with it: …yesterday afternoon about the Blue Heron." in shown
    places = {re.sub(r"\d{4}-[\dW][\dT-]+", "DAY", removal.place) for removal in preview.removed}
    assert places >= {"user.md:L5", "working state of session 3f83174b", "user.md in the snapshot of DAY"}
    assert {place for place in places if "/" in place} == {"backups/backup-DAY.zip"}
    assert session not in shown
    assert any(session in removal.path for removal in preview.removed)


def test_status_and_doctor_give_counts_that_agree(memory):
    told(memory, "one", SAID)
    memory.remember("The API port is 8080")
    memory.remember("The API port is 9090")
    vectors = memory.index().vectors
    status, doctor = result_text.status(memory.status()), result_text.checks(memory.doctor())
    total, roles = re.search(r"Entries: (\d+) \((.*)\)", status).groups()
    assert sum(map(int, re.findall(r"\d+", roles))) == int(total)
    assert re.search(rf"Index: {total} entries in \d+ files, {vectors} vectors", status)
    assert f"The index has {vectors} vectors." in doctor and "entries" not in doctor
    assert "1 session waits to be learned from" in status and "1 session waits to be learned from" in doctor


@pytest.mark.parametrize(
    ("vectors", "missing", "is_explained"), [(5, 0, False), (3, 2, False), (0, None, False), (3, 0, True)]
)
def test_a_number_of_vectors_that_is_not_that_of_the_entries_is_explained(vectors, missing, is_explained):
    assert ("has several vectors" in result_text.indexed(Indexed(1, 5, vectors, missing, []))) == is_explained


@pytest.mark.parametrize("command", ["show", "forget", "remember"])
def test_help_names_every_form_of_an_id(printed, command):
    assert "its place such as project.md:L42, or its stamp" in " ".join(printed(command, "--help").split())
