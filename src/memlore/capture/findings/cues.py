"""Patterns that recognise kinds of errors, files, requests, corrections and sentences in a reply. Case is ignored."""


def _by_place(*, opening: str, word: str, other: str) -> str:
    """A pattern for cues that open a text, cues that start a word, and others that start with no Latin letter or blank.

    Each cue is then tried only where it can start, which takes a third of the time.
    """
    return rf"^(?:{opening})|\b(?=\w)(?:{word})|(?![ a-z])(?:{other})"


# The network was away for a while.
CONNECTION_LOST = r"unable to access 'http|connect to host|could not resolve host|due to (?:the )?network"
# An error that goes away by waiting, whatever was done meanwhile.
TRANSIENT = (
    r"rate.?limit|too many requests|\b(?:http|status|error|code)\W{0,3}(?:429|50[234]|529)\b|overloaded|usage limit"
    r"|try again later|temporar(?:y|ily)|ECONNRESET|connection reset|EAI_AGAIN|index\.lock"
)
# An error that comes from the machine's setup or from how the command was written, and so will come again.
SETUP = (
    r"command not found|: not found|is not recognized|no module named|cannot find (?:module|package)|failed to spawn"
    r"|no rule to make target|missing script|(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
    r"(?:option|flag|argument|command|subcommand|choice|switch)s?\b(?<!keyword argument)|no tests (?:collected|found)"
    r"|externally.managed|permission denied|EACCES|ERESOLVE|is not set|environment variable|already in use|EADDRINUSE"
    r"|connection refused|ECONNREFUSED|requires (?:python|node|go)|unsupported (?:engine|version)|not installed"
    r"|certificate|out of memory|executable doesn't exist|bad credentials|authentication failed"
)
# A typing mistake in code, or a caller that was not updated after a change.
CODING_MISTAKE = (
    r"\b(?:Syntax|Indentation|Name|Reference|Import|Attribute|UnboundLocal)Error\b|unexpected keyword"
    r"|positional argument|\berror TS\d+|error\[[\w-]+\]|\.pyi?:\d+(?::\d+)?:?(?: -)? error:|undefined: "
    r"|declared and not used|parse ?error|(?:JSON|TOML)DecodeError"
)
STYLE = r" lint/|(?:^|: )[A-Z]{1,4}\d{3,4} |would reformat|\d+:\d+ +(?:error|warning) |code style|unused|\d+ problems?"
# The command named a place that is not there, which says nothing about the project.
WRONG_PLACE = (
    r"no such file or directory|file or directory not found|did not match any|not a git repository|no matches found"
)
# Git's complaints are about the state of one checkout at one time.
CHECKOUT_STATE = (
    r"CONFLICT|\[rejected\]|nothing to commit|already (?:exists|used by)|local changes|no upstream|cherry-pick"
)

SETTINGS_FILE = (
    r"\.(?:toml|ya?ml|ini|cfg|conf|env|lock|gradle|mod)$|(?:^|/)(?:package\.json|[jt]sconfig[\w.]*|[\w.-]+\.config\.\w+"
    r"|makefile|dockerfile|gemfile|requirements[\w-]*\.txt|setup\.py|pom\.xml|cmakelists\.txt|\.\w+rc[\w.]*"
    r"|\.env[\w.]*)$"
)
# How a user asks to take a change back.
UNDO = r"\b(?:revert|undo|roll back|(?:put|change) (?:it|that) back)\b|撤销|回滚|还原|改回"
# How a user forbids a program, function or option. The group captures its name.
FORBIDDEN = (
    r"(?:\b(?:don['’]?t|do not|never|stop) (?:ever )?(?:us(?:e|ing)|run(?:ning)?|call(?:ing)?|import(?:ing)?|pass) "
    r"|(?:不要|别|禁止)使?用 ?)`?(?:--?|@)?([a-z_][a-z0-9_-]*)`?"
    # "Don't use pip without a venv" says how to use it.
    r"(?![a-z0-9_`-]|\.\w| (?:with|without|unless|like)\b)"
)
# The subcommands of git that put a file back.
GIT_RESTORE = (("checkout",), ("restore",))
# Steps that change nothing that another command depends on.
GIT_CHORES = ("git add", "git commit", "git push", "git fetch", "git stash")
# Programs that ask another machine how it is.
PROBES = ("curl", "dig", "nc", "nslookup", "ping")
# The arguments that make a linter or a test runner change files.
AUTOFIX_OPTIONS = ("--fix", "--write", "format", "-u", "--update-snapshots", "--snapshot-update")
INTERPRETERS = ("python", "node", "ruby", "perl", "php", "deno", "bun")
INLINE_OPTIONS = ("-c", "-e", "-", "--eval")
# Commands that only prepare the shell for the next one.
SETUP_COMMANDS = ("source", ".", "export", "unset")
# A failed login is fixed outside the command line, so no change to the line counts as its fix.
LOGIN = r"credentials|authenticat|publickey"
# Arguments that only narrow what is run. Leaving a test out does not fix it.
SELECTION = r"-[kmt]$|--(?:deselect|ignore$|ignore=|lf|grep|run$|co$|collect|no-verify|dry-run)|[^-]"
VERBOSITY = r"-[vqxs]+$|--(?:verbose|quiet|silent|tb|no-header|no-color|color|reporter)\b"

