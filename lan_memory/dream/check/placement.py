"""Decides whether a clause still says the same where it stands in the merged text.

All its words are there. What is left to go wrong is the company that they now keep.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from lan_memory.dream.check import vocabulary as known
from lan_memory.dream.check.alignment import Alignment, split_moved
from lan_memory.dream.check.clauses import Clause, Reading, Shape
from lan_memory.dream.check.doubt import Doubt, misattached, narrowed, qualified
from lan_memory.dream.check.jumps import Jump, holds_in_order
from lan_memory.dream.check.words import Kind, Word, quote
from lan_memory.text.lexicon import word_set

_DENIALS = {"not", "avoid", "避免", "禁止", "忌"}
_EMPHASIS = word_set("ever very 从来 完全 一直")
_WEAK_ROLES = ("in", "of", "对")
_INTRODUCERS = known.HAVING | {"name", "叫"}
# "Likes drinking tea" says what "likes tea" says; "likes watching tennis" does not.
_IMPLIED_VERBS = word_set("name drink eat listen use 喝 吃 听 用 说 讲 有 部署 存 放 运行")
_GENERIC_NOUNS = ("music", "file", "food", "language", "editor", "app", "project", "old", "乐")
_SAME_TENSES = (
    {"participle", "past"},
    {"participle", "state"},
    {"ongoing", "present"},
    {"ongoing", "state"},
)
_PLACE_ENDINGS = tuple("省市区县镇村路街道园店院部系")


@dataclass
class Placement:
    """One clause of an entry, aligned with the merged text."""

    clause: Clause
    source: Reading
    merged: Reading
    sources: list[Reading]
    alignment: Alignment

    def doubts(self) -> Iterator[Doubt]:
        for word, place in self.alignment.items():
            yield from self._word_doubts(word, place)
        order = split_moved(self.alignment)
        if order is None:
            yield Doubt("binding", f"The words of {quote(self.clause.words)} changed places.")
            return
        kept, moved = order
        path = [self.alignment[word] for word in kept]
        yield from self._moved_doubts(path, moved)
        if self.clause.shape is not Shape.MODIFIER or not self.source.head_of(self.clause):
            yield from self._prefix_doubts(path[0])
        for before, after in pairwise(path):
            if before.clause == after.clause:
                yield from self._insertion_doubts(before, after)
            elif not Jump(before, after, path, self.source, self.merged, self.sources).is_sound():
                yield misattached([word for word in path if word.clause == after.clause])
        yield from self._suffix_doubts(path[-1])
        yield from self._attachment_doubts(path)

    def _foreign(self, words: list[Word]) -> list[Word]:
        """Those of the words that this clause does not account for."""
        own = set(self.alignment.values())
        return [word for word in words if word not in own]

    def _origin(self, place: Word) -> Word:
        return next(word for word, other in self.alignment.items() if other is place)

    def _word_doubts(self, word: Word, place: Word) -> Iterator[Doubt]:
        if word.scope != place.scope and not self._is_free_time(word, place):
            yield qualified([word], word.scope ^ place.scope)
        tenses = {_tense(word, self.source), _tense(place, self.merged)}
        if len(tenses) > 1 and tenses not in _SAME_TENSES and not word.is_naming:
            yield Doubt("tense", f"{quote([word])} became {quote([place])}.")
        if (word.marks.link == "or") != (place.marks.link == "or"):
            yield qualified([word], {"or"})
        if not self._keeps_role(word, place):
            yield Doubt("binding", f"The preposition before {quote([word])} differs.")

    def _is_free_time(self, word: Word, place: Word) -> bool:
        """A day may stand on either side of a negation. "Every" may not, nor cross "only"."""
        is_negated = any(other.base == "not" for other in self.alignment)
        is_point = word.kind is Kind.TIME and word.unit != "period"
        return is_point and is_negated and word.scope ^ place.scope == {"not"}

    def _keeps_role(self, word: Word, place: Word) -> bool:
        if word.role == place.role and word.role:
            return True
        is_verb = Kind.VERB in (word.kind, place.kind) or "ing" in (word.ending, place.ending)
        weak = (*_WEAK_ROLES, "to") if is_verb else _WEAK_ROLES
        if word.role:
            role = self._role_over(place, across_items=True)
            return role == word.role or (not place.role and word.role in weak and not role)
        role = place.role if word.is_han else self._role_over(place, across_items=False)
        if not role or (self.clause.shape is Shape.ITEM and role == self._role_of_list()):
            return True
        if not place.role and (is_verb or word.is_adverbial or word.marks.copula):
            return True
        follows_own = place.position == 0 or not self._foreign(
            [self.merged.words[place.position - 1]]
        )
        is_value = word.is_adverbial or word.kind in (Kind.NUMBER, Kind.IDENTIFIER)
        return role in weak and (follows_own or is_value or is_verb)

    def _role_over(self, place: Word, *, across_items: bool) -> str:
        """The preposition that governs a place, looking back over words from other entries."""
        for word in reversed(self.merged.words[: place.position + 1]):
            if word is not place and (word.kind is Kind.VERB or not self._foreign([word])):
                break
            if word.role:
                return word.role
            is_item = across_items and self.merged.clause_of(word).shape is Shape.ITEM
            if word.marks.link and not is_item:
                break
        return ""

    def _role_of_list(self) -> str:
        earlier = self.source.words[: self.clause.words[0].position]
        return next((word.role for word in reversed(earlier) if word.role), "")

    def _moved_doubts(self, path: list[Word], moved: list[list[Word]]) -> Iterator[Doubt]:
        homes = {self.merged.clause_of(word) for word in path}
        for phrase in moved:
            clause = self.merged.clause_of(self.alignment[phrase[0]])
            is_attached = clause.shape is Shape.MODIFIER and self.merged.head_of(clause) in homes
            first = phrase[0]
            keeps_role = first.is_adverbial or first.role == self.alignment[first].role
            if not keeps_role or (clause not in homes and not is_attached):
                yield misattached(phrase)
            yield from self._bound_doubts([self.alignment[word] for word in phrase])

    def _prefix_doubts(self, first: Word) -> Iterator[Doubt]:
        """Words put before a clause must not give it another subject."""
        clause = self.merged.clause_of(first)
        prefix = self._foreign(clause.words[: clause.words.index(first)])
        if not prefix or self._continues_list(clause):
            return
        if not prefix[-1].is_naming:  # Saying who has the name narrows nothing.
            yield from self._restriction_doubts(prefix)
        bare = _outside_phrases(prefix)
        if not bare:
            return
        if self.clause.shape is Shape.ITEM and self.source.head_of(self.clause):
            yield from self._modifier_doubts([w for w in bare if w.kind is not Kind.VERB], first)
        elif self.clause.words[0].marks.copula and bare[0] is clause.words[0]:
            is_description = bare[0].marks.copula  # "is a [landscape] designer"
            yield from self._modifier_doubts(bare, first) if is_description else [misattached(bare)]
        elif self.clause.shape is not Shape.STATEMENT or not self._only_introduces(bare, first):
            yield narrowed(self.clause.words, bare)

    def _continues_list(self, clause: Clause) -> bool:
        """Whether this is a list item that now comes first, straight after the list's frame."""
        head = self.source.head_of(self.clause) if self.clause.shape is Shape.ITEM else None
        return head is not None and head.words[0].key == clause.words[0].key

    def _only_introduces(self, prefix: list[Word], first: Word) -> bool:
        """True of "has a cat named" before "Miso", and of "weekly" before "meeting"."""
        verbs = [word for word in prefix if self._acts_as_verb(word)]
        if any(word.base not in _INTRODUCERS for word in verbs):
            return self._goes_on_as_relative(first)
        if prefix[-1].is_naming:
            return True
        is_users_own = first.is_han and self._origin(first).marks.article  # 用户的生日
        if (first.marks.owned or is_users_own) and not verbs:
            return False
        is_owner = any(word.kind is Kind.PERSON or word.base in "小老阿" for word in prefix)
        if first.marks.copula:
            return self._goes_on_as_relative(first) or first.is_han
        return not is_owner and (not first.is_someone or bool(verbs))

    def _acts_as_verb(self, word: Word) -> bool:
        """A verb that is not listed shows by its object: "booked the exam"."""
        marks = self.merged.words[word.position + 1].marks
        has_object = marks.article and not (marks.preposition or marks.copula or word.is_han)
        return word.kind is Kind.VERB or has_object

    def _goes_on_as_relative(self, first: Word) -> bool:
        later = [place for place in self.alignment.values() if place.clause > first.clause]
        return bool(later) and self.merged.clause_of(later[0]).shape is Shape.MODIFIER

    def _insertion_doubts(self, before: Word, after: Word) -> Iterator[Doubt]:
        inserted = self._foreign(self.merged.words[before.position + 1 : after.position])
        if not inserted:
            return
        yield from self._restriction_doubts(inserted)
        if before.base in ("every", "每") and inserted[0].kind is Kind.NUMBER:
            yield narrowed([before, after], inserted)
        if inserted[0].marks.owned and not inserted[0].is_naming and not after.is_han:
            yield narrowed([before], inserted)
        yield from self._modifier_doubts(_outside_phrases(inserted), after)

    def _modifier_doubts(self, inserted: list[Word], after: Word) -> Iterator[Doubt]:
        """Words put before a noun may describe it, but not count it anew or give it an owner."""
        source = self._origin(after)
        implied = {"name"} if source.marks.copula and not source.role else _IMPLIED_VERBS
        for word in inserted:
            is_new_verb = word.kind is Kind.VERB and word.base not in implied
            is_recount = word.kind is Kind.NUMBER and not word.unit and source.marks.single
            is_foreign_word = not word.text.isascii() and not word.is_han and word.text.islower()
            if word.kind is Kind.PERSON or is_new_verb or is_recount or is_foreign_word:
                yield narrowed([after], [word])
        if inserted and after.marks.owned and not after.is_han and not source.marks.owned:
            yield narrowed([after], inserted)
        if inserted and inserted[0].marks.owned and after.is_han and not source.marks.owned:
            yield narrowed([after], inserted)

    def _suffix_doubts(self, last: Word) -> Iterator[Doubt]:
        """Words put after a clause must not take it back, or turn "cat" into "cat allergy"."""
        clause = self.merged.clause_of(last)
        suffix = self._foreign(clause.words[clause.words.index(last) + 1 :])
        if not suffix or (self.clause.is_fragment and self._shares_words(suffix)):
            return
        yield from self._restriction_doubts(suffix)
        for word in suffix:
            starts_contrast = word.base == "not" and len(suffix[suffix.index(word) :]) > 2
            if word.kind is Kind.OPERATOR and not starts_contrast:
                yield qualified(self.clause.words, {word.base})
        was_name = not self._origin(last).text.islower()
        if suffix[0].position == last.position + 1 and _extends_noun(
            last, suffix, was_name=was_name
        ):
            is_predicate = clause.shape is Shape.STATEMENT and suffix[0].kind is Kind.VERB
            if not (is_predicate or self._refines_place(suffix) or self._shares_words(suffix)):
                yield narrowed([last], suffix)

    def _refines_place(self, suffix: list[Word]) -> bool:
        """A Chinese address runs from large to small, so 上海浦东 is still in 上海."""
        before = self.merged.words[: suffix[0].position]
        before = [word for word in before if word.clause == suffix[0].clause]
        phrase = takewhile(lambda word: word.kind is not Kind.VERB, reversed(before))
        is_place = any(word.marks.preposition == "在" for word in phrase)
        return is_place and all(w.kind is Kind.PLAIN and not w.marks.owned for w in suffix)

    def _shares_words(self, words: list[Word]) -> bool:
        """Whether the words come from another clause of the same entry, which is checked too."""
        keys = {word.key for word in self.source.words if word.clause != self.clause.index}
        return words[0].key in keys or words[-1].key in keys

    def _restriction_doubts(self, extra: list[Word]) -> Iterator[Doubt]:
        """More detail says less under a negation: "no red meat" does not cover "no meat"."""
        if self._shares_words(extra):
            return
        words = self.clause.words
        bases = {word.base for word in words}
        verb = next((word for word in words if word.kind is Kind.VERB), words[-1])
        is_denied = (verb.scope | extra[0].scope) & _DENIALS or (
            extra[0].role == "without" and any(word.role == "without" for word in words)
        )
        if is_denied or bases & {"all", "any", "所有"}:
            is_emphasis = all(word.base in _EMPHASIS and not word.scope for word in extra)
            if extra[0].role not in ("for", "since") and not is_emphasis:
                yield narrowed(words, extra)
        elif bases & {"allergic", "过敏"} and (bare := _outside_phrases(extra)):
            yield narrowed(words, bare)

    def _attachment_doubts(self, path: list[Word]) -> Iterator[Doubt]:
        """A condition or an "or" in a neighbouring clause may govern this one."""
        yield from self._bound_doubts(path)
        yield from self._spreading_doubts(self.merged.clause_of(path[0]))
        yield from self._opening_doubts(self.merged.clause_of(path[-1]))
        homes = {self.merged.clause_of(word) for word in path}
        own_keys = {word.key for word in self.source.words}
        for other in self.merged.clauses:
            if other in homes or not other.is_fragment or self.merged.head_of(other) not in homes:
                continue
            new = [word for word in other.words if word.key not in own_keys]
            operators = {word.base for word in new if word.kind is Kind.OPERATOR}
            is_bare = all(word.kind is Kind.OPERATOR or word.is_adverbial for word in other.words)
            if operators and (is_bare or (operators - {"not"} and not other.is_relative)):
                yield qualified(self.clause.words, operators)
            if new and other.link == "or":
                yield qualified(self.clause.words, {"or"})

    def _spreading_doubts(self, home: Clause) -> Iterator[Doubt]:
        """In "in 2019 visited Rome and bought a house", the year covers both."""
        if home.link != "and" or any(word.kind is Kind.TIME for word in home.words):
            return
        before = self.merged.clauses[home.index - 1].words
        fronted = takewhile(lambda word: word.kind is not Kind.VERB, before)
        own_keys = {word.key for word in self.source.words}
        times = [word for word in fronted if word.kind is Kind.TIME and word.key not in own_keys]
        if times and home.shape is Shape.PREDICATE and any(w.kind is Kind.VERB for w in before):
            yield narrowed(self.clause.words, times)

    def _opening_doubts(self, home: Clause) -> Iterator[Doubt]:
        """An opening such as "if tired" or "at work" covers its whole sentence."""
        opening = next(c for c in reversed(self.merged.clauses[: home.index + 1]) if c.link == ".")
        is_ours = holds_in_order(self.source.words, opening.words)
        is_beyond_head = home is not opening and self.merged.head_of(opening) is not home
        if opening.shape is Shape.MODIFIER and is_beyond_head and not is_ours:
            yield narrowed(self.clause.words, opening.words)

    def _bound_doubts(self, places: list[Word]) -> Iterator[Doubt]:
        for place in places:
            beside = self.merged.words[max(place.position - 1, 0) : place.position + 2]
            for word in self._foreign(beside):
                is_value = place.is_adverbial or place.kind is Kind.NUMBER
                shifts = word.base in known.SHIFTERS or (is_value and word.base in known.BOUNDS)
                is_part_of_name = (
                    word.kind is place.kind is Kind.NAME and word.base in known.REGIONS
                )
                if word.clause == place.clause and (shifts or is_part_of_name):
                    yield narrowed([place], [word])


