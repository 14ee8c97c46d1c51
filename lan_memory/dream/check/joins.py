"""Texts that say what two entries say, in the ways that grammar lets one lean on the other.

Joining drops a repeated subject or a linking verb, which the check would take for a loss. A merge
is therefore also checked against each of these texts.
"""

import re
from collections.abc import Iterator
from os.path import commonprefix

from lan_memory.dream.check import vocabulary as known
from lan_memory.dream.check.words import Kind, Word, read_words

_MAX_CHARACTERS = 200
_DEFINITE = r"(?i:(?:the )?user['’]s|my|the) "
_NAME = r"(?P<name>[A-Z][\w-]*(?: [A-Z][\w-]*)*)"
_NAMINGS = (
    re.compile(rf"(?P<who>.+) is (?:named|called) {_NAME}"),
    re.compile(rf"{_NAME} is (?P<who>(?:the user['’]s|my) \w+)"),
)
_HAN_NAMING = re.compile(r"[^不没]+叫 ?(?P<name>\w{2,})")
_HAVING = re.compile(rf"{_DEFINITE}(?P<thing>.+?) has (?P<part>(?:an?|\d+) .+)")
_EVENT = re.compile(rf"{_DEFINITE}(?P<thing>.+?) is (?P<when>(?:in|on|at) .+)")
_HAN_EVENT = re.compile(r"(?P<thing>\w{2,}?)(?:是在|在|是)(?P<when>[\w ]+)")
_COMMAND = re.compile(r"(?i:never|always|do not|don['’]t) \w*(?:ss|[^\Ws])\b(?<!ed)|不要|禁止")


def joined(one: str, other: str) -> Iterator[str]:
    """Only entries of one clause are joined: in a longer one, "it" could be anything."""
    texts = [text.strip().rstrip(".。") for text in (one, other)]
    if all(len(text) <= _MAX_CHARACTERS and _is_one_clause(text) for text in texts):
        for first, second in (texts, texts[::-1]):
            for join in (_by_subject, _by_name, _by_part, _by_date, _by_command):
                yield from join(first, second)


def _is_one_clause(text: str) -> bool:
    return not any(word.marks.link for word in read_words(text))


def _by_subject(first: str, second: str) -> Iterator[str]:
    """Chinese names a subject once: 日志存放在本地，保留七天."""
    subject = commonprefix([first, second])  # noqa: RUF071 - these are not paths
    words, others = read_words(first), read_words(second)
    size = len(read_words(subject))
    if not 0 < size < min(len(words), len(others)) or not others[size].is_han:
        return
    is_subject = _starts_predicate(words[size]) and not any(
        _starts_predicate(word) or word.is_adverbial or word.role for word in words[:size]
    )
    # Another person or thing in between could be taken for the subject.
    has_rival = words[size].base in known.HAVING or any(
        word.kind is Kind.PERSON for word in (*words[size:], others[size])
    )
    if is_subject and not has_rival and not others[size].marks.owned:
        yield f"{first}，{second.removeprefix(subject)}"


def _starts_predicate(word: Word) -> bool:
    is_marked = word.marks.copula or word.marks.preposition == "在"
    return is_marked or (word.kind in (Kind.VERB, Kind.OPERATOR) and not word.marks.owned)


def _by_name(first: str, second: str) -> Iterator[str]:
    """One entry gives a name that the other uses: "My wife, Ana, is a vet", 猫叫团团，它很胖."""
    for found in filter(None, (naming.fullmatch(first) for naming in _NAMINGS)):
        who, name = found["who"], found["name"]
        if told := re.fullmatch(rf"(?:(?i:{re.escape(who)}) )?{name} ([a-z].+)", second):
            yield f"{who} {name} {told[1]}"
            yield f"{who}, {name}, {told[1]}"
    if (named := _HAN_NAMING.fullmatch(first)) and second.startswith(named["name"]):
        rest = second.removeprefix(named["name"])
        if not any(word.marks.owned or word.kind is Kind.PERSON for word in read_words(rest)[:1]):
            yield f"{first}，它{rest}"


def _by_part(first: str, second: str) -> Iterator[str]:
    """One entry says what the other's thing has: "Rents a flat with a balcony"."""
    found = _HAVING.fullmatch(second)
    if not found or any(word.kind is Kind.PERSON for word in read_words(found["part"])):
        return
    if first.endswith((f" a {found['thing']}", f" an {found['thing']}")):
        yield f"{first} with {found['part']}"


def _by_date(first: str, second: str) -> Iterator[str]:
    """An event takes its date along: "studying for an exam in May", 准备五月的考试."""
    if found := _EVENT.fullmatch(second):
        # Without "for", as in "booked an exam in May", the date would go to the verb.
        is_goal = re.search(rf"ing for (?:an?|the) {re.escape(found['thing'])}$", first)
        if is_goal and any(word.kind is Kind.TIME for word in read_words(found["when"])):
            yield f"{first} {found['when']}"
    if (found := _HAN_EVENT.fullmatch(second)) and first.endswith(found["thing"]):
        when = read_words(found["when"])
        if when and all(word.kind is Kind.TIME for word in when):
            yield f"{first.removesuffix(found['thing'])}{found['when']}的{found['thing']}"


def _by_command(first: str, second: str) -> Iterator[str]:
    """A command borrows no subject from the sentence before it."""
    if _COMMAND.match(second):
        yield f"{first}. {second}"
