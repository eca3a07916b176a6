"""What each signal is for."""

from datetime import date, timedelta

import pytest
from shell import git, texts, write

from memlore.index.postings import Postings
from memlore.index.queries import Scope
from memlore.index.sync import view_of
from memlore.search.ranking import WEIGHTS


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


def test_a_query_about_nothing_in_memory_has_no_hits(memory, cli):
    for fact in ("Customer records are stored in PostgreSQL", "Payments go through Stripe", "Never push to main"):
        memory.remember(fact)
    assert [memory.search(query) for query in ("zxqv blorptang", "medieval falconry techniques")] == [[], []]
    assert found(memory, "credit card processing", mode="hybrid")[0] == "Payments go through Stripe"
    assert "Nothing in memory matches." in cli("search", "volcano", "--mode", "keyword").stdout


def test_explain_shows_the_parts_of_a_rank(memory, cli):
    memory.remember("The API listens on port 9090")
    (hit,) = memory.search("API port", mode="keyword", explain=True)
    assert hit.parts["curated"] == WEIGHTS.curated and hit.parts["keyword"] > 0 and "speaker" not in hit.parts
    assert "curated +3.00" in cli("search", "API port", "--mode", "keyword", "--explain").stdout


def test_deep_blends_in_the_cross_encoder(memory):
    memory.remember("The port of Kiel has an API for its tide gauges", to="project")
    memory.remember("The API listens on port 9090", to="project")
    hits = memory.search("which port does the API use?", deep=True, explain=True)
    assert hits[0].text == "The API listens on port 9090" and hits[0].parts["reranker"] > 0


def test_the_graph_reaches_what_shares_no_word_with_the_query(memory):
    memory.remember("billing.py rounds in charge_customer, see PAY-12", to="learnings")
    decision = memory.remember("Amounts are whole cents since PAY-12", to="decisions")
    memory.remember("The chart uses a log scale", to="decisions")
    session = [
        {"role": "user", "text": "Stop invoices from doubling"},
        {"role": "assistant", "text": "I changed src/billing.py"},
    ]
    memory.add_conversation("s1", session)
    reached = "\n".join(found(memory, "what do we know about billing.py", mode="graph", limit=10))
    assert "whole cents" in reached and "invoices from doubling" in reached and "chart" not in reached
    (link,) = (link for link in memory.show(decision.id).links if link.entries)
    assert (link.kind, link.name) == ("ticket", "pay-12") and "billing.py" in link.entries[0].text


def test_a_link_reaches_its_page(memory, project):
    write(project / ".memory/projects/tide-gauge.md", "# Tide Gauge\n\n- Runs on solar power\n")
    note = memory.remember("Batteries die in winter, see [[Tide Gauge]]", to="learnings")
    assert [entry.text for link in memory.show(note.id).links for entry in link.entries] == ["Runs on solar power"]


def test_personal_memory_is_found_and_reaches_no_index(memory, cli):
    cli("procedure", "save", "Sign the walrus tag before releasing", "--topic", "releases")
    memory.remember("Tags are pushed by CI")
    hit = memory.search("signing walrus tags")[0]
    assert (hit.scope, hit.kind) == ("personal", "rule")
    assert memory.show(hit.id).text == hit.text
    assert "procedure delete releases" in cli("forget", hit.id, expect=1).stderr
    assert memory.search("walrus", kind="decision", mode="keyword") == []
    assert b"walrus" not in b"".join(path.read_bytes() for path in memory.data_dir.rglob("*") if path.is_file())


def test_a_replaced_fact_shows_only_as_of_its_time(memory, project):
    """F16."""
    write(project / ".memory/project.md", "# Project\n\n## API\n\n- [2026-01-05] The API port is 8080\n")
    chat(memory, "old", "Ana: The API port is 8080", time="2026-01-05")
    new = memory.remember("The API port is 9090")
    current, said = memory.search("The API port is", mode="keyword")
    assert (current.text, said.role) == ("The API port is 9090", "conversations") and "9090" in said.stale
    assert set(found(memory, "API port", as_of="2026-02-01")) == {"The API port is 8080"}
    assert [version.text[-4:] for version in memory.show(new.id).history] == ["8080", "9090"]


def test_forgetting_a_replacement_names_the_fact_that_it_replaced(memory):
    memory.remember("The cache size is 5 GB")
    memory.remember("The cache size is 9 GB")
    (orphan,) = memory.forget(text="is 9 GB").unreached
    memory.bring_back(orphan.advice.split("--bring-back ")[1][:12])
    assert found(memory, "cache") == ["The cache size is 5 GB"]


def test_a_hit_on_a_renamed_file_is_stale(memory, project, cli):
    """F18."""
    git(project, "init")
    write(project / "src/auth.py", "def login(): ...\n")
    git(project, "add", "src")
    git(project, "commit", "-m", "Add login")
    cli("remember", "Tokens are checked in src/auth.py")
    git(project, "mv", "src/auth.py", "src/login.py")
    assert "src/login.py" in cli("search", "tokens", "--mode", "keyword").stdout.partition("STALE: ")[2]
    assert "src/login.py" in cli("context").stdout.partition("(stale: ")[2]


def test_the_marks_of_a_merge_conflict_are_no_memory(memory, project, cli):
    write(project / ".memory/project.md", "## API\n\n<<<<<<< ours\n- Port 7070\n=======\n- Port 6060\n>>>>>>> theirs\n")
    assert texts(memory.list(role="project")) == ["Port 7070", "Port 6060"]
    assert "project.md has a merge conflict" in cli("doctor", expect=1, env={"MEMLORE_MODEL": "./none"}).stdout


def test_a_note_in_scratch_does_not_replace_a_fact_of_the_same_day(memory):
    memory.remember("The retry limit is 3", to="scratch")
    memory.remember("The retry limit is 4")
    memory.compact(keep=[memory.list(role="scratch")[0].id])
    assert "The retry limit is 4" in texts(memory.list(role="project"))


def test_the_commonest_terms_are_looked_for_together(memory, project):
    chat(memory, "a", *(f"Ana: tide {'gauge' if n % 2 else 'table'} {'kiel' if n == 7 else n}" for n in range(200)))
    scope = Scope(view_of(project))
    rare, common = memory._index.read(lambda db: Postings(db, scope).terms(['"tide"', '"gauge"', '"kiel"'], budget=120))
    assert (rare.phrase, len(rare.matches), len(common.matches)) == ('"kiel"', 1, 30)
    assert sorted(common.phrase.split(" AND ")) == ['"gauge"', '"tide"']


def test_status_suggests_the_multilingual_model_for_a_store_that_is_not_english(memory):
    memory.remember("The API listens on port 9090")
    assert memory.status().advice == []
    for fact in ("我们用pnpm管理依赖", "预报数据每六小时同步一次", "Die Daten werden nicht mit dem Server geteilt"):
        memory.remember(fact)
    assert "multilingual" in memory.status().advice[0]


def test_numbered_subjects_do_not_replace_each_other(memory):
    memory.remember("Service 1 owns queue 7")
    assert memory.remember("Service 7 owns queue 49").status == "added"
