"""A hit has to be better than chance."""

import pytest
from shell import texts


def test_a_query_about_nothing_in_memory_has_no_hits(memory, cli):
    for fact in ("Customer records are stored in PostgreSQL", "Payments go through Stripe", "Never push to main"):
        memory.remember(fact)
    assert [memory.search(query) for query in ("zxqv blorptang", "medieval falconry techniques")] == [[], []]
    assert memory.search("credit card processing")[0].text == "Payments go through Stripe"
    assert "Nothing in memory matches." in cli("search", "volcano", "--mode", "keyword").stdout


FACTS = [
    "Logins expire after twenty idle minutes", "we use pnpm not npm", "Customer records are stored in PostgreSQL",
    "Payments go through Stripe", "We get the weather data from NOAA", "The API listens on port 9090",
]  # fmt: skip


@pytest.mark.parametrize(
    ("saved", "query", "fact"),
    [(2, "when do users get signed out?", 0), (6, "when do users get signed out?", 0), (6, "how do we get paid?", 3)],
)
def test_f60_meaning_beats_an_empty_word_in_a_small_store(memory, saved, query, fact):
    for text in FACTS[:saved]:
        memory.remember(text)
    assert memory.search(query)[0].text == FACTS[fact]


@pytest.mark.parametrize(("query", "fact"), [("which database do we use?", 2), ("what port does the API use", 5)])
def test_a_good_hit_is_not_padded(memory, query, fact):
    for text in FACTS:
        memory.remember(text)
    assert texts(memory.search(query)) == [FACTS[fact]]
