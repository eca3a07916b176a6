"""`preferences.md`, read and written as MemoraX Code does. Its reader drops the whole file for one fault."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.text.document import decode, read_bytes

TYPES = ("communication", "workflow", "environment", "profile")
MAX_BYTES = 65_536
EMPTY = "-"

_STATUSES = ("active", "superseded", "deleted")
_IDENTITY = {
    "schema": "user_profile_memory.v0.1",
    "scope": "user",
    "owner": "user-profile-memory",
    "trust_state": "user_stated",
}
_METADATA = ("Type", "Status", "Confidence", "Created", "Updated")
_TEXTS = ("Description", "Applies when", "Do not apply when")
_FIELDS = {name.casefold(): name for name in (*_METADATA, *_TEXTS, "Raw lookup")}


class InvalidProfileError(StorageError):
    """`preferences.md` breaks its format or its size limit. It is left as it is."""


class Preference(NamedTuple):
    """One entry, with the lines that it stands on. An empty scope or exception is `-`."""

    id: str
    type: str
    description: str
    applies_when: str
    do_not_apply_when: str
    created: str
    updated: str
    confidence: str = "user_stated"
    status: str = "active"
    line: int = 0
    end_line: int = 0
    notes: tuple[str, ...] = ()
    """The lines that someone wrote into its entry and that are no field."""

    @property
    def wording(self) -> str:
        """The preference with its conditions, on one line."""
        conditions = (("Applies when", self.applies_when), ("Not when", self.do_not_apply_when))
        stated = "; ".join(f"{name}: {value.rstrip('.。')}" for name, value in conditions if value != EMPTY)
        return f"{self.description} ({stated})" if stated else self.description


class Profile(NamedTuple):
    """The active preferences."""

    preferences: tuple[Preference, ...] = ()


class _FaultError(Exception):
    """A line's number, and what is wrong with it."""


def read_profile(path: Path) -> Profile:
    """The profile at `path`; a missing file is an empty one."""
    refuse_links(path)
    data = read_bytes(path)
    return Profile() if data is None else parse_profile(data, path)


def refuse_links(path: Path) -> None:
    """Raise `InvalidProfileError` if the file, or one of the two folders above it, is a symbolic link."""
    for part in (path, path.parent, path.parent.parent):
        if os.path.islink(part):
            raise InvalidProfileError(f"{part} is a symbolic link. Link the whole home instead, or set --home.")


def parse_profile(data: bytes, path: Path) -> Profile:
    """The profile that `data` holds. `path` names it in errors."""
    if len(data) > MAX_BYTES:
        raise InvalidProfileError(f"{path} exceeds {MAX_BYTES} bytes. Shorten it in an editor.")
    try:
        return _parse(decode(data, path).lines)
    except StorageError as error:
        raise InvalidProfileError(str(error)) from error
    except _FaultError as fault:
        line, problem = fault.args
        raise InvalidProfileError(f"{path} is invalid at line {line}: {problem}. Mend it in an editor.") from None


def render_profile(preferences: Sequence[Preference], now: str) -> str:
    """The whole file, the latest change first."""
    entries = [_render(each) for each in sorted(preferences, key=lambda each: each.updated, reverse=True)]
    header = "".join(f'{key}: "{value}"\n' for key, value in {**_IDENTITY, "updated_at": now}.items())
    return (
        f"---\n{header}active_count: {len(entries)}\ntotal_count: {len(entries)}\n---\n\n"
        "# User Profile And Preferences\n\n## Active Preferences\n" + "\n---\n".join(entries)
    )


def _render(preference: Preference) -> str:
    return (
        f"\n## Preference {preference.id}\n\n"
        f"- Type: `{preference.type}`\n"
        f"- Status: `{preference.status}`\n"
        f"- Confidence: `{preference.confidence}`\n"
        f"- Created: `{preference.created}`\n"
        f"- Updated: `{preference.updated}`\n"
        f"- Description: {preference.description}\n"
        f"- Applies when: {preference.applies_when}\n"
        f"- Do not apply when: {preference.do_not_apply_when}\n"
        f"- Raw lookup: `preferenceId={preference.id}`\n" + "".join(f"\n{note}\n" for note in preference.notes)
    )


