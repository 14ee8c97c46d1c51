"""Puts the turns of the history's index in order for a query: by its words, and by its dates."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from lan_memory.recall.query import Query
from lan_memory.text.tokens import index_terms, is_unspaced

MAX_QUERY_TERMS = 64

_NEWEST = "at DESC, position DESC"
_ALL = "FROM turns WHERE 1"
_MATCHING = "FROM terms CROSS JOIN turns ON turns.rowid = terms.rowid WHERE terms MATCH :match"
_BEST = f"bm25(terms), {_NEWEST}"
# Summaries, then each chat's first turn, then each one's second: a few results show many chats.
_OVERVIEW = (
    "sources = '', row_number() OVER (PARTITION BY session, sources = '' ORDER BY "
    f"iif(sources = '', at, ''), iif(sources = '', position, 0), at DESC), {_NEWEST}"
)


@dataclass(frozen=True)
class HistorySearch:
    """`where` holds further conditions, each after an AND, and `values` their parameters."""

    db: Connection
    where: str
    values: dict[str, str]

    def page(self, query: Query, limit: int, offset: int) -> tuple[list[int], int]:
        """The numbers of the turns on one page, and how many there are in all."""
        if dated := self._by_date(query):
            return dated[offset : offset + limit], len(dated)
        source, order = (_MATCHING, _BEST) if query.text else (_ALL, _NEWEST)
        for match in _expressions(index_terms(query.text)) if query.text else [""]:
            count = f"SELECT count(*) {source}{self.where}"
            if total := self.db.execute(count, self.values | {"match": match}).fetchone()[0]:
                return self._numbers(source, f"{order} LIMIT {limit} OFFSET {offset}", match), total
        return [], 0

    def _by_date(self, query: Query) -> list[int]:
        """Empty unless the query names a time at which something was said.

        That time's matches come first, and then its summaries, which may say it in other words.
        What matches at other times comes last, since people misremember when.
        """
        past = [period for period in query.periods if not period.is_ahead]
        days = " OR ".join(f"at >= '{a}' AND at < '{b}'" for each in past for a, b in each.spans)
        if not days or not (of_then := self._numbers(f"{_ALL} AND ({days})", _OVERVIEW)):
            return []
        of_time = {term for period in past for term in index_terms(period.words)}
        telling = (word for word in query.words if word.kind in ("topic", "task"))
        others = [
            w.term for w in telling if w.term not in of_time and (len(w.places) > 1 or w.related)
        ]
        if not others:
            is_literal = all(period.may_be_literal for period in past)
            return _once(of_then, self._matching(of_time) if is_literal else [])
        anywhere, then = self._matching(others), set(of_then)
        matches = [number for number in anywhere if number in then]
        every_term = " ".join(f'"{term}"' for term in [*of_time, *others][:MAX_QUERY_TERMS])
        literal = self._numbers(_MATCHING, _BEST, every_term)  # "in Spring Boot" is no season.
        if matches:
            of_then = self._numbers(f"{_ALL} AND sources != '' AND ({days})", _NEWEST)
        return _once(matches, literal, of_then, anywhere)

    def _matching(self, terms: Iterable[str]) -> list[int]:
        found = (self._numbers(_MATCHING, _BEST, match) for match in _expressions(terms))
        return next(filter(None, found), [])

    def _numbers(self, source: str, order: str, match: str = "") -> list[int]:
        select = f"SELECT turns.rowid {source}{self.where} ORDER BY {order}"
        return [number for (number,) in self.db.execute(select, self.values | {"match": match})]


def _once(*lists: list[int]) -> list[int]:
    return list(dict.fromkeys(number for numbers in lists for number in numbers))


def _expressions(query_terms: Iterable[str]) -> list[str]:
    """FTS5 queries, the stricter first. Lone Chinese characters match nearly anything, so they
    count only when no word does, and only in a short query.
    """
    terms = list(dict.fromkeys(query_terms))[:MAX_QUERY_TERMS]
    characters = [term for term in terms if len(term) == 1 and is_unspaced(term)]
    words = [term for term in terms if term not in characters]
    groups = [words, characters if len(characters) <= 2 else []]
    return [" OR ".join(f'"{term}"' for term in group) for group in groups if group]
