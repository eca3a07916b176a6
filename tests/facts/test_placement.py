"""The statements and their labels are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.facts.placement import is_lasting, lasting_place, place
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


@pytest.mark.parametrize(
    ("text", "block", "category"),
    [
        ("The project is called Lanternfish", "core", "Identity"),
        ("The primary language is Go", "core", "Language"),
        ("Critical constraint: no customer data may leave the EU", "core", "Constraints"),
        ("We must never store card numbers", "core", "Constraints"),
        ("主要语言是Java", "core", "Language"),
        ("we use pnpm not npm", "user", "Package Manager"),
        ("remember that we use pnpm not npm", "user", "Package Manager"),
        ("Project uses pnpm, not npm", "user", "Package Manager"),
        ("我们用pnpm，不用npm", "user", "Package Manager"),
        ("Use tabs, not spaces", "user", "Code Style"),
        ("Keep answers short, skip the recap at the end", "user", "Communication"),
        ("Ask me before installing new dependencies", "user", "Preferences"),
        ("I always rebase before I push", "user", "Git Workflow"),
        ("My editor is Helix", "user", "Tools"),
        ("My timezone is Europe/Lisbon", "user", "About Me"),
        ("The user prefers dark mode", "user", "Preferences"),
        ("回答请用中文", "user", "Communication"),
        ("The API listens on port 9090", "project", "Ports"),
        ("We chose SQLite over Postgres because it's single-tenant", "project", "Decisions"),
        ("We deploy only on Tuesdays", "project", "Deployment"),
        ("Never push to main", "project", "Git Workflow"),
        ("The reporting service is written in Scala", "project", "Architecture"),
        ("The wiper supports portable bundles", "project", "General"),
        ("We're working on the auth module", "scratch", "Current Task"),
        ("TODO: add retries to the uploader", "scratch", "To Do"),
        ("TODO add retries to the uploader", "scratch", "To Do"),
        ("- [ ] add retries to the uploader", "scratch", "Notes"),
        ("Waiting for Dana to review #412", "scratch", "Notes"),
        ("Commented out the cache check for now", "scratch", "Notes"),
        ("正在排查登录超时的问题", "scratch", "Current Task"),
    ],
)
def test_a_statement_goes_to_its_block_and_heading(text, block, category):
    assert place(text) == (block, category)


@pytest.mark.parametrize(
    "text",
    [
        "Bootstrap estimates 8 KiB per commit",
        "npm install fails on M1 unless you set CXXFLAGS",
        "Never build the release image with npm",
        "Next.js app router is used for all new pages",
        "Pending orders expire after 15 minutes",
        "Todo items are kept in SQLite",
        "Bumped Node to 22",
        "The app requires iOS 17 or later.",
        "Users prefer the dark theme by default",
        "The user's session ends after an hour",
        "The gateway prefers IPv6",
        "Always check with Dana before touching invoices",
        "已支付的订单不能修改地址",
        "客户更喜欢月结",
        "用户的回复保存三十天",
        "周会改到每周四了",
    ],
)
def test_any_other_fact_is_the_projects(text):
    assert place(text).block == "project"


def test_a_given_block_is_kept_and_only_the_heading_is_chosen():
    assert place("The API listens on port 9090", "user") == ("user", "Preferences")
    assert place("I prefer one database", "project") == ("project", "Database")


@pytest.mark.parametrize(
    ("note", "heading"),
    [
        ("Decided today to keep sessions in Redis", ""),
        ("- [2026-03-02] Timestamps are stored in UTC", "Notes"),
        ("Fixed the hang: turns out the pool must be closed first", "Done"),
        ("Cursor pagination", "Decisions"),
        ("The API listens on port 9090", "Current Task"),
        ("Temporary files go in /var/tmp/app and are purged hourly", ""),
        ("The plugin works on Node 20 and later", ""),
        ("金额字段统一用分存储", ""),
    ],
)
def test_decisions_lessons_and_stable_facts_last(note, heading):
    assert is_lasting(note, heading)


@pytest.mark.parametrize(
    ("note", "heading"),
    [
        ("WIP: the form must validate dates", ""),
        ("- [ ] always retry uploads", ""),
        ("Fixed the typo in the README", ""),
        ("My branch is still failing", ""),
        ("We're refactoring the auth module", ""),
        ("The fixtures can be cleaned later", ""),
        ("3 of 7 endpoints converted", ""),
        ("Maybe the leak is in the websocket handler", "Findings"),
        ("Should we drop Redis?", "Decisions"),
        ("Add retries to the uploader", ""),
        ("The uploader has retries", "Done"),
        ("列表页写好了，详情页没动", ""),
        ("可能是缓存没刷新", ""),
        ("", ""),
    ],
)
def test_work_in_progress_guesses_and_questions_do_not_last(note, heading):
    assert not is_lasting(note, heading)


def test_a_note_that_leaves_scratch_is_placed_by_its_subject():
    note = "The admin UI listens on port 8081 for now"
    assert place(note).block == "scratch"
    assert lasting_place(note) == ("project", "Ports")


PIECES = st.sampled_from(["remember ", "that ", "记住", "TODO", "?", ":", "\n"]) | st.text(max_size=4)


@given(st.lists(PIECES).map("".join))
def test_any_text_has_a_lasting_place_and_only_loses_its_ends(text):
    assert lasting_place(text).block in ("core", "user", "project")
    assert strip_request(text) in text
    assert (requested_fact(text) or "") in text
