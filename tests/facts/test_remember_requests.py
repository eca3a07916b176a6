""" "Remember that" and its like. The prompts and their labels are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.facts.remember_requests import requested_fact, strip_request


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("remember that we use pnpm", "we use pnpm"),
        ("Please remember: port 9090", "port 9090"),
        ("remember we deploy on Fridays", "we deploy on Fridays"),
        ("Also, remember this - tabs, not spaces", "tabs, not spaces"),
        ("Could you remember that I use fish?", "I use fish"),
        ("Note that CI is slow", "CI is slow"),
        ("Don’t forget that the cache is shared", "the cache is shared"),
        ("Remember to run the linter", "run the linter"),
        ("记住我们用pnpm", "我们用pnpm"),
        ("请记住：端口是9090", "端口是9090"),
        ("帮我记一下，缓存是共享的", "缓存是共享的"),
        ("OK，记住：端口是9090", "端口是9090"),
        ("remember", ""),
        ("remember that", ""),
        ("note that", ""),
        ("Please remember:", ""),
        ("记住。", ""),
    ],
)
def test_a_leading_request_is_dropped(text, fact):
    assert strip_request(text) == fact


@pytest.mark.parametrize(
    "text",
    [
        "Remember-me cookies last 30 days",
        "Remember me is off by default",
        "remember_token is hashed",
        "remember() writes to disk",
        "Notes are kept in SQLite",
        "Note titles are unique",
        "We remember that choice per device",
        "记住密码功能默认关闭",
        "记录保存在数据库里",
        "",
    ],
)
def test_a_fact_that_only_looks_like_a_request_is_kept_whole(text):
    assert strip_request(text) == text


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("remember that we use pnpm not npm", "we use pnpm not npm"),
        ("Remember: staging is read-only", "staging is read-only"),
        ("remember the API listens on 9090", "the API listens on 9090"),
        ("remember that we need Node 20 or later", "we need Node 20 or later"),
        ("remember that the library we picked is GPL", "the library we picked is GPL"),
        ("remember that when CI is red we revert first", "when CI is red we revert first"),
        ("remember to always run the linter", "always run the linter"),
        ("remember that I use fish\n\nNow fix the build", "I use fish"),
        ("记住，我们用pnpm", "我们用pnpm"),
    ],
)
def test_a_prompt_that_asks_to_remember_gives_its_fact(prompt, fact):
    assert requested_fact(prompt) == fact


@pytest.mark.parametrize(
    "prompt",
    [
        "remember that bug we had?",
        "remember that bug we had last week",
        "remember that flaky test? Fix it.",
        "remember when we broke prod",
        "remember when we broke prod, that was fun",
        "Remember how the parser is built",
        "do you remember the port",
        "remember to push when you're done",
        "don't forget to update the changelog",
        "remember that I have a meeting tomorrow",
        "Note that the file is large, so read it in parts",
        "Remember-me is broken",
        "fix the build and remember that we use pnpm",
        "remember:",
        "记住了吗",
        "记得上次那个bug吗？",
        "记得提交代码",
        "别忘了更新文档",
        "记住明天提醒我发版",
    ],
)
def test_questions_and_reminders_give_no_fact(prompt):
    assert requested_fact(prompt) is None


PIECES = st.sampled_from(["remember ", "that ", "记住", "TODO", "?", ":", "\n"]) | st.text(max_size=4)


@given(st.lists(PIECES).map("".join))
def test_any_text_only_loses_its_ends(text):
    assert strip_request(text) in text
    assert (requested_fact(text) or "") in text
