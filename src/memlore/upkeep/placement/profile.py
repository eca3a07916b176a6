"""Read a statement of one plain fact about the user, such as "My timezone is Europe/Lisbon"."""

import re

_STATEMENTS = (
    r"(?:my|(?:the )?user's) (?P<name>[\w ]{1,30}?)(?: is now| is|:) (?P<value>.+)",
    r"(?P<name>[\w ]{1,30}?) ?[:：] ?(?P<value>.+)",
    r"(?:我|用户)的(?P<name>\w{1,6}?)(?:现在)?是 ?(?P<value>.+)",
    r"我(?P<name>叫) ?(?P<value>.+)",
)
_NAMES = {
    "time zone": "timezone", "job": "role", "job title": "role", "occupation": "role",
    "时区": "timezone", "名字": "name", "姓名": "name", "叫": "name", "职业": "role", "角色": "role",
}  # fmt: skip
# What follows "is" may also be a remark or a second statement, and neither is a value.
_NO_VALUE = re.compile(r"^(?:not|no|never|in|on|at|to|for)\b|\b(?:I|my|we|but|so|because)\b|[;；，。?？\n]|\. ")
_PROPER = ("name", "timezone")
_LONGEST_VALUE = 60


def stated_field(text: str) -> tuple[str, str] | None:
    """The field's name, in lower case, and its value."""
    text = text.replace("’", "'").rstrip(".。!！ ")
    for pattern in _STATEMENTS:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            name, value = found["name"].casefold(), found["value"].strip()
            name = _NAMES.get(name, name)
            is_remark = name in _PROPER and value[:1].islower()
            return None if is_remark or len(value) > _LONGEST_VALUE or _NO_VALUE.search(value) else (name, value)
    return None
