"""Where `remember` puts a fact, and which notes `compact` keeps. The statements and their labels are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import write


def placed(memory, text, **options):
    result = memory.remember(text, **options)
    return result.role, result.heading


def compacted(memory, project, note, heading="", **options):
    """The block and heading that `compact` would move the note to."""
    bullet = note if note.startswith("- ") else f"- {note}"
    write(project / ".memory/scratch.md", f"## {heading}\n\n{bullet}\n" if heading else f"{bullet}\n")
    return [(each.block, each.category) for each in memory.compact(dry_run=True, **options).notes if each.block]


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
def test_a_statement_goes_to_its_block_and_heading(memory, text, block, category):
    assert placed(memory, text) == (block, category)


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
def test_any_other_fact_is_the_projects(memory, text):
    assert memory.remember(text).role == "project"


def test_a_given_block_is_kept_and_only_the_heading_is_chosen(memory):
    assert placed(memory, "The API listens on port 9090", to="user") == ("user", "Preferences")
    assert placed(memory, "I prefer one database", to="project") == ("project", "Database")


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
def test_decisions_lessons_and_stable_facts_last(memory, project, note, heading):
    assert compacted(memory, project, note, heading)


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
def test_work_in_progress_guesses_and_questions_do_not_last(memory, project, note, heading):
    assert not compacted(memory, project, note, heading)


def test_a_note_that_leaves_scratch_is_placed_by_its_subject(memory, project):
    note = "The admin UI listens on port 8081 for now"
    assert memory.remember(note).role == "scratch"
    assert compacted(memory, project, note, keep=[1]) == [("project", "Ports")]


@given(st.lists(st.sampled_from(["remember ", "记住", "TODO", "?", ":", "a", "é", "^", "~", "$", " "])).map("".join))
def test_any_note_that_is_kept_leaves_scratch(memory, project, text):
    ((block, _),) = compacted(memory, project, f"{text} x", keep=[1])
    assert block in ("core", "user", "project")
