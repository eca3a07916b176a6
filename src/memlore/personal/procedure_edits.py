"""Changes to one procedure. Each touches only its own lines: steps are not even numbered anew."""

from collections.abc import Sequence

from memlore.errors import InputError, NotFoundError
from memlore.personal.procedures import Heading, Item, Procedure, names_exceptions, parse_procedure
from memlore.text.words import plain_form


def with_item(procedure: Procedure, text: str, *, exception: bool) -> Procedure:
    """Add a step after the last one, or an exception, and its heading if there is none."""
    siblings = [item for item in procedure.items if item.is_exception == exception]
    siblings = [item for item in siblings if item.section.casefold() == "procedure"] or siblings
    if siblings:
        last = siblings[-1]
        marker = last.marker if last.number is None else last.marker.replace(str(last.number), str(last.number + 1))
        return _spliced(procedure, last.end, last.end, _item_lines(marker, text))
    lines = _item_lines("- " if exception else "1. ", text)
    exceptions = next((each for each in procedure.headings if names_exceptions(each.text)), None)
    steps = next((each for each in procedure.headings if each.text.casefold() == "procedure"), None)
    if heading := exceptions if exception else steps:
        return _with_block(procedure, procedure.section_end(heading), lines)
    end = exceptions.start if exceptions else len(procedure.document.lines)
    return _with_block(procedure, end, ["## Exceptions" if exception else "## Procedure", "", *lines])


def with_item_replaced(procedure: Procedure, item: Item, text: str) -> Procedure:
    return _spliced(procedure, item.start, item.end, _item_lines(item.marker, text))


def with_use_when(procedure: Procedure, use_when: str) -> Procedure:
    line = f"Use when: {use_when}"
    if old := procedure.use_when_lines:
        return procedure if use_when == procedure.use_when else _spliced(procedure, old.start, old.stop, [line])
    return _with_block(procedure, next((each.start + 1 for each in procedure.headings if each.level == 1), 0), [line])


def without_item(procedure: Procedure, item: Item) -> Procedure:
    return _spliced(procedure, item.start, item.end, [])


def without_section(procedure: Procedure, heading: Heading) -> Procedure:
    return _spliced(procedure, heading.start, procedure.section_end(heading), [])


def find_section(procedure: Procedure, name: str) -> Heading:
    sections = [each for each in procedure.headings if each.level > 1]
    found = [each for each in sections if plain_form(each.text) == plain_form(name.lstrip("# "))]
    if len(found) > 1:
        raise InputError(f"{procedure.path} has {len(found)} sections called {name!r}. Delete one in an editor.")
    if not found:
        names = ", ".join(each.text for each in sections) or "none"
        raise NotFoundError(f"{procedure.path} has no section {name!r}. Its sections: {names}.")
    return found[0]


def matching_items(procedure: Procedure, step: str, section: Heading | None = None) -> list[Item]:
    """The items that `step` names: by the number written before one, by its place, by its text or by a part of it."""
    items = list(procedure.items)
    if section:
        items = [item for item in items if section.start < item.start < procedure.section_end(section)]
    if step.strip().isdecimal():
        steps = items if section else [item for item in items if not item.is_exception]
        # Markdown allows "1." before every step, and bullets have no number.
        if len({item.number for item in steps}) == 1 and (len(steps) > 1 or steps[0].number is None):
            return [item for place, item in enumerate(steps, 1) if str(place) == step.strip()]
        return [item for item in steps if str(item.number) == step.strip()]
    wanted = plain_form(step)
    equal = [item for item in items if plain_form(item.text) == wanted]
    return equal or [item for item in items if wanted and wanted in plain_form(item.text)]


def only_match(matches: Sequence[tuple[Procedure, Item]], step: str) -> tuple[Procedure, Item]:
    """There is no way back from a deletion, so `step` must name exactly one."""
    if not matches:
        raise NotFoundError(f"No step matches {step!r}. `memlore procedure list --json` shows the steps.")
    if len(matches) > 1:
        places = ", ".join(f"{procedure.path.name} line {item.start + 1}" for procedure, item in matches)
        raise InputError(f"{len(matches)} steps match {step!r} ({places}). Give more of its text.")
    return matches[0]


def _item_lines(marker: str, text: str) -> list[str]:
    first, *rest = text.split("\n")
    return [marker + first, *((" " * len(marker) + line).rstrip() for line in rest)]


def _with_block(procedure: Procedure, at: int, block: list[str]) -> Procedure:
    """Put `block` before the line `at`, with a blank line on each side where there is text."""
    lines = procedure.document.lines
    before = [""] if at and lines[at - 1].strip() else []
    after = [""] if at < len(lines) and lines[at].strip() else []
    return _spliced(procedure, at, at, [*before, *block, *after])


def _spliced(procedure: Procedure, start: int, end: int, lines: Sequence[str]) -> Procedure:
    return parse_procedure(procedure.path, procedure.document.splice(start, end, lines))
