"""Two facts of which one may have changed the other: both stay until someone says which holds."""

import pytest
from scripted_model import SAID, answer, told
from scripted_session import Session
from shell import in_terminal, texts, write

from memlore.text.dates import today

OLD, NEW = "CI runs on Ubuntu", "CI runs on macOS"


@pytest.fixture
def old(memory, project):
    write(
        project / ".memory/project.md", f"# Project\n\n- [2026-01-05] {OLD}\n- [2026-01-05] Invoices go out monthly\n"
    )
    return memory.list(role="project")[0].id


def facts(memory):
    return [text for text in texts(memory.list(role="project")) if text.startswith("CI")]


def is_open(memory):
    listed, marked = "similar" in memory.review().counts, "may clash" in memory.context()
    assert listed == marked
    return listed


def test_both_stay_and_the_agent_sees_both_dates(memory, old):
    result = memory.remember(NEW)
    assert (result.status, result.similar, facts(memory)) == ("added", [old], [OLD, NEW])
    (line,) = (line for line in memory.context().splitlines() if OLD in line)
    assert f"2026-01-05; may clash with {result.id}, {today()}" in line
    assert is_open(memory)


def test_at_most_three_are_listed(memory):
    for system in ("Ubuntu", "Debian", "Alpine", "Windows"):
        memory.remember(f"CI runs on {system}")
    assert len(memory.remember(NEW).similar) == 3


@pytest.mark.parametrize("ends", [True, False])
def test_one_more_call_settles_it(memory, old, ends):
    memory.remember(NEW)
    memory.remember(NEW, replaces=old if ends else "none")
    assert (facts(memory), is_open(memory)) == ([NEW] if ends else [OLD, NEW], False)
    assert memory.remember(NEW).similar == []


@pytest.mark.parametrize(("choice", "left"), [("apply", [NEW]), ("dismiss", [OLD, NEW])])
def test_review_settles_it(memory, old, choice, left):
    memory.remember(NEW)
    memory.review(**{choice: memory.review().items[0].id})
    assert (facts(memory), is_open(memory)) == (left, False)


@pytest.mark.parametrize(("typed", "left"), [("y\n", [NEW]), ("\n", [OLD, NEW])])
def test_a_person_at_a_terminal_is_asked(memory, project, old, typed, left):
    assert f"Does it replace “{OLD}”?" in in_terminal(project, typed, "remember", NEW)
    assert (facts(memory), is_open(memory)) == (left, False)


def test_the_next_request_for_lessons_asks_and_the_answer_destroys_nothing(memory, old):
    new = memory.remember(NEW).id
    told(memory, "one", SAID)
    assert f"- {old} (2026-01-05) {OLD}\n  {new} ({today()}) {NEW}" in memory.learn(prompt=True).request
    answer(memory, conflicts=[[old, new]])
    assert (facts(memory), memory.review().counts["conflict"], "similar" in memory.review().counts) == (
        [OLD, NEW],
        1,
        False,
    )
    told(memory, "two", SAID, day=2)
    assert "Unsettled pairs" not in memory.learn(prompt=True).request


def test_a_model_can_say_that_both_hold(memory, old):
    new = memory.remember(NEW).id
    told(memory, "one", SAID)
    answer(memory, compatible=[[new, old]])
    assert (facts(memory), is_open(memory)) == ([OLD, NEW], False)


def test_f47_remember_that_tells_the_agent_of_the_rule_that_it_may_change(memory, project):
    rule = memory.remember("Use npm", to="rules").id
    told = Session(project).prompt("remember that we use pnpm now, not npm")
    assert rule in told and "replaces" in told
    assert memory.context().count("may clash with") == 2


def test_f47_two_branches_added_different_ports(memory, project):
    lines = "- [2026-01-05] The API port is 8080\n- [2026-02-01] The API port is 9090\n"
    write(project / ".memory/project.md", f"# Project\n\n## Network\n\n{lines}")
    first, second = (item.id for item in memory.list(role="project"))
    assert f"{first}, 2026-01-05; may clash with {second}, 2026-02-01" in memory.context()
    memory.review(dismiss=memory.review().items[0].id)
    assert "may clash" not in memory.context()


