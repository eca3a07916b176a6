"""The words by which requests, commits, causes, decisions and corrections are known. Case is ignored."""

# What a request can lose from its start.
POLITE = (
    r"(?:(?:ok(?:ay)?|so|now|also|and|oh(?: no)?|hey|hi|wait|right|great|thanks|fine|yes(?: please)?|next)\b[,.!]*\s+"
    r"|please,? |(?:can|could|would) you (?:please )?(?:help (?:me )?(?:to )?)?|i(?: want| need|['’]d like) you to "
    r"|请(?!求)|帮我|麻烦你?)*"
)
# A request made of these is about handing work in, and does not say what the work was.
PROCEDURE_WORDS = frozenset(
    """
    add ahead amend branch build changelog changelogs changes check commit commits create docs etc gen git go latest
    main make master merge new open please pr prs pull push rebase request run stage submit template
    """.split()  # noqa: SIM905
)
CHINESE_PROCEDURE = r"提交|推送|分支|拉取|模板|合并"

# Files that are no part of a project's work, whatever the turn did to them.
SCRATCH_FILE = (
    r"^/(?:private/)?(?:tmp|var/folders)/|(?:^|/)\.(?:claude|codex|gemini|cursor)/(?:plans|projects|tmp|todos)/"
)
TEST_FILE = r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures)/|(?:^|/)(?:test_|conftest)|[._-](?:test|spec)\.\w+$"
PROSE_FILE = r"\.(?:md|mdx|rst|txt|adoc)$|(?:^|/)docs?/[^/]*\.html$"

# A commit that keeps house. Its subject is all that there is to know.
CHORE = (
    r"^(?:wip|merge|fixup!|squash!|release|bump|initial commit|style|v?\d+\.\d+)\b"
    r"|^(?:milestone|checkpoint|snapshot):|\b(?:status report|typos?|changelogs?|whitespace"
    r"|lint(?:er|ing)? (?:errors?|warnings?|issues?|fix\w*)|(?:fix|apply|run) (?:\w+ )?(?:lint\w*|format\w*)"
    r"|address\w* (?:\w+ )?(?:review|feedback|comments))\b|错别字|格式化"
)
# A commit that goes along with the real change. It counts only if it gives a reason.
SIDE_WORK = r"(?:docs?|tests?|chore)(?:\([^)]*\))?!?:|(?:add|update)\w* (?:\w+ )?(?:tests?|readme|docs|documentation)\b"

# A change of looks or wording, unless it comes as a feature.
COSMETIC = (
    r"\b(?:(?:margin|padding)-\w+|\d+(?:px|r?em)|colou?r (?:from|to)|font[ -](?:size|weight)|spacing|tooltips?|icons?"
    r"|wording|typos?)\b|#[0-9a-f]{6}\b|颜色|间距|字号|图标|文案|错别字"
)
FEATURE = r"\b(?:support|option|setting|feature|theme|mode|component|cach|pars|load)|支持|功能|主题|组件|配置"
# A request with one of these needs the conversation to be understood.
POINTING = r"\b(?:this|that|it|them)\W*$|^(?:this|that|it)\b|这个|那个"
# A request to mend what was broken before the agent came.
REPAIR = r"\b(?:fix\w*|bugs?|fail\w*|broken?|crash\w*|regress\w*|wrong|debug)\b|修复|修一下|报错|失败|崩溃"
# How an account of work opens when the work was no repair, whatever faults it goes on to name.
NEW_WORK = (
    r"(?:feat|docs|refactor|perf|test|build|ci|chore|style)(?:\([^)]*\))?!?:|(?:i(?:['’]ve| have)? )?"
    r"(?:add(?:s|ed)?|implement(?:s|ed)?|creat(?:e|es|ed)|introduc(?:e|es|ed))\b|新增|添加|实现"
)
# An answer that only confirms what a line of code does.
READ_BACK = r"\banswer: (?:yes|no)\b"

# How a reply says that something is different now.
CHANGE = (
    r"\b(?:(?!need|speed|feed|embed)[a-z]{2,}ed|now|new|made|built|re?written|rewrote|wrote|split|set|put|adds?"
    r"|fix(?:es)?|no longer|instead)\b|→|[修更]改|改[为成用动]|新增|添加|[增添]加了?|加[了上]|[删移]除|去掉|修复|替换"
    r"|更新|实现|重构|现在|不再"
)
# A review's verdict is on a state of the code that is gone once its remarks are dealt with.
REVIEW = r"\breview|审查|评审"
VERDICT = (
    r"\bverdict\W{1,8}(?:approve|request|reject|pass|fail|lgtm)|\bno (?:findings|fixes needed|blocking)"
    r"|\b(?:did not|didn.t) (?:find|identify) any|\bdiff is clean"
)
# How a terse reply says that the request was met.
DONE = r"\b(?:done|implemented|complete[d]?|fixed|added|applied|finished|updated|pass(?:es|ed)?)\b|完成|已|通过"
# A request to put the checkout in order, or to number a release.
HOUSEKEEPING = (
    r"\bmerge (?:conflicts?|issues)\b|\brebase\b|\bdebug (?:logs?|output|prints?)\b|^!|合并冲突|调试日志"
    r"|\blint(?:er|ing)? (?:errors?|warnings?|issues)\b|^(?:release|bump|tag) (?:the )?v"
    r"|\breview (?:comments|feedback)\b|\b(?:pending|uncommitted|unstaged) changes\b"
)
# What a reply lists after a request to run the checks.
TIDYING = r"\b(?:lint\w*|format\w*|changelog|biome|ruff|eslint|prettier|unused|conflicts?)\b|冲突|格式"

