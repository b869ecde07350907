"""One real Apache Kafka node on loopback, run from its Maven artifacts."""

import base64
import logging
import os
import shutil
import subprocess
import tempfile
import uuid
from importlib import resources
from pathlib import Path
from typing import NoReturn

import platformdirs
import xxhash
from filelock import FileLock

from deskstream.infra.errors import Problem
from deskstream.infra.ports import LOOPBACK, free_port, listen

log = logging.getLogger(__name__)

PROPERTIES = """\
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{host}:{controller_port}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{host}:{port},CONTROLLER://{host}:{controller_port}
log.dirs=log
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


def run_broker(folder: Path, port: int) -> NoReturn:
    """Becomes the broker's process, so that signals reach it."""
    listen(port, "--port").close()
    java = [_program("java", "Java 17 or later"), *JAVA_OPTIONS, "-cp", f"{_jars()}/*"]
    os.chdir(folder)
    properties = "server.properties"
    Path(properties).write_text(
        PROPERTIES.format(host=LOOPBACK, port=port, controller_port=free_port())
    )
    if not Path("log/meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", properties]
        _run([*java, *storage], "Kafka could not format its storage (it needs Java 17 or later)")
    log.info("Starting Kafka. Use it with DESKSTREAM_KAFKA=%s:%d", LOOPBACK, port)
    os.execv(java[0], [*java, "kafka.Kafka", properties])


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