# Polite openings, which are cut from a request.
POLITE = (
    r"(?:(?:ok(?:ay)?|so|now|also|and|oh(?: no)?|hey|hi|wait|right|great|thanks|fine|yes(?: please)?|next)\b[,.!]*\s+"
    r"|please,? |(?:can|could|would) you (?:please )?(?:help (?:me )?(?:to )?)?|i(?: want| need|['’]d like) you to "
    r"|请(?!求)|帮我|麻烦你?)*"
)
# A request made of these words is about committing or submitting work, and does not say what the work was.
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
    r"|(?:^|/)(?:\.copilot/session-state|\.gemini/antigravity[^/]*/brain)/"
)
TEST_FILE = r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures)/|(?:^|/)(?:test_|conftest)|[._-](?:test|spec)\.\w+$"
PROSE_FILE = r"\.(?:md|mdx|rst|txt|adoc)$|(?:^|/)docs?/[^/]*\.html$"

# A request with one of these needs the conversation to be understood.
VAGUE_REFERENCE = r"\b(?:this|that|it|them)\W*$|^(?:this|that|it)\b|这个|那个"
# A request to fix something that was broken before the session.
REPAIR = r"\b(?:fix\w*|bugs?|fail\w*|broken?|crash\w*|regress\w*|wrong|debug)\b|修复|修一下|报错|失败|崩溃"
# How a summary opens when the work was no repair, whatever faults it goes on to name.
NEW_WORK = (
    r"(?:feat|docs|refactor|perf|test|build|ci|chore|style)(?:\([^)]*\))?!?:|(?:i(?:['’]ve| have)? )?"
    r"(?:add(?:s|ed)?|implement(?:s|ed)?|creat(?:e|es|ed)|introduc(?:e|es|ed))\b|新增|添加|实现"
)
# An answer that only confirms what a line of code does.
YES_NO_ANSWER = r"\banswer: (?:yes|no)\b"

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

# A prompt that begins like this objects to what the agent did.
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

