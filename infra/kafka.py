"""Kafka clients, with failures turned into messages that people can act on."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.conn import collect_hosts
from aiokafka.errors import (
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)
from aiokafka.partitioner import murmur2

from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.records import DAY_MS, Outgoing
from deskstream.infra.team import Cluster

PARTITIONS = 24
"""Fixed for good: a person's partition, and so the owner of their windows, must not move."""
MAX_REPLICAS = 3
TIMEOUT_SECONDS = 30


@lru_cache(maxsize=65536)
def partition_of(key: bytes) -> int:
    return int(murmur2(key) & 0x7FFFFFFF) % PARTITIONS


def client_options(cluster: Cluster) -> dict[str, Any]:
    options: dict[str, Any] = {"bootstrap_servers": cluster.servers}
    if cluster.user:
        options |= {
            "security_protocol": "SASL_SSL",
            "ssl_context": ssl.create_default_context(cadata=cluster.ca),
            "sasl_mechanism": cluster.mechanism,
            "sasl_plain_username": cluster.user,
            "sasl_plain_password": cluster.password,
        }
    return options


@contextmanager
def kafka_errors(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    except (KafkaError, TimeoutError) as error:
        fix = "start it with `deskstream broker`, or fix DESKSTREAM_KAFKA"
        if cluster.user or isinstance(error, TopicAuthorizationFailedError):
            fix = "it is down or out of reach, or refuses this login"
        raise Unavailable(
            f"cannot use Kafka at {cluster.servers} ({type(error).__name__}); {fix}"
        ) from None


@asynccontextmanager
async def admin_client(cluster: Cluster) -> AsyncIterator[AIOKafkaAdminClient]:
    try:
        collect_hosts(cluster.servers)
    except ValueError:
        raise Problem(
            f"DESKSTREAM_KAFKA={cluster.servers}: write it as host:port,host:port"
        ) from None
    admin = AIOKafkaAdminClient(**client_options(cluster))
    with kafka_errors(cluster):
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()


async def ensure_topics(cluster: Cluster, retentions: Mapping[str, int]) -> int:
    """Creates those that are missing. Returns the number of replicas that new topics get."""
    async with admin_client(cluster) as admin:
        replicas = min(MAX_REPLICAS, len((await admin.describe_cluster())["brokers"]))
        missing = dict(retentions)
        for topic in await admin.describe_topics():
            count = len(topic["partitions"])
            if missing.pop(topic["topic"], None) and count not in (0, PARTITIONS):
                raise Problem(
                    f"topic {topic['topic']} has {count} partitions and needs"
                    f" {PARTITIONS}; create it again with that many"
                )
        if missing:
            wanted = [_new_topic(name, ms, replicas) for name, ms in missing.items()]
            for name, code, *detail in (await admin.create_topics(wanted)).topic_errors:
                if code and code != TopicAlreadyExistsError.errno:
                    raise Problem(f"cannot create topic {name}: {for_code(code).__name__} {detail}")
        return replicas


def _new_topic(name: str, retention_ms: int, replicas: int) -> NewTopic:
    config = {
        "retention.ms": retention_ms,
        # Only a closed segment expires, so this is how much longer a record can stay.
        "segment.ms": DAY_MS if retention_ms > 0 else 365 * DAY_MS,
        "message.timestamp.type": "LogAppendTime",
        "min.insync.replicas": max(1, replicas - 1),
    }
    return NewTopic(
        name, PARTITIONS, replicas, topic_configs={k: str(v) for k, v in config.items()}
    )


async def acknowledged(receipts: Iterable[Awaitable[Any]]) -> list[Any]:
    # An idempotent producer retries for ever, so the limit has to be ours.
    async with asyncio.timeout(TIMEOUT_SECONDS):
        return await asyncio.shield(asyncio.gather(*receipts))


class Producer:
    def __init__(self, cluster: Cluster, client: AIOKafkaProducer) -> None:
        self.cluster = cluster
        self.sent: dict[TopicPartition, int] = {}
        """The offset of the last record that each partition has acknowledged."""
        self._client = client

    async def send(self, records: Iterable[Outgoing]) -> None:
        """Returns once the broker has them all."""
        with kafka_errors(self.cluster):
            receipts = []
            for topic, key, value, headers in records:
                name, send = key.encode(), self._client.send
                receipts.append(
                    await send(topic, value, name, partition_of(name), None, [*headers])
                )
            for receipt in await acknowledged(receipts):
                self.sent[receipt.topic_partition] = receipt.offset


@asynccontextmanager
async def producer(cluster: Cluster) -> AsyncIterator[Producer]:
    client = AIOKafkaProducer(
        **client_options(cluster),
        enable_idempotence=True,
        compression_type="zstd",
        max_batch_size=256 << 10,
        max_request_size=4 << 20,
        request_timeout_ms=TIMEOUT_SECONDS * 1000,
    )
    try:
        with kafka_errors(cluster):
            await client.start()
        yield Producer(cluster, client)
    finally:
        # Stopping flushes, which never ends while the broker is away.
        await asyncio.wait([asyncio.ensure_future(client.stop())], timeout=2)


async def read_topic(
    cluster: Cluster,
    topic: str,
    *,
    new: bool = False,
    follow: bool = False,
    start: tuple[int, int] | None = None,
) -> AsyncGenerator[list[ConsumerRecord], None]:
    """Yields batches. With `start`, a partition and an offset, only from there."""
    client = AIOKafkaConsumer(
        **client_options(cluster), auto_offset_reset="latest" if new else "earliest"
    )
    partitions = [TopicPartition(topic, n) for n in (start[:1] if start else range(PARTITIONS))]
    with kafka_errors(cluster):
        async with client:
            client.assign(partitions)
            if start:
                client.seek(partitions[0], start[1])
            ends: Mapping[object, int] = await client.end_offsets(partitions)
            while follow or any([await client.position(tp) < end for tp, end in ends.items()]):
                for records in (await client.getmany(timeout_ms=500, max_records=2000)).values():
                    yield records


async def committed(admin: AIOKafkaAdminClient, group: str) -> dict[TopicPartition, int]:
    found = await admin.list_consumer_group_offsets(group)
    return {partition: kept.offset for partition, kept in found.items()}


async def unread(
    cluster: Cluster, group: str, topics: Iterable[str], before: datetime
) -> tuple[int, int]:
    """How many records the group has yet to commit, and how many of them came before a time."""
    partitions = [TopicPartition(topic, n) for topic in topics for n in range(PARTITIONS)]
    with kafka_errors(cluster):
        async with (
            asyncio.timeout(TIMEOUT_SECONDS / 3),
            admin_client(cluster) as admin,
            AIOKafkaConsumer(**client_options(cluster)) as client,
        ):
            client.assign(partitions)
            ends = await client.end_offsets(partitions)
            newer = await client.offsets_for_times(
                dict.fromkeys(ends, int(before.timestamp() * 1000))
            )
            firsts, read = await client.beginning_offsets(partitions), await committed(admin, group)
    done = {tp: max(firsts[tp], read.get(tp, 0)) for tp in partitions}
    older = {tp: newer[tp].offset if newer.get(tp) else ends[tp] for tp in partitions}
    return _beyond(ends, done), _beyond(older, done)


def _beyond(ends: Mapping[TopicPartition, int], done: Mapping[TopicPartition, int]) -> int:
    return sum(max(0, end - done[tp]) for tp, end in ends.items())
