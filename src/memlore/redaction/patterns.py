"""The tables by which secrets and personal data are known: formats, the text around them, and the names of secrets.

A repeat that can be followed by a failure must be bounded or consume what it reads, or hostile text would make the
search quadratic.
"""

# A key has at least this many letters, digits, "_", "-" and ".".
SHORTEST_KEY = 16

_ALNUM = "[A-Za-z0-9]"
_URL64 = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_HEX = "[0-9a-f]"
_END = f"(?!{_ALNUM})"
# After a prefix that also begins ordinary names, ask for a digit and a capital.
_MIXED = r"(?=\w{0,40}\d)(?=\w{0,40}[A-Z])"

# Each row has a kind, literal prefixes with spaces between them, and a pattern for the rest.
# A narrow format comes before a broad one.
KEY_FORMATS = (
    ("Anthropic API key", "sk-ant-", _URL64 + "{10,}"),
    ("OpenRouter API key", "sk-or-", _URL64 + "{20,}"),
    ("Langfuse key", "sk-lf-", _URL64 + "{20,}"),
    ("OpenAI API key", "sk-", r"(?!ecdsa-|ssh-)[\w-]{16,}"),
    ("AWS access key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Z0-9])"),
    ("AWS Bedrock key", "ABSK", _BASE64 + "{60,}"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{16,}"),
    ("GitHub token", "github_pat_", r"\w{20,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glft-", r"[\w-]{16,}(?:\.\w\w\.\w{9})?"),
    ("Google API key", "AIza", _URL64 + "{30,}"),
    ("Google OAuth token", "ya29.", r"[\w.-]{19,}[\w-]"),
    ("Google OAuth secret", "GOCSPX-", _URL64 + "{20,}"),
    ("Slack token", "xox", r"[abeoprsc](?:\.xox[bp])?-[\w-]{10,}"),
    ("Slack token", "xapp-", r"\d-[\w-]{10,}"),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM + "{10,}"),
    ("webhook secret", "whsec_", "[A-Za-z0-9+/=]{20,}"),
    ("npm token", "npm_", _ALNUM + "{30,}"),
    ("PyPI token", "pypi-", r"(?:Ag[\w-]{20,}|[\w-]{60,})"),
    ("RubyGems key", "rubygems_", _HEX + "{48}"),
    ("NuGet key", "oy2", "[a-z0-9]{43}" + _END),
    ("Docker token", "dckr_pat_ dckr_oat_", _URL64 + "{20,}"),
    ("JFrog token", "AKCp", _ALNUM + "{60,}"),
    ("Hugging Face token", "hf_ api_org_", _ALNUM + "{30,}"),
    ("Groq API key", "gsk_", _ALNUM + "{30,}"),
    ("xAI API key", "xai-", _ALNUM + "{40,}"),
    ("Perplexity API key", "pplx-", _ALNUM + "{40,}"),
    ("Replicate token", "r8_", _ALNUM + "{30,}"),
    ("NVIDIA API key", "nvapi-", _URL64 + "{40,}"),
    ("LangSmith key", "lsv2_", r"\w{30,}"),
    ("Pinecone key", "pcsk_", r"\w{40,}"),
    ("Tavily key", "tvly-", _URL64 + "{24,}"),
    ("SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{16,}"),
    ("Mailgun key", "key-", _HEX + "{32}" + _END),
    ("Brevo key", "xkeysib-", _URL64 + "{40,}"),
    ("Resend key", "re_", _MIXED + _ALNUM + "{8}_" + _ALNUM + "{24}" + _END),
    ("Twilio key", "SK", _HEX + "{32}" + _END),
    ("Shopify token", "shpat_ shpca_ shppa_ shpss_", _ALNUM + "{32,}"),
    ("Square token", "sq0atp- sq0csp-", _URL64 + "{22,}"),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{40,}"),
    ("Alibaba Cloud access key", "LTAI", _ALNUM + "{12,24}" + _END),
    ("Tencent Cloud secret id", "AKID", _ALNUM + "{32}" + _END),
    ("Vault token", "hvs. hvb.", _URL64 + "{24,}"),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{1,35}\.)?\w{40,}"),
    ("1Password token", "ops_eyJ", _BASE64 + "{40,}"),
    ("age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("Databricks token", "dapi", _HEX + "{32}" + _END),
    ("Supabase key", "sbp_ sb_secret_", _URL64 + "{30,}"),
    ("PlanetScale token", "pscale_", r"(?:tkn|pw|oauth)_[\w-]{30,}"),
    ("Netlify token", "nfp_", _ALNUM + "{36,}"),
    ("Fly.io token", "fo1_ fm2_", _BASE64 + "{40,}"),
    ("Heroku key", "HRKU-", _URL64 + "{30,}"),
    ("Pulumi token", "pul-", _HEX + "{40}"),
    ("Tailscale key", "tskey-", _URL64 + "{20,}"),
    ("Grafana token", "glsa_ glc_", _BASE64 + "{32,}"),
    ("Sentry token", "sntrys_ sntryu_", _BASE64 + "{40,}"),
    ("New Relic key", "NRAK-", "[A-Z0-9]{27}"),
    ("SonarQube token", "sqp_ squ_ sqa_", _HEX + "{40}"),
    ("CircleCI token", "CCIPAT_", r"\w{40,}"),
    ("Postman key", "PMAK-", _URL64 + "{50,}"),
    ("Atlassian token", "ATATT3", r"[\w=-]{40,}"),
    ("Linear key", "lin_api_", _ALNUM + "{32,}"),
    ("Notion token", "ntn_ secret_", _MIXED + _ALNUM + "{40,}"),
    ("Figma token", "figd_", _URL64 + "{30,}"),
    ("Mapbox token", "sk.eyJ", r"[\w.-]{40,}"),
    ("Telegram bot token", "AA", r"(?<=\d{8}:AA)[\w-]{32,34}(?![\w-])"),
    ("JWT", "eyJ", r"[\w-]{7,1000}+\.[\w-]{2,}+(?:\.[\w-]*+){0,3}(?<!\.)"),
)

