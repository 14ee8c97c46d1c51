"""One app's entry, hooks and skill: reading them, adding them after a backup, and undoing that."""

import difflib
from contextlib import suppress
from pathlib import Path

from lan_memory.edges.connect.apps import App
from lan_memory.edges.connect.config_file import ConfigFile, edited, read_bytes, text_of
from lan_memory.edges.connect.documents import put_entry, read_entry
from lan_memory.edges.connect.entry import (
    NAME,
    TOKEN_VARIABLE,
    is_written_by_lan,
    merged,
    variables_of,
    without_secrets,
)
from lan_memory.edges.connect.hooks import Hooks
from lan_memory.store.entry import Row
from lan_memory.store.files import Files

SKILL = Path(__file__).with_name("SKILL.md")


class Connection:
    """Apps rewrite their files often, so every method reads the file again."""

    def __init__(self, app: App) -> None:
        self.app = app
        self._file, self._files = ConfigFile(app.config, app.title), Files(app.config.parent)
        self.skill = app.skills / NAME / SKILL.name if app.skills else None
        self.hooks = Hooks(ConfigFile(app.hooks, app.title)) if app.hooks else None

    def entry(self) -> Row | None:
        with self._file.parsing():
            return self._entry_in(self._file.read())

    def lacks_skill(self) -> bool:
        """A skill that is there may hold the user's edits, and is left alone."""
        return self.skill is not None and not self.skill.exists()

    def old_skill(self) -> Path | None:
        """An unchanged copy in the folder that the app no longer wants it in."""
        path = self.app.old_skills / NAME / SKILL.name if self.app.old_skills else None
        is_apart = path and self.skill and path.resolve() != self.skill.resolve()
        return path if is_apart and _is_unchanged(path) else None

    def preview(self, entry: Row) -> list[str]:
        """The lines of a diff of Lan's entry alone: the rest of the file may hold secrets."""
        existing = self.entry()
        wanted = merged(entry, existing)
        with self._file.parsing():
            self._with_entry(self._file.read(), wanted)
        if wanted == existing:
            return []
        lines = difflib.unified_diff(self._shown(existing), self._shown(wanted), n=100)
        return list(lines)[3:] or ["(a hidden value changes)"]

    def connect(self, entry: Row) -> Path | None:
        """The entry and the skill. Returns the backup, if a file was changed."""
        before = self._file.read()
        with self._file.parsing():
            after = self._with_entry(before, merged(entry, self._entry_in(before)))
        backup = self._file.replace(before, after, private=TOKEN_VARIABLE in variables_of(entry))
        if self.skill and self.lacks_skill():
            self._files.write_text(self.skill, SKILL.read_text("utf-8"))
        self._remove_skill(self.old_skill())
        return backup

    def can_undo(self) -> bool:
        return is_written_by_lan(self.entry())

    def undo(self) -> None:
        """Put Lan's entry back as it was before, and keep every other change made since."""
        now = self._file.read()
        original = self._file.newest_backup(lambda old: not is_written_by_lan(self._entry_in(old)))
        with self._file.parsing():
            entry = self._entry_in(now)
            if self._with_entry(original, entry) == now:
                restored = original
            else:
                restored = self._with_entry(now, self._entry_in(original))
        self._file.replace(now, restored)
        for skill in (self.old_skill(), self.skill):
            self._remove_skill(skill)

    def _remove_skill(self, path: Path | None) -> None:
        if path and _is_unchanged(path):
            self._files.remove(path)
            with suppress(OSError):
                path.parent.rmdir()

    def _entry_in(self, data: bytes | None) -> Row | None:
        return read_entry(self.app.document, text_of(data), NAME)

    def _with_entry(self, data: bytes | None, entry: Row | None) -> bytes | None:
        return edited(data, lambda text: put_entry(self.app.document, text, NAME, entry))

    def _shown(self, entry: Row | None) -> list[str]:
        return self.app.document.put("", NAME, without_secrets(entry)).splitlines() if entry else []


def _is_unchanged(skill: Path | None) -> bool:
    return skill is not None and read_bytes(skill) == SKILL.read_text("utf-8").encode()
