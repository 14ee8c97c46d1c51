"""Finds the user's own words in a message, and tells what kind of sentence each is."""

import re
from collections.abc import Iterator

from lan_memory.text.tokens import index_terms, is_unspaced, normalize

_CONTRACTIONS = {
    r"\bcan'?t\b|\bcan not\b": "cannot",
    r"\bwon't\b": "will not",
    r"n't\b|(?<=\bdo)nt\b": " not",
    r"\bi'?m\b": "i am",
    r"\bi'?ve\b": "i have",
    r"'ve\b": " have",
    r"'re\b": " are",
    r"'d\b": " would",
    r"'ll\b": " will",
    r"(?<=\bname)'s\b": " is",
}
_PASTED = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^(?:[ \t]*>|    |\t)[^\n]*"
_QUOTED = (
    r'"[^"]{0,2000}"|“[^”]{0,2000}”|「[^」]{0,2000}」|『[^』]{0,2000}』|‘[^’\n]{0,500}’'
    r"|(?<!\w)'(?:[^'\n]|'(?=\w)){1,500}'(?!\w)"
)
_SENTENCE = (
    r"(?:[^\n.!?。！？;；]|\.(?=[A-Za-z0-9/_])|(?<=\b(?:Dr|Mr|Ms|St|vs))\.|(?<=\bMrs)\."
    r"|(?<=\b\w\.\w)\.)+[.!?。！？]*"
)
_QUESTION = (
    r"\?\W*$|^(?:what|why|how|when|where|who|which|whether|(?:do|does|did|am|is|are|was|were|can"
    r"|could|should|would|will|have) (?:not )?(?:i|you|we|it|my|our|the|there|this|that))\b"
    r"|[吗么呢]\W*$|什么|怎么(?!喜欢|吃)|怎样|如何|为啥|多少|哪(?!怕)|谁|啥|几[岁点号个]|来着"
    r"|是否|([\u4e00-\u9fff])[不没]\1|[^我]还是|多[久大远长高]|[没不嘛]\W*$"
    r"|\b(?:is|are) (?:what|when|where|who|which)\W*$"
    r"|\b(?:from|at|on|in|to|for|with) (?:what|which) (?!(?:i|we|you|my|the)\b)"
)
_PLEASANTRIES = (
    r"good (?:morning|afternoon|evening|night)|how (?:are you|is it going|'?s it going)(?: doing)?"
    r"(?: today)?|what'?s up|thank you|(?:so|very) much|a lot|see you(?: later| tomorrow)?|got it"
    r"|are you there|nice to meet you|sounds good|hi+|hello|hey+|yo|there|lan|again|morning|night"
    r"|thanks|thx|cheers|ok(?:ay)?|cool|great|nice|perfect|(?:good)?bye|lol|(?:ha){2,}|hm+"
    r"|[你您]好|早上好|[上中下]午好|晚上好|[早午晚]安|在[吗么不]|哈[喽啰]|谢谢你?|多谢|感谢|辛苦了?"
    r"|好的|收到|明白了?|知道了|再见|拜拜|明天见|小?澜|[早嗨嘿哈嗯哦噢好呀啊啦哇]"
)


def plain(text: str) -> str:
    """The form that patterns are matched against."""
    text = " ".join(normalize(text).split())
    for contraction, full in _CONTRACTIONS.items():
        text = re.sub(contraction, full, text)
    return text


def without_pasted(message: str) -> str:
    """The message without its code blocks and block quotes."""
    return re.sub(_PASTED, "\n", message.replace("\r\n", "\n"))


def without_quotations(text: str) -> str:
    """Blank out quoted speech, keeping every position. A quoted name or term stays."""

    def blanked(quoted: re.Match[str]) -> str:
        is_term = len(quoted[0]) <= 22 and not re.search(r"(?i)\b(?:i|my|we|our)\b|我", quoted[0])
        return quoted[0] if is_term else "\0" * len(quoted[0])

    return re.sub(_QUOTED, blanked, text)


def sentences(text: str) -> Iterator[str]:
    """Each without the bullet or number before it."""
    unlisted = re.sub(r"(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)]) +|^\d{1,2}、", "", text)
    return filter(None, (found[0].strip() for found in re.finditer(_SENTENCE, unlisted)))


def is_question(sentence: str) -> bool:
    return re.search(_QUESTION, plain(sentence)) is not None


def is_greeting(message: str) -> bool:
    """Whether the message holds nothing but greetings, thanks and acknowledgements."""
    return len(message) < 100 and not re.search(
        r"[^\W_]", re.sub(_PLEASANTRIES, "", plain(message))
    )


def word_count(text: str) -> int:
    """Roughly how many words carry meaning. Two Chinese characters count as one."""
    terms = set(index_terms(text))
    characters = sum(len(term) == 1 and is_unspaced(term) for term in terms)
    return sum(not is_unspaced(term) for term in terms) + characters // 2
