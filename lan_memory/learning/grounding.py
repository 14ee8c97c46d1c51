"""Holds what a model says against the user's own words. It checks form, and knows no subjects."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from lan_memory.learning import signals
from lan_memory.learning.negation import CLAUSE_END, contradicts
from lan_memory.learning.novelty import words
from lan_memory.text import speech
from lan_memory.text.numerals import HAN_NUMERAL, english_value, han_value
from lan_memory.text.phrases import Phrases
from lan_memory.text.tokens import is_unspaced, normalize

_WORD = r"[^\W\u3040-\u9fff]+(?:[./@:+#-]+[^\W\u3040-\u9fff]+)*"
_CALENDAR = (
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december"
)
_OWN = r"\b(?:i|my|we|our)\b|我|咱"
_ASKS = r"^(?:what|why|how|which|who|where)\b|^if i (?:had|were|was|could)\b|\?\W*$|[吗呢]\W*$"
_SPEAKERS = {"user", "i", "assistant", "用", "户"}
_FRAMING_WORDS = 3


@dataclass(frozen=True)
class Quote:
    """Where some words stand in the part of a message that the user typed."""

    message: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.message[self.start : self.end]

    @property
    def clause(self) -> str:
        """The quote, out to the punctuation on both sides."""
        ends = [found.span() for found in re.finditer(CLAUSE_END, self.message)]
        start = max((end for _, end in ends if end <= self.start), default=0)
        end = min((start for start, _ in ends if start >= self.end), default=len(self.message))
        return self.message[start:end].strip()

    @property
    def may_be_borrowed(self) -> bool:
        """Whether it follows a lead-in to a text to work on, or to a part to play."""
        before = self.message[: self.start]
        lead_in = re.split(r"[:：\n](?=[^:：\n]*$)", before)[0]
        sentence = re.split(r"[.!?。！？]", before)[-1]
        opening = " ".join(speech.plain(before).split()[:3])[:20]
        texts = [lead_in if lead_in != before else "", sentence, opening]
        return any(re.search(signals.BORROWED, speech.plain(text)) for text in texts)

    @property
    def only_asks(self) -> bool:
        """Whether it is one clause that asks, with nothing of the speaker's own."""
        text = speech.plain(self.text)
        is_one_clause = len(list(filter(str.strip, re.split(CLAUSE_END, text)))) == 1
        return is_one_clause and speech.is_question(text) and not re.search(_OWN, text)


def is_no_statement(wording: str) -> bool:
    """A weak model hands questions and what-ifs back as facts, word for word."""
    sentences = list(map(speech.plain, speech.sentences(wording)))
    return all(re.search(_ASKS, sentence) for sentence in sentences)


def find_quote(quote: str, message: str, claim: str) -> Quote | None:
    """Outside pasted blocks. Quoted speech may be part of it, if the claim rests on the rest."""
    typed = speech.without_pasted(message)
    own = speech.without_quotations(typed)
    for start, end in Phrases([quote]).spans_in(typed):
        rest = own[start:end].replace("\0", " ")
        if rest == typed[start:end] or set(words(rest)) & set(words(claim)):
            ending = quote.strip()[-1]
            return Quote(
                typed, start, end + (ending in ".。!！" and typed[end : end + 1] == ending)
            )
    return None


def invents(content: str, sources: Iterable[str], *, is_dated: bool) -> bool:
    """Whether it has a number, an identifier or a capitalised name that no source has."""
    source = "\n".join(sources)
    plain = normalize(source)
    stems = {*words(source), *re.findall(r"\w+", plain, re.ASCII), *_SPEAKERS}
    shortened = {word for word in stems if len(word) > 2}  # "thurs" names Thursday.
    named = (day for day in _CALENDAR.split() if is_dated or day.startswith(tuple(shortened)))
    stems |= {term for day in named for term in (day, *words(day))}
    if not _numbers(content, spelled=False) <= _numbers(plain, spelled=True):
        return True
    for found in re.finditer(_WORD, content):
        word, before = found[0], content[: found.start()].rstrip()
        if _is_name(word, before, content[found.end() :]) and not _is_among(word, plain, stems):
            return True
    return False


def reverses(content: str, quote: Quote) -> bool:
    """Whether one of the two negates what the other asserts."""
    return contradicts(content, quote.clause)


def strays(content: str, quote: Quote, sources: Iterable[str]) -> bool:
    """Whether it shares nothing with the message, or repeats the quote with another ending."""
    claimed = [word for word in words(content) if word not in _SPEAKERS]
    said, known = words(quote.text), set(words("\n".join(sources)))
    if not claimed or not said or any(map(is_unspaced, claimed)) != any(map(is_unspaced, said)):
        return False
    if set(claimed).isdisjoint(words(quote.message)):
        return True
    if abs(len(said) - len(claimed)) > _FRAMING_WORDS:
        return False
    *before, (edit, _, _, start, _) = SequenceMatcher(None, said, claimed).get_opcodes()
    is_swap = edit == "replace" and [step[0] for step in before] == ["equal"]
    return is_swap and known.isdisjoint(claimed[start:])


def _is_name(word: str, before: str, after: str) -> bool:
    if re.search(r"\d", word):
        return not word[0].isdigit()  # A number with its unit was checked as a number.
    if re.search(r"[_./@]|.[A-Z]", word):
        return True
    # A sentence's first word has a capital anyway. It is a name if something is said of it.
    if not before or before[-1] in '.!?:;"“(':
        return word[0].isupper() and bool(
            re.match(r"['’]s\b| (?:is|has|was)\b|[^\x00-\x7f]", after)
        )
    return word[0].isupper()


def _is_among(word: str, plain: str, stems: set[str]) -> bool:
    if re.search(r"[\d_.@]", word):
        return normalize(word) in plain
    parts = re.split(r"[/:+#-]+", word)
    return all(normalize(part) in stems or set(words(part)) <= stems for part in parts)


def _numbers(text: str, *, spelled: bool) -> set[str]:
    """A source also counts the numbers that it spells, and its hours on the other clock."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", normalize(text))
    numbers = {int(digits[:30]) for digits in re.findall(r"\d+", text, re.ASCII)}
    if spelled:
        values = [
            *map(english_value, re.findall(r"[a-z]+(?:-[a-z]+)?", text)),
            *map(han_value, re.findall(HAN_NUMERAL, text)),
        ]
        numbers |= {int(value) for value in values if value and value.isascii()}
        numbers |= {1000 * int(n) for n in re.findall(r"(\d{1,9})(?:k\b|千)", text, re.ASCII)}
        for hour in re.findall(r"(\d\d?) ?(?:[ap]m|点|:\d\d)", text, re.ASCII):
            numbers |= {int(hour) % 12, int(hour) % 12 + 12, 0}
    return set(map(str, numbers))
