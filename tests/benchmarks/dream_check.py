"""How many sound and unsound merges the check lets through, for each set of labelled cases.

python -m tests.benchmarks.dream_check [FILE ...]
"""

import sys
from pathlib import Path

from tests.dream.merge_cases import CASES, load, passed

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(CASES.iterdir())):
        cases = load(path)
        sound, unsound = ([c for c in cases if c.sound is label] for label in (True, False))
        print(
            f"{path.name}: {len(passed(sound))} of {len(sound)} sound merges applied, "
            f"{len(passed(unsound))} of {len(unsound)} unsound"
        )
