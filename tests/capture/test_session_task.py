"""Which prompt is a session's task, and what the day's summary says came of it."""

import pytest
from scripted_session import Session

FEATURE = "Add an export of the tide tables as CSV"
REMARK = "can you give it to me without line breaks"


def commit(session, subject):
    session.run(f'git commit -m "{subject}"', "[main 1a2b3c4] done")


def turn(session, prompt, *files, subject="", reply="Done."):
    session.prompt(prompt)
    for file in files:
        session.edit(file)
    if subject:
        commit(session, subject)
    session.stop(reply)


@pytest.fixture
def session(project):
    return Session(project, hooks=False)


def state_of(memory, session):
    memory.import_files(session.transcript)
    return memory.state(session=session.name)


@pytest.mark.parametrize(
    ("prompt", "files", "subject"),
    [
        (REMARK, (), ""),
        ("merged", (), ""),
        ("commit these, and be sure that you are on a feature branch", (), "Export tables"),
        ("commit", ("export.py",), "Export tables"),
        ("Mention the new option in the release notes too", ("docs/releases.md",), ""),
        ("The header row should be upper case", ("export.py",), ""),
    ],
)
def test_a_remark_a_commit_or_a_follow_up_leaves_the_task(memory, session, prompt, files, subject):
    turn(session, FEATURE, "export.py", "cli.py")
    turn(session, prompt, *files, subject=subject)
    assert state_of(memory, session).task == FEATURE


@pytest.mark.parametrize("subject", ["", "Export tables"])
@pytest.mark.parametrize("work", ["Now cache the forecasts", "给预报接口加上缓存和过期时间"])
def test_a_new_piece_of_work_becomes_the_task(memory, session, subject, work):
    turn(session, FEATURE, "export.py", "cli.py", subject=subject)
    turn(session, REMARK)
    turn(session, work, "cache.py")
    state = state_of(memory, session)
    assert (state.task, state.topics) == (work, [FEATURE])


@pytest.mark.parametrize("go_ahead", ["yes", "yes, follow the full ceremony to achieve this"])
def test_a_go_ahead_makes_a_task_of_the_prompt_before_it(memory, session, go_ahead):
    turn(session, FEATURE, "export.py", subject="Export tables")
    turn(session, "The forecast page is slow for large harbours", reply="A cache would help. Should I add one?")
    turn(session, go_ahead, "forecast/cache.py", reply="The forecast page reads from a cache.")
    assert state_of(memory, session).task == "The forecast page is slow for large harbours"


def test_an_open_request_is_the_task_and_one_set_by_hand_stays(memory, project):
    session = Session(project)
    turn(session, FEATURE, "export.py")
    session.prompt("Find out why the forecast page is slow")
    assert memory.state().task == "Find out why the forecast page is slow"
    memory.state(task="Ship 2.0")
    session.stop()
    turn(session, REMARK)
    assert memory.state().task == "Ship 2.0"


def test_the_day_tells_the_conclusion_the_commits_and_the_files(memory, session):
    turn(session, "@src/", reply="Which part of the module do you want to change today?")
    turn(session, "Why is the forecast page slow?", reply="Good question.\n\nEach row opens a new database connection.")
    turn(session, FEATURE, "export.py", subject="Export tide tables", reply="Fair point. `export.py` streams CSV rows.")
    memory.import_files(session.transcript)
    [day] = [item.text for item in memory.list(role="daily")]
    assert day.startswith("Session 1 - Why is the forecast page slow?")
    assert day.partition("Output:\n")[2].split("\n") == [
        "Each row opens a new database connection.",
        "`export.py` streams CSV rows.",
        "Made the commit: Export tide tables",
        "Files Generated:",
        "export.py",
    ]
