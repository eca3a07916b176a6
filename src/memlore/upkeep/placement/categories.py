"""The headings of each block, with their cue phrases (written as in `cues`).

The heading with the most cues in a statement wins; of equals, the earlier one.
"""

FALLBACK = {"core": "Project Facts", "user": "Preferences", "project": "General", "scratch": "Notes"}

_CORE = {
    "Constraints": """
        must, never, cannot, can't, constraint, critical, requirement, forbidden, not allowed, compliant, hard rule,
        non negotiable, has to, ^no, circumstances, hipaa, gdpr, don't ever,
        必须, 禁止, 严禁, 不能, 不得, 不允许, 约束, 红线, 硬性, 绝不, 绝对不, 合规, 不可, 不许
    """,
    "Language": """
        language, written in, python, typescript, javascript, rust, golang, in go, java, kotlin, swift, ruby, php,
        c++, c#, elixir, scala,
        语言, 编写
    """,
    "Identity": """
        name, called, named, codename,
        项目名, 名称, 名字, 叫, 代号
    """,
    "Purpose": """
        purpose, goal, mission, building, is a, is an, audience, target users, this project,
        目标, 目的, 定位, 是一, 是个, 在做, 项目是, 产品是
    """,
    "License": """
        license, licence, licensed,
        许可, 开源协议
    """,
}

_USER = {
    "Package Manager": """
        package manager, pnpm, npm, yarn, bun, pip, uv, poetry, pipenv, conda, pdm, homebrew, brew, maven, gradle,
        包管理
    """,
    "Communication": """
        reply, replies, respond, response ~ short, answer, explain, explanation, concise, terse, brief, verbose,
        tone, emoji, apologize, apologise, apologizing, summary, summaries, summarize, summarizing, preamble,
        bullet points, call me, tell me, speak, talk to me, english, chinese, jargon, small talk, spelling,
        回复, 回答, 解释, 简洁, 简短, 啰嗦, 废话, 语气, 中文, 英文, 表情, 叫我, 总结, 沟通, 交流, 结论, 道歉
    """,
    "Git Workflow": """
        commit, committing, branch, branches, rebase, squash, merge, pull request, pr, push, pushing, git, amend,
        commit message, pr description,
        提交, 分支, 合并, 变基, 推送代码, 提交信息
    """,
    "Testing": """
        test, testing, tdd, pytest, unittest, jest, vitest, mocha, playwright, cypress, mock, coverage,
        测试, 单测, 覆盖率
    """,
    "Code Style": """
        style, indent, indentation, tab, spaces, quote, semicolon, trailing comma, line length, lines under, naming,
        camelcase, snake_case, kebab case, pascalcase, type hint, type annotation, docstring, early return,
        functional, inheritance, composition, named export, default export, arrow function, const, f string,
        variable name, ternary, ternaries, class component, one liner, comprehension, magic number, async await,
        functions short, small function, pure function, short function, long function, functions under, imports,
        comments, inline comment, code comment, use var,
        风格, 缩进, 空格, 引号, 分号, 命名, 驼峰, 下划线, 注释, 类型注解, 类型标注, 行宽, 变量名, 继承, 每行, 函数式,
        纯函数, 函数不要, 函数尽量, 箭头函数
    """,
    "Tools": """
        editor, ide, vim, neovim, nvim, emacs, vscode, vs code, jetbrains, intellij, pycharm, zsh, fish, bash, tmux,
        terminal, ripgrep, rg, grep, fd, prettier, eslint, biome, ruff, black, flake8, mypy, pyright, gofmt, clippy,
        formatter, linter, macos, dark mode, podman,
        编辑器, 终端, 格式化, 命令行
    """,
    "Workflow": """
        workflow, ask, plan first, a plan, confirm, confirmation, permission, approval, review, step by step,
        small steps, diff, check with me, lint, touch, without asking, installing,
        工作流, 先问, 问我, 确认, 计划, 方案, 同意, 小步, 评审, 改代码
    """,
    "About Me": """
        my name, i am, i'm, timezone, time zone, i work,
        我是, 我叫, 时区
    """,
}

