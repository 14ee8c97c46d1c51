"""Invented entries that let a new user look around, and that go again in one step."""

from lan_memory.caller import Caller, Origin
from lan_memory.errors import ConflictError
from lan_memory.memory.fields import Fields
from lan_memory.memory.rows import new_row
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import MEMORY_LAYERS, Entry, MemoryLayer
from lan_memory.store.formats import row_id

ACTION = "add samples"
_APP = "samples"
_ID_PREFIX = "sample-"
_UPKEEP_ACTIONS = {"dream", "accept", "undo", "restore", "forget"}

_KINDS = {4: "profile", 5: "preference", 6: "person", 7: "preference", 8: "person", 10: "profile"}
"""By the sample's number."""

# Each language has one repeat and one outdated fact, so that Consolidate has something to show.
_SAMPLES: dict[str, list[tuple[MemoryLayer, str, str]]] = {
    "en": [
        ("pinned", "name", "Call me Robin."),
        ("pinned", "style", "Give the answer first, and the reasons after it."),
        ("pinned", "health", "I am allergic to peanuts."),
        ("memory", "home", "Robin lives in Leeds."),
        ("memory", "food", "Robin drinks oolong tea, without sugar."),
        ("memory", "pets", "Robin's cat, Miso, takes a thyroid pill every morning."),
        ("memory", "food", "Robin drinks oolong tea, without sugar."),
        ("memory", "family", "Robin's sister Ada has her birthday on 14 March."),
        ("memory", "work", "Tidepool, the tide-table app, is released on Thursdays."),
        ("memory", "home", "Robin has moved from Leeds to Bristol."),
        ("memory", "running", "Robin is training for a half marathon in October."),
        ("experience", "releases", "Run the migration on a copy of the database before a release."),
        ("experience", "writing", "Robin's reports land best with one chart and three sentences."),
    ],
    "zh": [
        ("pinned", "称呼", "叫我小林就好。"),
        ("pinned", "风格", "先给结论，再讲理由。"),
        ("pinned", "健康", "我对花生过敏。"),
        ("memory", "住处", "小林住在南京。"),
        ("memory", "饮食", "小林爱喝乌龙茶，不加糖。"),
        ("memory", "宠物", "小林的猫叫年糕，每天早上要吃一片甲状腺药。"),
        ("memory", "饮食", "小林爱喝乌龙茶，不加糖。"),
        ("memory", "家人", "小林的姐姐 3 月 14 日过生日。"),
        ("memory", "工作", "潮汐表应用“观潮”每周四发版。"),
        ("memory", "住处", "小林从南京搬到了杭州。"),
        ("memory", "跑步", "小林在为十月的半程马拉松训练。"),
        ("experience", "发版", "发版前先在数据库副本上跑一遍迁移。"),
        ("experience", "写作", "给小林的汇报用一张图加三句话效果最好。"),
    ],
}


class Samples:
    def __init__(self, store: Store, changes: ChangeLog) -> None:
        self._store, self._changes = store, changes

    def add(self, language: str, caller: Caller) -> int:
        entries = _entries(language, self._store.now())
        with self._store.change(caller, ACTION) as draft:
            if any(self._store.count(layer) for layer in MEMORY_LAYERS):
                raise ConflictError("Samples are only for an empty store, and this one is not.")
            for entry in entries:
                draft.add(entry.layer, entry.row)
        return len(entries)

    def count(self) -> int:
        return len(self._present())

    def remove(self, caller: Caller) -> int:
        """Move the samples to the trash. Returns how many."""
        with self._store.change(caller, "remove samples") as draft:
            present = self._present()
            for entry, added_by in present:
                draft.remove(entry)
                # As an undo, or the inbox would never propose a fact that a sample also states.
                draft.undoes = added_by
        return len(present)

    def _present(self) -> list[tuple[Entry, str]]:
        """Each live sample, with the operation that added it."""
        keys = dict.fromkeys((e.layer, e.id) for language in _SAMPLES for e in _entries(language))
        live = filter(None, (self._store.get(*key) for key in keys))
        return [(entry, op) for entry in live if (op := self._added_by(entry))]

    def _added_by(self, entry: Entry) -> str | None:
        """None once the user has edited the entry, or one of their own was merged into it."""
        earlier = [*entry.earlier("merged_from"), *entry.earlier("history")]
        if not all(str(row.get("id")).startswith(_ID_PREFIX) for row in earlier):
            return None
        revisions = self._changes.revisions(entry.layer, entry.id)
        if not revisions or (revisions[0].after or {}).get("content") != entry.content:
            return None  # It was written or changed in an editor.
        cause = next((one for one in revisions if one.action not in _UPKEEP_ACTIONS), None)
        return cause.op if cause and cause.action == ACTION else None


def _entries(language: str, at: str = "") -> list[Entry]:
    entries = []
    for number, (layer, label, content) in enumerate(_SAMPLES[language], 1):
        row = Fields(content, [label], kind=_KINDS.get(number)).applied(
            new_row(layer, at, _APP, Origin()), layer, Caller()
        )
        row = row if layer == "pinned" else {"id": f"{_ID_PREFIX}{number}"} | row
        entries.append(Entry(layer, row_id(layer, row), row))
    return entries
