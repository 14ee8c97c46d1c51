"""Reads the Markdown files in which OpenClaw, Hermes and Claude Code keep what they know."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from urllib.parse import unquote

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.chats.journal_format import JournalEntry, day_of
from lan_memory.clock import timestamp
from lan_memory.ids import short_hash
from lan_memory.store.entry import Kind, Row
from lan_memory.text.encoding import one_line
from lan_memory.transfer.items import (
    FoundEntry,
    FoundPersona,
    FoundTurns,
    Item,
    Place,
    Remark,
    Skip,
)
from lan_memory.transfer.markdown import FRONT_MATTER, read_markdown
from lan_memory.transfer.records import Record, memory_row, tags_of
from lan_memory.transfer.sources import Source
from lan_memory.transfer.talks import as_object, text_in

_TOPIC_KINDS: dict[str, Kind] = {
    "user": "profile",
    "feedback": "instruction",
    "project": "project",
    "reference": "note",
}
_INDEX_LINE = re.compile(r"(?:\A|: |：)\[[^\]\n]*\]\((?:\./)?([^)\n]+\.md)\)[^\n]*\Z")
_NAME_FIELD = re.compile(
    r"(?im)^[-* ]*(?:name|名字|名称|姓名)\**[:：]\**[ \t]*(?:\n\s*(?=[_*]?\w)(?!.*[:：]))?(.*)"
)
_TITLE = re.compile(r"(?im)^# +(?:soul(?:\.md)?\b)?[ \t:：–—-]*(.*)")
_TEMPLATE_TITLE = "who you are"
_LONGEST_NAME = 40


def read_soul(source: Source, identity: Source | None, folder: str) -> Iterator[Item]:
    """`IDENTITY.md` has the name. Its text follows the soul's, as OpenClaw sends both."""
    texts = []
    for each in filter(None, (source, identity)):
        yield from each.encoding_remarks()
        texts.append(each.saved_text().strip())
    if not any(texts):
        yield Skip("empty", source.name)
        return
    stated = [*_NAME_FIELD.findall("".join(texts[1:])), *_TITLE.findall(texts[0])[:1]]
    stated += _NAME_FIELD.findall(texts[0])[:1]
    names = (one_line(re.split("[(（]", name)[0].strip("_*` ")) for name in stated)
    fitting = (n for n in names if 0 < len(n) <= _LONGEST_NAME and n.lower() != _TEMPLATE_TITLE)
    name = next(fitting, folder.strip(". ")[:_LONGEST_NAME] or "Soul")
    yield FoundPersona(name, "\n\n".join(filter(None, texts)))


def read_profile(source: Source) -> Iterator[Item]:
    yield from _entries(source, _records(source, is_titled=True), "profile", GLOBAL_SCOPE)


def read_instructions(source: Source, project: str | None) -> Iterator[Item]:
    if project:
        yield _filed_under(project)
    for item in _entries(
        source, _records(source, is_titled=True), "instruction", project or GLOBAL_SCOPE
    ):
        is_unplaced = not project and isinstance(item, FoundEntry)
        yield Skip("no_project", source.name) if is_unplaced else item


def read_memory(source: Source, project: str | None, topics: Collection[str]) -> Iterator[Item]:
    """`MEMORY.md`, or a file beside it. `topics` are the names of those that are imported."""
    front, body = topic_parts(source.saved_text())
    kind = _TOPIC_KINDS.get(topic_type(front))
    if kind == "profile":
        project = GLOBAL_SCOPE
    elif project:
        yield _filed_under(project)
    elif kind:
        kind = "note"  # Or one project's rules would be in every chat's prompt.
        yield Remark("unplaced")
    if kind:
        about = text_in(front, "description").strip()
        content = body if about in body else f"{about}\n{body}"
        found: Iterable[Record | Skip] = [Record(Place(source.name, 1), {"content": content})]
    else:
        found = (_unless_index(each, topics) for each in _records(source))
    yield from _entries(source, found, kind, project or GLOBAL_SCOPE)


def read_daily_notes(source: Source) -> Iterator[Item]:
    """What an agent wrote of a day. It is nobody's own words, so no fact is proposed from it."""
    yield from source.encoding_remarks()
    day = day_of(source.path.name)
    assert day
    at, title = datetime.combine(day, time(), source.zone), source.path.stem
    turns = []
    for found in _records(source):
        if isinstance(found, Skip):
            yield found
            continue
        notes = found.cells["content"].strip().removeprefix(f"{day} > ").removeprefix(f"{day}: ")
        origin = f"notes-{title}", short_hash(one_line(notes), 12)
        turns.append(JournalEntry(at, "", "", notes, *origin, app="import", title=title))
    yield FoundTurns(turns) if turns else Skip("empty", source.name)


def topic_parts(text: str) -> tuple[Row, str]:
    """A file's front matter, and the rest."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if not (front := FRONT_MATTER.match(text)):
        return {}, text
    body = text[front.end() :].strip()
    with suppress(YAMLError, RecursionError, ValueError):
        return as_object(YAML(typ="base").load(front[1])), body
    # A model writes these files, and often leaves a colon in a value unquoted.
    return dict(re.findall(r"(?m)^\s*(\w+): *(.+)", front[1])), body


def topic_type(front: Row) -> str:
    stated = text_in(front, "type") or text_in(as_object(front.get("metadata")), "type")
    return stated if stated in _TOPIC_KINDS and "name" in front else ""


def _records(source: Source, *, is_titled: bool = False) -> Iterator[Record | Skip]:
    return read_markdown(source.name, source.saved_text(), is_titled=is_titled)


def _unless_index(found: Record | Skip, topics: Collection[str]) -> Record | Skip:
    link = isinstance(found, Record) and _INDEX_LINE.search(found.cells["content"][-2000:])
    return Skip("index", link[1]) if link and unquote(link[1]) in topics else found


def _filed_under(project: str) -> Remark:
    return (
        Remark("every_project")
        if project == GLOBAL_SCOPE
        else Remark("project", {"project": project})
    )


def _entries(
    source: Source, found: Iterable[Record | Skip], kind: Kind | None, scope: str
) -> Iterator[Item]:
    yield from source.encoding_remarks()
    about = {"kind": kind} if kind else {}
    place = {} if scope == GLOBAL_SCOPE else {"scope": scope}
    number = -1
    for number, each in enumerate(found):
        if isinstance(each, Skip):
            yield each
            continue
        # The profile lists the newest first, so this keeps the file's order there.
        at = timestamp(source.now - timedelta(milliseconds=number))
        row = memory_row(each.cells["content"], tags_of(each.cells.get("category")), at)
        yield FoundEntry("memory", row | about | place)
    if number < 0:
        yield Skip("empty", source.name)
