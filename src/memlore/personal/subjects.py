"""The kinds of work that rules are about. They name a new topic, and tie a prompt to a topic across languages."""

from typing import NamedTuple

from memlore.personal.phrases import Phrases, spaced


class Subject(NamedTuple):
    """A topic's name, and its title and `Use when:` in English and in Chinese."""

    name: str
    english: tuple[str, str]
    chinese: tuple[str, str]
    cues: Phrases


GENERAL = Subject("general-rules", ("General Rules", "doing any task."), ("通用规则", "处理任何任务时。"), Phrases())

# A rule about two of these is filed under the earlier: "run the tests before a release" is needed at a release.
_SUBJECTS = (
    Subject(
        "releasing",
        ("Releasing", "releasing or publishing a version."),
        ("发布版本", "发布版本时。"),
        Phrases("release|releases|releasing|publish*", "发布|发版"),
    ),
    Subject("deploying", ("Deploying", "deploying."), ("部署", "部署或上线时。"), Phrases("deploy*", "部署|上线")),
    Subject(
        "pull-requests",
        ("Pull Requests", "opening or updating a pull request."),
        ("合并请求", "创建或更新 PR 时。"),
        Phrases("pr|prs|pull request*|merge request*", "合并请求"),
    ),
    Subject(
        "committing",
        ("Committing", "making a commit."),
        ("提交代码", "提交代码时。"),
        Phrases("commit|commits|committing", "提交"),
    ),
    Subject(
        "reviewing-code",
        ("Reviewing Code", "reviewing code."),
        ("代码评审", "评审代码时。"),
        Phrases("review|reviews|reviewing", "评审|审查"),
    ),
    Subject(
        "using-git",
        ("Using Git", "working with git."),
        ("使用 Git", "使用 git 时。"),
        Phrases("git|branch|branches|rebas*|push|pushing|force-push*|merge|merging", "分支|推送|变基"),
    ),
    Subject(
        "database-changes",
        ("Database Changes", "changing or migrating a database."),
        ("数据库变更", "修改或迁移数据库时。"),
        Phrases("database*|migration*|sql", "数据库|表结构"),
    ),
    Subject(
        "dependencies",
        ("Dependencies", "installing or upgrading dependencies."),
        ("依赖管理", "安装或升级依赖时。"),
        Phrases("dependenc*|deps|package manager*|install*|pnpm|npm|yarn|pip|uv", "依赖|包管理|装包|安装"),
    ),
    Subject(
        "debugging",
        ("Debugging", "finding or fixing a bug."),
        ("排查问题", "排查或修复 bug 时。"),
        Phrases("debug*|bug|bugs|bugfix*", "调试|排查"),
    ),
    Subject(
        "testing",
        ("Testing", "writing or running tests."),
        ("测试", "编写或运行测试时。"),
        Phrases("test|tests|testing|pytest|jest|vitest", "测试|单测"),
    ),
    Subject(
        "writing-docs",
        ("Writing Docs", "writing documentation."),
        ("编写文档", "编写文档时。"),
        Phrases("docs|documentation|readme*", "文档"),
    ),
)


def subjects_of(text: str) -> list[Subject]:
    form = spaced(text)
    return [subject for subject in _SUBJECTS if subject.cues.within(form)]
