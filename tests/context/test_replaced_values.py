"""No hook gives the value of a replaced fact without the current one."""

from xml.etree import ElementTree

import pytest
from scripted_session import Session

from memlore.context.budget import QUOTED, Line, Section
from memlore.context.replaced_values import with_replaced_marks
from memlore.store.project import find_store


def unmarked(context, tag):
    """The section's entries that have the old port, which it must have, without the new one."""
    entries = [entry for entry in ElementTree.fromstring(context).find(tag).text.split("\n- ") if "8080" in entry]
    assert entries
    return [entry for entry in entries if "by: The API port is 9090" not in entry]


def test_f38_each_hook_gives_the_current_fact_beside_an_old_value(memory, project):
    memory.remember("The API port is 8080")
    memory.capture("Gotcha: gateway.py hard-codes port 8080 for the API", category="gotcha")
    old = Session(project, "old")
    old.prompt("The billing gateway talks to the API on port 8080, so check its health")
    old.run("pytest -q", "KeyError: 'GATEWAY_URL' is not set", fails=True)
    old.run("GATEWAY_URL=localhost:8080 pytest -q", "4 passed in 0.12s")
    old.stop("The billing gateway is healthy on port 8080.")
    old.end()
    memory.remember("The API port is 9090")
    new = Session(project, "new")
    start = new.start()
    assert unmarked(start, "where-we-left-off") == unmarked(start, "today") == []
    memory.index()
    assert unmarked(Session(project, "other").prompt("Which port does the billing gateway talk to?"), "related") == []
    assert unmarked(new.run("pytest -q", "KeyError: 'GATEWAY_URL' is not set", fails=True), "worked-before") == []
    assert unmarked(new.edit("gateway.py"), "gotchas") == []
    assert unmarked(old.compact(), "working-state") == []


@pytest.mark.parametrize(
    ("versions", "text", "current"),
    [
        (["The API listens on port 8080", "API port: 9090", "API port: 7070"], "Use port 8080", "API port: 7070"),
        (["We use npm", "We use pnpm"], "`npm test` worked in 3 sessions", "We use pnpm"),
        (["Deploys go to Heroku", "Deploys go to Fly"], "Deploys run through Heroku", "Deploys go to Fly"),
        (["Sessions are in Redis", "Sessions are not in Redis"], "Sessions are in Redis", "Sessions are not in Redis"),
        (["The API port is 8080", "The API port is 9090"], "The port moved from 8080 to 9090", None),
        (["The API port is 8080", "The API port is 9090"], "We imported 8080 rows", None),
        (["The API port is 8080", "The API port is 9090", "The API port is 8080"], "Use port 8080", None),
    ],
)
@pytest.mark.parametrize("private", [False, True])
def test_which_texts_get_the_current_fact(memory, project, versions, text, current, private):
    replaces = []
    for version in versions:
        replaces = [memory.remember(version, to="project", replaces=replaces, private=private).id]
    (section,) = with_replaced_marks(find_store(project), [Section("a", [Line("", "", text)], 0, QUOTED)], pytest.fail)
    assert section.lines[0].text.endswith(f"by: {current})") if current else section.lines[0].text == text
