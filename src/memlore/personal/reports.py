"""What the calls of `PersonalMemory` return. The fields up to `preferences_path` are MemoraX Code's, in its order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ListedPreference:
    id: str
    type: str
    description: str
    applies_when: str
    do_not_apply_when: str
    created: str
    updated: str
    confidence: str
    status: str


@dataclass(frozen=True)
class ProfileListing:
    ok: bool
    op: str
    active_count: int
    total_count: int
    preferences_path: str
    preferences: list[ListedPreference]


@dataclass(frozen=True)
class Similar:
    """A stored text that may be a rival of a new one. `id` is a preference's id or a procedure's topic."""

    id: str
    text: str


@dataclass(frozen=True)
class ProfileChange:
    """`status` is added, duplicate, updated or deleted. `message` is the sentence for the user."""

    ok: bool
    op: str
    status: str
    id: str
    active_count: int
    total_count: int
    preferences_path: str
    similar: list[Similar]
    message: str


@dataclass(frozen=True)
class Topic:
    topic: str
    title: str
    use_when: str
    steps: list[str]
    exceptions: list[str]
    path: str
    text: str


@dataclass(frozen=True)
class ProcedureChange:
    """`status` is created, added, replaced, updated, duplicate or deleted. `message` is the sentence for the user."""

    ok: bool
    op: str
    status: str
    topic: str
    path: str
    similar: list[Similar]
    message: str
