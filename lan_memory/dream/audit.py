"""Has a second call check the merges, and tests that call with merges known to be bad."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from lan_memory.dream.answer import parse_verdicts
from lan_memory.dream.asking import Asker
from lan_memory.dream.controls import Pair, draw
from lan_memory.dream.grouping import fits_one_batch
from lan_memory.dream.records import Audit, Change
from lan_memory.llm.answers import CutOffError
from lan_memory.text.encoding import dump_json

DOUBTED = "doubted"
PAIRS_A_CALL = 20


class Auditor:
    """For one dream. No verdict is kept for another, whose model may be worse."""

    def __init__(self, asker: Asker, system: str, record: Audit) -> None:
        self._asker, self._system, self._record = asker, system, record
        self._chance = Random()
        self._is_same: dict[str, bool] = {}

    def hear(self, merges: Sequence[Change]) -> bool:
        """False if a call that mattered got no answer."""
        is_whole = True
        for batch in _batches(merges):
            if not self._record.controls_passed:
                is_whole &= self._asker.persist(batch, self._ask, _halves)
        return is_whole

    def decided(self, merge: Change) -> Change:
        """Only once all is heard: a control that passes in the last call voids the first too."""
        if self._record.controls_passed:
            reason = "The model passed a merge that is known to be bad, so it is not trusted."
            return merge.decided("held", "untrusted", reason)
        if merge.id not in self._is_same:
            return merge.decided("held", "unaudited", "The audit gave no verdict on it.")
        if not self._is_same[merge.id]:
            return doubted(merge)
        return merge.decided("planned", "checked", "The audit found nothing lost or added.")

    def _ask(self, merges: Sequence[Change]) -> None:
        """No text needs masking here: a merge with a secret waits, and is not audited."""
        real = [_pair(merge) for merge in merges]
        controls = draw(real, self._chance)
        mixed = [*zip(real, merges, strict=True), *((control, None) for control in controls)]
        self._chance.shuffle(mixed)
        numbered = {str(number): each for number, each in enumerate(mixed, 1)}
        pairs = [{"id": key, **pair._asdict()} for key, (pair, _) in numbered.items()]
        verdicts = self._asker.complete(self._system, dump_json({"pairs": pairs}), parse_verdicts)

        tested = [verdicts.get(key, []) for key, (_, merge) in numbered.items() if not merge]
        answered = [key for key in numbered if key in verdicts]
        if answered and not any(tested) and answered == list(numbered)[: len(answered)]:
            raise CutOffError  # It stopped before the first control, and so was never tested.
        self._record.calls += 1
        self._record.controls += len(controls)
        self._record.controls_passed += sum(map(any, tested))
        for key, (_, merge) in numbered.items():
            if merge and key in verdicts:
                self._is_same[merge.id] = all(verdicts[key])


def doubted(merge: Change) -> Change:
    return merge.decided("held", DOUBTED, "The audit found that it changes what the entries say.")


def _pair(merge: Change) -> Pair:
    return Pair(tuple(source.content for source in merge.sources), merge.content)


def _batches(merges: Sequence[Change]) -> Iterator[list[Change]]:
    """A call holds one scope, as every call of a dream does."""
    scopes: dict[str, list[Change]] = defaultdict(list)
    for merge in merges:
        scopes[merge.scope].append(merge)
    for scoped in scopes.values():
        batch: list[Change] = []
        for merge in scoped:
            texts = [text for each in (*batch, merge) for text in each.texts]
            if batch and (len(batch) == PAIRS_A_CALL or not fits_one_batch(texts)):
                yield batch
                batch = []
            batch.append(merge)
        yield batch


def _halves(merges: Sequence[Change]) -> list[Sequence[Change]]:
    middle = len(merges) // 2
    return [merges[:middle], merges[middle:]] if middle else []
