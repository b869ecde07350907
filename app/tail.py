"""Follows a result topic: on Kafka itself, or in the store."""

import time

import msgspec

from deskstream.app.connect import connect
from deskstream.app.home import Home
from deskstream.app.terminal import write
from deskstream.infra.settings import Settings
from deskstream.infra.team import Cluster
from deskstream.streams.topics import RETENTION, result_topic

POLL_SECONDS = 0.5
TEAM_POLL_SECONDS = 3


def tail(settings: Settings, name: str, new: bool, follow: bool) -> None:
    topic = result_topic(name)
    if settings.kafka and not settings.membership:
        import asyncio

        asyncio.run(_tail_kafka(settings.cluster(), topic, new, follow))
        return
    after = time.time_ns() // 1000 if new else 0
    home = Home(settings)
    while True:
        seen = home.changed_at()
        # The store is let go between looks, so that other commands can have it.
        with connect(settings) as operations:
            page = operations.results(settings.user, topic, after)
        if page:
            write(page)
            after = msgspec.json.decode(page.splitlines()[-1])["revision"]
        elif not follow:
            return
        elif settings.membership:
            time.sleep(TEAM_POLL_SECONDS)
        else:
            while home.changed_at() == seen:
                time.sleep(POLL_SECONDS)


async def _tail_kafka(cluster: Cluster, topic: str, new: bool, follow: bool) -> None:
    from deskstream.infra import kafka

    await kafka.ensure_topics(cluster, RETENTION)
    async for records in kafka.read_topic(cluster, topic, new=new, follow=follow):
        write(b"".join(record.value + b"\n" for record in records))
