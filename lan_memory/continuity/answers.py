"""Reads the model's answers. The model proposes, and only what the user's words bear out stays."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lan_memory.continuity import speech
from lan_memory.continuity.inbox import Said, proposal
from lan_memory.continuity.novelty import NEGATED, gist, words
from lan_memory.continuity.rules import MAX_FACT_CHARACTERS, MAX_FACTS_PER_MESSAGE
from lan_memory.llm.answers import UnusableAnswerError, answer_object
from lan_memory.models import Row, well_formed
from lan_memory.text.secrets import MASK_PREFIX

_KINDS = ("profile", "preference", "instruction", "project", "note")
_MAX_QUOTE_CHARACTERS = 600
# Words that a restatement may add. None of them can carry a name, a number or a thing.
_FRAMING = (
    "name nickname called goes prefers likes wants asks uses lives works owns project team "
    "assistant replies answers 名字 昵称 叫 称呼 喜欢 偏好 希望 要求 使用 "
    "居住 工作 项目 团队 助手 回答"
)


def listed(answer: str, key: str) -> list[dict[str, Any]] | None:
    """The list under `key`, wherever its object stands in the answer. `None` if there is none."""
    try:
        items = answer_object(answer, [key]).get(key, [])
    except UnusableAnswerError:
        return None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else None


def supported_facts(items: list[dict[str, Any]], messages: Sequence[Said]) -> Iterator[Row]:
    for item in items[: MAX_FACTS_PER_MESSAGE * len(messages)]:
        content, quote, kind = item.get("content"), item.get("quote"), item.get("kind")
        if not (isinstance(content, str) and isinstance(quote, str)):
            continue
        content = " ".join(well_formed(content).split())
        if len(content) > MAX_FACT_CHARACTERS or MASK_PREFIX in content + quote:
            continue
        # The message that the model names comes first, as two projects may share a sentence.
        numbered = sorted(enumerate(messages, 1), key=lambda pair: pair[0] != item.get("message"))
        for _, said in numbered:
            found = _find_quote(quote, said.text)
            if found and _bears_out(found, said.text, content):
                yield proposal(said, content, found, kind if kind in _KINDS else "note", "model")
                break


def _find_quote(quote: str, message: str) -> str:
    """The quote as the user typed it, outside pasted blocks and quoted speech."""
    if not 0 < len(quote.strip()) <= _MAX_QUOTE_CHARACTERS:
        return ""
    own = speech.without_quotations(speech.without_pasted(message))
    found = re.search(r"\s+".join(map(re.escape, quote.split())), own, re.IGNORECASE)
    return found[0] if found and found[0] in message else ""


def _bears_out(quote: str, message: str, content: str) -> bool:
    claimed, quoted = gist(content), gist(quote)
    substance = {term for term in claimed if term[0] not in (NEGATED, ">")} - set(words(_FRAMING))
    return (
        (NEGATED in claimed) == (NEGATED in quoted)
        and bool(substance & quoted)
        and substance <= set(words(speech.plain(message)))
    )
