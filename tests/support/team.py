"""A secured team on loopback, made with the operator's own commands."""

import asyncio
import json
import os
from contextlib import ExitStack, contextmanager
from unittest import mock

from deskstream.infra.ports import free_port
from deskstream.infra.settings import load_settings
from deskstream.schemas.fields import FOREVER
from deskstream.streams.intake import to_event
from deskstream.streams.log import kafka_log
from tests.support.cli import Deskstream
from tests.support.servers import clickhouse_server, kafka_broker


class Team:
    def __init__(self, folder):
        self.folder, self.kafka_port = folder, free_port()
        self.operator = Deskstream(folder / "server")
        ports = "--kafka-port", self.kafka_port, "--api-port", free_port()
        self.operator.run("setup", "--host", "127.0.0.1", *ports)
        self.server = json.loads((self.operator.home / "team/server.json").read_text())
        self._desktops = 0

    def broker(self):
        return kafka_broker(self.operator.home, self.kafka_port)

    def invite(self, user):
        return self.operator.run("enroll", user).stdout.strip()

    def desktop(self):
        self._desktops += 1
        return Deskstream(self.folder / f"desktop{self._desktops}")

    def join(self, user, *choices):
        desktop = self.desktop()
        desktop.run("join", self.invite(user), "--yes", *choices)
        return desktop

    @property
    def login(self):
        """The service's own, for librdkafka."""
        return login_of(self.server) | {"sasl.mechanism": "PLAIN"}


@contextmanager
def running_team(folder, *, clickhouse, model=None):
    """With `clickhouse`: a server, a worker and `web`. Or else one worker that does it all."""
    team = Team(folder)
    if model:
        model.serve(team.operator)
    with ExitStack() as stack:
        stack.enter_context(team.broker())
        if clickhouse:
            url = stack.enter_context(clickhouse_server(folder / "clickhouse"))
            team.operator.set(clickhouse=url)
            stack.enter_context(team.operator.running("web"))
        team.metrics = f"127.0.0.1:{free_port()}"
        team.operator.set(metrics=team.metrics)
        team.worker = stack.enter_context(team.operator.running("worker"))
        team.operator.set(metrics="")
        yield team


def membership_of(desktop):
    return json.loads((desktop.home / "team/desktop.json").read_text())


def login_of(own):
    return {
        "bootstrap.servers": own["kafka"],
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": own["kafka_user"],
        "sasl.password": own["kafka_password"],
        "ssl.ca.pem": own["ca"],
        "log_level": 0,
    }


def settings_of(machine):
    with mock.patch.dict(os.environ, machine.env, clear=True):
        return load_settings()


def publish(desktop, events):
    """Sends events as this desktop's capture would, in its owner's name."""
    settings = settings_of(desktop)
    own = {"user": settings.user, "device": settings.membership.device}

    async def send():
        async with kafka_log(settings) as log:
            await log.submit([to_event(event | own, FOREVER) for event in events])

    asyncio.run(send())
