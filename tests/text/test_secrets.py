import re
from pathlib import Path

import pytest

from lan_memory.text.secrets import mask_secrets, screen, screen_all

# Made up, and joined at run time so that secret scanners do not flag this file.
RANDOM = "9fQ2xL7bT4mZ8cR1vK6nW3pY5hD0sJgA"
HEX = "3f9a1c07be5d42e8a6b0c9d17e24f583"
KEY = "sk-" + HEX
PEM_BODY = f"MIIE{RANDOM}\n{RANDOM}=="
PEM_START = "-----BEGIN RSA " + "PRIVATE KEY-----"

SECRETS = [
    ("use {} and rotate the password monthly", KEY, "API key"),
    ("我的key是{}，别外传", KEY, "API key"),
    ("{}", "sk-ant-api03-" + RANDOM + "-x_y", "API key"),
    ("push with {}.", "ghp_" + RANDOM + "abcd", "API key"),
    ("push with {}.", "ghp_" + "a" * 36, "API key"),
    ("({})", "github_pat_11" + RANDOM + "_" + RANDOM, "API key"),
    ("id {} there", "AKIA" + "IOSFODNN7EXAMPLE", "API key"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJalr/K7MDENG/" + RANDOM, "API key"),
    ('{{"api_key": "{}", "n": 1}}', HEX, "API key"),
    ("the token for staging is {}.", RANDOM, "API key"),
    ("密钥：{}。", RANDOM, "API key"),
    ("Authorization: Bearer {}", RANDOM, "token"),
    ("cookie {} expired", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}", "token"),
    ("key:\n{}\nthanks", f"{PEM_START}\n{PEM_BODY}\n-----END RSA PRIVATE KEY-----", "private key"),
    ("{}\nthe rest was cut", f"{PEM_START}\n{PEM_BODY}", "private key"),
    ("postgres://app:{}@db.example.org/main", "p@ss:w0rd", "password"),
    ("my password is {}", "hunter2", "password"),
    ("My password is {}.", "swordfish", "password"),
    ("The password for the guest wifi is {}, tell Ana", "Tr0ub4dor&3", "password"),
    ("I changed my password to {} yesterday", "Blue!Sky77", "password"),
    ('password: "{}"', "open sesame", "password"),
    ("the passphrase is {}.", "correct horse battery staple", "password"),
    ("DB_PASSWORD={} make run", "letmein", "password"),
    ("log in with password {} please", "Abc12345", "password"),
    ("**Password:** {}", "Abc12345", "password"),
    ("password={}", "abc(123x", "password"),
    ("my password is {}", "password123", "password"),
    ("user root, pwd {}", "Abc@2345", "password"),
    ("my PIN is {}", "4821", "password"),
    ("我的密码是{}，记一下", "abc123", "password"),
    ("WiFi密码{}别告诉别人", "88886666", "password"),
    ("数据库密码改成了 {}", "Qw!2026x", "password"),
    ("口令是“{}”", "芝麻开门", "password"),
    ("他的号码{}已登记", "11010519491231002X", "ID number"),
    ("身份证号是{}", "110105199001011234", "ID number"),
    ("file it under {}.", "078-05-1120", "ID number"),
    ("my passport number is {}", "E12345678", "ID number"),
    ("National Insurance number: {}", "QQ 12 34 56 C", "ID number"),
]

HARMLESS = [
    "rotate the password monthly",
    "The password is stored in 1Password.",
    "my password is too weak",
    "The password is incorrect.",
    "a password is required",
    "the password is case sensitive",
    "My password manager is Bitwarden",
    "The password is 12 characters long",
    "I need a password to login.",
    "password: str",
    "password = os.environ['DB_PASSWORD']",
    "password = getpass()",
    "password = input('Password: ')",
    "login(user=auth[0], password=auth[1])",
    "token = b64encode(pair).decode()",
    "self.passwd = new_password",
    "api_key=${OPENAI_API_KEY}",
    "API key: <your-key-here>",
    "the token is expired and the secret is patience",
    "max token: 128000",
    "the secret is consistency",
    "use Bearer authentication",
    "pwd: /home/ana/code",
    "the pin is loose",
    "an sk-learn-compatible-estimator for task-1234567890abcdef1234",
    f"commit {HEX}12345678, md5 {HEX}, sha256:{HEX}{HEX}",
    "request 550e8400-e29b-41d4-a716-446655440000",
    "https://example.org:8443/a@b and git@example.org:a/b.git",
    f"It starts with {PEM_START} and ends with -----END RSA PRIVATE KEY-----",
    "call 415-555-0134 on 2026-03-14",
    "my passport is 2031-04-05 at the latest",
    "订单号 202612251234567890，电话13800138000",
    "密码是什么？我忘记密码了",
    "密码是8位以上，每月换一次密码",
    "密码是Bitwarden生成的",
    "身份证放在抽屉里",
]


@pytest.mark.parametrize(("sentence", "secret", "kind"), SECRETS)
def test_only_the_secret_is_masked(sentence, secret, kind):
    masked = mask_secrets(sentence.format(secret))
    assert masked == (sentence.format(f"[REDACTED {kind}]"), (kind,))
    assert mask_secrets(masked.text) == (masked.text, ())


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_untouched(text):
    assert mask_secrets(text) == (text, ())


def test_labelled_sentences_lose_their_secrets_and_nothing_else():
    lines = Path(__file__).with_name("secrets.txt").read_text("utf-8").splitlines()
    for line in (line for line in lines if not line.startswith("#")):
        marked = line.replace("·", "").replace("\\n", "\n")
        masked = mask_secrets(re.sub("[«»]", "", marked)).text
        if "PRIVATE KEY" in marked:
            assert masked == "[REDACTED private key]"
        else:
            assert re.sub(r"\[REDACTED [\w ]+\]", "«»", masked) == re.sub("«.*»", "«»", marked)


def test_each_kind_is_reported_once():
    masked = mask_secrets(f"{KEY}, {KEY}0; password: hunter2")
    assert masked.kinds == ("API key", "password")
    assert HEX not in masked.text


def test_policies():
    assert screen(KEY, "redact") == ("[REDACTED API key]", ("API key",))
    assert screen(KEY, "warn") == (KEY, ("API key",))
    assert screen(KEY, "off") == (KEY, ())


def test_a_secret_is_masked_where_it_is_repeated():
    texts, kinds = screen_all(["my password is hunter2", "我不会保存hunter2。hunter22"], "redact")
    assert texts == [
        "my password is [REDACTED password]",
        "我不会保存[REDACTED password]。hunter22",
    ]
    assert kinds == ("password",)


def test_a_short_word_is_masked_only_where_it_is_the_password():
    texts, _ = screen_all(["the password is admin.", "Ask the admin."], "redact")
    assert texts == ["the password is [REDACTED password].", "Ask the admin."]
