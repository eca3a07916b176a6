"""ReMe's layout: one `MEMORY.md` with a heading for each role, and daily notes in the project."""

from functools import partial

from memlore.layouts import default
from memlore.layouts.record_forms import FORMS, TEXT, TODAY, Form, Style
from memlore.layouts.roles import DAY_NAME, Extras, Layout, Place, Signs

_MEMORY = partial(Place, ".reme/MEMORY.md", title="MEMORY.md - Long-term Memory")
PLACES: Layout = {
    **default.PLACES,
    "core": _MEMORY("fact", heading="Core"),
    "user": _MEMORY("fact", heading="User Profile"),
    "project": _MEMORY("fact", heading="Project", takes_the_rest=True),
    "rules": _MEMORY("rule", heading="Preferences", other_headings=("Tool Usage",)),
    "learnings": _MEMORY("learning", heading="Learning Points"),
    "patterns": _MEMORY("pattern", heading="Patterns"),
    "gotchas": _MEMORY("gotcha", heading="Gotchas"),
    "errors": _MEMORY("pattern", heading="Error Patterns to Avoid", other_headings=("Error Patterns",)),
    "tools": _MEMORY("learning", heading="Tool Experiences"),
}
EXTRAS = Extras(".reme/memory/archive", days=".reme/memory", tool_cache=".reme/tool_result")
SIGNS = Signs(1, (".reme/MEMORY.md", f".reme/memory/{DAY_NAME}"))
STYLE = Style(
    {
        **FORMS,
        "rules": FORMS["rules"]._replace(title="{category}", level=3),
        "learnings": Form(
            "Learning {number}", (("Lesson", TEXT), ("Context", ""), ("Date", TODAY)), "Learning", level=3
        ),
    },
    ruled_sections=True,
    preferences_are_rules=True,
    one_section_each=True,
    profile=("Name", "Role", "Timezone", "Notes"),
)
