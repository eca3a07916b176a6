import random

import pytest

from memlore.capture.findings.turn import CATEGORIES, Turn
from memlore.capture.turn_end import findings_of
from memlore.events import COMMAND, EDIT, PROMPT, QUESTION, REPLY, REPORT, SKILL, TASK, TOOL, Event

ASSERTION = "AssertionError: add(2, 3) should be 5"


def asks(text):
    return Event(PROMPT, "s", text)


def says(text):
    return Event(REPLY, "s", text)


def runs(command):
    return Event(COMMAND, "s", command)


def fails(command, error):
    return Event(COMMAND, "s", command, output=error, failed=True)


def edits(file, old="a - b", new="a + b"):
    return Event(EDIT, "s", new, name="edit", files=(file,), output=old)


def found(*events, before=()):
    task = next((event.text for event in (*events, *before) if event.type == PROMPT), "")
    return findings_of(Turn(events, before, task))


def fixes(*events, before=()):
    return [finding.fix for finding in found(*events, before=before) if finding.shape == "fix"]


EARLIER = (asks("Add a date picker to the booking form"), edits("form.js"), says("Done."))


@pytest.mark.parametrize(
    "events",
    [
        [asks("hi"), says("Hello! How can I help you today?")],
        [asks("what is here?"), runs("ls"), says("There are three files: `a.py`, `b.py` and `c.py`.")],
        [asks("Add retries to the uploader"), says("API Error: 429 rate limit exceeded. Try again later.")],
        [fails("./sync", "HTTP 429: rate limit exceeded"), runs("./wait"), runs("./sync")],
        [asks("skip the tests this time"), says("Okay, skipping them.")],
        [asks("No, don't run the linter for now"), says("Okay.")],
        [asks("What is a good pattern?"), says("A risk of this approach is a bug. The best practice is a decision.")],
        [asks("thanks"), says("Glad that the date picker on the booking form suits the harbour office staff.")],
        [asks("How do tides work?"), says("The moon pulls the ocean into two bulges that circle the earth. " * 20)],
        [Event(QUESTION, "s", "Which store should hold sessions?", output="Redis (Recommended)")],
        [asks("push"), runs("git push"), says("`git push` failed because ssh could not connect to host github.com.")],
        [asks("Rewrite the parser"), edits("parser.py"), says("Now let me update `lexer.py` to match the parser.")],
    ],
)
def test_small_talk_keywords_and_passing_matters_give_nothing(events):
    assert found(*events, before=EARLIER) == []


@pytest.mark.parametrize(("reply", "why"), [("Done.", ""), ("add() subtracted instead of adding.",) * 2])
def test_a_failure_an_edit_and_a_pass_are_one_fix(reply, why):
    command = "python3 -B test_calc.py"
    events = [fails(command, ASSERTION), edits("calc.py"), runs(command), says(reply)]
    [finding] = found(asks("Fix the failing test in calc.py"), *events)
    assert (finding.shape, finding.command, finding.error, finding.why) == ("fix", command, ASSERTION, why)
    assert finding.fix == "In calc.py, changed `a - b` to `a + b`."
    assert (finding.files, finding.task) == (("calc.py",), "Fix the failing test in calc.py")
    assert all(part in finding.what for part in (command, ASSERTION, finding.fix))


