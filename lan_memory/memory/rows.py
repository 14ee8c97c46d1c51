"""The one place where an entry's row is made: new, corrected, merged, or taken apart again.

A wording keeps its own origins wherever it goes, so that one chat's words can be taken out of an
entry and leave the rest.
"""

from collections.abc import Callable, Iterable, Sequence

from lan_memory.caller import GLOBAL_SCOPE, Origin
from lan_memory.store.entry import Entry, Layer, Past, Row, origin_rows

DEFAULT_PIN_TAG = "用户"

PASTS: tuple[Past, ...] = ("merged_from", "history")
_MOST_ORIGINS = 50
# What belongs to one wording, and so moves with it into the history and back.
_OF_A_WORDING = ("content", "quote", "origins", "merged", "session", "cues", "on", "until")


def new_row(layer: Layer, at: str, app: str, origin: Origin, source: str = "user") -> Row:
    """Still without its content. The fields are in the order of the JavaScript plugin."""
    if layer == "pinned":
        return {"tag": DEFAULT_PIN_TAG, "content": ""}
    said = {"app": app} | _said_in(origin)
    if layer == "experience":
        return {"category": "", "content": "", "created_at": at} | said
    return {"tags": [], "content": "", "created_at": at, "updated_at": at, "source": source} | said


def repeated(entry: Entry, again: Entry, at: str, *, overriding: bool = True) -> Row:
    """The entry, with what saying it again adds: tags, cues, an origin, or another field."""
    if entry.layer == "pinned":
        return entry.row
    stated = {name: again.row[name] for name in ("kind", "on", "until") if name in again.row}
    row = entry.row | {name: v for name, v in stated.items() if overriding or name not in entry.row}
    for name, old, new in (("tags", entry.tags, again.tags), ("cues", entry.cues, again.cues)):
        if not set(new) <= set(old):
            row[name] = _each_once([*old, *new])
    if row != entry.row:
        row["updated_at"] = at
    known = entry.origins
    if not set(again.origins) <= set(known) and len(known) < _MOST_ORIGINS:
        row["origins"] = origin_rows([*known, *again.origins])
    return row


def corrected(old: Entry, row: Row, origin: Origin, at: str) -> Row:
    """`row` has the new wording. The old one stays on it as dated history."""
    retired = {"id": old.id} | _wording(old.row)
    retired |= {"created_at": old.stated_at, "replaced_at": at}
    retired |= {name: who for name, who in _author(old.row).items() if row.get(name) != who}
    if _is_merged(old, old):
        retired["merged"] = True
    outdated = [name for name in ("quote", "merged") if row.get(name) == old.row.get(name)]
    return _less(row, outdated) | {
        "origins": origin_rows([origin]),
        "history": [*old.earlier("history"), retired],
    }


def replaced_by(old: Entry, new: Entry, at: str) -> Row:
    """A newer fact takes the old one's place. The old one's dates and quote go with its wording."""
    if old.layer == "pinned":
        return old.row | {"content": new.content}
    row = _less(old.row, _OF_A_WORDING) | _wording(new.row) | _author(new.row)
    row["updated_at"] = at
    if cues := new.cues or old.cues:
        row["cues"] = cues
    if new.kind != "note":
        row["kind"] = new.kind
    return corrected(old, row, new.origins[0], at) | _wording(_less(new.row, ["cues"]))


def described(entry: Entry, kind: str | None, cues: list[str] | None) -> Row:
    """With the kind and cues that it lacks, and otherwise as it was."""
    about = {"kind": kind or "note", "cues": cues or []}
    return entry.row | {name: value for name, value in about.items() if name not in entry.row}


def proposed(entry: Entry, extractor: str, doubt: str = "", replaces: Entry | None = None) -> Row:
    """A memory's row as it waits in the inbox."""
    remarks = {"extractor": extractor, "doubt": doubt, "replaces": replaces and replaces.id}
    return _less(entry.row, ["updated_at", "source"]) | {k: v for k, v in remarks.items() if v}


def accepted(proposal: Row, at: str) -> Row:
    row = _less(proposal, ["id", "extractor", "doubt", "replaces"])
    row = _less(row, ["scope"]) if row.get("scope") in ("", GLOBAL_SCOPE) else row
    return {"tags": [], "created_at": at} | row | {"updated_at": at, "source": "user"}


def merged(entries: Sequence[Entry], content: str, at: str) -> Row:
    """Oldest first. Every field of every source is kept; where they differ, the oldest's."""
    oldest = entries[0]
    if oldest.layer == "pinned":
        return {"tag": " / ".join(_tags(entries)), "content": content}
    row = dict(oldest.row)
    for entry in entries[1:]:
        row |= {name: value for name, value in entry.row.items() if not row.get(name)}
    row |= {"id": oldest.id, "content": content, "updated_at": at, "merged": True}
    row["origins"] = origin_rows(origin for entry in entries for origin in entry.origins)
    if oldest.layer == "memory":
        row["tags"] = _tags(entries)
    if cues := _each_once(cue for entry in entries for cue in entry.cues):
        row["cues"] = cues
    if kinds := [entry.kind for entry in entries if entry.kind != "note"]:
        row["kind"] = kinds[0]
    wordings = [old for e in entries for old in (*e.earlier("merged_from"), _flat(e))]
    row["merged_from"] = _distinct(wordings)
    if history := [old for entry in entries for old in entry.earlier("history")]:
        row["history"] = _distinct(history)
        row["updated_at"] = max(entry.text("updated_at") or entry.created_at for entry in entries)
    return row


