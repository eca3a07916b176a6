"""Words that tell of a turn of events, and states that exclude each other. Only the regression reads them."""

# These stand where a predicate does, so they say nothing about which subject is meant.
TURNS = {
    "stop": """turned off, switched off, called off, abolished, paused, suspended, withdrew, withdrawn, halted, lost,
        terminated, repealed, rescinded, dismantled, disbanded, archived, closed down, wound down, done away with,
        did away with, tired of, resigned, expired, went away, 废止, 暂停, 叫停, 收回, 放开, 辞职, 解散, 停办, 停更,
        中止, 撤回, 撤除, 拆除, 戒掉, 戒了, 告别, 没人""",
    "mend": """recovered, repaired, patched, solved, restored, unblocked, back from, went green, 已修复, 已经修复,
        修复了, 修好, 已解决, 已经解决, 解决了, 排除了, 回来""",
    "gain": """granted, given access, obtained, landed, come round to, come around to, came round to,
        warmed to, taken up, started, begun, began, reinstated, resumed, 获得, 拿到, 开通, 找到, 补上, 补齐""",
}  # fmt: skip

# Each line is one scale. A thing stands at one of its steps, which bars part.
SCALES = """
    in progress, ongoing, under way, underway, pending, draft, unfinished, proposed, under review, 进行中, 正在, 草案, \
    审核中, 开发中, 待定 | complete, completed, finished, done, final, accepted, approved, graduated, passed, \
    signed, 完成, 结束, \
    完毕, 毕业, 定稿, 审核通过
    alpha, prototype, 内测 | beta, experimental, preview, unstable, flaky, 公测, 灰度, 实验性, 试运行 \
    | stable, generally available, production-ready, 稳定, 全量, 正式版, 正式 | deprecated, 过时
    closed-source, closed source, proprietary, 闭源 | open-source, open source, open-sourced, 开源
    private, invite-only, internal-only, 私有 | public, open to everyone, 公开
    open, 开放 | closed, 封闭
    free, 免费 | paid, 收费, 付费
    read-only, locked, frozen, immutable, 只读 | editable, writable, mutable, read-write, 可写, 可编辑
    manual, manually, by hand, 手动, 手工, 人工 | automatic, automatically, automated, auto-generated, generated, 自动
    optional, advisory, 可选, 选填 | mandatory, required, blocking, compulsory, 必填, 强制
    allowed, permitted | blocked, forbidden, banned
    enabled, 开启, 启用 | disabled, 关闭, 禁用
    include, includes, included, including, inclusive | exclude, excludes, excluded, excluding, exclusive
    out of date, outdated, stale | up to date
    broken, failing, down | working, work again, works again, healthy, passing, back up
    opt-in | opt-out
    stateful, 有状态 | stateless, 无状态
    static, statically, 静态 | dynamic, dynamically, 动态
    relative, 相对 | absolute, 绝对
    soft, 逻辑删除, 软删除 | hard, 物理删除, 硬删除
    optimistic, 乐观 | pessimistic, 悲观
    strict, 严格 | lenient, loose, 宽松
    eager, eagerly | lazy, lazily
    ascending, 升序 | descending, 降序
    left, 左侧 | right, 右侧 | top, 顶部 | bottom, 底部
    long, detailed, verbose, 详细, 长连接 | short, brief, concise, terse, 简短, 简洁, 短连接
    formal, 正式 | casual, informal, 随意
    remote, remotely, from home, 远程 | on-site, onsite, in person, in-person, 坐班, 线下 | hybrid
    full-time, 全职 | part-time, 兼职
    self-hosted, on-premises, on-prem, in-house, 自建, 自研 | cloud-hosted, vendor-hosted, outsourced, 云上, 外包
    plain text, plaintext, unencrypted, 明文 | encrypted, hashed, 加密
    client-side, client-rendered, on the client, in the browser, 客户端渲染 \
    | server-side, server-rendered, on the server, 服务端渲染
    shared, 共享 | dedicated, 独立, 独享
    hourly, nightly, daily, weekly, batch, 每天, 每晚, 每周, 每小时, 定时, 离线 \
    | real time, real-time, continuous, continuously, streaming, 实时
    centralized, centralised, 集中式, 单机 | distributed, decentralized, 分布式
    single, 单身 | married, 结婚, 已婚
    serial, serially, sequential, sequentially, one at a time, 串行 | parallel, concurrent, concurrently, 并行
    single-tenant, single-region, single-threaded, single-node, single-user, 单租户, 单线程, 单节点 \
    | multi-tenant, multi-region, multi-threaded, multithreaded, multi-node, multi-user, 多租户, 多线程, 多节点
    on hold, shelved, stalled, 搁置 | resumed, restarted, under way, underway, 重启, 重新启动
    warn, warns, warning, warnings, 警告 | error, errors, fails, 报错
    case-sensitive, 区分大小写 | case-insensitive, 忽略大小写
    horizontal, horizontally, landscape, 横屏, 横向 | vertical, vertically, portrait, 竖屏, 纵向
    temporary, contractor, intern, 试用期, 实习生 | permanent, 转正
    newest first, 倒序 | oldest first, 正序
    visible, shown, 可见 | hidden, 隐藏
"""
# With one of these before it, a word is its own opposite.
NEGATING = ("un", "in", "non", "non-", "dis")
# Among the cues of doubt, these tell of work done, which can end a state.
ACHIEVEMENTS = ("完成", "修复")
