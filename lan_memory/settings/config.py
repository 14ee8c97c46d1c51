"""Reads settings from flags, then `DSH_LAN_*` variables, then `config.toml`."""

import math
import os
import time
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lan_memory.errors import ConflictError, InvalidInputError, StorageError, checking_input
from lan_memory.settings.schema import Settings
from lan_memory.store.files import Files
from lan_memory.text.budget import byte_size

CONFIG_FILE = "config.toml"
MAX_CONFIG_BYTES = 2**20
_RETRY_SECONDS = 5.0


def variable_name(setting: str) -> str:
    return f"DSH_LAN_{setting.upper()}"


def is_credential(setting: str) -> bool:
    return setting.endswith(("token", "_key"))


def default_data_dir() -> Path:
    # Trimmed, as the adapter trims it: in cmd.exe, `set NAME=x && …` keeps the space.
    named = os.environ.get("DSH_LAN_DATA_DIR", "").strip()
    return Path(named or "~/.dsh/hanako").expanduser().absolute()


class Config:
    """A wrong value never stops Lan: it is passed over, and named in `faults`."""

    def __init__(self, data_dir: str | os.PathLike[str] | None = None, **flags: object) -> None:
        self.data_dir = Path(data_dir).expanduser().absolute() if data_dir else default_data_dir()
        self._files = Files(self.data_dir)
        self._flags = _checked(flags)
        self._variables = {
            name: value
            for name in Settings.model_fields
            if (value := os.environ.get(variable_name(name), "").strip())
        }
        self._saved: dict[str, Any] = {}
        self._passed_over: set[str] = set()
        self._loaded: tuple[str, Settings, list[str]] | None = None
        self._retry_at = math.inf

    @classmethod
    def alone(cls, data_dir: str | os.PathLike[str], **flags: object) -> "Config":
        """For a scratch store. It reads no variable, as one may name the user's own folders."""
        config = cls(data_dir, **flags)
        config._variables = {}
        return config

    @property
    def current(self) -> Settings:
        """The settings now. An edit to the file is noticed."""
        return self._load()[1]

    @property
    def overridden(self) -> set[str]:
        """The settings that a flag or a variable holds, and that `save` therefore cannot change."""
        return {*self._flags, *self._variables}

    def faults(self) -> list[str]:
        return self._load()[2]

    def is_in_doubt(self, setting: str) -> bool:
        """Whether the user's own value may have been passed over. Delete nothing by it then."""
        self._load()
        return setting in self._passed_over

    def folder(self, setting: Path | None, default: str) -> Path:
        """Resolve a folder setting. A relative one is inside the data directory."""
        is_blank = setting in (None, Path())
        # Unlike `Path.expanduser`, this leaves `~name` alone when there is no such user.
        return self.data_dir / os.path.expanduser(default if is_blank else str(setting))  # noqa: PTH111

    def save(self, changes: Mapping[str, object]) -> None:
        """Write to `config.toml`, keeping its comments. `None` goes back to the default."""
        import tomlkit

        _check_names(changes)
        values = Settings.model_validate(_checked(changes)).model_dump(mode="json")
        if held := sorted(self.overridden & set(changes)):
            raise ConflictError(
                f"{held[0]} is set by {variable_name(held[0])} or a flag. Change it there."
            )
        with self._files.lock():
            try:
                document = tomlkit.parse(self._text())
            except (ValueError, RecursionError) as error:
                raise ConflictError(f"Mend {self.data_dir / CONFIG_FILE} first: {error}") from error
            for name, value in changes.items():
                for spelling in [key for key in document if _plain(key) == name != key]:
                    del document[spelling]
                if value is None or values[name] is None:
                    document.pop(name, None)
                else:
                    document[name] = values[name]
            if byte_size(text := tomlkit.dumps(document)) > MAX_CONFIG_BYTES:
                raise InvalidInputError(
                    f"{CONFIG_FILE} holds at most {MAX_CONFIG_BYTES >> 20} MiB. Shorten the value."
                )
            self._files.write_text(CONFIG_FILE, text)

    def _text(self) -> str:
        if self._files.size(CONFIG_FILE) > MAX_CONFIG_BYTES:
            raise ValueError(f"it is over {MAX_CONFIG_BYTES >> 20} MiB")
        return self._files.read_text(CONFIG_FILE) or ""

    def _load(self) -> tuple[str, Settings, list[str]]:
        signature = self._files.signature(CONFIG_FILE)
        if (
            self._loaded is None
            or self._loaded[0] != signature
            or time.monotonic() > self._retry_at
        ):
            self._retry_at = math.inf
            faults, passed_over = self._read_file()
            settings = self._merge(faults, passed_over)
            self._passed_over = passed_over
            self._loaded = signature, settings, faults
        return self._loaded

    def _read_file(self) -> tuple[list[str], set[str]]:
        """The faults, and the settings that they may hide."""
        path = self.data_dir / CONFIG_FILE
        try:
            saved = tomllib.loads(self._text())
        except (ValueError, RecursionError, StorageError) as error:
            if isinstance(error.__cause__, OSError):
                # On Windows another program can hold the file, and let go without changing it.
                self._retry_at = time.monotonic() + _RETRY_SECONDS
            fault = f"{path} is not applied: {_cause(error)}. Mend it or delete it."
            return [fault], set(Settings.model_fields) - self.overridden
        self._saved = {_plain(key): value for key, value in saved.items()}
        faults = [
            f"{path} has an unknown setting, {key}. `lan-memory config` lists the known ones."
            for key in saved
            if _plain(key) not in Settings.model_fields
        ]
        # A setting below a `[heading]` belongs to that table, which Lan does not know.
        tables = [value for value in saved.values() if isinstance(value, dict)]
        return faults, {_plain(key) for table in tables for key in table}

    def _merge(self, faults: list[str], passed_over: set[str]) -> Settings:
        variables, saved = dict(self._variables), dict(self._saved)
        while True:
            try:
                return Settings.model_validate(saved | variables | self._flags)
            except ValidationError as error:
                problem = error.errors()[0]
                name = str(problem["loc"][0])
                place = variable_name(name) if name in variables else f"{name} in {CONFIG_FILE}"
                del (variables if name in variables else saved)[name]
                passed_over.add(name)
                cause = problem["msg"].removeprefix("Value error, ")
                faults.append(f"{place} is not applied: {cause}.")


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, tomllib.TOMLDecodeError) and any(
        word in str(error) for word in ("\\", "hex value", "Escaped")
    ):
        return f"{error}. Put Windows paths in 'single quotes'"
    return str(error).rstrip(".")


def _plain(key: str) -> str:
    return key.lower().replace("-", "_").removeprefix("dsh_lan_")


def _check_names(values: Mapping[str, object]) -> None:
    if unknown := sorted(set(values) - set(Settings.model_fields)):
        raise InvalidInputError(
            f"There is no setting {unknown[0][:100]!r}. `lan-memory config` lists the settings."
        )


def _checked(values: Mapping[str, object]) -> dict[str, object]:
    given = {name: value for name, value in values.items() if value is not None}
    if given:
        _check_names(given)
        with checking_input():
            Settings.model_validate(given)
    return given
