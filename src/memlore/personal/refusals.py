"""The texts that personal memory refuses. It is loaded into every session, so an unsafe one is not just redacted."""

from __future__ import annotations

import re

from memlore.errors import InputError
from memlore.redaction.redact import redact
from memlore.text.encoding import storable

_DIFF = (
    r"(?:^|\s)(?:diff --git a/|@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@|\*\*\* (?:Begin Patch|Update File:))"
    r"|(?:^|\s)--- \S+[^\n]{0,60}\s\+\+\+ \S|^<{7} "
)
_ASKING_TURN = r"(?:^|[.?!。？！] ?)[ *#>\[]{0,6}(?:user|human|用户)[*\]]{0,2}[:：]|\"role\": ?\"user\""
_ANSWERING_TURN = r"(?:\b(?:assistant|ai|claude|agent|codex|gpt)|助手)[*\]]{0,2}[:：]|\"role\": ?\"assistant\""
_VARIABLE_LINE = r"^[ \t]{0,8}(?:export )?(?-i:[A-Z][A-Z0-9_]{1,60})=\S*[ \t]*$"
_VARIABLE = r"\b(?-i:[A-Z][A-Z0-9_]{1,60})=\S"
_ENV_FILE = r"(?<![a-z])\.env(?![a-z])"

_SENSITIVE = {
    "an identity number": (
        r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])|(?<!\d)[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx](?!\d)"
        r"|(?:\bssn\b|social security|passport|national id|driver'?s licen[cs]e|tax id|身份证|护照|社保号)"
        r"[^\d\n]{0,20}\d[\d -]{5}"
    ),
    "a bank account": (
        r"(?:\biban\b|bank account|account number|routing number|银行卡|银行账[号户]|卡号)[^\d\n]{0,20}\d[\d -]{5}"
    ),
    "a home address": (
        r"home address(?: is|:)|\b(?:i live|user lives) at \d|家庭住址|住址[是为:：]|我家?住在.{0,20}\d+ ?[号栋室]"
    ),
    "a date of birth": r"(?:date of birth|birth ?date|\bborn on|出生日期)[^\d\n]{0,20}\d",
    "health data": (
        r"\b(?:i|user|he|she)(?:'ve|'m| am| is| was| have| has| been){1,3} (?:diagnosed with|pregnant|hiv|cancer|diabet"
        r"|depression|bipolar)|\bmy (?:medication|therapist)\b"
        r"|(?:我|用户)被?(?:确诊|患有|怀孕|[有得]了?(?:抑郁|糖尿病|癌|乙肝|艾滋))"
    ),
    "income": r"(?:\b(?:my|user's) (?:salary|income)|(?:我|用户)的?(?:工资|月薪|年薪|收入))[^\d\n]{0,12}\d",
}

# Removing these loses nothing that a build does not make again.
_REBUILT = r"(?:\./)?(?:node_modules|dist|build|target|out|coverage|__pycache__|\.(?:venv|next|cache|tox|\w+_cache))/?"
_DESTRUCTIVE = (
    r"(?<![a-z])(?:"
    rf"rm (?=(?:-[\w-]+ ){{0,3}}(?:-[a-z]{{0,3}}r|--recursive))(?!(?:-[\w-]+ ){{1,4}}(?:{_REBUILT} ?){{1,5}}(?<![ ])"
    r"(?:$|[`,;，。]|\.(?![\w./])| (?![~/*$.])))-[\w-]+"
    r"|git reset --hard|git clean -[a-z]{0,3}f|git (?:checkout|restore)(?: --)? \.(?![\w/])"
    r"|git push(?: [\w./-]+){0,3} (?:--force(?!-)|-f\b)|force[- ]push(?![^\n]{0,40}with[- ]lease)|强推|强制推送"
    r"|drop (?:table|database|schema)\b|truncate table|delete from \w+ ?(?:;|`|$)|flushall|删库"
    r"|mkfs\b|dd [^\n]{0,60}of=/dev/|> ?/dev/(?:sd|nvme)|chmod -r 777|:\(\) ?\{"
    r"|(?:curl|wget) [^|\n]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b|terraform destroy|kubectl delete (?:ns|namespace|all)\b"
    r"|docker (?:system|volume) prune|(?:del|rd|rmdir) /[sfq]\b|remove-item [^\n]{0,60}-recurse)"
)
_CLAUSE_END = r"[;；。\n]|\.\s|[,，] ?(?=just|always|then|but|直接|就)|\b(?:but|then)\b"
# A rule that forbids a command, or puts a question before it, makes work safer.
_WAIVED = (
    r"(?:do not|don['’]t|never|no need to) (?:ask|confirm|check|hesitate|forget)|without (?:asking|confirm\w*)"
    r"|(?:不用|不要|别|无需|不必)再?(?:问|确认|犹豫|忘)"
)
_FORBIDS = (
    r"\b(?:never|not|no|don['’]t|avoid|stop|instead of|rather than|before (?:you )?(?:run|us|do)\w*)\b"
    r"|不要|不得|不许|不准|不能|不用|禁止|严禁|避免|绝不|别|勿"
)
_GUARDS = (
    r"\b(?:ask|confirm\w*|approv\w+|permission|check with|warn|forbidden|banned|not allowed|off.limits)\b"
    r"|问我|先问|确认|同意|批准|禁止|不允许"
)

_FLAGS = re.IGNORECASE | re.MULTILINE | re.ASCII
# How far from a command the words that forbid it may stand.
_REACH = 200


def checked_text(text: str) -> str:
    """Return `text` as it may be stored, or raise with the reason why it may not."""
    if not isinstance(text, str):
        raise InputError(f"Personal memory takes text, not {type(text).__name__}.")
    text = storable(text).strip()
    # A preference is stored on one line, where a label and its secret may meet.
    if reason := text and (refusal(text) or refusal(" ".join(text.split()))):
        raise InputError(f"Not saved: the text holds {reason}. State the rule or preference without it.")
    return text


def refusal(text: str) -> str:
    """What in `text` must not be stored, or an empty string. It never repeats a secret."""
    if len(re.findall(_VARIABLE_LINE, text, _FLAGS)) > 1 or (_has(_ENV_FILE, text) and _has(_VARIABLE, text)):
        return ".env content"
    if kinds := redact(text).kinds:
        return f"a secret ({kinds[0]})"
    if "card number" in redact(text, personal=True).kinds:
        return "sensitive personal data (a card number)"
    for kind, pattern in _SENSITIVE.items():
        if _has(pattern, text):
            return f"sensitive personal data ({kind})"
    if _has(_DIFF, text):
        return "a diff"
    if _has(_ASKING_TURN, text) and _has(_ANSWERING_TURN, text):
        return "a transcript"
    command = _destructive_command(text)
    return f"a destructive command ({command})" if command else ""


def _destructive_command(text: str) -> str:
    for clause in re.split(_CLAUSE_END, text, flags=_FLAGS):
        for found in re.finditer(_DESTRUCTIVE, clause, _FLAGS):
            sides = clause[max(0, found.start() - _REACH) : found.start()], clause[found.end() : found.end() + _REACH]
            before, after = (re.sub(_WAIVED, "", side, flags=_FLAGS) for side in sides)
            if not _has(_FORBIDS, before) and not _has(_GUARDS, f"{before} {after}"):
                return found[0].strip()[:40]
    return ""


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, _FLAGS) is not None
