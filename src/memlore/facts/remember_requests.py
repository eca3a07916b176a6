"""Tell "remember that" and its like from the fact that follows. Patterns are matched without regard to case."""

import re

# A request holds one of these near its start.
_ENGLISH_HINTS = ("remember", "note", "forget", "mind", "memor", "record", "future", "fyi")
_CHINESE_HINTS = ("记", "記", "忘", "备注", "注意")

_POLITE = r"(?:(?:ok(?:ay)?|also|and|oh|hey|btw|so|now|just|please|pls|plz|kindly|claude)[,!]?\s+){0,4}"
_ASKING = (
    r"(?:(?P<asking>(?:can|could|would|will) you )(?:please |also )?|i(?: want| need| would like|'d like) you to )?"
)
_LATER = (
    r"(?:,? (?:please|for (?:later|next time|the future|future (?:sessions|reference))|going forward|from now on))?"
)
_BREAK = r"(?:\s*[:：,，—]|\s+-+(?=\s)|[.!]*\s*$|[.!]\s|[ \t]*\n)"
_KEEP = (
    r"(?:remember|memori[sz]e|(?:do not|don['’]?t|never) forget|(?:keep|bear) in mind"
    r"|(?:save|add|commit)(?: this)? to (?:your )?memory)"
)
_NOTE = r"(?:(?:make a |take )?note(?: down)?|for the record|for future reference|fyi)"

# `keep` asks for memory outright; `note` often only adds a remark to a task.
_ENGLISH_REQUEST = (
    rf"{_POLITE}{_ASKING}(?:"
    rf"(?P<keep>(?:always )?{_KEEP}){_LATER}(?:"
    rf"(?P<marked>(?: this| that| the following)?{_LATER}{_BREAK})|\s+(?P<that>that)\s"
    r"|\s+(?P<to>to)\s|\s+(?!me\b|(?:is|was|tokens?|cookies?|option|command|tool|function|method)\b)(?=\S))"
    rf"|(?P<note>{_NOTE})(?:(?: this| that)?{_BREAK}|\s+that\s)"
    r")\s*(?:that\s+(?=(?:we|i|the|our|my)\b))?"
)
_CHINESE_REQUEST = (
    r"(?:(?:ok|好的?|另外|还有|对了|以后|请|請|麻烦|你|帮我|帮忙|给我|一定|务必|千万|要|需要)[，,]?\s*){0,5}(?:"
    r"(?P<keep>(?:记住|記住|牢记|记好)(?!我[”\"」]?(?:功能|选项|按钮|的?复选框|登录)|(?:密码|登录状态)(?:功能|选项|按钮|的))"
    r"|记录?一下|記一下|记下来?|(?P<to>(?:别|不要)忘[了记]了?|记得))"
    r"(?:(?:这一?点|这个|这条|这件事|一下|了|啊|哦|哈|吧)(?=[\s:：,，。!！]|$))?"
    r"|(?P<note>备注|注意|记录)(?=[:：,，]))"
    r"[\s:：,，。!！]*"
)

