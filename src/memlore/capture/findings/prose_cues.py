"""How agents write: what in a reply is talk of the moment, and what still holds later. Case is ignored."""

# What a sentence can lose from its start without losing any meaning.
OPENER = (
    r"(?:(?:perfect|excellent|great(?: news| question)?|awesome|done|all (?:done|set|good)|good(?: catch| point| news)?"
    r"|ok(?:ay)?|got it|sure|ah+a?|yes|yep|yeah|right|i see(?: (?:it|the (?:issue|problem))(?: now)?)?"
    r"|found (?:it|the (?:issue|problem|bug))|you['’]re (?:absolutely )?right|now|so|also|actually|好的?|明白了?|没错"
    r"|完成了?|已完成|搞定|找到了)\s*(?:[!.,:，。！：]+|[—–]|--? )\s*)+"
    r"|i(?:['’]ve| have) (?:successfully |now |also )*(?=\w+ed\b|made|built|set|split|put|kept|re?written)"
    r"|(?:i )?successfully "
)
# The agent on what it is about to do, on its own understanding, or on the text that follows.
NARRATION = (
    r"^(?:(?:first|next|then|now|but|and),? )?(?:let me|let['’]?s|i(?:['’]ll|['’]m| will| am| need| should| want| can"
    r"| see| (?:now )?have| understand)|we (?:need|should|can))\b|\blet me\b|^now \w+ing\b|^the user\b"
    r"|^(?:here(?:['’]s| is| are)|below)\b|\bhere['’]s (?:what|a|the|my|how)\b|^(?:this way|for example)\b.*:$"
    r"|^based on (?:my|the) \w+|^i(?:['’]ve| have)? (?:thoroughly )?(?:explored|investigated|reviewed|analy[sz]ed"
    r"|completed|read|gathered|identified)\b|^(?:summary: )?(?:this|the) (?:report|doc(?:ument)?|analysis|summary)\b"
    r"|^the \W[^.]{1,60}\W section\b"
    r"|^after (?:reviewing|analy[sz]ing|reading)|让我|我来|我先|我会|我需要|接下来|现在我|以下是|如下"
    r"|我将(?![^把].{0,60}(?:改[为成]|替换))"
    r"|^用户(?:想|希望|要|需要|让|说|问|提到|选择|确认|反馈|的(?:需求|要求|意思|问题))"
)
# The state of the work at that moment.
STATUS = (
    r"\b(?:tests?|checks?|suite|lint(?:ing|er)?|build|compil\w+|type[- ]?check\w*|formatting|ci|tsc|ruff|mypy"
    r"|pyright)\b[^.;]{0,40}\b(?:pass(?:e[sd]|ing)?|green|clean(?:ly)?|succe\w+)\b|\b\d+ (?:passed|passing|new tests)\b"
    r"|\b(?:zero|no|0) (?:new )?(?:\w+ )?(?:errors|diagnostics|warnings|regressions)\b"
    r"|^(?:committed|pushed|commit \W?[0-9a-f]{7})|\b(?:committed|pushed) (?:and|as|to|in)\b"
    r"|\b(?:is|are|marked|moved to) (?:now )?(?:done|complete|ready|in place)\b|\bworking tree\b"
    r"|\b(?:not|n['’]t) (?:yet )?(?:run|committed|pushed)\b|^everything\b|^all \d+ pass"
    r"|^(?:the )?changes? (?:is |are |looks? )?(?:applied|clean|minimal)|\b(?:all set up|successfully\W*$)"
    r"|^(?:added|new|updated|removed)\b.{0,50}\bimports?\b|^all\b.{0,50}\b(?:applied|implemented|addressed|completed?"
    r"|done|fixed|resolved|updated)\b|^no response requested|\bcoverage\b.{0,20}\d+%|\d+%.{0,20}\bcoverage"
    r"|\b(?:rate|usage|session) limit (?:reached|exceeded)|^api error|\bhit your (?:\w+ )?limit"
    r"|(?:测试|检查|编译|构建|check|lint).{0,12}通过(?:了|[^\u4e00-\u9fff`A-Za-z]*(?:[，；]|$))|全部通过"
    r"|已(?:提交|推送)(?!的)|推送(?:成功|到)"
    r"|(?:修改|修复|改动|实现)(?:已|均已|全部)?完成|\bpushed cleanly\b|\b(?:runs|exits) (?:cleanly|0)\b"
    r"|\bis working\W*$|^verifi(?:cation|ed)\b|^i verified\b|\bcommit (?:sha|hash)\b|\band pushed\b|\bno conflicts\b"
    r"|\bpush failed\b|网络(?:还是)?不通|网络恢复"
    r"|^i (?:have )?(?:committed|pushed|staged)\b|\bi (?:could ?n[o'’]t|can['’]?(?:no)?t|was unable to|haven['’]t)\b"
    r"|\b(?:is|are) (?:now |still )?running (?:at|on)\b|^completed (?:all|the)\b|\bblocked on\b|\bfollow-up\b"
    r"|\b(?:my|your|mcp|auth) token (?:\w+ )?expired|无需修改|不需要修改"
)
# Words for the reader of that moment, and praise of the work.
ADDRESS = (
    r"[?？]\W*$|\b(?:let me know|feel free|if you(?:['’]d)? (?:want|like|prefer|need)|would you|want me to|say the word"
    r"|you (?:can|should|could) (?:now )?(?:try|test|verify|check|refresh|see|review)|please|your call"
    r"|as (?:you )?requested)\b|\b(?:as|see|the|shown|described|mentioned|listed) (?:\w+ )?(?:above|below)\b"
    r"|\b(?:much|far) (?:cleaner|better|simpler)|^(?:better|improved|cleaner|consistent|maintainable"
    r"|enhanced) [\w ]{3,24}(?::| -)|\bshould now\b|^try\b|\b(?:now you can|you['’]ll|when (?:you['’]re )?ready"
    r"|your (?:review|browser|approval))\b|应该会|如果你|你可以|需要我|要不要|上面|上述|如上|下面"
    r"|(?<![申邀])请(?!求)"
    r"|\byou (?:may|might) (?:need|want)\b|^you can find\b|\bmore (?:maintainable|readable)\W*$"
    r"|^the (?:solution|code|implementation) (?:now )?(?:correctly|properly)\b|^better [\w ]{3,24}\.?$"
)
# Sections that hold nothing of lasting use.
PASSING_SECTION = (
    r"\b(?:benefits?|advantages|next steps?|verif\w+|validation|test(?:s|ing)?(?: results?| plan| coverage)?$|checklist"
    r"|how to (?:test|verify)|to test|try it|status|quality|commits?$|related issues?|sources|references|acceptance)\b"
    r"|\b(?:self-review\w*|review summary|from you|open questions)\b"
    r"|验证(?![码器])|测试结果|下一步|后续|优点|好处"
)
PASSING_LABEL = r"(?:verification|testing|next steps?|验证|下一步)(?:[:：]| [—–] )"
# What these announce only illustrates or praises.
ASIDE = r"(?:this way|for example|for instance|examples?|the changes? ensures?)\b|例如|比如"
# A list item that is only a file's name.
BARE_FILE = r"`?[\w./-]+\.\w{1,4}`?\.?$"
# A sentence that gives a cause, a reason or a constraint.
EXPLAINING = (
    r"\b(?:because|since(?! (?:then|\d))|so (?:that|it|we|the|an?|they|there|no)|due to|caus(?:e[sd]?|ing)|otherwise"
    r"|prevent(?:s|ing)?|avoid(?:s|ing)?|rather than|must|cannot|requires?|only (?:when|if)|to (?:keep|stop))\b"
    r"|因为|由于|导致|以免|避免|防止|否则|为了|以便|必须|根因|原因"
)
# An account that opens so does not say what the work was about.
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

