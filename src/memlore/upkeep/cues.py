"""Cue phrases that show what a statement is for, in English and Chinese.

Phrases are separated by commas and match whole words; Chinese ones match anywhere. A word also matches its plural or
third person in "s". "^" ties a phrase to the start of the statement, "$" to its end, and "A ~ B" asks for A and,
later, B. No pattern is compiled for them.
"""

# Said outright to be passing: this outweighs every other cue.
PASSING = """
^todo, ^to do, ^wip, ^fixme, ^temp, ^tmp, ^scratch, ^status, ^progress, ^next step, ^next up, ^up next, ^reminder,
work in progress, current task, this session, for now, for today, right now, at the moment, for the moment,
for the time being, left off, note to self, ^temporary, temporarily, temporary note, pick up ~ tomorrow, is wip,
待办, 暂时, 暂且, ^临时, 当前任务, 本次会话, 这次会话, ^下一步, ^接下来, ^进度, ^状态, 先这样, ^进行中
"""

# Work under way, just done or still to do. A standing rule outweighs these.
UNDER_WAY = """
^working on, am working on, i'm working on, we're working on, are working on, currently working, ^currently, ^still,
in progress, in the middle of, halfway, half done, half way, so far, not yet, not done, haven't ~ yet, hasn't ~ yet,
not ~ yet, still need, still failing, still fail, still broken, still red, still have to, still to, blocked on, blocked by, ^blocked,
waiting on, waiting for, ^awaiting, ^pending, ^next, ^then, ^now, ^need to, i need to, we need to, ^remaining, left to do,
^debugging, ^investigating, ^looking, ^trying, ^refactoring, ^fixing, ^implementing, ^reviewing, ^migrating, ^testing the,
^checking, ^rewriting, currently debugging, currently failing, currently investigating, i'm debugging, i'm trying, i'm looking,
i'll, we'll ~ later, ^will, about to, ^going to, come back to, follow up, get back to, today, tomorrow, tonight, yesterday,
this morning, this afternoon, this week, this sprint, after lunch, by friday, by monday, eod, later $, stuck on, ^resume, ^continue,
uncommitted, stashed, ^ask, ^ping, ^look into, ^look at, ^investigate, ^try, ^finish, ^revisit, ^check whether, ^check if, ^check why,
正在, 还没, 尚未, 还差, 还剩, 还在, 还需要, 还要, 未完成, 一半, 卡在, 等待, ^等, 今天, 明天, 昨天, 今晚, 下午, 上午, 本周, 这周, 待会,
稍后, 回头, 一会, 等下, 排查中, 开发中, 调试中, 进行中, 目前在, 现在在, ^继续, ^准备, 打算, ^先把, 做到, 改到, 写到, 待确认, 待处理, 待验证
"""

# A report of work done. It lasts only with a decision or a lesson in it.
DONE = """
^done, ^finished, ^completed, ^fixed, ^added, ^updated, ^removed, ^deleted, ^renamed, ^ran, ^reran, ^wrote, ^pushed, ^merged,
^committed, ^opened, ^created, ^implemented, ^refactored, ^reviewed, ^checked, ^tried, ^tested, ^started, ^read the, ^looked, ^just,
^bumped, ^cleaned, ^rebased, ^reverted, ^verified, ^sent, ^asked, ^restarted, ^i just, ^i fixed, ^i added, ^i ran, ^i tried,
tests pass $, tests passed, tests passing, tests are passing, tests are failing, tests failing, is green, are green, is red, all green, is done, are done, now passes, pass now,
passing now, looks good, ready for review, is failing, is down,
^已, 已完成, 已修复, 已提交, 已合并, 完成了, 修复了, 修好了, 提交了, 跑了, 试了, 看了, 加了, 更新了, 删了, ^刚, 搞定, 做完了, 写完了, 改完了, 通过了, 跑通了, 全部通过
"""

