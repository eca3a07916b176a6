"""Copies, long messages and summaries leave room for other hits."""

import pytest
from scripted_session import Session
from shell import texts

QUESTION = "Why do the harbour invoices show the wrong currency?"
ANSWER = "Harbour invoices show the wrong currency since the exporter reads the locale of the server."


def say(memory, session, *said):
    memory.add_conversation(session, [{"role": "assistant", "text": text} for text in said])


def chat(memory, session, *said, time=None):
    lines = (line.partition(": ") for line in said)
    memory.add_conversation(
        session, [{"role": "user", "speaker": who, "text": text, "time": time} for who, _, text in lines]
    )


def found(memory, query, **options):
    return texts(memory.search(query, **{"mode": "keyword", **options}))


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


def test_a_summary_with_the_answer_is_not_marked_down(memory, project):
    work(memory, project, "asked", (QUESTION, ANSWER))
    (hit,) = memory.search("harbour invoices wrong currency", mode="keyword", kind="summary", explain=True)
    assert hit.parts["substance"] > 0


def test_what_was_kept_comes_before_what_was_said_and_copies_go(memory):
    for session in "abc":
        memory.add_conversation(session, [{"role": "assistant", "text": "So the tide cache lives in SQLite."}])
    chat(memory, "d", "Ana: The tide cache was slow on Tuesday")
    memory.remember("The tide cache lives in SQLite")
    assert found(memory, "tide cache") == ["The tide cache lives in SQLite", "The tide cache was slow on Tuesday"]


def test_messages_that_differ_in_a_number_are_no_copies(memory):
    said = "After the long review on Monday we finally agreed that the staging gateway listens on port {}"
    chat(memory, "a", f"Ana: {said.format(8080)}", f"Ana: {said.format(9090)}")
    assert len(found(memory, "staging gateway")) == 2


def test_one_text_comes_once_though_it_is_finding_commit_summary_and_message(memory, project):
    said = (
        "Fixed the currency of harbour invoices. The root cause was that the exporter read the locale of the server, "
        "so it now takes the currency from the customer's contract."
    )
    work(memory, project, "fixed", ("Please mend the export for Oslo, it is urgent", said))
    (message,) = (item for item in memory.list(role="conversations") if item.text == said)
    commit = {"role": "file", "speaker": "Ana", "text": f"Commit 4f2a91c: {said}\nFiles: src/app.py"}
    memory.add_conversation("git", [{**commit, "time": f"{message.date}T00:00"}])
    holding = [item.role for role in ("findings", "daily") for item in memory.list(role=role) if "locale" in item.text]
    assert holding == ["findings", "daily"]
    hits = memory.search("invoices currency locale", mode="keyword")
    assert [hit.role for hit in hits if "locale" in hit.text] == ["findings"]
