"""The built-in personas' texts agree with the parser and the tools."""

import re

import pytest

from lan_memory.edges.tools import TOOLS
from lan_memory.mood import parse_reply
from lan_memory.persona.packs import PACKS, pack

pytestmark = [
    pytest.mark.parametrize("name", PACKS),
    pytest.mark.parametrize("language", ["en", "zh"]),
]


def test_the_example_has_one_line_for_each_pool(name, language):
    mood = parse_reply(pack(name, language).mood_contract).mood

    assert mood.vibe and [len(mood.sparks), len(mood.reflections), len(mood.will)] == [1, 1, 1]


def test_the_rules_for_memory_name_real_tools_and_outlast_the_mood_switch(name, language):
    named = set(re.findall(r"lan_\w+", pack(name, language).contract_without_mood))

    assert {"lan_remember", "lan_forget", "lan_off_record"} <= named <= {t.name for t in TOOLS}
