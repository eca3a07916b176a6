"""A command reaches the agent as it was typed, and no text can end or forge an element."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_session import Session

from memlore.capture.own_text import without_own_text
from memlore.context.budget import Line, Section, fit, root_of

COMMANDS = [
    'go build ./... && go test ./x -run "TestA|TestB"',
    "export MODE='a  b'; pytest -k 'not (slow or net)' < cases.txt > \"out file.log\"",
    '(cd api && npm test -- --grep "</div>" "src/**/*.ts") || make check',
    "make test REV=`git tag | head -1` NAME=it\\'s",
    "pytest " + " ".join(f"tests/unit/test_module_{number}.py" for number in range(9)),
]


def test_f45_the_state_and_the_hand_over_have_commands_as_they_can_be_run(memory, project):
    session = Session(project)
    session.prompt("Make the forecast tests pass again")
    for command in COMMANDS:
        session.run(f"{command} 2>&1 | tail -5", "4 passed in 0.12s")
    context = session.compact()
    listed = ElementTree.fromstring(context).find("working-state").text.partition("## Commands that worked")[2]
    assert [command for command in COMMANDS if command not in context or command not in listed] == []
    session.stop()
    session.end()
    left_off = ElementTree.fromstring(Session(project, "next").start()).find("where-we-left-off").text
    assert COMMANDS[-2] in left_off
    assert COMMANDS[-1] in left_off


def test_f45_so_have_the_runbook_a_fix_and_a_fact(memory, project):
    check, install = 'pytest -k "a|b" < cases.txt', "pip install 'tides>=2'"
    for name in ("one", "two"):
        session = Session(project, name)
        session.prompt(f"Make the forecast tests of part {name} pass again")
        reminder = session.run(check, "ModuleNotFoundError: No module named 'tides'", fails=True)
        session.run(install, "Successfully installed tides-2.0")
        session.run(check, "4 passed in 0.12s")
        session.stop()
    assert f"from `{check}`" in reminder
    assert f"Ran `{install}`" in reminder
    memory.remember(f"Check with `{COMMANDS[0]}`", to="project")
    context = Session(project, "three").start()
    assert f"`{check}` worked in 2 sessions" in context
    assert f"Check with `{COMMANDS[0]}`" in context


PIECES = ["]]>", "]", ">", "<", "&", "<![CDATA[", "</memory>", "&lt;/memory&gt;", "</core>", "<memory project=", "x"]


@pytest.mark.parametrize("as_gemini", [False, True])
@given(st.lists(st.sampled_from([*PIECES, "<system-reminder>", "</hook_context>"]), min_size=1).map("".join))
def test_text_is_kept_whole_and_ends_no_element(as_gemini, text):
    xml = fit(root_of("app"), [], [Section("core", [Line("", "", text)], 1.0)], 9000).xml
    assert [(each.tag, each.text) for each in ElementTree.fromstring(xml)] == [("core", f"\n- {text}\n")]
    assert re.findall(r"</(?:memory|core|hook_context)>|<system-reminder>", xml) == ["</core>", "</memory>"]
    shown = xml.replace("<", "&lt;").replace(">", "&gt;") if as_gemini else xml
    assert without_own_text(f"before {shown} after") == "before  after"
