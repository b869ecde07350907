"""The long fault test. The last of the default seeds runs on three brokers, and one stays dead.

Usage: python -m tests.chaos [SEED ...]
"""

import logging
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.chaos.run import Run

SEEDS, STEPS = 20, 16


def passes(seed):
    folder, began = Path(tempfile.mkdtemp(prefix=f"chaos{seed}-")), time.monotonic()
    brokers = 1 if seed % SEEDS else 3
    with Run(folder, seed, STEPS, brokers) as run:
        outcome = run.play()
    print(
        f"seed {seed}: {'FAILED' if outcome.complaints else 'passed'} in"
        f" {time.monotonic() - began:.0f} s on {brokers} broker(s); {outcome.windows} windows;"
        f" {outcome.restarts} workers ended by themselves; {dict(outcome.faults)}",
        *outcome.complaints,
        sep="\n  ",
        flush=True,
    )
    if outcome.complaints:
        print(f"  Its logs and stores are in {folder}", flush=True)
    else:
        shutil.rmtree(folder)
    return not outcome.complaints


if __name__ == "__main__":
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    verdicts = [passes(int(seed)) for seed in sys.argv[1:] or range(1, SEEDS + 1)]
    sys.exit(not all(verdicts))
