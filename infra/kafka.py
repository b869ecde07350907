"""Kafka clients, with failures turned into messages that people can act on."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from aiokafka.partitioner import murmur2

from deskstream.infra.errors import Problem, Unavailable

PARTITIONS = 24
"""Fixed for good: a person's partition, and so the owner of their windows, must not move."""
TOPIC_CONFIG = {
    "retention.ms": str(30 * 24 * 3600 * 1000),
    "message.timestamp.type": "LogAppendTime",
}
MAX_REPLICAS = 3
TIMEOUT_SECONDS = 30

Headers = list[tuple[str, bytes]]


@lru_cache(maxsize=65536)
def partition_of(key: bytes) -> int:
    return int(murmur2(key) & 0x7FFFFFFF) % PARTITIONS


@contextmanager
def kafka_errors(servers: str) -> Iterator[None]:
    try:
        yield
    except (KafkaError, TimeoutError) as error:
        raise Unavailable(
            f"cannot use Kafka at {servers} ({type(error).__name__});"
            " start it with `deskstream broker`, or fix DESKSTREAM_KAFKA"
        ) from None


async def ensure_topics(servers: str, names: Iterable[str]) -> int:
    """Creates those that are missing. Returns the number of replicas that new topics get."""
    try:
        admin = AIOKafkaAdminClient(bootstrap_servers=servers)
        with kafka_errors(servers):
            try:
                await admin.start()
                return await _create(admin, set(names))
            finally:
                await admin.close()
    except ValueError:
        raise Problem(f"DESKSTREAM_KAFKA={servers}: write it as host:port,host:port") from None


async def _create(admin: AIOKafkaAdminClient, names: set[str]) -> int:
    replicas = min(MAX_REPLICAS, len((await admin.describe_cluster())["brokers"]))
    for topic in await admin.describe_topics():
        if topic["topic"] in names and len(topic["partitions"]) != PARTITIONS:
            raise Problem(
                f"topic {topic['topic']} has {len(topic['partitions'])} partitions and needs"
                f" {PARTITIONS}; create it again with that many"
            )
        names.discard(topic["topic"])
    if names:
        wanted = [NewTopic(n, PARTITIONS, replicas, topic_configs=TOPIC_CONFIG) for n in names]
        for name, code, *detail in (await admin.create_topics(wanted)).topic_errors:
            if code and code != TopicAlreadyExistsError.errno:
                raise Problem(f"cannot create topic {name}: {for_code(code).__name__} {detail}")
    return replicas


async def acknowledged(receipts: Iterable[Awaitable[object]]) -> None:
    # An idempotent producer retries for ever, so the limit has to be ours.
    await asyncio.wait_for(asyncio.shield(asyncio.gather(*receipts)), TIMEOUT_SECONDS)


class Producer:
    def __init__(self, servers: str, client: AIOKafkaProducer) -> None:
        self._servers = servers
        self._client = client

    async def send(
        self, records: Iterable[tuple[str, str, bytes]], headers: Headers | None = None
    ) -> None:
        """Sends (topic, key, value) records, and returns once the broker has them all."""
        with kafka_errors(self._servers):
            receipts = set()
            for topic, key, value in records:
                name = key.encode()
                receipts.add(
                    await self._client.send(topic, value, name, partition_of(name), headers=headers)
                )
            await acknowledged(receipts)


@asynccontextmanager
async def producer(servers: str) -> AsyncIterator[Producer]:
    client = AIOKafkaProducer(
        bootstrap_servers=servers,
        enable_idempotence=True,
        compression_type="zstd",
        max_batch_size=256 << 10,
        max_request_size=4 << 20,
        request_timeout_ms=TIMEOUT_SECONDS * 1000,
    )
    try:
        with kafka_errors(servers):
            await client.start()
        yield Producer(servers, client)
    finally:
        # Stopping flushes, which never ends while the broker is away.
        await asyncio.wait([asyncio.ensure_future(client.stop())], timeout=2)


async def read_topic(servers: str, topic: str, *, new: bool, follow: bool) -> AsyncIterator[bytes]:
    """Yields batches of values, a line each."""
    reset = "latest" if new else "earliest"
    client = AIOKafkaConsumer(topic, bootstrap_servers=servers, auto_offset_reset=reset)
    with kafka_errors(servers):
        async with client:
            ends: Mapping[object, int] = await client.end_offsets(list(client.assignment()))
            while follow or any([await client.position(tp) < end for tp, end in ends.items()]):
                for records in (await client.getmany(timeout_ms=500)).values():
                    yield b"".join(r.value.rstrip(b"\n") + b"\n" for r in records if r.value)
