"""memlore's own layout, in `.memory/`.

The other layouts keep a role here when their tool has no place for it. They all keep scratch here, which hooks write to
and `compact` clears.
"""

from memlore.layouts.roles import Extras, Layout, Place

PLACES: Layout = {
    "core": Place(".memory/core.md", "fact"),
    "user": Place(".memory/user.md", "fact", in_git=False),
    "project": Place(".memory/project.md", "fact"),
    "scratch": Place(".memory/scratch.md", "fact", in_git=False),
    "pointers": Place(".memory/MEMORY.md", "fact"),
    "rules": Place(".memory/rules/", "rule"),
    "plans": Place(".memory/plans.md", "plan"),
    "decisions": Place(".memory/decisions.md", "decision"),
    "issues": Place(".memory/issues.md", "issue"),
    "learnings": Place(".memory/learnings.md", "learning"),
    "patterns": Place(".memory/learnings.md", "pattern", heading="Patterns"),
    "gotchas": Place(".memory/learnings.md", "gotcha", heading="Gotchas"),
    "errors": Place(".memory/learnings.md", "pattern", heading="Error Patterns"),
    "tools": Place(".memory/tools.md", "learning"),
    "projects": Place(".memory/projects/", "fact"),
    "people": Place(".memory/people/", "fact", in_git=False),
}
EXTRAS = Extras(".memory/archive")
