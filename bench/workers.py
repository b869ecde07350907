"""The same backlog by one worker and by two, with one broker and one ClickHouse.

Usage: python -m bench.workers [--people 192] [--hours 3]
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.backlog import Backlog, cpu_of, desktops, past_hours, record_of
from deskstream.agents.runners.faust_app import SESSION_SECONDS
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.kafka import PARTITIONS
from deskstream.infra.settings import Settings
from deskstream.schemas.fields import HOUR
from deskstream.streams.topics import group_of
from tests.support.cli import Deskstream, eventually
from tests.support.servers import clickhouse_server, kafka_broker

CORES = 2
SUMMARISED = "SELECT sum(active_seconds) / 3600 FROM summaries_1h"


class Cost(NamedTuple):
    wall: float
    workers: list[float]
    broker: float
    clickhouse: float
    machine: float

    @property
    def cpu(self):
        return sum(self.workers) + self.broker + self.clickhouse


def machine_cpu():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


@contextmanager
def held(processes):
    """So that the backlog is whole when they begin, and sending it takes none of their time."""
    began = time.monotonic()
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()
    assert time.monotonic() - began < SESSION_SECONDS - 3, "they may have lost their partitions"


def measure(folder, count, records):
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))
        url = stack.enter_context(clickhouse_server(folder / "clickhouse"))
        (server,) = psutil.Process().children()
        address, broker = stack.enter_context(kafka_broker(folder / "broker"))
        store = stack.enter_context(closing(ClickHouse(Settings(home=folder, clickhouse=url))))
        group, backlog, workers = group_of(store.identity()), Backlog(address), []
        for number in range(count):
            machine = Deskstream(folder / f"worker{number}", kafka=address, clickhouse=url)
            workers.append(psutil.Process(stack.enter_context(machine.running("worker")).pid))

        eventually(lambda: backlog.is_shared_by(group, count))
        # Once an empty record is committed everywhere, every partition's owner has recovered.
        for partition in range(PARTITIONS):
            backlog.send([("nobody", b"\n")], partition=partition)
        eventually(lambda: backlog.is_read_by(group))

        def clocks():
            processes = (*workers, psutil.Process(broker.pid), server)
            return time.monotonic(), *map(cpu_of, processes), machine_cpu()

        with held(workers):
            backlog.send(records)
            before = clocks()
        hours = len(records)
        eventually(lambda: float(store.raw(SUMMARISED, None, "TSV")) == hours, 3600, every=0.5)
        wall, *own, kafka, clickhouse, total = (
            b - a for a, b in zip(before, clocks(), strict=True)
        )
    return Cost(wall, own, kafka, clickhouse, total)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=192)
    parser.add_argument("--hours", type=int, default=3)
    options = parser.parse_args()
    everyone = desktops(options.people)
    records = [
        record_of(desktop.history(hour, hour + HOUR))
        for hour in past_hours(options.hours)
        for desktop in everyone
    ]
    hours, costs = len(records), []
    print(f"{hours} person-hours, on {psutil.cpu_count()} cores. The last four are CPU seconds.")
    print("workers  wall s  hours/s  best hours/s      workers  broker  ClickHouse  other work")
    for count in 1, 2:
        with tempfile.TemporaryDirectory() as name:
            costs.append(cost := measure(Path(name), count, records))
        each = " + ".join(f"{cpu:.1f}" for cpu in cost.workers)
        print(
            f"{count:>7} {cost.wall:>7.1f} {hours / cost.wall:>8.1f}"
            f" {hours * CORES / cost.cpu:>13.1f} {each:>12} {cost.broker:>7.1f}"
            f" {cost.clickhouse:>11.1f} {cost.machine - cost.cpu:>11.1f}",
            flush=True,
        )
    one, two = costs
    print(
        f"Two workers ran at {one.wall / two.wall:.2f}x the rate of one. At one worker's total CPU,"
        f" {CORES} full cores would allow {one.wall * CORES / one.cpu:.2f}x."
    )


if __name__ == "__main__":
    main()
