import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.text.tokens import index_terms, normalize


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("周五要提交季度预算", "预算"),
        ("升级redis后重启", "Redis"),
        ("我對花生過敏", "过敏"),
        ("家里有一只猫", "貓"),
        ("毎朝コーヒーを飲みます", "ｺｰﾋｰ"),
        ("저는 커피를 좋아해요", "커피"),
        ("Я живу в Москве", "москва"),
        ("ฉันชอบกาแฟมาก", "กาแฟ"),
        ("मुझे हिंदी पसंद है", "हिंदी"),
        ("Café in Łódź", "cafe lodz"),
        ("ＰｏｓｔｇｒｅＳＱＬ　１５", "postgresql 15"),
        ("call getUserName first", "get_user_name"),
        ("call parse_HTTPResponse first", "http response"),
        ("see src/auth/login.py", "login"),
        ("We use Node.js", "nodejs"),
        ("writes C++ and C#", "c++ c#"),
        ("She bought two mice", "buy mouse"),
        ("Maya’s birthday is on the 3rd", "maya 3"),
        ("works in IT", "IT"),
    ],
)
def test_other_spellings_give_the_same_terms(stored, asked):
    assert index_terms(asked)
    assert set(index_terms(asked)) <= set(index_terms(stored))


@pytest.mark.parametrize(
    ("stored", "asked"),
    [("education", "cat"), ("writes C++", "C#"), ("writes C", "C++"), ("I won't", "won")],
)
def test_different_words_stay_apart(stored, asked):
    assert not set(index_terms(asked)) & set(index_terms(stored))


@given(st.text())
def test_terms_hold_no_query_syntax(text):
    for term in index_terms(text):
        assert term
        assert all(char.isalnum() for char in term if char.isascii())


def test_normalize_folds_width_case_accents_and_script():
    assert normalize("ＣＡＦÉ Straße 軟體") == "cafe strasse 软体"


def test_the_chinese_converter_loads_only_for_chinese():
    code = (
        "import sys; from lan_memory.text.tokens import index_terms;"
        "index_terms('caf\\xe9'); assert 'opencc' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
