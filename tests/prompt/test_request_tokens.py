import pytest

from tests.benchmarks.request_tokens import LIMITS, measure


@pytest.mark.parametrize("language", LIMITS)
def test_the_persona_and_the_tools_stay_within_their_tokens(language):
    assert measure(language)["Both"] <= LIMITS[language]
