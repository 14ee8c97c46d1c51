"""Adds Lan to every DSH profile, and takes it out again. Neither touches the data."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from lan_memory.edges.dsh import bundle, environment, patch
from lan_memory.edges.dsh.home import Home, read_patch
from lan_memory.edges.mcp.sources import RemoteLan
from lan_memory.errors import ConflictError, InvalidInputError, StorageError
from lan_memory.network import is_loopback
from lan_memory.store.files import Files


@dataclass(frozen=True)
class Installation:
    launch: bundle.Launch
    warnings: list[str]


@dataclass(frozen=True)
class Removal:
    was_installed: bool
    data_dir: Path | None
    warnings: list[str]


def install(
    home: Home, data_dir: Path | None = None, url: str | None = None, token: str | None = None
) -> Installation:
    """With no `data_dir`, the one from the last install stands. With no `url`, Lan runs here."""
    remote = RemoteLan(url, token) if url else None
    warnings = _unencrypted(remote.url) if remote else []
    _edited_patch(home, patch.with_row)  # Refuse a broken file before anything is written.
    earlier = bundle.read_launch(home.bundle)
    if bundle.is_foreign(home.bundle):
        raise ConflictError(f"{home.bundle} holds other files. Move them, then install again.")

    python, doubt = environment.lasting_python(home.python_copy)
    launch = bundle.Launch(
        python=python,
        dataDir=data_dir or (earlier.data_dir if earlier else None),
        url=remote.url if remote else None,
        token=remote.token if remote else None,
    )
    bundle.write_launch(home.bundle, launch)
    bundle.refresh(home.bundle)
    # The row comes last, as a running DSH loads it at once.
    _save_patch(home, _edited_patch(home, patch.with_row))
    if not python.is_relative_to(home.python_copy):
        warnings += _remove_python_copy(home)
    if doubt and not url:
        warnings.append(doubt)
    return Installation(launch, warnings + home.old_plugin_warnings())


def uninstall(home: Home) -> Removal:
    edited = _edited_patch(home, patch.without_row)
    _save_patch(home, edited)
    launch = bundle.read_launch(home.bundle)
    has_bundle = home.bundle.exists() and not bundle.is_foreign(home.bundle)
    if has_bundle:
        bundle.remove(home.bundle)
    warnings = _remove_python_copy(home) + [
        f"The profile {profile} has Lan as a plugin. To remove that, "
        f"run `dsh plugin --profile {profile} remove {bundle.PACKAGE}`."
        for profile in home.profiles_with(bundle.PACKAGE)
    ]
    if launch and home.profiles_with_sources(bundle.PACKAGE):
        warnings += _lost_choices(launch)
    return Removal(has_bundle or edited is not None, launch.data_dir if launch else None, warnings)


def _lost_choices(launch: bundle.Launch) -> list[str]:
    """The plugin followed what `install` recorded, and would now open another memory."""
    if launch.url:
        variables = f"DSH_LAN_URL to {launch.url}, and DSH_LAN_API_TOKEN,"
    elif launch.data_dir:
        variables = f"DSH_LAN_DATA_DIR to {launch.data_dir}"
    else:
        return []
    return [f"If you keep the plugin, set {variables} in DSH's environment to keep this memory."]


def _remove_python_copy(home: Home) -> list[str]:
    """Returns warnings. Windows cannot delete a Python that DSH is still running."""
    try:
        environment.remove_copy(home.python_copy)
    except StorageError:
        return [f"{home.python_copy} is no longer needed. Close DSH, then delete it."]
    return []


def _edited_patch(home: Home, edit: Callable[[str], str]) -> str | None:
    """The file's new text, or `None` if it needs no change."""
    mark, text = read_patch(home.patch_file)
    try:
        edited = edit(text)
    except patch.PatchError as error:
        raise InvalidInputError(
            f"Cannot edit {home.patch_file}: {error}. Mend it, then try again."
        ) from error
    return None if edited == text else mark + edited


def _save_patch(home: Home, text: str | None) -> None:
    if text is not None:
        Files(home.root).write_text(home.patch_file, text)


def _unencrypted(url: str) -> list[str]:
    parts = urlsplit(url)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        return [f"{url} is not encrypted. Outside a network that you trust, use https."]
    return []