REASON = (
    r"\b(?:because|since(?! (?:then|\d))|so that|so (?:it|we|the|a|an|they|there)|to (?:avoid|prevent|keep)"
    r"|otherwise,? (?:\S+ ){2}\w+|due to|as it|given that)\b|因为|由于|以免|避免|否则|为了|以便"
)
HEDGE = (
    r"\b(?:might|maybe|perhaps|probably|possibly|likely|seems?|appears? to|suspect|i think|could be|may be|not sure"
    r"|must be|potential)\b|可能|也许|或许|似乎|大概|怀疑|应该是"
)
# These make a guess of a cause. In a remedy they say what the code does now.
CONDITION = r"\bwhether\b|^if\b|是否|如果"

# Every text that states a cause holds one of these, which spares most texts from being parsed.
CAUSE_HINTS = (
    "cause",
    "issue",
    "problem",
    "bug",
    "reason",
    "culprit",
    "due to",
    "turn",
    "原因",
    "根因",
    "导致",
    "问题",
)
ROOT_CAUSE_HINTS = ("root cause", "root-cause", "根因", "根本原因", "根源")
CAUSE_HEADING = (
    r"(?:the )?(?:root[ -]cause|cause|why it (?:failed|broke|happened))s?(?: analysis| identified| found)?$"
    r"|(?:根本|具体|问题)?(?:原因|根因)(?:分析)?$"
)
# These name a cause outright, and so count wherever they are said.
ROOT_CAUSE = (
    r"\broot[ -]cause(?: (?:of|for) [^.:]{1,80}?)?(?: (?:is|was|turned out)\b|\s*[:—])|^cause:"
    r"|(?:根本原因|根因|根源)(?:找到了)?(?:是|在于|[:：])"
)
# These count in a turn's last word; on the way there they are guesses.
CAUSE = (
    r"\bthe (?:real |actual |underlying |core |main )?(?:issue|problem|bug|cause|culprit)(?: here)? (?:is|was)(?::"
    r"| that\b| in\b| an?\b| the\b| `)|\b(?:is|was|were|are) caused by\b|^(?:it )?turn(?:s|ed) out\b"
    r"|\b(?:fail(?:s|ed|ing)|br(?:eaks|oke)|crash(?:es|ed|ing)|h[au]ng(?:s|ing)?|happen(?:s|ed)"
    r"|occur(?:s|red))[^.;]{0,60}\b(?:because|due to)\b|^(?:具体|问题)?原因(?:是|在于|[:：])|问题(?:出在|在于)"
    r"|是(?:因为|由于?).{4,80}(?:导致|引起|造成)"
)
# The agent on a mistake that it has just made.
OWN_SLIP = (
    r"\b(?:i(?:['’]m|['’]ve| am| was| forgot| used| added| wrote| need)|my|typo|the tests? (?:is|was|expects?))\b"
    r"|\bthe (?:mock|stub|fake)s? (?:was|were|did|does)|我(?:刚|写|忘)"
)
REMEDY = (
    r"(?:the )?(?:fix|solution|workaround)\b|fixed\b|修复|解决|改[为成用法]|现在(?!我)"
    r"|(?:我|我?已经?)(?:修复|改|[把将])|已经?[在给]"
)
REMEDY_HEADING = r"(?:the )?(?:fix|solution|workaround)$|(?:修复|解决)(?:方[案法式]|办法|内容)?$"