GUESS = """
maybe, perhaps, probably, possibly, might be, might need, might have, could be, may be ~ related, not sure, unsure, unclear, i think, i guess,
i suspect, i wonder, ^suspect, ^wondering, seems, seem to, looks like, hypothesis, hunch, ^idea, ^guess, ^question, no idea, tbd, what if, ^should we,
可能是, 可能有, 可能跟, 可能和, 可能与, 可能需要, 也许, 或许, 大概是, 好像, 似乎, 怀疑, 猜, 估计, 不确定, 不清楚, 不知道, 是不是, 要不要, 能不能, 吗 $, 呢 $
"""

STANDING = """
always, never, must, mustn't, from now on, going forward, by default, every time, whenever, as a rule, prefer, convention, policy,
decided, ^decision, we chose, agreed, settled on, ^lesson, ^gotcha, ^rule, learned, turns out, turned out, root cause, otherwise,
总是, 永远, 始终, 必须, 一律, 禁止, 严禁, 以后, 今后, 每次, 默认, 偏好, 喜欢, 习惯, 约定, 决定, 教训, 根因, 根本原因, 原来, 否则, 不然, 统一
"""

# What makes a report of finished work worth keeping.
EXPLAINED = "because, caused by, due to, requires, only works, the fix is, the cause, 因为, 原因是, 导致, 才能, 才行"

# What the project is.
IDENTITY = """
project name, project is called, project is named, app is called, product is called, repo is called, tool is called, codename, code name,
^this project is a, ^this project is an, ^the project is a, ^the project is an, ^this is a, ^this is an, ^this repo is a, ^this repo is an,
^this repo is the, ^this app is a, ^the app is a, ^the product is a, ^our product is, we are building, we're building, project's goal, project's purpose,
goal of ~ project, purpose of ~ project, project goal, project purpose, mission, target users, target audience, ^purpose,
项目名, 项目叫, 产品叫, 产品名, 代号, 项目是一, 项目是个, ^这是一, ^这是个, 项目的目标, 项目目标, 项目的目的, 项目定位, 目标用户, 我们在做一, 仓库是一
"""

MAIN_LANGUAGE = """
primary language, main language, primary programming language, main programming language, implementation language, ^language,
主要语言, 主语言, 开发语言, 编程语言, 主力语言
"""
# These three together also name the main language: "the codebase is written in Go".
WHOLE_PROJECT = """
project, codebase, code base, repo, repository, ^written in, everything, whole, entire, ^the app, ^this is, ^it's, ^we write, ^we use, ^we code,
项目, 代码库, 仓库, 整个, 全部, ^我们用
"""
BUILT_WITH = "written in, built in, built with, implemented in, is in, is a, is all, is mostly, is pure, use, write, code in, target, 用, 写, 基于, 是"
LANGUAGES = """
python, typescript, javascript, rust, golang, in go, is go, use go, a go, 用 go, 是 go, java, kotlin, swift, ruby, php, c++, c#, scala,
elixir, haskell, dart, zig, clojure, ocaml, lua, in c
"""

CRITICAL = """
^critical, critical constraint, hard constraint, hard requirement, hard rule, ^constraint, non negotiable, under no circumstances, at all costs, never ever,
hipaa, gdpr, pci, soc 2, soc2, fedramp, air gapped, licensed under, license is, mit licensed, no gpl,
硬性, 红线, 铁律, 关键约束, 核心约束, 硬约束, 任何情况下, 绝对不, 绝不, 合规, 等保, 开源协议
"""
# An obligation about one of the stakes below is a critical constraint too.
OBLIGATION = """
must, mustn't, never, cannot, can't, may not, has to, have to, not allowed, forbidden, ^no, ^do not, ^don't, required to, needs to, shall,
必须, 禁止, 严禁, 不能, 不得, 不允许, 不可, 不许, 不准, 永远不, 千万
"""
STAKES = """
production database, prod database, production db, prod db, production data, prod data, customer data, user data, personal data, patient, pii, secret, credential,
backward compatible, backwards compatible, backward compatibility, backwards compatibility, compatible with, public api, breaking change,
offline, on prem, on premises, telemetry, gpl, agpl, compliant, plaintext, plain text, encrypted, must support, must run on, must work on, runtime dependencies, the eu,
生产数据, 生产库, 线上数据, 用户数据, 客户数据, 个人信息, 隐私, 敏感, 密钥, 兼容, 离线, 内网, 明文, 出境, 必须支持
"""

