"""Reads a text as content words. Grammar words become marks on the word that follows them."""

import re
import unicodedata
from dataclasses import dataclass, field
from enum import Enum, auto

from lan_memory.dream.check import numerals
from lan_memory.dream.check import vocabulary as known
from lan_memory.text.lexicon import BASE_FORMS
from lan_memory.text.tokens import normalize


class Kind(Enum):
    PLAIN = auto()
    VERB = auto()
    PERSON = auto()
    NAME = auto()
    IDENTIFIER = auto()
    NUMBER = auto()
    TIME = auto()
    ADVERB = auto()
    OPERATOR = auto()
    """A negation or a qualifier: it changes the truth of what follows."""


@dataclass
class Marks:
    """The grammar words that stood between a word and the one before it."""

    link: str = ""
    preposition: str = ""
    copula: bool = False
    article: bool = False
    single: bool = False
    owned: bool = False
    by_user: bool = False
    by_pronoun: bool = False
    auxiliary: str = ""


@dataclass(eq=False)
class Word:
    """An English word, a Chinese word or character, a quantity or an identifier."""

    text: str
    key: str
    base: str
    kind: Kind = Kind.PLAIN
    unit: str = ""
    ending: str = ""
    marks: Marks = field(default_factory=Marks)
    position: int = 0
    clause: int = 0
    scope: frozenset[str] = frozenset()

    @property
    def is_han(self) -> bool:
        return _is_han(self.text[-1])

    @property
    def is_adverbial(self) -> bool:
        return self.kind in (Kind.TIME, Kind.ADVERB) or bool(self.unit)

    @property
    def is_someone(self) -> bool:
        return self.kind in (Kind.PERSON, Kind.NAME)

    @property
    def is_naming(self) -> bool:
        return self.base in ("name", "叫")

    @property
    def role(self) -> str:
        """The preposition before it, with those that mean the same made equal."""
        return known.PREPOSITIONS.get(self.marks.preposition, self.marks.preposition)


def _is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def _han_choice(words: set[str]) -> str:
    return "|".join(sorted((word for word in words if _is_han(word[0])), key=len, reverse=True))


_TIME_SORTS = {word: sort for sort, words in known.TIMES.items() for word in words}
_LISTED = set[str]().union(
    *(known.FILLERS, known.COPULAS, known.USER, known.PRONOUNS, known.LINKS, known.PREPOSITIONS),
    *(known.NEGATIONS, known.QUALIFIERS, known.BOUNDS, known.SEQUENCE, known.ADVERBS, _TIME_SORTS),
    *(known.PEOPLE, known.VERBS, known.WHOLE_WORDS, known.SYNONYMS, known.CHANGES),
    *(known.SINGLE_VALUED, known.SHIFTERS),
)
_PHRASES = [(re.compile(old, re.IGNORECASE), new) for old, new in known.PHRASES]
_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u9fff]"
_ALNUM = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
_HAN_UNIT = f"{_han_choice(set(known.UNITS))}|[{known.CLASSIFIERS}]"
_PIECE = re.compile(
    rf"""(?P<listed>{_han_choice({word for word in _LISTED if len(word) > 1})})
    |(?P<han>{numerals.HAN_NUMERAL})(?P<han_unit>{_HAN_UNIT})?
    |(?P<arabic>(?<![\w.])-{numerals.ARABIC_NUMERAL}|{numerals.ARABIC_NUMERAL})
        (?:st|nd|rd|th)?(?![-:/.]?\d)
        (?:[ ]?(?P<unit>{_HAN_UNIT})|(?=[A-Za-z]{{1,4}}(?!{_ALNUM}))|(?!{_ALNUM}))
    |(?P<owned>'s\b|(?<=s)'(?!\w)|的)
    |(?P<word>{_LETTER}+(?:-{_LETTER}+)*(?![-./\\:@=]*{_ALNUM}|[+\#]))
    |(?P<identifier>[-~./\\@]*{_ALNUM}+(?:[-./\\:@=]+{_ALNUM}+)*[+\#/]*)
    |(?P<other>[^\s"'`“”‘「」《》*•]|\n)""",
    re.VERBOSE,
)
_SPELLINGS = {"allergic", "favourite", "favourites", "fave", "colour", "colours", "grey"}
_PLURALS = {"children", "feet", "knives", "men", "mice", "people", "shelves", "teeth", "wives"}


