"""Which hit comes first, and how `explain` says why."""

from datetime import date, timedelta

import pytest
from shell import texts


def chat(memory, session, *said, time=None):
    lines = (line.partition(": ") for line in said)
    memory.add_conversation(
        session, [{"role": "user", "speaker": who, "text": text, "time": time} for who, _, text in lines]
    )


def found(memory, query, **options):
    return texts(memory.search(query, **{"mode": "keyword", **options}))


def test_an_answer_is_found_through_its_question(memory):
    answer = "Ever since the spring we have been going with Hetzner, and nobody regrets it"
    chat(memory, "a", "Ana: Which hosting provider did you pick for the harbour service?", f"Ben: {answer}")
    chat(memory, "b", "Ben: Lunch was good", "Ana: The hosting bill came", "Ben: The service is slow today")
    assert answer in found(memory, "hosting provider of the harbour service", mode="hybrid", limit=2)


def test_the_speaker_that_a_query_names_comes_first(memory):
    chat(memory, "a", "Ana: I adopted a dog", "Ben: I adopted a cat", "Cem: I adopted a goat")
    assert found(memory, "what has Ben adopted")[0] == "I adopted a cat"


@pytest.mark.parametrize(
    ("when", "days"), [("yesterday", 1), ("three weeks ago", 21), ("三周前", 21), ("2 months ago", 60)]
)
def test_the_day_that_a_query_names_comes_first(memory, when, days):
    for age in (0, 1, 21, 60):
        chat(memory, f"s{age}", f"Ana: We deployed build {age}", time=date.today() - timedelta(age))
    assert found(memory, f"what was deployed {when}")[0] == f"We deployed build {days}"


def test_explain_shows_the_parts_of_a_rank(memory, cli):
    memory.remember("The API listens on port 9090")
    (hit,) = memory.search("API port", mode="keyword", explain=True)
    assert hit.parts["curated"] > 0 and hit.parts["keyword"] > 0 and "speaker" not in hit.parts
    assert f"curated {hit.parts['curated']:+.2f}" in cli("search", "API port", "--mode", "keyword", "--explain").stdout


def test_deep_blends_in_the_cross_encoder(memory):
    memory.remember("The port of Kiel has an API for its tide gauges", to="project")
    memory.remember("The API listens on port 9090", to="project")
    hits = memory.search("which port does the API use?", deep=True, explain=True)
    assert hits[0].text == "The API listens on port 9090" and hits[0].parts["reranker"] > 0


def test_a_turns_final_answer_is_found_through_its_request(memory):
    answer = "The canvas was read before its fonts had loaded. It now waits for them, and the PNG has its content."
    steps = [{"role": "assistant", "text": f"Looking at part {part} of the renderer"} for part in "abcdefgh"]
    request = {"role": "user", "text": "The downloaded share card is blank"}
    memory.add_conversation("a", [request, *steps, {"role": "assistant", "text": answer}])
    hits = memory.search("why was the downloaded card blank", 2, explain=True)
    assert [hit.text for hit in hits if "reply" in hit.parts] == [answer]
