"""Finds entries that disagree. Keeping both sides in one sentence does not settle which is true."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

from lan_memory.dream.check import vocabulary as known
from lan_memory.dream.check.clauses import Clause, Reading, Shape
from lan_memory.dream.check.doubt import Doubt
from lan_memory.dream.check.jumps import holds_in_order
from lan_memory.dream.check.words import Kind, Marks, Word, quote


def conflicts(sources: list[Reading]) -> Iterator[Doubt]:
    for one, other in combinations(sources, 2):
        if counted := _recounted(one, other) or _recounted(other, one):
            yield Doubt("conflict", f"The entries differ on the number of {quote(counted)}.")
        nested = holds_in_order(one.words, other.words) or holds_in_order(other.words, one.words)
        if nested and _operators(one.words) == _operators(other.words) and _roles_agree(one, other):
            continue
        if changes := _changes(one, other) or _changes(other, one):
            yield Doubt("conflict", f"{quote(changes)} suggests that one entry replaces the other.")
        for a, b in product(_unshared(one, other), _unshared(other, one)):
            if _deny_each_other(a.words, b.words) or _give_rival_values(a, b):
                yield Doubt("conflict", f"{quote(a.words)} and {quote(b.words)} may disagree.")


def _recounted(one: Reading, other: Reading) -> list[Word]:
    """The noun of "a cat", when the other entry has "two cats"."""
    singles = {word.key for word in one.words if word.marks.single}
    return [
        noun
        for number, noun in pairwise(other.words)
        if number.kind is Kind.NUMBER and not number.unit and number.key != "1"
        if noun.key in singles and noun.marks == Marks() and noun.kind is not Kind.NAME
    ]


def _operators(words: list[Word]) -> set[str]:
    return {word.base for word in words if word.kind is Kind.OPERATOR}


def _roles_agree(one: Reading, other: Reading) -> bool:
    without = [{w.key for w in text.words if w.role == "without"} for text in (one, other)]
    shared = {w.key for w in one.words} & {w.key for w in other.words}
    return without[0] & shared == without[1] & shared


def _changes(one: Reading, other: Reading) -> list[Word]:
    """Words such as "moved" in one entry, when the other says something that it does not."""
    keys = {word.key for word in one.words}
    if all(word.key in keys for word in other.words):
        return []
    bases = {word.base for word in other.words}
    return [word for word in one.words if word.base in known.CHANGES and word.base not in bases]


def _unshared(one: Reading, other: Reading) -> list[Clause]:
    """Clauses that can be compared alone, and that the other entry does not repeat."""
    repeated = [[(w.key, w.role) for w in clause.words] for clause in other.clauses]
    return [
        clause
        for clause in one.clauses
        if [(w.key, w.role) for w in clause.words] not in repeated
        and (clause.shape is not Shape.ITEM or clause.index == 0 or clause.words[-1].scope)
    ]


def _deny_each_other(a: list[Word], b: list[Word]) -> bool:
    for denied, stated in ((a, b), (b, a)):
        if _is_negative(denied) and not _is_negative(stated):
            content = [w for w in denied if w.kind not in (Kind.OPERATOR, Kind.ADVERB)]
            if content and holds_in_order(stated, content):
                return True
    return False


def _is_negative(words: list[Word]) -> bool:
    denials = {"not", "no-longer", "不再", "avoid", "避免"}
    return any(w.base in denials or w.scope & denials or w.role == "without" for w in words)


def _give_rival_values(one: Clause, other: Clause) -> bool:
    """Whether two clauses are the same but for one slot, which can hold only one value."""
    start = _shared_length(one.words, other.words)
    end = _shared_length(one.words[start:][::-1], other.words[start:][::-1])
    a, b = (clause.words[start : len(clause.words) - end] for clause in (one, other))
    if not a or not b:
        return False
    frame = one.words[:start] + one.words[len(one.words) - end :]
    if _are_opposites(a[0], b[0]):
        return bool(frame) or len(a) == len(b) == 1
    if {a[0].base, b[0].base} <= known.COLOURS:  # One can like both green tea and black.
        return bool(frame) and not any(word.base in ("like", "喜欢") for word in frame)
    if _differ_in_amount(a, b):
        return start > 0 or one.shape is not Shape.STATEMENT
    if not _fill_one_slot(a[0], b[0]) or (not start and one.shape is Shape.STATEMENT):
        return False
    return _has_room_for_one(frame, a, b, has_subject=start > 0)


def _has_room_for_one(
    frame: list[Word], a: list[Word], b: list[Word], *, has_subject: bool
) -> bool:
    bases = {word.base for word in frame}
    if bases & known.MANY_VALUED:
        return False
    if bases & known.SINGLE_VALUED or a[0].unit == "period":
        return True
    if bases & {"prefer", "偏好"}:
        return len(a) == len(b) == 1 and not a[0].is_han
    # A Chinese word with no 是 before it is a verb of its own: 手机是新的, 手机贴了膜.
    has_own_verb = any(word.is_han and not word.marks.copula for word in (a[0], b[0]))
    copulas = frame[1:] if has_own_verb else [*frame[1:], a[0], b[0]]
    if has_subject and any(word.marks.copula for word in copulas):
        return True
    are_names = a[0].kind is b[0].kind is Kind.NAME
    if any(word.kind is Kind.VERB for word in (*frame, *a, *b)):
        return are_names and a[0].marks.preposition == "at"
    # With a verb that is not known, two names or places are taken for rivals.
    return are_names or a[0].marks.preposition == "在"


def _shared_length(a: list[Word], b: list[Word]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x.key != y.key), min(len(a), len(b)))


def _are_opposites(a: Word, b: Word) -> bool:
    names = [{word.base, word.text.lower()} for word in (a, b)]
    return any(names[0] & group and names[1] & group for group in known.OPPOSITES)


def _differ_in_amount(a: list[Word], b: list[Word]) -> bool:
    """True of "5 mg" and "10 mg", but not of "2 cats" and "3 dogs"."""
    amounts = [[w for w in side if any(char.isdigit() for char in w.key)] for side in (a, b)]
    rests = [[w.key for w in side if w not in amounts[0] + amounts[1]] for side in (a, b)]
    if not all(amounts) or (all(rests) and rests[0] != rests[1]):
        return False
    rivals = product(*amounts)
    return any(
        x.key != y.key and (x.unit == y.unit or not any(rests)) and _alike(x, y) for x, y in rivals
    )


def _alike(a: Word, b: Word) -> bool:
    """A time and a distance are different things; grams and milligrams are not."""
    if Kind.TIME in (a.kind, b.kind):
        return a.unit == b.unit
    return a.unit == b.unit or a.base == b.base or a.role == b.role


def _fill_one_slot(a: Word, b: Word) -> bool:
    if a.marks.preposition != b.marks.preposition or Kind.VERB in (a.kind, b.kind):
        return False
    is_home_and_town = a.marks.single != b.marks.single and Kind.NAME in (a.kind, b.kind)
    if is_home_and_town and a.marks.preposition == "in":
        return False
    if a.is_adverbial or b.is_adverbial:
        return a.unit == b.unit
    return Kind.OPERATOR not in (a.kind, b.kind) and (a.kind is Kind.NUMBER) == (
        b.kind is Kind.NUMBER
    )
