"""A team's processes, each of which can be killed, and comes back as under a supervisor."""

import json
import subprocess
import sys
import time
import uuid

from deskstream.infra.broker import Listener, node_properties
from deskstream.infra.ports import LOOPBACK, free_port
from deskstream.infra.team_setup import SECURITY_FILE
from tests.support import clickhouse_http
from tests.support.cli import COMMAND, stop
from tests.support.servers import node_command, wait_for_port

REPLICATED = """\
node.id={node}
controller.quorum.voters={voters}
offsets.topic.replication.factor=3
min.insync.replicas=2
"""


class Service:
    def __init__(self, command, log, env=None, port=None):
        self._command, self.log, self._env, self._port = command, log, env, port
        self.process, self.back_at, self.exits = None, 0.0, 0

    def tend(self):
        """Starts it, if it is meant to run and does not."""
        if self.process and self.process.poll() is not None:
            self.process, self.exits, self.back_at = None, self.exits + 1, time.monotonic() + 4
        if not self.process and time.monotonic() >= self.back_at:
            with self.log.open("a") as log:
                self.process = subprocess.Popen(
                    [*map(str, self._command)],
                    env=self._env,
                    stdout=log,
                    stderr=log,
                )

    def wait(self):
        wait_for_port(self._port, self.process)

    def kill(self, seconds):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process, self.back_at = None, time.monotonic() + seconds

    def retire(self):
        process, self.process, self.back_at = self.process, None, float("inf")
        if process:
            stop(process)


class Servers:
    def __init__(self, team, brokers):
        self._team, self._logs = team, team.folder / "logs"
        self._logs.mkdir()
        self.brokers = self._cluster() if brokers > 1 else [self._own("broker", team.kafka_port)]
        port = free_port()
        command = [sys.executable, clickhouse_http.__file__, team.folder / "clickhouse", port]
        self.clickhouse = Service(command, self._logs / "clickhouse", port=port)
        team.operator.set(clickhouse=f"http://{LOOPBACK}:{port}")
        self.web = self._own("web", int(team.server["api"].rpartition(":")[2]))
        self.workers = []

    @property
    def all(self):
        return [*self.brokers, self.clickhouse, self.web, *self.workers]

    def start(self, workers):
        """The workers and `web` start together, and so all migrate an empty store at once."""
        for service in (*self.brokers, self.clickhouse):
            service.tend()
        for service in (*self.brokers, self.clickhouse):
            service.wait()
        time.sleep(3)
        for _ in range(workers):
            self.add_worker()
        self.tend()
        self.web.wait()

    def add_worker(self):
        self.workers.append(self._own("worker", name=f"worker{len(self.workers)}"))

    def tend(self):
        for service in self.all:
            service.tend()

    def close(self):
        for service in self.all:
            service.kill(float("inf"))

    def _own(self, command, port=None, name=None):
        log = self._logs / (name or command)
        return Service([COMMAND, command], log, self._team.operator.env, port=port)

    def _cluster(self):
        folder, cluster = self._team.operator.home / "team", uuid.uuid4()
        ports = {node: (free_port(), free_port()) for node in (1, 2, 3)}
        voters = ",".join(f"{node}@{LOOPBACK}:{own[1]}" for node, own in ports.items())
        self._team.server["kafka"] = ",".join(f"{LOOPBACK}:{own[0]}" for own in ports.values())
        (folder / "server.json").write_text(json.dumps(self._team.server))
        nodes = []
        for node, (port, controller) in ports.items():
            properties = node_properties(
                [Listener("TEAM", LOOPBACK, LOOPBACK, port)], controller, "log"
            )
            properties += (folder / SECURITY_FILE).read_text()
            properties += REPLICATED.format(node=node, voters=voters)
            command = node_command(self._team.folder / f"node{node}", properties, cluster)
            nodes.append(
                Service(command, self._logs / f"broker{node}", self._team.operator.env, port=port)
            )
        return nodes