# Without "that" or a colon, only a clause with its own subject or a standing rule is clearly a fact.
_CLAUSE_START = (
    r"(?:we|i|our|my|always|never|you (?:should|must|can))\b"
    r"|(?!(?:when|how|what|where|why|who|which|whether|if)\b)"
    r"(?:\S+ ){1,6}(?:is|are|has|uses?|runs?|lives?|needs?|listens|must|requires?)\b"
)
# "remember that bug we had", "remember that time ...": these call up the past.
_RECOLLECTION = (
    r"(?:the |one |last )*time\b(?! ?(?:zone|out|limit|is))"
    r"|(?!(?:we|i|you|our|my|all|in|on|for|when|if)\b)(?!.*\b(?:is|are|must)\b)(?:[\w-]+ ){1,4}"
    r"(?:(?:we|i|you) (?:had|saw|\w+ed|found|hit|wrote|made|were)\b|from (?:last|yesterday|earlier))"
)
_QUESTION_END = r"(?:[?？]|[吗嗎么]|了没有?)[\s!！。]*$"
_ONE_OFF = (
    r"\b(?:tomorrow|tonight|(?<!or )(?<!and )later|afterwards|this (?:time|afternoon|evening)|remind me"
    r"|(?:when|once|after) you(?:'re| are)? (?:done|finish))\b"
    r"|明天|今晚|待会|等会|等下|一会|稍后|提醒我|这次"
)
_STANDING = (
    r"\b(?:always|never|every|each|whenever|from now on|going forward)\b"
    r"|以后|今后|每次|总是|永远|始终|一律|都要"
)
_NEXT_TASK = (
    r"(?:(?:ok(?:ay)?|and|also|then|next|now|so|anyway|please),? )*"
    r"(?:(?:can|could|would|will) you|let['’]?s|go ahead|i (?:need|want) you|fix|add|implement|refactor|write|create"
    r"|update|change|remove|delete|rename|debug|investigate|review|check|look|find|show|explain|tell|continue|finish)\b"
    r"|(?:now|then|next|please),? (?!(?:we|i|it|the|our|they|there|that|this|use|do not|don['’]t)\b)"
    r"|现在(?:请|帮|把|去|来|开始)|然后|接下来|接着|帮我|请|麻烦|顺便"
)
_SENTENCE_BREAK = r"(?<=[?？。])|(?<=[.!])\s"

# A request's own words fit in this many characters, and the start of a fact shows what it is.
_OPENING = 120


def strip_request(text: str) -> str:
    """Drop a leading "remember that", "note:" or "请记住：". A request with nothing after it gives ""."""
    text = text.strip()
    request = _request(text)
    return _fact(request) if request else text


def requested_fact(prompt: str) -> str | None:
    """The fact, when a prompt clearly begins by asking to remember one; not for questions or one-off reminders."""
    request = _request(prompt.strip())
    if not request or not request["keep"]:
        return None
    # What follows a blank line is the next thing that the user wants, and no part of the fact.
    fact = _fact(request).partition("\n\n")[0].strip()
    fact = _before_next_task(fact)
    first_sentence = re.split(_SENTENCE_BREAK, fact, maxsplit=1)[0]
    if not any(map(str.isalnum, fact)) or _has(_QUESTION_END, first_sentence[-_OPENING:]):
        return None
    if not _has(_STANDING, fact) and (request["to"] or _has(_ONE_OFF, fact)):
        return None
    return fact if _introduces_fact(request, fact[:_OPENING]) else None


def _before_next_task(text: str) -> str:
    """`text` up to a later sentence that asks for something now, unless that is a standing rule too."""
    for end in re.finditer(r"(?<=[.!;])\s+|(?<=[。！；])|\n", text):
        rest = text[end.end() : end.end() + _OPENING]
        sentence = re.split(_SENTENCE_BREAK, rest, maxsplit=1)[0]
        asks = re.match(_NEXT_TASK, sentence, re.IGNORECASE) or _has(_QUESTION_END, sentence)
        if asks and not _has(_STANDING, sentence):
            return text[: end.start()].rstrip(";；")
    return text


def _request(text: str) -> re.Match[str] | None:
    opening = text[:_OPENING].lower()
    for hints, pattern in ((_ENGLISH_HINTS, _ENGLISH_REQUEST), (_CHINESE_HINTS, _CHINESE_REQUEST)):
        if any(hint in opening for hint in hints) and (request := re.match(pattern, text, re.IGNORECASE)):
            return request
    return None


def _fact(request: re.Match[str]) -> str:
    fact = request.string[request.end() :]
    # In "could you remember that we use pnpm?" the question mark belongs to the request.
    return fact.rstrip("?") if request.groupdict().get("asking") else fact


def _introduces_fact(request: re.Match[str], fact: str) -> bool:
    if not request["keep"].isascii() or request["marked"] or request["to"]:
        return True
    if re.match(_RECOLLECTION, fact, re.IGNORECASE):
        return False
    return bool(request["that"] or re.match(_CLAUSE_START, fact, re.IGNORECASE))


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