# A key starts a word, or follows an escaped line break or a percent escape. PREFIX has just been matched.
KEY_BOUNDARY = r"(?:(?<![A-Za-z0-9]PREFIX)|(?<=\\[nrt]PREFIX)|(?<=%[0-9A-F]{2}PREFIX))"

# "sk-your-api-key-here" and "sk-learn-pipeline-notes" have a key's prefix but are made of words.
MADE_OF_WORDS = r"(?:(?:[A-Za-z][a-z]{0,14}|[A-Z]{1,12}|[a-z]{0,4}\d{1,2})(?:[-_.]+|$)){3,}+"

PRIVATE_TAG = r"<(?P<closing>/)?private(?:\s{1,20}|(?:\s{1,20}[\w-]{1,30}=[\"'][^<>\"']{0,200}[\"']){1,5})?>"

_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_KEY_GAP = r"(?:(?<=\n) *+\d{1,6}[\t→|:]|[\s\"'+,>#]|\\{1,4}[nrt]){0,80}+"
_KEY_FIELDS = rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}+"
_KEY_LINE = r"(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?=[\r\n\\\".…]|\Z)"
KEY_HEADER = rf"-{{3,5}} ?BEGIN {_KEY_LABEL}"
# A sentence or a constant that only names the two markers has neither a line break nor key material after the first.
KEY_TO_FOOTER = (
    rf"(?=\s{{0,8}}[\n\\]|{_KEY_GAP}[A-Za-z0-9+/]{{8}}|[A-Za-z0-9])(?:[^-]++|-(?!--))*+-{{3,5}} ?END {_KEY_LABEL}"
)
KEY_BODY = rf"{_KEY_FIELDS}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+|{_KEY_LINE})++"

# The start of a value says what it is, and a bound keeps hostile values cheap.
JUDGED_LENGTH = 120

# Printable ASCII that can be part of an unquoted value.
_BARE = r"[!#-&(-\[\]-_a-~]"
_TOKEN = r"[\w.~+/=|:-]"
_QUOTE = r"(?:\\?[\"'`])?"
_ASSIGN = rf"{_QUOTE}\]?[ \t]{{0,8}}[:=,][ \t]{{0,8}}{_QUOTE}"
_ARGUMENTS = r"[^\n|;&]{0,160}?"

# The rows of a group are tried only in a text that holds the group's key. Each has a kind, a cue, the pattern that is
# matched at the cue in the lower-cased text, and the test that its `value` must pass.
IN_CONTEXT = {
    "hook": (
        (
            "webhook URL",
            "hooks.slack.com/",
            r"hooks.slack.com/(?:services|workflows|triggers)/(?P<value>[\w/]{20,})",
            "literal",
        ),
        ("webhook URL", "/api/webhooks/", r"/api/webhooks/(?P<value>\d{10,25}/[\w-]{30,})", "literal"),
        ("webhook URL", "/webhookb2/", r"/webhookb2/(?P<value>[\w@/-]{40,})", "literal"),
        ("webhook URL", "/bot/v2/hook/", r"/bot/v2/hook/(?P<value>[\w-]{20,})", "literal"),
        ("webhook URL", "/webhook/send?", r"/webhook/send\?key=(?P<value>[\w-]{20,})", "literal"),
        ("webhook URL", "/hooks/catch/", r"/hooks/catch/(?P<value>\d{4,12}/\w{5,})", "literal"),
    ),
    "sig": (
        ("URL signature", "sig=", r"(?<=[?&;])sig=(?P<value>[\w%+/=-]{20,})", "opaque"),
        ("URL signature", "-signature=", r"(?:(?<=amz)|(?<=goog))-signature=(?P<value>\w{20,})", "opaque"),
    ),
    "://": (
        (
            "password in URL",
            "://",
            r"://[^\s:/?#\"'<>\[]{0,100}+:(?!\d{1,5}[/?#,;])(?P<value>[^\s/\"'`\\]{1,200})@(?=[\w\[${<%/])",
            "literal",
        ),
        ("token in URL", "://", r"://(?P<value>[\w-]{20,200}+)@\w", "opaque"),
    ),
    **{
        name: (("key in URL", f"{name}=", rf"(?<=[?&]){name}=(?P<value>[\w%+/=-]{{20,}})", "opaque"),)
        for name in ("key", "appid", "code")
    },
    "authorization": (
        (
            "authorization header",
            "authorization",
            rf"authorization{_ASSIGN}(?:bearer|basic|token|bot|apikey|api-key|key|ntlm) +(?P<value>{_TOKEN}{{4,}})",
            "header",
        ),
        (
            "authorization header",
            "authorization",
            rf"authorization{_ASSIGN}(?P<value>{_TOKEN}{{12,500}}+)(?!\()",
            "opaque",
        ),
    ),
    "bearer": (("bearer token", "bearer ", rf"bearer +(?P<value>{_TOKEN}{{8,}})", "opaque"),),
    "cookie": (
        (
            "cookie",
            "cookie",
            rf"cookie(?:{_QUOTE}: {{0,2}}| +(?=[\"'])){_QUOTE}"
            r"(?P<value>[\w.-]{1,80}=[\w%.+/=:|~*-]++(?:; ?[\w.-]{1,80}=[\w%.+/=:|~*-]*+)*+)",
            "cookie",
        ),
    ),
    " -": (
        (
            "password",
            "curl ",
            rf"curl (?:{_ARGUMENTS} )?(?:-u ?|--user[ =])[\"']?[\w.@$-]{{1,80}}:(?P<value>{_BARE}+)",
            "literal",
        ),
        (
            "API key",
            "curl ",
            rf"curl (?:{_ARGUMENTS} )?(?:-u ?|--user[ =])[\"']?(?P<value>[\w+/=-]{{16,}}+):",
            "opaque",
        ),
        ("password", "mysql", rf"mysql\w{{0,6}} (?:{_ARGUMENTS} )?-p[\"']?(?!\d{{4}}\b)(?P<value>{_BARE}+)", "literal"),
        ("password", "sshpass ", rf"sshpass -p ?[\"']?(?P<value>{_BARE}+)", "literal"),
        ("password", "redis-cli ", rf"redis-cli (?:{_ARGUMENTS} )?-a [\"']?(?P<value>{_BARE}+)", "literal"),
    ),
    "identified": (
        (
            "password",
            "identified by ",
            r"(?:(?<=['`%] )|(?<=host ))identified by '(?P<value>[^'\n]{1,200})'",
            "literal",
        ),
    ),
}

