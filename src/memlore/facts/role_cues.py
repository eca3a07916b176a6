"""The phrases, in English and Chinese, by which a statement shows its block and its heading.

A statement that has none is a fact about the project. Do not add a phrase for one that was misplaced: whoever knows
better names the role. A fact goes under the first heading whose subject it names.

Phrases are separated by commas and match whole words; Chinese ones match anywhere. A phrase also matches with a final
"s", unless it opens the statement. "^" ties a phrase to the start, "$" to the end, and "A ~ B" asks for A and,
later, B.
"""

TEMPORARY = """
^todo:, ^to do:, ^wip, ^fixme, ^next step, ^next steps, ^next:, ^temp:, ^temporary:, ^temporarily, ^work in progress,
^current task, ^for now, for now $, ^right now, right now $, ^working on, ^currently working, ^currently debugging,
i'm working on, i am working on, we're working on, we are working on, ^waiting for, ^waiting on, ^blocked on,
^待办:, ^下一步, ^当前任务, ^临时:, ^正在, 我正在, 我们正在, ^暂时
"""

_PROJECT_NAME = """
^project name, ^project:, project name is, project's name, project is called, project is named, app is called,
product is called,
^项目名, 项目叫, 产品叫
"""
_MAIN_LANGUAGE = """
primary language, main language, primary programming language, main programming language, ^language:, ^written in,
project is written in, codebase is written in,
主要语言, 主语言, 开发语言
"""
_CRITICAL = """
^critical:, ^constraint:, critical constraint, hard constraint, hard requirement, non negotiable,
under no circumstances, must never,
关键约束, 硬性要求, 红线, 严禁
"""

# The user speaks of themselves, or an agent speaks of the user.
ABOUT_THE_USER = """
i prefer, i like, i don't like, i dislike, i hate, i use, i always, i never, i usually, i work, ^i am, ^i'm, ^i have,
^my, ^call me, ask me, tell me, show me, ^user is, ^user prefers, ^user likes, ^the user is, ^the user prefers,
^the user likes, ^preference:,
我喜欢, 我不喜欢, 我更喜欢, 我偏好, 我习惯, 我用, ^我是, ^我叫, ^我的, 叫我, 问我
"""
# One of these, directly followed by a matter of taste, is the user's choice too: "Use tabs", "We use pnpm".
CHOICE = """
^use, ^we use, ^project uses, ^prefer, ^we prefer, ^always, ^never, ^don't, ^do not, ^no, ^keep, ^answer in, ^reply in,
^使用, ^我们用, ^我们使用, ^不要, ^回答
"""

# The rest is for `compact`, which asks of a note in scratch whether the next session will need it.

# Work that is under way, done or still to do.
PROGRESS = """
^currently, ^still, ^now, ^then, ^just, ^need to, i need to, we need to, i'll, ^i'm, ^we're, ^remaining, ^status:,
in progress, halfway, so far, not ~ yet, haven't, still need, still failing, today, tomorrow, yesterday, this week,
this session, this branch, this pr, later $, for now,
^debugging, ^investigating, ^looking, ^trying, ^refactoring, ^fixing, ^implementing,
正在, 暂时, 还没, 尚未, 还要, 今天, 明天, 昨天, 稍后, 回头, ^继续, 一半
"""
DONE = """
^done, ^finished, ^completed, ^fixed, ^added, ^updated, ^removed, ^renamed, ^ran, ^wrote, ^pushed, ^merged, ^created,
^implemented, ^refactored, ^tried, ^started, ^verified, ^bumped, ^i fixed, ^i added, tests pass $, tests passed,
passed $, passing $, failing $, done $, converted $,
已完成, 已修复, 完成了, 修复了, 通过了, 好了, 完了, ^刚, ^已经
"""
CHORE = """
^fix, ^add, ^update, ^remove, ^delete, ^rename, ^check, ^write, ^review, ^refactor, ^implement, ^clean, ^try,
^investigate, ^look, ^finish, ^ask,
^修复, ^添加, ^检查, ^把, 一下
"""
GUESS = """
maybe, perhaps, probably, might, not sure, i think, i guess, i suspect, seems, looks like, hypothesis, ^idea,
可能是, 也许, 好像, 怀疑, 不确定, 是不是
"""

# A rule, a decision or a lesson, which outweighs the marks of progress.
STANDING = """
always, never, must, from now on, by default, whenever, prefer, convention, decided, ^decision, we chose, agreed,
^lesson, ^gotcha, learned, turns out, root cause,
总是, 必须, 一律, 禁止, 以后, 每次, 默认, 约定, 决定, 教训, 根因, 统一
"""
# What makes a report of finished work worth keeping.
EXPLAINED = "because, caused by, due to, requires, so that, since, instead of, 因为, 原因是, 导致, 由于"
# What makes a note a fact even under a heading for temporary ones.
SETTLED = "listens on, runs on, lives in, stored in, depends on, we use, port is, 监听, 端口是, 位于, 我们用"
# What makes a few words a statement and not a label.
STATEMENT = "is, are, has, have, use, runs, needs, 是, 用, 在, 有"

TEMPORARY_HEADINGS = """
todo, to do, wip, progress, current, next, status, done, completed, question, idea, task, blocker, pending, today,
plan, log,
待办, 进行中, 进度, 当前, 下一步, 已完成, 任务, 计划
"""
LASTING_HEADINGS = """
decision, lesson, learning, learned, gotcha, constraint, preference, convention, rule, fact, architecture, finding,
决定, 决策, 教训, 经验, 约束, 偏好, 约定, 规则, 架构
"""


# The heading for a fact that names no subject below.
FALLBACK = {"core": "Project Facts", "user": "Preferences", "project": "General", "scratch": "Notes"}

# What is a matter of taste in any project.
TASTES = {
    "Package Manager": "package manager, pnpm, npm, yarn, bun, pip, uv, poetry, 包管理",
    "Code Style": """
        code style, indentation, tabs, spaces, quotes, semicolon, type hint, docstring, early return,
        代码风格, 缩进, 分号, 注释
    """,
    "Communication": "answer, reply, replies, explanation, emoji, call me, 回答, 回复, 叫我",
}
_GIT = "git, commit, branch, rebase, push, pull request, 提交, 分支"
_TESTS = "test, testing, 测试"

CATEGORIES = {
    "core": {"Identity": _PROJECT_NAME, "Language": _MAIN_LANGUAGE, "Constraints": _CRITICAL},
    "user": {
        "Git Workflow": _GIT,
        **TASTES,
        "Testing": _TESTS,
        "Tools": "editor, ide, shell, terminal, 编辑器, 终端",
        "About Me": "my name, ^i am, ^i'm, timezone, time zone, i work, 我是, 我叫, 时区",
    },
    "project": {
        "Decisions": "decided, decision, chose, 决定, 决策",
        "Gotchas": "gotcha, beware, pitfall, workaround, 坑",
        "Ports": "port, listens on, 端口",
        "Deployment": "deploy, deployed, deployment, staging, production, 部署, 上线",
        "Database": "database, schema, migration, 数据库",
        "Testing": _TESTS,
        "Build": "build, ci, 构建",
        "Git Workflow": _GIT,
        "API": "api, endpoint, 接口",
        "Architecture": "architecture, module, service, 架构, 模块, 服务",
    },
    "scratch": {
        "To Do": "todo, to do, fixme, ^next, 待办, 下一步",
        "Current Task": "wip, working on, current task, debugging, 正在, 当前任务",
    },
}
