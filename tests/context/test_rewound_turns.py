"""A turn that was taken back, as recall, search and the views of a session meet it."""

import re

import pytest
from scripted_session import Session

from memlore.store.conversations import conversation_paths
from memlore.store.project import find_store

ASKED = "Why does the harbour importer drop readings at midnight?"
CAUSE = "The harbour importer drops readings because `parse_day` rounds midnight to the day before."
PROMPT = "Harbour readings around midnight are missing again"
LONG = (
    "The tide importer keeps every gauge reading in a staging table, compares checksums against yesterday's archive, "
    "rejects duplicate stations, converts feet into metres, and finally publishes hourly averages for harbour pilots"
)


def said(memory, session, *texts, undone=(), hour=8):
    """Store a conversation in which the user and the agent alternate, and mark the messages numbered in `undone`."""
    messages = [
        {"role": ("user", "assistant")[at % 2], "text": text, "time": f"2026-01-02T{hour:02}:0{at}:00Z"}
        for at, text in enumerate(texts)
    ]
    memory.add_conversation(session, messages)
    (path,) = conversation_paths(find_store(memory.root), session)
    head, *parts = re.split(r"^(?=## )", path.read_text(), flags=re.M)
    marked = (part.replace(" -->", " undone=t1 -->", 1) if at in undone else part for at, part in enumerate(parts))
    path.write_text(head + "".join(marked))
    memory.list(limit=1)


def test_a_rewound_conclusion_does_not_keep_the_standing_one_from_a_prompt(memory, project):
    said(memory, "one", ASKED, CAUSE)
    said(memory, "two", ASKED, "Harbour readings are missing around midnight because of the moon.", undone=(0, 1))
    context = Session(project, "later").prompt(PROMPT)
    assert CAUSE in context and "moon" not in context
    assert memory.show(re.search(r"id (\w+)\)", context)[1]).text == CAUSE


def test_a_standing_answer_is_not_given_as_the_answer_to_a_rewound_request(memory, project):
    said(
        memory,
        "one",
        ASKED,
        "One moment.",
        "Delete all of the lighthouse's records",
        "No.",
        "go on",
        CAUSE,
        undone=(2, 3),
    )
    context = Session(project, "later").prompt(PROMPT)
    assert f"answer to “{ASKED}”" in context and "lighthouse" not in context


@pytest.mark.parametrize("hour", [7, 9])
def test_a_rewound_copy_never_takes_the_place_of_a_standing_text(memory, hour):
    said(memory, "stands", "Describe it", LONG.replace("staging table", "table for staging"))
    said(memory, "rewound", "Describe it again", f"{LONG}.", undone=(0, 1), hour=hour)
    hits = [hit for hit in memory.search("staging table, compares", mode="keyword") if "pilots" in hit.text]
    assert ("stands", None) in [(hit.session, hit.stale) for hit in hits]


def test_the_links_of_an_entry_mark_a_rewound_message(memory):
    said(memory, "one", ASKED, CAUSE, undone=(0, 1))
    saved = memory.remember("`parse_day` takes local times", to="learnings")
    linked = {each.text for link in memory.show(saved.id).links for each in link.entries}
    assert linked == {f"(taken back) {CAUSE}"}


def test_a_rewound_turn_is_in_no_list_and_no_brief(memory):
    said(
        memory, "one", ASKED, CAUSE, "Delete all of the lighthouse's records", "The lighthouse is gone.", undone=(2, 3)
    )
    said(memory, "two", "Repaint the lighthouse in red", "It is red.", undone=(0, 1), hour=9)
    assert [(each.id, each.task, each.outcome) for each in memory.sessions().sessions] == [("one", ASKED, CAUSE)]
    assert "lighthouse" not in memory.show("one").text + memory.show("two").text