# A sentence that starts so leans on the one before it.
LEANING = (
    r"(?:this|that|these|those|it|they|both|but|and|so|which|however|instead|then|otherwise)\b|这|那|它|但|而|所以|因此"
    r"|两者"
)
# Something that a reader can look up: code, a path, an identifier, an option or a measure. Case counts here.
CONCRETE = r"`|\w[/_]\w|\w\.[a-z]{1,4}\b|[a-z][A-Z]|\w\(\)|\s--\w|\d ?(?:ms|s|[KMG]B|%)"
# Line numbers are wrong within days.
LINE_NUMBERS = (
    r" ?[(（](?:(?:around |at )?lines? |L|第 ?)~?\d[\d\s,–+~-]*行?[)）]| ?[(（]\d[\d\s,–-]*行[)）]"
    r"| (?:at|on) lines? ~?\d+(?:[-–]\d+)?|(?<=\.[a-z]{2}):\d+(?:[-–:,]\d+)*|(?<=\.[a-z]{3}):\d+(?:[-–:,]\d+)*"
    r"|第 ?\d+(?:-\d+)? ?行的? ?|^lines? \d+(?:[-–]\d+)?: |^lines? \d+(?:[-–]\d+)? (?=\()"
)
TRAILER = (
    r"(?:[\w-]+-(?:by|checkpoint|id|session)|refs?|closes|fixes|resolves?):? (?:#|\S+$|.*<)|generated with\b|\[[ x]\] "
)
