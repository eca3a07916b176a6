"""Cue phrases that show what a statement is for, in English and Chinese.

Phrases are separated by commas and match whole words; Chinese ones match anywhere. A phrase also matches with a final
"s", unless it opens the statement. "^" ties a phrase to the start, "$" to the end, and "A ~ B" asks for A and,
later, B. No pattern is compiled for them.
"""

# Said outright to be passing: this outweighs every other cue.
PASSING = """
^todo, ^to do, ^wip, ^fixme, ^next step, ^next up, ^up next, work in progress, current task, for now, for today,
right now, at the moment, for the moment, for the time being, left off, note to self, temporary note,
pick up ~ tomorrow, is wip, ^temp:, ^tmp:, ^scratch:, ^status:, ^status update, ^progress:, ^reminder:, ^temporary:,
^temporarily, ^next:, ^later:, ^blocked:, ^done:, ^idea:, ^question:, temporary hack, temporary workaround,
temporary fix, this session, ^next steps, ^todos, current focus, current status, current state, current goal,
current step,
待办, 暂且, 当前任务, 本次会话, 这次会话, ^下一步, ^接下来, 先这样, ^进行中, 暂时, ^临时:, 临时把, 临时加, 临时改,
临时关, 临时注释, 临时方案, ^进度:, ^状态:, 当前进度
"""

# Work under way, just done or still to do. A standing rule outweighs these.
UNDER_WAY = """
^repro:, ^step ~ done,
^working on, am working on, i'm working on, we're working on, are working on, currently working, ^currently, ^still,
in progress, in the middle of, halfway, half done, half way, so far, not yet, not done, haven't ~ yet, hasn't ~ yet,
not ~ yet, still need, still failing, still fail, still broken, still red, still have to, still to, blocked on,
blocked by, ^blocked, waiting on, waiting for, ^awaiting, ^then, ^now, ^need to, i need to, we need to, ^remaining,
left to do, ^debugging, ^investigating, ^looking, ^trying, ^refactoring, ^fixing, ^implementing, ^reviewing,
^migrating, ^checking, ^rewriting, currently debugging, currently failing, currently investigating, i'm debugging,
i'm trying, i'm looking, i'll, we'll ~ later, ^will, about to, ^going to, come back to, follow up, get back to,
today, tomorrow, tonight, yesterday, this morning, this afternoon, this week, this sprint, after lunch, by friday,
by monday, eod, later $, stuck on, ^continue, uncommitted, stashed, ^ping, ^look into, ^look at, ^investigate, ^try,
^finish, ^revisit, ^check whether, ^check if, ^check why, temporarily, ^pending:, ^pending review, ^next i, ^next we,
^next thing, ^ask ~ about, ^ask ~ whether, ^ask ~ if, ^resume from, ^resume at, ^resume with, still running,
still pending, still open, still missing, still waiting, still todo, remaining $, left $, to go $, pr is up,
in review, this branch, this pr, current branch, ^on branch, last run, got as far as, ^stopped at, ^paused, haven't,
^should probably, next week, pick this up, pick it up, left to, until ~ lands, until ~ is fixed, until ~ is merged,
until ~ is ready, ^remove the, ^fix the, ^update the, ^rename the, ^delete the, ^clean up the, ^rerun, ^revert the,
^figure out, ^find out, next $, to see if,
正在, 还没, 尚未, 还差, 还剩, 还在, 还需要, 还要, 未完成, 卡在, 今天, 明天, 昨天, 今晚, 本周, 这周, 待会, 稍后, 回头,
一会, 等下, 排查中, 开发中, 调试中, 进行中, 目前在, 现在在, ^继续, 打算, ^先把, 做到, 改到第, 写到, 待确认, 待处理,
待验证, ^等待, ^等 ~ 给, ^等 ~ 再, ^等 ~ 确认, ^等 ~ 回复, 在等, 了一半, 到一半, 没动, 没写, 没做, 没改, ^下午,
^上午, ^准备, 下周, 目前进展, 目前还, ^先 ~ 之后再, 还有 ~ 没, 没解决, ^先用, ^先不, 顶一下, 再去, 再看, 再说,
还不行
"""

