"""Choose a finding's category by its keywords. They never decide whether there is a finding."""

import re
from functools import cache

from memlore.capture.findings import cues
from memlore.capture.findings.prose import cue
from memlore.capture.findings.turn import Finding
from memlore.text.excerpts import first_sentence

# Each category's English and Chinese keywords. The English are whole words. A tie goes to the earlier row.
_KEYWORDS = {
    "decision": (
        r"decid(?:e|ed|es|ing)|decisions?|chose|chosen|selected|trade-?offs?|rationale|opted|prefer(?:s|red)?|adrs?"
        r"|went with|settled on",
        "决定|决策|选择了|选用|权衡|取舍|改用",
    ),
    "learning": (
        r"learn(?:ed|t|ings?)|discovered|found that|reali[sz]ed|insights?|takeaways?|pattern found|works because"
        r"|turn(?:s|ed) out",
        "学到|发现|意识到|了解到|原来是|心得",
    ),
    "pattern": (
        r"(?<!anti-)(?<!anti )patterns?(?! found)|approach(?:es)?|techniques?|methods?|strateg(?:y|ies)"
        r"|best practices?|conventions?|idioms?|recipes?",
        "(?<!反)模式|做法|技巧|最佳实践|约定|惯例|规范|策略",
    ),
    "gotcha": (
        r"gotchas?|pitfalls?|anti[- ]?patterns?|risk[sy]?|warnings?|careful|watch out|caveats?|traps?|footguns?"
        r"|sharp edges?|beware",
        "陷阱|坑|反模式|风险|警告|小心|注意(?!力)|当心",
    ),
    "issue": (
        r"issues?|bugs?|errors?|broken|failing|incidents?|defects?|regressions?|blockers?|gaps?"
        r"|root[- ]causes?",
        "问题|错误|报错|故障|缺陷|失败|回归|阻塞|崩溃|根因|根本原因",
    ),
}
# A summary names its subject within this many characters.
_OPENING = 160


def category_of(text: str, default: str = "learning") -> str:
    """Return the category with the most different keywords in `text`, or `default` if it has none."""
    seen: dict[str, set[str]] = {name: set() for name in _KEYWORDS}
    for found in _keyword_pattern().finditer(text.lower()):
        seen[str(found.lastgroup).removesuffix("_zh")].add(found.group().removesuffix("s"))
    best = max(seen, key=lambda name: len(seen[name]))
    return best if seen[best] else default


def category_of_finding(finding: Finding) -> str:
    """Return the category of a finding that was drawn from a turn."""
    if finding.shape == "fix":
        # A fault that an edit fixed is over. One that a command worked around is still there for the next person.
        return "issue" if finding.files else "gotcha"
    if finding.shape == "correction":
        return category_of(finding.what, "pattern")
    category = category_of(finding.what)
    return "learning" if category == "issue" and _is_new_work(finding) else category


@cache
def _keyword_pattern() -> re.Pattern[str]:
    english = "|".join(f"(?P<{name}>{words})" for name, (words, _) in _KEYWORDS.items())
    chinese = "|".join(f"(?P<{name}_zh>{words})" for name, (_, words) in _KEYWORDS.items())
    # With ASCII classes, Chinese text beside an English word is a boundary.
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.ASCII)


def _is_new_work(task: Finding) -> bool:
    """Whether `task` describes a change that is no repair, though it may well mention errors or a tracker's issues."""
    opening = first_sentence(task.what, _OPENING)
    if cue(cues.NEW_WORK).match(opening):
        return True
    return bool(task.files) and not (cue(cues.REPAIR).search(opening) or category_of(opening) == "issue")
