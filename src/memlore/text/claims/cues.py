"""The words that give a claim its structure. Commas part the phrases, and slashes a word's endings."""

# What joins a subject to its value.
LINKS = {
    "is": """is, are, am, be, it's, that's, equals, =, defaults to, default to, set to, set at, stays, remains, 是,
        为, 等于, 设为, 设置为, 定为, 配置为, 默认为, 设成, 设置成, 定在, 定于, 处于, 定成, 配成, 设在""",
    "use": """use/s/d, using, is used to, are used to, prefer/s/red, favor/s, favour/s, want/s, code/s in, drive/s,
        choose, chose, picked, adopted, went with, go with, gone with, going with, settled on, standardized on,
        standardised on, follow/s, built with, built on, based on, powered by, backed by, managed with, managed by,
        handled by, provided by, done with, done by, done in, done through, done via, run/s with, goes through,
        go through, 使用, 用, 用来, 用于, 用作, 偏爱, 习惯用, 常用, 喜欢用, 选, 选择, 只要, 想要, 采用, 选用, 基于,
        用的是, 使用的是, 采用的是, 偏好, 通过, 走, 遵循""",
    # These take one place, time or name at a time.
    "at": """live/s, living, located, hosted, stored, kept, saved, tracked, written, called, named, pinned,
        fixed at, locked to, licensed, listen/s, listening, served, serve/s, host/s, store/s, track/s, managed in,
        handled in, maintained in, cut from, routed to, recorded in, defined in, found in, found at, filed in,
        logged to, announced in, employed by, employed at, work/s from, work/s in, hold/s, rotate/s, close/s,
        fire/s, kick/s off, deployed, deploy/s to, deployed to, deployed on, go/es to, go/es in, go/es into,
        sent to, posted to, point/s to, point/s at, reside/s, sit/s, based in, based out of, expire/s, start/s,
        begin/s, end/s, happen/s, held, scheduled, due, go/es out, take/s place, time/s out, last/s, take/s, cost/s,
        capped, limited to, target/s, report/s to, work/s at, work/s for, bind/s to, belong/s to, meet/s, valid for,
        go/es by, pushed to, 名叫, 在, 位于, 放在, 存放在, 存在, 存储在, 保存在, 部署在, 部署到, 托管在, 住在,
        写在, 记录在, 叫, 名为, 监听, 固定在, 固定为, 锁定在, 锁定为, 发到, 发送到, 指向, 保留, 保存, 限制为,
        限制在, 安排在, 存放于, 存到, 放到, 叫做, 称为, 命名为, 就职于, 任职于, 常驻, 定居, 发往, 推送到, 输出到,
        写入, 写到, 上传到, 发布在, 维护在""",
    "run": "run/s, running, ran on, execute/s/d, 运行, 运行在, 跑在, 跑, 执行",
    "need": """need/s, require/s, must, should, has to, have to, has, have, allow/s, get/s, keep/s, required,
        mandatory, compulsory, needed, necessary, enforced, ship/s with, come/s with, 需要, 要求, 必须, 需, 要, 有,
        应, 应该, 须, 必填, 强制要求, 得先""",
    # These take any number of objects.
    "many": """excluding, including, exclude/s,
        closed on, support/s/ed, include/s, contain/s, accept/s, depend/s on, rely on, relies on, provide/s,
        offer/s, expose/s, know/s, like/s, love/s, enjoy/s, speak/s, work/s, working, learning, studying, studies,
        pass/es, handle/s, return/s, throw/s, mean/s, open/s, block/s/ed, ignore/s/d, see, exported, can, could be,
        available, compatible, integrate/s, test/s against, tested, reviews, cover/s, import/s, talk/s to,
        connect/s to, calls, emit/s, reserved, is off on, published to, 发布到,
        支持, 包含, 包括, 依赖于, 提供, 兼容, 喜欢, 熟悉, 返回,
        表示, 开放, 可以, 能, 参与, 接入, 集成了, 擅长, 会说, 会写, 学, 学习, 在学, 正在学""",
    "own": """own/s, maintains, leads, manages, heads, in charge of, responsible for, took over, takes over,
        taken over, taking over, looks after, inherited, succeeded, succeeds, 负责, 接手, 接管, 维护, 担任""",
    "owned": """owned by, maintained by, led by, run by, headed by, taken over by, handed over to, handed to,
        handed off to, looked after by, 交接给, 转交给, 划给, 划归, 归, 交给, 移交给, 转给, 交由""",
    "move": """went to, split into, switch/ed, switching, moved, move to, moves to, moving to, migrated, migrate to,
        changed, change to, upgraded, downgraded, updated, bumped, raised, lowered, increased, decreased, reduced,
        extended, shortened, renamed, rewritten, rewrote, ported, converted, relocated, rescheduled, postponed,
        pushed back, brought forward, slipped, cut, doubled, tripled, trimmed, shrunk, shrank, widened, narrowed,
        loosened, expanded, boosted, promoted, demoted, reassigned, rerouted, redirected, repointed, rebranded,
        retitled, rebuilt, reimplemented, redone, delayed, deferred, pulled forward, pulled in, got pushed,
        was pushed, been pushed, pushed out, passed to, went from, gone from, jumped, rose, fell, climbed, grown,
        flipped, adjusted, revised, reset, resized, consolidated, merged into, folded into, joined, hopped,
        turned into, has become, been set to, was set to, repinned, rotated to, cut over, dropped from, is down to,
        are down to, halved, shifted, went up, went down, gone up, gone down, grew to, grew from, scaled,
        relicensed, transitioned, became, tightened, relaxed, reverted, rolled back, transferred, dropped to, 进入,
        改由, 转岗, 转行, 跳槽, 入职, 加入了, 晋升, 重写, 换了, 改叫, 改走, 改放, 改存, 改发, 改按, 改名, 更名,
        重装成, 重装为, 拆成, 拆分为, 拆分成""",
    "replace": """replace/s/d, replacing, swapped, swapped out, supersede/s/d, displaced, traded, 顶替, 换掉, 接替,
        took the place of, takes the place of, taken the place of, 接任, 代替, 替代, 取代, 替换, 替换掉""",
    "replaced": "swapped out for, replaced by, replaced with, superseded by, swapped for, gave way to, 替换为, 替换成",
}  # fmt: skip

