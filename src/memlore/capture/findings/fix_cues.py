"""Kinds of error, and of the files and commands that mend them. Case is ignored."""

# The network was away for a while.
CONNECTION_LOST = r"unable to access 'http|connect to host|could not resolve host|due to (?:the )?network"
# It goes away by waiting, whatever was done meanwhile.
TRANSIENT = (
    r"rate.?limit|too many requests|\b(?:http|status|error|code)\W{0,3}(?:429|50[234]|529)\b|overloaded|usage limit"
    r"|try again later|temporar(?:y|ily)|ECONNRESET|connection reset|EAI_AGAIN|index\.lock"
)
# It comes of the machine or of how the command was written, and so it comes again.
SETUP = (
    r"command not found|: not found|is not recognized|no module named|cannot find (?:module|package)|failed to spawn"
    r"|no rule to make target|missing script|(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
    r"(?:option|flag|argument|command|subcommand|choice|switch)s?\b(?<!keyword argument)|no tests (?:collected|found)"
    r"|externally.managed|permission denied|EACCES|ERESOLVE|is not set|environment variable|already in use|EADDRINUSE"
    r"|connection refused|ECONNREFUSED|requires (?:python|node|go)|unsupported (?:engine|version)|not installed"
    r"|certificate|out of memory|executable doesn't exist|bad credentials|authentication failed"
)
# A slip of the pen in code, or a caller that has not caught up with a change.
SLIP = (
    r"\b(?:Syntax|Indentation|Name|Reference|Import|Attribute|UnboundLocal)Error\b|unexpected keyword"
    r"|positional argument|\berror TS\d+|error\[[\w-]+\]|\.pyi?:\d+(?::\d+)?:?(?: -)? error:|undefined: "
    r"|declared and not used|parse ?error|(?:JSON|TOML)DecodeError"
)
STYLE = r" lint/|(?:^|: )[A-Z]{1,4}\d{3,4} |would reformat|\d+:\d+ +(?:error|warning) |code style|unused|\d+ problems?"
# The command named a place that is not there, which says nothing about the project.
WRONG_PLACE = (
    r"no such file or directory|file or directory not found|did not match any|not a git repository|no matches found"
)
# Git's complaints are about the state of one checkout at one time.
CHECKOUT_STATE = (
    r"CONFLICT|\[rejected\]|nothing to commit|already (?:exists|used by)|local changes|no upstream|cherry-pick"
)

SETTINGS_FILE = (
    r"\.(?:toml|ya?ml|ini|cfg|conf|env|lock|gradle|mod)$|(?:^|/)(?:package\.json|[jt]sconfig[\w.]*|[\w.-]+\.config\.\w+"
    r"|makefile|dockerfile|gemfile|requirements[\w-]*\.txt|setup\.py|pom\.xml|cmakelists\.txt|\.\w+rc[\w.]*"
    r"|\.env[\w.]*)$"
)
# How a user asks to take a change back, and forbids the word that the group holds.
UNDO = r"\b(?:revert|undo|roll back|(?:put|change) (?:it|that) back)\b|撤销|回滚|还原|改回"
FORBIDDEN = (
    r"(?:\b(?:don['’]?t|do not|never|stop) (?:ever )?(?:us(?:e|ing)|run(?:ning)?|call(?:ing)?|import(?:ing)?|pass) "
    r"|(?:不要|别|禁止)使?用 ?)`?(?:--?|@)?([a-z_][a-z0-9_-]*)`?"
    # "Don't use pip without a venv" says how to use it.
    r"(?![a-z0-9_`-]|\.\w| (?:with|without|unless|like)\b)"
)
# The subcommands of git that put a file back.
RESTORING = (("checkout",), ("restore",))
# Steps that change nothing that another command depends on.
BOOKKEEPING = ("git add", "git commit", "git push", "git fetch", "git stash")
# Programs that ask another machine how it is.
PROBES = ("curl", "dig", "nc", "nslookup", "ping")
# What makes a checker change files.
MENDING = ("--fix", "--write", "format", "-u", "--update-snapshots", "--snapshot-update")
INTERPRETERS = ("python", "node", "ruby", "perl", "php", "deno", "bun")
INLINE_OPTIONS = ("-c", "-e", "-", "--eval")
# What sets the scene for a command without being one.
PREPARING = ("source", ".", "export", "unset")
# A login is mended outside the command line, and a test that is left out is not mended.
LOGIN = r"credentials|authenticat|publickey"
SELECTION = r"-[kmt]$|--(?:deselect|ignore$|ignore=|lf|grep|run$|co$|collect|no-verify|dry-run)|[^-]"
VERBOSITY = r"-[vqxs]+$|--(?:verbose|quiet|silent|tb|no-header|no-color|color|reporter)\b"
