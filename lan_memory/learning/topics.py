"""A chat's notes for the digest, in its own words. They stand until a model has summed it up."""

import re

from lan_memory.chats.state import Chat, Note
from lan_memory.chats.turn import Turn
from lan_memory.clock import timestamp
from lan_memory.learning import rules, signals
from lan_memory.text import speech
from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line

TITLE_BYTES = 120
TOPIC_BYTES = 360
OUTCOME_BYTES = 200
STEP_BYTES = 160
MAX_STEPS = 5

# A few words can begin a chat's topic. To replace one takes more than a reaction or a goodbye has.
_WORDS_TO_BEGIN = 3
_WORDS_TO_REPLACE = 6
_PLENTY = 8
_STEPS_LAST_TURNS = 10
_STEPS_HEADING = r"(?im)^[#*_ ]*(?:next steps?|to-?do|下一步|接下来|后续步骤|待办)[*_ :：]*$"
_LIST_ITEM = r"\s*(?:[-*•]|\d{1,2}[.)、]) *(.+)"


def note_turn(turn: Turn, chat: Chat) -> None:
    def note(text: str, budget: int) -> Note | None:
        return (
            Note(text=clip(text, budget), at=timestamp(turn.at), turns=[turn.id]) if text else None
        )

    topic = _without_facts(turn.user)
    standing = speech.word_count(chat.topic.text if chat.topic else chat.subject)
    needed = min(max(standing, _WORDS_TO_REPLACE), _PLENTY) if standing else _WORDS_TO_BEGIN
    if speech.word_count(topic) >= needed + all(map(speech.is_question, speech.sentences(topic))):
        chat.title = chat.title or note(topic, TITLE_BYTES)
        chat.topic = note(topic, TOPIC_BYTES)
        chat.outcome = note(one_line(speech.without_pasted(turn.reply)), OUTCOME_BYTES)
    if steps := _listed_steps(turn.user) or _listed_steps(turn.reply):
        chat.next_steps = list(filter(None, (note(step, STEP_BYTES) for step in steps)))
        chat.steps_turn = chat.turns
    elif chat.turns - chat.steps_turn > _STEPS_LAST_TURNS:  # By now they are likely done.
        chat.next_steps = []


def _without_facts(message: str) -> str:
    """Facts about the user are not the work, and are left to learning."""
    text = speech.without_pasted(message)[:2000]
    for fact in rules.extract(message):
        text = text if fact.kind == "project" else text.replace(fact.text, "")
    kept = [
        sentence.lstrip(",， ")
        for sentence in speech.sentences(text)
        if not speech.is_greeting(re.sub(f"^{signals.LEAD_IN}", "", sentence, flags=re.IGNORECASE))
    ]
    return one_line(re.sub("(?<=[。！？]) ", "", " ".join(kept)))


def _listed_steps(text: str) -> list[str]:
    heading = re.search(_STEPS_HEADING, text := speech.without_pasted(text))
    steps = []
    for line in filter(str.strip, text[heading.end() :].splitlines() if heading else []):
        if not (item := re.match(_LIST_ITEM, line)):
            break
        steps.append(one_line(item[1]).rstrip(".。"))
    return steps[:MAX_STEPS]
