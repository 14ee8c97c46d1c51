"""How many sound and unsound merges a dream applies, for each set of labelled cases.

python -m tests.benchmarks.dream_audit [FILE ...]

The auditors are scripted. With DSH_LAN_MODEL set, that model audits instead, one case a call.
"""

import os
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from lan_memory.dream.answer import parse_verdicts
from lan_memory.llm import DirectModel
from lan_memory.resources import PROMPTS
from lan_memory.text.encoding import dump_json
from tests.dream.merge_cases import CASES, applied, careful, load
from tests.dream.world import World, agreeable, is_control


def real(model):
    def audit(pairs):
        system = (PROMPTS / "audit.j2").read_text(encoding="utf-8").strip()
        question = dump_json({"pairs": pairs})
        answer = model.complete(system, question, max_tokens=8000, timeout=900, as_json=True)
        verdicts = parse_verdicts(answer.text)
        passed = [any(verdicts.get(pair["id"], [])) for pair in pairs if is_control(pair)]
        print(f"  passed {sum(passed)} of {len(passed)} controls")
        return answer

    return audit


def measure(cases, audit):
    with TemporaryDirectory() as folder, closing(World(Path(folder))) as world:
        done = [case.sound for case in applied(world, cases, audit)]
    sound = sum(case.sound for case in cases)
    return f"{sum(done)} of {sound} sound, {done.count(False)} of {len(cases) - sound} unsound"


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(CASES.iterdir())):
        cases = load(path)
        auditors = {"agrees to everything": agreeable, "careful": careful(cases)}
        if name := os.environ.get("DSH_LAN_MODEL"):
            auditors = {name: real(DirectModel(name, os.environ.get("DSH_LAN_API_BASE", "")))}
        for name, audit in auditors.items():
            print(f"{path.name}, {name}: applied {measure(cases, audit)}")
