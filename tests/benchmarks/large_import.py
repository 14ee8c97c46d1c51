"""The peak memory and CPU time of importing a large ChatGPT export, beside merely loading it.

    python -m tests.benchmarks.large_import [MEGABYTES]

The export is made up: seeded chats in English and Chinese, with the metadata that ChatGPT puts on
each message. Each step is a process of its own, measured by the system. Linux and macOS only.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from pathlib import Path

from tests.transfer.exports import START, chatgpt_tree, node

LOAD_WHOLE = "import json, sys, zipfile; json.load(zipfile.ZipFile(sys.argv[1]).open('c.json'))"
METADATA = {
    "status": "finished_successfully",
    "end_turn": True,
    "weight": 1.0,
    "recipient": "all",
    "metadata": {"model_slug": "model", "finish_details": {"type": "stop"}, "citations": []},
}


def conversations(rng):
    english = [
        "".join(rng.choices("etaoinshrdlucmfwp", k=rng.randint(2, 9))) for _ in range(20_000)
    ]
    chinese = ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in "ab") for _ in range(20_000)]

    def text(words, gap, sentences):
        picked = (rng.choices(words, k=rng.randint(6, 18)) for _ in range(sentences))
        return (". " if gap else "。").join(map(gap.join, picked))

    while True:
        language = (chinese, "") if rng.random() < 0.5 else (english, " ")
        nodes, parent, at = [], "root", START + rng.randrange(10**7)
        for number in range(2 * rng.randint(1, 20)):
            role, length = ("assistant", 25) if number % 2 else ("user", 3)
            said = text(*language, rng.randint(1, length)) + " 🙂" * (rng.random() < 0.05)
            if role == "user" and rng.random() < 0.01:
                said = f"I am allergic to {rng.choice(english)}."
            name = str(uuid.UUID(int=rng.getrandbits(128)))
            nodes.append(node(name, parent, role, said, at + 30 * number, **METADATA))
            parent = name
        yield chatgpt_tree(nodes, chat=parent, title=text(*language, 1)[:30])


def write_export(path, size):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("c.json", "w") as file,
    ):
        written = 0
        for chat in conversations(random.Random(7)):
            written += file.write((b"," if written else b"[") + json.dumps(chat).encode())
            if written >= size:
                break
        file.write(b"]")


def measure(label, *arguments):
    started = time.monotonic()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{label:<22} {peak:6.0f} MB  {cpu:6.1f} s CPU  {wall:6.1f} s", flush=True)
    return peak, output


def main(megabytes=200):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.zip")
        write_export(path, megabytes * 10**6)
        lan = "-m", "lan_memory", "--data-dir", Path(folder, "data")
        whole, _ = measure("json.load alone", "-c", LOAD_WHOLE, path)
        peak, first = measure("import and index", *lan, "import", path, "--yes", "--json")
        _, second = measure("the same again", *lan, "import", path, "--yes", "--json")
        measure("export", *lan, "export", Path(folder, "all.jsonl"))
        measure("undo", *lan, "undo")
    print(f"Added: {json.loads(first)['added']}; by the repeat: {json.loads(second)['total']}")
    print(f"The import's peak is {peak / whole:.2f} of json.load's.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
