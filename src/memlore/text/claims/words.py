"""What the words of a claim mean: which are the same, which say nothing, and which name a single value."""

# Words that say nothing about the subject.
FILLERS = """
    we, you, it, they, he, she, us, me, this, that, these, those, there, been, being, will, do, does, did, got, all,
    always, every, each, per, just, only, please, note, remember, decided, agreed, officially, fully, completely,
    entirely, back, up, down, out, off of, before, ago, any, full, directly, simply, own, about, around, roughly,
    approximately, exactly, long, then, very, really, new, current, latest, whole, 've, 're, 'll, 'm, let's,
    make sure, everything, everywhere, everyone, allowed, permitted, ok, okay, fine, may, project, repo, repository,
    codebase, code, team, company, tool, library, framework, system, thing, within, than, unresolved, unfixed,
    generally, 我们, 即可, 更, 最, 咱们, 的, 了, 都, 全部, 所有, 统一, 一律, 均, 把, 将, 希望, 期, 看, 该, 这个, 本,
    此, 个, 每, 每个, 请, 就, 会, 着, 上, 中, 里, 下, 内, 后, 时, 当前, 全面, 正式, 完全, 决定, 项目, 团队, 公司,
    代码, 系统, 工具, 框架, 仓库, 只, 大约, 左右, 新, 新的, 允许, 总是, 始终, 一直, 于, 以, 按, 给, 对, 得, 地, 啦,
    它, 其, 一次, 起, 向, 再, 才, 才能, 来, 进行, 整体, 整个, 全, 全都, 彻底, 功能, 状态, 这, 那, 他, 她, 大家, 各,
    所, 之, 过, 掉, 好, 正在, 一般, 通常, 基本, 总共, 一共, 共, 方面, 相关, 之间, 前
"""

# The first word of each line stands for the others.
SYNONYMS = """
    production, prod, 生产, 生产环境, 线上, 线上环境, 正式环境
    staging, stage, 预发, 预发布, 预发环境, 预发布环境
    development, dev, 开发, 开发环境
    local, locally, 本地
    test, testing, suite, 测试, 测试环境
    unit, 单元
    e2e, end-to-end, end to end, 端到端
    frontend, front-end, front end, 前端
    backend, back-end, back end, 后端
    database, db, datastore, 数据库
    configuration, config, setting, 配置
    documentation, docs, doc, 文档
    authentication, auth, authenticate, 认证, 鉴权
    application, app, 应用
    service, server, 服务, 服务器, 服务端
    deploy, deployment, deployed, deploy to, deployed on, 部署
    release, ship, launch, go live, 发布, 发版, 上线
    retain, purge, prune, retention, kept, keep, 保留, 保存
    expire, expiry, expiration, lifetime, ttl, valid for, last, validity, 过期, 有效期, 失效
    timeout, time out, times out, 超时
    start, begin, kick off, 开始
    end, finish, close, 结束
    duration, take, 耗时
    work, working, 工作
    phase, 阶段
    delay, wait, backoff, 延迟, 等待
    laptop, notebook, 笔记本
    computer, 电脑
    phone, 手机
    keyboard, 键盘
    font, typeface, 字体
    browser, 浏览器
    terminal, 终端
    os, operating system, 操作系统
    codename, 代号
    nickname, 昵称
    title, job title, 职位, 岗位, 职级, 标题
    office, 办公室, 办公地点
    city, 城市
    protocol, 协议
    architecture, 架构
    priority, 优先级
    currency, 币种, 货币
    gateway, 网关
    engine, 引擎
    platform, 平台
    solution, 方案
    registry, 镜像仓库, 注册中心
    entrypoint, entry point, 入口
    memory, ram, 内存
    replica, 副本
    coverage, 覆盖率
    rate, throttle, 限流, 限速
    sprint, iteration, 迭代
    password, 密码
    login, log in, sign in, sign-in, 登录
    signup, sign up, sign-up, registration, register, 注册
    alert, alarm, 告警, 报警
    website, site, 网站, 官网
    customer, 客户
    employee, staff, headcount, 员工
    color, colour, 颜色, 色
    plan, tier, account, 套餐
    primary-key, primary key, 主键
    reply, answer, response, 回答, 回复
    character set, charset, 字符集
    maximum, max, at most, up to, cap, capped, limit, limited to, no more than, exceed
    maximum, 最大, 最多, 上限, 限制, 不超过, 不能超过, 不得超过, 最长, 最高, 限制为, 限制在
    minimum, min, oldest, lowest, at least, 最小, 最少, 至少, 最低, 下限, 不低于, 不少于, 最短
    pr, pull request, merge request, mr, 合并请求
    approval, approve, approver, 批准, 审批
    review, reviewer, 评审, 审查, 审核
    indent, indentation, 缩进
    format, formatter, formatting, 格式化, 格式
    lint, linter
    bundle, bundler, 打包
    build, built, 构建
    owner, maintainer, ownership, 负责人, 维护者, 维护人
    lead, leader, 组长
    manager, 经理
    on-call, oncall, on call, 值班
    contact, point of contact, 联系人, 对接人
    folder, directory, dir, 目录, 文件夹
    address, url, 地址, 网址
    email, e-mail, mail, 邮件, 邮箱
    dependency, deps, package, 依赖, 包
    retry, retried, attempt, 重试
    port, 端口, 端口号
    version, 版本, 版本号
    branch, 分支
    default, by default, 默认
    log, logging, 日志
    level, 级别, 等级
    cache, 缓存
    time, 时间, 时长
    date, day, 日期, 日
    deadline, due, 截止, 截止日期
    count, number, 数, 数量, 次数, 个数
    size, 大小, 容量
    length, width, 长度, 宽度
    name, naming, 名称, 名字, 命名
    path, location, 路径, 位置
    file, 文件
    language, 语言
    timezone, time zone, 时区
    license, licence, licensed, relicensed, 许可证, 开源协议
    theme, 主题
    mode, 模式
    model, 模型
    region, 区域, 地域
    domain, 域名
    image, 镜像
    command, 命令
    editor, ide, 编辑器
    provider, vendor, 供应商, 服务商
    algorithm, 算法
    strategy, policy, 策略
    channel, 频道, 渠道
    prefix, 前缀
    encoding, 编码
    style, convention, 风格, 规范
    method, 方式, 方法
    threshold, 阈值
    interval, rotation, frequency, cadence, schedule, 间隔, 频率, 周期
    price, pricing, cost, 价格
    standup, stand-up, daily standup, 站会, 每日站会
    meeting, 会议
    backup, back up, backed up, 备份
    issue, ticket, bug, 工单, 缺陷
    task, job, 任务
    error, exception, 错误, 异常
    monitor, monitoring, 监控
    queue, broker, message queue, message broker, 队列, 消息队列
    storage, store, save, 存储
    manage, management, 管理
    install, 安装
    send, sent, 发送
    write, 编写
    commit, 提交
    user, 用户
    session, 会话
    api, 接口
    module, 模块
    primary, main, 主, 主力, 主要
    internal, 内部, 内网
    external, 外部, 外网
    mobile, 移动端
    admin, 管理后台, 后台
    ci, continuous integration, ci/cd, pipeline, 持续集成, 流水线
"""

