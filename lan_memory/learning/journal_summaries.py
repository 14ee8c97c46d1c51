"""With `journal_summaries`, the model's summary takes the place of each turn's own words."""

from collections.abc import Sequence
from dataclasses import replace

from lan_memory.chats.journal import Journal
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.chats.turn import Turn
from lan_memory.learning.asking import Asker, objects_in
from lan_memory.llm import Model
from lan_memory.text.budget import clip
from lan_memory.text.secrets import SecretPolicy, screen

SUMMARY_BYTES = 1500


def summarise_turns(
    batch: Sequence[Turn], model: Model, asker: Asker, journal: Journal, policy: SecretPolicy
) -> None:
    """A turn keeps its own words until a summary has come."""
    origins = {turn.origin for turn in batch}
    paths = sorted({journal.path_for(turn.at.date()) for turn in batch})
    entries = [
        e for path in paths for e in journal.entries(path) if e.trace.origin in origins and e.user
    ]
    if not entries:
        return
    turns = [{"id": n, "user": e.user, "reply": e.reply} for n, e in enumerate(entries, 1)]
    answer = asker.ask(model, "summarise", {"turns": turns}, ["summaries"])
    texts = {str(item.get("id")): item.get("text") for item in objects_in(answer, "summaries")}
    written = {entry: texts.get(str(number)) for number, entry in enumerate(entries, 1)}

    def summed_up(entry: JournalEntry) -> JournalEntry:
        summary = written.get(entry)
        if not isinstance(summary, str) or not summary.strip():
            return entry
        notes = f"{clip(screen(summary.strip(), policy).text, SUMMARY_BYTES)}\n{entry.notes}"
        return replace(entry, user="", reply="", notes=notes)

    journal.rewrite(paths, summed_up)
