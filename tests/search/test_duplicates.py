"""What has a query's words and no answer leaves room for what has."""

import pytest
from scripted_session import Session

QUESTION = "Why do the harbour invoices show the wrong currency?"
ANSWER = "Harbour invoices show the wrong currency since the exporter reads the locale of the server."


def say(memory, session, *said):
    memory.add_conversation(session, [{"role": "assistant", "text": text} for text in said])


def manual():
    return "\n\n".join(
        f"The mooring winch, part {part}: " + " ".join(f"bolt{part}x{each}" for each in range(45)) for part in range(12)
    )


def test_the_pieces_of_one_message_leave_places_to_others(memory):
    say(memory, "long", manual())
    for session, text in enumerate(("was serviced in May", "needs a new cable", "is rated for four tonnes")):
        say(memory, f"s{session}", f"The mooring winch {text}")
    assert [hit.session for hit in memory.search("winch, mooring", mode="keyword")].count("long") == 2


def test_they_fill_the_places_that_nothing_else_deserves(memory):
    say(memory, "long", manual())
    say(memory, "other", "The mooring fee went up")
    assert [hit.session for hit in memory.search("mooring winch", mode="keyword")] == ["long"] * 5


def work(memory, project, name, *turns):
    session = Session(project, name, hooks=False)
    for prompt, reply in turns:
        session.prompt(prompt)
        session.edit("src/app.py")
        session.stop(reply)
    memory.import_files(session.transcript)


@pytest.mark.parametrize("order", [1, -1], ids=["in its title", "later"])
def test_a_summary_that_only_repeats_the_question_comes_after_the_answer(memory, project, order):
    turns = [(QUESTION, "I could not reproduce that here."), ("Rename the settings page", "It is now called Options.")]
    work(memory, project, "asked", *turns[::order])
    say(memory, "answered", ANSWER)
    hits = memory.search("harbour invoices wrong currency", 10, mode="keyword")
    assert [hit.kind for hit in hits if hit.text == ANSWER or hit.kind == "summary"] == ["message", "summary"]


def test_a_summary_with_the_answer_keeps_its_weight(memory, project):
    work(memory, project, "asked", (QUESTION, ANSWER))
    (hit,) = memory.search("harbour invoices wrong currency", mode="keyword", kind="summary", explain=True)
    assert hit.parts["substance"] > 1
