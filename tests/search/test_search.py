import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_model import RULE, SAID, answer, lesson, told
from shell import texts, write

from memlore import MemloreError

FACTS = [
    "我们用pnpm管理依赖", "getUserById is cached", "The freeze starts on 2026-03-31", "The audit was on 2026-03-13",
    "The engine is written in C++", "The launcher is written in C#", "The driver is written in C",
    "Parsing lives in a/b.py", "Printing lives in b/a.py", "When it's late, skip the deploy", "It is a plain rule",
    "Use NOT NULL on every key", "The API listens on port 9090", 'Names may hold a " mark',
    "Customer records are stored in PostgreSQL", "Invoices go out on the first of the month",
]  # fmt: skip


@pytest.fixture
def filled(memory, project):
    write(project / ".memory/project.md", "".join(f"- [2026-01-05] {fact}\n" for fact in FACTS))
    return memory


@pytest.mark.parametrize(
    ("query", "fact"), [("依赖", 0), ("pnpm", 0), ("赖", 0), ("user by id", 1), ("getuserbyid", 1), ("caching", 1)]
)
def test_f10_words_inside_chinese_and_identifiers_are_found_by_keyword(filled, query, fact):
    assert texts(filled.search(query, mode="keyword")) == [FACTS[fact]]


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_f11_awkward_queries_give_the_literal_match_first(filled, mode):
    expected = {
        "2026-03-31": 2,
        "C++": 4,
        "C#": 5,
        "a/b.py": 7,
        "it's": 9,
        "NOT": 11,
        "which port?": 12,
        '"': 13,
        "'": 9,
    }
    assert {query: FACTS.index(filled.search(query, mode=mode)[0].text) for query in expected} == expected


@given(
    st.text(min_size=1, max_size=12).filter(str.strip) | st.sampled_from(["a AND", "NEAR(", "x:*", "^", "\ud800", "\0"])
)
def test_no_query_is_a_syntax_error(filled, query):
    assert all(0 <= hit.score <= 1 for hit in filled.search(query, mode="keyword"))


@pytest.mark.parametrize("mode", ["hybrid", "vector"])
@pytest.mark.parametrize(("query", "fact"), [("which database?", 14), ("when do we bill clients", 15)])
def test_a_fact_is_found_by_meaning_alone(filled, mode, query, fact):
    assert FACTS[fact] not in texts(filled.search(query, mode="keyword"))
    assert filled.search(query, mode=mode)[0].text == FACTS[fact]


def test_hits_are_ordered_limited_and_point_at_their_line(filled):
    hits = filled.search("written", limit=2)
    assert len(hits) == 2
    assert hits[0].score >= hits[1].score
    assert all(FACTS[hit.line - 1] == hit.text and hit.path == ".memory/project.md" for hit in hits)


def test_filters_narrow_by_kind_and_date(filled):
    decision = filled.remember("Move the API to port 7070", to="decisions")
    assert [hit.id for hit in filled.search("port", kind="decision")] == [decision.id]
    assert [hit.id for hit in filled.search("port", since="yesterday")] == [decision.id]
    assert len(filled.list(until="2026-01-05")) == len(FACTS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " "}, "empty"),
        ({"query": "x", "limit": 0}, "limit"),
        ({"query": "x", "mode": "fuzzy"}, "no mode"),
        ({"query": "x", "kind": "poem"}, "no kind"),
        ({"query": "x", "since": "once"}, "not a date"),
    ],
)
def test_a_bad_argument_is_named(memory, arguments, cause):
    with pytest.raises(MemloreError, match=cause):
        memory.search(**arguments)


def test_show_takes_the_start_of_an_id_and_refuses_an_unknown_one(filled):
    item = filled.list()[5]
    entry = filled.show(item.id[:8])
    assert (entry.id, texts(entry.before), texts(entry.after)) == (item.id, FACTS[3:5], FACTS[6:8])
    with pytest.raises(MemloreError, match="No entry has the id"):
        filled.show("0" * 12)


def test_a_lesson_is_not_hidden_by_the_finding_that_says_the_same(memory):
    said = "No, never push to main, always open a pull request instead"
    told(memory, "one", "Push the tide tables", said)
    assert memory.list(role="findings")
    answer(memory, lesson("Never push to main, always open a pull request instead.", said))
    assert "lessons" in [hit.role for hit in memory.search("push to main pull request", mode="keyword")]


def test_a_lesson_is_not_hidden_by_the_summary_of_its_session(memory):
    told(memory, "one", SAID, reply="Pushes to main are refused.\n\nSo I open a pull request for each change to it.")
    answer(memory, lesson())
    assert "lessons" in [hit.role for hit in memory.search("pull request", mode="keyword")]


def test_a_lesson_is_found_by_the_meaning_of_its_question(memory):
    told(memory, "one", SAID, "set SKF_T2 to 9 and keep QX at 3", "the mascot is a heron")
    answer(
        memory,
        lesson("Set SKF_T2 to 9.", "set SKF_T2 to 9 and", question="Why does the laptop overheat?"),
        lesson("Keep QX at 3.", "and keep QX at 3", question="Why are customers billed twice?"),
    )
    assert memory.search("computer gets too hot", mode="vector")[0].text.startswith("Set SKF_T2 to 9.")
    assert memory.search("duplicate charges on invoices", mode="vector")[0].text.startswith("Keep QX at 3.")


def test_a_lesson_is_found_by_its_cues_and_comes_with_the_users_words_first(memory):
    reply = "Pushes to main are refused, so I opened a pull request."
    told(memory, "one", SAID, reply=reply)
    answer(memory, {**lesson(when=["trunk"]), "quotes": [reply, SAID]})
    (hit,) = memory.search("trunk", mode="keyword")
    assert hit.text.split("\n") == [RULE, f"The user said: “{SAID}”", f"The agent said: “{reply}”"]
    assert memory.show(hit.id).text == RULE
