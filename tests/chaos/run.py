"""One seeded run: a secured team works through faults, and is then verified."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.schemas.fields import utc_now
from tests.chaos import script, verifier
from tests.chaos.desktops import Desktop
from tests.chaos.servers import Servers
from tests.support.cli import Deskstream, eventually
from tests.support.model_server import model_server
from tests.support.team import Team, settings_of

STEP_SECONDS = 3
SETTLE_SECONDS = 420
FAULTS = (
    "kill worker",
    "add worker",
    "remove worker",
    "kill broker",
    "kill clickhouse",
    "model away",
)


class Outcome(NamedTuple):
    complaints: list[str]
    faults: Counter
    windows: int
    restarts: int
    """Of workers that ended by themselves, such as one started while a server was away."""


class Run(ExitStack):
    def __init__(self, folder, seed, steps, brokers=1):
        super().__init__()
        self._folder, self._seed, self._steps, self._brokers = folder, seed, steps, brokers
        self._chance, self._faults = random.Random(seed), Counter()
        self._model_back_at = 0.0

    def play(self):
        self._set_up()
        self._disturb()
        self._until = script.live_window_end(self._began)
        self._expected = self._undisturbed()
        deadline = time.monotonic() + SETTLE_SECONDS
        while (found := self.verify()) and time.monotonic() < deadline:
            self._wait(5)
        wins = Counter((d.settings.user, key) for d in self._desktops for key in d.wins)
        found += [f"{key} was carried out {n} times" for key, n in wins.items() if n > 1]
        for service in (self.servers.web, *self.servers.workers):
            if "Traceback" in service.log.read_text():
                found.append(f"a traceback is in {service.log}")
        restarts = sum(worker.exits for worker in self.servers.workers)
        return Outcome(found, self._faults, self._expected["2min"].total(), restarts)

    def verify(self):
        if not all(desktop.drained for desktop in self._desktops):
            return ["desktops still have records to send"]
        try:
            return verifier.complaints(self._ask, self._expected, self._until, self._team.login)
        except Problem as problem:
            return [str(problem)]

    def _set_up(self):
        self._team = team = Team(self._folder)
        self._model = self.enter_context(model_server())
        answer = self._model.script
        self._model.script = lambda r: (
            (503, {}) if time.monotonic() < self._model_back_at else answer(r)
        )
        self._model.serve(team.operator)
        self.servers = self.enter_context(closing(Servers(team, self._brokers)))
        self.servers.start(workers=3)
        for worker in self.servers.workers:
            eventually(lambda log=worker.log: "worker is running" in log.read_text(), seconds=180)
        team.operator.run("tasks", "import", team.operator.file("t.yaml", script.TASKS), "--team")
        settings = settings_of(team.operator)
        self.store = self.enter_context(closing(ClickHouse(settings)))
        self._began = utc_now()
        self._desktops = [
            Desktop(self._folder / f"desktop{n}", settings.server, own)
            for n, own in enumerate(script.scripts(self._seed, self._steps, self._began))
        ]
        portal = self.enter_context(start_blocking_portal())
        for desktop in self._desktops:
            self.callback(portal.start_task_soon(desktop.ship_for_ever).cancel)
        invited = [d for n, d in enumerate(self._desktops) if n % script.PEOPLE < script.INVITED]
        pool, finished = self.enter_context(ThreadPoolExecutor(len(invited))), threading.Event()
        self.callback(finished.set)
        for desktop in invited:
            pool.submit(desktop.confirm_until, finished)

    def _disturb(self):
        """Every fault happens at least once, and half of the steps have one."""
        chance, steps = self._chance, self._steps
        faults = [
            *FAULTS,
            *chance.choices(FAULTS, [3, 1, 1, 1, 1, 1], k=max(0, steps // 2 - len(FAULTS))),
        ]
        schedule = dict(zip(chance.sample(range(1, steps), len(faults)), faults, strict=True))
        # Half of the steps are two of the four days.
        cut_off = {d: chance.randrange(steps // 2) for d in chance.sample(self._desktops, 12)}
        for step in range(steps):
            for desktop in self._desktops:
                desktop.online = not 0 <= step - cut_off.get(desktop, steps) < steps // 2
                desktop.record(step)
                if chance.random() < 0.1:
                    desktop.record(chance.randint(0, step))
                if chance.random() < 0.03:
                    desktop.misbehave(chance)
            self._wait(chance.uniform(0, STEP_SECONDS / 2))
            if fault := schedule.get(step):
                self._faults[fault] += 1
                self._cause(fault, chance.random(), chance.uniform(2, 8))
            self._wait(STEP_SECONDS * 0.75)
        for desktop in self._desktops:
            desktop.online = True

    def _cause(self, fault, which, seconds):
        servers = self.servers
        workers = [worker for worker in servers.workers if worker.back_at < float("inf")]
        worker = workers[int(which * len(workers))]
        if fault == "kill worker":
            worker.kill(seconds)
        elif fault == "add worker":
            servers.add_worker()
        elif fault == "remove worker":
            worker.retire()
            if len(workers) < 3:
                servers.add_worker()
        elif fault == "kill broker" and self._brokers == 1:
            servers.brokers[0].kill(seconds)
        elif fault == "kill broker":
            servers.brokers[self._seed % self._brokers].kill(float("inf"))
        elif fault == "kill clickhouse":
            servers.clickhouse.kill(seconds)
        else:
            self._model_back_at = time.monotonic() + 3 * seconds

    def _undisturbed(self):
        alone = Deskstream(self._folder / "undisturbed")
        alone.ingest([event for d in self._desktops for batch in d.batches for event in batch])
        self._wait((self._until - utc_now()).total_seconds() + 5)
        return verifier.measure(
            lambda query: alone.run("sql", query, "--format", "jsonl").stdout.splitlines(),
            self._until,
        )

    def _ask(self, query):
        return self.store.raw(query, None, "JSONEachRow").decode().splitlines()

    def _wait(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.servers.tend()
            time.sleep(0.1)
