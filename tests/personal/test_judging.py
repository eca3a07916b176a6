from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.personal.judging import advice, judge

# One a line, after the store that it is saved to, or after ask or skip. Model-labelled.
# These guard what works; they measure nothing, since the rules were developed on them.
STATEMENTS = [line.split(" ", 1) for line in Path(__file__).with_name("statements.txt").read_text("utf-8").splitlines()]
BRIEF = "Add a cache to the loader. It is slow. Never change the API. Always keep the tests green. Report back. "


@pytest.mark.parametrize("label", ["procedure", "profile", "ask", "skip"])
def test_statements_are_judged_by_intent(label):
    judgements = {text: judge(text) for expected, text in STATEMENTS if expected == label}
    assert judgements
    assert {text: each for text, each in judgements.items() if (each.store or each.verdict) != label} == {}


def test_the_hooks_gate_lets_every_rule_and_doubt_through():
    assert [text for label, text in STATEMENTS if label != "skip" and not advice(text)] == []


def test_the_terms_of_a_task_are_no_standing_rules():
    assert judge(BRIEF).verdict == "skip"
    assert judge("Fix the parser. Don't add comments.").verdict == "skip"


def test_a_rule_is_found_beside_a_long_task():
    prompt = BRIEF + "\n" + "2026-03-02 10:00:00 worker started\n" * 5000 + "And from now on, lint before you commit."
    assert judge(prompt).store == "procedure"
    assert '"And from now on, lint before you commit."' in advice(prompt)


@pytest.mark.parametrize("frame", ["Explain:\n```\n{}\n```", "Explain:\n> {}", 'Explain "{}"', "<file>\n{}\n</file>"])
def test_pasted_text_is_not_the_users_own(frame):
    assert judge(frame.format("From now on, always lint before you commit.")).verdict == "skip"


def test_what_would_be_refused_is_skipped():
    assert "destructive" in judge("From now on always run git reset --hard first").reason


def test_advice_says_to_save_or_to_ask_at_the_end():
    assert "`personal` tool (store: profile)" in advice("以后回答先给结论")
    assert "ask once, at the end" in advice("我觉得 node 读 git 好像更稳")
    assert advice("这次先别跑测试") == ""


def test_there_is_no_advice_for_a_stored_rule_but_there_is_for_a_changed_one(personal):
    personal.save_procedure("Run the linter before committing.")
    personal.add_preference("用户希望回答先给结论。")
    assert advice("From now on, always run the linter before committing") == advice("以后回答先给结论") == ""
    assert advice("From now on, run the linter after committing")
    assert advice("From now on, never run the linter before committing")


@given(
    st.lists(
        st.sampled_from([*"\n\"'`<>.,?:，。… ", "from now on", "always", "maybe", "以后", "好像", "别", "git"])
        | st.text(max_size=3)
    )
)
def test_any_text_gets_a_verdict(parts):
    judgement = judge(" ".join(parts))
    assert (judgement.store is not None) == (judgement.verdict == "save")
