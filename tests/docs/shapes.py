"""The objects that REST answers are made of. `answers.py` says which route gives which."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from lan_memory.dream.records import Stats
from lan_memory.memory import agenda
from lan_memory.persona.lore import Outcome
from lan_memory.store.entry import Kind, Layer
from lan_memory.transfer import importer, runs, wording


def shape(name, /, *bases, **own):
    """A named object with the fields of its bases, which are shapes or dicts, and then its own."""
    inherited = (getattr(base, "__annotations__", base) for base in bases)
    return TypedDict(name, {key: kind for base in inherited for key, kind in base.items()} | own)


def open_shape(name, about, /, *bases, **own):
    """One that may have further fields."""
    made = shape(name, *bases, **own)
    made.__doc__ = about
    return with_config(ConfigDict(extra="allow"))(made)


def each(kind, names):
    return dict.fromkeys(names.split(), kind)


def optional(**fields):
    return {name: NotRequired[kind] for name, kind in fields.items()}


def as_stored(**fields):
    """Lan writes these types, but passes on whatever a person has put in the file."""
    return optional(**{name: kind | Any for name, kind in fields.items()})


def said(kind, description):
    return Annotated[kind, Field(description=description)]


Texts = list[str]
Object = dict[str, Any]
Time = said(str, "In ISO 8601.")
Day = said(str, "YYYY-MM-DD.")
Undoable = said(str | None, "What `POST /undo` takes. Empty or null if nothing changed.")
Secrets = said(Texts, "The kinds of secret that were masked.")
Error = shape("Error", error=str)

# Entries, and the record of their changes

_ROW = {"content": str} | as_stored(
    **each(str, "category scope source app session quote on until created_at updated_at"),
    **each(Texts, "tags cues"),
    **each(list[Object], "origins history merged_from"),
    kind=Kind,
)
_AS_STORED = "As it stands in its file, where a hand edit may have given a field any type."
Entry = open_shape("Entry", f"A memory or an experience. {_AS_STORED}", {"id": str}, _ROW)
Row = open_shape("Row", f"An entry, or a pin with its `tag`. {_AS_STORED}", _ROW)
Pin = shape(
    "Pin",
    id=said(str, "Its position, as `p0`."),
    key=said(str, "Follows its text, and not its position."),
    **each(str, "tag content"),
    bytes=int,
    fits=said(bool, "Whether the prompt has room for it."),
    **each(Time | None, "created_at updated_at"),
)
Budget = shape("Budget", limit=said(int, "In bytes."), used=int)
EntryId = shape("EntryId", layer=Layer, id=str)
Excerpt = shape("Excerpt", EntryId, content=str)
Author = shape(
    "Author",
    optional(**each(str, "app session project turn")),
    optional(**each(bool, "subagent automatic guest")),
)
_MADE = {"operation": str, "at": Time, "action": str, "by": Author}
Revision = shape(
    "Revision",
    _MADE,
    layer=Literal[Layer, "file", "note"],
    id=said(str, "An entry's id, or a file's name."),
    **each(Object | None, "before after"),
)
Operation = shape(
    "Operation", _MADE, count=int, **each(bool, "undone partly"), changes=list[Revision]
)
Trashed = shape(
    "Trashed",
    EntryId,
    row=Row,
    removedAt=Time,
    by=Author,
    outside=said(bool, "Whether it went by an edit outside Lan."),
)
Loss = shape("Loss", operation=str, at=Time, backup=str | None, count=int, changes=list[Revision])
Hit = shape(
    "Hit",
    Excerpt,
    tags=Texts,
    **each(str, "created_at date scope on until reason"),
    ended=bool,
    earlier=list[shape("Wording", each(str, "content date"), optional(replaced=bool))],
    score=said(float, "Comparable only within one search."),
    why=shape("Why", each(Texts, "words related"), parts=dict[str, float]),
)
Finding = shape("Finding", each(str, "id source content date created_at"), tags=Texts)
AgendaItem = shape(
    "AgendaItem",
    each(str, "id content scope"),
    each(Day | None, "day lastDay said"),
    kind=Kind,
    stage=agenda.Stage,
    time=str | None,
    daysAway=int | None,
    yearly=bool,
    entry=Entry,
)

# Forgetting and erasing

Forgotten = shape(
    "Forgotten",
    each(int, "removed earlierWordings turns stillMentioned"),
    trashIds=Texts,
    stillIn=list[EntryId],
    related=list[Excerpt],
    note=str,
)
_REMAINS = {
    "backups": said(Texts, "Those that still hold the text."),
    "stillIn": list[Excerpt],
    "files": Texts,
    "note": str,
}
Trace = shape("Trace", each(str, "session at text"), kind=Literal["turn", "mood", "note"])
ErasurePreview = shape(
    "ErasurePreview",
    {"preview": Literal[True]},
    each(list[Excerpt], "entries proposals kept"),
    each(list[Trace], "traces repeats mentions"),
    _REMAINS,
    fallBack=list[shape("FallBack", Excerpt, becomes=Texts)],
    phrases=Texts,
    counts=said(dict[str, int], "Each list's whole length. The lists stop at 200."),
)
Erased = shape(
    "Erased",
    {"ok": bool},
    each(int, "erased proposals turns moods"),
    optional(**each(int, "memories memoriesKept")),
    _REMAINS,
)

# Learning

ProfileItem = open_shape(
    "ProfileItem", _AS_STORED, Entry, each(str, "quote on until"), kind=Kind, inPrompt=bool
)
ProfileGroup = shape("ProfileGroup", kind=Kind, items=list[ProfileItem])
Learning = shape(
    "Learning",
    each(int, "waitingForModel tokensToday tokensInAll dailyTokens"),
    learningFromImports=bool,
    faults=Texts,
    mode=str,
)
Proposal = shape(
    "Proposal",
    each(str, "id content quote scope app session created_at extractor doubt reason on"),
    tags=Texts,
    kind=Kind,
    replaces=said(str, "The text that accepting it would replace."),
)

# Chats and projects

Chat = shape(
    "Chat",
    each(str, "session app project title updatedAt"),
    optional(persona=str),
    each(bool, "imported offRecord"),
    turns=int,
)
Turn = shape(
    "Turn",
    each(str, "id at session app project title user reply notes excerpt turn sources"),
    imported=bool,
)
Focus = shape("Focus", each(str, "project text app session updatedAt"), nextSteps=Texts, auto=bool)
Given = shape("Given", Excerpt, cut=said(bool, "Whether `content` is shortened."), saidAt=str)
Remembered = shape(
    "Remembered",
    Given,
    how=Literal["saved", "learned", "corrected", "waiting"],
    before=str,
    standing=said(bool, "Whether it is a pin or an instruction."),
    undo=said(list[shape("Undoing", operation=str, ids=Texts)], "Bodies for `POST /undo`."),
)
TurnMemory = shape(
    "TurnMemory",
    turn=str,
    private=bool,
    remembered=list[Remembered],
    **each(list[Given], "recalled profile"),
)
Project = shape(
    "Project",
    each(str, "id path"),
    each(int, "entries chats"),
    found=said(bool, "Whether its folder is on this machine."),
    aliases=Texts,
)

# Personas and moods

Mood = shape("Mood", {"vibe": str}, each(Texts, "sparks reflections will"))
PastMood = shape(
    "PastMood",
    Mood,
    each(str, "id persona text"),
    ts=said(int | None, "In milliseconds since 1970."),
    session=str | None,
    seq=int | None,
)
MoodDay = shape(
    "MoodDay",
    each(str, "vibe persona"),
    day=Day,
    count=int,
    hours=list[int],
    before=said(int | None, "The `before` of `GET /moods` that starts at this day."),
)
PersonaSummary = shape(
    "PersonaSummary",
    each(str, "id name description picture"),
    each(bool, "edited ownMemory"),
    kind=Literal["builtin", "custom", "card"],
    loreCount=int,
)
Persona = shape("Persona", PersonaSummary, each(str, "soul moodContract greeting revision"))
DeletedPersona = shape("DeletedPersona", each(str, "id name"), removedAt=Time)
PersonaVersion = shape("PersonaVersion", each(str, "replacedAt app name soul moodContract"))
Card = shape("Card", spec=Literal["chara_card_v3"], spec_version=str, data=Object)
LoreEntry = shape(
    "LoreEntry",
    each(str, "entry revision title content"),
    each(Texts, "keys secondaryKeys groups"),
    each(bool, "enabled constant"),
    probability=float,
)
PromptPart = shape("PromptPart", each(str, "name text"), bytes=int, budget=int | None)
NotRecalled = shape(
    "NotRecalled",
    each(str, "id content scope"),
    reason=Literal["profile", "project", "ended", "no_room", "off", "weak"],
)
LoreOutcome = shape("LoreOutcome", title=str, outcome=Outcome, keys=Texts, probability=float)

# Backups and imports

Backup = shape(
    "Backup",
    each(str, "name path kind"),
    owner=Literal["this", "other", "unknown"],
    createdAt=Time,
    bytes=int,
)
Skipped = shape(
    "Skipped",
    each(str, "code reason"),
    count=int,
    examples=Texts,
    details=list[shape("SkipDetail", each(str, "text cause"), optional(line=int, item=int))],
)
Remark = shape("Remark", each(str, "code text"), values=dict[str, str | int], warning=bool)
ImportReport = shape(
    "ImportReport",
    formats=list[shape("Format", each(str, "code label"))],
    added=shape("Added", dict.fromkeys(wording.KINDS, int)),
    total=int,
    samples=list[shape("Sample", each(str, "kind text"))],
    skipped=list[Skipped],
    secrets=Secrets,
    notes=Texts,
    remarks=list[Remark],
    operation=Undoable,
)
ImportRun = shape(
    "ImportRun",
    each(str, "id name"),
    each(int, "done total"),
    state=runs.State,
    stage=importer.Stage | None,
    report=ImportReport | None,
    error=str | None,
)
Import = shape("Import", operation=str, at=Time, entries=int, **each(bool, "chats personas"))

# Lan itself

Tool = shape(
    "Tool",
    each(str, "name description"),
    each(bool, "readOnly destructive"),
    parameters=said(Object, "A JSON Schema."),
    timeoutMs=int | None,
)
Setting = shape(
    "Setting",
    each(str, "name description"),
    each(Any, "value default"),
    locked=bool,
    choices=Texts | None,
)
LastDream = open_shape("LastDream", _AS_STORED, as_stored(lastRunAt=Time, stats=Stats))
Tag = shape("Tag", tag=str, count=int)
