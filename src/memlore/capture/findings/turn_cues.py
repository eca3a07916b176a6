"""The words by which requests, files and corrections are known. Case is ignored."""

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

# A sentence that asks or wonders, and so corrects nothing.
UNDECIDED = (
    r"[?？吗呢]\W*$|\b(?:maybe|perhaps|whether|not sure|could|might|haven['’]t)\b|^(?:if|why|how|what|should)\b|是否"
    r"|能否|能不能|如果|也许|取决"
)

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
