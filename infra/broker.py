"""One real Apache Kafka node, run from its Maven artifacts."""

import base64
import logging
import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple, NoReturn

import platformdirs
import xxhash
from filelock import FileLock

from deskstream.infra.errors import Problem
from deskstream.infra.ports import LOOPBACK, bind_address, free_port, listen

log = logging.getLogger(__name__)

PROPERTIES = """\
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{loopback}:{controller_port}
controller.listener.names=CONTROLLER
listeners={listeners},CONTROLLER://{loopback}:{controller_port}
advertised.listeners={advertised}
inter.broker.listener.name={inner}
log.dirs={folder}
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=4
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
# With no replica to recover from, an acknowledged record must be on disk.
log.flush.interval.messages=1
"""
JAVA_OPTIONS = ("-Xmx768m", "-XX:+UseSerialGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")


class Listener(NamedTuple):
    name: str
    bind: str
    host: str
    port: int


def node_properties(listeners: Sequence[Listener], controller_port: int, folder: str) -> str:
    """The node reaches itself by the last listener."""
    return PROPERTIES.format(
        loopback=LOOPBACK,
        controller_port=controller_port,
        listeners=",".join(f"{one.name}://{one.bind}:{one.port}" for one in listeners),
        advertised=",".join(f"{one.name}://{one.host}:{one.port}" for one in listeners),
        inner=listeners[-1].name,
        folder=folder,
    )


def run_broker(folder: Path, host: str, port: int, security: str) -> NoReturn:
    """With no security settings, it takes anybody on loopback."""
    bind = bind_address(host)
    listen(port, "--port", bind).close()
    listener = Listener("TEAM" if security else "PLAINTEXT", bind, host, port)
    properties = node_properties([listener], free_port(), "log")
    log.info("Starting Kafka at %s:%d", host, port)
    become_node(folder, properties + security, uuid.uuid4())


def become_node(folder: Path, properties: str, cluster: uuid.UUID) -> NoReturn:
    """Turns into the broker's process, so that signals reach it. `cluster` names a new one."""
    java = [_program("java", "Java 17 or later"), *JAVA_OPTIONS, "-cp", f"{_jars()}/*"]
    os.chdir(folder)
    file = "server.properties"
    Path(file).write_text(properties)
    if not Path("log/meta.properties").exists():
        name = base64.urlsafe_b64encode(cluster.bytes).decode().rstrip("=")
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={name}", "-c", file]
        _run([*java, *storage], "Kafka could not format its storage (it needs Java 17 or later)")
    os.execv(java[0], [*java, "kafka.Kafka", file])


def _jars() -> Path:
    pom = (resources.files(__package__) / "pom.xml").read_bytes()
    cache = platformdirs.user_cache_path("deskstream", ensure_exists=True)
    jars = cache / f"kafka-{xxhash.xxh3_64_hexdigest(pom)}"
    with FileLock(cache / "kafka.lock"):
        if not jars.exists():
            maven = _program("mvn", "Maven")
            log.info("Fetching Apache Kafka with Maven (about 45 MB, once)")
            with tempfile.TemporaryDirectory(dir=cache) as work:
                Path(work, "pom.xml").write_bytes(pom)
                goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
                _run([maven, "-q", "-B", "-f", work, *goal], "Maven could not fetch Kafka")
                Path(work, "target/dependency").rename(jars)
    return jars


def _program(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise Problem(f"`{name}` was not found; install {package}")


def _run(command: list[str], failure: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        first_line = (done.stdout + done.stderr).strip().partition("\n")[0]
        raise Problem(f"{failure}: {first_line[:300]}")
