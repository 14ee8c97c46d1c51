"""Empties the outbox into EverOS, and tells EverOS when to extract."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lan_memory.clock import Clock
from lan_memory.everos.client import MOST_MESSAGES, Client, EverosDownError, EverosError
from lan_memory.everos.outbox import Outbox, Queued, State
from lan_memory.runtime.batching import Waiting, flush_reason
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.scheduler import Backoff
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size

_BATCH_BYTES = 800_000  # A reverse proxy's usual limit is 1 MB.
_ADD_SECONDS = 30.0
_FLUSH_SECONDS = 400.0  # EverOS gives its own extraction 360 s.
_FAILED = {"add": "Turns are kept until they can be sent.", "flush": "Extraction is put off."}


@dataclass
class _Batch:
    names: list[str] = field(default_factory=list)
    turns: list[Queued] = field(default_factory=list)
    size: int = 0


class Delivery:
    """Hold the sender's lock to use it."""

    def __init__(self, outbox: Outbox, faults: Faults, clock: Clock) -> None:
        self._outbox, self._faults, self._clock = outbox, faults, clock
        # A flush that fails may have cost tokens, so it is tried again less eagerly.
        self._backoffs = {"add": Backoff(1, 60), "flush": Backoff(5, 900)}

    def run(self, client: Client, *, at_once: bool = False) -> None:
        """One round. `at_once` waits neither for a trigger nor after a failure."""
        if not at_once and not self._backoffs["add"].is_over:
            return
        state = self._outbox.state()
        for step, action in (("add", self._add), ("flush", self._flush)):
            if at_once or self._backoffs[step].is_over:
                errors: list[EverosError] = []
                try:
                    action(client, state, errors, at_once)
                except EverosDownError as error:
                    errors.append(error)
                self._backoffs[step].note(failed=bool(errors))
                if errors:
                    self._faults.report(_FAILED[step], f"{_FAILED[step]} {errors[-1]}")
                else:
                    self._faults.clear(_FAILED[step])
                self._outbox.save(state)

    def _add(self, client: Client, state: State, errors: list[EverosError], _: bool) -> None:
        refused: set[str] = set()
        while batch := self._next_batch(refused):
            session = batch.turns[0].session
            refused.add(session)
            with _collecting(errors):
                messages = [m for turn in batch.turns for m in _messages(turn, client)]
                client.add(session, messages, _ADD_SECONDS)
                state.unflushed += [Waiting(session, t.at / 1000, _size(t)) for t in batch.turns]
                self._outbox.save(state)
                self._outbox.remove(batch.names)
                refused.remove(session)

    def _flush(
        self, client: Client, state: State, errors: list[EverosError], at_once: bool
    ) -> None:
        reason = flush_reason(state.unflushed, self._clock().timestamp())
        if not state.unflushed or not (reason or at_once):
            return
        # EverOS drops a message that is sent again only while the first is still in its buffer.
        held = {turn.session for _, turn in self._outbox.turns()}
        if reason == "chat" and not at_once:
            held.add(state.unflushed[-1].session)
        for session in dict.fromkeys(w.session for w in state.unflushed if w.session not in held):
            with _collecting(errors):
                client.flush(session, _FLUSH_SECONDS)
                state.unflushed = [w for w in state.unflushed if w.session != session]
                self._outbox.save(state)

    def _next_batch(self, skipped: set[str]) -> _Batch | None:
        """The oldest chat's turns. A retry begins as the first try did."""
        batch = _Batch()
        for name, turn in self._outbox.turns():
            if turn.session in skipped or (batch.turns and turn.session != batch.turns[0].session):
                continue
            batch.size += byte_size(turn.model_dump_json()) + 200
            if batch.turns and batch.size > _BATCH_BYTES:
                break
            batch.names.append(name)
            batch.turns.append(turn)
            if len(batch.turns) == MOST_MESSAGES // 2:
                break
        return batch if batch.turns else None


@contextmanager
def _collecting(errors: list[EverosError]) -> Iterator[None]:
    """A chat that EverOS refuses does not hold up the others. An outage ends the round."""
    try:
        yield
    except EverosDownError:
        raise
    except EverosError as error:
        errors.append(error)


def _messages(turn: Queued, client: Client) -> list[Row]:
    sides = [("user", client.user_id, turn.user), ("assistant", client.agent_id, turn.reply)]
    return [
        {"sender_id": sender, "role": role, "timestamp": turn.at + place, "content": text}
        for place, (role, sender, text) in enumerate(sides)
        if text
    ]


def _size(turn: Queued) -> int:
    return byte_size(turn.user) + byte_size(turn.reply)