LOGIN = (
    r"(?<![\w./@-])[A-Za-z_][\w.-]{0,63}+(?::(?![\w.-]{1,63}[:/])|/)(?P<value>[^\s/\"'`\\]{1,100})@"
    r"(?:(?P<socket>(?:tcp|unix)?\()|(?!sha\d|v\d)(?://)?(?:[A-Za-z]|\d+\.\d+\.\d+\.)[\w.-]*+(?P<port>:\d|/\w)?)"
)
ORACLE = r"\b(?:sqlplus|sqlldr|sqlcl|expdp|impdp|rman|oracle|conn|connect)\b"
PGPASS = (
    r"(?<![^\s\"'`>→])[\w.*-]{1,100}+:(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:[0-9a-f]{1,4}:)"
    r"(?:[A-Za-z_][\w-]{0,63}+|\*):(?:[A-Za-z_][\w.@-]{0,63}+|\*):(?P<value>[^\s\"'`]{1,200}+)"
)
SHORT_OPTION = r" [-/](?P<letter>[A-Za-z])(?:(?<=-.) ++|(?<=-[pP])|(?<=/.):)[\"']?(?P<value>(?!-)[^\s\"'`]{6,200}+)"
PASSWORD_OPTIONS, KEY_OPTIONS = "pwak", "kt"
AUTHENTICATED_COMMAND = r"\w (?:login|auth|publish|push|upload|deploy|release|register|join|sign)\b[^|;&]*$"
# Their options take the hashes of images and containers.
CONTAINER_PROGRAM = r"\b(?:docker|podman|buildah|kubectl)\b[^|;&]*$"
ARGUMENT = r"[(,]\s{0,40}+b?\\?[\"'](?P<value>[!#-&(-\[\]-~]{6,200}+)\\?[\"'](?=\s{0,40}+[,).])"
# Matched against the reversed text before an argument.
OPEN_CALL = r"(?P<earlier>(?:[^()\[\]{}]|[)\]][^()\[\]]*+[(\[])*+)\((?P<callee>(?:[\w.:]|>-)++(?: wen\b)?)"
USER_ARGUMENT = r"(?:[\"'][A-Za-z][\w.@=,+-]*[\"']|(?i:user|name|mail|login)\w*),$"
HOST_AND_USER = r"(?:[^,]{1,200}+,){1,3}\s*+[\"'][a-z][\w.@-]*[\"'],"
CONSTRUCTOR = r"^new |(?:^|[.:])[A-Z]\w*(?:(?:\.|::)(?:new|start|init))?$"
# A password after the address that it belongs to. This is matched at the "@".
AFTER_ADDRESS = r"@[a-z][a-z0-9-]*+(?:\.[a-z0-9-]++)++(?::| [/|] )(?P<value>[\w!@#$%^&*?~+-]{8,64}+)(?![^\s\"'`])"
SHORTEST_EVIDENT = 9
_SYMBOL = "[!@#$%^&*]"
# A word with a number and a symbol, or a jumble with a symbol inside that is no arithmetic.
EVIDENT_PASSWORD = (
    r"(?<![^\s\"'`:=,(])(?:"
    rf"(?:[A-Z][a-z]{{2,15}}){{1,3}}(?:\d{{2,4}}{_SYMBOL}{{1,2}}|[!$%&*]\d{{2,4}})"
    rf"|(?![\w+~-]*+{_SYMBOL}++(?![\w+~-]))(?=\S{{0,40}}[a-z][A-Z\d]{{1,3}}[a-z!@#$%^&*])(?!\S{{0,40}}(?:[a-z]{{5}}|%[\dA-F]{{2}}))"
    r"(?!(?:\d++|[A-Za-z][a-z]++(?:[A-Z][a-z]++|[A-Z]{2,3}+)*+\d*+)[*%^&+](?:\d++|[a-z]{2,}+(?:[A-Z][a-z]++)*+)\b)"
    r"[A-Za-z\d][\w!@#$%^&*+~-]{9,39}+"
    r")(?=[\"'`]|[.,;)]?(?:\s|\Z))"
)
USER_OPTION = " -u "
USER_OPTIONS = (USER_OPTION, " --user", " -d cn=", " -d uid=", " login ")
PLAIN_OPTION_PROGRAM = r"\b(?:mkdir|cargo|git|grep|rg|cp|compose|npm|pnpm|pytest|claude|tmux)\b[^|;&]*$"
SECRET_KIND = r"\bkind\"?: ?[\"']?Secret\b"
# A line may begin with its number, or with the sign of a diff.
_MARGIN = r"(?: {0,6}\d{1,6}[\t→]|[+-](?! \w+:))?+"
SECRET_DATA = (
    rf"(?m)(?:^{_MARGIN}(?P<indent> *+)(?:data|stringData):[ \r]*+|\"(?:data|stringData)\": ?(?P<json>\{{))"
    rf"(?P<fields>(?(json)[^{{}}]*+|(?:\n{_MARGIN}(?P=indent) [^\n]*+)++))"
)
DATA_FIELD = r"[\w\"]: ?[\"']?(?P<value>[^\s\"',|>][^\s\"']*+)"