def _tense(word: Word, text: Reading) -> str:
    """ "Is married" is a `state`, and "married in 2019" a `participle`, which may be either."""
    is_perfect = word.marks.auxiliary == "have"
    goes_on = any(
        other.role == "since" or (is_perfect and other.role == "for" and other.unit)
        for other in text.clause_of(word).words
    )
    if word.ending != "ed":
        return "present"
    if goes_on:
        return "ongoing"
    if word.marks.auxiliary:
        return "past"
    return "state" if word.marks.copula else "participle"


def _outside_phrases(words: list[Word]) -> list[Word]:
    """The words that are not a time, a manner, a name given or part of a prepositional phrase."""
    bare = []
    for _, run in groupby(enumerate(words), lambda pair: pair[1].position - pair[0]):
        in_phrase = False
        for _, word in run:
            starts_phrase = bool(word.role) and word.kind is not Kind.VERB
            in_phrase = starts_phrase or (in_phrase and word.kind is not Kind.VERB)
            if word.is_naming and word is not words[-1]:
                in_phrase = True
            if not in_phrase and not word.is_adverbial:
                bare.append(word)
            in_phrase = in_phrase and not word.is_adverbial
    return bare


def _extends_noun(last: Word, suffix: list[Word], *, was_name: bool) -> bool:
    first = suffix[0]
    if first.marks.owned:
        return not first.is_naming
    if first.kind is Kind.IDENTIFIER and first.text.startswith("-"):  # A flag changes a command.
        return not first.role
    if first.role or first.is_adverbial or first.is_naming or first.base in _GENERIC_NOUNS:
        return False
    if first.kind in (Kind.NUMBER, Kind.IDENTIFIER, Kind.OPERATOR) or last.is_adverbial:
        return False
    if last.kind is Kind.VERB or first.marks.copula:
        return False
    if first.is_han:
        return first.kind is not Kind.VERB and not suffix[-1].text.endswith(_PLACE_ENDINGS)
    if first.kind is Kind.NAME:
        return not was_name
    return first.ending not in ("ed", "ing")
