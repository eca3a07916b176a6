"""Every key here is made up, and put together from pieces so that no scanner reports it."""

import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutation import odd_text

from memlore.redaction.redact import redact

MARK = "[REDACTED]"


def noise(length, alphabet="q7Zk2Xw9Lm4Rt8Vb3N"):
    return (alphabet * length)[:length]


HEX = "3fa9c07be1d2"
AWS_KEY = "AK" + "IA" + noise(16).upper()
KEYS = [
    ("Anthropic API key", "sk-" + "ant-api03-" + noise(90)),
    ("OpenAI API key", "sk-" + "proj-" + noise(30) + "_-" + noise(30)),
    ("OpenAI API key", "sk-" + noise(48)),
    ("AWS access key", AWS_KEY),
    ("GitHub token", "gh" + "p_" + noise(36)),
    ("GitHub token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("Google API key", "AI" + "za" + noise(35)),
    ("Slack token", "xo" + "xb-1234567890-1234567890123-" + noise(24)),
    ("Stripe key", "sk" + "_live_" + noise(24)),
    ("npm token", "np" + "m_" + noise(36)),
    ("PyPI token", "py" + "pi-Ag" + noise(70)),
    ("Hugging Face token", "h" + "f_" + noise(34)),
    ("SendGrid key", "S" + "G." + noise(22) + "." + noise(43)),
    ("Twilio key", "S" + "K" + noise(32, HEX)),
    ("Alibaba Cloud access key", "LT" + "AI" + noise(20)),
    ("JWT", "ey" + "J" + noise(33) + ".ey" + "J" + noise(40) + "." + noise(43)),
]
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
END = BEGIN.replace("BEGIN", "END")


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
@pytest.mark.parametrize("text", ["use {}.", "这是{}请保密", "line\\n{}\\n", 'API_KEY="{}"', "İİ {}"])
def test_a_providers_key_is_removed_once_and_named(kind, key, text):
    assert redact(text.format(key)) == (text.format(MARK), (kind,))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:§@db.internal:5432/shop?ssl=1", "s3cret"),
        ("redis://:§@localhost", "p@ss#word"),
        ("https://§@git.example.com/a/b.git", noise(40, HEX)),
        ("https://hooks.slack.com/services/§", "T0000000/B0000000/" + noise(24)),
        ("https://discord.com/api/webhooks/§", "123456789012345678/" + noise(68)),
        ("https://x.example/a?access_token=§&page=2", "abcdefgh"),
        ('curl -H "Authorization: Bearer §" localhost', noise(30)),
        ("Authorization: Basic §", "dXNlcjpwYXNz"),
        ('{"Authorization": "token §"}', noise(40, HEX)),
        ("send Bearer § along", "abc123def456"),
        ("Cookie: §\nHost: a", "theme=dark; sid=" + noise(20)),
        ("X-Api-Key: §", noise(32, HEX)),
        ("curl -s -u admin:§ localhost", "swordfish"),
        ("mysql -u root -p§ shop", "swordfish"),
        ("export DB_PASSWORD=§", "swordfish"),
        ("DB_PASSWORD=§", "Tr0ub4dor&3"),
        ("DB_PASSWORD=§", "$uper5ecret!"),
        ("DB_PASSWORD=§", "correct.horse"),
        ("DB_PASSWORD=§", "k9(Lm2[x"),
        ("PGPASSWORD=§ psql", "swordfish"),
        ("SMTP_PASS='§'", "correct horse battery staple"),
        ("SECRET_KEY_BASE=§", noise(64, HEX)),
        ("MAPS_KEY=§", noise(32, HEX)),
        ("GITHUB_TOKEN=§", "abcdef123456"),
        ("TOKEN=§", "abcdefghijkl"),
        ("aws_secret_access_key = §", noise(13) + "/" + noise(26)),
        ("//registry.example/:_authToken=§", "0f8fad5b-d9cb-469f-a165-70867728950e"),
        ("login --password § --verbose", "swordfish"),
        ("login --api-key=§", "abcdefgh"),
        ("login --token §", "abc123def"),
        ('{"client_secret": "§", "a": 1}', "open-sesame"),
        ('{\\"password\\": \\"§\\"}', "swordfish"),
        ('password = "§"', 'sword\\"fish'),
        ('password = "§"', "(k9Lm2]x"),
        ('password = "§"', "Password123"),
        ("db:\n  password: §\n  port: 5432", "swordfish"),
        ("  password: §  # rotate", "Swordfish"),
        ("password: §", "super_secret_123"),
        ("api_key: §", "abcdefghijklmnopqrstuvwx"),
        ("- name: DB_PASSWORD\n  value: §", "hunter2"),
        ('const apiKey: string = "§";', "abc123def"),
        ('os.environ["API_KEY"] = "§"', "abc123def"),
        ("Server=db;Password=§;Encrypt=true", "swordfish"),
        ("<password>§</password>", "hunter2"),
        ("**Password:** §", "hunter2"),
        ("the db password is §", "hunter2!"),
        ("the password for the staging box is §, ok?", "Tr0ub4dor"),
        ('my password is "§"', "swordfish"),
        ("the admin password was changed to §.", "Winter2024"),
        ("log in with password § please", "hunter22"),
        ("my API key is §", noise(24)),
        ("数据库密码是§，别外传", "hunter2!"),
        ("密码：§", "123456"),
        ("密码是§", "swordfish"),
        ("密钥为 § 请保存", noise(20)),
        ("token是§", noise(20)),
    ],
)
def test_only_the_secret_goes_and_its_surroundings_stay(text, secret):
    result = redact(text.replace("§", secret))
    assert result.text == text.replace("§", MARK)
    assert len(result.kinds) == 1


