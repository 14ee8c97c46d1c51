"""Prints what the persona, the mood contract and the tool table add to every request.

uv run python -m tests.benchmarks.request_tokens
"""

import tempfile

from lan_memory import Caller, Lan
from lan_memory.edges.tools import TOOLS
from lan_memory.llm.library import load_litellm
from lan_memory.text.encoding import dump_json
from tests.benchmarks.recall_corpus import print_table

LIMITS = {"en": 2_811, "zh": 3_603}
"""What they cost at commit d92f1e0, by the same count."""


def tokens(text):
    """By cl100k, which comes with litellm."""
    return len(load_litellm().encode(model="gpt-4", text=text))


def tool_table():
    """As a chat completions request has it."""
    functions = (
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        for tool in TOOLS
    )
    return dump_json([{"type": "function", "function": function} for function in functions])


def measure(language):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Lan(scratch, background=False, language=language) as lan,
    ):
        head = tokens(lan.begin_turn(Caller(session="first"), "hi").head)
    tools = tokens(tool_table())
    return {"Persona and contract": head, "Tool table": tools, "Both": head + tools}


if __name__ == "__main__":
    print_table([{"Language": k} | measure(k) | {"Limit": limit} for k, limit in LIMITS.items()])