# A report of work done. It lasts only with a decision or a lesson in it.
DONE = """
^done, ^finished, ^completed, ^fixed, ^added, ^updated, ^removed, ^deleted, ^renamed, ^ran, ^reran, ^wrote, ^pushed,
^merged, ^committed, ^opened, ^created, ^implemented, ^refactored, ^reviewed, ^checked, ^tried, ^tested, ^started,
^read the, ^looked, ^just, ^bumped, ^cleaned, ^rebased, ^reverted, ^verified, ^sent, ^asked, ^restarted, ^i just,
^i fixed, ^i added, ^i ran, ^i tried, tests pass $, tests passed, tests passing, tests are passing,
tests are failing, tests failing, is green, are green, is red, all green, are done $, now passes, pass now,
passing now, looks good, ready for review, is failing, ^deployed the, ^deployed to staging, ^commented out,
^disabled the, ^moved the, ^spent, ^got, ^installed, ^wired, ^edited, ^changed the, ^drafted, is down $,
is done $, all done $,
converted $, migrated $, merged $, passed $, passing $, failing $, failed $, complete $, finished $,
已完成, 已修复, 已提交, 已合并, 完成了, 修复了, 修好了, 提交了, ^刚, 搞定, 做完了, 写完了, 改完了, 通过了, 跑通了,
全部通过, ^已经, ^已把, ^已将, ^已添加, ^已更新, ^已删除, ^已部署, ^加了, ^看了, ^跑了, ^试了, ^更新了, ^删了, ^改了,
写好了, 改好了, 做好了, 弄好了, 修了
"""

GUESS = """
maybe, perhaps, probably, possibly, might be, might need, might have, could be, may be ~ related, not sure, unsure,
unclear, i think, i guess, i suspect, i wonder, ^suspect, ^wondering, seems, seem to, looks like, hypothesis, hunch,
^idea, ^guess, ^question, no idea, tbd, what if, ^should we,
可能是, 可能有, 可能跟, 可能和, 可能与, 可能需要, 也许, 或许, 大概是, 好像, 似乎, 怀疑, 猜, 估计, 不确定, 不清楚,
不知道, 是不是, 要不要, 能不能, 吗 $, 呢 $
"""

STANDING = """
always, never, must, mustn't, from now on, going forward, by default, every time, whenever, as a rule, prefer,
convention, policy, decided, ^decision, we chose, agreed, settled on, ^lesson, ^gotcha, ^rule, learned, turns out,
turned out, root cause, otherwise, every commit, every pr, each commit, each pr, every change, every release,
总是, 永远, 始终, 必须, 一律, 禁止, 严禁, 以后, 今后, 每次, 默认, 偏好, 喜欢, 习惯, 约定, 决定, 教训, 根因, 根本原因,
原来, 否则, 不然, 统一
"""

# What makes a report of finished work worth keeping.
EXPLAINED = """
because, caused by, due to, requires, only works, the fix is, the cause, so that, since, instead of, in favor of,
因为, 原因是, 导致, 才能, 才行, 是因为, 由于
"""

