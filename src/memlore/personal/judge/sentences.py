"""The sentences that a person wrote in a prompt, without what they pasted or quoted."""

from typing import NamedTuple

from memlore.personal.judge import scope_cues
from memlore.personal.phrases import is_han, spaced

_QUOTED = "quoted"

# People write at the ends of a long prompt and paste in its middle.
_END_CHARACTERS = 2000
# A longer run with no full stop is pasted.
_LONGEST = 500
_PASTED_STARTS = (">", "#", "//", "/*", "|", "$ ", "!", "{", "}", "[", "<", "+", "@@", "    ", "\t")
_PASTED_ENDS = ("{", "}", ");", "],")
_LOG_LABELS = frozenset({"error", "warning", "warn", "info", "debug", "hint", "fatal", "todo", "fixme", "assistant"})
_QUOTES = (('"', '"'), ("“", "”"), ("「", "」"), ("‘", "’"), (" '", "' "))
_ENDS = (". ", "! ", "? ", "。", "！", "？")
_NOT_ENDS = ("e.g.", "i.e.", "vs.", "etc.", "..", " Dr.", " Mr.", " Ms.")


class Sentence(NamedTuple):
    """A sentence as written, and in its `spaced` form."""

    text: str
    form: str

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))


def typed_sentences(prompt: str) -> list[str]:
    """Return the sentences of a prompt that the user wrote, without code, logs and quotations."""
    prompt = _without_fences(prompt.strip())
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    found = []
    for line in _typed_lines(prompt):
        marker, _, rest = line.partition(" ")
        listed = marker in ("-", "*", "•") or (marker[:-1].isdecimal() and marker.endswith((".", ")")))
        for text in _split(_without_quotes(rest if listed else line)):
            if len(text) <= _LONGEST and any(map(str.isalpha, text)):
                found.append(text)
    return found


def sentence(text: str) -> Sentence:
    return Sentence(text, spaced(text))


def joined(sentences: list[Sentence]) -> Sentence:
    return Sentence(" ".join(each.text for each in sentences), " , " + "".join(each.form[3:] for each in sentences))


def _without_fences(prompt: str) -> str:
    for opening, closing in _QUOTES:
        inner = prompt[1:-1]
        if prompt[:1] == opening and prompt[-1:] == closing and closing not in inner:
            return inner
    return "\n".join("\n".join(prompt.split("```")[::2]).split('"""')[::2])


def _typed_lines(prompt: str) -> list[str]:
    lines = []
    closing = ""
    for line in prompt.splitlines():
        stripped = line.strip()
        if closing:
            closing = "" if closing in line else closing
        elif stripped.startswith("<") and (tag := f"</{stripped[1:].partition('>')[0].partition(' ')[0]}>") in prompt:
            closing = "" if tag in line else tag
        elif stripped and not _is_pasted(line):
            lines.append(stripped)
    return lines


def _is_pasted(line: str) -> bool:
    label, colon, _ = line[:12].partition(":")
    return (
        line.startswith(_PASTED_STARTS)
        or line.endswith(_PASTED_ENDS)
        or (bool(colon) and (label.lower() in _LOG_LABELS or label[-2:].isdecimal()))
        or (line[:4].isdecimal() and line[4:5] in "-/")
    )


def _without_quotes(line: str) -> str:
    """Replace each quoted sentence, which is not the user's own. A quoted word or two may be part of a rule."""
    line = f" {line} "
    for opening, closing in _QUOTES:
        done = []
        while opening in line:
            before, _, rest = line.partition(opening)
            quote, closed, after = rest.partition(closing)
            if not closed:
                break
            short = len(quote.split()) + sum(map(is_han, quote)) / 2 <= 2 and not _sounds_lasting(quote)
            done.append(f"{before} {quote.strip('.!?。！？') if short else _QUOTED} ")
            line = after
        line = "".join(done) + line
    return line.strip()


def _sounds_lasting(quote: str) -> bool:
    form = spaced(quote)
    return any(table.within(form) for table in (scope_cues.LASTING, scope_cues.HABITUAL, scope_cues.ADOPTS))


def _split(line: str) -> list[str]:
    for end in _ENDS:
        line = line.replace(end, end.strip() + "\n")
    for abbreviation in _NOT_ENDS:
        line = line.replace(abbreviation + "\n", abbreviation.rstrip(".") + " ")
    return [part.strip() for part in line.split("\n")]
