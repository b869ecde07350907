import signal
import subprocess
import sys

import pytest

PROCESS = """
import asyncio, contextlib, threading
from deskstream.app import jobs
jobs.PATIENCE_SECONDS, jobs.STOP_SECONDS = 0.2, {deadline}

async def swallows_a_cancellation():
    with contextlib.suppress(asyncio.CancelledError):
        print("running", flush=True)
        await asyncio.Event().wait()
    await asyncio.Event().wait()

async def leaves_a_thread():
    threading.Thread(target=threading.Event().wait).start()
    print("running", flush=True)
    await asyncio.Event().wait()

jobs.until_signalled(jobs.together([{job}()]))
"""


@pytest.mark.parametrize(
    ("job", "deadline", "forced"),
    [("swallows_a_cancellation", 30, False), ("leaves_a_thread", 0.5, True)],
)
def test_one_signal_ends_the_process(job, deadline, forced):
    command = [sys.executable, "-c", PROCESS.format(job=job, deadline=deadline)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGTERM)
    assert ("without waiting" in process.communicate(timeout=60)[1]) == forced
    assert process.returncode == 0