# From a cue such as "pass" to the end of the name that holds it, and what links that name to a value.
_TYPE = r":[ ]?(?:str|string|String|&str|SecretStr|Final(?:\[str\])?) ?="
_VERB = (
    r"(?:(?:(?:has been |was |is |got )?(?:changed|set|reset|rotated|updated) )?to|is|was|are|should be|will be)"
    r"(?: (?:now|still|just|currently|actually))?"
)
NAME_AND_LINK = (
    r"(?P<rest>[\w-]{1,40}+)(?:"
    rf"(?:\\?[\"'`]|\*\*)?\]?[ \t]{{0,24}}+(?P<sign>{_TYPE}|:=|=>|\?=|=(?![=~])|:-(?=[^\s}}]{{1,200}}+\}})|:(?!:)"
    rf"|：)(?:\*\*(?= ))?[ \t]{{0,24}}+"
    r"|(?P<tag>>(?=[^\s<]{1,200}</)|\"?,?\s{1,40}\"?value\"?: )"
    rf"|`?(?P<verb>(?: (?:for|of|on|to)(?: [\w.@/-]{{1,40}}){{1,4}}?)?(?: {_VERB}:? |: ))"
    r"|(?P<default>[\"']?[)\]]? ?(?:,|\|\||\?\?|or) ?(?=[\"']))"
    r"|(?P<chinese> ?(?:是|为|就是|改成了?|改为|设置?为|设置?成)[:：]? ?)"
    r"| (?=\\?[\"'`]|[!-~]{0,40}\d)|(?P<word> )(?=[a-zA-Z]))"
)
CONCATENATION = r"[\"'] ?(?:\+ ?[a-z_][\w.]{0,60}+[(),; ]|, [a-z_][\w.]{0,60}+[(),])"
CHINESE_LINK = (
    r"(?:\*\*|[\"'])? ?(?:现在|已经?|默认|统一|都|也|还)?(?:就是|是|为|改成了?|[修更]?改为|换成了?|重置为|设置?[为成])?"
    r" ?[:：=]?(?:\*\*)? ?"
)
VALUE = (
    r"[bru]?(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\]))*+)(?P=quote)"
    r"|[“「‘](?P<curly>[^\n”」’]{1,200})[”」’]"
    rf"|[\"']?(?P<bare>{_BARE}{{1,{JUDGED_LENGTH}}}+)"
)
REST_OF_VALUE = rf"(?:(?![&;,]){_BARE})*+"
# Where an unquoted value gives way to the next parameter, statement or call.
NEXT_PARAMETER = r"[&;,](?:[\w.-]{1,40}+[=:]|[&;])|</|\)[.\[]"
END_OF_LINE = r"[ \t]{0,40}(?:#|[\r\n]|\\n|\Z)"

