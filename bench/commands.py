"""The median time of the everyday commands and of the API's routes, while `up` runs.

Usage: python -m bench.commands [--days 10] [--times 5]
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import redirect_stdout
from datetime import timedelta
from functools import partial
from pathlib import Path

from bench import routes, workload
from deskstream.schemas.fields import utc_now
from tests.support.browser import api_of
from tests.support.cli import Deskstream

BARE = "import msgspec, typer"


def fill(machine, days):
    """Gives the start of the last day, which is over in every zone."""
    last = (utc_now() - workload.FIRST_DAY).days - 2
    events = (e for back in range(days) for e in workload.person_day(0, last - back))
    machine.run("tasks", "import", machine.file("tasks.yaml", workload.TASKS))
    machine.ingest([event | {"user": "me", "timezone": "UTC"} for event in events])
    return workload.FIRST_DAY + timedelta(days=last)


def everyday(api, start):
    """Each command's name, and the rest of its arguments, for one round."""
    day, task = f"{start:%F}", routes.new_name()
    span = "--from", f"{start:%F %H}:00", "--to", f"{start:%H}:20"
    return {
        "--help": (),
        "status": (),
        "report": ("--day", day),
        "report --week": (day,),
        "timesheet": ("--week", day),
        "sql": (routes.QUERY,),
        "search": (workload.WORDS[20],),
        "tail": (routes.TOPIC, "--no-follow"),
        "open": ("--no-browser",),
        "plan": (routes.new_message(),),
        "actions list": (),
        "actions add": (routes.new_message(),),
        "actions dismiss": (routes.new_card(api),),
        "actions calendar": (),
        "delegated list": (),
        "tasks list": (),
        "tasks add": (task,),
        "label": (*span, task),
        "manual": (*span, task),
        "tasks complete": (task,),
        "pause": (),
        "resume": (),
    }


def timed(run):
    """Milliseconds on the clock, and of the CPU of the processes that it waited for."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    run()
    return [1000 * (b - a) for a, b in zip(before, clocks(), strict=True)]


def time_commands(machine, api, start, times):
    bare = partial(subprocess.run, [sys.executable, "-c", BARE], env=machine.env, check=True)
    taken = defaultdict(list)
    # In rounds, with the bare start among them, so that a busy spell slows all alike.
    for _ in range(times):
        for number, (name, rest) in enumerate(everyday(api, start).items()):
            if number % 4 == 0:
                taken[BARE].append(timed(bare))
            taken[name].append(timed(partial(machine.run, *name.split(), *rest)))
            api.post("settle")
    medians = {
        name: [statistics.median(one) for one in zip(*runs, strict=True)]
        for name, runs in taken.items()
    }
    bare_wall, bare_cpu = medians[BARE]
    lines = [f"{'command':<22}     ms  x bare  own CPU ms  x bare"]
    for name, (wall, cpu) in medians.items():
        lines.append(
            f"{name:<22} {wall:>6.0f} {wall / bare_wall:>7.1f} {cpu:>11.0f} {cpu / bare_cpu:>7.1f}"
        )
    return lines


def call(api, route, options):
    method, path = route.split()
    with api.stream(method, api.base_url.join(path), **options) as answer:
        if "event-stream" in answer.headers.get("content-type", ""):
            next(answer.iter_lines())
        else:
            answer.read()
        assert answer.is_success, f"{route}: {answer.text}"


def time_routes(machine, api, start, times):
    paths = api.get("openapi.json").raise_for_status().json()["paths"]
    untimed = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    lines = [f"{'route':<28}     ms"]
    for route, request in routes.requests(machine, api, start).items():
        untimed.remove(route)
        taken = []
        for _ in range(times + 1):
            options = request() if callable(request) else request
            taken.append(timed(partial(call, api, route, options))[0])
        api.post("settle")
        lines.append(f"{route:<28} {statistics.median(taken[1:]):>6.1f}")
    reasons = {route: why for why, own in routes.LEFT_OUT.items() for route in own}
    unknown = "bench/routes.py has no request for it"
    return lines + [f"Left out: {route} ({reasons.get(route, unknown)})" for route in untimed]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=10)
    parser.add_argument("--times", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        machine = Deskstream(Path(name) / "home")
        start = fill(machine, options.days)
        with redirect_stdout(sys.stderr), machine.running("up"), api_of(machine) as api:
            api.post("settle").raise_for_status()
            tables = [t(machine, api, start, options.times) for t in (time_commands, time_routes)]
    print("\n\n".join("\n".join(lines) for lines in tables))


if __name__ == "__main__":
    main()