def superseding(old: Entry, new: Entry, at: str) -> Row:
    if new.layer == "pinned":
        return new.row
    retired = [past | {"replaced_at": at} for past in (*old.earlier("merged_from"), _flat(old))]
    history = _distinct([*new.earlier("history"), *old.earlier("history"), *retired])
    row = new.row | {"history": history}  # `updated_at` stays: recall dates the fact by it.
    return row | {"tags": _tags([new, old])} if new.layer == "memory" else row


def wordings(entry: Entry) -> list[Entry]:
    """The present wording, then each earlier one as an entry of its own."""
    earlier = (row for past in PASTS for row in entry.earlier(past))
    return [entry, *(_as_entry(entry, row) for row in earlier)]


def without_earlier(entry: Entry, goes: Callable[[Entry], bool]) -> Row:
    """The row with its present wording, less the earlier ones that go."""
    row = _less(entry.row, [past for past in PASTS if entry.earlier(past)])
    for past in PASTS:
        if kept := [old for old in entry.earlier(past) if not goes(_as_entry(entry, old))]:
            row[past] = kept
    return row


def with_earlier(entry: Entry, taken: Entry) -> Row:
    """The row with the earlier wordings that `taken` lists put back, in their order of time."""
    return entry.row | {
        past: sorted(_distinct(rows), key=lambda row: str(row.get("replaced_at", "")))
        for past in PASTS
        if (rows := [*taken.earlier(past), *entry.earlier(past)])
    }


def falling_back(entry: Entry, goes: Callable[[Entry], bool]) -> list[Row]:
    """What is left when some wordings go: the entry, an earlier wording, its sources, or nothing.

    A merged text says what each of its sources said, so it goes with any of them.
    """
    sources = [_as_entry(entry, row) for row in entry.earlier("merged_from")]
    has_lost_source = any(goes(source) for source in sources if not _is_merged(source, entry))

    def is_lost(wording: Entry) -> bool:
        return has_lost_source if _is_merged(wording, entry) else goes(wording)

    rest = Entry(entry.layer, entry.id, without_earlier(entry, is_lost))
    if not is_lost(entry):
        return [rest.row]
    history, kept = rest.earlier("history"), rest.earlier("merged_from")
    if history and not (kept and _is_merged(entry, entry)):
        *older, latest = history
        row = _less(rest.row, [*_OF_A_WORDING, "history"]) | _wording(latest) | _author(latest)
        return [row | ({"history": older} if older else {})]
    by_text = {row["content"]: row for row in reversed(kept)}
    rows = list({str(row.get("id")): row for row in reversed(by_text.values())}.values())
    return [rows[0] | {"history": history}, *rows[1:]] if history else rows


def _is_merged(wording: Entry, entry: Entry) -> bool:
    """Whether a merge made this wording. Format 1 did not say, but its rows show it."""
    sources = entry.earlier("merged_from")
    if "merged" in wording.row or "origins" in wording.row or not sources:
        return bool(wording.row.get("merged"))
    if any(wording.row is row for row in sources):
        # A merge keeps its oldest source's id, so a later row with that id is an earlier merge.
        return wording.row is not next(r for r in sources if r.get("id") == wording.row.get("id"))
    # The merged text is the first wording that came after every source's last change.
    since = max(str(row.get("updated_at") or row.get("created_at") or "") for row in sources)
    later = (row for row in entry.earlier("history") if str(row.get("replaced_at", "")) > since)
    return wording.row is next((row for row in later if row.get("id") == entry.id), entry.row)


def _said_in(origin: Origin) -> Row:
    return {"session": origin.chat, "origins": origin_rows([origin])} if origin.chat else {}


def _as_entry(entry: Entry, row: Row) -> Entry:
    return Entry(entry.layer, entry.id, row)


def _wording(row: Row) -> Row:
    return {name: row[name] for name in _OF_A_WORDING if name in row}


def _author(row: Row) -> Row:
    return {name: row[name] for name in ("source", "app") if name in row}


def _less(row: Row, names: Sequence[str]) -> Row:
    return {name: value for name, value in row.items() if name not in names}


def _flat(entry: Entry) -> Row:
    """The whole row, unknown fields too, but for the lists of wordings that it carries itself."""
    return _less(entry.as_row(), PASTS)


def _tags(entries: Sequence[Entry]) -> list[str]:
    return _each_once(tag for entry in entries for tag in entry.tags)


def _each_once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _distinct(rows: list[Row]) -> list[Row]:
    first: dict[tuple[str, str], Row] = {}
    for row in rows:
        first.setdefault((str(row.get("id")), row["content"]), row)
    return list(first.values())
