"""Splits a text into clauses, and works out which clause each one depends on."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from lan_memory.dream.check import vocabulary as known
from lan_memory.dream.check.words import Kind, Word, read_words


class Shape(Enum):
    STATEMENT = auto()
    """Has a subject of its own: "staging listens on 8443"."""
    PREDICATE = auto()
    """Borrows the last subject, or else is about the user: "lives in Leeds"."""
    MODIFIER = auto()
    """Adds to its neighbour: "adopted in 2021", "if it rains"."""
    ITEM = auto()
    """Continues a list: "and shrimp"."""


@dataclass(eq=False)
class Clause:
    words: list[Word]
    shape: Shape = Shape.ITEM

    @property
    def index(self) -> int:
        return self.words[0].clause

    @property
    def link(self) -> str:
        """How it is joined to the clause before. The first clause starts a sentence."""
        return self.words[0].marks.link if self.index else "."

    @property
    def is_fragment(self) -> bool:
        return self.shape in (Shape.MODIFIER, Shape.ITEM)

    @property
    def is_relative(self) -> bool:
        return self.link == "who" or self.words[0].marks.by_pronoun

    @property
    def introducer(self) -> Word | None:
        """The verb of "has a brother", after which a comma may lead to more about the brother."""
        for verb, thing in pairwise(self.words):
            is_counted = thing.marks.single or thing.kind in (Kind.NUMBER, Kind.PERSON)
            if verb.base in known.HAVING and is_counted:
                return verb
        return None


class Reading:
    """A text's words and clauses."""

    def __init__(self, text: str) -> None:
        self.words = read_words(text)
        self.clauses = _split(self.words)
        for clause in self.clauses:
            clause.shape = _shape(clause, self.clauses[clause.index - 1] if clause.index else None)
        for clause in self.clauses:
            self._mark_scope(clause)

    def clause_of(self, word: Word) -> Clause:
        return self.clauses[word.clause]

    def head_of(self, clause: Clause, shape: Shape | None = None) -> Clause | None:
        """The clause that this one depends on, were it of that shape. None: it stands alone."""
        shape = shape or clause.shape
        if shape is Shape.STATEMENT:
            return None
        if shape is Shape.PREDICATE:
            return self._subject_before(clause)
        for earlier in reversed(self.clauses[: clause.index]):
            if self.clauses[earlier.index + 1].link == "." and not clause.is_relative:
                break
            if not earlier.is_fragment or (shape is Shape.MODIFIER and earlier.shape is Shape.ITEM):
                return earlier
        return self._head_after(clause) or (
            self.clauses[clause.index - 1] if clause.index else None
        )

    def introducer_before(self, clause: Clause) -> Word | None:
        """The verb that brought in someone whom this clause could be taken to describe."""
        if clause.link != "," or clause.words[0].marks.by_user:
            return None
        return self.clauses[clause.index - 1].introducer

    def _subject_before(self, clause: Clause) -> Clause | None:
        for earlier in reversed(self.clauses[: clause.index + 1]):
            if earlier.shape is Shape.STATEMENT:
                return earlier
            if earlier.words[0].marks.by_user:
                break
        first = self.clauses[0]
        is_topic = first.shape is Shape.ITEM and first is not clause  # "Alice: likes tea"
        return first if is_topic and not clause.words[0].marks.by_user else None

    def _head_after(self, clause: Clause) -> Clause | None:
        for later in self.clauses[clause.index + 1 :]:
            if later.link == "." and clause.words[-1].kind is not Kind.NUMBER:
                break
            if not later.is_fragment:
                return later
        return None

    def _mark_scope(self, clause: Clause) -> None:
        """Give each word the negations and qualifiers that govern it."""
        scope: frozenset[str] = frozenset()
        if clause.index:
            scope = _inherited_scope(clause, self.clauses[clause.index - 1])
        for word in clause.words:
            word.scope = scope
            if word.kind is Kind.OPERATOR:
                scope |= {word.base}


def _inherited_scope(clause: Clause, before: Clause) -> frozenset[str]:
    first, scope = clause.words[0], before.words[-1].scope
    if clause.link in (".", "but") or first.kind is Kind.OPERATOR:
        return frozenset()
    if clause.shape is Shape.ITEM:
        return scope
    if clause.shape is Shape.PREDICATE and clause.link == "and" and not first.ending:
        return frozenset() if first.marks.copula else scope  # "plans to move and buy a house"
    return frozenset()


