"""The words that memlore itself puts around an entry: categories, titles and the names of fields.

They give nothing away, and they stand over entries that have nothing else in common. So a phrase is not found in them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from memlore.files.layouts import LAYOUTS, title_of_file
from memlore.files.phrases import Phrase, Span, spans_of
from memlore.upkeep.drafts import FORMS
from memlore.upkeep.placement.categories import CATEGORIES, FALLBACK

NEUTRAL = FALLBACK["project"]
"""The category for entries that have lost theirs."""

_PLACES = [place for layout in LAYOUTS.values() for place in layout.values()]
# Earlier versions chose these headings too, and stores still have them.
_FORMER_CATEGORIES = (
    *("Purpose", "License", "Workflow", "Authentication", "Integrations", "Configuration", "Modules"),
    *("Blockers", "Open Questions", "Progress"),
)
_NAMES = {
    *_FORMER_CATEGORIES,
    *(name for names in CATEGORIES.values() for name in names),
    *FALLBACK.values(),
    *(name for place in _PLACES for name in (place.heading, *place.other_headings, title_of_file(place)) if name),
    *("Open", "Pointers", "People", "Projects", "Rules", "Scratch Archive"),
}
_FORM_FIELDS = [field for form in FORMS.values() for field in form.fields]
_FIELDS = {*(name for name, _ in _FORM_FIELDS), "Lesson", "What", "Why", "Task", "Files", "Command", "Error", "Fix"}
_DEFAULTS = {*(value for _, value in _FORM_FIELDS if value.isalpha()), "user", "agent"}


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words)))})"


_NAME = re.compile(_any_of(_NAMES), re.IGNORECASE)
_WORDING = re.compile(
    rf"^#+ (?:Tool: )?{_NAME.pattern}(?=(?: \(| - )\d{{4}}-\d\d-\d\d|[ \t]*$)"
    r"|^#+ (?:Tool:|(?:Pattern|Learning)(?= \d)|\[(?:ADR|ISSUE)(?=-\d))"
    rf"|^- \*\*{_any_of(_FIELDS)}\*\*:(?: {_any_of(_DEFAULTS)}$)?",
    re.IGNORECASE | re.MULTILINE,
)


def is_stock(name: str) -> bool:
    """Whether a category, or the stem of a file, is one of memlore's own."""
    return bool(_NAME.fullmatch(name) or _NAME.fullmatch(name.replace("-", " ")))


def telling_spans(markdown: str, phrases: Sequence[Phrase], *, cut: bool = False) -> list[Span]:
    """Where the phrases are, except wholly within memlore's own words."""
    spans = spans_of(markdown, phrases, cut=cut)
    own = [found.span() for found in _WORDING.finditer(markdown)] if spans else []
    return [(start, end) for start, end in spans if not any(first <= start and end <= last for first, last in own)]
