import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import playwright
import pytest

from lan_memory.mood import parse_mood, parse_reply

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases.json").read_text("utf-8"))["cases"]
PIECES = [
    *["<mood>", "<mood>\n", "<MOOD>", "</mood>", "\n</mood>\n", "</pulse>", "<b>", "</b>", "<mo"],
    *["Vibe: ", "\nVibe：", "\n**Will:** ", "\nSparks:\n", " Reflections: ", "will:", "反思："],
    *["\n", "\n", "\n\n", "\r\n", "\n- ", "\n1. ", "    ", "> ", "`", "\n```\n", "\n~~~\n"],
    *["calm", "海面", "Done.", "。", " ", "\u3000", "\u2028", "\x1c", "🐳", "İ", "{{x}}", "|"],
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])


def in_python(reply, streaming=False):
    seen = parse_reply(reply, streaming=streaming)
    return {"text": seen.text, "mood": seen.mood and seen.mood.as_json()}


def in_javascript(inputs):
    node = shutil.which("node", path=Path(playwright.__file__).parent / "driver") or "node"
    command = [node, HERE / "run_parser.mjs"]
    run = subprocess.run(command, input=json.dumps(inputs).encode(), capture_output=True)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def assert_as_labelled(result, case):
    assert result["text"] == case["text"], case["kind"]
    assert bool(result["mood"]) == bool(case["mood"]), case["kind"]
    for pool, expected in (case["mood"] or {}).items():
        assert result["mood"][pool] == expected, case["kind"]


def random_replies(count):
    rng = random.Random(7)
    openings = ["", "<mood>", "<mood>\nVibe: "]
    return [
        rng.choice(openings) + "".join(rng.choices(PIECES, k=rng.randint(1, 16)))
        for _ in range(count)
    ]


def prefixes(text):
    return [text[:end] for end in range(len(text) + 1)]


@each_case
def test_cases_in_python(case):
    assert_as_labelled(in_python(case["reply"]), case)


def test_cases_in_javascript():
    results = in_javascript([(case["reply"], False) for case in CASES])

    for result, case in zip(results, CASES, strict=True):
        assert_as_labelled(result, case)


@each_case
def test_a_stream_never_shows_what_it_must_take_back(case):
    for prefix in prefixes(case["reply"]):
        assert case["text"].startswith(parse_reply(prefix, streaming=True).text), prefix


def test_a_stream_shows_the_answer_before_it_ends():
    closed = parse_reply("<mood>\nVibe: calm\n</mood>\nThe", streaming=True)
    unclosed = parse_reply("<mood>\nVibe: calm\n\nThe port that you asked for is", streaming=True)

    assert (closed.text, closed.mood.vibe) == ("The", "calm")
    assert unclosed.text == "The port that you asked for is"


def test_both_parsers_agree():
    inputs = [(reply, streaming) for reply in random_replies(5000) for streaming in (False, True)]
    inputs += [(prefix, True) for case in CASES for prefix in prefixes(case["reply"])]

    for arguments, result in zip(inputs, in_javascript(inputs), strict=True):
        assert result == in_python(*arguments), arguments


def test_the_text_is_only_ever_cut_from_the_reply():
    for reply in random_replies(3000):
        source = iter(reply)
        assert all(char in source for char in parse_reply(reply).text if char != "\n"), reply


def test_a_last_paragraph_of_prose_is_never_swallowed():
    for reply in random_replies(3000):
        answer = "The port is 8443."
        assert parse_reply(f"{reply}\nsome words\n\n{answer}").text.endswith(answer), reply


@pytest.mark.parametrize(
    "piece", ["<mood>", "<mood>\nVibe: ", "</mood> ", "`", "` ", "\n```", "~", " ", "\n", "*", "<"]
)
def test_a_huge_repetitive_reply_is_parsed(piece):
    reply = "<mood>\nVibe: calm\n\nSo. " + piece * (50_000 // len(piece)) + "\nx\n\nDone."

    assert parse_reply(reply).text.endswith("Done.")
    assert in_javascript([(reply, False)]) == [in_python(reply)]


def test_a_mood_over_its_budget_loses_whole_items_from_every_pool():
    sparks = "\n".join(f"- 磷虾 {n}" for n in range(200))
    mood = parse_mood(f"Vibe: 涨潮\nSparks:\n- {'长' * 900}\n{sparks}\nWill: 查完再说")

    short = mood.within(120)

    assert len(short.encode()) <= 120
    kept = parse_mood(short)
    assert (kept.vibe, kept.will) == ("涨潮", ["查完再说"])
    assert kept.sparks and all(re.fullmatch(r"磷虾 \d+", item) for item in kept.sparks)
    assert mood.within(10_000) == mood.text