# What the project is.
IDENTITY = """
project name, project is called, project is named, app is called, product is called, repo is called, tool is called,
codename, code name, ^this project is a, ^this project is an, ^the project is a, ^the project is an, ^this is a,
^this is an, ^this repo is a, ^this repo is an, ^this repo is the, ^this app is a, ^the app is a, ^the product is a,
^our product is, we are building, we're building, project's goal, project's purpose, goal of ~ project,
purpose of ~ project, project goal, project purpose, target users, target audience, ^purpose, our mission,
is a ~ app for, is a ~ tool for, is a ~ platform for, is a ~ library for, is an ~ app for, is an ~ tool for,
is an ~ platform for, is an ~ library for, ^this project is, ^this project aims, ^this project provides, ^project:,
^name:, ^goal:, ^the goal is, ^our goal, we're making, ^we build, the app's name, ^this is ~ a, ^this is ~ an,
^it's a, ^it's an, ^this repo is, ^this repository is, ^this repo contains, ^this app is, ^this tool is,
^this library, ^we make,
项目名, 项目叫, 产品叫, 产品名, 代号, 项目是一, 项目是个, ^这是一, ^这是个, 项目的目标, 项目目标, 项目的目的,
项目定位, 目标用户, 我们在做一, 仓库是一, ^本项目是, ^这个项目是, ^项目是, 产品是, 我们做的是, 项目旨在, 项目用于,
^这个仓库是, ^本仓库是, ^这个系统是, ^本系统是, ^这个应用是, ^这个工具是
"""

MAIN_LANGUAGE = """
primary language, main language, primary programming language, main programming language, implementation language,
^language,
主要语言, 主语言, 开发语言, 编程语言, 主力语言
"""
# These three together also name the main language: "the codebase is written in Go".
WHOLE_PROJECT = """
project, codebase, code base, repo, repository, ^written in, everything, whole, entire, ^the app, ^this is, ^it's,
^we write, ^we use, ^we code, ^the backend, ^backend, ^our backend, ^our stack, mainly, mostly, primarily, all code,
all new code,
项目, 代码库, 仓库, 整个, 全部, ^我们用, 主要, ^后端
"""
BUILT_WITH = """
written in, built in, built with, implemented in, is in, is a, is all, is mostly, is pure, use, write, code in,
target, codebase is, project is, repo is, stack is, backend is, code is,
用, 写, 基于, 是
"""
LANGUAGES = """
python, typescript, javascript, rust, golang, in go, is go, use go, a go, java, kotlin, swift, ruby, php, c++, c#,
scala, elixir, haskell, dart, zig, clojure, ocaml, lua, in c,
用 go, 是 go
"""

CRITICAL = """
^critical, critical constraint, hard constraint, hard requirement, hard rule, ^constraint, non negotiable,
under no circumstances, at all costs, never ever, hipaa, gdpr, pci, soc 2, soc2, fedramp, air gapped, licensed under,
license is, mit licensed, no gpl, apache 2 0, mit license, copyleft, contractual, legal requirement, legally,
regulatory, by law,
硬性, 红线, 铁律, 关键约束, 核心约束, 硬约束, 任何情况下, 绝对不, 绝不, 合规, 等保, 开源协议, 许可证, 法律, 监管
"""
# An obligation about one of the stakes below is a critical constraint too.
OBLIGATION = """
must, mustn't, never, cannot, can't, may not, has to, have to, not allowed, forbidden, ^no, ^do not, ^don't,
required to, needs to, shall, don't ever, should never,
必须, 禁止, 严禁, 不能, 不得, 不允许, 不可, 不许, 不准, 永远不, 千万, 一定要
"""
STAKES = """
has to run on, has to work on, has to support,
production database, prod database, production db, prod db, production data, prod data, customer data, user data,
personal data, patient, pii, secret, credential, backward compatible, backwards compatible, backward compatibility,
backwards compatibility, compatible with, public api, breaking change, offline, on prem, on premises, telemetry, gpl,
agpl, compliant, plaintext, plain text, encrypted, must support, must run on, must work on, runtime dependencies,
the eu, internet, network access, zero dependencies, no dependencies, external dependencies,
third party dependencies, card number, card data, api key, privacy, wcag, directly ~ production, directly ~ prod,
passwords in, log ~ password, store ~ password, sla, uptime, paid ~ dependencies,
生产数据, 生产库, 线上数据, 用户数据, 客户数据, 个人信息, 隐私, 敏感, 密钥, 兼容, 离线, 内网, 明文, 出境, 必须支持,
外网, 手机号, 身份证, 第三方依赖, 任何 ~ 依赖, 密码 ~ 日志, 线上数据库
"""

