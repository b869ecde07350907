"""The worker beside Quix Streams, Faust's table and bare aiokafka: same records, same sums.

Usage: python -m bench.windowing [--people 200] [--hours 3]
"""

import argparse
import json
import select
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import psutil

from bench.backlog import Backlog, cpu_of, desktops, past_hours, record_of
from bench.desktops import STEP
from bench.peers.environment import QUIX, quix_python
from deskstream.schemas.fields import HOUR, LENGTH
from deskstream.streams.topics import EVENTS
from tests.support.browser import api_of
from tests.support.cli import Deskstream, eventually, stop
from tests.support.servers import kafka_broker

WINDOW_SECONDS = LENGTH["2min"].seconds
STEPS_A_RECORD = {"live": 1, "backlog": HOUR // STEP}
PEERS = {
    f"Quix Streams {QUIX}, folded": ("quix", "folded"),
    f"Quix Streams {QUIX}, by event": ("quix", "events"),
    "Faust's table, folded": ("faust_table", "folded"),
    "Faust's table, by event": ("faust_table", "events"),
    "aiokafka, no state": ("bare", "folded"),
}
SUMS = """
    SELECT user, toUnixTimestamp(window_start), s.app,
        sum(dateDiff('millisecond', s.start, s.end)) / 1000
    FROM summaries_2min ARRAY JOIN stretches AS s GROUP BY ALL"""


def batches(people, hours, steps):
    """In order of time. A last one from each desktop lets Quix Streams close the windows before."""
    everyone = desktops(people)
    for hour in hours:
        for first in range(0, HOUR // STEP, steps):
            starts = [hour + (first + n) * STEP for n in range(steps)]
            for desktop in everyone:
                yield [event for start in starts for event in desktop.spans(start)]
    for desktop in everyone:
        yield desktop.spans(hours[-1] + HOUR)


def send(backlog, batches):
    """Gives the number of events, and the true sums."""
    count, sums = 0, Counter()

    def records():
        nonlocal count
        for events in batches:
            count += len(events)
            for event in events:
                window = int(event.start.timestamp()) // WINDOW_SECONDS * WINDOW_SECONDS
                sums[event.user, window, event.app] += (event.end - event.start).total_seconds()
            yield record_of(events)

    backlog.send(records())
    return count, [(*key, seconds) for key, seconds in sums.items()]


def worker(home, address):
    """Gives its CPU seconds from launch until every window is stored, and its sums."""
    machine = Deskstream(home, kafka=address)
    with redirect_stdout(sys.stderr), machine.running("worker") as process:
        eventually((home / "state/port").exists)
        with api_of(machine) as api:
            api.post("settle", timeout=None).raise_for_status()
            cpu = cpu_of(psutil.Process(process.pid))
            answer = api.post("sql", json={"query": SUMS}).raise_for_status()
    return cpu, [json.loads(line).values() for line in answer.text.splitlines()]


def peer(module, style, folder, address, backlog):
    """Gives its CPU seconds from its first record until its last commit, and its sums."""
    python, group = quix_python() if module == "quix" else sys.executable, f"{module}-{style}"
    process = subprocess.Popen(
        [python, "-m", f"bench.peers.{module}", address, EVENTS, group, folder / group, style],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
    )
    try:
        assert select.select([process.stdout], [], [], 120)[0], f"{group} did not start"
        start_up = float(process.stdout.readline())
        eventually(lambda: process.poll() is not None or backlog.is_read_by(group), seconds=3600)
        assert process.poll() is None, f"{group} stopped"
        cpu = cpu_of(psutil.Process(process.pid)) - start_up
        process.terminate()
        return cpu, json.loads(process.stdout.readline())
    finally:
        stop(process)


def compare(folder, people, hours, steps):
    end = (hours[-1] + HOUR).timestamp()

    def closed(rows):
        return {(user, start, app): seconds for user, start, app, seconds in rows if start < end}

    def show(name, cpu, rows):
        assert closed(rows) == closed(truth), f"{name} has other sums"
        print(f"{name:<32} {cpu:>6.2f} {count / cpu:>13,.0f} {cpu / ours:>15.2f}", flush=True)

    with kafka_broker(folder / "broker") as (address, _):
        start_up, _ = worker(folder / "empty", address)
        backlog = Backlog(address)
        count, truth = send(backlog, batches(people, hours, steps))
        print(
            f"{count:,} events, {len(closed(truth)):,} sums; the worker starts in {start_up:.1f} s"
        )
        print(f"{'':<32}  CPU s  events/CPU s  ours is x times")
        cpu, rows = worker(folder / "worker", address)
        show("deskstream worker", ours := cpu - start_up, rows)
        for name, (module, style) in PEERS.items():
            show(name, *peer(module, style, folder, address, backlog))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--hours", type=int, default=3)
    options = parser.parse_args()
    quix_python()  # fails before the long part, if it must
    hours = past_hours(options.hours)
    for size, steps in STEPS_A_RECORD.items():
        print(f"\n{size.capitalize()} records, of {4 * steps} events", flush=True)
        with tempfile.TemporaryDirectory() as name:
            compare(Path(name), options.people, hours, steps)
    print("\nAll the sums agree. Only the worker also archives events and writes three levels.")


if __name__ == "__main__":
    main()
