"""The category of a finding, from the words that it uses. Words never decide that there is a finding."""

from __future__ import annotations

import re
from functools import cache

# English cues are whole words. A tie goes to the earlier row.
_CUES = {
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


@cache
def _cues() -> re.Pattern[str]:
    english = "|".join(f"(?P<{name}>{words})" for name, (words, _) in _CUES.items())
    chinese = "|".join(f"(?P<{name}_zh>{words})" for name, (_, words) in _CUES.items())
    # With ASCII classes, Chinese text beside an English word is a boundary.
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.ASCII)


def category_of(text: str, default: str = "learning") -> str:
    """The category with the most different cues in `text`, or `default` if it has none."""
    seen: dict[str, set[str]] = {name: set() for name in _CUES}
    for cue in _cues().finditer(text.lower()):
        seen[str(cue.lastgroup).removesuffix("_zh")].add(cue.group().removesuffix("s"))
    best = max(seen, key=lambda name: len(seen[name]))
    return best if seen[best] else default
