"""Real servers on loopback, started for a test and stopped after it."""

import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition

from deskstream.infra.kafka import PARTITIONS
from deskstream.infra.ports import free_port
from tests.support.cli import Deskstream, eventually, stop

NODE = """
import sys, uuid, pathlib
from deskstream.infra.broker import become_node
folder = pathlib.Path(sys.argv[1])
become_node(folder, (folder / "wanted.properties").read_text(), uuid.UUID(sys.argv[2]))
"""


def wait_for_port(port, process):
    def listening():
        assert process.poll() is None, "the server did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listening, seconds=300)


@contextmanager
def kafka_broker(folder, port=None):
    """Gives the address, and the process."""
    port = port or free_port()
    process = Deskstream(folder).spawn("broker", "--port", port, stderr=subprocess.DEVNULL)
    try:
        wait_for_port(port, process)
        time.sleep(1)
        yield f"127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


def node_command(folder, properties, cluster):
    """For a broker with settings of one's own."""
    folder.mkdir()
    (folder / "wanted.properties").write_text(properties)
    return [sys.executable, "-c", NODE, str(folder), str(cluster)]


@contextmanager
def kafka_node(folder, properties, port):
    process = subprocess.Popen(node_command(folder, properties, uuid.uuid4()))
    try:
        wait_for_port(port, process)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def clickhouse_server(folder, port=None):
    port = port or free_port()
    script = Path(__file__).with_name("clickhouse_http.py")
    process = subprocess.Popen([sys.executable, script, folder, str(port)])
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        stop(process)


def read_topic(servers, topic):
    """Every record so far, as a client that knows nothing of deskstream reads it.

    `servers` is an address, or librdkafka's settings.
    """
    login = {"bootstrap.servers": servers} if isinstance(servers, str) else servers
    consumer = Consumer(
        {"group.id": "outsider", "enable.partition.eof": True, "enable.auto.commit": False} | login
    )
    consumer.assign([TopicPartition(topic, n, OFFSET_BEGINNING) for n in range(PARTITIONS)])
    records, ended = [], set()
    while len(ended) < PARTITIONS:
        record = consumer.poll(30)
        if record.error():
            assert record.error().code() == KafkaError._PARTITION_EOF
            ended.add(record.partition())
        else:
            records.append(record)
    consumer.close()
    return records