@pytest.mark.parametrize(
    "block",
    [
        f"{BEGIN}\n{noise(64)}\n{noise(20)}==\n{END}",
        f"{BEGIN}\\n{noise(64)}\\n{noise(8)}\\n{END}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{noise(64)}\n{END}",
        f"{BEGIN}\n{noise(64)}\n{noise(64)}\n{noise(7)}",
        f"{BEGIN}\\n{noise(64)}\\n{noise(30)}",
        f"{BEGIN}\n     2\t{noise(64)}\n     3\t{noise(64)}",
        f"{BEGIN}\n{noise(12)}",
    ],
    ids=["whole", "escaped", "encrypted", "unterminated", "escaped and unterminated", "numbered", "cut short"],
)
def test_a_private_key_block_is_removed(block):
    assert redact(f"key:\n{block}\n\nThat was it.") == (f"key:\n{MARK}\n\nThat was it.", ("private key",))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c <PRIVATE>d\ne</Private> f", "a § c § f"),
        ("a <private>b <private>c</private> d</private> e", "a § e"),
        ("a <private>b\nc", "a §"),
        ("a </private> b <private>c</private>", "a </private> b §"),
    ],
)
def test_a_private_span_is_removed(text, kept):
    assert redact(text) == (kept.replace("§", MARK), ("private span",) * kept.count("§"))


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("e-mail address", "Ana <§>", "ana.b+x@mail.example.org"),
        ("e-mail address", "邮箱是§。", "ana@example.cn"),
        ("e-mail address", "§: please review", "ana@example.com"),
        ("phone number", "on §.", "+1 (415) 555-0132"),
        ("phone number", "on §", "+44 20 7946 0958"),
        ("phone number", "on §", "+33 1 99 00 12 34"),
        ("phone number", "on §", "(415) 555-0132"),
        ("phone number", "on §", "415-555-0132"),
        ("phone number", "phone: §", "4155550132"),
        ("phone number", "打§找他", "13800138000"),
        ("card number", "paid with § 12/27", "4111 1111 " + "1111 1111"),
        ("card number", "卡号§", "55555555" + "55554444"),
        ("card number", "amex §", "3782-822463" + "-10005"),
    ],
)
def test_personal_data_goes_only_when_asked(kind, text, value):
    original = text.replace("§", value)
    assert redact(original, personal=True) == (text.replace("§", MARK), (kind,))
    assert redact(original) == (original, ())


@pytest.mark.parametrize(
    "text",
    [
        "commit " + noise(40, HEX),
        "sha256:" + noise(64, HEX),
        'key: "0f8fad5b-d9cb-469f-a165-70867728950e"',
        "cache_key = " + noise(32, HEX),
        "token = get_token()",
        "token := encoded[:idx]",
        "def login(password: str, token: str | None = None):",
        "  password: string",
        "max_tokens=4096",
        'api_key=os.environ["X"]',
        "connect(user=user, password=db_password)",
        "self.password = password",
        "apiKey: process.env.API_KEY,",
        "secret = settings.oauth2_secret",
        'if password == "abc123":',
        'eos_token = "endoftext2"',
        'ACCESS_TOKEN = "access_token"',
        'password: "Password is required"',
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} SECRET=$(cat f) API_KEY=<your key>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "OPENAI_API_KEY=sk-your-api-key-here",
        "LINEAR_API_KEY=lin_api_…",
        "API_KEY=\nDEBUG=1",
        "PRIVATE_KEY=~/.ssh/id_ed25519 PWD=/home/ana2/src",
        "postgres://app:${PASSWORD}@db/shop and postgres://user:password@host",
        "http://localhost:3000/@ana",
        "Authorization: Bearer $TOKEN, or Bearer authentication",
        "the token is expired",
        "the password is stored in Vault",
        "the password is base64-encoded and the secret is 32-byte",
        "the --password flag is deprecated",
        "Pass `keepHistory=true` to it",
        "--- PASS: TestLogin2 (0.01s)",
        "密码是必填项，密码用bcrypt加密，密码为8位，密码是bcrypt加密的",
        "see task-runner-with-a-long-name1234567890 and sk-learn-pipeline-notes",
        f"A key file starts with {BEGIN} and ends with {END}.",
        "List<PrivateKey> keys",
        "git@github.com:ana/shop.git",
        "ssh deploy@build.example.com",
        "react@18.2.0 @types/node@latest logo@2x.png actions/checkout@v4",
        "2026-03-02 10:00:00 +0800, 1772445600123, 192.168.100.200, 10.0.19045.3803",
        "run 13800138000 took +0.123456789 s",
        "4111 1111 1111 1112 and 1772445600123456",
        "sizes 256 512 1024",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text, personal=True) == (text, ())


