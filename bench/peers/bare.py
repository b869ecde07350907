"""The ceiling: aiokafka and a dictionary, which a crash would lose."""

import asyncio
from collections import defaultdict

from aiokafka import AIOKafkaConsumer

from bench.peers import job


async def consume(client, people):
    job.begin()
    while True:
        for records in (await client.getmany(timeout_ms=1000)).values():
            for record in records:
                job.fold(record.value, people[record.key])


async def main():
    people = defaultdict(dict)
    async with AIOKafkaConsumer(
        job.TOPIC,
        bootstrap_servers=job.BROKER,
        group_id=job.GROUP,
        auto_offset_reset="earliest",
        auto_commit_interval_ms=1000,
    ) as client:
        consuming = asyncio.create_task(consume(client, people))
        await job.terminated()
        consuming.cancel()
    job.report((user.decode(), *window) for user, own in people.items() for window in own.items())


if __name__ == "__main__":
    asyncio.run(main())