# A Chinese verb of change is any of the first with any of the second.
CHANGE_VERBS = """
    改 换 迁 移 挪 搬 转 切 变 调 升 降 增 减 加 提 扩 缩 涨 砍 延 推 压 改名 更名 重命名 更换 切换 迁移 转移 搬迁
    搬家 变更 更改 修改 更新 升级 降级 降低 调整 调高 调低 调大 调小 上调 下调 提高 提升 增加 增大 减少 减小 延长
    缩短 缩减 缩小 推迟 推后 延期 延后 顺延 提前 扩容 缩容 扩大 扩充 扩展 放宽 收紧 回退 回滚 重写 重构 改写 转岗
    转行 跳槽 晋升 升职 合并 精简 压缩 涨价 降价 改期
"""
CHANGE_ENDINGS = "为 成 到 至 去 往 回 用 做 在"
NO_CHANGE_VERBS = """
    调用 提到 提成 推到 推成 加在 压缩成 合并到 合并在 合并用 压缩用 更新在 迁移用 迁移在 升级用 升级在 修改在
    提前在 回滚用 扩展用
"""

MARKS = {
    "now": """has been added, been implemented, now, from now on, going forward, these days, nowadays, currently,
        henceforth, as of today, starting today, from today, correction, update:, actually, instead, recently,
        again, at last, finally, lately, since then, from here on, turns out, effective immediately, new:, 现在, 现,
        目前, 如今, 今后, 以后, 从现在起, 从现在开始, 从今天起, 即日起, 已, 已经, 现已, 更正, 最近, 终于, 重新,
        恢复, 往后, 其实""",
    "not": """not, never, don't, doesn't, do not, does not, isn't, aren't, can't, cannot, mustn't, shouldn't, no,
        avoid, forbidden, prohibited, banned, disallowed, won't, nobody, no one, without, lack/s, optional,
        unsupported, unavailable, unnecessary, dislike/s, hate/s, off limits, 还没有, 还没, 尚未, 未, 没, 无,
        不允许, 不必, 不想, 不需要, 讨厌, 可选, 选填, 无法, 还不, 暂不, 不, 不要, 不能, 不得, 不许, 禁止, 严禁, 别,
        无需, 没有, 不可""",
    "ended": """no longer, anymore, any more, any longer, no more, stopped, stop using, quit, gave up, given up,
        gave up on, given up on, ceased, done with using, stepped down, 不再, 停止, 不想再, 不用再, 不需要再,
        不要再, 别再, 无需再""",
    "removed": """dropped, removed, deleted, retired, deprecated, discontinued, decommissioned, abandoned, ditched,
        cancelled, canceled, gone, shut down, sunset, phased out, got rid of, moved off, moved away from,
        migrated off, lifted, migrated away from, switched away from, ripped out, taken out, taken down, torn down,
        scrapped, axed, killed, left, uninstalled, withdrawn, revoked, waived, ended, is over, are over, is out,
        is dead, is history, obsolete, eliminated, pulled from, 解除, 撤销, 撤掉, 撤下, 下架, 砍掉, 删除了, 已删除,
        去除, 离开, 离职, 退出, 停掉, 作废, 卸载, 关停, 终止, 卸任, 抛弃, 弃用, 废弃, 移除, 去掉, 下线, 停用, 取消,
        放弃, 删掉, 废除, 淘汰""",
    # What follows is the value that no longer holds.
    "former": "instead of, rather than, in place of, up from, down from, as opposed to, 而不是, 而非",
    "earlier": """previously, formerly, used to, originally, 原来, 原先, 之前是, 以前, 原为, 原本, 此前, 曾经, 过去,
        原定""",
    "mended": """is fixed, are fixed, been fixed, was fixed, is resolved, been resolved, was resolved,
        been repaired, is back up, 已修复, 已经修复, 修好, 已解决, 已经解决""",
    "broken": "is down, are down, broken, fail/s, failing, break/s, crash/es, 挂了, 坏了, 失败, 报错",
    "over": "over",
    "person": "i, 我",
    "from": "from, 从, 由",
    "to": "to, into, ->, =>, →, 到, 至",
    "with": "with, via, through",
    "by": "by, 被",
    "as": "as",
    "favour": "in favor of, in favour of",
    "place": "in, on, at, under, inside",
    "for": "for, of, when, during, while, against, among, 做, 作为, 对于, 针对",
    "the": "the, 's, our, my, its, their, his, her, your",
    "a": "a, an, one of, some, 之一, 是一个, 是一名, 是一位",
    "and": "and, or, plus, &, 和, 与, 及, 以及, 或, 或者, 、",
    "past": "was, were",
    # These tell of an event where they are the verb, and not in "failed jobs are retried".
    "event": "fixed, failed, passed, crashed, released, shipped, merged, closed, resolved, finished, completed",
    # The text adds to what is known, or limits itself to a case.
    "also": """also, too, as well, additionally, in addition, another, add/s, alongside, besides, extra, additional,
        second, secondary, both, still, either, except, unless, if, fallback, fall/s back, optionally, sometimes,
        也, 还, 另外, 此外, 同时, 额外, 另一个, 仍, 仍然, 依然, 如果, 若, 除了, 除非, 备用, 有时, 又""",
    # The text states no lasting fact: it is a plan, a doubt, a trial or an event.
    "unsure": """maybe, might, perhaps, probably, possibly, could, would, consider/ing/ed, plan to, plans to,
        planning to, planning on, planning a, planning the, planning for, is planning, are planning, 're planning,
        planned to, want/s to, hope to, thinking, propose/d/s, proposal, suggest/s/ed, evaluate,
        evaluating, evaluated, try, tried, trying, experiment/ing, whether, todo, someday, eventually, next year,
        next quarter, will move, will switch, will migrate, will upgrade, will be replaced, decided not,
        decided against, rejected, tonight, tomorrow, this time, for now, temporarily, temporary, this week only,
        just this, added, had, lasted, took, happened, found, said, says, claims, asked, e.g, for example, ?, 新增,
        增加了, 添加, 完成, ？, 可能, 也许, 或许, 考虑, 计划, 打算, 准备, 建议, 提议, 评估, 尝试, 试用, 试过, 是否,
        要不要, 吗, 明年, 将来, 未来, 明天, 这次, 本次, 暂时, 临时, 修复, 发生, 想把, 想换, 想改, 例如, 比如, 讨论,
        调研""",
    # What follows, to the end of the clause, is a reason or the time of the change.
    "why": """because, since, due to, so that, so, as of, owing to, thanks to, in order to, which, starting,
        effective, to avoid, to cut, to save, to reduce, to match, to fix, to speed, to keep, to make, to stop,
        to prevent, to get, to free, to improve, to handle, to support, to comply, last week, last month,
        last sprint, yesterday, this week, this month, 因为, 由于, 为了, 以便, 以免, 原因是, 避免""",
    "today": "today, 今天",
    "after": "after, following",
    "break": "but, however, 但, 但是, 所以, 因此",
}  # fmt: skip