def _stem(word: str) -> str:
    """Enough to join a word's inflections. A search stemmer would also join employer to employ."""
    return re.sub(r"([^aeiouls])\1$", r"\1", word.removesuffix("e")).replace("y", "i")


_BASES = {_stem(word): word for word in sorted(_LISTED) if word.isascii()}


def _inflection(word: str) -> tuple[str, str]:
    """The word without its ending, and the ending: `s`, `ed`, `ing` or none."""
    if word in _LISTED:
        return word, ""
    if word in ("has", "goes"):
        return {"has": "have", "goes": "go"}[word], "s"
    if word in BASE_FORMS or word == "had":
        is_past = word not in _SPELLINGS | _PLURALS and not word.startswith("neighbo")
        return BASE_FORMS.get(word, "have"), "ed" if is_past else "s"
    found = re.fullmatch(r"(\w{2,}[^sui]|\w+ie)(s)|(\w{2,})(ed|ing)", word)
    if not found:
        return word, ""
    root, ending = found[1] or found[3], found[2] or found[4]
    listed = _BASES.get(_stem(root), root)
    return (root if listed in known.FILLERS or listed in known.LINKS else listed), ending


def _kind(base: str) -> Kind:
    if base in known.NEGATIONS or base in known.QUALIFIERS:
        return Kind.OPERATOR
    if base in _TIME_SORTS:
        return Kind.TIME
    if base in known.PEOPLE:
        return Kind.PERSON
    if base in known.VERBS:
        return Kind.VERB
    if base in known.ADVERBS or (len(base) > 5 and base.endswith("ly")):
        return Kind.ADVERB
    return Kind.PLAIN