# The speaker's own taste, or how the agent should behave.
PREFERENCE = """
prefer, preferred, i like, i love, i hate, i dislike, i don't like, i don't want, i do not want, i want, i'd rather,
i would rather, i'd like, i always, i never, i usually, i use, i work, ^my, favorite, favourite, user likes,
user wants, user hates, user dislikes, we like, call me, ask me, tell me, show me, give me, let me, with me, to me,
for me, ask before, can't stand, ^please, ^i am, ^i'm, ^stop ~ me, i didn't, i ask, i say, unless i, until i,
without asking, ask first, check with me, you're done, ^the user prefers, my preference, ^preference:,
^user preference:, unless asked, when asked, be asked,
喜欢, 偏好, 偏向, 倾向, 习惯, 讨厌, 我希望, 我想要, 我不想, 我一般, 我通常, 我平时, 我用, ^我是, ^我的, 叫我, 问我,
告诉我, 给我, 跟我, 让我, 和我, ^请, 等我, 我确认, 未经我, 我没, 我叫, 我不爱, 我更
"""

# Whose taste it is shows in the words before one of these verbs.
LIKING = (
    "prefer, prefers, preferred, like, likes, love, loves, hate, hates, dislike, dislikes, 喜欢, 偏好, 倾向, 习惯, 讨厌"
)
LIKING_OF_A_THING = "prefers, preferred"
AUDIENCE = """
users, end user, customer, clients, visitor, subscriber, buyer, shopper, player, reader, admins, operators, people,
客户, 顾客, 访客, 玩家, 读者, 用户们, 多数用户, 很多用户, 部分用户, 终端用户
"""
SPEAKER = "i, i'd, i'm, me, my, ^we, ^user, ^the user, ^please, 我"
# "For new services, prefer Go" is an order, and the services are not its subject.
CIRCUMSTANCE = "^for, ^in, ^on, ^when, ^if, ^with, ^always, ^never, ^don't, ^do not, ^use, ^avoid, ^keep, ^write, :"

# "Ask WHOM before ...": an order, whom it names, and when it applies.
TURNING_TO = """
^ask, ^always ask, ^tell, ^always tell, ^notify, ^always notify, ^inform, ^consult, ^always consult, ^contact,
^check with, ^always check with, ^confirm with, ^always confirm with, ^get approval from, ^get permission from
"""
OCCASION = (
    "before, after, first, when, whenever, if, unless, whether, for, about, to, what, which, why, how, instead, rather"
)
NOBODY = """
us, user, question, permission, confirmation, approval, clarification, truth, once, again, only, more, less, often,
first, back, up, ahead
"""

SCOPE = "in, inside"

# The form of a convention: an order, or "we use". With a topic of the user's block, it goes there.
CONVENTION = """
^use, ^always, ^never, ^don't, ^do not, ^no, ^avoid, ^keep, ^write, ^run, ^make, ^put, ^add, ^be, ^only, we use,
we always, we never, we don't, we write, we follow, should, instead of, rather than, convention, style, ^ask, ^stop,
^skip, ^explain, ^reply, ^respond, ^answer, ^commit, ^squash, ^rebase, ^name, ^sort, ^format, ^indent, ^follow,
^stick, ^favor, ^favour, ^go with, ^leave, ^wrap, ^work, ^show, must have, must use, we squash, we rebase, we indent,
we format, ^prefer, for dependency management, as the package manager,
我们用, 我们使用, ^用, ^使用, 不要, 不用, ^别, 统一, 一律, 都用, 都要, 要用, 要写, 要加, 尽量, 规范, 风格, 要跑,
先写, 先跑, ^写, ^每次, ^禁止, ^避免, ^优先, 必须写, 必须加, 必须用, 不写, 不加, 请用, 每个
"""

