"""The repository as `dsh plugin add` takes it: nothing to build, and a wheel for every package."""

import json
import re
import tomllib
from functools import cache

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename

from lan_memory.edges.dsh import bootstrap, bundle
from tests.dsh import generated
from tests.support.environments import CHECKOUT

MANIFEST = json.loads((CHECKOUT / "package.json").read_bytes())
PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))
MINORS = [m for m in range(30) if f"3.{m}" in SpecifierSet(PYPROJECT["project"]["requires-python"])]


def linux(machine):
    names = [f"manylinux_2_{glibc}" for glibc in range(5, 29)] + ["manylinux2014"]
    return [f"{name}_{machine}" for name in names]


# The oldest systems that docs/dsh.md names: glibc 2.28 and macOS 11.
SYSTEMS = {
    ("linux", "x86_64"): linux("x86_64"),
    ("linux", "aarch64"): linux("aarch64"),
    ("darwin", "x86_64"): list(tags.mac_platforms((11, 0), "x86_64")),
    ("darwin", "arm64"): list(tags.mac_platforms((11, 0), "arm64")),
    ("win32", "AMD64"): ["win_amd64"],
}


@cache
def locked_wheels():
    lock = tomllib.loads((CHECKOUT / "uv.lock").read_text("utf-8"))
    return {
        f"{package['name']}=={package['version']}": {
            wheel["hash"]: parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
            for wheel in package.get("wheels", [])
        }
        for package in lock["package"]
    }


def pins(requirements, system, minor):
    """What would be installed there, with the hashes that it may have."""
    place = {
        "sys_platform": system[0],
        "platform_system": {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}[system[0]],
        "os_name": "nt" if system[0] == "win32" else "posix",
        "platform_machine": system[1],
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.0",
    }
    found = {}
    for line in re.findall(r"(?m)^\w.*", requirements.replace("\\\n", "")):
        wanted, *hashes = map(str.strip, line.split("--hash="))
        pin = Requirement(wanted)
        if not pin.marker or pin.marker.evaluate(place):
            found[f"{pin.name}{pin.specifier}"] = set(hashes)
    return found


def lacking_wheels(system, platforms, minor):
    fitting = {
        *tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    needed = pins(bootstrap.REQUIREMENTS.read_text("utf-8"), system, minor)
    return [
        pin.partition("==")[0]
        for pin, hashes in needed.items()
        if not any(fitting & locked_wheels()[pin].get(each, set()) for each in hashes)
    ]


@pytest.mark.parametrize("minor", MINORS)
@pytest.mark.parametrize("system", SYSTEMS, ids="-".join)
def test_no_supported_system_needs_a_compiler(system, minor):
    assert lacking_wheels(system, SYSTEMS[system], minor) == []


def test_windows_on_arm_still_needs_the_python_for_x86_64():
    assert "litellm" in lacking_wheels(("win32", "ARM64"), ["win_arm64"], 13)


def test_the_committed_tool_table_is_current():
    assert generated.TOOL_TABLE.read_text("utf-8") == bundle.tool_table(), generated.REMEDY
    assert generated.SLASH_TABLE.read_text("utf-8") == bundle.slash_table(), generated.REMEDY


def test_the_committed_requirements_are_those_of_the_lock():
    """By meaning, as one version of uv may word a marker unlike another."""
    committed, fresh = bootstrap.REQUIREMENTS.read_text("utf-8"), generated.requirements()
    for system in SYSTEMS:
        for minor in MINORS:
            assert pins(committed, system, minor) == pins(fresh, system, minor), generated.REMEDY


def test_the_plugins_lists_name_no_address_so_any_mirror_serves_them():
    assert "://" not in bootstrap.REQUIREMENTS.read_text("utf-8")
    assert '"resolved"' not in (CHECKOUT / "package-lock.json").read_text("utf-8")


def test_pnpm_has_nothing_to_build_or_fetch():
    builds = {"prepare", "prepack", "prepublish", "publish", "preinstall", "install", "postinstall"}
    assert not builds & MANIFEST["scripts"].keys()
    assert "dependencies" not in MANIFEST


def test_the_package_holds_the_whole_of_lan():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    folders = {*wheel["packages"], *wheel["force-include"]}
    assert folders <= set(MANIFEST["files"])
    watched = re.search(
        r"INSTALLED_FOLDERS = (\[.*\])", (bundle.ADAPTER / "environment.js").read_text("utf-8")
    )
    assert set(json.loads(watched[1])) == folders
    entries = [*MANIFEST["exports"].values(), MANIFEST["dsh"]["bundle"]["patch"]]
    assert all((CHECKOUT / entry).is_file() for entry in entries)


def test_the_versions_agree():
    assert MANIFEST["version"] == PYPROJECT["project"]["version"]
    finder = (bundle.ADAPTER / "interpreters.js").read_text("utf-8")
    assert f"[OLDEST, NEWEST] = [{MINORS[0]}, {MINORS[-1]}]" in finder