_PROJECT = {
    "Decisions": """
        decided, decision, chose, chosen, picked, went with, opted, settled on, agreed, switched, moved from,
        rejected, in favor of, adr, we chose, we decided, we picked, we went with, we switched,
        决定, 决策, 选择, 选了, 选用, 选型, 改用, 放弃, 换成, 我们决定, 我们选
    """,
    "Gotchas": """
        gotcha, beware, careful, watch out, pitfall, caveat, flaky, silently, breaks, fails, crashes, hangs,
        workaround, otherwise, or else, turns out, root cause, lesson, bug, doesn't work, won't, quirk,
        race condition, deadlock, leak, times out, caused by, choke,
        坑, 小心, 注意, 否则, 不然, 报错, 失败, 崩溃, 卡死, 导致, 根因, 教训, 不稳定, 会挂
    """,
    "Ports": """
        port, listens on, localhost,
        端口, 监听
    """,
    "Deployment": """
        deploy, deployed, deployment, release, staging, production, prod, kubernetes, k8s, helm, terraform, docker,
        vercel, heroku, fly io, ecs, hosted, rollback, nginx, region,
        部署, 发布, 上线, 生产环境, 预发, 回滚, 发版, 镜像
    """,
    "Database": """
        database, db, postgres, postgresql, mysql, sqlite, mongodb, schema, migration, table, column, orm, prisma,
        sql,
        数据库, 迁移, 字段, 索引, 分表, 主库, 从库
    """,
    "Authentication": """
        auth, authentication, authorization, login, oauth, jwt, sso, token, cookie, password,
        认证, 鉴权, 登录, 权限, 密码
    """,
    "Integrations": """
        integration, integrates, webhook, third party, stripe, twilio, sendgrid, slack, sentry, datadog, s3,
        salesforce, vendor, sdk,
        集成, 对接, 第三方接口, 回调, 微信, 支付宝, 短信, 钉钉
    """,
    "Testing": """
        test, fixture, e2e, pytest, jest, vitest, playwright, coverage, integration test, unit test,
        测试, 单测
    """,
    "Build": """
        build, ci, github actions, jenkins, pipeline, compile, webpack, vite, makefile, generated,
        构建, 编译, 打包, 流水线
    """,
    "Configuration": """
        config, configuration, env, environment variable, setting, feature flag,
        配置, 环境变量, 开关
    """,
    "API": """
        api, endpoint, route, graphql, grpc, rest, rate limit, pagination,
        接口, 路由, 限流, 分页
    """,
    "Modules": """
        module, package, folder, directory, lives in, live in, src, responsible for, entry point,
        模块, 目录, 位于, 负责, 入口
    """,
    "Architecture": """
        architecture, monorepo, monolith, microservice, service, layer, frontend, backend, queue, event, cache,
        redis, kafka, rabbitmq, worker, pattern,
        架构, 服务, 前端, 后端, 队列, 缓存, 分层
    """,
}

_SCRATCH = {
    "To Do": """
        todo, to do, fixme, next, need to, still need, tomorrow, later, remaining, follow up, reminder,
        待办, 下一步, 接下来, 明天, 还要, 还需要, 回头, 稍后
    """,
    "Current Task": """
        wip, working on, in progress, current task, currently, right now, debugging, investigating, refactoring,
        halfway, middle of, left off,
        正在, 当前, 进行中, 目前, 一半
    """,
    "Blockers": """
        blocked, waiting, stuck,
        卡在, 等待, 阻塞
    """,
    "Open Questions": """
        maybe, not sure, might, probably, suspect, wonder,
        可能, 也许, 不确定, 怀疑, 是不是
    """,
    "Progress": """
        done, finished, fixed, completed, merged, pushed,
        完成, 修复了, 搞定, 已
    """,
}

CATEGORIES = {"core": _CORE, "user": _USER, "project": _PROJECT, "scratch": _SCRATCH}
