"""The settings as data, for the page, the command line and the reference."""

from typing import Any, Literal, get_args, get_origin

from lan_memory.settings.config import Config, is_credential
from lan_memory.settings.schema import Settings


def is_local_only(setting: str) -> bool:
    """A token for the API must not be enough to redirect Lan's data, keys or programs."""
    reaching_out = ("_dir", "_base", "_url", "_hosts", "_command", "model", "url")
    return is_credential(setting) or setting.endswith(reaching_out)


def describe_settings(config: Config) -> list[dict[str, Any]]:
    values = config.current.model_dump(mode="json")
    defaults = Settings.model_validate({}).model_dump(mode="json")
    return [
        {
            "name": name,
            "value": values[name],
            "default": defaults[name],
            "description": field.description,
            "locked": name in config.overridden,
            "choices": get_args(field.annotation)
            if get_origin(field.annotation) is Literal
            else None,
        }
        for name, field in Settings.model_fields.items()
        if not is_credential(name)
    ]
