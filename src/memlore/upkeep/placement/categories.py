"""The headings of each block, with the words that name their subject (written as in `cues`).

A fact goes under the first heading whose subject it names.
"""

from memlore.upkeep.placement import cues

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
    "core": {"Identity": cues.PROJECT_NAME, "Language": cues.MAIN_LANGUAGE, "Constraints": cues.CRITICAL},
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