# Words that begin like a cue and are none, and words that only need to stay in one piece.
PLAIN_WORDS = """
    opt in, built-in, use case, end user, follow-up, run time, start date, end date, start time, 用例, 费用, 调用,
    引用, 作用, 通用, 信用, 可用, 复用, 占用, 行为, 在线, 现场, 现金, 实现, 发现, 要点, 摘要, 主要, 重要, 需求,
    有效, 所有者, 响应, 应答, 功能, 性能, 智能, 能力, 区别, 类别, 识别, 别名, 不同, 来源, 路由, 自由, 理由, 从库,
    主从, 到期, 还款, 还原, 会员, 例会, 周会, 晨会, 上传, 下载, 上游, 下游, 下单, 中心, 中间件, 内容, 后缀, 时段,
    文本, 脚本, 成本, 样本, 新闻, 更新, 刷新, 请求, 申请, 对象, 对账, 按钮, 只读, 平均, 均衡, 超级, 个人, 以太坊,
    地图, 里程碑, 运行时, 执行器, 消息, 订单, 支付, 搜索, 连接, 令牌, 定时, 实时, 同步, 异步, 并发, 线程, 进程,
    节点, 集群, 审计, 访问, 上海, 学生, 大学, 同学, 看板, 期限, 通知, 报表, 数据
"""

# What a thing has only one of. "The default branch is main" excludes any other branch, and "The API is slow" nothing.
ATTRIBUTES = """
    spelling gpu cpu type phase port version branch level name path folder address email timezone license theme
    mode model region domain image command editor provider algorithm strategy channel prefix encoding style method
    threshold interval price owner lead manager contact on-call deadline date time size length count language
    database queue format lint bundle default timeout maximum host hostname bucket shell font color colour currency
    locale runner engine registry endpoint namespace cluster scheme protocol codename title status priority target
    tier plan office room orm gateway cdn proxy runtime platform os browser terminal cto ceo captain architect
    master admin entrypoint cache ci storage backend frontend tracker source suffix separator handle laptop
    computer machine phone keyboard employer role job city country nickname username password-manager reviewer
    mentor primary-key accent background binary executable workspace schema table topic key unit venue day
    milestone edition flavor distribution
"""
# They only say what kind of value follows, so one wording may have them and another not.
WEAK_WORDS = """
    time date size length count version name path folder address port default maximum interval value service
    application file manage style method mode provider storage send write support threshold level configuration
    language platform meeting module policy strategy environment runner engine target request period window total
    command tracker track host hosting rate work use set global instance task owner stack solution setup option
    flag feature channel format number amount site page data source
"""
# They narrow a subject, so a fact with one says nothing about a fact without it.
QUALIFIERS = """
    production staging development local qa sandbox preview canary frontend backend mobile desktop ios android web
    internal external admin legacy old replica read unit e2e integration free pro enterprise premium trial eu
    windows linux macos weekend holiday
"""
# A number after one of these names a thing and measures nothing.
NUMBERED_THINGS = "issue pr error adr step phase chapter section rfc shard case incident commit status page item"
# A thing can be any number of these at once. Words with the endings of adjectives need no listing.
QUALITIES = """
    slow fast flaky stable big small large good bad great ready down fine safe secure broken open closed empty full
    busy free important critical hard easy short high low wrong correct read-only shared unique random
    case-sensitive legacy old
"""
# Each is another thing to know about a subject, so a fact on one says nothing about the others.
MEASURED = "time date size length count version name path address port interval level command language mode"
# These are one thing each and use many: "the backend is Django" leaves no room, and "the backend uses Redis" does.
PARTS = """
    backend frontend ci database cache queue cluster gateway lint bundle platform host machine laptop computer
    phone table
"""
# A thing has each of these beside its own identity.
SIDES = "folder path address level port version name language command"
# A thing is each of these in several ways at once.
MANIFOLD = "distributed sold allergic certified fluent"
PERSON = "user"
# There can be any number of such days.
ABSENCES = "holiday away leave vacation outage"
ROLES = "owner lead manager contact on-call captain architect cto ceo mentor"
LIMITS = "maximum minimum"
# What the verbs of place say, which is no part of the place.
VERB_WORDS = "storage retain deploy send write"
