"""The catalogue keeps up with the source. `python -m tests.language.messages` says what to add."""

import ast

from tests.language.messages import PACKAGE, missing, stale, texts_in


def test_every_message_has_its_chinese():
    assert missing() == {}


def test_no_entry_is_stale():
    assert stale() == []


def test_a_new_error_is_found_even_where_the_rest_is_for_a_model():
    source = ast.parse('note = "Tell the user."\nraise LanError(f"No {x} is an entry.")')
    needed = [text for text, is_needed in texts_in(source, "edges/tools/x.py", False) if is_needed]
    assert needed == ["No {} is an entry."]


def test_a_line_of_the_users_text_is_not_given_to_the_translator():
    """Such a line has no word of Lan's own, and goes to `show`."""
    wordless = [
        f"{path.name}: {ast.unparse(line)}"
        for path in (PACKAGE / "edges" / "cli").glob("*.py")
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("say", "warn")
        for line in ast.walk(call)
        if isinstance(line, ast.JoinedStr) and is_only_values(line)
    ]
    assert wordless == []


def is_only_values(line):
    fixed = "".join(part.value for part in line.values if isinstance(part, ast.Constant))
    return "  " in fixed and not any(map(str.isalpha, fixed))
