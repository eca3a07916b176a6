"""Seeded damage to JSON values and to text, of the kinds that break readers."""

import json

# JSON has no way to build these from Python's values, so a mark stands for each until the text is written.
_SPELLED = {'"@deep"': "[" * 600 + "]" * 600, '"@too-deep"': '{"a":' * 3000 + "1" + "}" * 3000, '"@long"': "9" * 5000}
ODD_VALUES = (
    None, True, False, 0, -1, 1.5, 10**30, -(10**400), 1e308, float("nan"), float("inf"), [], {}, [[]], [None, 1, "a"],
    {"type": {}}, {"\ud800": "\0"}, [{"type": "text", "text": 1}], "", " ", "\0", "\ud800", "..", "/", "~", "x" * 300,
    "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31T00:00:00Z", "0001-01-03T00:00:00Z",
    "2026-W10-1", "2026-../../..", "2026-03-02\ud80010:00", *(mark.strip('"') for mark in _SPELLED),
)  # fmt: skip
ODD_TEXTS = (
    "\0", "\ud800", "\udfff\n", "\n", "\r", "\n\n## ", "\u2028", "\x1b[", "\x1c", "\x85", "-->", "<!-- memlore ", "`",
    "```", "'", '"', "\\", "$(", "<<EOF\n", " && ", "/../", "İ", "²", "密码是", "password=", "<private>", "{}",
    "<memory project=", "<system-reminder>", "9" * 5000,
)  # fmt: skip


def odd_text(text, rng):
    """`text` cut off, or with something put into it, or with a piece of it many times over."""
    start = rng.choice((0, len(text), rng.randint(0, len(text))))
    piece = rng.choice((rng.choice(ODD_TEXTS), rng.choice(ODD_TEXTS), text[start : start + rng.randint(1, 12)]))
    if rng.random() < 0.15:
        return text[:start]
    return text[:start] + piece * (rng.choice((1, 1, 1, 3, 400)) if len(piece) < 100 else 1) + text[start:]


def odd_value(value, rng):
    """A copy of `value` in which one part, at any depth, is missing, of another type, damaged or repeated."""
    if isinstance(value, dict | list) and value and rng.random() < 0.92:
        changed = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if rng.random() < 0.1:
            del changed[key]
        else:
            changed[key] = odd_value(value[key], rng)
        return changed
    if isinstance(value, list) and rng.random() < 0.5:
        return value * 20
    return odd_text(value, rng) if isinstance(value, str) and rng.random() < 0.6 else rng.choice(ODD_VALUES)


def odd_json(value, rng):
    """`value` as JSON, with damage in a few places."""
    for _ in range(rng.randint(1, 3)):
        value = odd_value(value, rng)
    text = json.dumps(value)
    for mark, spelled in _SPELLED.items():
        text = text.replace(mark, spelled)
    return text
