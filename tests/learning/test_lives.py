"""Three weeks of chat, and then the probes. The lives are model-written and model-labelled."""

from tests.benchmarks.knowing import LIVES, measure


def test_what_was_said_once_is_there_when_it_matters():
    totals = measure(LIVES, others=250)
    assert totals["delivered"] >= 0.9 * totals["needing"] > 0
    assert totals["in_agenda"] >= 0.85 * totals["plans"] > 0
    assert (totals["stale"], totals["foreign"]) == (0, 0)
