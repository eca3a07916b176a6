"""Words that mark a name as a secret's, and words that are never a secret's value."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Every secret name holds one of these.
NAME_CUES = ("pass", "pw", "secret", "token", "key", "credential", "auth")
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
# Lexers have tokens too, and `fetch` has credentials.
AMBIGUOUS_NAMES = _words("token Token credential credentials Credentials")
TEST_RESULTS = _words("PASS Pass")
# These also mean a test's result or the working directory, so they need a qualifier or a telling value.
SHORT_PASSWORD_NAMES = _words("pass pwd pw")
PASSWORD_QUALIFIERS = _words(
    "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin root user login auth proxy default wifi"
)
KEY_QUALIFIERS = _words(
    "api secret private access encryption signing master license licence auth app account client service subscription "
    "admin deploy role hmac jwt aes ssh shared"
)
PLAIN_KEY_QUALIFIERS = _words(
    "public pub publishable cache primary foreign partition sort idempotency object storage gpg"
)
# A tokenizer's or a pager's token opens nothing.
PLAIN_TOKEN_QUALIFIERS = _words(
    "page next continuation pagination sync cancel cancellation eos bos pad unk sep cls mask stop start end special "
    "max min per first last design color idempotency key"
)
# What may follow the telling word: SECRET_KEY_BASE, API_KEY_PROD.
NAME_SUFFIXES = _words("base value prod production dev staging test live local old new hex b str string plain raw data")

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

TYPE_ENDINGS = ("Password", "Secret", "Str", "String", "Type", "Field", "Hash", "Input", "Bytes")

NON_PERSONAL_MAILBOXES = _words("git hg noreply no-reply")
# What follows the last dot of "logo@2x.png", "getty@tty1.service" or a matrix product such as "a@b.shape".
NOT_TOP_LEVEL_DOMAINS = _words(
    "png jpg jpeg gif svg webp js ts tsx jsx mjs css json md py txt yml yaml toml html patch tgz lock log "
    "service socket timer target shape weight"
)
