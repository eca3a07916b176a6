"""A hit has to be better than chance."""


def test_a_query_about_nothing_in_memory_has_no_hits(memory, cli):
    for fact in ("Customer records are stored in PostgreSQL", "Payments go through Stripe", "Never push to main"):
        memory.remember(fact)
    assert [memory.search(query) for query in ("zxqv blorptang", "medieval falconry techniques")] == [[], []]
    assert memory.search("credit card processing")[0].text == "Payments go through Stripe"
    assert "Nothing in memory matches." in cli("search", "volcano", "--mode", "keyword").stdout
