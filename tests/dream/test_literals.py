import pytest

from lan_memory.dream.literals import missing, spelling
from lan_memory.text.numerals import han_value


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Likes tea", " LIKES\n tea! "),
        ("Uses GitHub", "uses github."),
        ("用户喜欢猫", "用戶 喜歡 貓。"),
        ("房租4500元，5号交", "房租 ４５００ 元, 5 号交"),
        ("Config is in app/a.toml", "config is in app/a.toml."),
    ],
)
def test_these_are_one_text(one, other):
    assert spelling(one) == spelling(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("git push -f", "git push -F"),
        ("Logs are in /var/Shop", "Logs are in /var/shop"),
        ("The link does 100 Mb", "The link does 100 MB"),
        ("Run git add .", "Run git add"),
        ("Run cd ..", "Run cd ."),
        ("Run rm -r / tmp", "Run rm -r /tmp"),
        ("Sees a therapist", "Sees a the rapist"),
        ("Codes are 1, 200", "Codes are 1,200"),
        ("Likes pâté", "Likes pate"),
        ("Knows C++", "Knows C"),
        ("Is at -5", "Is at 5"),
    ],
)
def test_these_are_two(one, other):
    assert spelling(one) != spelling(other)


@pytest.mark.parametrize(
    ("text", "other", "lacking"),
    [
        ("Ports 8443 and 9443", "Port 8443", ["9443"]),
        ("Needs Python 3.10", "Needs Python 3.1", ["3.10"]),
        ("每周跑三次", "每周跑两次", ["三"]),
        ("Has a six-year-old", "Has a child", ["six"]),
        ("In app/a.toml", "In app/a.yaml", ["app/a.toml"]),
        ("用--force推送", "用-f推送", ["--force"]),
        ("Set MAX_SIZE", "Set max_size", ["MAX_SIZE"]),
        ("Takes vitamin B12", "Takes vitamin D12", ["B12"]),
        ("Pays 1,200 for twenty-one days", "Pays 1200 for 21 days", []),
        ("房租三万二千", "房租32000", []),
        ("养了一只猫", "养猫", []),
        ("Takes 5mg at 7pm", "At 7 pm takes 5 mg", []),
    ],
)
def test_numbers_and_identifiers_are_compared_by_value(text, other, lacking):
    assert missing(text, other) == lacking


@pytest.mark.parametrize(
    ("numeral", "value"),
    [("十三", "13"), ("两百零五", "205"), ("二〇二一", "2021"), ("三四", "三四")],
)
def test_chinese_numerals(numeral, value):
    assert han_value(numeral) == value
