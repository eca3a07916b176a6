"""Tell the request to remember from the fact that follows it."""

import re

from memlore.upkeep.placement import request_cues as cues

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
    first_sentence = re.split(r"(?<=[?？。])|(?<=[.!])\s", fact, maxsplit=1)[0]
    if not any(map(str.isalnum, fact)) or _has(cues.QUESTION_END, first_sentence[-_OPENING:]):
        return None
    if not _has(cues.STANDING, fact) and (request["to"] or _has(cues.ONE_OFF, fact)):
        return None
    return fact if _introduces_fact(request, fact[:_OPENING]) else None


def _before_next_task(text: str) -> str:
    """`text` up to a later sentence that asks for something now, unless that is a standing rule too."""
    for end in re.finditer(r"(?<=[.!;])\s+|(?<=[。！；])|\n", text):
        rest = text[end.end() : end.end() + _OPENING]
        sentence = re.split(r"(?<=[?？。])|(?<=[.!])\s", rest, maxsplit=1)[0]
        asks = re.match(cues.NEXT_TASK, sentence, re.IGNORECASE) or _has(cues.QUESTION_END, sentence)
        if asks and not _has(cues.STANDING, sentence):
            return text[: end.start()].rstrip(";；")
    return text


def _request(text: str) -> re.Match[str] | None:
    opening = text[:_OPENING].lower()
    for hints, pattern in ((cues.ENGLISH_HINTS, cues.ENGLISH_REQUEST), (cues.CHINESE_HINTS, cues.CHINESE_REQUEST)):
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
    if re.match(cues.RECOLLECTION, fact, re.IGNORECASE):
        return False
    return bool(request["that"] or re.match(cues.CLAUSE_START, fact, re.IGNORECASE))


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
