"""`lan-memory doctor`."""

import sys

from lan_memory.edges.cli.common import (
    AsJson,
    column,
    open_core,
    print_json,
    say,
    show,
    translated,
)
from lan_memory.edges.doctor import Check, examine
from lan_memory.edges.wording import counted


def doctor(*, as_json: AsJson = False) -> int:
    """Check the data, DSH, the models, other apps and EverOS. The exit code is 1 on any fault."""
    checks = []
    with open_core() as core:
        for check in examine(core):
            checks.append(check)
            if not as_json:
                _show(check)
    faults = sum(len(check.faults) for check in checks)
    if as_json:
        print_json({"ok": not faults, "checks": [check.as_dict() for check in checks]})
    else:
        say("", f"{counted(faults, 'fault', 'faults')} found." if faults else "No fault found.")
    return int(bool(faults))


def _show(check: Check) -> None:
    label = column(check.state.upper() if check.faults else check.state, 6) + column(check.name, 12)
    faults = [f"! {translated(fault)}" for fault in check.faults]
    for line in [*map(translated, check.facts), *faults] or [""]:
        show(label + line)
        label = " " * 18
    sys.stdout.flush()
