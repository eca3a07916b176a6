"""What is known of programs and of what they print. Patterns are compiled by their readers, on first use."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The shell's own words. A keyword stands before a command, and a builtin is the command.
KEYWORDS = _words("! { } if then elif else fi while until do done esac")
BUILTINS = _words(
    ": . [ [[ alias break case cd continue declare exit export false for function local popd pushd read return select "
    "set shift shopt source test trap true ulimit umask unset wait"
)
SHELLS = _words("bash dash fish sh zsh")

# What runs another program, with those of its options that take a value.
WRAPPERS = {
    "builtin": "",
    "bundle exec": "",
    "bunx": "-p --package",
    "caffeinate": "",
    "command": "",
    "conda run": "-n --name -p --prefix",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "gtimeout": "-s -k --signal --kill-after",
    "hatch run": "",
    "nice": "-n",
    "nohup": "",
    "npm exec": "-w --workspace --package",
    "npx": "-p --package --prefix",
    "pdm run": "",
    "pipenv run": "",
    "pipx run": "--spec --python",
    "pnpm dlx": "--package",
    "pnpm exec": "",
    "poetry run": "",
    "rtk": "",
    "rtk proxy": "",
    "setsid": "",
    "stdbuf": "",
    "sudo": "-u -g -C -D -h -p",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "uv run": "--with --with-editable --with-requirements --python -p --project --directory --extra --group --package "
    "--env-file --index",
    "uvx": "--with --from --python -p",
    "xargs": "-I -n -P -L -d -s -E",
    "yarn dlx": "-p",
    "yarn exec": "",
}
# Options that take a value and may stand before a subcommand.
VALUE_OPTIONS = _words(
    "-C -c -R -F --repo --git-dir --work-tree --prefix --filter --dir --cwd --workspace --directory --project "
    "--namespace --context --manifest-path"
)

READ_ONLY = _words(
    "ag awk base64 basename bat cat cloc cmp column comm cut date df diff dirname du echo egrep eza fd fgrep file find "
    "fold free get-childitem get-content grep head hexdump hostname id jq less ls lsof man md5 md5sum more netstat nl "
    "nproc od open paste pgrep printenv printf ps pwd readlink realpath rev rg sed select-string seq sha256sum shasum "
    "sleep sort ss stat strings tac tail tr tree type uname uniq uptime wc whereis which whoami xdg-open xxd yq"
)
# The arguments with which one of them changes something after all.
WRITE_OPTIONS = {"find": ("-delete",), "sed": ("-i", "--in-place"), "yq": ("-i", "--inplace")}
# Subcommands that change nothing, by their first word or their first two.
_PACKAGE_QUERIES = "list,ls,show,info,view,why,outdated,freeze,search,tree"
READ_ONLY_SUBCOMMANDS = {
    "git": "status,diff,log,show,blame,grep,ls-files,ls-tree,ls-remote,rev-parse,rev-list,describe,shortlog,reflog,"
    "cat-file,merge-base,check-ignore,show-ref,for-each-ref,name-rev,diff-tree,stash list,stash show,worktree list,"
    "remote show,remote get-url,submodule status",
    "gh": "status,search,auth status,pr view,pr list,pr diff,pr checks,pr status,issue view,issue list,run view,"
    "run list,repo view,release view,release list,workflow list",
    "docker": "ps,images,logs,inspect,info,compose ps,compose logs",
    "kubectl": "get,describe,logs,top",
    "systemctl": "status",
    "tmux": "ls,list-sessions,list-panes,list-windows,capture-pane",
    "uv": "tree,pip list,pip show,pip freeze,tool list,python list",
    "go": "env,list,doc,version",
    **dict.fromkeys(("npm", "pnpm", "yarn", "pip", "pip3", "brew", "cargo", "poetry"), _PACKAGE_QUERIES),
}
# These git subcommands list things when they have no operand, or one of these options.
GIT_LISTINGS = _words("branch config remote tag")
GIT_LISTING_OPTIONS = _words("-l --list --get --get-all --get-regexp --contains --merged --no-merged")
API_WRITES = ("-X", "--method", "-f", "-F", "--field", "--raw-field", "--input")
HELP_OPTIONS = _words("--help --version -V")
# Exit status 1 is these programs' way to say "no".
YES_NO_PROGRAMS = _words("[ [[ ag cmp diff egrep fgrep grep lsof pgrep pkill rg test type which")
GIT_YES_NO_SUBCOMMANDS = (("grep",), ("diff",), ("check-ignore",), ("merge-base",), ("config",))
INSTALL_SUBCOMMANDS = _words("add i install sync")

CHECKERS = _words(
    "actionlint ava basedpyright biome black clang-tidy compileall ctest cypress eslint flake8 golangci-lint hadolint "
    "isort jest lint-imports markdownlint mocha mypy ninja nox oxlint phpstan phpunit playwright pre-commit prek "
    "prettier py.test py_compile pylint pyright pytest rspec rubocop ruff shellcheck stylelint svelte-check swiftlint "
    "tox tsc tsgo ty unittest vitest vue-tsc xcodebuild yamllint"
)
# Programs whose subcommand, target or script tells whether they check.
RUNNERS = _words(
    "astro bash bazel bun cargo cmake composer dart deno docker dotnet flutter go gradle gradlew just make mise mix "
    "mvn mvnw next ng node npm nx php pnpm python rake ruby sh swift task tsx turbo uv vite yarn zig"
)
CHECK_WORDS = _words(
    "build check checks clippy compile e2e lint nextest spec test tests tsc typecheck unittest verify vet"
)

# The commands that publish prose: the kind of text, and the options that carry it, in the order to join them.
_TITLE_AND_BODY = (("-t", "--title"), ("-b", "--body"))
_BODY = (("-b", "--body"),)
_MESSAGE = (("-m", "--message"),)
PROSE_COMMANDS = {
    "git commit": ("commit", _MESSAGE),
    "git tag": ("tag", _MESSAGE),
    "jj commit": ("commit", _MESSAGE),
    "jj describe": ("commit", _MESSAGE),
    "gh pr create": ("pr", _TITLE_AND_BODY),
    "gh pr edit": ("pr", _TITLE_AND_BODY),
    "gh pr comment": ("comment", _BODY),
    "gh pr review": ("comment", _BODY),
    "gh issue create": ("issue", _TITLE_AND_BODY),
    "gh issue edit": ("issue", _TITLE_AND_BODY),
    "gh issue comment": ("comment", _BODY),
    "gh release create": ("release", (("-t", "--title"), ("-n", "--notes"))),
    "glab mr create": ("pr", (("-t", "--title"), ("-d", "--description"))),
}
FILE_OPTIONS = ("-F", "--file", "--body-file", "--notes-file")

# Output that proves a failure whatever the exit status. A line is tried only if it holds one of the hints.
FAILURE_HINTS = (
    "rror",
    "RROR",
    "ERR",
    "fail",
    "FAIL",
    "Fail",
    "Traceback",
    "not found",
    "fatal",
    "***",
    "panic",
    *"✗✖✘",
)
FAILURE = (
    r"Traceback \(most recent call last\)|(?:FAILED|ERROR) \S+(?:::|\.py\b)|FAILED \(|(?:--- )?FAIL\b|BUILD FAIL"
    r"|[=\s]*(?:Tests?:?|Test (?:Files|Suites):?|Pytest:)?\s*(?:\d+ \w+, )*[1-9]\d* (?:failed|failing|errors?)\b"
    r"|Found [1-9]\d* errors?|✖ \d+ problems? \([1-9]|test result: FAILED|npm (?:ERR!|error)|g?make(?:\[\d+\])?: \*\*\*"
    r"|\s*(?:ELIFECYCLE|ERR_PNPM)|error(?:\[[\w-]+\])?: |fatal: |panic: |\S+(?: -)? error(?: TS\d+)?: "
    r"|\S+: (?:(?:line )?\d+: )?(?:\S+: )?(?:command )?not found|(?:\w+\.)*(?:[A-Z]\w+)?Error(?: \[\w+\])?: "
    r"|Failed: +[1-9]|[✗✖✘] +[^\d\s]"
)
# A test runner's summary of success. It outweighs errors that the code under test printed.
SUCCESS = (
    r"[=\s]*(?:Tests?:?\s+|Pytest: )?\d+ pass(?:ed|ing)\b(?!.*\b[1-9]\d* (?:failed|error))|OK\b|test result: ok"
    r"|Failed: +0\b"
)
# A compiler's or a linter's complaint about one place. It shows a failure only in the output of a check.
DIAGNOSTIC = r"(?m)^\S+\.\w+:\d+:\d+: (?!warning|note|info|hint)\S"
# A marked line with a passed test indented below it is the title of a group of tests.
GROUP_TITLE = r"(?m)^( *)[×✗✖✘❌●].*\n(?=\1 +[✓✔√])"

# An error line that carries no word of failure. Every other kind holds one of the hints.
MARKED_ERROR = r"^[×✗✖✘❌●]\s*[^\d\s]|^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]|^\S+\.\w+:\d+:\d+: \S"
ERROR_HINTS = _words(
    "assert can't cannot conflict couldn't denied err exception fail fatal http invalid missing not panic refused "
    "reject timed unable unknown unrecognized"
) | {"no ", "in use"}
# Lines that name an error, the most specific kind first.
ERROR_LINES = (
    r"^(?:E\s+|Uncaught |Caused by: )?(?:\w+\.)*(?:[A-Z]\w*(?:Error|Exception)|Error(?= \[))\b(?: \[\w+\])?(?::|$)",
    r"^E\s+\S|^panic: |panicked at|^CONFLICT \(|^! \[(?:remote )?rejected\]",
    r"command not found|: not found$|is not recognized as|No module named|Cannot find (?:module|package)",
    r"^\S+(?: -)? (?:fatal )?error\b|^error(?:\[[\w-]+\]| TS\d+):|^\S+:\d+:\d+:? (?:[A-Z]+\d+ |lint/)"
    r"|^\d+:\d+\s+error ",
    r"^(?:FAILED|ERROR|FAIL:?|--- FAIL:) \S|^(?i:fatal|error)\b:? ?\S|^npm (?:ERR!|error) (?!code|errno|path|A comp)",
    MARKED_ERROR,
    r"(?i:\berror:|permission denied|no such file|connection refused|already in use|timed out|^HTTP [45]\d\d)",
    r"(?i:\b(?:cannot|can't|could not|couldn't|unable to|failed to|not found|invalid|unknown|unrecognized|missing)\b)",
)
SUMMARY = (
    r"^(?:(?:Tests?|Test Files|Test Suites|Pytest):?\s+)?"
    r"\d+ (?:passed|failed|passing|failing|errors?|examples|deselected)\b"
    r"|^(?:Pytest: )?[Nn]o tests (?:ran|collected|found)|^test result: |^Found \d+ (?:errors?|diagnostics?)"
    r"|^All checks passed|^Success: no issues|^✖ \d+ problems?|^(?:OK|FAILED)(?: \(.*\))?$|^ok\s+\S+\s+[\d(]"
    r"|^BUILD (?:SUCCESS|FAIL)|^(?:✓ )?(?:[Bb]uilt in|Compiled successfully)|^Checked \d+ files?"
)
# The summaries that tell of a failure. Any other is about a part that went well.
FAILED_SUMMARY = r"\b[1-9]\d* (?:fail|error|problem|diagnostic)|FAIL|[Nn]o tests"
# A runner's line for a test that passed or was not run. The test's name may well speak of an error.
PASSED_TEST = (
    r"[✓✔√○↓]|ok \d|(?:--- )?(?:PASS|SKIP)\b|(?:RUN|PAUSE|CONT) +Test|\?\s.*\[no test files\]|.* \.\.\. (?:ok|ignored)$"
)
# What a command that changed something says about it.
RESULT = (
    r"^\[[^\]\s]+(?: \(root-commit\))? [0-9a-f]{7,}\] |^https://\S+/(?:pull|issues|merge_requests|releases/tag)/\S+$"
    r"|^Successfully \w+|^(?:[Aa]dded|Installed) \d+ (?:packages?|executables?)|^Switched to |^Merge made by"
    r"|^(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\* \[new \w+\])\s+\S+ -> "
)
# What the host, or a program that only ran another, adds to an error.
NOISE = (
    r"(?i:(?:Error: )?(?:exit (?:code|status)|(?:process|command) (?:exited|failed) with (?:exit )?(?:code|status))"
    r":? -?\d+\.?$)"
    r"|(?:Wall time|Chunk ID|Original token count|Process Group PGID|Signal|Directory|Command|Background PIDs):"
    r"|(?:Output|Error|Stdout|Stderr):(?: \((?:none|empty)\))?$|</?\w+>$|Traceback \(most|File \"|at \S.*:\d+|hint: "
    r"|g?make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving)|ELIFECYCLE"
    r"|npm (?:ERR!|error) (?:A complete log|Lifecycle|code)"
    r"|(?i:warn(?:ing)?\b)|\S+ \w+Warning: |\S+ (?:PASSED|SKIPPED)\b|> \S+|Shell cwd was reset|Node\.js v\d|\d+ +[|│]"
    r"|× Some errors were emitted|\(\w+ completed with no output\)"
)

# What differs between two runs that hit the same error, and what is put in its place.
VOLATILE = (
    (r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?", ""),
    (r"\b\d\d:\d\d:\d\d(?:[.,]\d+)?", ""),
    (r"(?:/private)?/(?:tmp|var/folders|var/tmp)/[^\s'\"`:)]*|[A-Z]:\\[^\s'\"]*\\Temp\\[^\s'\"]*", "<tmp>"),
    (r"(?<![\w/:.@~>-])(?:[A-Z]:|~)?(?:[/\\][\w.@+-]+){2,}[/\\](?=[\w.@+-])", ""),
    (r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
    (r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b", "<id>"),
    (r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: ?(?:line )?\d+:)? ", ""),
    (r"^command not found: (\S+)", r"\1: command not found"),
    (r"(?<=[A-Za-z>]):\d+:\d+|(?<=\.[a-z]{2}):\d+|(?<=\.[a-z]{3}):\d+|(?<=\.[ch]):\d+|\(\d+,\d+\)|^\d+:\d+\b", ""),
    (r"(?i),? \b(?:(?:on|at) )?(?:line|column|col|position|char|pid|process|attempt)[ =:]+\d+", ""),
    (r"(?:\b(?:in|after) )?(?<![\w.])\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?|min|minutes?)\b", ""),
    (r"(?<![\w.:])\d{6,}\b|(?<![\w.:])\d+(?= (?:files?|errors?|tests?|items?|bytes|times|packages?|warnings?)\b)", "N"),
)
# An error made of these words alone could be any error.
VAGUE_WORDS = _words(
    "a aborted an and assert assertionerror build check checked checks code command deselected diagnostic diagnostics "
    "e err error errors example examples exception exit exited fail failed failing failure failures false fatal file "
    "files fixable found id ignored in informations job make n no non npm occurred ok passed passing problem problems "
    "process pytest result returned run skipped some source status suites test tests the tmp total traceback true "
    "unknown warning warnings was were with xfailed zero"
)
