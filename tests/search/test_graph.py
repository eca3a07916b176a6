"""Entries that name the same file, ticket or page lead to each other."""

from shell import texts, write


def test_the_graph_reaches_what_shares_no_word_with_the_query(memory):
    memory.remember("billing.py rounds in charge_customer, see PAY-12", to="learnings")
    decision = memory.remember("Amounts are whole cents since PAY-12", to="decisions")
    memory.remember("The chart uses a log scale", to="decisions")
    session = [
        {"role": "user", "text": "Stop invoices from doubling"},
        {"role": "assistant", "text": "I changed src/billing.py"},
    ]
    memory.add_conversation("s1", session)
    reached = "\n".join(texts(memory.search("what do we know about billing.py", 10, mode="graph")))
    assert "whole cents" in reached and "invoices from doubling" in reached and "chart" not in reached
    (link,) = (link for link in memory.show(decision.id).links if link.entries)
    assert (link.kind, link.name) == ("ticket", "pay-12") and "billing.py" in link.entries[0].text


def test_a_link_reaches_its_page(memory, project):
    write(project / ".memory/projects/tide-gauge.md", "# Tide Gauge\n\n- Runs on solar power\n")
    note = memory.remember("Batteries die in winter, see [[Tide Gauge]]", to="learnings")
    assert [entry.text for link in memory.show(note.id).links for entry in link.entries] == ["Runs on solar power"]
