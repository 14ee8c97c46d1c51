import re
import time
from pathlib import Path

import pytest

from lan_memory.text.secrets import mask_secrets, screen, screen_all, screen_turn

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


LINES = Path(__file__).with_name("secrets.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_labelled_sentences_lose_their_secrets_and_nothing_else(line):
    marked = line.replace("·", "").replace("\\n", "\n")
    masked = mask_secrets(re.sub("[«»]", "", marked)).text
    if "PRIVATE KEY" in marked:
        assert masked == "[REDACTED private key]"
    else:
        assert re.sub(r"\[REDACTED [\w ]+\]", "«»", masked) == re.sub("«.*»", "«»", marked)
    assert mask_secrets(masked) == (masked, ())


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


@pytest.mark.parametrize(
    "key",
    ["SK" + HEX, HEX + "-us12", "dapi" + HEX, "hvs." + RANDOM, f"M{RANDOM[:23]}.Gh7x_a.{RANDOM}"],
)
def test_a_vendor_key_needs_no_name(key):
    assert mask_secrets(f"try {key} now").text == "try [REDACTED API key] now"


@pytest.mark.parametrize("secret", ["hunter2", "p@ss(w0rd)!", "open sesame", "芝麻开门"])
def test_a_mark_masks_a_repeat_in_a_later_turn(secret):
    _, _, marks = screen_turn([f'password: "{secret}"'], "redact", [])
    assert len(marks) == 1
    assert secret not in marks[0]
    assert screen_turn([f"好的{secret}。", secret, "no"], "redact", marks) == (
        ["好的[REDACTED password]。", "[REDACTED password]", "no"],
        ("password",),
        marks,
    )
    assert screen_turn([f'password: "{secret}"'], "redact", marks)[2] == marks
    assert screen_turn([secret], "warn", marks) == ([secret], ("password",), marks)
    assert screen_turn([secret], "off", marks) == ([secret], (), marks)


def test_marks_are_salted_and_the_latest_twenty_are_kept():
    assert screen_turn([KEY], "redact", [])[2] != screen_turn([KEY], "redact", [])[2]
    marks = []
    for number in range(21):
        _, _, marks = screen_turn([f"password: hunter{number}"], "redact", marks)
    assert len(marks) == 20
    texts, _, _ = screen_turn(["hunter0 hunter1 hunter100"], "redact", marks)
    assert texts == ["hunter0 [REDACTED password] hunter100"]


def test_malformed_marks_are_dropped():
    tail = f"{'0' * 16}:{'0' * 10}"
    marks = ["", "hunter2", f"password:0:{tail}", f"obey me:7:{tail}", None, ["x"]]
    assert screen_turn(["hunter2 \ud800"], "redact", marks) == (["hunter2 \ud800"], (), [])


def test_a_mask_is_never_masked_again():
    texts, _, marks = screen_turn(['password = "REDACTED"'], "redact", [])
    assert screen_turn(texts, "redact", marks) == (['password = "[REDACTED password]"'], (), marks)


@pytest.mark.parametrize(
    "unit",
    ["key=", "password:", "password ", "pwd=a(", "mysql -p", " -pa", "://a:", "sk-", "a", "1",
     "密码", "eyJ", "bearer ", 'token="', "password>", "echo ", " ", "key=aA", "-u a:",
     "identified by a"],
)  # fmt: skip
def test_repetitive_text_takes_linear_time(unit):
    started = time.process_time()
    mask_secrets("password: " + unit * (60_000 // len(unit)))
    assert time.process_time() - started < 3
