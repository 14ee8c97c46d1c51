"""Hears a request not to keep something.

Only the documented openings take a whole chat off the record. Anything else that may be such a
request costs one turn, so it is read generously.
"""

import re
from typing import Literal

from lan_memory.text import speech

Request = Literal["chat", "turn", "resume", ""]

_CHAT = (
    r"\W*(?:(?:please|ok|okay|let'?s|go|going|keep|take|this|chat|conversation|is|we are),? )*"
    r"off[ -]the[ -]record\b(?! mean)"
    r"|\W*(?:please )?do not (?:record|log) this (?:chat|conversation)"
    r"|\W*(?:请|这[段次个](?:对话|聊天)|以下内容|接下来的?话?)*(?:不要|别|不|停止)记录"
    r"(?:这[段次个](?:对话|聊天))?[了啊哦]?(?:[^\w ]|$| (?:我|i\b|my\b))"
)
_RESUME = r"\W*(?:(?:ok|okay|we are|go),? )*back on the record\b|\W*(?:好了?,|请)?恢复记录(?:\W|$)"

_KEEP = r"(?:record|remember|memori[sz]e|save|store|keep|log|note|retain|write|put)"
_THIS = r"(?:(?:any|all) of )?(?:this|that|it|these|what i|what follows|the following)"
_NOT = r"(?:不要|不用|不必|无需|不需要|不许|不准|不能|请勿|(?<![特分区级类性识告])别)"
_KEEP_ZH = r"(?:记录|记住|记下|记|保存|存|写进|写入|留)"
_THIS_ZH = r"(?:这|那|此|刚才|刚刚|上面|下面|以上|以下|我)"
_TURN = (
    r"\boff[ -](?:the[ -])?(?:record|books)\b(?! mean)|\bnot (?:for|on) the record\b"
    rf"|\b(?:(?<!\bi do )(?<!\bi did )not|never|no need to)(?: please| ever)? "
    rf"{_KEEP}(?: down)? {_THIS}\b"
    rf"|\b(?:not|never)(?: to)? (?:be|want {_THIS}) "
    r"(?:recorded|remembered|saved|stored|logged|kept)\b"
    r"|\b(?:out of|not (?:for|in)) (?:your|the) (?:memory|notes|journal|records?)\b"
    r"|\bbetween (?:us|you and me|ourselves)\b(?:[^\w ]|$)|\b(?:keep|stays?) (?:\w+ )?between us\b"
    r"|\b(?:this|that|it) to yourself\b|\bforget (?:that )?i (?:ever )?(?:said|told|mentioned)\b"
    rf"|\bi do not (?:want|need) you to {_KEEP} {_THIS}\b"
    rf"|{_NOT}把{_THIS_ZH}[^,.。]{{0,16}}?{_KEEP_ZH}"
    rf"|{_NOT}(?:帮我|给我)?{_KEEP_ZH}"
    rf"(?:{_THIS_ZH}|下来|下去|进|到记|在案|记录|档|[了啊哦哈呀吧]?(?:[^\w ]|$| 我))"
    r"|(?:替|帮|给|为)我保密|(?:请|要)保密|当我没说|私下(?:跟你|和你)?[说讲聊]|不留记录"
)
_READ_CHARACTERS = 8000


def request_in(message: str) -> Request:
    """Both ends of the message are read, without what was pasted between them."""
    ends = message[:_READ_CHARACTERS], message[_READ_CHARACTERS:][-_READ_CHARACTERS:]
    if re.match(_CHAT, opening := speech.plain(message[:200])):
        return "chat"
    if any(re.search(_TURN, speech.plain(speech.without_pasted(end))) for end in ends if end):
        return "turn"
    return "resume" if re.match(_RESUME, opening) else ""
