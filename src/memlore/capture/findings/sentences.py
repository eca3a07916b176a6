"""An agent's Markdown as plain sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memlore.capture.findings import prose_cues as cues
from memlore.text.words import is_unspaced

# Longer lines are pasted data. The limit also bounds the work of every pattern.
_LINE_LIMIT = 1500
# A line of code this short reads well inside the sentence that announces it.
_INLINE_CODE = 100
# A shorter line was ended on purpose, and not by wrapping.
_MARGIN = 50
# A line that is drawn with this only frames the text.
_RULE = "─" * 8
_BULLET = r"(?:[-*+•]|\d{1,2}[.)])\s+"
_HEADING = r"#{1,6}\s+(?:\d+[.)]\s*)?(.*)|(?:\*\*([^*]{2,60})\*\*[:：]?)$"
_DECORATION = (
    r"\*\*|(?<![\w*`])\*(?=\w)|(?<=\w)\*(?![\w*`])|[\u2500-\u257f\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]"
)
_LINK = r"\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)"
_INNER_STOP = r"`[^`]{0,200}`|e\.g\.|i\.e\.|\bvs\.|\.\.\.(?= ?[a-z])|[.!?](?= [—–])|[.!?](?![\"”)]?(?:\s|$))"
_SENTENCE = rf"(?:{_INNER_STOP}|[^.!?。！？])++(?:[.!?。！？]+[\"”)]?)?"
_ENDS = (".", "!", "?", "。", "！", "？", "…", ":", "：", '."', ".)", "。”", "。）")


class Sentence(NamedTuple):
    """One sentence or list item, without markup."""

    text: str
    section: str
    """The heading that it stands under."""
    line: int
    """Sentences of one paragraph or list item share it."""
    depth: int
    """0 in a paragraph, 1 in a list, 2 in a list within a list."""

    @property
    def announces(self) -> bool:
        return self.text.endswith((":", "："))


@cache
def cue(pattern: str) -> re.Pattern[str]:
    """`pattern`, compiled on first use. With ASCII classes, Chinese text beside a word is a boundary."""
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=64)
def sentences_of(markdown: str) -> tuple[Sentence, ...]:
    """The prose of `markdown`, without code blocks, tables and quotations."""
    found = []
    section = ""
    for number, line in enumerate(_prose_lines(markdown)):
        text = line.strip()
        if heading := cue(_HEADING).match(text):
            section = _plain(heading[1] or heading[2] or "").rstrip(":：")
            continue
        bullet = cue(_BULLET).match(text)
        depth = (2 if line.startswith(("  ", "\t")) else 1) if bullet else 0
        text = _plain(text[bullet.end() if bullet else 0 :])
        if not cue(cues.TRAILER).match(text):
            found += [Sentence(part.strip(), section, number, depth) for part in cue(_SENTENCE).findall(text)]
    return tuple(found)


def _prose_lines(markdown: str) -> list[str]:
    lines: list[str] = []
    for place, part in enumerate(re.split(r"(?m)^[ \t]*```.*$", re.sub(r"(?s)<!--.{0,600}?-->", "", markdown))):
        if place % 2 == 0:
            lines += _unwrapped(part)
        elif lines and lines[-1].endswith((":", "：")):
            code = part.strip()
            if 0 < len(code) <= _INLINE_CODE and "\n" not in code and "`" not in code:
                lines[-1] += f" `{code}`"
            else:
                # What it announced is gone, so it must not seem to announce what follows.
                lines.append("#" if cue(_HEADING).match(lines[-1]) else "…")
    return lines


def _unwrapped(text: str) -> Iterator[str]:
    """The lines of `text`, with those that were wrapped at a margin joined again."""
    held = ""
    for raw in [*("" if _RULE in line else line for line in text.splitlines()), ""]:
        line = raw.strip()
        starts = line.startswith(("#", "**", "|", ">", "<", "---", "===", "___")) or cue(_BULLET).match(line)
        indented = raw.startswith(" ") and cue(_BULLET).match(held.lstrip())
        wrapped = (
            indented
            or line[:1].islower()
            or (len(held) > _MARGIN and not held.endswith(_ENDS) and not _is_chinese(held))
        )
        if held and line and wrapped and not starts and held[0] != "#" and len(held) < _LINE_LIMIT:
            held += " " + line[:_LINE_LIMIT]
            continue
        if held:
            yield "…" if held.lstrip().startswith(("|", ">", "<", "---", "===", "___")) else held
        held = raw.rstrip()[:_LINE_LIMIT]


def _plain(text: str) -> str:
    if "](" in text:
        text = cue(_LINK).sub(r"\1", text)
    # Odd parts are code, where a star is no markup.
    parts = text.split("`")
    parts[::2] = [cue(_DECORATION).sub("", part) if "*" in part or not part.isascii() else part for part in parts[::2]]
    return " ".join(cue(cues.LINE_NUMBERS).sub("", "`".join(parts)).split())


def closed(text: str) -> str:
    """`text` with a full stop."""
    text = text.rstrip(" ,;:，；：")
    return text if text.endswith(_ENDS) else text + ("。" if _is_chinese(text) else ".")


def _is_chinese(text: str) -> bool:
    return any(map(is_unspaced, text[-_MARGIN:]))


def section_of(sentences: Iterable[Sentence], heading: str) -> list[Sentence]:
    """The sentences under the first heading that matches the pattern `heading`."""
    found: list[Sentence] = []
    for sentence in sentences:
        if found and sentence.section != found[0].section:
            break
        if found or cue(heading).match(sentence.section):
            found.append(sentence)
    return found
