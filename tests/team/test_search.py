"""The team's entries among the local ones."""

import json
import re
import shutil

import pytest
from shell import texts, write

from memlore.embeddings.client import stop_worker
from memlore.errors import NotFoundError

PORT = "The API listens on port 8080"
CARDS = "Declined credit cards are retried after three days"
REWORDED = "when is a rejected Visa payment attempted again?"
FACTS = (
    CARDS,
    "Sessions are cached in Redis for an hour",
    "`getUserById` in accounts.py throws on a deleted user",
    "accounts.py is generated, so never edit it",
    "数据库连接池的上限是二十",
    "The importer is written in C#",
)


def publish(member, facts):
    write(member.root / ".memory/projects/notes.md", "".join(f"- [2026-03-02] {fact}\n" for fact in facts))
    return member.team_push()


@pytest.fixture
def reader(owner, member):
    """Ben, in a project of his own."""
    ben = member("ben", "blog")
    for fact in ("Posts are written in Markdown", "Drafts are cached in memory", "Images are resized on upload"):
        ben.remember(fact)
    return ben


def test_words_identifiers_and_chinese_are_found_as_they_are_locally(ana, reader):
    publish(ana, FACTS)
    for query, fact in (("retrying", 0), ("user by id", 2), ("getuserbyid", 2), ("连接池", 4), ("池", 4), ("C#", 5)):
        (hit,) = reader.search(query, 1, mode="keyword", team=True)
        assert (hit.text, hit.scope, hit.project, hit.author) == (FACTS[fact], "team", "shop", ana.role)
    assert reader.search("retrying") == []
    for odd in ("=>", "'; --", '"a" & !b', "\\ {x,y}", "word " * 3000):
        assert all(hit.text in (*FACTS, PORT) for hit in reader.search(odd, mode="keyword", team=True))


def test_show_opens_a_team_hit_whole_by_its_id_or_its_place(ana, reader):
    long = " ".join(f"Harbour {number} is dredged in spring." for number in range(90))
    publish(ana, [CARDS, long])
    place = f"shop/projects/notes.md:L1 by {ana.role}"
    assert f"1. [{place}] {CARDS}" in reader.cli("search", "declined", "--team", "--mode", "keyword").stdout
    assert f"author: {ana.role}" in reader.cli("show", place, "--team").stdout
    piece = reader.search("harbour 89", mode="keyword", team=True)[0]
    shown = reader.show(piece.id, team=True)
    assert (shown.text, shown.scope, shown.provenance["project"]) == (long, "team", "shop")
    with pytest.raises(NotFoundError):
        reader.show(piece.id)
    ana.team_remove([piece.id])
    for name in (piece.id, "shop/projects/notes.md:L2", "'; --"):
        with pytest.raises(NotFoundError, match="of the team's"):
            reader.show(name, team=True)


def test_an_outsider_cannot_show_an_entry(ana, member):
    (entry,) = ana.team_push().added
    for name in (entry.id, f"shop/project.md:L{entry.line}"):
        with pytest.raises(NotFoundError):
            member("eve", "other").show(name, team=True)


def test_local_and_team_hits_are_ranked_together(ana, reader):
    publish(ana, FACTS)
    local, shared = "Drafts are cached in memory", FACTS[1]
    assert texts(reader.search("cached drafts", mode="keyword", team=True)) == [local, shared]
    hits = reader.search("cached sessions", mode="keyword", team=True, explain=True)
    assert [(hit.text, hit.project) for hit in hits] == [(shared, "shop"), (local, None)]
    assert hits[0].parts["keyword"] > hits[1].parts["keyword"]


def test_the_graph_leads_from_a_symbol_to_its_file(ana, reader):
    publish(ana, FACTS)
    assert texts(reader.search("getUserById", mode="graph", team=True)) == list(FACTS[2:4])


def test_my_own_entries_show_once_and_as_local_ones(ana):
    ana.capture("The nightly export fails when the API port is closed")
    (entry, _) = ana.team_push(findings=True).added
    assert sorted(hit.scope for hit in ana.search("API port", team=True)) == ["private", "project"]
    ana.remember("The API listens on port 9090", replaces=entry.id)
    assert PORT not in texts(ana.search("API port", team=True))


