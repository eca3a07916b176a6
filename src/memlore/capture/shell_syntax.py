"""Parse a shell line into the steps that it runs. Nothing is expanded or executed, and the line may be cut short."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memlore.capture import known_programs

# `sh -c` inside `$(...)` inside `sh -c` is as deep as real commands go.
_MAX_DEPTH = 3
# The longest line that Linux passes to `sh -c`.
_LONGEST = 128 * 1024

# A bare marker must look like one, or `1 << bits` would start a heredoc.
_HEREDOC = r"""(?<!<)<<-?[ \t]*(?:(['"])([\w.-]+)\1|\\?([A-Z_][A-Z0-9_]*|eof)\b)"""
# The place of a heredoc that was lifted out of the line. A NUL cannot occur in a command.
_LIFTED = r"\0(\d+)\0"
_SUBSTITUTION = r"\$\(((?:[^()]++|\([^()]*+\))*+)\)"
_QUOTED = r"""\\(.)|\$?'([^']*+)'?|"((?:[^"\\$]++|\$\([^()]*+\)|\$|\\.)*+)"?"""
_TOKEN = (
    r"(?P<gap>(?:[ \t\r]|\\\n)++|\#[^\n]*)|(?P<redirect>[\d&]?(?:>>?|<<<|<)[&|]?)|(?P<operator>&&|\|\||\|&?|[;&()\n])"
    rf"|(?P<word>(?:{_SUBSTITUTION}|{_QUOTED}|[^ \t\r\n'\"\\|&;<>()$]++|\$)++)"
)


class Step(NamedTuple):
    """One program of a shell line, without the wrappers that started it."""

    program: str
    arguments: tuple[str, ...] = ()
    stdin: str = ""
    """Its heredoc."""
    target: str = ""
    """The file that its output is sent to."""
    operator: str = ""
    """The operator after it."""
    words: tuple[str, ...] = ()
    """All of it, wrappers included."""
    spelled: tuple[str, ...] = ()
    """The same words with their quotes."""
    redirections: tuple[str, ...] = ()
    """Those that read a file or write its output to one, as they were typed."""

    @property
    def typed(self) -> str:
        """The step as it can be run again, with its output left on the screen."""
        return " ".join((*self.spelled, *(each for each in self.redirections if each[0] == "<")))

    @property
    def operands(self) -> tuple[str, ...]:
        """Its subcommands, targets and files: the arguments that are no options."""
        pairs = zip(("", *self.arguments), self.arguments, strict=False)
        return tuple(
            word for last, word in pairs if not word.startswith("-") and last not in known_programs.VALUE_OPTIONS
        )


@lru_cache(maxsize=512)
def steps_of(command: str) -> tuple[Step, ...]:
    """The steps of `command` in order, the shell's own (`cd`, `export`) among them."""
    return tuple(_steps(command[:_LONGEST].replace("\0", ""), [], 0))


def split_last(command: str) -> tuple[str, str]:
    """`command` before and after its last operator outside brackets and backticks. Without one, the first is empty."""
    depth, parts = 0, ("", command)
    for token in _compiled(_TOKEN).finditer(command[:_LONGEST]):
        depth += {"(": 1, ")": -1}.get(token["operator"], 0)
        is_outside = not depth and not command.count("`", 0, token.start()) % 2
        if is_outside and token["operator"] in ("&&", "||", "|", "|&", ";"):
            parts = command[: token.start()].rstrip(), command[token.end() :]
    return parts


def _steps(command: str, heredocs: list[str], depth: int) -> Iterator[Step]:
    words: list[str] = []
    typed: list[str] = []
    files: list[str] = []
    stdin = target = redirect = ""
    for token in _compiled(_TOKEN).finditer(_lift_heredocs(command, heredocs) + "\n"):
        text = token.group()
        if token["redirect"]:
            redirect = text
        elif token["operator"]:
            yield from _resolved(
                Step("", (), stdin, target, text.strip(), tuple(words), tuple(typed), tuple(files)), heredocs, depth
            )
            words, typed, files, stdin, target, redirect = [], [], [], "", "", ""
        elif token["word"]:
            if "$(" in text and "\0" not in text and text[0] != "'" and depth < _MAX_DEPTH:
                for inner in _compiled(_SUBSTITUTION).findall(text):
                    yield from _steps(inner, heredocs, depth + 1) if inner[:1] != "(" else ()
            word = _unquoted(text, heredocs)
            if text[0] == "\0" or redirect == "<<<":
                stdin = word
            elif not redirect:
                words.append(word)
                typed.append(text)
            elif redirect.lstrip("1&") in (">", ">>") and not word.startswith("/dev/"):
                target = word
                files.append(f"{redirect} {text}")
            files += [f"{redirect} {text}"] if redirect in ("<", "<<<") else []
            redirect = ""
    # An open quote has swallowed the last line end.
    yield from _resolved(Step("", (), stdin, target, "", tuple(words), tuple(typed), tuple(files)), heredocs, depth)


def _lift_heredocs(command: str, heredocs: list[str]) -> str:
    """Move each heredoc's text into `heredocs`, since its quotes and operators are not the shell's."""
    kept = []
    at = 0
    while "<<" in command and (opening := _compiled(_HEREDOC).search(command, at)):
        line_end = command.find("\n", opening.end())
        if line_end < 0:
            break
        marker = opening[2] or opening[3]
        closing = re.compile(rf"\n[ \t]*{re.escape(marker)}(?=[ \t\r]*(?:\n|\)|$))").search(command, line_end)
        kept += [command[at : opening.start()], f" \0{len(heredocs)}\0 ", command[opening.end() : line_end]]
        heredocs.append(command[line_end + 1 : closing.start() if closing else None])
        at = closing.end() if closing else len(command)
    return "".join(kept) + command[at:]


def _unquoted(word: str, heredocs: list[str]) -> str:
    if "\0" in word and (lifted := _compiled(_LIFTED).search(word)):
        return heredocs[int(lifted[1])] if int(lifted[1]) < len(heredocs) else ""
    if "'" in word or '"' in word or "\\" in word:
        return _compiled(_QUOTED).sub(_inside_quotes, word)
    return word


def _inside_quotes(quoted: re.Match[str]) -> str:
    escaped, single, double = quoted.groups()
    if double is not None:
        return _compiled(r'\\(["\\$`])').sub(r"\1", double)
    if single is not None:
        return single.replace("\\n", "\n") if quoted.group()[0] == "$" else single
    return escaped.strip("\n")


def _resolved(step: Step, heredocs: list[str], depth: int) -> Iterator[Step]:
    """`step` with the program and the arguments that its words come down to."""
    words = step.words
    at = 0
    while at < len(words) and (skipped := _prefix_length(words, at)):
        at += skipped
    if at >= len(words):
        return
    program, arguments = _name(words[at]), words[at + 1 :]
    if program == "command":
        program = "which"
    elif program == "python" and "-m" in arguments[:3] and (module := arguments[arguments.index("-m") + 1 :]):
        program, arguments = module[0], module[1:]
    elif program in known_programs.SHELLS and depth < _MAX_DEPTH and (script := _script(arguments, step.stdin)):
        inner = list(_steps(script, heredocs, depth + 1))
        yield from inner[:-1]
        yield from (last._replace(operator=step.operator) for last in inner[-1:])
        return
    if program:
        yield step._replace(program=program, arguments=arguments)


def _prefix_length(words: tuple[str, ...], at: int) -> int:
    """How many words from `at` on only lead up to the program: a keyword, a variable, or a wrapper with its options."""
    variable, equals, _ = words[at].partition("=")
    if words[at] in known_programs.KEYWORDS or (equals and variable.isidentifier()):
        return 1
    name = _name(words[at])
    following = "".join(words[at + 1 : at + 2])
    wrapper = f"{name} {following}" if f"{name} {following}" in known_programs.WRAPPERS else name
    if wrapper not in known_programs.WRAPPERS or (name == "command" and following in ("-v", "-V")):
        return 0
    end = at + len(wrapper.split())
    while end < len(words) and (words[end].startswith("-") or words[end].rstrip("smh").replace(".", "").isdigit()):
        end += 2 if words[end] in known_programs.WRAPPERS[wrapper].split() else 1
    return end - at if end < len(words) else 0


def _name(word: str) -> str:
    name = word.strip().rpartition("/")[2].removesuffix(".exe")
    name = name.partition("@")[0] or name
    return "python" if name.rstrip("0123456789.") == "python" else name


def _script(arguments: tuple[str, ...], stdin: str) -> str:
    for option, value in pairwise(arguments):
        if option.startswith("-") and option.endswith("c") and not option.startswith("--"):
            return value
    return "" if arguments else stdin


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL)
