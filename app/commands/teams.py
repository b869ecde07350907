"""What a team's operator does: set it up, invite people, and grant logins."""

import re
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import group, user_of
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings, team_folder

if TYPE_CHECKING:
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.infra.kafka_logins import Logins

commands = group()
devices = group("The desktops that have joined.")
grant = group("Read-only logins for subscribers and analysts.")
commands.add_typer(devices, name="devices")
commands.add_typer(grant, name="grant")

Port = Annotated[int, typer.Option(min=1, max=65535)]
SUBSCRIBER, ANALYST = "subscriber-", "analyst-"
TEAM_TOPIC = "deskstream.team.1h"


@commands.command()
def setup(
    host: Annotated[str, typer.Option(help="The name by which desktops reach this machine.")],
    kafka_port: Port = 9092,
    api_port: Port = 8421,
) -> None:
    """Make a team's certificates and secrets, once."""
    from deskstream.infra.team_setup import set_up_team

    folder = team_folder(load_settings().home)
    set_up_team(folder, host, kafka_port, api_port)
    warn(f"The team's secrets are in {folder}. Keep a copy: without them, everyone joins again")
    warn("Start the servers, and invite people with `deskstream enroll USER`")


@commands.command()
def enroll(user: str) -> None:
    """Print a line with which one desktop can join as this person."""
    from deskstream.app.team.invitations import VALID_DAYS, invite

    settings = load_settings()
    name = user_of(user, settings)
    show(invite(settings.team_server(), name) + "\n")
    warn(
        f"Send it to {name} in private, for `deskstream join`. It works once, for {VALID_DAYS} days"
    )


@devices.command("list")
def list_devices(
    user: Annotated[str | None, typer.Option(help="Default: all that you may see.")] = None,
    format: Literal["text", "jsonl"] = "text",
) -> None:
    """Show each device, what it sends, and when it was last active."""
    from deskstream.app.connect import connect
    from deskstream.app.layout import table

    settings = load_settings()
    with connect(settings) as operations:
        found = operations.devices(settings.user, user)
    if format == "jsonl":
        write(msgspec.json.Encoder().encode_lines(found))
    elif found:
        rows = [["Person", "Device", "Name", "Sends", "Joined", "Last active", "Revoked"]]
        for d in found:
            times = d.enrolled, d.last_seen, d.revoked
            shown = (f"{time.astimezone():%Y-%m-%d %H:%M}" if time else "-" for time in times)
            rows.append([d.user, d.device, d.name, d.sends, *shown])
        show(table(rows))
    else:
        warn("No desktop has joined. Invite one with `deskstream enroll USER`")


@devices.command("revoke")
def revoke_device(device: str) -> None:
    """Stop a device for good. What it sent before stays."""
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        revoked = operations.revoke(settings.user, device)
    warn(f"Revoked {revoked.device} of {revoked.user}")


@grant.command()
def subscriber(
    name: str,
    topic: Annotated[list[str] | None, typer.Option(help=f"Default: {TEAM_TOPIC}.")] = None,
) -> None:
    """Print a Kafka login for result topics. It comes as librdkafka settings in JSON."""
    import asyncio

    from deskstream.infra.kafka import ensure_topics
    from deskstream.infra.kafka_logins import to_read
    from deskstream.streams.topics import RETENTION, result_topic

    settings = load_settings()
    server, login = settings.team_server(), _login(SUBSCRIBER, name)
    topics = sorted(set(map(result_topic, topic or [TEAM_TOPIC])))
    asyncio.run(ensure_topics(settings.cluster(), RETENTION))
    password = _logins(settings).add(login, to_read(topics, login))
    _print(
        {
            "bootstrap.servers": server.kafka,
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "SCRAM-SHA-512",
            "sasl.username": login,
            "sasl.password": password,
            "ssl.ca.pem": server.ca,
            "group.id": login,
        }
    )
    if detail := [name for name in topics if name != TEAM_TOPIC]:
        warn(f"This login reads everyone's private detail in {', '.join(detail)}")


@grant.command()
def analyst(name: str) -> None:
    """Print a ClickHouse login, as JSON. It reads `team_time` and `team_1h`."""
    from deskstream.infra.access import Access

    login = _login(ANALYST, name)
    with closing(_server_store(load_settings())) as store:
        password = Access(store).add_analyst(login)
    _print({"user": login, "password": password, "database": store.database})


@grant.command("list")
def list_grants() -> None:
    """Show the logins, and what each reads."""
    from deskstream.app.layout import table
    from deskstream.infra.access import TEAM_VIEWS, Access

    settings = load_settings()
    logins = _logins(settings)
    names = (name for name in logins.names() if name.startswith(SUBSCRIBER))
    rows = [["Login", "Reads"], *([name, ", ".join(logins.topics_of(name))] for name in names)]
    if settings.clickhouse:
        with closing(_server_store(settings)) as store:
            rows += ([name, ", ".join(TEAM_VIEWS)] for name in Access(store).analysts())
    show(table(rows))


@grant.command("revoke")
def revoke_grant(login: str) -> None:
    """Remove a subscriber's or an analyst's login."""
    from deskstream.infra.access import Access

    settings = load_settings()
    if login.startswith(ANALYST):
        with closing(_server_store(settings)) as store:
            if found := login in Access(store).analysts():
                Access(store).remove_analyst(login)
    elif found := login.startswith(SUBSCRIBER) and login in _logins(settings).names():
        _logins(settings).remove(login)
    if not found:
        raise Problem(f"there is no login {login!r:.80}; see `deskstream grant list`")
    warn(f"Revoked {login}")


def _login(prefix: str, name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        raise Problem("a login's name takes up to 60 of a-z, 0-9, - and _")
    return prefix + name.removeprefix(prefix)


def _logins(settings: Settings) -> "Logins":
    from deskstream.infra.kafka_logins import Logins

    settings.team_server()
    return Logins(settings.cluster())


def _server_store(settings: Settings) -> "ClickHouse":
    from deskstream.infra.clickhouse import ClickHouse

    if not settings.clickhouse:
        raise Problem("analysts log in to a ClickHouse server; set DESKSTREAM_CLICKHOUSE")
    return ClickHouse(settings)


def _print(login: dict[str, str]) -> None:
    write(msgspec.json.format(msgspec.json.encode(login)) + b"\n")
    warn("The password is shown only now. Granting the same name again replaces it")