# Openings that say nothing, which are cut from a sentence.
OPENER = (
    r"(?:(?:perfect|excellent|great(?: news| question)?|awesome|done|all (?:done|set|good)|good(?: catch| point| news)?"
    r"|ok(?:ay)?|got it|sure|ah+a?|yes|yep|yeah|right|i see(?: (?:it|the (?:issue|problem))(?: now)?)?"
    r"|found (?:it|the (?:issue|problem|bug))|you['’]re (?:absolutely )?right|now|so|also|actually|好的?|明白了?|没错"
    r"|完成了?|已完成|搞定|找到了)\s*(?:[!.,:，。！：]+|[—–]|--? )\s*)+"
    r"|i(?:['’]ve| have) (?:successfully |now |also )*(?=\w+ed\b|made|built|set|split|put|kept|re?written)"
    r"|(?:i )?successfully "
)
# The agent on what it is about to do, on its own understanding, or on the text that follows.
NARRATION = _by_place(
    opening=r"(?:(?:first|next|then|now|but|and),? )?(?:let me|let['’]?s|i(?:['’]ll|['’]m| will| am| need| should"
    r"| want| can| see| (?:now )?have| understand)|we (?:need|should|can))\b|now \w+ing\b|the user\b"
    r"|(?:here(?:['’]s| is| are)|below)\b|(?:this way|for example)\b.*:$|based on (?:my|the) \w+|i(?:['’]ve"
    r"| have)? (?:thoroughly )?(?:explored|investigated|reviewed|analy[sz]ed|completed|read|gathered|identified)\b"
    r"|(?:summary: )?(?:this|the) (?:report|doc(?:ument)?|analysis|summary)\b|the \W[^.]{1,60}\W section\b"
    r"|after (?:reviewing|analy[sz]ing|reading)"
    r"|用户(?:想|希望|要|需要|让|说|问|提到|选择|确认|反馈|的(?:需求|要求|意思|问题))",
    word=r"let me\b|here['’]s (?:what|a|the|my|how)\b",
    other=r"让我|我来|我先|我会|我需要|接下来|现在我|以下是|如下|我将(?![^把].{0,60}(?:改[为成]|替换))",
)
# The state of the work at that moment.
_STATUS = _by_place(
    opening=r"(?:committed|pushed|commit \W?[0-9a-f]{7})|everything\b|all \d+ pass|no response requested|api error"
    r"|(?:the )?changes? (?:is |are |looks? )?(?:applied|clean|minimal)|completed (?:all|the)\b"
    r"|(?:added|new|updated|removed)\b.{0,50}\bimports?\b"
    r"|all\b.{0,50}\b(?:applied|implemented|addressed|completed?|done|fixed|resolved|updated)\b"
    r"|verifi(?:cation|ed)\b|i verified\b|i (?:have )?(?:committed|pushed|staged)\b",
    word=r"(?:tests?|checks?|suite|lint(?:ing|er)?|build|compil\w+|type[- ]?check\w*|formatting|ci|tsc|ruff|mypy"
    r"|pyright)\b[^.;]{0,40}\b(?:pass(?:e[sd]|ing)?|green|clean(?:ly)?|succe\w+)\b|\d+ (?:passed|passing|new tests)\b"
    r"|(?:zero|no|0) (?:new )?(?:\w+ )?(?:errors|diagnostics|warnings|regressions)\b"
    r"|(?:committed|pushed) (?:and|as|to|in)\b|(?:is|are|marked|moved to) (?:now )?(?:done|complete|ready|in place)\b"
    r"|working tree\b|(?:not|n['’]t) (?:yet )?(?:run|committed|pushed)\b|all set up|successfully\W*$"
    r"|coverage\b.{0,20}\d+%|(?:rate|usage|session) limit (?:reached|exceeded)|hit your (?:\w+ )?limit"
    r"|pushed cleanly\b|(?:runs|exits) (?:cleanly|0)\b|is working\W*$|commit (?:sha|hash)\b|and pushed\b"
    r"|no conflicts\b|push failed\b|i (?:could ?n[o'’]t|can['’]?(?:no)?t|was unable to|haven['’]t)\b"
    r"|(?:is|are) (?:now |still )?running (?:at|on)\b|blocked on\b|follow-up\b"
    r"|(?:my|your|mcp|auth) token (?:\w+ )?expired",
    other=r"\d+%.{0,20}\bcoverage|全部通过|已(?:提交|推送)(?!的)|推送(?:成功|到)"
    r"|(?:修改|修复|改动|实现)(?:已|均已|全部)?完成|网络(?:还是)?不通|网络恢复|无需修改|不需要修改",
)
STATUS = (
    _STATUS + r"|(?=[测检编构cl])(?:测试|检查|编译|构建|check|lint).{0,12}通过"
    r"(?:了|[^\u4e00-\u9fff`A-Za-z]*(?:[，；]|$))"
)
# Words for the reader of that moment, and praise of the work.
TO_THE_READER = _by_place(
    opening=r"(?:better|improved|cleaner|consistent|maintainable|enhanced) [\w ]{3,24}(?::| -)|try\b|you can find\b"
    r"|the (?:solution|code|implementation) (?:now )?(?:correctly|properly)\b|better [\w ]{3,24}\.?$",
    word=r"(?:let me know|feel free|if you(?:['’]d)? (?:want|like|prefer|need)|would you|want me to|say the word"
    r"|you (?:can|should|could) (?:now )?(?:try|test|verify|check|refresh|see|review)|please|your call"
    r"|as (?:you )?requested)\b|(?:as|see|the|shown|described|mentioned|listed) (?:\w+ )?(?:above|below)\b"
    r"|(?:much|far) (?:cleaner|better|simpler)|should now\b"
    r"|(?:now you can|you['’]ll|when (?:you['’]re )?ready|your (?:review|browser|approval))\b"
    r"|you (?:may|might) (?:need|want)\b|more (?:maintainable|readable)\W*$",
    other=r"[?？]\W*$|应该会|如果你|你可以|需要我|要不要|上面|上述|如上|下面|(?<![申邀])请(?!求)",
)
# Sections that hold nothing of lasting use.
SKIPPED_SECTION = (
    r"\b(?:benefits?|advantages|next steps?|verif\w+|validation|test(?:s|ing)?(?: results?| plan| coverage)?$|checklist"
    r"|how to (?:test|verify)|to test|try it|status|quality|commits?$|related issues?|sources|references|acceptance)\b"
    r"|\b(?:self-review\w*|review summary|from you|open questions)\b"
    r"|验证(?![码器])|测试结果|下一步|后续|优点|好处"
)
SKIPPED_LABEL = r"(?:verification|testing|next steps?|验证|下一步)(?:[:：]| [—–] )"
# What follows these words is only an example or praise.
ASIDE = r"(?:this way|for example|for instance|examples?|the changes? ensures?)\b|例如|比如"
# A list item that is only a file's name.
BARE_FILE = r"`?[\w./-]+\.\w{1,4}`?\.?$"
# A sentence that gives a cause, a reason or a constraint.
REASON = (
    r"\b(?:because|since(?! (?:then|\d))|so (?:that|it|we|the|an?|they|there|no)|due to|caus(?:e[sd]?|ing)|otherwise"
    r"|prevent(?:s|ing)?|avoid(?:s|ing)?|rather than|must|cannot|requires?|only (?:when|if)|to (?:keep|stop))\b"
    r"|因为|由于|导致|以免|避免|防止|否则|为了|以便|必须|根因|原因"
)
# A summary that opens like this does not say what the work was about.
NO_SUBJECT = (
    r"(?:the |these |both |all )?(?:changes?|fix(?:es)?|implementation|code|solution|summary|edits?|updates?)"
    r"(?: (?:is|are|was|has|have|now|in|of|made|adds?)\b|:)|(?:task|step) \d|\(|`?[\w./-]+\.\w{1,4}`?(?::| [—–-])"
    r"|(?:修改|改动|变更)(?:内容|总结|如下)?[:：]"
)
# Sections and labels in which a writer sums up.
CONCLUSION = (
    r"(?:(?:short|direct|quick) answer|answer|(?:executive |overall |final |investigation )?summary(?: of findings)?"
    r"|conclusions?|bottom line|tl;?dr|in short|key (?:findings?|insights?|takeaways?)|overview"
    r"|结论|总结|小结|简单来说|一句话(?:总结)?|概述|核心发现)"
)
# Sections of a plan or a ticket that say why the work is wanted.
BACKGROUND = r"(?:context|background|problem(?: statement)?|why|motivation|goal|what|背景|问题(?:描述)?|目标)$"

