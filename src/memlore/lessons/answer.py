"""A model's answer, from text to typed values. It is untrusted, and one bad item does not cost the others."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from memlore.hosts.headless import MAX_ANSWER_BYTES, BadAnswerError
from memlore.redaction.redact import safe_start
from memlore.store.lessons import COMMAND, DECISION, GOTCHA, RULE
from memlore.text.encoding import storable, visible
from memlore.text.excerpts import one_line
from memlore.text.words import is_unspaced

T = TypeVar("T")

_KINDS = (RULE, COMMAND, GOTCHA, DECISION)
# Twice what the instructions ask for. Cutting a longer one short could turn its meaning.
_LONGEST_LESSON = 400
_MOST_CUES = 8
_LONGEST_CUE = 80
_LONGEST_QUESTION = 200
_MOST_QUOTES = 8
# In letters and digits. "Yes, please" has 9 and "never use yarn" 12; "npm test" has 7.
_SHORTEST_QUOTE = 10
_SHORTEST_COMMAND = 6
_FENCED = re.compile(r"^[ \t]*```[\w-]*[ \t]*\n(.*?)\n?[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)

_TEXT, _FLAG = {"type": "string"}, {"type": "boolean"}


def _list_of(items: Mapping[str, object]) -> dict[str, object]:
    return {"type": "array", "items": items}


def _object(required: list[str], **properties: Mapping[str, object]) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": required}


_TEXTS = _list_of(_TEXT)
_LESSON = _object(
    ["text", "kind", "quotes"], text=_TEXT, kind={**_TEXT, "enum": _KINDS}, quotes=_TEXTS, always=_FLAG, when=_TEXTS,
    question=_TEXT, replaces=_TEXTS, overturns=_FLAG, contradicts=_TEXTS,
)  # fmt: skip
_CLAIMS = _list_of(_object(["id", "quotes"], id=_TEXT, quotes=_TEXTS))
SCHEMA = _object(
    ["lessons"], request=_TEXT, lessons=_list_of(_LESSON), confirm=_CLAIMS, retire=_CLAIMS, conflicts=_list_of(_TEXTS),
    compatible=_list_of(_TEXTS),
)  # fmt: skip


class Proposal(NamedTuple):
    """A lesson as the model wrote it, redacted. `always` is None where it said nothing."""

    text: str
    kind: str
    quotes: tuple[str, ...]
    always: bool | None
    when: tuple[str, ...]
    question: str
    replaces: tuple[str, ...]
    overturns: bool
    contradicts: tuple[str, ...]


class Claim(NamedTuple):
    """That these quotes confirm, or end, a known lesson."""

    id: str
    quotes: tuple[str, ...]


class Answer(NamedTuple):
    """`faults` has a reason for each item that could not be read."""

    request: str
    lessons: list[Proposal]
    confirm: list[Claim]
    retire: list[Claim]
    conflicts: list[tuple[str, ...]]
    compatible: list[tuple[str, ...]]
    faults: list[str]


def parse_answer(text: str) -> Answer:
    """Return the answer in `text`. Raises `BadAnswerError` when it is no answer at all."""
    given = _json_in(storable(text).lstrip("\ufeff"))
    if not isinstance(given, dict) or given.keys().isdisjoint(Answer._fields[1:-1]):
        raise BadAnswerError('The answer must be one JSON object with a list of "lessons".')
    if not isinstance(request := given.get("request") or "", str):
        raise BadAnswerError('The answer\'s "request" must be text.')
    faults: list[str] = []
    answer = Answer(
        request.strip(), _items(given, "lessons", _proposal, faults), _items(given, "confirm", _claim, faults),
        _items(given, "retire", _claim, faults), _items(given, "conflicts", _pair, faults),
        _items(given, "compatible", _pair, faults), faults,
    )  # fmt: skip
    if faults and not any(answer[1:-1]):
        raise BadAnswerError(f"No item of the answer can be read. {faults[0]}")
    return answer


def is_quotable(text: str, *, command: bool = False) -> bool:
    """Whether `text` is long enough to prove anything."""
    letters = sum(2 if is_unspaced(each) else each.isalnum() for each in text[: 10 * _SHORTEST_QUOTE])
    return letters >= (_SHORTEST_COMMAND if command else _SHORTEST_QUOTE)


def _json_in(text: str) -> object:
    if len(text.encode()) > MAX_ANSWER_BYTES:
        raise BadAnswerError(f"The answer is larger than {MAX_ANSWER_BYTES >> 10} KB.")
    if not text.strip():
        raise BadAnswerError("The answer is empty.")
    fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
    inner = (fenced[1] if fenced else re.sub(r"^\s*```\w*", "", text)).strip()
    try:
        return json.loads(inner)
    except json.JSONDecodeError as error:
        if inner.startswith("{") and (error.pos >= len(inner) or not inner.endswith("}")):
            raise BadAnswerError("The answer is cut off, or does not end where its JSON does.") from error
        start = one_line(safe_start(text, 200), 100)
        raise BadAnswerError(
            f"The answer is not JSON ({error.msg} at line {error.lineno}). It begins: “{start}”"
        ) from error
    except (RecursionError, ValueError) as error:
        raise BadAnswerError("The answer's JSON nests too deeply, or holds too long a number.") from error


def _items(given: Mapping[str, object], key: str, read: Callable[[object], T], faults: list[str]) -> list[T]:
    """Return the items of the list under `key`. One that cannot be read adds its reason to `faults`."""
    items = given.get(key, [])
    if not isinstance(items, list) and (items is not None or key == "lessons"):
        raise BadAnswerError(f'The answer\'s "{key}" must be a list.')
    found = []
    for number, item in enumerate(items or (), start=1):
        try:
            found.append(read(item))
        except ValueError as error:
            faults.append(f'Item {number} of "{key}": {error}.')
    return found


def _proposal(item: object) -> Proposal:
    if not isinstance(item, dict) or not isinstance(item.get("text"), str) or not any(map(str.isalnum, item["text"])):
        raise ValueError('it has no "text"')
    if len(one_line(item["text"])) > _LONGEST_LESSON:
        raise ValueError(f"its text is longer than {_LONGEST_LESSON} characters")
    if (kind := str(item.get("kind")).strip().lower()) not in _KINDS:
        raise ValueError(f'its "kind" is not one of {", ".join(_KINDS)}')
    for key in ("always", "overturns"):
        if not isinstance(item.get(key), bool | None):
            raise ValueError(f'its "{key}" is not true or false')
    cues = (_redacted(part) for cue in _texts(item, "when") for part in cue.split("|") if len(part) <= _LONGEST_CUE)
    when = tuple(dict.fromkeys(filter(None, cues)))[:_MOST_CUES]
    if not isinstance(question := item.get("question") or "", str):
        raise ValueError('its "question" is not text')
    question = _redacted(question) if len(question) <= _LONGEST_QUESTION else ""
    return Proposal(
        _redacted(item["text"]), kind, _quotes(item), item.get("always"), when, question, _texts(item, "replaces"),
        bool(item.get("overturns")), _texts(item, "contradicts"),
    )  # fmt: skip


def _claim(item: object) -> Claim:
    if not isinstance(item, dict) or not isinstance(item.get("id"), str):
        raise ValueError('it has no "id"')
    return Claim(item["id"].strip(), _quotes(item))


def _pair(item: object) -> tuple[str, ...]:
    if not isinstance(item, list) or len(item) != 2 or not all(isinstance(each, str) for each in item):
        raise ValueError("it is no pair of ids")
    return tuple(each.strip() for each in item)


def _quotes(item: Mapping[str, object]) -> tuple[str, ...]:
    return _texts(item, "quotes")[:_MOST_QUOTES]


def _texts(item: Mapping[str, object], key: str) -> tuple[str, ...]:
    value = item.get(key)
    if value is not None and not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        raise ValueError(f'its "{key}" is not a list of texts')
    return tuple(dict.fromkeys(storable(each).strip() for each in value or ()))


def _redacted(text: str) -> str:
    # The request had this sign in the place of each "@" that a host could take for a mention of a file.
    return visible(one_line(safe_start(text.replace("＠", "@"), MAX_ANSWER_BYTES)))
