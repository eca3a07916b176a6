"""The words that open a fact which holds for one package: "In `apps/web/`: the port is 3000".

They are a part of the text, so whoever reads the fact, in a file, a hit or a context, sees its folder.
"""

_START, _END = "In `", "/`: "


def with_package(package: str, text: str) -> str:
    """`text` as a fact of `package`, unless it names one already."""
    return f"{_START}{package}{_END}{text}" if package and not package_in(text) else text


def package_in(text: str) -> str:
    """The folder that `text` is for. It is empty for a fact of the whole project."""
    package, end, _ = text[len(_START) :].partition(_END) if text.startswith(_START) else ("", "", "")
    return package if end and "`" not in package else ""


def without_package(text: str) -> str:
    return text.partition(_END)[2] if package_in(text) else text