# A sentence that starts like this cannot be understood without the one before it.
CONTINUATION = (
    r"(?:this|that|these|those|it|they|both|but|and|so|which|however|instead|then|otherwise)\b|这|那|它|但|而|所以|因此"
    r"|两者"
)
# Something that a reader can look up: code, a path, an identifier, an option or a measure. Case counts here.
CONCRETE = r"`|\w[/_]\w|\w\.[a-z]{1,4}\b|[a-z][A-Z]|\w\(\)|\s--\w|\d ?(?:ms|s|[KMG]B|%)"
# Line numbers are wrong within days.
LINE_NUMBERS = (
    r"(?=[ (（:第l])(?: ?[(（](?:(?:around |at )?lines? |L|第 ?)~?\d[\d\s,–+~-]*行?[)）]| ?[(（]\d[\d\s,–-]*行[)）]"
    r"| (?:at|on) lines? ~?\d+(?:[-–]\d+)?|(?<=\.[a-z]{2}):\d+(?:[-–:,]\d+)*|(?<=\.[a-z]{3}):\d+(?:[-–:,]\d+)*"
    r"|第 ?\d+(?:-\d+)? ?行的? ?|^lines? \d+(?:[-–]\d+)?: |^lines? \d+(?:[-–]\d+)? (?=\())"
)
TRAILER = (
    r"(?:[\w-]+-(?:by|checkpoint|id|session)|refs?|closes|fixes|resolves?):? (?:#|\S+$|.*<)|generated with\b|\[[ x]\] "
)
