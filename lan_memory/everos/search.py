"""Asks EverOS about the user and the agent side by side, and takes what comes in time."""

import threading
import time
from collections.abc import Sequence
from datetime import date

from lan_memory.everos.client import Client, EverosDownError, EverosError, Owner, everos_id
from lan_memory.everos.findings import Finding, interleaved, read_findings
from lan_memory.recall.query import read_query
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.scheduler import Backoff
from lan_memory.text.budget import both_ends
from lan_memory.text.secrets import SecretPolicy, screen

TURN_SECONDS = 1.0
ASKED_SECONDS = 8.0
_TURN_RESULTS = 3
_MOST_RESULTS = 20
_READ_CHARACTERS = 24_000
_QUERY_CHARACTERS = 1000
_OWNERS: tuple[Owner, ...] = ("user", "agent")


class Searches:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._backoff = Backoff(5, 120)

    def asked(
        self, client: Client, query: str, policy: SecretPolicy, limit: int, owners: Sequence[Owner]
    ) -> list[Finding]:
        """By meaning too, where the server has the models for it."""
        limit = min(limit, _MOST_RESULTS)
        question = _Question(client, query, policy, limit, ["hybrid", "keyword"], ASKED_SECONDS)
        return self._ask(question, owners)[:limit]

    def for_turn(
        self, client: Client, message: str, policy: SecretPolicy, session: str
    ) -> list[Finding]:
        """By keyword, which needs no model call. After a failure, turns go without for a while."""
        question = _Question(client, message, policy, 2 * _TURN_RESULTS, ["keyword"], TURN_SECONDS)
        if not question.topics or not self._backoff.is_over:
            return []
        this_chat = everos_id(session) if session else None
        return [
            finding
            for finding in self._ask(question, _OWNERS)
            if finding.session != this_chat and not finding.terms.isdisjoint(question.topics)
        ][:_TURN_RESULTS]

    def _ask(self, question: "_Question", owners: Sequence[Owner]) -> list[Finding]:
        answers = question.ask(owners)
        errors = [answer for answer in answers if isinstance(answer, Exception)]
        self._backoff.note(failed=bool(errors))
        with self._faults.catching("Searching EverOS"):
            if errors:
                raise errors[0]
        found = interleaved(*(answer for answer in answers if isinstance(answer, list)))
        return list({finding.id: finding for finding in found}.values())


class _Question:
    def __init__(
        self,
        client: Client,
        text: str,
        policy: SecretPolicy,
        limit: int,
        methods: Sequence[str],
        seconds: float,
    ) -> None:
        self._client, self._policy, self._limit = client, policy, limit
        self._methods, self._seconds = methods, seconds
        masked = screen(both_ends(text, _READ_CHARACTERS), policy).text
        self._text = both_ends(masked, _QUERY_CHARACTERS - 1)
        # A lone Chinese character is a topic only when it is known to be a word.
        self.topics = {
            word.term
            for word in read_query(self._text, date.min).words
            if word.kind == "topic" and (len(word.places) > 1 or word.related)
        }

    def ask(self, owners: Sequence[Owner]) -> list[list[Finding] | Exception]:
        """Daemon threads, so that neither a slow name look-up nor a stuck server holds Lan."""
        late = EverosDownError(
            f"EverOS at {self._client.url} took over {self._seconds:g} s. Check that it is well."
        )
        answers: dict[Owner, list[Finding] | Exception] = dict.fromkeys(owners, late)

        def answer(owner: Owner) -> None:
            try:
                answers[owner] = self._search(owner, self._methods)
            except Exception as error:  # noqa: BLE001 - raised again in the thread that asked
                answers[owner] = error

        deadline = time.monotonic() + self._seconds
        threads = [threading.Thread(target=answer, args=[owner], daemon=True) for owner in owners]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return list(answers.values())

    def _search(self, owner: Owner, methods: Sequence[str]) -> list[Finding]:
        try:
            data = self._client.search(owner, self._text, methods[0], self._limit, self._seconds)
        except EverosError as error:
            if error.code == "PROVIDER_NOT_CONFIGURED" and methods[1:]:
                return self._search(owner, methods[1:])
            raise
        return read_findings(data, self.topics, self._policy)