# The speaker's own taste, or how the agent should behave.
PREFERENCE = """
prefer, preferred, preference, i like, i love, i hate, i dislike, i don't like, i don't want, i do not want, i want, i'd rather, i would rather, i'd like,
i always, i never, i usually, i use, i work, i am, i'm, ^my, favorite, favourite, user likes, user wants, user hates, user dislikes, we like, call me, ask me,
tell me, show me, give me, let me, with me, to me, for me, ask before, can't stand, ^please, ^stop,
喜欢, 偏好, 偏向, 倾向, 习惯, 讨厌, 我希望, 我想要, 我不想, 我一般, 我通常, 我平时, 我用, ^我是, ^我的, 叫我, 问我, 告诉我, 给我, 跟我, 让我, 和我, ^请
"""

# The form of a convention: an order, or "we use". With a topic of the user's block, it goes there.
CONVENTION = """
^use, ^always, ^never, ^don't, ^do not, ^no, ^avoid, ^keep, ^write, ^run, ^make, ^put, ^add, ^be, ^only, we use, we always, we never, we don't, we write, we follow,
should, instead of, rather than, convention, style,
我们用, 我们使用, ^用, ^使用, 不要, 不用, ^别, 统一, 一律, 都用, 都要, 要用, 要写, 要加, 尽量, 规范, 风格
"""

# A statement about the system's parts or behaviour, whatever tools it names.
SYSTEM = """
service, server, endpoint, module, database, table, queue, cluster, pipeline, ci, worker, gateway, cache, api, docker, container, webhook, cron, parser,
lives in, live in, located in, is in, are in, defined in, stored in,
服务, 接口, 模块, 数据库, 队列, 集群, 流水线, 网关, 缓存, 容器, 镜像, 位于, 放在
"""

PASSING_HEADINGS = """
todo, to do, wip, in progress, progress, current, next, status, done, completed, finished, question, idea, task, blocker, blocked, pending, today,
temporary, hypothesis, hypotheses, guesses, working on, log, plan, follow up, checklist,
待办, 进行中, 进度, 当前, 下一步, 状态, 已完成, 疑问, 待确认, 想法, 任务, 临时, 今天, 计划, 猜测
"""
LASTING_HEADINGS = """
decision, lesson, learning, learned, learnt, gotcha, pitfall, constraint, preference, convention, rule, fact, architecture, insight, finding, discoveries,
决定, 决策, 教训, 经验, 坑, 约束, 偏好, 约定, 规范, 规则, 架构, 结论
"""

# A note with no other cue lasts when it states something, and is not a fragment or a chore.
STATEMENT = """
is, are, has, have, use, uses, runs, lives, live, needs, requires, takes, returns, expects, handles, listens, depends, goes, go, comes, means, owns, stores, only, can't,
cannot, doesn't, don't, won't, isn't, aren't, should, via, when, if, before, after, every, all, not, no,
是, 用, 在, 有, 会, 要, 需, 由, 走, 负责, 通过, 支持, 依赖, 不, 只, 都, 为
"""
CHORE = """
^fix, ^add, ^update, ^remove, ^delete, ^rename, ^check, ^write, ^review, ^refactor, ^implement, ^clean, ^bump, ^merge, ^rebase, ^push, ^verify, ^test the,
^rerun, ^re run, ^send, ^reply to, ^open, ^create, ^move, ^figure out, ^find out, ^see, ^confirm, ^upgrade, ^wire, ^email,
^修复, ^补, ^加上, ^添加, ^更新一下, ^删掉, ^检查, ^看看, ^看一下, ^查一下, ^试试, ^确认, ^记得, ^把, 一下
"""
