"""Prints the memory of the server that DSH starts, with 100,000 memories, while it learns.

    uv run python -m tests.benchmarks.server_memory FOLDER

A script takes the adapter's part: it reports turns, and answers the jobs for the host's model.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from lan_memory.text.encoding import dump_json
from tests.benchmarks.recall_corpus import Corpus, print_table, write_store
from tests.benchmarks.simulated_user import SimulatedUser

MEMORIES = 100_000
CHATS = 10
TURNS = 12
QUERIES = 400
TOKENS_A_JOB = 2_500
"""With the default budget, this leaves room to give some of the older memories their cues."""


class Host:
    def __init__(self, url, token, user):
        headers = {"Authorization": f"Bearer {token}"}
        base_url = f"{url}/api/dsh-lan-memory"
        self._client = httpx.Client(
            base_url=base_url, headers=headers, timeout=240, trust_env=False
        )
        self._user, self.jobs = user, Counter()
        self.post("/host/jobs/next", adapter="script")
        threading.Thread(target=self._answer_jobs, daemon=True).start()

    def post(self, path, **body):
        return self._client.post(path, json=body).raise_for_status().json()

    def call(self, tool, **arguments):
        return self.post("/host/tools", name=tool, arguments=arguments)

    def chat(self, number):
        who = {"app": "dsh", "session": f"chat {number}", "route": '["scripted","model",""]'}
        for turn in range(TURNS):
            message, reply = self._user.exchange(
                chinese=number % 2 == 1, states_a_fact=turn % 3 == 0
            )
            self.post("/host/turns/begin", **who, message=message)
            self.post("/host/turns/end", **who, turn=str(turn), message=message, replies=[reply])

    def _answer_jobs(self):
        with suppress(httpx.TransportError):  # The server has ended.
            while True:
                if job := self.post("/host/jobs/next", adapter="script", wait=5)["job"]:
                    question = json.loads(job["user"])
                    self.jobs["describing" if "entries" in question else "reading"] += 1
                    text = dump_json(self._user.read(question))
                    self.post(
                        "/host/jobs/result", id=job["id"], text=text, inputTokens=TOKENS_A_JOB
                    )


class Watch:
    """Reads a process's resident memory a hundred times a second."""

    def __init__(self, process):
        self._process, self._most = process, 0
        threading.Thread(target=self._watch, daemon=True).start()

    def after(self, step):
        now = self._process.memory_info().rss
        most, self._most = max(self._most, now), 0
        return {"Step": step, "At most, MB": f"{most / 1e6:.0f}", "After, MB": f"{now / 1e6:.0f}"}

    def _watch(self):
        with suppress(psutil.Error):
            while True:
                now = self._process.memory_info().rss
                self._most = max(self._most, now)
                time.sleep(0.01)


def steps(host, corpus):
    """Does each step, and then yields its name."""
    assert host.call("lan_status")["memory"] == MEMORIES
    yield f"Indexing {MEMORIES:,} memories"
    for query in corpus.queries(QUERIES):
        host.call("lan_recall", query=query)
    yield "Searches"
    for number in range(CHATS):
        host.chat(number)
        while host.jobs["reading"] <= number:
            time.sleep(0.1)
    yield f"{CHATS * TURNS} turns, read in the background"
    done, status = host.post("/learn"), host.call("lan_status")
    assert (done["waiting"], status["faults"]) == (0, []), status
    assert status["memory"] > MEMORIES and host.jobs["describing"]
    yield f"{host.jobs['describing']} calls that give older memories their cues"


def main():
    parser = argparse.ArgumentParser(description="Measure the server's memory while it learns.")
    parser.add_argument("folder", help="retrieval sets, as for the recall benchmarks")
    corpus = Corpus(parser.parse_args().folder)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as imports:
        write_store(data_dir := Path(scratch, "data"), corpus.rows(MEMORIES))
        variables = {name: value for name, value in os.environ.items() if "DSH_LAN_" not in name}
        with psutil.Popen(
            [sys.executable, "-X", "importtime", "-m", "lan_memory.dsh.sidecar"],
            env=variables | {"DSH_LAN_DATA_DIR": str(data_dir)},
            stdin=subprocess.PIPE,  # It ends when this closes.
            stdout=subprocess.PIPE,
            stderr=imports,
            text=True,
        ) as server:
            watch, (_, url, token) = Watch(server), server.stdout.readline().split()
            host = Host(url, token, SimulatedUser(corpus))
            print_table([watch.after(step) for step in steps(host, corpus)])
        imports.seek(0)
        names = {line.split()[-1] for line in imports if line.startswith(b"import time:")}
        assert b"lan_memory.learning.reading" in names
        print("litellm loaded:", b"litellm" in names)


if __name__ == "__main__":
    main()
