"""A chat's summary and open steps, as the model wrote them. One summary covers a chat's day."""

from collections.abc import Sequence
from dataclasses import replace

from lan_memory.chats.chats import Chats
from lan_memory.chats.journal import Journal
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.chats.state import Chat, Note
from lan_memory.chats.turn import Turn
from lan_memory.clock import local_moment, timestamp
from lan_memory.learning.asking import texts_in
from lan_memory.learning.topics import MAX_STEPS, STEP_BYTES
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.settings import Config
from lan_memory.store.entry import Row
from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line, well_formed
from lan_memory.text.secrets import screen

SUMMARY_BYTES = 700


class Summaries:
    def __init__(
        self, config: Config, chats: Chats, journal: Journal, forgotten: Forgotten
    ) -> None:
        self._config, self._chats = config, chats
        self._journal, self._forgotten = journal, forgotten

    def so_far(self, batch: Sequence[Turn]) -> Chat:
        """What the model builds on: the summary of the same day, and the open steps."""
        chat = self._chats.get(batch[0].session).without(self._forgotten.reach)
        written = chat.summary and local_moment(chat.summary.at, batch[0].at.tzinfo)
        is_today = written and written.date() == batch[0].at.date()
        # What was written of later turns may hold words that were said to another model.
        last = timestamp(batch[-1].at)
        summary = chat.summary if is_today and chat.summary and chat.summary.at <= last else None
        steps = [step for step in chat.next_steps if step.at <= last]
        return chat.model_copy(update={"summary": summary, "next_steps": steps})

    def keep(self, answer: Row, batch: Sequence[Turn], before: Chat) -> None:
        """An answer with no summary leaves the last one standing: a goodbye changes nothing."""
        settings, last, turns = self._config.current, batch[-1], [turn.id for turn in batch]
        if not before.turns:
            return  # An imported chat is kept whole, and is no project's latest work.

        def note(text: object, budget: int, sources: list[str]) -> Note | None:
            plain = one_line(well_formed(text)) if isinstance(text, str) else ""
            masked = clip(screen(plain, settings.secrets).text, budget)
            return Note(text=masked, at=timestamp(last.at), turns=sources) if masked else None

        earlier = before.summary.turns if before.summary else []
        summary = note(answer.get("summary"), SUMMARY_BYTES, [*earlier, *turns])
        standing = {step.text: step for step in before.next_steps}
        stated = texts_in(answer, "steps")[:MAX_STEPS]
        steps = [standing.get(text) or note(text, STEP_BYTES, turns) for text in stated]

        def edit(chat: Chat) -> None:
            if chat.summary and chat.summary.at > timestamp(last.at):
                return  # A batch that was put off.
            chat.summary = summary or chat.summary
            if chat.summary and chat.topic and set(chat.topic.turns) <= set(turns):
                chat.topic = chat.outcome = None
            if isinstance(answer.get("steps"), list):
                chat.next_steps, chat.steps_turn = list(filter(None, steps)), chat.turns

        if settings.focus:
            self._chats.update(last.session, edit)
        if summary and settings.journal:
            entry = JournalEntry(last.at, session=last.session, app=last.app, project=last.project)
            text = "\n".join([summary.text, *(f"- {step.text}" for step in steps if step)])
            # A step that still stands may be from an earlier day's turn.
            sources = [*summary.turns, *(turn for step in steps if step for turn in step.turns)]
            self._journal.keep_summary(
                replace(entry, notes=text, turn=f"summary-{summary.turns[0]}"),
                list(dict.fromkeys(sources)),
            )