@pytest.mark.parametrize(
    ("command", "error", "then", "fix"),
    [
        ("pytest", "No module named 'yaml'", ["ls", "pip install pyyaml", "pytest -q"], "Ran `pip install pyyaml`."),
        ("npm test", "Error: no table users", ["npm run migrate", "npm test | tail"], "Ran `npm run migrate`."),
        ("npm test", "Cannot find module './dist'", ["npm run build", "npm test"], "Ran `npm run build`."),
        ("make test", "", ["./seed.sh", "make test"], "Ran `./seed.sh`."),
        ("pytest", "pytest: command not found", ["uv run pytest -x"], "Use `uv run pytest` instead of `pytest`."),
        ("pytest", "pytest: command not found", [". v/bin/activate && pytest"], "Run `. v/bin/activate` first."),
        ("python a.py", "python: command not found", ["python3 a.py"], "Use `python3` instead of `python`."),
        ("uv run pytest a.py", "uv: command not found", ["pytest a.py"], "Leave out `uv run`."),
        ("npm i dayjs", "npm error ERESOLVE", ["npm i --force dayjs"], "Use `npm i --force` instead of `npm i`."),
        (
            "npm ci",
            "npm error ERESOLVE",
            ["npm ci --legacy-peer-deps"],
            "Use `npm ci --legacy-peer-deps` instead of `npm ci`.",
        ),
        ("make doc", "No rule to make target `doc'.", ["make docs"], "Use `make docs` instead of `make doc`."),
        ("yarn build", "yarn: command not found", ["pnpm build"], "Use `pnpm` instead of `yarn`."),
        ("npm test", "Error: expected 09:00", ["TZ=UTC npm test"], "Use `TZ=UTC npm test` instead of `npm test`."),
    ],
)
def test_a_command_or_a_corrected_line_is_a_fix(command, error, then, fix):
    assert fixes(fails(command, error), *map(runs, then)) == [fix]


def test_the_failure_may_be_in_the_turn_before_but_is_reported_once():
    failure = [asks("Run the tests"), fails("pytest", ASSERTION)]
    mending = [asks("fix it"), edits("calc.py"), runs("pytest")]
    assert len(fixes(*mending, before=failure)) == 1
    assert fixes(asks("again"), runs("pytest"), before=failure + mending[1:]) == []


def test_several_attempts_are_one_fix():
    attempts = [fails("pytest", ASSERTION), edits("calc.py", new="a * b"), fails("pytest", ASSERTION)]
    [fix] = fixes(*attempts, edits("calc.py", old="a * b"), runs("pytest"))
    assert "`a + b`" in fix


@pytest.mark.parametrize(
    "events",
    [
        [edits("a.py"), fails("pytest", "NameError: name 'totl' is not defined"), edits("a.py"), runs("pytest")],
        [edits("a.py"), fails("ruff check", "a.py:1:8: F401 unused"), runs("ruff check --fix"), runs("ruff check")],
        [edits("tests/test_a.py"), fails("pytest", ASSERTION), edits("a.py"), runs("pytest")],
        [edits("a.py"), fails("pytest", ASSERTION), edits("tests/test_a.py"), runs("pytest")],
        [fails("pytest", ASSERTION), runs("git status"), runs("pytest -v")],
        [fails("pytest", ASSERTION), runs("pytest --deselect=tests/test_a.py")],
        [fails("pytest", ASSERTION), edits("a.py"), runs("mypy")],
        [fails("git push", "fatal: Authentication failed"), runs("git push --set-upstream origin tides")],
        [fails("go test", "panic: no port"), runs("mkdir /tmp/try"), runs("go build /tmp/try"), runs("go test")],
        [fails("make test", ASSERTION), *(runs(f"./probe {n}") for n in range(5)), runs("make test")],
        [fails("go test ./...", "panic: no port"), runs("GOOS=windows go test -exec=true ./...")],
        [fails("go test ./...", "panic: no port"), runs("go test ./b"), runs("go vet ./..."), runs("go test ./...")],
        [fails("npm test", ASSERTION), runs("npm run test:unit"), runs("npm run build"), runs("npm test")],
        [fails("cargo test", ASSERTION), runs("cargo check && cargo test")],
        [fails("pytest", ASSERTION), runs("./ci.sh")._replace(output="4 passed in 0.1s"), runs("pytest")],
        [fails("pytest", "connection refused"), runs("curl localhost:8000/health"), runs("pytest")],
        [fails("pytest", ASSERTION), edits("README.md"), runs("pytest")],
        [fails("pytest", ASSERTION), edits("a.py", "", "print(a)"), edits("a.py", "print(a)", ""), runs("pytest")],
        [fails("cat a.txt", "No such file or directory"), edits("a.txt"), runs("cat a.txt")],
    ],
)
def test_churn_luck_and_unproven_changes_are_no_fix(events):
    assert fixes(*events) == []


