"""Secrets as people paste them into chats, and texts that only look like that. All are model-written."""

import re

import pytest

import whilom

NOISE, HEX = "q7Zr2Lx9Vb4Nc8Tm1Kd6Wf3Hs5Jp0Ga" * 4, "9f8e7d6c" * 8
KEYS = [
    *("dop_v1_" + HEX, "shpat_" + HEX[:32], "dapi" + HEX[:32], "xapp-1-A012345-1234567890-" + HEX),
    *("dckr_pat_" + NOISE[:27], "lin_api_" + NOISE[:40], "hvs." + NOISE[:90], "GOCSPX-" + NOISE[:28]),
    *("ATATT3" + NOISE, "ntn_" + NOISE[:46], "pplx-" + NOISE[:48], "r8_" + NOISE[:37]),
    "AGE-SECRET-KEY-1" + NOISE[:58].upper(),
]
SECRETS = [
    ("login is admin / {}", "Tr1cky-Horse9"),
    ("creds: deploy:{}", "b7Kq2mXv9z"),
    ("u: maria p: {}", "Blu3Whale77"),
    ("username jdoe, pass {}", "Kestrel4821"),
    ("wifi is CafeGuest, key {}", "espresso2024"),
    ("The wifi key is {}", "purple7tiger"),
    ("I log in with tom@example.org and {}", "Gr33nFalcon"),
    ("sign in as admin with {}", "Qx7vLp29Rt"),
    ("my netflix login: ana@example.org / {}", "sunflower88"),
    ("Password is the same as before, {}", "Maple2019x"),
    ("the password you need is {}", "otter4river"),
    ("The password I gave you was {}", "Nimbus3000x"),
    ("password should be {}", "Quartz77lake"),
    ("Try the password again, it's {}", "velvet9moon"),
    ("The password? It's {}", "harbor42Light"),
    ("Here's the password. {}", "Zx81spectrum"),
    ("new password, {}", "Cobalt55fox"),
    ("pw -> {}", "lantern8x"),
    ("passwrod is {}", "Falcon99x"),
    ("pasword: {}", "Falcon99x"),
    ("p/w: {}", "Falcon99x"),
    ("psw {}", "Falcon99x"),
    ("the door code is {}", "4821"),
    ("gate code's {}#", "7731"),
    ("the combination to the safe is {}", "34-12-56"),
    ("lockbox code {}", "5590"),
    ("my phone's unlock code is {}", "204817"),
    ("my PIN for the Visa is {}", "4821"),
    ("I changed my PIN to {}", "7342"),
    ("Here's the API key for staging, {}", HEX[:32]),
    ("The API key you asked for is {}", NOISE[:24]),
    ("use this token\n{}", NOISE[:24]),
    ("{} is the api key", NOISE[:24]),
    ("APP_KEY=base64:{}", NOISE[:26] + "="),
    ("SECRET_KEY_BASE={}", HEX[:32]),
    ("Ocp-Apim-Subscription-Key: {}", HEX[:32]),
    ("SharedAccessKey={};", NOISE[:26] + "="),
    ("PresharedKey = {}", NOISE[:26] + "="),
    ('psk="{}"', "purple7tiger"),
    ("wpa_passphrase={}", "purple7tiger"),
    ("https://{}@github.com/a/b.git", NOISE[:24]),
    ("sqlplus scott/{}@orcl", "T1ger2024"),
    ("jdbc:oracle:thin:app/{}@db:1521/x", "T1ger2024"),
    ("app:{}@tcp(db:3306)/shop", "T1ger2024"),
    ("machine example.org login bo password {}", "hunter22x"),
    ('auth=("admin", "{}")', "T1ger2024"),
    ('client.login("bo@example.org", "{}")', "T1ger2024"),
    ("requirepass {}", "T1ger2024"),
    ("CREATE USER a WITH PASSWORD '{}';", "tigerlily"),
    ("net user bob {} /add", "T1ger2024"),
    ("smbclient //h/s -U bob%{}", "T1ger2024"),
    ("NEO4J_AUTH=neo4j/{}", "T1ger2024"),
    ("- name: DB_PASSWORD\n  value: {}", "T1ger2024"),
    ("otpauth://totp/a?secret={}", "JBSWY3DPEHPK3PXP"),
    ("https://discord.com/api/webhooks/123456789012345678/{}", NOISE[:68]),
    ("Benutzer: anna, Kennwort {}", "Sonne2024x"),
    ("Der Türcode ist {}", "4821"),
    ("usuario: ana clave: {}", "Sol2024luna"),
    ("账号 admin 密码 {}", "Abc12345x"),
    ("门禁密码{}", "482193"),
    *(("See {} there.", key) for key in KEYS),
]
HARMLESS = """
The password manager is 1Password.
My password doesn't work on Windows11.
I forgot my password, it's Monday and I'm tired.
The password reset ticket is INC0012345.
Here's the password policy, version2024.
Here is the password reset link, ticket4821.
I need a new password, Office365 locked me out.
I need a new password. Windows11 keeps asking.
Forgot the password again, it's 10:30am already.
The password I used was sha256-hashed.
The password for prod is in vault2024.
Login: jdoe / staging-eu1
login: 2024-05-01/10h30
Last login: tty1 / host01.example.org
The login is admin / see-vault2
Sign in as admin with Auth0.
Sign in as admin with Office365.
Log in as bob with OAuth2.0
I log in with tom@example.org and Microsoft365.
run it as root/admin2024.sh
docker run --user root:docker1000
use admin/settings2 to get in
user jdoe, pass 2024
The wifi is slow, key issue5ghz aside.
The wifi code is printed on the router.
The API key for staging is kept in prod-api-key-2024-eu-west.
The API key you asked for is ticket-20240501-approved.
Use the page token Zk3Jd8Lq0Pw7Xc2Vb9Nm4Rt6
Use this token: 0x52908400098527886E0F7030069857D2E4169EE7
The gate code is B12.
The alarm code 1042 means low battery.
Alarm code: 4021 (spindle overheated)
The door code 2024 edition applies.
requirepass is set in redis.conf
auth=("user", "pass")
client.login("bo", "password")
https://my-organisation-name-2024@github.com/a/b.git
sqlplus scott/<password>@orcl
user:password@tcp(localhost:3306)/db
NEO4J_AUTH=neo4j/${PW}
The PSW 0x80000000 was saved.
subscription key: sub-2024-enterprise-eu
""".strip().splitlines()


@pytest.fixture(scope="module")
def minimise():
    with whilom.open(":memory:", embedder=None) as mem:
        yield mem.minimise


def test_the_secret_goes_and_nothing_else(minimise):
    left = [re.sub(r"\[(?:password|key) removed]", "{}", minimise(text.format(secret))) for text, secret in SECRETS]
    assert left == [text for text, _ in SECRETS]


def test_a_product_a_path_or_a_placeholder_beside_those_words_stays(minimise):
    assert list(map(minimise, HARMLESS)) == HARMLESS
