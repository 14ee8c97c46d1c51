"""What a caller may say about an entry, and the limits on it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from lan_memory.caller import GLOBAL_SCOPE, Caller, check_project, is_story
from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import KINDS, MemoryLayer, Row
from lan_memory.text.dates import is_day, is_when
from lan_memory.text.encoding import well_formed
from lan_memory.text.secrets import SecretPolicy, screen_all

MAX_CONTENT_CHARACTERS = 100_000
MAX_TAGS = 100
MAX_TAG_CHARACTERS = 200
MAX_CUES = 40
MAX_CUE_CHARACTERS = 80

_WIDE_BRACKETS = str.maketrans("[]", "［］")  # In `pinned.md`, a plain bracket ends the tag.


@dataclass(frozen=True)
class Fields:
    """`tags` holds a pin's tag or an experience's category too. `None` means "as it is"."""

    content: str | None = None
    tags: list[str] | None = None
    scope: str | None = None
    """"global", "project" for the caller's, or a project's id."""
    kind: str | None = None
    cues: list[str] | None = None
    on: str | None = None
    """Like `kind` and `until`, it is removed by an empty text."""
    until: str | None = None
    quote: str | None = None

    def screened(self, policy: SecretPolicy) -> tuple["Fields", tuple[str, ...]]:
        """Checked against the limits, with secrets masked. Also the kinds that were found."""
        self._check()
        tags, cues = self.tags or [], self.cues or []
        texts = [well_formed(text) for text in (self.content or "", self.quote or "", *tags, *cues)]
        (content, quote, *labels), secrets = screen_all(texts, policy)
        tags, cues = labels[: len(tags)], labels[len(tags) :]
        return replace(
            self,
            content=None if self.content is None else content.strip(),
            tags=None if self.tags is None else list(dict.fromkeys(filter(str.strip, tags))),
            cues=None if self.cues is None else list(dict.fromkeys(filter(str.strip, cues))),
            quote=quote or None,
        ), secrets

    def applied(self, row: Row, layer: MemoryLayer, caller: Caller) -> Row:
        row = row | ({} if self.tags is None else _labelled(self.tags, layer))
        if self.content is not None:
            row["content"] = self.content
        for name, value in self._further(layer).items():
            if value == "":
                row.pop(name, None)
            else:
                row[name] = value
        if is_story(caller.project):
            if layer == "pinned":
                raise InvalidInputError(
                    "This persona has no pins. Save a memory of kind instruction."
                )
            row["scope"] = caller.project
        elif self.scope == GLOBAL_SCOPE:
            row.pop("scope", None)
        elif self.scope and layer == "pinned":
            raise InvalidInputError("Pins are global. Save it as a memory to give it a project.")
        elif self.scope and self.scope != row.get("scope"):
            row["scope"] = _project(self.scope, caller)
        return row

    def _further(self, layer: MemoryLayer) -> Row:
        names = ("kind", "cues", "on", "until", "quote")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        if layer != "memory" and (named := next(filter(given.get, given), None)):
            raise InvalidInputError(f"Only a memory has `{named}`. Leave it out, or save a memory.")
        return given if layer == "memory" else {}

    def _check_further(self) -> None:
        if self.kind and self.kind not in KINDS:
            raise InvalidInputError(f"`kind` is one of {', '.join(KINDS)}.")
        if self.on and not is_when(self.on):
            raise InvalidInputError(
                "Write `on` as 2027-03-25 or 2027-03-25T09:30, or as --03-25 for every year."
            )
        if self.until and not is_day(self.until):
            raise InvalidInputError("Write `until` as a day, such as 2027-03-25.")
        cues = self.cues or []
        if len(cues) > MAX_CUES or max(map(len, cues), default=0) > MAX_CUE_CHARACTERS:
            raise InvalidInputError(
                f"Use at most {MAX_CUES} cues, each of at most {MAX_CUE_CHARACTERS} characters."
            )

    def _check(self) -> None:
        self._check_further()
        if self.content is not None and not self.content.strip():
            raise InvalidInputError("The content is blank. Give the text to keep.")
        if len(self.content or "") > MAX_CONTENT_CHARACTERS:
            raise InvalidInputError(
                f"An entry holds at most {MAX_CONTENT_CHARACTERS:,} characters. Split it up."
            )
        labels = [*(self.tags or []), self.scope or ""]
        if len(labels) > MAX_TAGS + 1 or max(map(len, labels)) > MAX_TAG_CHARACTERS:
            raise InvalidInputError(
                f"Use at most {MAX_TAGS} tags, each of at most {MAX_TAG_CHARACTERS} characters."
            )


def labels_in(value: object) -> object:
    """Models and people also give a list of tags or cues as `a, b`, or as JSON in a string."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(listed := json.loads(value), list):
                return listed
        return split_labels([value])
    return value


def split_labels(texts: list[str]) -> list[str]:
    return [label.strip() for each in texts for label in re.split("[,，、]", each) if label.strip()]


def _project(scope: str, caller: Caller) -> str:
    if scope == "project":
        if not caller.project:
            raise InvalidInputError('This chat has no project folder. Use the scope "global".')
        return caller.project
    check_project(scope, caller)
    return scope


def _labelled(tags: list[str], layer: MemoryLayer) -> Row:
    if layer == "memory":
        return {"tags": tags}
    if len(tags) > 1:
        raise InvalidInputError("A pin has one tag, and an experience one category. Give one.")
    label = "".join(tags).strip()
    if layer == "pinned":
        return {"tag": " ".join(label.translate(_WIDE_BRACKETS).split())}
    if not label:
        raise InvalidInputError("An experience needs a category.")
    return {"category": label}
