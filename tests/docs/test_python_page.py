import inspect
import re
from pathlib import Path

import pytest

import lan_memory
from lan_memory import Lan

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, flags=re.DOTALL)


def as_written(name, function):
    """Its signature, without `self` and the types."""
    _, *parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters]
    return f"`{name}{inspect.Signature(bare)}`"


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_runs_and_its_assertions_hold(example):
    assert "assert " in example
    exec(example, {})


def test_the_page_has_a_section_for_each_public_name():
    assert sorted(re.findall(r"(?m)^## `(\w+)`$", PAGE)) == sorted(lan_memory.__all__)


def test_the_page_gives_each_method_of_lan_as_it_is():
    methods = {name: each for name, each in vars(Lan).items() if not name.startswith("_")}
    signatures = [as_written(*each) for each in {"Lan": Lan.__init__, **methods}.items()]
    assert [signature for signature in signatures if signature not in PAGE] == []
