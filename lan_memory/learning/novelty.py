"""Tells a new fact from one that is stored, waiting, rejected or forgotten, in other words too."""

import re
from functools import cached_property, lru_cache

from lan_memory.caller import Caller
from lan_memory.memory.memories import visible_scopes
from lan_memory.store import Store
from lan_memory.store.change import Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry, Row
from lan_memory.text import speech
from lan_memory.text.tokens import index_terms, is_unspaced

_NEGATED = "¬"
_LESSER = ">"
_DECISIONS_READ = 2000
_CHARACTERS_READ = 1000
_NEGATION = r"\b(?:not|no|never|cannot)\b|[不没]|(?<![特分区级类性识])别(?!人)"
# Chinese has no spaces, so the look-arounds keep a word from being cut out of others, as 目前 out
# of 项目前端 or 本人 out of 日本人.
_SPEAKER = (
    r"\b(?:the )?user(?:'s)?\b(?! (?:service|table|interface|guide|data)\b)"
    r"|(?<![日版脚剧文成基])本人|用户(?![表端名组]|服务|中心|界面|数据|系统|模块|手册|文档)"
)
_FILLER = (
    r"\b(?:now|currently|still|really|actually)\b|(?<![出发实体表呈])现在|(?<![项节题栏科条])目前"
    r"|(?<!尤)其实|(?<![认天仿传写])真的|(?<![独奇模])特别|非常(?!规)|比较|(?<![统唯万周第])一直"
)
_COMPARISON = r"\b(?:over|than|instead of)\b|而不是|比"

Gist = frozenset[str]


@lru_cache(maxsize=4096)
def gist(text: str) -> Gist:
    """What a statement says, whoever words it: "I live in Porto" and "User lives in Porto"."""
    text = re.sub(f"{_SPEAKER}|{_FILLER}", " ", speech.plain(text))
    marks = {_NEGATED} if re.search(_NEGATION, text) else set()
    # "Tea over coffee" has the same words as "coffee over tea".
    for lesser in re.split(_COMPARISON, text)[1:]:
        marks.update(_LESSER + term for term in words(lesser)[:1])
    return frozenset([*words(text), *marks])


def words(text: str) -> list[str]:
    """Stems and single Chinese characters, since pairs change with every change of wording."""
    return [term for term in index_terms(text) if len(term) == 1 or not is_unspaced(term)]


class Novelty:
    """For one run of proposals. It remembers those that it admits."""

    def __init__(self, store: Store, changes: ChangeLog) -> None:
        self._store, self._changes = store, changes
        self._admitted: list[Entry] = []

    def admit(self, row: Row) -> bool:
        """For a fact that a rule found, which is never proposed twice."""
        fact = Entry("inbox", "", row)
        said = gist(fact.content)
        if not _terms(said) or self._changes.was_removed(fact.content):
            return False
        if any(_repeats(fact, known) for known in self._stored_with(said)):
            return False
        decided = filter(None, (change.entry for change in self._decisions))
        if any(_repeats(fact, known) for known in [*self._admitted, *decided]):
            return False
        self._admitted.append(fact)
        return True

    def stored_as(self, fact: Entry, by_tool: list[Entry], *, is_correction: bool) -> Entry | None:
        """The entry that says this already. What its turn saved `by_tool` may be worded freely."""
        said = gist(fact.content)
        for known in self._stored_with(said):
            # A correction may only take something away, and then the old fact has all its words.
            stored = gist(known.content[:_CHARACTERS_READ])
            is_same = stored == said if is_correction else _covers(stored, said)
            if is_same and _shares_a_scope(fact, known) and fact.on in ("", known.on or fact.on):
                return known
        quoted = said & gist(fact.quote)  # Any of these that it lacks is news.
        alike = (known for known in by_tool if mostly_shares(gist(known.content), said))
        return next((known for known in alike if quoted <= gist(known.content)), None)

    def was_dropped_since(self, fact: Entry, at: str) -> bool:
        """Whether the user forgot or rejected this after saying it. Said anew, it counts again."""
        if self._changes.was_removed(fact.content, since=at):
            return True
        later = (change.entry for change in self._decisions if change.at >= at)
        said = gist(fact.content)
        return any(
            _covers(gist(known.content[:_CHARACTERS_READ]), said)
            or (known.quote == fact.quote and mostly_shares(gist(known.content), said))
            for known in later
            if known
        )

    def _stored_with(self, said: Gist) -> list[Entry]:
        if not (terms := _terms(said)):
            return []
        holding = "WHERE rowid IN (SELECT rowid FROM terms WHERE terms MATCH ?)"
        clauses = f"{holding} AND layer != 'forgotten' LIMIT 200"
        return self._store.select(clauses, [" ".join(f'"{term}"' for term in terms)])

    @cached_property
    def _decisions(self) -> list[Change]:
        """What was forgotten or rejected, and proposals as they stood before the user's edit."""
        decided = (
            "layer != 'note' AND (removed IS NOT NULL OR (layer = 'inbox' AND absorbed NOT NULL))"
        )
        clauses = f"WHERE {decided} ORDER BY number DESC LIMIT {_DECISIONS_READ}"
        return self._changes.record.changes(clauses)


def _terms(said: Gist) -> list[str]:
    """Without the marks that `gist` adds."""
    return [term for term in said if term[0] not in (_NEGATED, _LESSER)]


def _shares_a_scope(fact: Entry, known: Entry) -> bool:
    return known.scope in visible_scopes(Caller(project=fact.scope))


def mostly_shares(one: Gist, other: Gist) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))


def _repeats(fact: Entry, known: Entry) -> bool:
    if not _shares_a_scope(fact, known) and not _shares_a_scope(known, fact):
        return False
    said = gist(fact.content)
    texts = filter(None, [known.content[:_CHARACTERS_READ], known.text("quote")])
    return any(_covers(gist(text), said) for text in texts)


def _covers(known: Gist, said: Gist) -> bool:
    """A long text holds any few words by chance, so it does not count."""
    same_sense = (_NEGATED in known) == (_NEGATED in said)
    return same_sense and said <= known and len(known) <= 3 * len(said) + 3
