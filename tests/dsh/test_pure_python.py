"""Where opencc and PyStemmer have no wheels, their pure twins must index text the same way."""

import json
import re
import subprocess
import sys

import pytest

from lan_memory.edges.dsh.bootstrap import REQUIREMENTS
from lan_memory.text.tokens import index_terms
from tests.support.environments import CHECKOUT, uv

INDEX = """
import json, sys
sys.path.insert(0, sys.argv[1])
sys.modules["Stemmer"] = None
from lan_memory.text.tokens import index_terms
print(json.dumps(index_terms(json.load(sys.stdin))))
assert all(sys.modules[n].__file__.startswith(sys.argv[1]) for n in ("opencc", "snowballstemmer"))
"""


@pytest.mark.slow
def test_the_terms_are_the_same(tmp_path):
    twins = re.findall(r"(?m)^(?:opencc-\w+|snowballstemmer)==\S+", REQUIREMENTS.read_text("utf-8"))
    uv("pip", "install", "--python", sys.executable, "--target", tmp_path, *twins)
    pages = [*CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("lan_memory/**/*.txt")]
    han = map(chr, [*range(0x3400, 0xA000), *range(0x20000, 0x323B0)])
    russian = "Кошки любят спать на тёплых подоконниках"
    text = " ".join(
        [*(page.read_text("utf-8") for page in pages if page != REQUIREMENTS), *han, russian]
    )
    command = [sys.executable, "-c", INDEX, tmp_path]
    printed = subprocess.check_output(command, input=json.dumps(text), text=True)
    assert json.loads(printed) == index_terms(text)