# What a value looks like.
PLACEHOLDER = (
    r"(?i)^(?:[$%@]\(|\$[a-z_]+\d?$|\$env:|\$\d$|(?-i:\$[A-Z_][A-Z0-9_]*+(?![a-z]))|[{<\[(].*[}>\])]$|%\w*%$|%[sdv]$"
    r"|#\{|#[0-9a-f]{6}$|[\W_]+$|x{3,}$|(?:your|insert|replace|enter|put)[-_ ]|your[a-z]+$|(?:env|op|vault):)"
    r"|\[redacted|\*{3}|\.{3}|…|[-_]x{3}|x{6}|[-_ ]here$|[-_]your[-_]|placeholder|\$\{|\{\{|\{\w+\}|<[a-z_ -]+>|\(\)$"
    r"|[\[\d]a-z|0-9\]|\\[wd][\]*+]"
)
PATH_OR_URL = (
    r"(?:~|\.{1,2})/|/[a-z_.-]+(?:/[\w.@-]*)*$|[A-Z]:[\\/]|\w+://|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12)$"
)
_STEP = r"[A-Za-z_$][\w$]*+(?:\??\.|::|->)"
CODE = (
    rf"[{{<\[(]|!\w+$|\d\*|[&*!]?(?:(?:{_STEP})*+[A-Za-z_$][\w$]*+!?(?:[(\[](?:$|[\w$&*.:{{)\[\]-])|<[A-Za-z])"
    rf"|(?:{_STEP})++(?:[A-Za-z_$]+\d?|[a-z]+\d*(?:_[a-z]+\d*)+|[A-Za-z]++\w*Key)[!?]?$)"
)
# After NAME= in an environment file, punctuation belongs to the value unless it is plainly code.
CODE_IN_SETTING = r"[{<\[(]|(?:os|process|self|settings|config|env|secrets|vars?)\.|[A-Za-z_.]+[(\[](?:$|[\w.]*[)\]]?$)"
# Names and terms that hold a digit without being secret.
TECHNICAL = (
    r"(?i)(?:[a-z]{2,12}[-_/]){0,4}"
    r"(?:(?:sha|md|base|utf|aes|rsa|hs|rs|es|ed|x|argon|pbkdf|oauth|u?int|u|i|float|v|uuidv?|bytes|s|ec|pkcs"
    r"|ipv)-?\d{1,5}"
    r"(?:id|\.\d+)*|\d{1,5}\+?-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|min|ms|[smhdkx])|2fa|1password)"
    r"(?:[-_/][a-z]{2,12}){0,4}$"
    r"|(?-i:(?:[A-Z][a-z]*){1,4}(?:32|64|128|256|384|5[01]\d|25519|2048|4096)(?:[A-Z][a-z]{2,}){1,4}$)"
)
VERSION = (
    r"(?:[~^<>=]{1,2} ?v?\d+(?:\.[\dx*]+){0,2}|v?\d{1,4}\.\d{1,3}\.[\dx*]{1,3})"
    r"(?:[-+][a-z][\w.]*+|[ ,|]++[~^<>=\d][\d.=x]*+)*+"
)
GENERATED = r"(?=.*[A-Za-z0-9]{12})[\w+/=-]+"
PASSPHRASE = r"[a-z0-9]\S*(?: \S+){1,11}"
NAME_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
ENVIRONMENT_NAME = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"
# Words joined as in an identifier, a slug or a file name.
WORDS = r"(?:[A-Z]?[a-z]++|[A-Z]++|[-_./:]++(?:v?\d{1,2}(?![^-_./:]))?)++[?!]?$"
VARIABLE_OR_TYPE = r"[a-z]+(?:_[a-z]+)+_?\d{1,2}$|[a-z]+(?:[A-Z][a-z]+)+\d$|[A-Z]\w*(?:Key|Token|Secret|Types?)$"
SLUG = r"[a-z][a-z0-9]{0,20}(?:[-.](?:[a-z]{1,20}\d{0,2}|\d{1,2})){0,8}"
HEXADECIMAL = r"(?i)(?:0x)?[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# As caches, artefacts and images are named.
NAMED_HASH = r"(?:(?:[A-Za-z][a-z]+|macOS|[vxX]?\d[\d._]*|[a-z]+\d[\d.]*)-){2,8}[0-9a-f]{16,}"
UNBROKEN = r"[A-Za-z0-9+/]{10,}|(?:[A-Z0-9]{4,6}-){3,}[A-Z0-9]{4,6}"
READABLE = (
    r"(?i)(?=.{3})(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyptc]|[^aeioudbn]j"
    r"|[^aeioun]x))[a-z]+|(?:http|ssh|sql|html|jwt)s?"
)
PHRASE = r"[A-Za-z][a-z]{2,}(?:-[A-Za-z][a-z]{2,}){3,}"
WORDS_AND_NUMBER = (
    r"(?:[A-Za-z][a-z]{2,}[-.]){1,5}\d{1,4}(?<!-0\d)|(?:[A-Za-z][a-z]{2,}_){1,3}\d{2,4}"
    r"|(?:[A-Za-z][a-z]{2,}[._]){1,3}[A-Za-z][a-z]{2,}(?!128|256|384|512)(?:\d{3,4}|\d{1,4}[!$#])"
)
CAPITAL_AND_NUMBER = r"(?=.*[A-Z])(?=.*[a-z])(?=.*(?:\d\d|[a-z]\d[a-z]))"
# These may hold a random part and still be no secret: a path, a file, an address, a date, a version, a hash, an id.
NO_SECRET = (
    r"(?:.*/)?[a-z_.-]{3,}/|.+/[a-z_.-]{4,}$|//|.*\.(?:[a-z]{1,5}|internal|example)$|\d{4}-\d\d|v?\d+\.\d"
    r"|(?:0x)?[0-9a-f]{7,15}$"
    r"|\$(?:\d\w?|argon2\w*|apr1)\$|(?:sha\d+|toolu|msg|req|call|cus|price|prod|acct|pk|user|org|session|i|vpc|sg"
    r"|subnet|ami)[-_]"
    r"|[a-z][a-z-]*-(?:[0-9a-f]{7,10}|(?:[0-9a-z]{8,10}-)?(?=[a-z]*\d+[a-z])[b-df-hj-np-tv-z2-9]{5})$|AAAA[BC]3Nza"
    r"|.*[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-|.*x86_64"
)
NAME_OR_CODE = (
    r"[A-Z]{1,10}-?\d+(?:-[A-Z]*\d+)?$|[#@&*!+$]+[A-Za-z_][A-Za-z_.-]*\d?$|[~#]\d+-|HEAD[~^@]|[A-Za-z]+#(?:\d\d?"
    r"|[a-z-]+)$|u00\w\w|\d+\*[a-z]+\.|[A-Za-z]+V\d\d?\+?$|&\w+=|"
    r"[0-9a-f]+[~^]\d*$|[a-z-]+@\d\d?$|[a-z|_.-]*%\d*[sdv](?![A-Za-z0-9])|"
    r"[#L+]?\d[\d.,:+-]*[A-Za-z%]{0,7}$|\d+-[a-z-]+$"
    r"|[\w$]+(?:\??\.[A-Za-z_$][\w$]*)+[!?]?$|[a-z]+\d*(?:_[a-z]+\d*)+$|[A-Za-z][a-z]+(?:[A-Z][a-z]*)+\d$|.*[/\\]"
    r"|(?i:.*(?:sha|base|utf|aes|rsa|int|float|oauth|pbkdf|pkcs|argon|(?<![a-z])(?:ed|hs|rs))-?(?:2|8|16|32|64"
    r"|128|256|384|5\d\d|25519)"
    r"(?![\d!@#$%]))|[A-Za-z]+[!?*+]+$|[\w-]+@[\w.-]*\d\.\d|[\w-]+@v\d|Test[A-Z_]"
)

