"""Renders `prompts/`, or the user's own copy of a template. Stored text is only ever a value."""

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lan_memory.resources import PROMPTS

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_OVERRIDE_BYTES = 100_000


class Templates:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "prompts"
        self._render_faults: dict[str, str] = {}

    def render(self, name: str, /, **values: object) -> str:
        """Render `NAME.j2`. A broken override is reported, and the built-in template used."""
        file_name = f"{name}.j2"
        if (self._folder / file_name).is_file():
            try:
                text = self._render_override(file_name, values)
            except Exception as error:  # noqa: BLE001 - a user's template can raise anything
                self._render_faults[file_name] = self._fault(file_name, error)
            else:
                self._render_faults.pop(file_name, None)
                return text
        return self._built_in.get_template(file_name).render(values).strip()

    def faults(self) -> list[str]:
        faults = []
        for path in sorted(self._folder.glob("[!.]*.j2")):  # Not macOS's `._NAME`.
            if not (PROMPTS / path.name).is_file():
                faults.append(f"{path} overrides nothing. Name it after a file in {PROMPTS}.")
                continue
            try:
                self._check_size(path.name)
                self._overrides.get_template(path.name)
            except Exception as error:  # noqa: BLE001 - as in `render`
                faults.append(self._fault(path.name, error))
            else:
                faults += filter(None, [self._render_faults.get(path.name)])
        return faults

    def _render_override(self, file_name: str, values: dict[str, object]) -> str:
        from lan_memory.text.sandbox import render_bounded

        self._check_size(file_name)
        return render_bounded(self._overrides.get_template(file_name), values).strip()

    def _check_size(self, file_name: str) -> None:
        if (self._folder / file_name).stat().st_size > MAX_OVERRIDE_BYTES:
            raise ValueError(f"it is over {MAX_OVERRIDE_BYTES:,} bytes")

    def _fault(self, file_name: str, error: Exception) -> str:
        line = f"line {error.lineno}: " if hasattr(error, "lineno") else ""
        cause = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
        return (
            f"The template {self._folder / file_name} is broken ({line}{cause}), so the built-in "
            "one is used. Mend it or delete it."
        )

    @cached_property
    def _built_in(self) -> "Environment":
        from jinja2 import Environment

        return _configured(Environment, PROMPTS)

    @cached_property
    def _overrides(self) -> "Environment":
        from lan_memory.text.sandbox import BoundedSandbox

        return _configured(BoundedSandbox, self._folder)


def _configured(kind: "type[Environment]", folder: Path) -> "Environment":
    from jinja2 import FileSystemLoader, StrictUndefined

    environment = kind(
        loader=FileSystemLoader(folder, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Jinja's own `tojson` escapes for HTML, which costs a model tokens.
    environment.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    return environment
