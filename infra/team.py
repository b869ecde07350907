"""What a machine knows of its team: a server's secrets, or one desktop's credentials."""

import hmac
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec

from deskstream.infra.errors import Problem
from deskstream.infra.files import replace_durably
from deskstream.schemas.fields import Sends

SERVICE = "deskstream"
"""The login of workers and the web app, at Kafka and at ClickHouse."""


class Cluster(NamedTuple):
    """How to reach Kafka. With no user, there is no TLS and no login."""

    servers: str
    user: str = ""
    password: str = ""
    ca: str = ""
    mechanism: Literal["PLAIN", "SCRAM-SHA-512"] = "SCRAM-SHA-512"


class TeamFile(msgspec.Struct, frozen=True, kw_only=True):
    kafka: str
    kafka_user: str
    kafka_password: str
    api: str
    ca: str
    """The certificate, as PEM, that signed those of Kafka, ClickHouse and the API."""

    def save(self, folder: Path) -> None:
        content = msgspec.json.format(msgspec.json.encode(self))
        replace_durably(folder / _FILES[type(self)], content)


class Server(TeamFile, frozen=True, kw_only=True):
    clickhouse_password: str
    secret: str
    """Every signing key and token is derived from it."""

    def derive(self, purpose: str, *names: str) -> str:
        return derive(self.secret, purpose, *names)


class Membership(TeamFile, frozen=True, kw_only=True):
    user: str
    device: str
    signing_key: str
    token: str
    sends: Sends


_FILES: dict[type, str] = {Server: "server.json", Membership: "desktop.json"}

T = TypeVar("T", bound=TeamFile)


def derive(secret: str, purpose: str, *names: str) -> str:
    return hmac.new(secret.encode(), msgspec.json.encode([purpose, *names]), "sha256").hexdigest()


def load(kind: type[T], folder: Path) -> T | None:
    file = folder / _FILES[kind]
    try:
        return msgspec.json.decode(file.read_text("utf-8-sig"), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        fix = "delete it, and join again" if kind is Membership else "put your copy of it back"
        raise Problem(f"{file} is damaged ({error}); {fix}") from None


def leave(folder: Path) -> None:
    (folder / _FILES[Membership]).unlink()