@pytest.mark.parametrize("file", ["requirements.txt", "docs/tides.md"])
def test_a_list_of_packages_or_a_document_that_the_error_names_can_be_the_fix(file):
    assert len(fixes(fails("make site", "Error: bad link in tides.md"), edits(file), runs("make site"))) == 1


def test_a_count_of_failures_is_not_stored_as_the_error():
    [finding] = found(fails("pytest", "1 failed, 3 passed in 0.2s"), runs("./seed.sh"), runs("pytest"))
    assert (finding.what, finding.error) == ("`pytest` failed. Ran `./seed.sh`.", "")


def test_a_setting_that_new_code_needed_is_a_fix():
    events = [edits("a.py"), fails("pytest", "No module named 'yaml'"), edits("pyproject.toml", "", '"pyyaml",')]
    assert fixes(*events, runs("pytest")) == ['In pyproject.toml, added `"pyyaml",`.']


def test_a_finished_task_keeps_what_lasts_of_its_reply():
    reply = """Perfect! 🎉 Here's what I did:

## Changes
I've successfully added retries to `upload()` (lines 10-31):
- Waits **twice** as long after each [failure](http://x.test/a)
- Gives up after five tries

| File | Lines |
|---|---|
| up.py | 21 |

The loop looks like this:
```python
for attempt in range(5):
    send()
```
All 12 tests pass. As described above, it is safe.

## Benefits
- Fewer lost uploads

Want me to commit it?"""
    [finding] = found(asks("Can you please make uploads survive a flaky network"), edits("up.py"), says(reply))
    assert (
        finding.what
        == "Added retries to `upload()`: Waits twice as long after each failure. Gives up after five tries."
    )
    assert (finding.shape, finding.task, finding.files) == ("task", "make uploads survive a flaky network", ("up.py",))


def test_a_long_account_ends_at_a_whole_sentence():
    reply = " ".join(f"Moved `handler_{number}` into its own module." for number in range(60))
    [finding] = found(asks("Split the handlers"), edits("app.py"), says(reply))
    assert 500 < len(finding.what) <= 600
    assert finding.what.endswith("own module.")


def test_a_plan_gives_the_task_its_title_and_its_reason():
    plan = "Implement this plan:\n\n# 修复索引不刷新\n\n## 背景\n\n切换会话后仍显示旧文件。\n\n## 步骤\n\n改代码。"
    [finding] = found(asks(plan), edits("index.ts"), says("完成。现在 `sessionId` 变化时会清空文件索引并重新加载。"))
    assert (finding.task, finding.why) == ("修复索引不刷新", "切换会话后仍显示旧文件。")
    assert finding.what == "修复索引不刷新。 现在 `sessionId` 变化时会清空文件索引并重新加载。"


def test_after_a_terse_reply_the_request_is_the_account():
    [finding] = found(*EARLIER)
    assert finding.what == "Done, in form.js: Add a date picker to the booking form."


def test_a_turn_that_only_commits_gives_nothing():
    message = "Cache tide tables for an hour\n\nThe harbour API allows sixty calls a day."
    reply = says("The branch `tides` holds the hourly cache around the harbour client, with its tests.")
    assert found(asks("Hand the harbour cache in"), runs(f"git commit -m '{message}'"), reply, before=EARLIER) == []


@pytest.mark.parametrize("kind", [TASK, SKILL, REPORT])
def test_a_task_summary_a_skill_result_and_a_report_count(kind):
    text = "Sessions expire in `auth/store.py`, which sweeps Redis every minute."
    [finding] = found(Event(kind, "s", text, name="Find session expiry", agent="explorer"))
    assert (finding.what, finding.task, finding.agent) == (text, "Find session expiry", "explorer")
    assert found(Event(kind, "s", "", name="Find session expiry")) == []


def test_of_a_long_report_only_the_conclusion_is_kept_and_of_a_review_nothing():
    conclusion = "Sessions expire in `auth/store.py`, which sweeps Redis every minute and ignores the cookie's own age."
    text = "## Files\n\n" + "The folder holds `many.py` modules.\n" * 40 + "\n## Conclusion\n\n" + conclusion
    assert [finding.what for finding in found(Event(REPORT, "s", text, name="Explore expiry"))] == [conclusion]
    assert found(Event(REPORT, "s", text, name="Review the diff")) == []