@pytest.mark.parametrize("fact", ["Postgres {}", "The Postgres version is {}"])
def test_f48_two_headings_are_two_cases(memory, project, fact):
    parts = f"## Staging\n\n- {fact.format(15)}\n\n## Production\n\n- {fact.format(16)}\n"
    write(project / ".memory/project.md", f"# Project\n\n{parts}")
    assert memory.review().items == []
    assert "may clash" not in memory.context()


def test_f48_each_side_of_a_conflict_shows_its_heading_file_and_line(memory, project, cli):
    lines = "- [2026-01-05] The API port is 8080\n- [2026-02-01] The API port is 9090\n"
    write(project / ".memory/project.md", f"# Project\n\n## Network\n\n{lines}")
    assert "[project.md:L5] The API port is 8080 (under Network, 2026-01-05)" in cli("review").stdout


def test_a_settings_file_that_names_the_change_model_still_works(memory, home, cli, old):
    write(home / "memlore/config.toml", "change_model = false\n")
    done = cli("remember", NEW, "--json")
    assert (done.json["similar"], done.stderr) == ([old], "")


@pytest.mark.parametrize(("text", "private"), [("I prefer CI runs on macOS", False), (NEW, True)])
def test_nobody_is_asked_to_put_a_personal_fact_into_git(memory, old, text, private):
    result = memory.remember(text, private=private)
    assert (result.path, result.similar, is_open(memory)) == (".memory/user.md", [], False)


def test_a_person_is_told_when_a_yes_puts_the_fact_into_git(memory, project):
    memory.remember("Use npm", to="rules")
    assert "go into git in its place?" in in_terminal(project, "y\n", "remember", "We use pnpm now, not npm")
    assert (texts(memory.list(role="user")), memory.context().count("use pnpm")) == ([], 1)


@pytest.mark.parametrize("to", [None, "rules"])
def test_a_fact_that_takes_the_place_of_a_rule_is_kept_once(memory, to):
    rule, text = memory.remember("Use npm", to="rules").id, "We use pnpm now, not npm"
    assert memory.remember(text).similar == [rule]
    assert memory.remember(text, to=to, replaces=rule).replaced == [rule]
    assert memory.context().count(text) == 1


def test_a_bare_subject_belongs_to_its_heading(memory, project):
    write(project / ".memory/project.md", "# Project\n\n## Redis\n\n- Port: 6379\n")
    redis = memory.list(role="project")[0].id
    assert memory.remember("Port: 6380", category="Redis").replaced == [redis]
    assert memory.remember("Port: 3000").replaced == []


def test_dated_sentences_that_differ_in_their_number_are_marked(memory, project):
    lines = "- [2026-01-05] The API listens on port 8080\n- [2026-02-01] The API listens on port 9090\n"
    write(project / ".memory/project.md", f"# Project\n\n## Ports\n\n{lines}")
    assert is_open(memory)
    memory.review(dismiss=memory.review().items[0].id)
    assert not is_open(memory)


@pytest.mark.parametrize(
    "text", ["I have ADHD, keep answers short", "I'm on leave until March", "User is colour-blind"]
)
def test_what_is_about_the_user_stays_out_of_git(memory, text):
    assert memory.remember(text).path == ".memory/user.md"


def test_a_fact_is_similar_when_its_earlier_words_are_contradicted(memory):
    first = memory.remember("The rate limit is 100 requests per minute")
    second = memory.remember("Five times as many are let through", replaces=first.id)
    third = memory.remember("Ten times as many are let through", replaces=second.id)
    result = memory.remember("The rate limit is 300 requests per minute")
    assert (result.replaced, result.similar) == ([], [third.id])


@pytest.mark.parametrize("role", ["rules", "decisions"])
def test_a_rule_or_decision_that_a_fact_contradicts_is_similar(memory, role):
    binding = memory.remember("Pull requests need two approvals", to=role)
    result = memory.remember("Pull requests now need one approval")
    assert (result.replaced, result.similar) == ([], [binding.id])
    assert memory.remember("Invoices go out monthly").similar == []


def test_the_same_text_in_another_role_is_not_similar(memory):
    memory.remember("The API port is 8080")
    assert memory.remember("The API port is 8080", to="scratch").similar == []


def test_the_fact_with_the_same_subject_is_listed_first(memory):
    facts = ("Invoices go out monthly", "Logs go to standard error", "Log retention is 14 days")
    ids = [memory.remember(text).id for text in facts]
    assert memory.remember("Log retention: one quarter").similar[0] == ids[2]
    assert memory.remember("The mascot is an otter").similar == []
