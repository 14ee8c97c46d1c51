import pytest

from lan_memory.text.keywords import contains_folded, folded


@pytest.mark.parametrize(
    ("text", "keyword", "found"),
    [
        ("The Cat sleeps", "cat", True),
        ("education", "cat", False),
        ("education of a cat", "cat", True),
        ("升级redis后重启", "redis", True),
        ("我對花生過敏", "过敏", True),
        ("green\n tea", "green tea", True),
        ("likes C++", "c++", True),
        ("likes C++", "c", False),
        ("room 1203", "12", False),
        ("anything", " ", False),
    ],
)
def test_keywords_match_whole_words(text, keyword, found):
    assert contains_folded(folded(text), folded(keyword)) is found
