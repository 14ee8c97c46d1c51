"""What each route answers with status 200: a type, or the fields of an object.

The tests' server checks every answer that it sends against the OpenAPI file made from this.
"""

from lan_memory.chats.bond import Bond, BondNote
from lan_memory.dream import records as dream
from lan_memory.dream.reviews import Accepted
from lan_memory.store.entry import ENTRY_LAYERS
from tests.docs import shapes
from tests.docs.shapes import Secrets, Texts, each, open_shape, optional, said, shape


def items(kind):
    return {"items": list[kind]}


def page(kind):
    return {"count": said(int, "Of all that match, on every page.")} | items(kind)


OK = {"ok": bool}
DONE = OK | {"operation": shapes.Undoable}
PERSONA = OK | {"persona": shapes.Persona}
SWITCHES = each(bool, "mood card")
CASTING = each(said(dict[str, str], "Personas' ids."), "chats projects") | {"default": str}
BOND = OK | {"met": str, "notes": list[BondNote]}
Done, Changed = shape("Done", OK), shape("Changed", DONE)
Item = shapes.Entry | shapes.Pin
Saved = shape(
    "Saved",
    DONE,
    id=str,
    item=Item,
    duplicate=said(bool, "Whether it was there already."),
    replaced=said(str | None, "The text of the pin that went to the trash."),
    sameTag=list[shape("OtherPin", each(str, "key content"))],
    secrets=Secrets,
)
Erasure = shapes.Erased | shapes.ErasurePreview

