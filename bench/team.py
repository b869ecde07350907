"""One worker with the embedded store, behind a secured broker, and many live desktops.

Usage: python -m bench.team [--desktops 2000] [--minutes 12] [--days 0] [--hours-a-day 1]
"""

import argparse
import json
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import psutil

from bench import workload
from bench.desktops import STEP, Desktop, producer_for
from deskstream.app.client import Client
from deskstream.infra.zones import zone_named
from deskstream.schemas.answers import SqlRequest
from deskstream.schemas.fields import HOUR, LENGTH, MINUTE, utc_now
from deskstream.streams.windows.grid import floor
from tests.support.cli import eventually
from tests.support.team import running_team, settings_of

ZONES = ("UTC", "Asia/Kathmandu", "Asia/Kolkata")
"""Their hours end at :00, :15 and :30."""
WINDOW = LENGTH["2min"]
AT_ONCE = 250
"""Person-hours of history that are sent before waiting for the worker."""


class Bench:
    def __init__(self, team):
        self.team, self.producer = team, producer_for(team.login)
        self.worker = psutil.Process(team.worker.pid)
        home = team.operator.home
        self.client = Client.local(
            int((home / "state/port").read_text()), (home / "token").read_text()
        )
        self.peak = 0
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def desktops(self, count, zone):
        server = settings_of(self.team.operator).server
        return [Desktop(number, server, zone) for number in range(count)]

    def send_history(self, desktops, start, end):
        """Returns once it is summarised."""
        for hour in range(-((start - end) // HOUR)):
            span = start + hour * HOUR, min(end, start + (hour + 1) * HOUR)
            for number, desktop in enumerate(desktops, 1):
                desktop.send(self.producer, desktop.history(*span))
                if number % AT_ONCE == 0 or number == len(desktops):
                    self.producer.flush()
                    self.client.settle("")

    def send_live(self, desktops, start, end):
        for step in range((end - start) // STEP):
            for second in range(STEP.seconds):
                at = start + step * STEP + timedelta(seconds=second)
                _sleep_until(at)
                for desktop in desktops[second :: STEP.seconds]:
                    desktop.send(self.producer, desktop.screen(at))
            _sleep_until(start + (step + 1) * STEP)
            for desktop in desktops:
                desktop.send(self.producer, desktop.spans(start + step * STEP))
        self.producer.flush()

    def delays(self, end, count):
        """For each summary, the seconds until a query through the API found it whole."""
        _sleep_until(end)
        query = (
            "SELECT count() AS n FROM summaries_2min WHERE active_seconds = 120"
            f" AND window_start = toDateTime({(end - WINDOW).timestamp():.0f})"
        )
        found = []
        while len(found) < count:
            time.sleep(0.5)
            rows = json.loads(self.client.sql("", SqlRequest(query)))["n"]
            found += [(utc_now() - end).total_seconds()] * (rows - len(found))
        return found

    def usage(self):
        """CPU seconds so far, and the peak in MB since the last call."""
        peak, self.peak = self.peak, 0
        return sum(self.worker.cpu_times()[:2]), peak >> 20

    def _watch_memory(self):
        while self.worker.is_running():
            self.peak = max(self.peak, self.worker.memory_info().rss)
            time.sleep(0.2)


def _sleep_until(moment):
    time.sleep(max(0, (moment - utc_now()).total_seconds()))


def _start_of_hour(moment, zone):
    return floor(moment, HOUR, moment.astimezone(zone_named(zone)).utcoffset())


def week(bench, count, days, hours):
    desktops = bench.desktops(count, "UTC")
    for day in range(days):
        start = floor(utc_now(), HOUR) - timedelta(days=days - day + 2)
        before, _ = bench.usage()
        bench.send_history(desktops, start, start + hours * HOUR)
        cpu, peak = bench.usage()
        stored = sum(
            f.stat().st_size for f in (bench.team.operator.home / "clickhouse").rglob("*.bin")
        )
        print(
            f"day {day + 1}: {cpu - before:.0f} CPU s, peak {peak} MB, store {stored >> 20} MB",
            flush=True,
        )


def live(bench, count, minutes):
    """All are in the one zone whose hour ends next, and have worked since that hour began."""
    soon = utc_now() + MINUTE + count * timedelta(milliseconds=100)
    zone = min(ZONES, key=lambda zone: _start_of_hour(soon, zone))
    desktops, sent = bench.desktops(count, zone), _start_of_hour(soon, zone)
    hour_ends, sent = sent + HOUR, min(sent, floor(utc_now(), STEP))
    while (until := floor(utc_now(), STEP)) > sent:
        bench.send_history(desktops, sent, until)
        sent = until
    offset = soon.astimezone(zone_named(zone)).utcoffset()
    ends = [floor(sent, WINDOW, offset) + n * WINDOW for n in range(1, minutes // 2 + 1)]
    (before, _), began, delays = bench.usage(), time.monotonic(), []
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(bench.send_live, desktops, sent, ends[-1] + STEP)
        for end in ends:
            delays += (found := bench.delays(end, count))
            also = " (an hour ends)" * (end == hour_ends)
            print(f"{end:%H:%M}: first {found[0]:.1f} s, last {found[-1]:.1f} s{also}", flush=True)
        sending.result()
    cpu, peak = bench.usage()
    p50, p99 = (statistics.quantiles(delays, n=100)[n - 1] for n in (50, 99))
    print(
        f"{count} desktops: median {p50:.1f} s, 99% within {p99:.1f} s,"
        f" {(cpu - before) / (time.monotonic() - began):.0%} of a core, peak {peak} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in ("desktops", 2000), ("minutes", 12), ("days", 0), ("hours-a-day", 1):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, running_team(Path(name), clickhouse=False) as team:
        tasks = team.operator.file("tasks.yaml", workload.TASKS)
        team.operator.run("tasks", "import", tasks, "--team")
        bench = Bench(team)
        eventually(lambda: bench.peak)
        week(bench, options.desktops, options.days, options.hours_a_day)
        if options.minutes:
            live(bench, options.desktops, options.minutes)


if __name__ == "__main__":
    main()
