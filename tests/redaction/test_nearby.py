"""Secrets that only a name nearby gives away. Every value here is made up."""

import json
import random
import string
import time

import pytest

from memlore.redaction.redact import redact

MARK = "[REDACTED]"
GENERATED = [
    "q7Zk2Xw9Lm4Rt8Vb3NcY",
    "x9f2kq7zm4wd8hv3tb6n1rjc",
    "Zk2X/w9Lm4+Rt8Vb3Nq7Yc0PdA==",
    "live_8Hq2ZxW7pLk4Nv9RtB",
]
HEXADECIMAL = ["3fa9c07be1d24c68a05b97e3d1f08c2a", "0f8fad5b-d9cb-469f-a165-70867728950e"]
CHOSEN = ["Winter2024!", "Tr0ub4dor&3", "hunter22", "p@ssW0rd#9", "Blue-Heron-42", "kX9$mQ2!vL7p"]

KEYS = """
here's the api key §
here is the token for the staging cluster: §
§ is the new API key
use § as the access token
The client secret (rotated today) is `§`.
Your new token:¶¶```¶§¶```
gh secret set STRIPE_KEY --body "§"
gh secret set DEPLOY_TOKEN -b §
echo "§" | wrangler secret put API_TOKEN
aws ssm put-parameter --name /prod/api/token --type SecureString --value §
aws secretsmanager create-secret --name prod/pay --secret-string '§'
az keyvault secret set --vault-name kv --name pay --value §
aws configure set aws_secret_access_key §
npm config set //registry.example/:_authToken §
dotnet user-secrets set "Pay:ApiKey" "§"
setx API_TOKEN §
set -gx API_TOKEN §
ENV API_TOKEN §
os.getenv("API_TOKEN", "§")
const key = process.env.API_KEY || '§';
ENV.fetch("API_TOKEN") { "§" }
API_TOKEN=${API_TOKEN:-§}
@Value("${pay.api-key:§}")
headers.set("X-Api-Key", "§")
client.setApiKey("§");
#define API_TOKEN "§"
static const char api_key[] = "§";
var apiKey string = "§"
(def api-token "§")
api_key <- "§"
proxy_set_header X-Api-Key §;
<add key="ApiKey" value="§" />
<string name="maps_api_key">§</string>
<key>APIKey</key>¶<string>§</string>
<meta-data¶  android:name="com.example.API_KEY"¶  android:value="§" />
{¶  "pay_token": {¶    "sensitive": true,¶    "type": "string",¶    "value": "§"¶  }¶}
{"Name": "/prod/api/token", "Type": "SecureString", "Value": "§", "Version": 3}
{¶  "value": "§",¶  "key": "API_TOKEN"¶}
variable "api_token" {¶  type    = string¶  default = "§"¶}
Key          Value¶---          -----¶api_token    §
| Service | API key | Owner |¶|---|---|---|¶| maps | none | ana |¶| pay | § | bo |
name,token,role¶ana,§,admin
api_token: >-¶  §
API_TOKEN = (¶    "§"¶)
der API-Schlüssel lautet §
voici la clé API : §
el token de acceso es §
вот токен §
APIキーは§です
토큰은 § 입니다
"""
PASSWORDS = """
use § as the db password
creds are admin:§
credentials: ana / §
the password, if you need it, is §
I changed the root password on the box yesterday to §
pw §
the wifi password's §
§ is the admin password
das Passwort ist §
Das Datenbankpasswort lautet §.
le mot de passe est §
la contraseña es §
a senha do banco é §
la password è §
het wachtwoord is §
hasło to §
lösenordet är §
şifre §
пароль от базы: §
パスワードは§です
비밀번호는 § 입니다
mật khẩu là §
define('DB_PASSWORD', '§');
os.environ.get("DB_PASSWORD", "§")
page.fill('#password', '§')
cy.get('input[name=password]').type('§')
await page.getByLabel('Password').fill('§');
driver.find_element(By.ID, "password").send_keys("§")
props.put("password", "§");
new NetworkCredential("ana", "§")
requests.get(url, auth=("ana", "§"))
smtp.login("ana", "§")
ALTER ROLE app WITH ENCRYPTED PASSWORD '§';
CREATE USER app IDENTIFIED BY "§";
INSERT INTO users (name, password) VALUES ('ana', '§');
ConvertTo-SecureString "§" -AsPlainText -Force
echo 'ana:§' | chpasswd
echo '§' | docker login -u ana --password-stdin
htpasswd -b users ana §
keytool -list -storepass §
requirepass §
bindpw §
machine api.example login ana password §
sqlcmd -S db -U sa -P '§'
ldapsearch -D cn=admin -w §
mongosh -u ana -p §
<input type="password" name="pw" value="§">
<property name="hibernate.connection.password">§</property>
| db password | § |
| User | Password |¶|---|---|¶| ana | § |
USER    PASSWORD    HOST¶ana     §    db
user\tpassword¶ana\t§
Password:¶§
- ParameterKey: DBPassword¶  ParameterValue: §
app:§@tcp(db:3306)/shop
sqlplus scott/§@orcl
jdbc:oracle:thin:scott/§@//db:1521/orcl
connect to app:§@db.internal:5432/shop
db.internal:5432:shop:app:§
*:*:*:app:§
apiVersion: v1¶data:¶  db: §¶kind: Secret¶metadata:¶  name: shop2024
kind: Secret¶stringData:¶  db: "§"¶type: Opaque
{¶ "data": {¶  "db": "§"¶ },¶ "kind": "Secret"¶}
"""


