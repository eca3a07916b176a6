"""The kinds of record that memlore writes, and how a layout's own tool writes them differently."""

from collections.abc import Mapping
from typing import NamedTuple

from memlore.entry import Pairs

TODAY, TEXT, ORIGIN = "{date}", "{text}", "{origin}"


class Form(NamedTuple):
    """A kind of record: its title, and its fields in order with their defaults. An empty field is left out."""

    title: str
    fields: Pairs
    numbered: str = ""
    level: int = 2

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.fields)

    @property
    def main(self) -> str:
        """The field that holds the text."""
        return next(name for name, default in self.fields if default == TEXT)


FORMS = {
    "decisions": Form(
        "[ADR-{number:03}] {title}",
        (("Date", TODAY), ("Status", "Accepted"), ("Context", ""), ("Decision", TEXT), ("Consequences", "")),
        numbered="ADR",
    ),
    "issues": Form(
        "[ISSUE-{number:03}] {title}",
        (
            ("Date", TODAY), ("Severity", "Medium"), ("Status", "Open"), ("Description", TEXT), ("Workaround", ""),
            ("Resolution", ""),
        ),
        numbered="ISSUE",
    ),
    "rules": Form(
        "{title}", (("Rule", TEXT), ("Reason", ""), ("Status", "Active"), ("Learned", TODAY), ("Source", ORIGIN))
    ),
    "errors": Form(
        "Pattern {number}",
        (("Pattern", TEXT), ("Solution", ""), ("Occurrences", "1"), ("Last Occurrence", TODAY)),
        numbered="Pattern",
        level=3,
    ),
    "tools": Form(
        "Tool: {category}",
        (("Common Issues", ""), ("Workarounds", ""), ("Best Practices", TEXT), ("Last Updated", TODAY)),
        level=3,
    ),
}  # fmt: skip


class Style(NamedTuple):
    """How a layout's own tool writes, where that differs from the default layout.

    `ruled_sections` puts `---` between sections, and `ruled_records` after each record of these roles. The headings of
    the roles in `dated_headings` end in a date. With `one_section_each`, each topic of rules and each tool has one
    heading. `profile` names the fields of the user's profile, where that is a record.
    """

    forms: Mapping[str, Form] = FORMS
    ruled_sections: bool = False
    ruled_records: tuple[str, ...] = ()
    dated_headings: tuple[str, ...] = ()
    preferences_are_rules: bool = False
    one_section_each: bool = False
    profile: tuple[str, ...] = ()

    def closing(self, role: str) -> list[str]:
        """The lines that follow a record."""
        return ["", "---"] if role in self.ruled_records else []
