"""The SCRAM logins of desktops and subscribers, and what each may do."""

import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from confluent_kafka import KafkaException, admin
from confluent_kafka.admin import AclOperation, AclPermissionType, ResourcePatternType, ResourceType

from deskstream.infra.errors import Unavailable
from deskstream.infra.team import Cluster

TIMEOUT_SECONDS = 20
SCRAM = admin.ScramMechanism.SCRAM_SHA_512
ITERATIONS = 4096
"""The least that Kafka takes, which is enough for random passwords."""

Right = tuple[ResourceType, str, ResourcePatternType, AclOperation]


def to_write(topics: Iterable[str]) -> list[Right]:
    return [
        (ResourceType.TOPIC, t, ResourcePatternType.LITERAL, AclOperation.WRITE) for t in topics
    ]


def to_read(topics: Iterable[str], login: str) -> list[Right]:
    """In consumer groups named after the login, so that it cannot disturb anybody else's."""
    literal, read = ResourcePatternType.LITERAL, AclOperation.READ
    return [
        *((ResourceType.TOPIC, topic, literal, read) for topic in topics),
        (ResourceType.GROUP, login, literal, read),
        (ResourceType.GROUP, f"{login}.", ResourcePatternType.PREFIXED, read),
    ]


class Logins:
    def __init__(self, cluster: Cluster) -> None:
        self._servers = cluster.servers
        self._admin = admin.AdminClient(
            {
                "bootstrap.servers": cluster.servers,
                "security.protocol": "SASL_SSL",
                "sasl.mechanism": cluster.mechanism,
                "sasl.username": cluster.user,
                "sasl.password": cluster.password,
                "ssl.ca.pem": cluster.ca,
                "socket.timeout.ms": TIMEOUT_SECONDS * 1000,
                "log_level": 0,
            }
        )

    def names(self) -> list[str]:
        with self._errors():
            found: Any = self._admin.describe_user_scram_credentials()
            return sorted(found.result())

    def topics_of(self, login: str) -> list[str]:
        with self._errors():
            rights = self._admin.describe_acls(_rights_of(login)).result()
        return sorted(right.name for right in rights if right.restype == ResourceType.TOPIC)

    def add(self, login: str, rights: Iterable[Right]) -> str:
        """Returns its password. A login of that name loses its old password and rights."""
        password, allow = secrets.token_urlsafe(32), AclPermissionType.ALLOW
        bindings = [
            admin.AclBinding(kind, name, pattern, f"User:{login}", "*", operation, allow)
            for kind, name, pattern, operation in rights
        ]
        credential = admin.ScramCredentialInfo(SCRAM, ITERATIONS)
        upsertion = admin.UserScramCredentialUpsertion(login, credential, password.encode())
        self._wait(self._admin.delete_acls([_rights_of(login)]))
        self._wait(self._admin.create_acls(bindings))
        self._wait(self._admin.alter_user_scram_credentials([upsertion]))
        self._until(login, exists=True)
        return password

    def remove(self, login: str) -> None:
        """Its rights go first, which also stops the connections that are open."""
        self._wait(self._admin.delete_acls([_rights_of(login)]))
        if login in self.names():
            deletion = admin.UserScramCredentialDeletion(login, SCRAM)
            self._wait(self._admin.alter_user_scram_credentials([deletion]))
            self._until(login, exists=False)

    def _until(self, login: str, exists: bool) -> None:
        """A broker learns of a change a moment after the controller has acknowledged it."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (login in self.names()) != exists and time.monotonic() < deadline:
            time.sleep(0.05)

    def _wait(self, futures: Mapping[Any, Future[Any]]) -> None:
        with self._errors():
            for future in futures.values():
                future.result()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            cause = error.args[0].str()
            raise Unavailable(f"cannot manage logins at {self._servers} ({cause})") from None


def _rights_of(login: str) -> admin.AclBindingFilter:
    anything: Any = None
    return admin.AclBindingFilter(
        ResourceType.ANY,
        anything,
        ResourcePatternType.ANY,
        f"User:{login}",
        anything,
        AclOperation.ANY,
        AclPermissionType.ANY,
    )
