"""A clause that the merged text spreads over several: lists, shared subjects and asides."""

from dataclasses import dataclass
from itertools import dropwhile

from lan_memory.dream.check.clauses import Clause, Reading, Shape
from lan_memory.dream.check.words import Kind, Word


def holds_in_order(words: list[Word], wanted: list[Word]) -> bool:
    keys = iter(word.key for word in words)
    return all(word.key in keys for word in wanted)


@dataclass
class Jump:
    """Two neighbouring words of an entry that the merged text puts in different clauses."""

    before: Word
    after: Word
    path: list[Word]
    source: Reading
    merged: Reading
    sources: list[Reading]

    @property
    def _start(self) -> Clause:
        return self.merged.clause_of(self.before)

    @property
    def _end(self) -> Clause:
        return self.merged.clause_of(self.after)

    @property
    def _left_behind(self) -> list[Word]:
        return [word for word in self._start.words if word.position > self.before.position]

    @property
    def _stepped_over(self) -> list[Word]:
        return [word for word in self._end.words if word.position < self.after.position]

    @property
    def _between(self) -> list[Clause]:
        return self.merged.clauses[self._start.index + 1 : self._end.index]

    def is_sound(self) -> bool:
        if any(not word.is_adverbial for word in self._stepped_over):
            return self._shares_ending()
        if self._left_behind and self._left_behind[0].marks.owned and not self._renames():
            return False
        if self.merged.introducer_before(self._end) in self._left_behind:
            return False
        if self._end.link == "and" and self._borrows_modifier():
            return False
        if self._end.shape is Shape.MODIFIER:
            return self._adds_aside()
        if self._end.shape is Shape.PREDICATE:
            return self._shares_subject()
        return self._end.shape is Shape.ITEM and self._shares_beginning()

    def _renames(self) -> bool:
        return self._left_behind[0].is_naming or self._left_behind[0].base == "名"

    def _shares_ending(self) -> bool:
        """ "Staging [and production] listen on 8443": both must have had the whole ending."""
        if self._left_behind or self._end.link not in ("and", "nor"):
            return False
        if any(clause.shape is not Shape.ITEM for clause in self._between):
            return False
        ending = [word for word in self._end.words if word.position >= self.after.position]
        if any(word not in self.path for word in ending):
            return False
        starts_verb = self.after.marks.copula or (
            self.after.kind is Kind.VERB and not self.after.is_naming
        )
        return self._was_said(self._end.words, by_itself=starts_verb or self.after.marks.owned)

    def _shares_beginning(self) -> bool:
        """ "Allergic to [peanuts and] shrimp": both must have had the whole beginning."""
        if self._end.link == "." or any(c.shape is not Shape.ITEM for c in self._between):
            return False
        rest = self._left_behind
        if not rest or (self._end.link == "," and not self._looks_like_list()):
            return not self._between or self._looks_like_list()
        beginning = [word for word in self._start.words if word not in rest]
        if any(word not in self.path for word in beginning):
            return False
        # In "plays piano and tennis on Sundays", the day would spread to the piano.
        # In "drinks coffee with milk and tea", the tea would join the milk.
        is_open = bool(_circumstance(rest[1:])) and not rest[-1].is_adverbial
        if is_open and rest[-1].role and not _circumstance(self._end.words):
            return False
        spreading = [] if _circumstance(rest) else _circumstance(self._end.words[1:])
        ends_frame = self.before.kind is Kind.VERB or bool(rest[0].role) or rest[0].marks.copula
        return self._was_said(self._start.words + spreading, by_itself=ends_frame)

    def _borrows_modifier(self) -> bool:
        """In "a red car and bike", and in 红色的车和包, both things are red."""
        first = self._left_behind
        if self.after.is_han:
            is_described = any(word.marks.owned for word in first[1:])
            is_bare = not any(w.marks.owned or w.kind is Kind.VERB for w in self._end.words)
            return is_described and is_bare
        had_article = any(w.key == self.after.key and w.marks.single for w in self.source.words)
        return had_article and not self.after.marks.article and len(first) > 1

    def _looks_like_list(self) -> bool:
        later = self.merged.clauses[self._start.index + 1 :]
        return any(clause.link in ("and", "nor") and clause.shape is Shape.ITEM for clause in later)

    def _shares_subject(self) -> bool:
        """ "Alice [likes tea and] lives in Leeds"."""
        if any(clause.shape is Shape.STATEMENT for clause in self._between):
            return False
        if self._end.words[0].marks.by_user:
            return False
        ours = [word for word in self._start.words if word in self.path]
        earlier = [word for word in self._start.words if word.position < ours[0].position]
        is_object = any(word.kind is Kind.VERB and not word.is_naming for word in earlier)
        if is_object and not self.after.is_han:  # "Has a sister and lives in Leeds"
            return False
        rest = self._left_behind
        return not rest or not rest[0].is_someone or rest[0].marks.copula or bool(rest[0].role)

    def _adds_aside(self) -> bool:
        """ "Has a cat [named Miso], adopted in 2021"."""
        if any(clause.shape is not Shape.MODIFIER for clause in self._between):
            return False
        verbs = [w for w in self._left_behind if w.kind is Kind.VERB and not w.is_naming]
        if self._end.link == "who":
            return not verbs
        has_rival = any(word.is_someone and not word.role for word in self._left_behind)
        return not (verbs and has_rival)

    def _was_said(self, words: list[Word], *, by_itself: bool) -> bool:
        return any(
            holds_in_order(source.words, words)
            for source in self.sources
            if by_itself or source is not self.source
        )


def _circumstance(words: list[Word]) -> list[Word]:
    """The words from the first time, manner or prepositional phrase on."""
    return list(dropwhile(lambda word: word.role in ("", "of") and not word.is_adverbial, words))
