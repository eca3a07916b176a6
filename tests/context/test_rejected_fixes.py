"""A fix that the user turned down is neither offered nor promoted."""

import pytest
from scripted_session import Session
from shell import files_holding

ERROR = "TypeError: unsupported operand type(s) for *: 'Decimal' and 'str'"
OLD, BAD, GOOD = (f"total = price * {rate}" for rate in ("rate", "float(rate)", "Decimal(rate)"))


def mend(session, new):
    """Returns what the model got with the failure."""
    session.prompt("Make the cart tests pass")
    context = session.run("pytest -q", ERROR, fails=True)
    session.edit("cart.py", OLD, new)
    session.run("pytest -q", "4 passed")
    session.stop()
    return context


def turn_down(session):
    session.prompt("No, never use float for money in this shop")
    session.stop("Understood.")


def offered(project):
    return Session(project, "later").run("pytest -q", ERROR, fails=True)


def promoted(memory):
    memory.maintain()
    return "".join(item.text for item in memory.list() if "pytest" in item.text)


@pytest.mark.parametrize("live", [True, False])
def test_it_comes_back_as_a_warning_with_the_users_words(memory, project, live):
    session = Session(project, hooks=live)
    mend(session, BAD)
    turn_down(session)
    memory.import_files(session.transcript)
    context = offered(project)
    assert "What fixed it" not in context
    assert f"The user turned down this fix: In cart.py, changed `{OLD}` to `{BAD}`." in context
    assert "The user said: never use float for money" in context


def test_it_is_not_offered_when_undoing_it_brings_the_error_back(memory, project):
    session = Session(project)
    mend(session, BAD)
    session.prompt("Please revert that")
    session.edit("cart.py", BAD, OLD)
    context = session.run("pytest -q", ERROR, fails=True)
    assert "turned down" in context and "What fixed it" not in context


def test_it_is_not_promoted_however_often_it_is_made(memory, project):
    first, second, third = (Session(project, name, hooks=False) for name in "abc")
    mend(first, BAD)
    mend(second, BAD)
    turn_down(second)
    mend(third, BAD)
    memory.import_files([first.transcript, second.transcript, third.transcript])
    assert promoted(memory) == ""


def test_a_better_fix_takes_its_place_and_is_promoted_when_it_works_again(memory, project):
    first, second = (Session(project, name, hooks=False) for name in "ab")
    mend(first, BAD)
    turn_down(first)
    mend(first, GOOD)
    memory.import_files(first.transcript)
    assert f"What fixed it: In cart.py, changed `{OLD}` to `{GOOD}`.\n" in offered(project)
    assert promoted(memory) == ""
    mend(second, GOOD)
    memory.import_files(second.transcript)
    assert GOOD in (kept := promoted(memory)) and BAD not in kept


@pytest.mark.parametrize("phrase", ["float(rate)", "float for money"])
def test_forget_reaches_the_fix_and_the_objection(memory, project, home, phrase):
    session = Session(project, hooks=False)
    mend(session, BAD)
    turn_down(session)
    memory.import_files(session.transcript)
    memory.index()
    memory.forget(text=phrase)
    assert files_holding(phrase, home / "memlore", project) == []
    assert phrase not in offered(project)


@pytest.mark.parametrize("to", [None, "errors", "project"])
def test_its_promoted_copy_is_withdrawn(memory, project, to):
    first, second = Session(project, "a", hooks=False), Session(project, "b")
    mend(first, BAD)
    memory.import_files(first.transcript)
    mend(second, BAD)
    assert BAD in promoted(memory)
    if to:
        memory.promote(memory.list(role="findings")[0].id, to=to)
    turn_down(second)
    assert BAD not in Session(project, "next").start()
    assert BAD not in "".join(item.text for item in memory.list())
    assert promoted(memory) == ""