def test_filters_and_earlier_days_apply_to_the_team_too(ana, reader):
    (old,) = [item for item in publish(ana, [CARDS]).added if item.text == CARDS]
    new = "Declined credit cards are retried after five days"
    ana.remember(new, replaces=old.id)
    ana.team_push()
    assert texts(reader.search("declined", team=True)) == [new]
    assert texts(reader.search("declined", team=True, as_of="2026-03-03")) == [CARDS]
    assert reader.search("declined", team=True, kind="decision") == []
    assert reader.search("declined", team=True, since="2999-01-01") == []


def test_two_common_words_find_the_entry_that_has_both(ana, reader):
    both = "Invoices wait in the queue"
    publish(ana, [f"{word} number {number}" for word in ("Invoices", "Queue") for number in range(560)] + [both])
    assert texts(reader.search("queue invoices", 1, mode="keyword", team=True)) == [both]


def test_meaning_finds_an_entry_without_its_words_once_a_push_has_added_the_vectors(ana, reader, database, request):
    publish(ana, FACTS)
    assert "without vectors" in ana.warnings[-1]
    request.getfixturevalue("with_model")
    ana.team_push()
    assert database.sql("SELECT text FROM memlore.entries WHERE embedding IS NULL") == [(FACTS[4],)]
    ana.sql("UPDATE memlore.entries SET embedding = '[1, 2]' WHERE text = %s", PORT)
    reader.warnings.clear()
    for mode in ("vector", "hybrid"):
        assert texts(reader.search(REWORDED, 1, mode=mode, team=True)) == [CARDS]
    assert reader.search(REWORDED, mode="keyword", team=True) == []
    assert texts(reader.search("连接池", team=True)) == [FACTS[4]]
    assert reader.search("medieval French poetry", team=True) == []
    assert reader.warnings == []


def test_a_member_whose_own_store_is_empty_searches_by_meaning_too(ana, member, with_model):
    publish(ana, FACTS)
    new = member("ben", "blog")
    for mode in ("vector", "hybrid"):
        assert texts(new.search(REWORDED, 1, mode=mode, team=True)) == [CARDS]
        assert new.search("medieval French poetry", mode=mode, team=True) == []


def test_a_member_with_another_model_is_told_and_keeps_keyword_search(owner, ana, ben, database, with_model):
    publish(ana, [CARDS])
    reversed_vector = "(SELECT array_agg(-part) FROM unnest(everyday::real[]) part)::halfvec"
    for other in ("'[1, 0, 0]'", reversed_vector):
        database.sql("UPDATE memlore.projects SET everyday = (SELECT embedding FROM memlore.entries LIMIT 1)")
        database.sql(f"UPDATE memlore.projects SET model = 'acme/large', everyday = {other}")
        ben.warnings.clear()
        assert texts(ben.search("declined cards", 1, team=True)) == [CARDS]
        assert re.search(r"shop are from the model acme/large, and you use intfloat/e5-small-v2", ben.warnings[0])
    publish(ben, [FACTS[1]])
    assert "published without vectors" in ben.warnings[-1]
    assert database.sql("SELECT text FROM memlore.entries WHERE embedding IS NULL") == [(FACTS[1],)]
    owner.team_push(change_model=True)
    assert database.sql("SELECT count(embedding) FROM memlore.entries") == [(0,)]
    for member in (ana, ben):
        member.team_push()
    assert database.sql("SELECT count(embedding) FROM memlore.entries") == [(3,)]


def test_the_commands_from_init_to_search(member, database, tmp_path):
    owner, ben = member("owner", "shop"), member("ben", "blog")
    owner.remember(PORT)
    assert "ADDED the project shop" in owner.cli("team", "init").stdout
    shutil.rmtree(ben.root / ".memory")
    outside = ("--project", ben.root, "--name", "shop")
    assert owner.cli("team", "grant", ben.role, "reader", *outside, "--json").json["level"] == "reader"
    try:
        assert f"] {PORT}" in owner.cli("team", "push", env={"MEMLORE_WORKER": "1"}).stdout
    finally:
        assert stop_worker(tmp_path / "home-owner")
    assert database.sql("SELECT vector_dims(embedding) FROM memlore.entries") == [(384,)]
    found = member("ben", "blog").cli("search", "port", "--team", "--mode", "keyword", "--json")
    assert [(hit["project"], hit["author"]) for hit in json.loads(found.stdout)["hits"]] == [("shop", owner.role)]