# Verbs that say which side of a thing the value is. A new name ends no place, and a new place no language.
ASPECTS = {
    "role": """promoted, demoted, became, has become, 转岗, 转行, 晋升, 转岗做, 转行做, 转做, 转为, 转岗为, 晋升为,
        升职为, 升为""",
    "name": """go/es by, called, named,
        renamed, rebranded, retitled, 名叫, 叫, 叫做, 名为, 称为, 命名为, 改叫, 改名, 改名为,
        更名, 更名为, 重命名为""",
    "medium": """written, rewritten, rewrote, ported, reimplemented, rebuilt, 重写, 重写为, 重写成, 重构为, 改写为,
        改写成""",
    "employer": """work/s at, work/s for, employed by, employed at, joined, hopped, 就职于, 任职于, 跳槽, 跳槽到,
        跳槽去, 入职, 加入了""",
    "workplace": "work/s in, work/s from",
    "destination": "pushed to, posted to, 推送到",
    "superior": "report/s to",
}
# Verbs of change whose object is the new value. The others need a "to", or they only tell of work: "updated the docs".
ARRIVING = (
    "renamed",
    "split into",
    "joined",
    "became",
    "has become",
    "turned into",
    "merged into",
    "folded into",
    "in favour of",
)
MOVING = ("moved", "move to", "relocated", "migrated", "transferred", "搬到", "搬去", "搬至", "迁到", "迁移到")
# These take states as well as places: in beta, on call.
VAGUE_PLACES = ("in", "on", "at", "under", "在")
# The marks that say how a value belongs to its verb.
PREPOSITIONS = frozenset(("place", "with", "by", "as", "to", "from", "for"))
# After a verb in the past, these begin its object.
OPENERS = ("the", "a", "an", "that", "it", "all", "why", "how", "what", "whether", "if")
WORKING = ("work", "works")
HAVING = ("has", "have", "有")

# Sorts of values. A subject has one of each measure and time, and a state is no product that another could replace.
MEASURES = ("duration", "frequency", "size", "share", "count", "money")
# A value of these sorts says by itself what it is.
EVIDENT = {"money": "price", "date": "deadline"}
TIMES = ("clock", "date", "weekday/any")
# The families of products that something can be in.
PLACES = ("hosting", "data", "forge", "work", "secrets", "watching", "manual", "ci")
STATES = ("switch", "reach", "effort", "detail", "shade", "timing", "indent", "rank")