FILES = {
    "GET /export": ["application/x-ndjson", "text/markdown"],
    "GET /persona/export": ["image/png"],
    "GET /persona/picture": ["image/png"],
}
ANSWERS = {
    "GET /tools": items(shapes.Tool),
    "POST /tools/call": open_shape("ToolResult", "What the model reads. Each tool has its own."),
    "POST /prompt": {"prompt": str},
    "GET /briefing": each(str, "persona pins agenda"),
    "GET /memory": shape("Entries", page(shapes.Entry))
    | shape("Pins", page(shapes.Pin), budget=shapes.Budget),
    "POST /memory": Saved,
    "PATCH /memory": Saved,
    "DELETE /memory": shape("Removed", DONE, shapes.Forgotten),
    "POST /forget": shape(
        "Matched", DONE, shapes.Forgotten, items(shapes.Entry), needsConfirmation=bool
    ),
    "GET /memory/entry": {"item": Item},
    "GET /memory/tags": items(shapes.Tag),
    "GET /memory/revisions": items(shapes.Revision),
    "GET /profile": {
        "groups": list[shapes.ProfileGroup],
        "budget": shape("ProfileBudget", shapes.Budget, leftOut=int),
        "learning": shapes.Learning,
        "projects": Texts,
    },
    "POST /learn": OK
    | each(int, "messages saved corrected proposed described tokens waiting")
    | {"faults": Texts},
    "GET /learn/imported": each(int, "chats messages calls tokens"),
    "POST /learn/imported": Done,
    "GET /agenda": {"today": shapes.Day, "timeZone": str | None, "utcOffset": str}
    | items(shapes.AgendaItem),
    "GET /recall": items(shapes.Hit) | optional(everos=list[shapes.Finding]),
    "POST /dream": OK | {"stats": dream.Stats, "report": dream.Report},
    "POST /dream/preview": OK | {"report": dream.Report},
    "POST /dream/start": OK | {"id": str},
    "GET /dream/progress": dream.Progress,
    "POST /dream/cancel": OK | {"cancelled": bool},
    "GET /dream/report": each(dream.Report | None, "report run"),
    "GET /dream/reviews": items(dream.Change),
    "POST /dream/reviews/accept": Accepted,
    "POST /dream/reviews/reject": Done,
    "GET /personas": {"active": str, "faults": Texts} | items(shapes.PersonaSummary),
    "POST /personas": PERSONA,
    "DELETE /personas": Changed,
    "GET /personas/trash": {"days": int} | items(shapes.DeletedPersona),
    "POST /personas/restore": PERSONA,
    "GET /persona": shape("PersonaInFull", shapes.Persona, userName=str),
    "PUT /persona": PERSONA,
    "POST /persona/use": PERSONA,
    "POST /persona/reset": PERSONA | DONE,
    "GET /persona/versions": items(shapes.PersonaVersion),
    "POST /persona/import": PERSONA
    | DONE
    | each(bool, "lorebook known")
    | {"warnings": Texts, "cautions": list[shape("Caution", each(str, "code names"))], "note": str},
    "GET /persona/export": shapes.Card,
    "POST /persona/try": {
        "prompt": str,
        "bytes": int,
        "parts": list[shapes.PromptPart],
        "leftOut": Texts,
        "memories": list[shapes.Hit],
        "notRecalled": list[shapes.NotRecalled],
        "lore": shape("LoreOutcomes", page(shapes.LoreOutcome)),
        "ownMemory": bool,
        "model": str | None,
        "reply": shape("Reply", text=str, mood=shapes.Mood | None) | None,
        "error": str | None,
    },
    "GET /persona/lore": page(shapes.LoreEntry) | each(int, "total imported"),
    "PATCH /persona/lore": Changed,
    "DELETE /persona/lore": Changed,
    "DELETE /persona/lorebooks": Changed,
    "GET /casting": CASTING,
    "PUT /casting": OK | CASTING,
    "PUT /persona/memory": PERSONA,
    "GET /persona/bond": Bond,
    "PATCH /persona/bond": BOND,
    "DELETE /persona/bond": BOND,
    "GET /mood": shapes.Mood | None,
    "GET /moods": items(shapes.PastMood) | {"next": int | None},
    "GET /moods/days": items(shapes.MoodDay),
    "GET /mood/settings": SWITCHES,
    "PUT /mood/settings": OK | SWITCHES,
    "GET /inbox": page(shapes.Proposal),
    "POST /inbox/accept": DONE | {"ids": Texts, "secrets": Secrets},
    "POST /inbox/reject": DONE | {"removed": int},
    "GET /history": page(shapes.Turn) | {"indexing": bool},
    "GET /focus": items(shapes.Focus),
    "PUT /focus": OK | {"focus": shapes.Focus, "secrets": Secrets},
    "DELETE /focus": Done,
    "GET /chats": page(shapes.Chat),
    "PUT /chats": Done,
    "DELETE /chats": Erasure,
    "GET /chats/turns": each(bool, "offRecord waiting") | {"turns": list[shapes.TurnMemory]},
    "GET /projects": items(shapes.Project),
    "POST /projects/attach": DONE | {"project": shapes.Project},
    "POST /projects/detach": Changed,
    "GET /changes": page(shapes.Operation),
    "POST /undo": DONE
    | each(str, "undid action note")
    | {"reverted": int, "kept": list[shapes.Revision]},
    "GET /trash": page(shapes.Trashed) | {"days": int},
    "POST /trash/restore": DONE | {"restored": int},
    "GET /losses": {"count": said(int, "Of entries.")} | items(shapes.Loss),
    "POST /losses/take-back": DONE | {"restored": int},
    "POST /losses/dismiss": OK | {"dismissed": int},
    "POST /purge": Erasure,
    "GET /backups": {"folder": str} | each(list[shapes.Backup], "items others"),
    "POST /backups": OK | {"backup": shapes.Backup},
    "POST /backups/restore": DONE | {"safety": str, "stillForgotten": int, "stillErased": int},
    "GET /samples": {"count": int},
    "POST /samples": OK | {"added": int},
    "DELETE /samples": OK | {"removed": int},
    "POST /import/upload": shapes.ImportRun,
    "GET /imports": items(shapes.Import),
    "GET /import/progress": shapes.ImportRun,
    "POST /import/apply": shapes.ImportRun,
    "POST /import/cancel": Done,
    "GET /status": shape(
        "Status",
        each(str, "version dataDir language"),
        each(bool, "running dreamRunning"),
        dict.fromkeys(ENTRY_LAYERS, int),
        each(str | None, "lastMood model dreamSummary"),
        each(Texts, "faults notes"),
        dream=shapes.LastDream | None,
        pinBudget=shape("PinBudget", shapes.Budget, leftOut=Texts),
        appHooks=said(dict[str, shapes.Time], "When each app's hook last brought a message."),
        parts=said(dict[str, shapes.Object], "What each part of Lan says of itself."),
    ),
    "GET /settings": items(shapes.Setting),
    "PATCH /settings": Done,
}