CAUSE = "Root cause: the worker opens the database before it forks, so both processes share one socket."
DECISION = "I chose SQLite over Postgres for the tide cache because it needs no server."


@pytest.mark.parametrize("work", [[], [edits("worker.py")]])
@pytest.mark.parametrize(
    ("said", "category"),
    [
        (CAUSE, "issue"),
        ("根本原因是 `resetState` 的依赖变化后会重新建立连接，形成循环。", "issue"),
        (DECISION, "decision"),
        ("The tide cache lives in one SQLite file beside the harbour list.", "learning"),
    ],
)
def test_a_turns_last_word_is_its_summary_and_keywords_only_name_the_category(work, said, category):
    [finding] = found(asks("Look into the tide worker"), *work, says(f"{said}\n\nShall I go on?"))
    assert (finding.shape, finding.category, finding.what) == ("task", category, said)


@pytest.mark.parametrize("said", [CAUSE, DECISION])
def test_what_is_said_on_the_way_is_no_finding(said):
    assert found(asks("Look into the tide worker"), says(said), runs("./worker")) == []


@pytest.mark.parametrize(("end", "count"), [("", 1), ("Should I move the pool or the fork?", 0)])
def test_a_long_answer_is_a_summary_after_research_that_leaves_nothing_open(end, count):
    details = " ".join(f"`handler_{number}` takes a connection from the pool." for number in range(25))
    reads = [Event(TOOL, "s", file, name="Read") for file in ("worker.py", "pool.py", "app.py")]
    told = found(asks("Why does the worker hang?"), *reads, says(f"{CAUSE}\n\n{details}\n\n{end}"))
    assert [finding.what[: len(CAUSE)] for finding in told] == [CAUSE] * count


def test_a_drawn_frame_is_no_part_of_a_summary():
    [finding] = found(asks("Pick a store"), says(f"`★ Insight {'─' * 30}`\n{DECISION}\n`{'─' * 40}`"))
    assert finding.what == DECISION


@pytest.mark.parametrize(
    ("prompt", "what"),
    [
        ("No, use pnpm, not npm", "use pnpm, not npm."),
        ("Don't mock the database. It hid a broken migration.", "Don't mock the database. It hid a broken migration."),
        ("Never edit the generated client by hand", "Never edit the generated client by hand."),
        ("That's wrong, prices are stored in cents", "prices are stored in cents."),
        ("不对，应该用 pnpm 而不是 npm", "应该用 pnpm 而不是 npm。"),
    ],
)
def test_a_correction_is_kept_in_the_users_words(prompt, what):
    [finding] = found(asks(prompt), says("Understood."), before=EARLIER)
    assert (finding.shape, finding.origin, finding.what, finding.task) == ("correction", "user", what, EARLIER[0].text)


@pytest.mark.parametrize(
    "prompt",
    [
        *("no", "No, thanks", "No, it is still broken", "Don't commit yet", "Why don't we use pnpm?", "never mind"),
        *("Don't change anything, just explain the loop", "先不要提交调试日志", "Remember: never deploy on Fridays"),
        "Actually, run the tests",
    ],
)
def test_a_remark_for_the_moment_is_no_correction(prompt):
    assert found(asks(prompt), says("Okay."), before=EARLIER) == []


def test_any_jumble_gives_only_well_formed_findings():
    parts = [
        "Root cause: ",
        "Added ",
        "`a.py` ",
        "\n",
        "\n- ",
        "```",
        "## ",
        "**",
        "No, ",
        "never ",
        "。",
        ". ",
        ":",
        "| ",
    ]
    parts += [
        "I chose ",
        "because ",
        "tide harbour sweeps Redis hourly ",
        "git commit -m '",
        "pytest ",
        "Summary",
        "x" * 700,
    ]
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(parts, k=chance.randrange(12)))

    kinds = [PROMPT, REPLY, COMMAND, EDIT, TOOL, REPORT, TASK, QUESTION]
    for _ in range(400):
        events = [
            Event(kind, "s", text(), files=("a.py",), output=text(), failed=chance.random() < 0.3)
            for kind in chance.choices(kinds, k=8)
        ]
        for finding in found(*events[3:], before=events[:3]):
            assert 0 < len(finding.what) <= 620
            assert finding.category in CATEGORIES
            assert "\n" not in finding.what + finding.task


