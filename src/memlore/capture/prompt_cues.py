"""How people keep a conversation going without saying anything new, and how agents hand a decision back."""

# A prompt made only of these words, and of stop words, leans wholly on what came before it.
_FILLER = """
absolutely afternoon agree agreed ahead alright amazing anyway anything appreciate appreciated apply approve approved
awesome back brilliant bye carry cheers claude codex confirm confirmed continue cool correct course day definitely done
else evening everything exactly excellent fine finish first fix gemini get go going good goodbye got great haha hello
help hey hi hm hmm implement indeed job k keep kk last later left let lets lgtm like lol look looks lot lovely make
makes many morning much nah need next nice night nope nothing oh ok okay one oops option perfect plan please pls plz
proceed ready really rest resume retry right second see seems sense ship sorry sound sounds start step still stop
sure thank thanks thing things think third thx try ty understood wait way well whatever wonderful work worked working
works wow y yea yeah yep yes yup
"""
FILLER_WORDS = frozenset(_FILLER.split())
CHINESE_FILLER = (
    r"没问题|没有问题|辛苦|谢谢|謝謝|多谢|感谢|继续|繼續|接着|你好|您好|早上好|晚上好|再见|可以|不错|不用|不要|明白"
    r"|知道|收到|同意|确认|开始|执行|进行|下一步|重试|再试|试试|一次|一下|这样|那样|这个|那个|这么|现在|麻烦|修复|方案"
    r"|非常|完成|就是|[好的是对行嗯哦啊吧了呢吗呀啦请你我就那先再很太棒做来去在按说不都也]"
)

# Thanks and farewells, which ask for nothing.
COURTESY = r"\b(?:thanks?|thx|ty|cheers|appreciated?|bye|goodbye|good night)\b|谢谢|謝謝|多谢|感谢|辛苦|再见"

# Slash commands that work the host, and that the agent never sees. Any other may be a skill, and so a request.
_HOST_COMMANDS = """
about agents approvals auth bashes clear compact compress config context copy cost doctor effort exit export fast help
hooks ide login logout mcp memory model models new permissions plan plugin plugins quit reload-plugins reload-skills
rename resume rewind sessions settings skills stats status summarize tasks theme tools usage vim
"""
HOST_COMMANDS = frozenset(_HOST_COMMANDS.split())

# A question that asks for a choice or a go-ahead.
DECIDING = (
    r"\b(?:should|shall|may|can) (?:i|we)\b|\b(?:want|like|prefer|need) me to\b"
    r"|\b(?:do|would) you (?:want|like|prefer|rather)\b"
    r"|\bwhich\b|\bwant (?:to|it|that|this|them)\b|\b(?:ok|okay|ready|good) to\b|\bshould\b|\bproceed\b|, or\b"
    r"|要不要|是否|还是|需要我|要我|哪|你想|你希望|您希望|你倾向|可以吗|要.{1,30}吗"
)
# The same without a question mark.
WAITING = (
    r"\b(?:let me know|tell me) (?:which|whether)\b|\byour call\b|\bplease (?:confirm|choose|decide|pick)\b"
    r"|\b(?:need|needs|waiting (?:for|on)|awaiting) your (?:decision|approval|confirmation|go-ahead|answer)\b"
    r"|请(?:你|您)?(?:确认|选择|决定)"
)
# Courtesy, and questions that do not name their subject.
EMPTY_OFFER = (
    r"\b(?:anything|something) else\b|\bhow (?:can|may) i (?:help|assist)\b|\bwhat (?:else|can i (?:help|do))\b"
    r"|\bwhat (?:would|do) you (?:like|want)(?: me)? to (?:do|work on|tackle)\b|\bany (?:other|further|more) \w+"
    r"|\b(?:make|makes) sense\b|\blike help with\b|还有(?:什么|其他|别的)|有什么(?:可以|需要|我能)"
)
# The start of a question whose choices follow as a list.
OFFERING = r"(?:would|do) you\b|(?:should|shall) (?:i|we)\b|want me\b|which\b|你(?:想|希望)|需要我|要我"
# What follows a question that the agent only asked itself.
ANSWER = r"(?:Yes|No|Because|Probably|Not)\b|是的|不是|不需要|因为"
