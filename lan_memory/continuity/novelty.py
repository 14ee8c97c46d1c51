"""Tells a new fact from one that is stored, waiting, rejected or forgotten, in other words too."""

import re
from functools import cached_property, lru_cache

from lan_memory.continuity import speech
from lan_memory.models import GLOBAL_SCOPE, Entry, Row
from lan_memory.store import Store
from lan_memory.store.history import History
from lan_memory.text.tokens import index_terms, is_unspaced

NEGATED = "¬"
_DECISIONS_READ = 2000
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
    marks = {NEGATED} if re.search(_NEGATION, text) else set()
    # "Tea over coffee" has the same words as "coffee over tea".
    for lesser in re.split(_COMPARISON, text)[1:]:
        marks.update(f">{term}" for term in words(lesser)[:1])
    return frozenset([*words(text), *marks])


def words(text: str) -> list[str]:
    """Stems and single Chinese characters, since pairs change with every change of wording."""
    return [term for term in index_terms(text) if len(term) == 1 or not is_unspaced(term)]


class Novelty:
    """For one run of proposals. It remembers those that it admits."""

    def __init__(self, store: Store, history: History) -> None:
        self._store, self._history = store, history
        self._admitted: list[Entry] = []

    def admit(self, row: Row) -> bool:
        fact = Entry("inbox", "", row)
        said = gist(fact.content)
        terms = [term for term in said if term[0] not in (NEGATED, ">")]
        if not terms or self._history.was_removed(fact.content):
            return False
        if any(_repeats(fact, known) for known in self._stored_with(terms)):
            return False
        if any(_repeats(fact, known) for known in [*self._admitted, *self._decided]):
            return False
        self._admitted.append(fact)
        return True

    def _stored_with(self, terms: list[str]) -> list[Entry]:
        holding = "WHERE rowid IN (SELECT rowid FROM terms WHERE terms MATCH ?) LIMIT 200"
        return self._store.select(holding, [" ".join(f'"{term}"' for term in terms)])

    @cached_property
    def _decided(self) -> list[Entry]:
        """What was forgotten or rejected, and proposals as they stood before the user's edit."""
        decided = "layer != 'note' AND (removed IS NOT NULL OR (layer = 'inbox' AND absorbed))"
        clauses = f"WHERE {decided} ORDER BY start DESC LIMIT {_DECISIONS_READ}"
        return [change.entry for change in self._history.record.changes(clauses) if change.entry]


def _repeats(fact: Entry, known: Entry) -> bool:
    if known.scope not in (GLOBAL_SCOPE, fact.scope) and fact.scope != GLOBAL_SCOPE:
        return False
    said = gist(fact.content)
    texts = filter(None, [known.content[:1000], known.text("quote")])
    return any(_covers(gist(text), said) for text in texts)


def _covers(known: Gist, said: Gist) -> bool:
    """A long text holds any few words by chance, so it does not count."""
    same_sense = (NEGATED in known) == (NEGATED in said)
    return same_sense and said <= known and len(known) <= 3 * len(said) + 3