def shapes(table):
    return [line.replace("¶", "\n") for line in table.strip().split("\n")]


def missed(shape, values):
    return [value for value in values if redact(shape.replace("§", value)).text != shape.replace("§", MARK)]


@pytest.mark.parametrize("shape", shapes(KEYS))
def test_a_generated_value_near_a_secrets_name_goes(shape):
    assert missed(shape, GENERATED + HEXADECIMAL) == []


@pytest.mark.parametrize("shape", shapes(PASSWORDS))
def test_a_password_near_its_name_goes(shape):
    assert missed(shape, CHOSEN + GENERATED[:2]) == []


@pytest.mark.parametrize(
    ("shape", "value"),
    [
        ("os.getenv('DB_PASSWORD', '§')", "swordfish"),
        ("sqlplus scott/§@orcl", "tiger"),
        ("app:§@tcp(db:3306)/shop", "swordfish"),
        ("Passwort: §", "geheim"),
        ("the vault passphrase is §", "correct-horse-battery-staple"),
        ("the PIN for the door is §", "482913"),
        ("log in with admin / §", "Winter2024!"),
        ("Log in as admin / § and look around.", "cricket_993"),
        ("rabbitmqctl add_user worker §", GENERATED[0]),
        ('hmac.new(b"§", body, sha256)', HEXADECIMAL[0]),
        ("$ cat config/master.key\n§", HEXADECIMAL[0]),
        ("my key for the weather API is §, use it", HEXADECIMAL[0]),
        ("secrets:\n  pay: §", GENERATED[0]),
        ("$ gh auth token\n§", GENERATED[0]),
        ("das Passwort ist §", "k9Lm(2xQ]7;z"),
    ],
)
def test_how_plain_a_value_may_be_depends_on_what_ties_it_to_the_name(shape, value):
    assert missed(shape, [value]) == []


def test_escaped_text_is_read_as_the_lines_that_it_stands_for():
    record = '"db_password": {\n  "type": "string",\n  "value": "§"\n}'
    assert missed(json.dumps(record), CHOSEN) == []


def test_nearly_every_random_key_is_known_as_one():
    rng = random.Random(1)
    alphabets = (string.ascii_letters + string.digits, string.ascii_lowercase + string.digits)
    keys = ["".join(rng.choices(rng.choice(alphabets), k=rng.randint(16, 48))) for _ in range(1000)]
    assert len(missed("here's the api key §", keys)) <= 15


