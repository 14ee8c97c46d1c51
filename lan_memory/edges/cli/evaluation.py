"""The `eval` command."""

import sys
from dataclasses import asdict

from lan_memory.edges.cli.common import (
    AsJson,
    Yes,
    column,
    confirm,
    print_json,
    say,
    show,
    translated,
    warn,
)
from lan_memory.settings import Config


def evaluate(*, yes: Yes = False, as_json: AsJson = False) -> None:
    """Check how well your model serves Lan, in a scratch store. It shows the cost first."""
    from lan_memory.edges.evaluation.run import Evaluation, scratch_core

    with scratch_core(Config()) as core:
        evaluation = Evaluation(core)
        calls, tokens = evaluation.cost()
        warn(
            f"This makes {calls} calls to {evaluation.report.model}, of about {tokens:,} tokens in "
            "all, and more if it reasons or uses tools. None of your data is sent or changed."
        )
        confirm("Go ahead?", yes)
        report = evaluation.run(warn)
    if as_json:
        print_json({"ok": report.passed} | asdict(report))
    else:
        say(f"{report.model}, in {'Chinese' if report.language == 'zh' else 'English'}")
        for check in report.checks:
            verdict, title = "ok" if check.passed else "FAIL", translated(check.title) + ":"
            show(column(verdict, 6) + column(title, 31) + translated(check.result))
            show(*(f"        {translated(remark)}" for remark in check.remarks))
        say(*report.faults)
    if not report.passed:
        sys.exit(1)
