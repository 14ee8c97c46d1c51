"""The learning call: one batch of turns goes to the model, and what is borne out is kept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lan_memory.chats.bond import Bond, Bonds
from lan_memory.chats.turn import Turn
from lan_memory.errors import StorageError
from lan_memory.learning.asking import Asker, objects_in, text_in
from lan_memory.learning.backlog import Backlog
from lan_memory.learning.bonding import bond_notes
from lan_memory.learning.facts import verified_facts
from lan_memory.learning.keeping import Keeper
from lan_memory.learning.question import Questions, numbered, question
from lan_memory.learning.summaries import Summaries
from lan_memory.llm import Model
from lan_memory.llm.answers import UnusableAnswerError
from lan_memory.runtime.erasure import Erasure, Reach
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.store import Store
from lan_memory.store.entry import Row

_SAID = ("content", "quote")
_KEYS = ("facts", "summary", "steps", "private", "bond")


@dataclass
class Reader:
    store: Store
    forgotten: Forgotten
    erasure: Erasure
    asker: Asker
    questions: Questions
    keeper: Keeper
    summaries: Summaries
    bonds: Bonds

    def read(self, batch: Sequence[Turn], model: Model, backlog: Backlog) -> Counter[str]:
        known, so_far = self.questions.known(batch), self.summaries.so_far(batch)
        persona = batch[0].persona  # An imported chat has none.
        bond = self.bonds.get(persona).within(batch[0].project) if persona else Bond()
        answer = self.asker.ask(model, "learn", question(batch, known, so_far, bond), _KEYS)
        if not isinstance(answer.get("facts") or [], list):
            raise UnusableAnswerError('The model\'s "facts" is not a list.')
        private = _private(answer, batch)
        if private and (failure := self.erasure.erase(Reach(frozenset(t.origin for t in private)))):
            raise StorageError(failure.text)
        with self.store.lock():
            # While the model read, a turn may have been forgotten, erased or taken off the record.
            waiting = {(turn.origin, turn.user) for turn in backlog.turns()}
            hidden = self.forgotten.reach.turns
            kept = [t for t in batch if (t.origin, t.user) in waiting and t.origin not in hidden]
            by_any_id = {entry.id: entry for entry in known.values()} | known
            facts = (fact for fact in verified_facts(answer, batch, by_any_id) if fact.turn in kept)
            counts = self.keeper.keep(facts)
            stated = [text_in(item, key) for item in objects_in(answer, "facts") for key in _SAID]
            about_user = [*filter(None, stated), *(entry.content for entry in known.values())]
            notes = bond_notes(answer, batch, about_user, bond.notes) if persona else ()
            origins = {turn.origin for turn in kept}
            self.bonds.add(persona, [note for note in notes if note.origin in origins])
            if len(kept) == len(batch) and so_far.summary == self.summaries.so_far(batch).summary:
                self.summaries.keep(answer, batch, so_far)
            backlog.remove(kept)
        return counts + Counter(messages=len(batch), erased=len(private))


def _private(answer: Row, batch: Sequence[Turn]) -> list[Turn]:
    listed = answer.get("private")
    numbers = set(map(str, listed)) if isinstance(listed, list) else set()
    return [turn for number, turn in numbered(batch).items() if number in numbers]
