"""Whether a prompt says anything by itself, and what a reply leaves for the user to decide."""

from __future__ import annotations

import re

from memlore.capture import prompt_cues as cues
from memlore.text.excerpts import one_line
from memlore.text.stopwords import STOP_WORDS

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
        rest = re.sub(r"[\x00-\x7f\W]", "", re.sub(cues.CHINESE_FILLER, "", text))
        if len(rest) >= 2:
            return True
    words = re.findall(r"[a-z][a-z0-9]+|[0-9]{3,}", text)
    return any(word not in cues.FILLER_WORDS and word not in STOP_WORDS for word in words)


def is_host_command(prompt: str) -> bool:
    """Whether `prompt` only works the host, as `/clear` or `/model opus` does. With more words it says something."""
    words = prompt.split(None, 2)
    return 0 < len(words) <= 2 and words[0][0] == "/" and words[0][1:] in cues.HOST_COMMANDS and prompt.isascii()


def is_courtesy(prompt: str) -> bool:
    """Whether `prompt` only thanks or takes leave."""
    return not is_substantial(prompt) and re.search(cues.COURTESY, prompt, re.I) is not None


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
            if sentence.endswith((":", "：")) and _asks(sentence + "?") and re.match(cues.OFFERING, sentence, re.I):
                found.append(f"{sentence} {_options(following)}")
            elif _asks(sentence) and not _is_answered(sentences[place + 1 :], following):
                lead = sentences[place - 1] if place else _plain(lines[at - 1]) if at else ""
                short = len(sentence) < _SHORT_QUESTION and lead not in found
                found.append(f"{one_line(lead, _QUESTION_LIMIT - _SHORT_QUESTION)} {sentence}" if short else sentence)
    return list(dict.fromkeys(one_line(question, _QUESTION_LIMIT) for question in found))[-_MAX_QUESTIONS:]


def _plain(line: str) -> str:
    return re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line[: 4 * _QUESTION_LIMIT]).replace("**", "")


def _asks(sentence: str) -> bool:
    cue = cues.DECIDING if sentence.endswith(("?", "？")) else cues.WAITING
    return bool(re.search(cue, sentence, re.I)) and not re.search(cues.EMPTY_OFFER, sentence, re.I)


def _is_answered(rest_of_line: list[str], following: list[str]) -> bool:
    return bool(re.match(cues.ANSWER, _plain("".join((rest_of_line or following)[:1]))))


def _options(lines: list[str]) -> str:
    options = []
    for line in lines:
        if not re.match(r"(?:[-*•]|\d+[.)])\s", line):
            break
        options.append(_plain(line))
    return "; ".join(options)