def _parse(lines: list[str]) -> Profile:
    header, end = _front_matter(lines)
    for key, expected in _IDENTITY.items():
        line, value = header.get(key, (end, ""))
        if value != expected:
            raise _FaultError(line, f'{key} mismatch, it must be "{expected}"')
    starts = [at for at in range(end, len(lines)) if _heading_id(lines[at])]
    entries = [_entry(lines, at, stop) for at, stop in zip(starts, [*starts[1:], len(lines)], strict=False)]
    active = tuple(entry for entry in entries if entry.status == "active")
    for key, count in (("total_count", len(entries)), ("active_count", len(active))):
        line, value = header.get(key, (end, ""))
        if (value.replace("_", "").lstrip("0") or value[:1]) != str(count):
            raise _FaultError(line, f"{key} mismatch, it must be {count} for the `## Preference pref_…` entries below")
    return Profile(active)


def _front_matter(lines: list[str]) -> tuple[dict[str, tuple[int, str]], int]:
    """Each key's line and value, and the number of the closing line."""
    if not lines or lines[0].strip() != "---":
        raise _FaultError(1, "the file must start with ---")
    header: dict[str, tuple[int, str]] = {}
    for number, line in enumerate(map(str.strip, lines[1:]), 2):
        if line == "---":
            return header, number
        if line and not line.startswith("#"):
            key, colon, value = line.partition(":")
            if not colon:
                raise _FaultError(number, "expected `key: value`, or --- to close the front matter")
            header[key.strip()] = number, _unwrapped(value.strip(), "\"'")
    raise _FaultError(len(lines), "the front matter is not closed with ---")


def _heading_id(line: str) -> str:
    words = line.split()
    return words[2] if len(words) == 3 and words[:2] == ["##", "Preference"] and words[2].startswith("pref_") else ""


def _entry(lines: list[str], start: int, stop: int) -> Preference:
    stray: list[int] = []
    fields, last = _fields(lines, start, stop, stray)
    metadata = {}
    for name, allowed in zip(_METADATA, (TYPES, _STATUSES, (), (), ()), strict=True):
        line, value = fields.get(name, (start + 1, ""))
        metadata[name] = value = _unwrapped(value, "`")
        if not value:
            raise _FaultError(line, f"the entry has no {name}")
        if allowed and value not in allowed:
            raise _FaultError(line, f"{name} must be one of {', '.join(allowed)}")
    description, scope, exception = (fields.get(name, (0, ""))[1] for name in _TEXTS)
    if metadata["Status"] == "active" and not description:
        raise _FaultError(fields.get("Description", (start + 1, ""))[0], "the entry has no Description")
    kind, status, confidence, created, updated = metadata.values()
    texts = description, scope or EMPTY, exception or EMPTY
    identity, notes = _heading_id(lines[start]), tuple(lines[number - 1] for number in stray)
    return Preference(identity, kind, *texts, created, updated, confidence, status, start + 1, last, notes)


def _fields(lines: list[str], start: int, stop: int, stray: list[int]) -> tuple[dict[str, tuple[int, str]], int]:
    """Each field's line and value, and the number of the entry's last line."""
    fields: dict[str, tuple[int, str]] = {}
    current, last = "", start + 1
    for number, raw in enumerate(lines[start + 1 : stop], start + 2):
        line = " ".join(raw.split())
        label, colon, value = line[2:].partition(":")
        bullet = line.startswith(("- ", "* ", "+ "))
        name = _FIELDS.get(label.strip("* ").casefold(), "") if bullet and colon else ""
        if not line.strip("-*_ "):
            current = ""
        elif name and name not in fields:
            value = value.removeprefix("**") if label.count("**") == 1 else value
            fields[name], current, last = (number, value.strip()), name, number
        elif current and not bullet and not line.startswith(("#", "<!--")) and (current in _TEXTS or raw[0].isspace()):
            # An editor wrapped the value. Reading only its first line would lose the rest at the next write.
            fields[current], last = (fields[current][0], f"{fields[current][1]} {line}".strip()), number
        else:
            stray.append(number)
            current = ""
    return fields, last


def _unwrapped(value: str, marks: str) -> str:
    return value[1:-1].strip() if len(value) > 1 and value[0] == value[-1] and value[0] in marks else value
