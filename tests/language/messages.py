"""Finds Lan's messages in its source. `python -m tests.language.messages` lists what is amiss.

Add each missing line to `client_ui/zh/messages.json`, with `null` for a text that no user reads.
`--prune` deletes the stale lines, and sorts the rest.
"""

import ast
import json
import re
import sys
from functools import cache
from itertools import product
from pathlib import Path

from lan_memory.edges.chinese import CATALOGUE

PACKAGE = Path(__file__).parents[2] / "lan_memory"
ADAPTER = PACKAGE / "edges" / "dsh" / "adapter"

# Apart from their errors, these hold what a model reads, word lists or a file's format.
NOT_FOR_USERS = re.compile(
    r"edges/(tools/|mcp/server|cli/__init__|dsh/bundle)|prompt/(parts|changes)"
    r"|text/(lexicon|numerals|speech|secrets/(?!rules))|recall/(periods|space|vocabulary)"
    r"|learning/(fact_patterns|grounding)|memory/samples|transfer/exporter|chats/journal_format"
)
# SQL, a regular expression, or a list of words.
CODE = re.compile(
    r"\b(SELECT|WHERE|FROM|CREATE|INSERT|INDEXED|ORDER|AND|OR|NOT|DESC|LIMIT|PRAGMA|BEGIN|IN)\b"
    r"|\\[bdsw]|\(\?|\w\|\w|\n.*\n|^import |(\S*[^\W\d] ){12}[^.]*[\u4e00-\u9fff]"
)
SILENT_CALLS = re.compile(r"re(gex)?\..*|_log\..*|.*\.(execute\w*|(start|end)swith|removeprefix)")
TWO_WORDS = re.compile(r"[A-Za-z]{2}[,:]? +[A-Za-z{(`]|\}[,:]? \(?[a-z]{2}")
FIELD = re.compile(r"\{\w+(:,)?\}")  # For `str.format`.
ONE_WORD = re.compile(r"^[A-Z][a-z]+[.:]?$")


def wordings(node):
    """Each text that an expression can give, with `{}` for its values."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(parts):
            return ["".join(each) for each in product(*map(wordings, parts))]
        case ast.FormattedValue(ast.IfExp() as choice, format_spec=None):
            return wordings(choice.body) + wordings(choice.orelse)
    return ["{}"]


def texts_in(node, name, is_for_users):
    """Each text under a node, and whether it needs Chinese."""
    match node:
        case ast.Expr(ast.Constant()) | ast.keyword("help"):
            return
        case ast.keyword("description"):
            is_for_users = name.startswith("settings/")
        case ast.Call(func) if SILENT_CALLS.fullmatch(ast.unparse(func)):
            is_for_users = False
        case ast.Call(ast.Name("counted"), [_, ast.Constant(one), ast.Constant(many)]):
            yield from ((f"{{}} {noun}", True) for noun in (one, many) if is_for_users)
            return
        case ast.Call(ast.Name("translated"), [ast.Constant(text)]):
            yield text.strip(), True
        case ast.Raise():
            is_for_users = True
        case ast.JoinedStr() | ast.Constant(str()):
            yield from string_texts(node, name, is_for_users)
            return
    for child in ast.iter_child_nodes(node):
        yield from texts_in(child, name, is_for_users)


def string_texts(node, name, is_for_users):
    for text in (FIELD.sub("{}", each).strip() for each in wordings(node)):
        is_prose = TWO_WORDS.search(text) or ("/cli/" in name and ONE_WORD.match(text))
        yield text, bool(is_for_users and is_prose and not CODE.search(text))
    for part in getattr(node, "values", []):
        if isinstance(part, ast.FormattedValue):
            is_inlined = isinstance(part.value, ast.IfExp) and not part.format_spec
            yield from texts_in(part.value, name, is_for_users and not is_inlined)


def adapter_texts(source):
    source = re.sub(r"(?s)/\*.*?\*/|(?<![:\w])// [^\n]*", "", source)
    source = re.sub(r"\$\{(?:[^{}]|\{[^{}]*\})*\}", "{}", source)
    literal = r'"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\.)*`'
    for joined in re.findall(rf"(?:{literal})(?:\s*\+\s*(?:{literal}))*", source):
        text = "".join(part[1:-1] for part in re.findall(literal, joined))
        text = re.sub(r"\\(.)", r"\1", text).strip()
        yield text, bool(TWO_WORDS.search(text) and not CODE.search(text))


@cache
def source_texts():
    """Every text in the source, and for one that needs Chinese, its file."""
    found = {}
    for path in sorted([*PACKAGE.rglob("*.py"), *ADAPTER.glob("*.js")]):
        name, source = path.relative_to(PACKAGE).as_posix(), path.read_text("utf-8")
        if path.suffix == ".js":
            texts = adapter_texts(source)
        else:
            texts = texts_in(ast.parse(source), name, not NOT_FOR_USERS.match(name))
        for text, is_needed in texts:
            found[text] = found.get(text) or (name if is_needed else None)
    return found


def catalogue():
    return json.loads(CATALOGUE.read_bytes())


def missing():
    """A noun that is only ever counted is listed with its number, as "{} past chats"."""
    known = catalogue()["lan"]
    return {
        text: name
        for text, name in source_texts().items()
        if name and text not in known and f"{{}} {text}" not in known
    }


def stale():
    texts = source_texts()
    return [key for key in catalogue()["lan"] if not {key, key.removeprefix("{} ")} & texts.keys()]


def main():
    for text, name in missing().items():
        print(f'{json.dumps(text, ensure_ascii=False)}: "",  <- {name}')
    sections = catalogue()
    for key in stale():
        print(f"stale: {key}")
        del sections["lan"][key]
    if "--prune" in sys.argv:
        text = json.dumps(sections, ensure_ascii=False, indent=2, sort_keys=True)
        CATALOGUE.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