DECISION_HINTS = (
    "chose",
    "decid",
    "decision",
    "opted",
    "went with",
    "going with",
    "settled",
    "rather than",
    "picked",
    "instead of",
    "deliberately",
    "intentionally",
    "决定",
    "选择",
    "选用",
    "采用",
    "改用",
    "而不是",
    "而非",
)
DECISION = (
    r"^(?:(?:i|we)(?:['’]ve| have)? )?(?:chose|chosen|decided|opted|went with|settled on|picked)\b|^decision:"
    r"|\b(?:i|we)(?:['’]ve| have)? (?:chose|chosen|decided|opted|went with|settled on|deliberately|intentionally)\b"
    r"|^(?:i|we) (?:used|kept|left|put|made|stored)\b[^.;]{3,160}\b(?:rather than|instead of)\b"
    r"|^(?:i['’]m |we['’]re )?going with\b|(?:决定|选择了|最终选择|选用了?)|(?:采用|改用|选择).{2,60}(?:而不是|而非)"
)
USER_DECISION = (
    r"\b(?:let['’]?s|we(?:['’]ll| will| should)?|i(?:['’]ll| will)?) (?:use|go with|stick (?:with|to)|switch to|keep"
    r"|drop|chose|decided)\b|^(?:use|go with|stick with|switch to)\b|(?:我们|就|决定)(?:用|采用|选|改用)"
)
UNDECIDED = (
    r"[?？吗呢]\W*$|\b(?:maybe|perhaps|whether|not sure|could|might|haven['’]t)\b|^(?:if|why|how|what|should)\b|是否"
    r"|能否|能不能|如果|也许|取决"
)
REASON_FOLLOWS = (
    r"(?:the )?(?:reason|rationale|why)\b|because\b|(?:this|that|it) (?:avoids|keeps|prevents|way)\b|因为|原因|理由"
    r"|这样"
)
# A question about the next move is settled once the move is made.
NEXT_MOVE = (
    r"\b(?:proceed|continue|go ahead|next|now|first|ready|commit|push|start with"
    r"|(?:would|do) you (?:like|want) (?:me )?to do)\b|继续|下一步|现在|提交|先|\bdo you mean\b|具体指|是指"
)
# An answer that chooses nothing.
NO_CHOICE = (
    r"[?？]|^(?:no preference|skip|other|none|n/a|you (?:decide|choose)|not sure|let['’]?s|explain|approved?|looks good"
    r"|lgtm)\b|随便|都行"
)
# An answer that points into a list which is not kept.
OPTION_LABEL = r"(?:option|approach|plan|方案|选项) ?[a-e1-5一二三](?![a-z0-9])[\s:：.)—–-]*"
RECOMMENDED = r"\s*[(（](?:recommended|推荐)[)）]"

# A prompt that begins so objects to what the agent did.
OBJECTION = (
    r"(?:no+|nope|wrong|stop|actually|not (?:like )?that|that['’]?s (?:wrong|not (?:right|it|correct|what i \w+))"
    r"|(?:i|we) (?:already )?(?:told you|said))\b(?:\s*[,.!:;—–-]+\s*|\s+(?=use|we|don|do not|never|always|the|it|you))"
    r"|(?:不对|不是的?|错了|不行|不|我说过了?)[，,。！!：:]\s*"
)
STANDING_RULE = (
    r"^(?:(?:please|you should|you must|we|and|but) )?(?:always|never)\b(?! mind)"
    r"|\b(?:from now on|going forward)\b|(?:^|[,;] |\b(?:and|but) )in (?:the )?future\b|\bin (?:the )?future\W*$"
    r"|\b(?:don['’]?t|do not) ever\b|以后|今后|永远不要|一律|每次都?要|始终"
)
PROHIBITION = (
    r"^(?:(?:please|but|and) )?(?:don['’]?t|do not|stop \w+ing)\b(?! (?:worry|forget|know|bother|think|see))"
    r"|\byou (?:should(?:n['’]?t| not| have)|must not)\b|\b(?:i|we) (?:actually |really )?(?:don['’]?t|do not) (?:want"
    r"|use)\b|(?<!要)不要(?!忘)|(?:^|[，,])别(?![的人忘])|不应该|禁止|不准"
)
CONTRAST = (
    r"^(?:(?:please|we|i|you should|this (?:project|repo)) )?(?:uses?|prefer|put|keep|run|call|write)\b[^.;]{1,100}"
    r"(?:,? not |\binstead\b|\brather than\b)|\b(?:go(?:es)?|lives?|belongs?|should be|must be)\b[^.;]{1,60}, not "
    r"|(?:用|应该).{1,40}(?:而不是|而非|[，,]不是|[，,]不用)"
)
DIRECTION = r"\b(?:use[sd]?|should|must|needs?|instead|belongs?|lives?|is|are|put|keep|call)\b|用|应该|必须|要|是"
ONE_OFF = (
    r"\b(?:this (?:time|once|one|run|turn)|for now|right now|just now|yet|today|tonight|for the moment|temporarily"
    r"|until)\b|\b(?:don['’]?t|do not) (?:do|change|edit|modify|touch|write|implement|make|run|commit"
    r"|push)(?: (?:any\w*|it|that|this|them|the tests))?(?: (?:code|files?|changes|else))?\s*(?:[,.;!]|$)|这次|本次"
    r"|暂时|先不|先别|今天|现在|\b(?:is|it.s|are) still\b|\bstill (?:fails|broken|not|doesn)|还是不|仍然"
    r"|\b(?:don['’]?t|do not) (?:change|modify|touch|affect) (?:any |the )?(?:other|rest)\b"
    r"|不要(?:修改|改动?|影响|动).{0,6}(?:其[他它]|别的)"
)
# The hook saves these itself.
ASKS_TO_REMEMBER = r"(?:please )?(?:remember|note)\b|请?记住"