# An order about how to work. When it names no part of the project, it is the user's own rule.
ORDER = """
^use ~ instead of, ^use ~ rather than, ^use ~ not, ^use ~ over, ^avoid, ^don't, ^do not, ^never, ^always, ^be, ^keep,
^stop, ^stick to, ^favor, ^favour,
^用 ~ 不用, ^用 ~ 不要用, ^用 ~ 别用, ^不要, ^别, ^优先, ^尽量, ^避免, ^少用, 代码 ~ 不要, 代码 ~ 尽量
"""

# "I'm refactoring ...": one of these, then a verb in -ing, tells of work under way.
DOERS = ("i'm", "we're", "i am", "we are", "i was", "currently", "now", "still")
# Verbs in -ing that tell of a lasting state all the same.
STATES = (
    "using",
    "building",
    "making",
    "targeting",
    "running",
    "following",
    "keeping",
    "sticking",
    "going",
    "learning",
)

# A statement about the system's parts or behaviour, whatever tools it names.
SYSTEM = """
service, server, endpoint, module, database, table, queue, cluster, pipeline, ci, worker, gateway, cache, api,
docker, container, webhook, cron, parser, lives in, live in, located in, is in, are in, defined in, stored in,
staging, production, deploy, deployed, job, bucket, lambda, users, customer, upload, request, button, page,
component, widget, screen, protected,
服务, 接口, 模块, 数据库, 队列, 集群, 流水线, 网关, 缓存, 容器, 镜像, 位于, 放在, 部署, 用户, 页面, 订单, 字段, 线上,
消息, 组件, 功能
"""

PASSING_HEADINGS = """
todo, to do, wip, in progress, progress, current, next, status, done, completed, finished, question, idea, task,
blocker, blocked, pending, today, temporary, hypothesis, hypotheses, guesses, working on, log, plan, follow up,
checklist,
待办, 进行中, 进度, 当前, 下一步, 状态, 已完成, 疑问, 待确认, 想法, 任务, 临时, 今天, 计划, 猜测
"""
LASTING_HEADINGS = """
decision, lesson, learning, learned, learnt, gotcha, pitfall, constraint, preference, convention, rule, fact,
architecture, insight, finding, discoveries,
决定, 决策, 教训, 经验, 坑, 约束, 偏好, 约定, 规范, 规则, 架构, 结论
"""

SETTLED = """
listens on, runs on, lives in, live in, is stored in, are stored in, is located, we use, i prefer, user prefers,
requires, depends on, is handled by, is written in, rate limit is, port is,
监听, 端口是, 位于, 存放在, 我们用, 依赖, 负责
"""

# A note with no other cue lasts when it states something, and is not a fragment or a chore.
STATEMENT = """
is, are, has, have, use, uses, runs, lives, live, needs, requires, takes, returns, expects, handles, listens,
depends, goes, go, comes, means, owns, stores, only, can't, cannot, doesn't, don't, won't, isn't, aren't, should,
via, when, if, before, after, every, all, not, no,
是, 用, 在, 有, 会, 要, 需, 由, 走, 负责, 通过, 支持, 依赖, 不, 只, 都, 为
"""
CHORE = """
^fix, ^add, ^update, ^remove, ^delete, ^rename, ^check, ^write, ^review, ^refactor, ^implement, ^clean, ^bump,
^merge, ^rebase, ^push, ^verify, ^test the, ^rerun, ^re run, ^send, ^reply to, ^open, ^create, ^move, ^figure out,
^find out, ^see, ^confirm, ^upgrade, ^wire, ^email,
^修复, ^补, ^加上, ^添加, ^更新一下, ^删掉, ^检查, ^看看, ^看一下, ^查一下, ^试试, ^确认, ^记得, ^把, 一下
"""