def _split(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    for word in words:
        negated = bool(clauses) and any(_is_negation(other) for other in clauses[-1].words)
        if word.base in ("because", "因为", "so", "所以") or (negated and _is_negation(word)):
            word.marks.link = word.marks.link or ","
        if word.marks.link or not clauses:
            clauses.append(Clause([]))
        word.clause = len(clauses) - 1
        clauses[-1].words.append(word)
    _mark_alternatives(words)
    return clauses


def _is_negation(word: Word) -> bool:
    return word.base == "not"


def _mark_alternatives(words: list[Word]) -> None:
    """After a negation "or" means "and": "no milk or cream" rules out both."""
    negated = False
    for word in words:
        negated = _is_negation(word) or (negated and word.marks.link not in (".", "but"))
        negated = negated or word.marks.preposition == "without" or word.base == "avoid"
        if word.marks.link == "or" and negated:
            word.marks.link = "nor"


def _shape(clause: Clause, before: Clause | None) -> Shape:
    first = clause.words[0]
    if clause.link in ("or", "nor") and first.kind is not Kind.OPERATOR:
        return Shape.ITEM
    if (clause.is_relative and before) or first.base in known.CONDITIONS or first.base == "因为":
        return Shape.MODIFIER
    if clause.link == "and" and first.ending == "ing" and not first.marks.copula:
        return Shape.ITEM if len(clause.words) == 1 else _own_shape(clause)
    shape = _own_shape(clause)
    is_han_list = first.is_han and clause.link == "and" and first.kind is not Kind.OPERATOR
    if is_han_list and before and not (before.shape is Shape.ITEM and before.index == 0):
        return Shape.PREDICATE if shape is Shape.PREDICATE else Shape.ITEM
    if shape is Shape.PREDICATE and clause.link == "," and _describes(first):
        return Shape.MODIFIER
    return shape


def _describes(first: Word) -> bool:
    """Whether a clause that starts so, after a comma, describes the thing before it."""
    if first.is_han:
        return first.is_naming or first.marks.copula
    return first.ending in ("ed", "ing")


def _own_shape(clause: Clause) -> Shape:
    words = clause.words
    core = [word for word in words if not word.is_adverbial and word.kind is not Kind.OPERATOR]
    if words[0].marks.copula or words[0].marks.by_user:
        return Shape.PREDICATE
    if not core:
        is_next_value = clause.link == "and" and not words[0].marks.preposition
        return Shape.ITEM if is_next_value else Shape.MODIFIER
    first, rest = core[0], words[words.index(core[0]) + 1 :]
    has_verb = any(_is_main_verb(word) for word in rest)
    if first.marks.preposition and first.kind is not Kind.VERB:
        return Shape.PREDICATE if has_verb else Shape.MODIFIER
    if _starts_predicate(first, rest) or first.marks.copula:
        return Shape.PREDICATE
    if words[0].kind is Kind.OPERATOR and (first.is_han or words[0].ending):
        return Shape.PREDICATE
    is_about_someone = first.kind is Kind.PERSON and bool(rest)  # 女儿五岁 needs no verb.
    if has_verb or (first.is_han and (is_about_someone or any(w.role or w.unit for w in rest))):
        return Shape.STATEMENT
    return Shape.ITEM


def _is_main_verb(word: Word) -> bool:
    if word.marks.copula or word.kind is Kind.OPERATOR:
        return True
    is_verb = word.kind is Kind.VERB and (word.is_han or not word.marks.preposition)
    return is_verb and word.ending != "ing" and not (word.is_naming and word.ending == "ed")


def _starts_predicate(first: Word, rest: list[Word]) -> bool:
    if first.is_han:
        return first.kind is Kind.VERB
    if rest and (rest[0].marks.copula or (rest[0].kind is Kind.VERB and rest[0].ending == "s")):
        return False  # "Tests are slow", "Work starts at 9"
    if first.kind is Kind.VERB:
        return first.ending != "ing" or not any(_is_main_verb(word) for word in rest)
    looks_like_verb = first.ending in ("s", "ed") and not first.marks.article
    return looks_like_verb and bool(rest) and not any(_is_main_verb(word) for word in rest)
