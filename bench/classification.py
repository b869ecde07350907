"""Scores how much time lands on the right project, on model-labelled focus logs.

Usage: python -m bench.classification [--split tune] [--model NAME] [--hours N]
"""

import argparse
import math
import os
import sys
import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from rich.cells import set_cell_size

from bench.labelled import generate
from bench.labelled.scripts import DAYS, NO_PROJECT, SPLITS, Script, scripts
from tests.support import llama
from tests.support.cli import Deskstream, stop

LABELLED_DAYS = 10
WINDOW_SECONDS = 120
ACTIVITY = """
    SELECT user, toUnixTimestamp64Milli(start) / 1000 AS since,
        toUnixTimestamp64Milli(end) / 1000 AS until, category_name, basis
    FROM activity ORDER BY user, start
"""


class Person(NamedTuple):
    script: Script
    log: list[generate.Stretch]

    @property
    def labelled(self):
        return [stretch for stretch in self.log if stretch.day <= LABELLED_DAYS]

    @property
    def scored(self):
        return [stretch for stretch in self.log if stretch.day > LABELLED_DAYS]


class Answer(NamedTuple):
    since: float
    until: float
    category_name: str
    basis: str


def loaded(folder, people, *, directory, labels):
    deskstream = Deskstream(folder / "home")
    events = []
    for person in people:
        if directory:
            tasks = deskstream.file("tasks.yaml", person.script.directory)
            deskstream.run("tasks", "import", tasks, "--user", person.script.user)
        if labels:
            events += generate.labels(person.script, person.labelled)
        events += generate.events(person.script, person.log)
    events.sort(key=lambda event: datetime.fromisoformat(event.get("start") or event["at"]))
    deskstream.ingest(events)
    return deskstream


def activity(deskstream):
    answers = defaultdict(list)
    for row in deskstream.sql(ACTIVITY):
        answers[row.pop("user")].append(Answer(**row))
    return answers


def remembered_titles(person):
    """Each title goes where most of its labelled time went."""
    seen = defaultdict(Counter)
    for stretch in person.labelled:
        seen[stretch.window.title][stretch.project] += stretch.seconds
    names = {title: max(seconds, key=seconds.get) for title, seconds in seen.items()}
    return [
        Answer(s.start.timestamp(), s.end.timestamp(), names.get(s.window.title, ""), "title")
        for s in person.scored
    ]


def tally(person, truth, answers):
    """Seconds of `truth`, by outcome."""
    projects = {project.name for project in person.script.projects}
    ends = [answer.until for answer in answers]
    seconds = Counter()
    for stretch in truth:
        start, end = stretch.start.timestamp(), stretch.end.timestamp()
        on_project = stretch.project != NO_PROJECT
        seconds["project" if on_project else "no project"] += stretch.seconds
        for answer in answers[bisect_right(ends, start) : bisect_left(ends, end) + 1]:
            shared = min(end, answer.until) - max(start, answer.since)
            seconds["answered"] += shared
            if answer.basis == "model":
                seconds["by model"] += shared
            if on_project and answer.category_name == stretch.project:
                seconds["right"] += shared
            elif not on_project and answer.category_name in projects:
                seconds["wrong"] += shared
    total = seconds["project"] + seconds["no project"]
    assert math.isclose(seconds["answered"], total), "the activity does not cover the log"
    return seconds


def share(part, whole):
    return f"{part / whole:.1%}" if whole else "-"


def print_scores(heading, people, truths, methods):
    hours = sum(stretch.seconds for truth in truths for stretch in truth) / 3600
    print(f"\n{heading}, {hours:.1f} active hours")
    print(f"{'method':<27} {'person':<8} right project  no-project on a project  named by model")
    for method, answers in methods.items():
        tallies = {
            person.script.user: tally(person, truth, answers[person.script.user])
            for person, truth in zip(people, truths, strict=True)
        }
        tallies["overall"] = sum(tallies.values(), Counter())
        for user, seconds in tallies.items():
            print(
                f"{method:<27} {set_cell_size(user, 8)}"
                f" {share(seconds['right'], seconds['project']):>13}"
                f" {share(seconds['wrong'], seconds['no project']):>24}"
                f" {share(seconds['by model'], seconds['answered']):>15}",
                flush=True,
            )


def first_hours(stretches, hours):
    left = hours * 3600
    for stretch in stretches:
        if left <= 0:
            return
        yield stretch
        left -= stretch.seconds


@contextmanager
def model_named(name):
    """Gives the name to ask for, and the environment that reaches it."""
    if name == "local":
        with llama.llama_server() as url:
            yield llama.MODEL, {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    else:
        variables = ("OPENAI_BASE_URL", "OPENAI_API_KEY")
        yield name, {key: os.environ[key] for key in variables if key in os.environ}


def replay(deskstream, user, truth, model):
    """Spawned, so that progress shows and a slow model has no time limit."""
    first = math.floor(truth[0].start.timestamp() / WINDOW_SECONDS)
    last = math.ceil(truth[-1].end.timestamp() / WINDOW_SECONDS)
    since, until = (
        datetime.fromtimestamp(window * WINDOW_SECONDS, UTC).isoformat() for window in (first, last)
    )
    options = ["--user", user, "--from", since, "--to", until, "--model", model]
    process = deskstream.spawn("replay", *options, stdout=sys.stderr)
    try:
        if status := process.wait():
            sys.exit(f"deskstream replay exited with {status}")
    finally:
        stop(process)


def score_model(deskstream, people, name, hours):
    truths = [list(first_hours(person.scored, hours / len(people))) for person in people]
    rules = activity(deskstream)
    with model_named(name) as (model, environment):
        deskstream.env |= environment
        for person, truth in zip(people, truths, strict=True):
            replay(deskstream, person.script.user, truth, model)
    methods = {"(a) directory": rules, "(d) directory and model": activity(deskstream)}
    print_scores(f"{model}, from the start of day {LABELLED_DAYS + 1}", people, truths, methods)


def main(split, model, hours):
    people = [Person(script, generate.focus_log(script, split)) for script in scripts(split)]
    print(f"The {split} split: invented people, model-labelled")
    for script, log in people:
        print(
            f"{script.user}: {len(script.projects)} projects,"
            f" {sum(stretch.seconds for stretch in log) / 3600:.0f} active hours,"
            f" {len(log)} stretches, {len({stretch.window.title for stretch in log})} titles",
            flush=True,
        )
    with tempfile.TemporaryDirectory() as name:
        with ThreadPoolExecutor(2) as pool:
            folder = Path(name)
            rules = pool.submit(loaded, folder / "a", people, directory=True, labels=False)
            taught = pool.submit(loaded, folder / "b", people, directory=True, labels=True)
            bare = pool.submit(loaded, folder / "b2", people, directory=False, labels=True)
        methods = {
            "(a) directory": activity(rules.result()),
            "(b) directory and labels": activity(taught.result()),
            "(b2) labels": activity(bare.result()),
            "(c) remembered titles": {p.script.user: remembered_titles(p) for p in people},
        }
        truths = [person.scored for person in people]
        print_scores(f"Days {LABELLED_DAYS + 1} to {DAYS}", people, truths, methods)
        if model:
            score_model(rules.result(), people, model, hours)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=SPLITS, default=SPLITS[0])
    parser.add_argument("--model", help="a model at OPENAI_BASE_URL, or `local` to start one")
    parser.add_argument(
        "--hours", type=float, default=20, help="active hours for the model, over all the people"
    )
    arguments = parser.parse_args()
    if not arguments.hours > 0:
        parser.error("--hours must be more than 0")
    main(**vars(arguments))