ROOT = "根本原因是 `export.py` 没有写入 BOM，Excel 按 GBK 解析导致乱码。"


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (f"{ROOT}\n\n我把编码改成了 `utf-8-sig`。测试全部通过。", "我把编码改成了 `utf-8-sig`。"),
        (f"{ROOT}\n\n我将编码改为 `utf-8-sig`。", "我将编码改为 `utf-8-sig`。"),
        (f"{ROOT}已改为 `utf-8-sig`，测试全部通过，已提交。", "已改为 `utf-8-sig`。"),
        (f"{ROOT}修复：先判断是否要给 Excel 用。", "修复：先判断是否要给 Excel 用。"),
        (f"{ROOT}现在每次导出请求都会写入它。", "现在每次导出请求都会写入它。"),
        (f"{ROOT}用户下载的文件现在带有它。", "用户下载的文件现在带有它。"),
        (f"{ROOT}现在编码检查通过后才写入。", "现在编码检查通过后才写入。"),
        (f"{ROOT}{ROOT}改用 `utf-8-sig` 编码。", "改用 `utf-8-sig` 编码。"),
        (f"## 原因\n\n{ROOT}\n\n## 修复\n\n编码换成 `utf-8-sig`。\n\n## 验证\n\n都正常。", "编码换成 `utf-8-sig`。"),
    ],
)
def test_a_chinese_summary_keeps_cause_and_remedy_and_loses_the_status(reply, remedy):
    told = found(asks("修复订单导出乱码的问题"), edits("export.py"), says(reply))
    assert [finding.what for finding in told] == [f"{ROOT} {remedy}"]


def test_a_summary_runs_on_across_headings():
    cause, fix = "`export.py` wrote the CSV without a BOM, so Excel parsed it as cp1252.", "It uses `utf-8-sig` now."
    [finding] = found(asks("Mend the export"), edits("export.py"), says(f"## Root cause\n{cause}\n## Fix\n{fix}"))
    assert finding.what == f"{cause} {fix}"


def test_a_title_does_not_lead_an_account_that_says_it_already():
    reply = "在 `sessionId` 变化时清空缓存，修复索引不刷新的问题。"
    [finding] = found(asks("# 修复索引不刷新\n\n改代码。"), edits("index.ts"), says(reply))
    assert finding.what == reply


def test_a_task_that_starts_with_the_word_for_request_keeps_it():
    [finding] = found(
        asks("请求超时后要重试"), edits("client.py"), says("现在 `client.py` 在超时后按指数退避重试三次。")
    )
    assert finding.task == "请求超时后要重试"


@pytest.mark.parametrize(
    ("account", "category"),
    [
        ("feat: report an error for each corrupted archive in `manifest.py`, with its path and size.", "learning"),
        ("Added issue forms for bug reports to `manifest.py`, which ask for the version and the error.", "learning"),
        ("Fixed the bug in `manifest.py` that dropped the last archive of every folder from the list.", "issue"),
    ],
)
def test_new_work_is_no_issue_though_it_speaks_of_errors(account, category):
    [finding] = found(asks("Work on the archive manifest"), edits("manifest.py"), says(account))
    assert (finding.shape, finding.category) == ("task", category)


def test_another_folder_is_the_fix_of_something_missing():
    failure = fails("node dump.js", "Error: Cannot find module 'better-sqlite3'")
    assert fixes(failure, runs("cd cli && node dump.js")._replace(cwd="cli")) == ["Run it in `cli`."]


def test_the_step_whose_path_the_error_names_is_the_one_that_failed():
    failure = fails("git add docs/plans/a.md && git commit -m a", "These paths are ignored: docs/plans")
    assert fixes(failure, runs("git add -f docs/plans/a.md")) == ["Use `git add -f` instead of `git add`."]
