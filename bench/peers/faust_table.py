"""Faust's stock tumbling table, in memory with a changelog."""

import asyncio
import logging

import faust

from bench.peers import job
from deskstream.infra.kafka import PARTITIONS, ensure_topics
from deskstream.infra.team import Cluster


async def main():
    app = faust.App(
        job.GROUP,
        broker=f"kafka://{job.BROKER}",
        datadir=job.FOLDER,
        topic_partitions=PARTITIONS,
        topic_disable_leader=True,
        table_standby_replicas=0,
        stream_recovery_delay=0,
        web_enabled=False,
    )
    start = 0.0
    table = app.Table("seconds", default=dict if job.FOLDED else float)
    # A record holds many times, so `relative_to_field` cannot name one.
    windows = table.tumbling(job.WINDOW_SECONDS).relative_to(lambda _: start)

    @app.agent(app.topic(job.TOPIC, key_serializer="raw", value_serializer="raw"))
    async def add(stream):
        nonlocal start
        async for key, record in stream.items():
            job.begin()
            user = key.decode()
            if job.FOLDED:
                for start, apps in job.fold(record, {}).items():  # noqa: B007
                    windows[user].apply(job.merged, apps)
            else:
                for start, name, seconds in job.spans(record):  # noqa: B007
                    windows[user, name] += seconds

    # Faust would make the changelog itself, and read it before the broker has its leaders.
    await ensure_topics(Cluster(job.BROKER), {table.changelog_topic.get_topic_name(): -1})
    await asyncio.sleep(2)
    await app.start()
    await job.terminated()
    job.report(
        (key, span[0], value) if job.FOLDED else (key[0], span[0], {key[1]: value})
        for (key, span), value in windows.table.data.items()
    )
    await app.stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR)  # or a crashed agent would restart in silence
    asyncio.run(main())