def test_kinds_come_in_the_order_of_the_text():
    assert redact(f"password=hunter2 then {AWS_KEY}").kinds == ("password", "AWS access key")


def test_redacted_json_is_still_json():
    text = json.dumps({"command": 'export TOKEN=abc123def\nlogin --password "a b c"', "secret": "hunter2"})
    assert json.loads(redact(text).text) == {
        "command": f'export TOKEN={MARK}\nlogin --password "{MARK}"',
        "secret": MARK,
    }


@pytest.mark.parametrize("piece", ["ey" + "J-", "pass", "a@", "://a:", "1 ", "token=(", BEGIN, "curl ", "密码"])
def test_a_long_repeat_of_a_cue_is_no_secret_and_hides_none(piece):
    # A quadratic pattern would take minutes here.
    padding = piece * (100_000 // len(piece))
    assert redact(f"{padding}\n. {AWS_KEY}", personal=True).text == f"{padding}\n. {MARK}"


def test_redacting_plain_text_compiles_no_pattern_and_loads_no_dataclasses():
    script = (
        "import re, sys; from memlore.redaction.redact import redact;"
        "re.compile = None;"
        "print(redact('The API listens on port 9090', personal=True).kinds, 'dataclasses' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["()", "False"]


PIECES = [
    *(
        "password",
        "API_KEY",
        "--token",
        "密码是",
        " is ",
        "Bearer ",
        "Cookie: a=",
        "https://",
        "<private>",
        "</private>",
    ),
    *("hunter2", "a@b.com", "415-555-0132", "4111" + "1" * 12, AWS_KEY, BEGIN, END, MARK, noise(20), "\\n"),
    *" =:@\"'\n[]-.,\\中",
]
mixtures = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)


@given(mixtures, st.booleans())
def test_redacting_twice_changes_and_reports_nothing(text, personal):
    once = redact(text, personal=personal).text
    assert redact(once, personal=personal) == (once, ())


@given(mixtures)
def test_kinds_are_reported_exactly_when_the_text_changes(text):
    result = redact(text, personal=True)
    assert bool(result.kinds) == (result.text != text)


@given(mixtures, st.sampled_from(KEYS), mixtures)
def test_no_surroundings_hide_a_key(before, key, after):
    assert key[1] not in redact(f"{before} {key[1]} {after}").text


def test_all_of_a_very_long_value_goes():
    assert redact(f"AUTH_TOKEN={noise(9000)} next").text == f"AUTH_TOKEN={MARK} next"


def test_text_that_keeps_uncovering_secrets_is_dropped_whole():
    assert redact("see " + "+14155550132" * 2, personal=True).text == f"see {MARK}{MARK}"
    assert redact("see " + "+14155550132" * 50, personal=True).text == MARK


def test_a_generated_value_soon_after_talk_of_a_key_is_removed():
    said = "Rotate the key. You pasted `{}` in chat."
    assert redact(said.format("q7ZxK2mVb9TnR4wLc8HdYe")).text == said.format("[REDACTED]")
    for harmless in ("getUserPreferencesByAccountId", "416bc1b2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8"):
        assert redact(said.format(harmless)).kinds == ()


def test_damaged_text_settles_in_one_redaction_and_keeps_its_lines():
    rng = random.Random(1)
    samples = [
        *(f"export API_KEY={key}" for _, key in KEYS),
        f"{BEGIN}\n{noise(64)}\n{END}",
        f'{{"password": "{noise(12)}", "url": "postgres://app:{noise(9)}@db/shop"}}',
        f"curl -u ana:{noise(9)} -H 'Authorization: Bearer {noise(30)}' -H 'Cookie: a={noise(9)}; b=c'",
        "数据库密码是hunter2!，电话 +1 (415) 555-0134，ana@harbour.se 4111 1111 1111 1111",
    ]
    for text in rng.choices(samples, k=400):
        damaged = odd_text(odd_text(text, rng), rng)
        safe = redact(damaged, personal=True, keep_lines=True).text
        assert safe.count("\n") == damaged.count("\n")
        assert redact(safe, personal=True) == (safe, ())
