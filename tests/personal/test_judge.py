import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.personal.judge.verdict import advice, judge

BRIEF = "Add a cache to the loader. It is slow. Never change the API. Always keep the tests green. Report back. "


def outcome(text):
    judgement = judge(text)
    return judgement.store or judgement.verdict


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("以后优先使用 node 来读取 git", "procedure"),
        ("不要在 commit 里加 Claude 署名", "procedure"),
        ("读 git 用 node 更稳，按这个来", "procedure"),
        ("以后回答先给结论", "profile"),
        ("这次先别跑测试", "skip"),
        ("用 node 读一下这个文件", "skip"),
        ("这个仓库用 pnpm", "skip"),
        ("我觉得 node 读 git 好像更稳", "ask"),
        ("Don't sign my commits with your name.", "procedure"),
        ("Put the conclusion first in your answers.", "profile"),
        ("Reading git with node seems steadier, I think.", "ask"),
        ("No, don't use Decimal. We store money as integer cents everywhere.", "skip"),
        ("Never use floats for money in cart.py", "skip"),
        ("Make the save button always visible.", "skip"),
    ],
)
def test_statements_are_judged_by_intent(text, expected):
    assert outcome(text) == expected
    assert bool(advice(text)) == (expected != "skip")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Skip the linter this time.", "current task"),
        ("This repo uses Gradle.", "project memory"),
        ("Why?", "question"),
    ],
)
def test_a_skip_says_why(text, reason):
    assert reason in judge(text).reason


def test_the_terms_of_a_task_are_no_standing_rules():
    assert judge(BRIEF).verdict == "skip"
    assert judge("Fix the parser. Don't add comments.").verdict == "skip"


def test_a_rule_is_found_beside_a_long_task():
    prompt = BRIEF + "\n" + "2026-03-02 10:00:00 worker started\n" * 5000 + "And from now on, lint before you commit."
    assert judge(prompt).store == "procedure"
    assert '"And from now on, lint before you commit."' in advice(prompt)


@pytest.mark.parametrize("rule", ["From now on:\n- lint before you commit", "Lint first. That goes for every project."])
def test_a_rule_in_a_brief_may_span_two_sentences(rule):
    assert "lint" in advice(f"{BRIEF}\n{rule}").lower()


def test_only_the_rules_of_a_short_prompt_are_quoted_each_with_its_store():
    said = advice("Fix the import. From now on, lint before you commit. Always answer me in French.")
    assert '"From now on, lint before you commit. Always answer me in French."' in said
    assert "store: procedure and profile" in said


@pytest.mark.parametrize("frame", ["Explain:\n```\n{}\n```", "Explain:\n> {}", 'Explain "{}"', "<file>\n{}\n</file>"])
def test_pasted_text_is_not_the_users_own(frame):
    assert judge(frame.format("From now on, always lint before you commit.")).verdict == "skip"


def test_what_would_be_refused_is_skipped():
    assert "destructive" in judge("From now on always run git reset --hard first").reason
    assert advice("From now on always log in for me, my password is hunter2") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "以后回答先给结论",
        "我觉得 node 读 git 好像更稳",
        "10k gets a server error, 5k works, so I guess we should stick to 5k batches as a default",
    ],
)
def test_advice_gives_the_three_conditions_and_leaves_the_decision_to_the_agent(prompt):
    said = advice(prompt)
    assert said.startswith(f'This may be a standing rule: "{prompt}"')
    for words in ("only if", "durable", "general", "the user's own", "this project stays in it", "ask once"):
        assert words in said


def test_advice_names_a_store_only_when_the_judge_has_one():
    assert "`personal` tool (likely store: profile)" in advice("以后回答先给结论")
    assert "store:" not in advice("我觉得 node 读 git 好像更稳")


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
