"""Secrets that their place gives away: in a call, a command or an answer. Every value here is made up."""

import pytest

from memlore.redaction.redact import redact

KEYS = ["q7Zk2Xw9Lm4Rt8Vb3NcYp0Ad", "244522c20522a2eea617a0703ba94b2f", "0f8fad5b-d9cb-469f-a165-70867728950e"]
PASSWORDS = ["Saffron_676", "pisE*Te~LRVkJUEf", "Winter2024!", "q7Zk2Xw9Lm4R"]


def missed(shape, values):
    return [value for value in values if redact(shape.replace("§", value)).text != shape.replace("§", "[REDACTED]")]


@pytest.mark.parametrize(
    "shape",
    [
        'DriverManager.getConnection(\n    url,\n    "scott",\n    "§");',
        'server.login("reports@example.com", "§")',
        '$db = new PDO("mysql:host=db;dbname=shop", "shop", "§");',
        "new Sequelize('shop', 'ana', '§', { host })",
        'ldap.simple_bind_s("cn=svc,dc=corp", "§")',
        "Assistant: What's the database password?\nUser: §",
        "Could you send me the password for staging?\n\nSure, it's § (don't share it)",
        "unzip -P § backup.zip",
        "xfreerdp /u:ana /p:§ /v:box",
        "[smtp.example.com]:587 ana@example.com:§",
        "моим паролем будет §",
    ],
)
def test_a_password_goes(shape):
    assert missed(shape, PASSWORDS) == []


@pytest.mark.parametrize(
    "shape",
    [
        'client = Client(account_sid, "§")',
        "Agent: I need the access token to continue.\nUser: sure, it's §",
        "dotnet nuget push pkg.nupkg -k § -s https://nuget.example.com",
        "gitlab-runner register -r §",
        "codecov -t §",
        "cargo login §",
        "curl -u §: https://api.example.com/v1/charges",
        "https://api.example.com/weather?q=Oslo&appid=§",
    ],
)
def test_a_key_goes(shape):
    assert missed(shape, KEYS) == []


def test_what_can_only_be_a_password_needs_no_name():
    assert missed("I can get in with ana and §", ["Winter2024!", "Bramble!86", "kX9$mQ2!vL7p"]) == []


@pytest.mark.parametrize(
    "text",
    [
        '"jsonwebtoken": "^9.0.2"',
        "mysql -u root -p inventory_2024",
        "pub signing_key: Ed25519KeyPair, secret: Aes256GcmCipher",
        f"Cache restored from key: Linux-node-{KEYS[1]}",
        f"docker build -t {KEYS[1]} . && git push -f {KEYS[1]}",
        f'UUID("{KEYS[2]}"), find_by_id("{KEYS[0]}")',
        'connect("db01prod", 5432)',
        "if sentBytes*10 >= int64(ageHours*3600) { see Issue#123 }",
        f"Was the token rotated?\nYes, in {KEYS[1]}",
        f"Was the token rotated?\ncommit: {KEYS[1]}",
    ],
)
def test_what_only_resembles_them_stays(text):
    assert redact(text) == (text, ())


def test_a_name_beside_encoded_data_is_still_read():
    data = "QUJD" * 200
    assert missed(f"{data}\ndas Passwort ist §\n{data}", PASSWORDS) == []