# The text between a name and a value near it.
_IN_WORD = r"[\w!@#$%^&*?~+./-]"
# Most words are short and have neither a digit nor a symbol. They are not even matched.
_PROMISING = r"(?=[A-Za-z_./-]{15}|[A-Za-z_./-]*+[\d!@#$%^&*?~+])"
VALUE_WORD = (
    rf"(?<!{_IN_WORD})(?:(?<=[\"'`])(?<![\w)\]][\"'`])(?![\w.@-]{{1,64}}[:=][^=\"'`]|[\w.]{{1,64}}[(\[<]|[$#]?\{{"
    r"|[,:;)\]}>])(?P<quoted>[!#-&(-_a-~]{4,200}+)(?=[\"'`])"
    rf"|{_PROMISING}{_IN_WORD}{{4,}}+(?:==?(?![\w\"'=]))?)"
)
NEXT_WORD = r"\W{1,5}+(?P<word>[A-Za-z][A-Za-z_./-]{3,}+)(?![\d!@#$%^&*?~+])"
UNUSUAL = r"[\d!@#$%^&?+]|[A-Za-z](?:[A-Za-z]{15}|[*~][A-Za-z])|-\w++-\w++-"
USER_AND_SLASH = r"[a-z]{2,20}/(?=[^/]*[!@#$%&*A-Z])(?=[^/]*\d)[^/.]{6,}$"
CALLED = r"[(\[]|=[^=]|::|: |\\[\w.]"
REST_OF_PASSWORD = r"(?=[^\s]{0,20}\d[A-Za-z])(?:[(\[\]{}<);][\w!@#$%^&*?~+-]{1,8}+){2,6}+(?=\s|\Z)"
# Matched against the reversed text before a value.
LABEL = r"[\"'`* \t]*+(?P<sign>[:=>][ \t\"'*]*+)?(?P<word>[^\s\"'`<>()\[\]{},;:=|/.]++)"
GAP_WORD = r"(?<![\w-])[\w-]{2,}+"
_COPULA = r"(?:is|was|are|be|to|now|ist|lautet|est|es|era|è|é|är|er|jest|je|là|adalah|это)"
LINK = rf"(?:[:=|：→—はが는은是为]|[-=]>|<-|\s{_COPULA}\s|\s[-/]\s|\t|  )[\s\"'`*-]*$"
NAMED_AFTER = r"[\"'`]? ?(?:(?:as|is|was|for|into|als|ist|como|comme|come|es|est|как) |[|#>]|//|を|作为)"
SENTENCE_END = r"[a-z)`][.!?] +[A-Z]|。"
NEXT_FIELD = r"[,;{(] ?[\"']?[\w-]+[\"']?: ?[\"']?$"
AFTER_A_USER = r"(?:[(\[][^(),]{1,40}, ?[\"']|(?:^|\w)[\"'`]?(?: / |[:/%]| (?:and|with|und|mit|et|y) )[\"'`]?)$"
LINE_REST = r"[\"'`*,;)\]. \t\r]{0,20}+(?:\n|\Z|</|#|/>)"
# A line that asks for something, and the start of a turn in a conversation.
REQUEST = r"(?i)[?？](?:\s|$)|\b(?:need|please|send|give|paste|provide|share|enter|tell)\b"
SPEAKER = r"[>* ]*+(?:\[[^\]\n]{1,30}\] ?)?(?:<\w{1,20}>|\w{1,20}\**:)\** "
ANSWER_END = r"[`\"']?(?:[.,!]?[ \r]*+(?:\n|\Z)|[.,] | [(—-])"
IN_PROSE = r"[^={}()\[\]|/\\<`]{0,80}`?"
NEW_ITEM = r"\s*+(?:[-*+#|]|\d+\. )"
OPENS = r"[\"'`*\] ]*+(?:</\w+>|[:=]?[ *]*+(?:[{\[(\\]|[|>][-+]?)?)\s*+"
NOTHING_SAID = r"(?:[\s\"'>*-]|```\w*+|`|\d{1,6}[\t→]|<\w+>)*+"
RECORD_END = r"\n[ \t]*+(?:[\n}\]]|- |#)|/>|\},"
NAME_FIELD = r"(?i)\n[^\n]{0,40}?(?:name|key)[\"']? ?[:=]"
SOURCE_SUFFIX = (
    r"(?:(?<=pw)|(?<=auth)|(?<=credential))\.[A-Za-z]|\.(?:py|go|rs|[jt]sx?|java|rb|php|cs|md|html|css|c"
    r"|h|cpp|test|spec)\b"
)
# How the cells of a table are divided, and a sign of each way.
DIVIDERS = (("|", r"\|"), ("│", "│"), ("\t", r"\t"), ("  ", r" {2,}+"), (",", ","), (";", ";"))
HEADING_END = r"[^\s:=(){}.,;\[\]|│]{0,40}+(?: [^\s:={}.,;|│]{1,20}+){0,3}+ ?[\s|│,;]"
HEADING = r"[^\s:=(){}.,;\[\]]{1,40}(?: [^\s:={}.,;]{1,20}){0,3}"

