"""The user's name, where a profile entry says that in so many words."""

import re

from lan_memory.store import Store

_WORD = r"[A-ZÀ-Þ][A-Za-zÀ-ɏ'’-]{0,30}"
_LATIN = rf"{_WORD}(?: {_WORD}){{0,2}}"
_HAN = r"(?![我你他她它])[\u4e00-\u9fff]{2,4}"
_STATED = re.compile(
    r"(?:(?i:(?:the user['’]s|my) (?:first |full )?name is|the user is (?:called|named)) "
    r"|(?:用户|我)(?:的?(?:名字|姓名)(?:是|叫)|名?叫)做? ?)"
    rf"(?P<name>{_LATIN}|{_HAN})(?:[.。]?$|[,，;；]| and (?=[a-z]))"
)
_PROFILE = (
    "INDEXED BY entries_by_kind WHERE layer = 'memory' AND kind = 'profile' AND scope = ? "
    "AND until = '' ORDER BY stated DESC LIMIT 400"
)


class UserNames:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: tuple[str, dict[str, str]] = "", {}

    def in_scope(self, scope: str) -> str:
        """Empty if no entry gives one, or if two disagree."""
        version = self._store.version("memory")
        known = self._read[1] if self._read[0] == version else {}
        if scope not in known:
            entries = self._store.select(_PROFILE, [scope]) if version else []
            names = {found["name"] for e in entries if (found := _STATED.match(e.content.strip()))}
            known[scope] = names.pop() if len(names) == 1 else ""
        self._read = version, known
        return known[scope]
