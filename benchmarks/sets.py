"""The public sets as stores to fill and questions to ask, each with its score."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memlore import Hit, Memory

CODING_CHARACTERS = 8000
NEXT_SESSION_CHARACTERS = 4000
# This many letters and digits of a quote in a row count as the quote, since a hit may end inside it.
QUOTED_RUN = 40


class Question(NamedTuple):
    text: str
    score: Callable[[Sequence[Hit]], float]


class Case(NamedTuple):
    """One store: how to fill it, and what to ask it for how many hits."""

    name: str
    fill: Callable[[Memory], object]
    questions: list[Question]
    limit: int


def locomo(path: Path) -> Iterator[Case]:
    """Turn recall@10 over categories 1 to 4."""
    for sample in json.loads(path.read_bytes()):
        sessions = locomo_sessions(sample)
        known = {message["ref"] for messages in sessions.values() for message in messages}
        asked = (
            (item, known.intersection(item["evidence"])) for item in sample["qa"] if item["category"] in range(1, 5)
        )
        questions = [Question(item["question"], partial(_turn_recall, refs)) for item, refs in asked if refs]
        yield Case(sample["sample_id"], partial(_add_sessions, sessions), questions, 10)


def locomo_sessions(sample: dict) -> dict[str, list[dict]]:
    sessions = {}
    for name, turns in sample["conversation"].items():
        if re.fullmatch(r"session_\d+", name):
            time = datetime.strptime(sample["conversation"][f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            sessions[name] = [
                {
                    "role": "user",
                    "speaker": turn["speaker"],
                    "text": turn["text"] + (f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
                    "time": time,
                    "ref": turn["dia_id"],
                }
                for turn in turns
            ]
    return sessions


def longmemeval(path: Path) -> Iterator[Case]:
    """All answer sessions among the first five. Sessions are renamed, since their ids give the answer away."""
    for item in json.loads(path.read_bytes()):
        names = {name: f"s{number}" for number, name in enumerate(item["haystack_session_ids"])}
        haystack = zip(item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True)
        sessions = {
            names[name]: [
                {"role": turn["role"], "text": turn["content"], "time": datetime.strptime(day, "%Y/%m/%d (%a) %H:%M")}
                for turn in turns
            ]
            for name, day, turns in haystack
        }
        question = Question(
            item["question"], partial(_all_at_five, {names[name] for name in item["answer_session_ids"]})
        )
        yield Case(item["question_id"], partial(_add_sessions, sessions), [question], 100)


def coding(folder: Path, questions: Path | None = None) -> Iterator[Case]:
    """The share of facts that are quoted in the hits' first 8,000 characters."""
    items = coding_items(questions or folder / "questions.jsonl")
    for sessions in sorted((folder / "sessions").iterdir()):
        asked = [item for item in items if item["project"] == sessions.name and not item["abstain"]]
        scored = [Question(item["prompt"], partial(_facts_found, item["evidence"])) for item in asked]
        yield Case(sessions.name, partial(Memory.import_files, paths=sessions), scored, 60)


def next_session(folder: Path) -> Iterator[Case]:
    """Whether the hits' first 4,000 characters quote any evidence for a question about a project's past sessions."""
    for path in sorted(folder.glob("*/labels.json")):
        labels = json.loads(path.read_bytes())
        past = [path.parent / "sessions" / f"{session}.jsonl" for session in labels["past"]]
        asked = [Question(item["question"], partial(_is_quoted, item["evidence"])) for item in labels["questions"]]
        yield Case(path.parent.name, partial(Memory.import_files, paths=past), asked, 30)


def coding_items(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _add_sessions(sessions: dict[str, list[dict]], memory: Memory) -> None:
    for name, messages in sessions.items():
        memory.add_conversation(name, messages)


def _turn_recall(refs: set[str], hits: Sequence[Hit]) -> float:
    return len(refs & {hit.ref for hit in hits[:10]}) / len(refs)


def _all_at_five(sessions: set[str], hits: Sequence[Hit]) -> float:
    return float(sessions <= set(list(dict.fromkeys(hit.session for hit in hits))[:5]))


def _facts_found(evidence: list[dict], hits: Sequence[Hit]) -> float:
    text = letters("\n".join(hit.text for hit in hits)[:CODING_CHARACTERS])
    found = {piece["fact"] for piece in evidence if letters(piece["quote"]) in text}
    return len(found) / len({piece["fact"] for piece in evidence})


def _is_quoted(evidence: list[dict], hits: Sequence[Hit]) -> float:
    text = letters("\n".join(hit.text for hit in hits)[:NEXT_SESSION_CHARACTERS])
    quotes = [letters(piece["quote"]) for piece in evidence]
    runs = (quote[at : at + QUOTED_RUN] for quote in quotes for at in range(max(len(quote) - QUOTED_RUN, 0) + 1))
    return float(any(run in text for run in runs))