@pytest.mark.parametrize(
    "text",
    shapes("""
It returns PKey<Private> by value. The root cause is the lifetime.
fn load() -> Result<PKey<Private>, Error> { Rsa::<Private>::generate(2048) }
existingSecret: postgres-credentials
secretName: shop-tls¶secretKey: postgres-password
tlsSecret: "ingress-cert"
Fixed the token refresh in 416bc1b2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8
416bc1b2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8 Rotate the API key
a3f9c07 Fix the password reset
token request 0f8fad5b-d9cb-469f-a165-70867728950e failed
the password is hashed with argon2id, PBKDF2-HMAC-SHA256 or AES-256-GCM
the password for db01prod is in 1Password
Password reset fails in TestLogin2, see auth/reset_v2.py:120 and PROJ-1234
password_hash = "$2b$12$q7Zk2Xw9Lm4Rt8Vb3NcYq7Zk2Xw9Lm4Rt8Vb3NcY"
js-tokens integrity sha512-q7Zk2Xw9Lm4Rt8Vb3NcYq7Zk2Xw9Lm4Rt8Vb3NcY==
the token service runs in pod auth-7d9f8b6c5d-x2k4p
secret = base64.b64decode(oauth2ClientSecretV2)
fields = ["password", "username"]
the password was rotated on 2026-03-02T10:00:00Z by ana2024@example.com
- name: DB_PASSWORD¶  valueFrom: vault¶- name: BUILD¶  value: q7Zk2Xw9Lm4Rt8Vb3NcY
kind: ConfigMap¶data:¶  mode: fast¶---¶kind: Secret¶metadata:¶  name: shop
| Token | Commit |¶|---|---|¶| rotated | 416bc1b2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8 |
- Rotate the password <!-- by=q7Zk2Xw9Lm4Rt8Vb3NcY -->
uses: docker/login-action@v3 and image app:build42@sha256:3fa9c07be1d2
mkdir -p build2024 && docker run -p 8080:80 -w /srv app && cargo test -p shop-core2
http.Error(w, "Failed to exchange token: "+err.Error(), 500)
Set **Add to ID token** = **ON**, then **Pass to Frontend**
fe80:0000:abcd:ef01:1234
"""),
)
def test_code_and_prose_about_secrets_stay_whole(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("IBAN", "pay to § by Friday", "DE89 3704 0044 0532 0130 00"),
        ("IBAN", "IBAN:§.", "GB82WEST12345698765432"),
        ("IBAN", "§ BIC GKCCBEBB", "BE68 5390 0754 7034"),
        ("IBAN", "iban § bitte", "nl91 abna 0417 1643 00"),
        ("social security number", "hers is §.", "219-09-9999"),
        ("social security number", "SSN: §", "219099999"),
        ("social security number", "my social security number is §", "219 09 9999"),
    ],
)
def test_account_and_identity_numbers_are_personal_data(kind, text, value):
    original = text.replace("§", value)
    assert redact(original, personal=True) == (text.replace("§", MARK), (kind,))
    assert redact(original) == (original, ())


@pytest.mark.parametrize("text", ["DE88370400440532013000", "order 219-09-9999", "219099999 rows", "000-12-3456"])
def test_numbers_that_only_resemble_them_stay(text):
    assert redact(text, personal=True) == (text, ())


def test_a_long_list_after_one_name_does_not_cost_the_text_around_it():
    assert redact(f"Start. token {' '.join(GENERATED * 50)} end.").text.startswith(f"Start. token {MARK} ")


@pytest.mark.parametrize(
    "piece",
    ["token a1 ", "user,password\n", "pw: {\n", "a:b@", "kind: Secret\ndata:\n", ":5432:", " -p a1", "DE00 ", "key/"],
)
def test_time_grows_with_the_length_of_the_text(piece):
    def seconds(length):
        start = time.process_time()
        redact(piece * (length // len(piece)), personal=True)
        return time.process_time() - start

    assert seconds(160_000) < 24 * seconds(20_000) + 0.1