# Personal data.
EMAIL_DOMAIN = r"@(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,6}(?P<top>[a-z]{2,24}+)(?![\w(-]|:[\w~/]|/\w|\.git\b)"

# The user@host of a URL or a remote shell is no address.
BEFORE_LOGIN = r"(?://(?:[^\s/@]*:)?|\b(?:ssh|scp|sftp|ssh-copy-id)(?: +-\w+(?: +[^\s-]\S*)?)* +)$"

# In text whose digits have all been turned to zeros: eight or more, with the separators of a phone or card number.
NUMBER_RUN = r"00(?:[ .()-]{0,2}+0){6,}+"
_NUMBER_START = r"(?:(?<![\w.+/#=$-])|(?<=\\n)|(?<=[A-Za-z]=))"
_NUMBER_END = r"(?![\w/%]|[.:-]\d|-[A-Za-z])"
CARD = (
    rf"{_NUMBER_START}"
    r"(?:[2-6]\d{12,18}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?:\1\d{3})??|3\d{3}([ -])\d{6}\2\d{4,5})"
    rf"{_NUMBER_END}"
)
# Issuers' prefixes, each with its lengths: Visa, Mastercard, American Express, Discover, UnionPay, JCB, Diners.
CARD_ISSUER = (
    r"4\d{15}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|(?:6011|65\d\d|64[4-9]\d)\d{12}|62\d{14}(?:\d{3})?|35\d{14}"
    r"|3[068]\d{12}"
)
PHONE = (
    _NUMBER_START + r"(?:"
    r"(?P<international>\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,12}(?:[ .-]\d{2,8}){0,5})"
    r"|(?P<formatted>(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}"
    r"|1[3-9]\d([ -])\d{4}\3\d{4}|0[1-9]\d{1,2}-[2-8]\d{6,7})"
    r"|(?P<mobile>1[3-9]\d{9})"
    r"|\(?\d{2,13}\)?(?:[ -]\d{2,8}){0,4}"
    r")" + _NUMBER_END
)
IBAN = (
    r"(?<![\w+/-])[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}+|(?:[ -][A-Za-z0-9]{4}){2,7}(?:[ -][A-Za-z0-9]{1,3})?)(?![\w+/])"
)
SOCIAL_SECURITY = (
    rf"{_NUMBER_START}(?:(?P<usual>(?!000|666)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}})|\d(?:[ .-]?\d){{8,14}}){_NUMBER_END}"
)
SOCIAL_SECURITY_CUE = r"(?:(?<![a-z])ssn|social[ _]?sec|sozialversicherung|curit.? sociale|seguridad social)\D{0,28}$"
SIGNED_NUMBER = r"\+\d+\.\d+|\+\d{4}-\d\d-\d\d.*"
PHONE_CUE = (
    r"(?:phone|\btel\b|mobile|\bcell\b|\bfax\b|whatsapp|(?:call|text|reach) (?:me|him|her|us|them)|电话|手机|联系|致电)"
    r"\D{0,16}$"
)
IDENTIFIER_CUE = (
    r"(?:(?:\b|_)(?:id|ids|run|job|build|seed|hash|nonce|size|timestamp|ts|order)|编号|单号|订单|任务|时间戳)"
    r"[\W_]{0,6}$"
)


# Every secret name holds one of these.
NAME_CUES = ("pass", "pw", "secret", "token", "key", "credential", "auth")
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
CHINESE_NAMES = (
    ("密码", "password"),
    ("密碼", "password"),
    ("口令", "password"),
    ("密钥", "secret"),
    ("秘钥", "secret"),
    ("令牌", "token"),
)

# The last word of a name, or its ending when the words run together (PGPASSWORD), and the kind that it gives.
NAME_ENDINGS = (
    ("password", "password"),
    ("passwd", "password"),
    ("passphrase", "password"),
    ("passcode", "password"),
    ("secret", "secret"),
    ("token", "token"),
    ("apikey", "API key"),
    ("secretkey", "secret"),
    ("accesskey", "API key"),
    ("privatekey", "secret"),
    ("credential", "secret"),
    ("credentials", "secret"),
)

TYPE_ENDINGS = ("Password", "Secret", "Str", "String", "Type", "Field", "Hash", "Input", "Bytes")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Lexers have tokens too, and `fetch` has credentials.
AMBIGUOUS_NAMES = _words("token Token credential credentials Credentials")
TEST_RESULTS = _words("PASS Pass")
# These also mean a test's result or the working directory, so they need a qualifier or a value that looks secret.
SHORT_PASSWORD_NAMES = _words("pass pwd pw")
PASSWORD_QUALIFIERS = _words(
    "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin root user login auth proxy default wifi"
)
KEY_QUALIFIERS = _words(
    "api secret private access encryption signing master license licence auth app account client service subscription "
    "admin deploy role hmac jwt aes ssh shared preshared unseal"
)
PLAIN_KEY_QUALIFIERS = _words(
    "public pub publishable cache primary foreign partition sort idempotency object storage gpg"
)
# A tokenizer's or a pager's token is no secret.
PLAIN_TOKEN_QUALIFIERS = _words(
    "page next continuation pagination sync cancel cancellation eos bos pad unk sep cls mask stop start end special "
    "max min per first last design color idempotency key"
)
# What may follow the word that makes a name a secret's: SECRET_KEY_BASE, API_KEY_PROD.
NAME_SUFFIXES = _words("base value prod production dev staging test live local old new hex b str string plain raw data")

