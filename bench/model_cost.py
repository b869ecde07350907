"""Calls and tokens for each active hour of a busy day, and the speed of replay by rules.

Tokens are counted by a real model server's tokenizer. Usage: python -m bench.model_cost [HOURS]
"""

import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from bench import workload
from bench.pipeline import prepared, reap
from tests.support.llama import llama_server

CALLS = """
    SELECT purpose, count() AS calls, countIf(outcome != 'ok') AS failed,
        sum(prompt_tokens) AS prompt, sum(completion_tokens) AS reply
    FROM model_calls GROUP BY purpose WITH ROLLUP ORDER BY purpose DESC"""


def loaded(folder, people, days):
    workload.write(file := folder / "events.jsonl", people, days)
    deskstream = prepared(folder / f"{people}x{days}", people)
    reap(deskstream.spawn("ingest", file, stderr=subprocess.DEVNULL))
    return deskstream


def model_cost(folder, hours):
    deskstream = loaded(folder, 1, 1)
    end = workload.FIRST_DAY + timedelta(hours=hours)
    with llama_server() as url:
        deskstream.env["OPENAI_BASE_URL"] = url
        command = ("replay", "--to", end.isoformat(), "--model", "local")
        print(deskstream.run(*command, "--dry-run").stdout)
        reap(deskstream.spawn(*command, stderr=subprocess.DEVNULL))
    print("per active hour  calls  failed  prompt tokens  reply tokens")
    for row in deskstream.sql(CALLS):
        purpose, *counts = row.values()
        calls, failed, prompt, reply = (count / hours for count in counts)
        print(f"{purpose or 'all':<16} {calls:>5.1f} {failed:>7.1f} {prompt:>14.0f} {reply:>13.0f}")


def replay_speed(folder, people, days):
    deskstream = loaded(folder, people, days)
    hours = people * days * workload.HOURS_A_DAY
    for what in ("every row changes", "nothing changes"):
        for person in range(people) if what.startswith("every") else ():
            deskstream.run("tasks", "add", "New", "--user", f"user{person}")
        began = time.monotonic()
        cpu, megabytes = reap(deskstream.spawn("replay", stderr=subprocess.DEVNULL))
        print(
            f"replay of {people * days} person-days, {what}: {hours / cpu:.1f} hours/CPU s,"
            f" {megabytes} MB, {time.monotonic() - began:.1f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        replay_speed(Path(name), 10, 10)
        model_cost(Path(name), int(sys.argv[1]) if sys.argv[1:] else 1)
