"""Whether a prompt says anything by itself, and what a reply leaves for the user to decide."""

from __future__ import annotations

import re

from memlore.text.excerpts import one_line
from memlore.text.words import STOP_WORDS, content_words

# A prompt made only of these words and of stop words says nothing by itself.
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
_FILLER_WORDS = frozenset(_FILLER.split())
_CHINESE_FILLER = (
    r"没问题|没有问题|辛苦|谢谢|謝謝|多谢|感谢|继续|繼續|接着|你好|您好|早上好|晚上好|再见|可以|不错|不用|不要|明白"
    r"|知道|收到|同意|确认|开始|执行|进行|下一步|重试|再试|试试|一次|一下|这样|那样|这个|那个|这么|现在|麻烦|修复|方案"
    r"|非常|完成|就是|[好的是对行嗯哦啊吧了呢吗呀啦请你我就那先再很太棒做来去在按说不都也]"
)

# Thanks and farewells, which ask for nothing.
_COURTESY = r"\b(?:thanks?|thx|ty|cheers|appreciated?|bye|goodbye|good night)\b|谢谢|謝謝|多谢|感谢|辛苦|再见"

# Slash commands that the host handles, and that the agent never sees. Any other may be a skill, and so a request.
_HOST_COMMANDS_LISTED = """
about agents approvals auth bashes clear compact compress config context copy cost doctor effort exit export fast help
hooks ide login logout mcp memory model models new permissions plan plugin plugins quit reload-plugins reload-skills
rename resume rewind sessions settings skills stats status summarize tasks theme tools usage vim
"""
_HOST_COMMANDS = frozenset(_HOST_COMMANDS_LISTED.split())

# A question that asks for a choice or a go-ahead.
_DECISION_QUESTION = (
    r"\b(?:should|shall|may|can) (?:i|we)\b|\b(?:want|like|prefer|need) me to\b"
    r"|\b(?:do|would) you (?:want|like|prefer|rather)\b"
    r"|\bwhich\b|\bwant (?:to|it|that|this|them)\b|\b(?:ok|okay|ready|good) to\b|\bshould\b|\bproceed\b|, or\b"
    r"|要不要|是否|还是|需要我|要我|哪|你想|你希望|您希望|你倾向|可以吗|要.{1,30}吗"
)
# The same without a question mark.
_DECISION_REQUEST = (
    r"\b(?:(?:let me know|tell me) (?:which|whether)|your call|please (?:confirm|choose|decide|pick)"
    r"|(?:need|needs|waiting (?:for|on)|awaiting) your (?:decision|approval|confirmation|go-ahead|answer))\b"
    r"|请(?:你|您)?(?:确认|选择|决定)"
)
# Courtesy, and questions that do not name their subject.
_EMPTY_OFFER = (
    r"\b(?:anything|something) else\b|\bhow (?:can|may) i (?:help|assist)\b|\bwhat (?:else|can i (?:help|do))\b"
    r"|\bwhat (?:would|do) you (?:like|want)(?: me)? to (?:do|work on|tackle)\b|\bany (?:other|further|more) \w+"
    r"|\b(?:make|makes) sense\b|\blike help with\b|还有(?:什么|其他|别的)|有什么(?:可以|需要|我能)"
)
# The start of a question whose choices follow as a list.
_CHOICE_QUESTION = r"(?:would|do) you\b|(?:should|shall) (?:i|we)\b|want me\b|which\b|你(?:想|希望)|需要我|要我"
# What follows a question that the agent only asked itself.
_ANSWER = r"(?:Yes|No|Because|Probably|Not)\b|是的|不是|不需要|因为"

# No one writes this much only to say "go on".
_SURELY_SUBSTANTIAL = 200
# An agent asks at the end of its reply; a question further up is one that it goes on to answer.
_CLOSING_LINES = 12
_MAX_QUESTIONS = 3
_QUESTION_LIMIT = 300
# "Which one?" and "Shall I proceed?" need the sentence before them.
_SHORT_QUESTION = 32


def is_substantial(prompt: str) -> bool:
    """Whether `prompt` says what to do or asks something real, unlike "continue", "thanks" or a bare slash command."""
    text = prompt.strip()
    if len(text) > _SURELY_SUBSTANTIAL:
        return True
    text = re.sub(r"^/[\w:-]+(?!\S)", "", text).lower()
    if not text.isascii():
        rest = re.sub(r"[\x00-\x7f\W]", "", re.sub(_CHINESE_FILLER, "", text))
        if len(rest) >= 2:
            return True
    words = re.findall(r"[a-z][a-z0-9]+|[0-9]{3,}", text)
    return any(word not in _FILLER_WORDS and word not in STOP_WORDS for word in words)


def telling_words(prompt: str) -> frozenset[str]:
    """The words of `prompt` that say what it is about."""
    return content_words(prompt if prompt.isascii() else re.sub(_CHINESE_FILLER, " ", prompt)) - _FILLER_WORDS


def is_host_command(prompt: str) -> bool:
    """Whether `prompt` is only a command to the host, such as `/clear` or `/model opus`."""
    words = prompt.split(None, 2)
    return 0 < len(words) <= 2 and words[0][0] == "/" and words[0][1:] in _HOST_COMMANDS and prompt.isascii()


def is_courtesy(prompt: str) -> bool:
    """Whether `prompt` only thanks or takes leave."""
    return not is_substantial(prompt) and re.search(_COURTESY, prompt, re.I) is not None


def open_questions(reply: str) -> list[str]:
    """The decisions that an agent's final reply leaves to the user, in its own words."""
    prose = "".join(reply.split("```")[::2])
    lines = [line.strip() for line in prose.splitlines() if line.strip()][-_CLOSING_LINES:]
    found: list[str] = []
    for at, line in enumerate(lines):
        if line.startswith(("|", ">", "#")):
            continue
        following = lines[at + 1 :]
        sentences = re.split(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])(?=.)", _plain(line))
        for place, sentence in enumerate(sentences):
            if sentence.endswith((":", "：")) and _asks(sentence + "?") and re.match(_CHOICE_QUESTION, sentence, re.I):
                found.append(f"{sentence} {_options(following)}")
            elif _asks(sentence) and not _is_answered(sentences[place + 1 :], following):
                lead = sentences[place - 1] if place else _plain(lines[at - 1]) if at else ""
                short = len(sentence) < _SHORT_QUESTION and lead not in found
                found.append(f"{one_line(lead, _QUESTION_LIMIT - _SHORT_QUESTION)} {sentence}" if short else sentence)
    return list(dict.fromkeys(one_line(question, _QUESTION_LIMIT) for question in found))[-_MAX_QUESTIONS:]


def _plain(line: str) -> str:
    return re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line[: 4 * _QUESTION_LIMIT]).replace("**", "")


def _asks(sentence: str) -> bool:
    cue = _DECISION_QUESTION if sentence.endswith(("?", "？")) else _DECISION_REQUEST
    return bool(re.search(cue, sentence, re.I)) and not re.search(_EMPTY_OFFER, sentence, re.I)


def _is_answered(rest_of_line: list[str], following: list[str]) -> bool:
    return bool(re.match(_ANSWER, _plain("".join((rest_of_line or following)[:1]))))


def _options(lines: list[str]) -> str:
    options = []
    for line in lines:
        if not re.match(r"(?:[-*•]|\d+[.)])\s", line):
            break
        options.append(_plain(line))
    return "; ".join(options)
