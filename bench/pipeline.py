"""Times a file of events through all three levels into ClickHouse, in both runners.

Usage: python -m bench.pipeline [PEOPLExDAYS ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from bench import workload
from tests.support.cli import Deskstream, eventually
from tests.support.servers import kafka_broker


class Cost(NamedTuple):
    cpu: float
    megabytes: int
    wall: float
    broker_cpu: float = 0.0


def reap(process):
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def prepared(home, people, **settings):
    deskstream = Deskstream(home, **settings)
    tasks = deskstream.file("tasks.yaml", workload.TASKS)
    for person in range(people):
        deskstream.run("tasks", "import", tasks, "--user", f"user{person}")
    return deskstream


def summarised_hours(deskstream):
    return deskstream.value("SELECT sum(active_seconds) / 3600 FROM summaries_1h")


def embedded(folder, file, people, hours):
    deskstream = prepared(folder / "embedded", people)
    began = time.monotonic()
    cpu, megabytes = reap(deskstream.spawn("ingest", file, stderr=subprocess.DEVNULL))
    wall = time.monotonic() - began
    assert summarised_hours(deskstream) == hours
    return Cost(cpu, megabytes, wall)


def on_kafka(folder, file, people, hours):
    with kafka_broker(folder / "broker") as (address, broker):
        deskstream = prepared(folder / "kafka", people, kafka=address)
        summarised_hours(deskstream)  # creates the store, as `tasks import` does when embedded
        broker_times = psutil.Process(broker.pid).cpu_times
        broker_before, began = sum(broker_times()[:2]), time.monotonic()
        sending, _ = reap(deskstream.spawn("ingest", file, stderr=subprocess.DEVNULL))
        worker = deskstream.spawn("worker", stderr=subprocess.PIPE)
        eventually(lambda: b"worker is running" in worker.stderr.readline())
        eventually(lambda: summarised_hours(deskstream) == hours, seconds=3600, every=1)
        wall = time.monotonic() - began
        worker.terminate()
        working, megabytes = reap(worker)
        return Cost(sending + working, megabytes, wall, sum(broker_times()[:2]) - broker_before)


def main(sizes):
    print("runner    person-days  CPU s  CPU s/day  hours/CPU s  peak MB  wall s  broker CPU s")
    for size in sizes:
        people, days = map(int, size.split("x"))
        hours = people * days * workload.HOURS_A_DAY
        with tempfile.TemporaryDirectory() as name:
            file = Path(name) / "events.jsonl"
            workload.write(file, people, days)
            for runner, run in (("embedded", embedded), ("kafka", on_kafka)):
                cost = run(Path(name), file, people, hours)
                print(
                    f"{runner:<9} {people * days:>11} {cost.cpu:>6.1f}"
                    f" {cost.cpu / people / days:>10.3f} {hours / cost.cpu:>12.1f}"
                    f" {cost.megabytes:>8} {cost.wall:>7.1f} {cost.broker_cpu:>13.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:] or ["1x1", "10x10", "20x20"])
