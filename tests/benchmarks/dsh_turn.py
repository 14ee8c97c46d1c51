"""A whole DSH turn with Lan at 10,000 memories, beside the same turn without Lan."""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.benchmarks.recall_corpus import Corpus, print_table, write_store
from tests.support.dsh import DshHome, mood
from tests.support.scripted_model import Reply, ScriptedModel

MEMORIES = 10_000
CHATS = 10
TURNS = 10
PAUSES = {"0.3 s between turns": 0.3, "no pause between turns": 0.0}


def chat(dsh, name, messages, pause):
    """Each turn's time in milliseconds."""
    times = []
    for number, message in enumerate(messages):
        dsh.scripted.enqueue(Reply(mood(f"swell {number} of {name}")))
        began = time.perf_counter()
        result = dsh.harness.run(message, session_id=name)
        times.append((time.perf_counter() - began) * 1000)
        assert result.finish_reason == "completed"
        time.sleep(pause)
    time.sleep(0.5)  # Writes that are still under way must not slow the other host.
    return times


def compare(plain, with_lan, messages, pace, pause):
    """The two hosts take the same chats in turn, so both meet the same load."""
    theirs, ours, noted = [], [], 0
    for number in range(CHATS):
        name, said = f"{pace} {number}", messages[number * TURNS :][:TURNS]
        theirs += chat(plain, name, said, pause)
        ours += chat(with_lan, name, said, pause)
        noted += with_lan.requests(name)[-1].text.count("</lan-note>")
    return {
        "Pace": pace,
        "Without Lan, p50": f"{median(theirs):.1f} ms",
        "With Lan, p50": f"{median(ours):.1f} ms",
        "Ratio": f"{median(ours) / median(theirs):.2f}×",
        "Turns with a note": f"{noted} of {len(ours)}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="retrieval sets, as for the recall benchmarks")
    corpus = Corpus(parser.parse_args().folder)
    messages = corpus.queries(CHATS * TURNS + 2 * TURNS)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        homes = DshHome(Path(scratch, "plain")), DshHome(Path(scratch, "lan"))
        write_store(homes[1].data_dir, corpus.rows(MEMORIES))
        homes[1].install()
        hosts = [stack.enter_context(h.sdk(stack.enter_context(ScriptedModel()))) for h in homes]
        assert hosts[1].call("check", "lan_status")["memory"] == MEMORIES
        for dsh in hosts:
            chat(dsh, "warm-up", messages[CHATS * TURNS :], 0.2)
        print_table([compare(*hosts, messages, pace, pause) for pace, pause in PAUSES.items()])
        assert hosts[1].call("check", "lan_status")["faults"] == []


if __name__ == "__main__":
    main()
