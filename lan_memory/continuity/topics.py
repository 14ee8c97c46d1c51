"""Reads what the user is working on, and what comes next, out of one turn."""

import re

from lan_memory.continuity import cues, speech
from lan_memory.continuity.novelty import words
from lan_memory.continuity.rules import Fact
from lan_memory.continuity.turn import one_line
from lan_memory.text.budget import clip

TOPIC_BYTES = 360
OUTCOME_BYTES = 200
STEP_BYTES = 160
MAX_STEPS = 5

# Talk about the memory itself. Were it kept, asking for the focus would replace the focus.
_ABOUT_MEMORY = (
    r"^(?:(?:please|and|also|now|can you|could you|do you) )*(?:remember|forget|pin|unpin|recall)\b"
    r"|\bwhere (?:were|did|was|are) (?:we|i)\b|\b(?:left|leave) off\b|\blan_[a-z]"
    r"|\bwhat (?:was|were|am|are|have|did) (?:i|we)\b|\bwhat (?:i|we) (?:was|were)\b"
    r"|^(?:请|帮我|你还?)?(?:记[住得一]|忘[掉了记]|置顶)|[说聊做讲进行]到哪|(?:上次|之前"
    r"|刚才).{0,8}(?:什么|啥)|(?:back on the record|恢复记录)\W*$"
)
# Agreeing, thanking and urging on say nothing about the work.
_CHATTER = (
    r"\b(?:thanks?|please|yes|yeah|yep|ok|okay|sure|looks?|sounds?|seems?|good|great|nice|perfect"
    r"|awesome|fine|work(?:s|ed)|go|ahead|continue|keep|going|try|got|let'?s|now|much|really"
    r"|like)\b"
    r"|谢谢|好的|可以|不错|没问题|看起来|继续|就这样|明白|知道|辛苦|麻烦|帮我|一下|试试"
)
_NEXT = (
    r"(?i)(?:^|[,，] ?(?:and )?)(?:(?:the |my |our )?next(?: steps?| up)?(?: is| are| will be)?"
    r"|after that|to-?do|then(?=,? (?:I|we)\b)|(?:I|we) still (?:need|have))\b(?![.-]\w)"
    r"(?! (?:week|month|year|time|\w+day)\b)[ ,:]*(?:(?:I|we)(?:['’]ll| will| need"
    r"| should)? )?(?:to )?"
    r"|(?:^|[,，])(?:下一步|接下[来來]|待[办辦]|之[后後]再|然[后後]再|[还還]需?要)"
    r"(?:是|[还還]?要|准备)?[，:： ]*"
)
_NEXT_HEADING = r"(?im)^[#*_ ]*(?:next steps?|to-?do|下一步|接下来|后续步骤|待办)[*_ :：]*$"
_LIST_ITEM = r"\s*(?:[-*•]|\d{1,2}[.)、]) *(.+)"


def topic(message: str, facts: list[Fact]) -> str:
    """The message in brief, or nothing if it is too slight to say what the work is.

    Facts about the user are left to the inbox, where the user decides on them.
    """
    text = speech.without_pasted(message)[:2000]
    for fact in facts:
        text = text if fact.kind == "project" else text.replace(fact.text, "")
    kept = [
        sentence.lstrip(",， ") for sentence in speech.sentences(text) if _says_something(sentence)
    ]
    brief = clip(one_line(re.sub("(?<=[。！？]) ", "", " ".join(kept))), TOPIC_BYTES)
    needed = 4 if all(map(speech.is_question, kept)) else 3
    substance = re.sub(_CHATTER, " ", speech.plain(brief))
    return brief if speech.word_count(substance) >= needed else ""


def outcome(reply: str) -> str:
    return clip(one_line(speech.without_pasted(reply)), OUTCOME_BYTES)


def next_steps(message: str, reply: str) -> list[str]:
    """Those that the user names, or else those that the reply lists under such a heading."""
    message = speech.without_pasted(message)
    steps = _listed_steps(message) or _stated_steps(message) or _listed_steps(reply)
    return [clip(one_line(step).rstrip(".。"), STEP_BYTES) for step in steps[:MAX_STEPS]]


def steps_left(steps: list[str], message: str) -> list[str]:
    """Without those that the message takes up, by using over half of their words."""
    said = set(words(speech.without_pasted(message)[:2000]))
    terms = {step: set(words(step)) for step in steps}
    return [step for step in steps if len(terms[step] & said) <= len(terms[step]) / 2]


def _says_something(sentence: str) -> bool:
    """Not so a lead-in whose fact was taken out."""
    rest = re.sub(f"^{cues.LEAD_IN}", "", sentence, flags=re.IGNORECASE)
    return not speech.is_greeting(rest) and not re.search(_ABOUT_MEMORY, speech.plain(sentence))


def _stated_steps(message: str) -> list[str]:
    return [
        sentence[found.end() :]
        for sentence in speech.sentences(message[:2000])
        if (found := re.search(_NEXT, sentence))
        and speech.word_count(sentence[found.end() :])
        and not speech.is_question(sentence)
    ]


def _listed_steps(text: str) -> list[str]:
    heading = re.search(_NEXT_HEADING, text)
    steps = []
    for line in filter(str.strip, text[heading.end() :].splitlines() if heading else []):
        if not (item := re.match(_LIST_ITEM, line)):
            break
        steps.append(item[1])
    return steps
