"""What a caller may say about an entry, and the limits on it."""

from dataclasses import dataclass, replace

from lan_memory.errors import InvalidInputError
from lan_memory.models import GLOBAL_SCOPE, PROJECT_ID, Caller, MemoryLayer, Row, well_formed
from lan_memory.text.secrets import SecretPolicy, screen_all

MAX_CONTENT_CHARACTERS = 100_000
MAX_TAGS = 100
MAX_TAG_CHARACTERS = 200

_WIDE_BRACKETS = str.maketrans("[]", "［］")  # In `pinned.md`, a plain bracket ends the tag.


@dataclass(frozen=True)
class Fields:
    """`tags` holds a pin's tag or an experience's category too. `None` means "as it is"."""

    content: str | None = None
    tags: list[str] | None = None
    scope: str | None = None
    """"global", "project" for the caller's, or a project's id."""

    def screened(self, policy: SecretPolicy) -> tuple["Fields", tuple[str, ...]]:
        """Checked against the limits, with secrets masked. Also the kinds that were found."""
        self._check()
        texts = [well_formed(text) for text in (self.content or "", *(self.tags or []))]
        (content, *tags), secrets = screen_all(texts, policy)
        return replace(
            self,
            content=None if self.content is None else content.strip(),
            tags=None if self.tags is None else list(dict.fromkeys(filter(str.strip, tags))),
        ), secrets

    def applied(self, row: Row, layer: MemoryLayer, caller: Caller) -> Row:
        row = row | ({} if self.tags is None else _labelled(self.tags, layer))
        if self.content is not None:
            row["content"] = self.content
        if self.scope == GLOBAL_SCOPE:
            row.pop("scope", None)
        elif self.scope and layer == "pinned":
            raise InvalidInputError("Pins are global. Save it as a memory to give it a project.")
        elif self.scope and self.scope != row.get("scope"):
            row["scope"] = _project(self.scope, caller)
        return row

    def _check(self) -> None:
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


def _project(scope: str, caller: Caller) -> str:
    if scope == "project":
        if not caller.project:
            raise InvalidInputError('This chat has no project folder. Use the scope "global".')
        return caller.project
    if scope != caller.project and not PROJECT_ID.fullmatch(scope):  # No chat would see it.
        raise InvalidInputError(
            f'{scope!r} is not a scope. Use "global", or a project\'s id such as shop-1a2b3c4d.'
        )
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