# Under a name with one of these, or with one of these endings, a slug says which secret is meant.
REFERENCE_QUALIFIERS = _words("existing tls pull external ref cert certificate credentials password")
REFERENCE_ENDINGS = ("-credentials", "-creds", "-secret", "-secrets", "-password", "-tls", "-cert", "-auth", "-key")

# The names that make a value near them suspect. Each holds one of the cues.
SHORT_CUES = (
    "pin",
    "pat",
    "otp",
    "psk",
    "salt",
    "cred",
    "login",
    "auth",
    "mfa",
    "dsn",
    "jwt",
    "sign",
    "aes",
    "mask",
    "root",
)
NEARBY_CUES = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "bearer",
    "cookie",
    "user",
    "admin",
    "hmac",
    "crypt",
    "cipher",
    "licen",
    "unlock",
    "connect",
    "community",
    "pepper",
    *SHORT_CUES,
)
TEST_WORDS = ("passed", "passing", "passes", "path", "patch", "patte", "author ", "keyword")
PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "pwd", "pw", "psk", "credential", "cred"),
    *("storepass", "keypass", "requirepass", "dbpass", "sshpass", "passin", "passout"),
)
SECRET_ENDINGS = ("secret", "token", "apikey", "accesskey", "secretkey", "authkey", "bearer", "authorization", "totp")
# What takes a password or a key without naming it: an account, a login, a signature, a cipher.
WEAK_PASSWORD_NAMES = _words(
    "pass login signin auth authenticate unlock user username useradd admin root connect connection dsn "
    "bcrypt community"
)
WEAK_NAMES = WEAK_PASSWORD_NAMES | _words(
    "key keys cookie salt pepper otp mfa jwt hmac sign signing encrypt decrypt cipher cipheriv aes mask license licence"
)
# A word of a call that takes an account, and the last word of one that takes a key.
LOGIN_CALLS = _words("login logon signin auth authenticate connect connection bind credential credentials")
CLIENT_CALLS = _words("client api sdk ftp smtp imap pdo begin configure initialize")
# Names of several words, and those of other languages.
FOREIGN_PASSWORDS = (
    *_words("passwort kennwort zugangsdaten contraseña contrasena credenciales senha credenciais wachtwoord hasło"),
    *_words("haslo lösenord adgangskode passord salasana heslo jelszó parola şifre identifiants пароль κωδικός"),
    *_words("パスワード 暗証番号 비밀번호 암호 密码 密碼 口令 पासवर्ड סיסמה รหัสผ่าน"),
    *("mot de passe", "mdp", "kata sandi", "mật khẩu", "كلمة المرور", "كلمة السر", "clave"),
)
# Each row has a kind, and whether its names always mean a secret.
SPELLED_NAMES = (
    ("password", True, (*FOREIGN_PASSWORDS, "identified by", "securestring", "secure-string")),
    # The stems of names that are inflected.
    ("password", True, ("парол", "hasł", "jelszav", "salasan", "رمز عبور")),
    ("secret", True, tuple(f"{use} code" for use in ("access", "activation", "backup", "recovery"))),
    ("password", False, ("log in", "logging in", "sign in", "sudo -s", "anmeld", "einlogg")),
    (
        "secret",
        True,
        (*_words("токен секрет トークン シークレット 토큰 密钥 秘钥 令牌 segredo jeton"), 'sensitive": true'),
    ),
    ("API key", True, ("api-schlüssel", "clé api", "clé d'api", "apiキー", "api 키", "api-ключ", "chave da api")),
    ("key", False, _words("schlüssel clé chave chiave sleutel klucz nyckel anahtar ключ キー")),
)
# The last word of a name for something that belongs to a secret and is none.
ABOUT_A_SECRET = _words(
    "id ids name names hash hashed digest file path dir url uri arn ref type length count limit policy version usage "
    "expiry expires at ttl endpoint service error fingerprint reset budget"
)
# The word before a value that says it is something else, and those that say it is the value of a name nearby.
OTHER_LABELS = _words(
    "id ids uid uuid guid sha md h hash hashed digest checksum integrity commit revision rev branch tag version etag "
    "fingerprint request trace session run job build pod container image user username host hostname server name "
    "namespace bucket region model file path arn kid nonce ref public benutzer usuario utilisateur"
)
VALUE_LABELS = _words("value val default data string text body content plaintext payload literal current new")
PLACE_WORDS = _words("for of on in at from since into via against für von de du pour para van")

NOT_VALUES = _words(
    "none null nil undefined true false yes no on off empty unset missing required optional default auto "
    "str string text bytes int integer number bool boolean any object unknown varchar char secretstr "
    "password passwd pass pwd pw passphrase secret token key apikey value var env redacted hidden masked "
    "example todo tbd xxx n/a na read write include omit same-origin inherit bearer basic await new self this "
    "invalid expired valid wrong incorrect set ok failed error enabled disabled changed hashed encrypted same "
    "the a an is in for to and or not with from if flag flags option options argument parameter requires "
    "bcrypt scrypt md5"
)
# A quoted phrase that holds one of these is a label or a message, not a passphrase.
MESSAGE_WORDS = _words(
    "password passwords passphrase secret token key required invalid enter must please your the not be to of in for"
)

NON_PERSONAL_MAILBOXES = _words("git hg noreply no-reply")
# What follows the last dot of "logo@2x.png", "getty@tty1.service" or a matrix product such as "a@b.shape".
NOT_TOP_LEVEL_DOMAINS = _words(
    "png jpg jpeg gif svg webp js ts tsx jsx mjs css json md py txt yml yaml toml html patch tgz lock log "
    "service socket timer target shape weight"
)