class _Reader:
    def __init__(self) -> None:
        self.words: list[Word] = []
        self.marks = Marks()

    @property
    def _at_start(self) -> bool:
        return not self.words or bool(self.marks.link)

    def take(self, piece: re.Match[str]) -> None:
        if piece["han"]:
            self._number(piece[0], numerals.han_value(piece["han"]), piece["han_unit"])
        elif piece["arabic"]:
            self._number(piece[0], numerals.arabic_value(piece["arabic"]), piece["unit"])
        elif piece["owned"]:
            self.marks.owned = True
        elif piece["identifier"]:
            self._identifier(piece[0])
        elif value := numerals.english_value(piece[0].lower()):
            self._number(piece[0], value, None)
        elif not self._unit(piece[0]) and not self._mark(piece[0]):
            self._word(piece[0])

    def finish(self) -> list[Word]:
        self._close_clause()
        return self.words

    def _add(self, word: Word) -> None:
        word.marks, word.position = self.marks, len(self.words)
        self.words.append(word)
        self.marks = Marks()

    def _close_clause(self) -> None:
        if dangling := self.marks.preposition:  # "Dark mode is on"
            self.marks.preposition = ""
            self._add(Word(dangling, dangling, dangling))

    def _identifier(self, text: str) -> None:
        if re.fullmatch(r"\d\d?:\d\d", text):
            self._add(Word(text, text.removeprefix("0"), text, Kind.TIME, "clock"))
        else:
            is_exact = re.search(r"[/\\_=]|^-", text)
            self._add(Word(text, text if is_exact else text.casefold(), text, Kind.IDENTIFIER))

    def _number(self, text: str, value: str, unit: str | None) -> None:
        if unit and unit in known.CLASSIFIERS and value == "1":
            self.marks.single = True
            return
        self._add(Word(text, value, value, Kind.NUMBER))
        if unit:
            self._unit(unit)

    def _unit(self, text: str) -> bool:
        """Join a unit to the number before it, so that neither can move without the other."""
        unit = known.UNITS.get(text.lower()) or known.UNITS.get(text.lower().removesuffix("s"))
        last = self.words[-1] if self.words else None
        if not unit or not last or self.marks != Marks() or not last.key[-1].isdigit():
            return False
        last.key, last.unit = f"{last.key} {unit}", known.CLOCK_UNITS.get(unit, unit)
        last.text += "" if last.text.endswith(text) else f" {text}"
        last.kind = Kind.TIME if unit in known.CLOCK_UNITS else Kind.NUMBER
        return True

    def _mark(self, text: str) -> bool:
        """Note a grammar word. False if the text is content."""
        word, marks = text.lower(), self.marks
        if text.isupper() and not self._at_start and text != "I":
            return False  # "vitamin A", "IT"
        if word in known.LINKS:
            self._link(known.LINKS[word])
        elif word in known.PREPOSITIONS:
            after_amount = word == "of" and self.words and self.words[-1].unit
            if not after_amount:
                marks.preposition = f"{marks.preposition} {word}".strip()
        elif word in known.COPULAS:
            marks.copula = True
        elif word in known.ARTICLES or word in ("the", "my"):
            marks.article, marks.single = True, word in known.ARTICLES
        elif word in known.USER and self._at_start and not marks.preposition:
            marks.by_user, marks.article = True, False
        elif word in known.PRONOUNS and self._at_start and not marks.preposition:
            marks.by_pronoun = True
        else:
            return word in known.FILLERS
        return True

    def _link(self, link: str) -> None:
        self._close_clause()
        if self.marks.by_user and link == "and":  # "用户和姐姐": the user is one of a list.
            self._add(Word("user", "user", "user", Kind.PERSON))
        earlier = self.marks.link
        keeps_earlier = earlier == "." or (earlier and link == ",")
        self.marks = Marks(link=earlier if keeps_earlier else link, by_user=self.marks.by_user)

    def _word(self, text: str) -> None:
        lower = {"were": "was", "me": "user", "i": "user", "我": "用户"}.get(
            text.lower(), text.lower()
        )
        base, ending = _inflection(lower)
        base = known.SYNONYMS.get(base, base)
        base = known.NEGATIONS.get(base, base)
        word = Word(text, _stem(base), base, _kind(base), _TIME_SORTS.get(base, ""), ending)
        if text[0].isupper() and not self._at_start and word.kind in (Kind.PLAIN, Kind.VERB):
            word.kind = Kind.NAME
        elif word.kind is Kind.VERB and self._expects_noun(word):
            word.kind = Kind.PLAIN
        if re.fullmatch("[kKmMgGtT][bB](?:ps)?", text):  # Bits are not bytes.
            word.key = text[0].upper() + text[1:]
        self._drop_auxiliary(word)
        self._add(word)

    def _expects_noun(self, word: Word) -> bool:
        after_preposition = self.marks.preposition not in ("", "to") and word.ending != "ing"
        is_marked = self.marks.article or (after_preposition and not word.is_han)
        return is_marked and not word.is_naming

    def _drop_auxiliary(self, word: Word) -> None:
        """In "was adopted" the participle carries the tense alone."""
        is_participle = word.ending == "ed" or word.base == "born"
        last = self.words[-1].text.lower() if self.words and not self.marks.link else ""
        if is_participle and last in ("was", "were", "has", "have") and not self.marks.article:
            self.marks = self.words.pop().marks
            self.marks.copula = last in ("was", "were")
            self.marks.auxiliary = "was" if self.marks.copula else "have"


def _date_numbers(words: list[Word]) -> None:
    """A bare number is a time when it looks like a year, stands by a month or follows "at"."""
    for word in words:
        if word.kind is not Kind.NUMBER or word.unit:
            continue
        beside = words[max(word.position - 1, 0) : word.position + 2]
        if re.fullmatch(r"(19|20)\d\d", word.key):
            word.kind, word.unit = Kind.TIME, "year"
        elif any(other.unit == "month" and other.kind is Kind.TIME for other in beside):
            word.kind, word.unit = Kind.TIME, "day"
        elif word.marks.preposition == "at":
            word.kind, word.unit = Kind.TIME, "clock"


def read_words(text: str) -> list[Word]:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").strip()
    text = "".join(normalize(char) if _is_han(char) else char for char in text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    reader = _Reader()
    for piece in _PIECE.finditer(text):
        reader.take(piece)
    words = reader.finish()
    _date_numbers(words)
    return words


def quote(words: list[Word]) -> str:
    """The words as a short quotation, for a reason that a person reads."""
    text = ""
    for before, word in zip([None, *words], words[:12], strict=False):
        if before and word.position != before.position + 1:
            text += " … "
        elif before and not (before.is_han and word.is_han):
            text += " "
        text += word.text
    return f"“{text}{' …' if len(words) > 12 else ''}”"
