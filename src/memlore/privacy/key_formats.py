"""The formats of providers' keys: kind, literal prefixes (space apart), and a pattern for the rest.

A key is at least `SHORTEST_KEY` characters of letters, digits, "_", "-" and ".". A repeat that more pattern follows
must have an upper bound, or hostile text would make the search quadratic.
"""

SHORTEST_KEY = 16

_ALNUM = "[A-Za-z0-9]"
_URL64 = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_HEX = "[0-9a-f]"
_END = f"(?!{_ALNUM})"
# After a prefix that also begins ordinary names, ask for a digit and a capital.
_MIXED = r"(?=\w{0,40}\d)(?=\w{0,40}[A-Z])"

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
