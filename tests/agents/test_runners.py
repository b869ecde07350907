"""Both runners, and both ways of reaching ClickHouse, give the rows of one undisturbed run."""

import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from deskstream.infra.kafka import PARTITIONS, partition_of
from deskstream.infra.kafka import unread as kafka_unread
from deskstream.infra.ports import free_port
from deskstream.infra.team import Cluster
from deskstream.schemas.fields import utc_now
from deskstream.streams.topics import group_of
from tests.support.cli import LEVELS, Deskstream, eventually, stop
from tests.support.events import TASKS, demo_days, focus, shuffled
from tests.support.servers import clickhouse_server, kafka_broker, read_topic

EVENTS = demo_days(12)
HOURS = "SELECT count() FROM summaries_1h"


def load(deskstream, events):
    deskstream.run("tasks", "import", deskstream.file("tasks.yaml", TASKS), "--user", "ada")
    deskstream.ingest(events)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    undisturbed = Deskstream(tmp_path_factory.mktemp("undisturbed") / "home")
    load(undisturbed, EVENTS)
    rows = undisturbed.rows()
    assert len(rows["1h"]) > 300
    return rows


def settles(deskstream, expected):
    eventually(lambda: deskstream.rows() == expected, seconds=90, every=1)


def subscribed(servers, level):
    """What a subscriber ends up with, if it keeps each key's highest revision."""
    results = [json.loads(r.value()) for r in read_topic(servers, f"deskstream.summaries.{level}")]
    latest = {r["dedup_key"]: r for r in sorted(results, key=lambda r: r["revision"])}
    return {key: (r["revision"], r["active_seconds"]) for key, r in latest.items()}


def stored(deskstream, level):
    rows = deskstream.sql(f"SELECT dedup_key, revision, active_seconds FROM summaries_{level}")
    return {row["dedup_key"]: (row["revision"], row["active_seconds"]) for row in rows}


def test_a_file_twice_or_shuffled_changes_no_value(deskstream, expected):
    mixed = shuffled(EVENTS)
    load(deskstream, mixed[:2000])
    deskstream.ingest(mixed[2000:])
    once = deskstream.rows(but="user")
    deskstream.ingest(EVENTS)

    assert deskstream.rows() == expected
    assert deskstream.rows(but="user") == once


def test_the_embedded_runner_on_a_clickhouse_server(deskstream, expected, tmp_path):
    with clickhouse_server(tmp_path / "clickhouse") as url:
        deskstream.set(clickhouse=url)
        load(deskstream, EVENTS)
        assert deskstream.rows() == expected
        assert "read-only" in deskstream.run("sql", "DROP TABLE events", status=1).stderr
        assert "nope" in deskstream.run("sql", "SELECT nope", status=1).stderr
    assert "cannot reach ClickHouse" in deskstream.run("report", status=1).stderr


def test_a_worker_writes_the_same_rows_and_any_client_reads_them(deskstream, expected, kafka):
    deskstream.set(kafka=kafka)
    load(deskstream, shuffled(EVENTS))

    with deskstream.running("worker"):
        settles(deskstream, expected)
        tailed = deskstream.run("tail", "deskstream.summaries.1h", "--no-follow").stdout

    records = read_topic(kafka, "deskstream.summaries.1h")
    assert sorted(record.value().decode() for record in records) == sorted(tailed.splitlines())
    hours = {row["dedup_key"]: row for row in expected["1h"]}
    assert len(records) == len(hours), "a backlog is read whole before any window closes"
    for record in records:
        result = json.loads(record.value())
        assert result.pop("revision") > 0 and result.pop("cause") == "late"
        assert result == hours[result["dedup_key"]]
        assert record.key().decode() == result["user"]


def test_up_after_kill_9(deskstream, expected):
    with deskstream.running("up") as process:
        load(deskstream, [])
        ingest = deskstream.spawn("ingest", deskstream.file("all.jsonl", EVENTS))
        eventually(lambda: deskstream.value(HOURS), every=0)
        process.kill()
    assert ingest.wait() == 1, "it was cut off in mid-stream"

    with deskstream.running("up"):
        settles(deskstream, expected)


def test_a_worker_after_kill_9(deskstream, expected, kafka):
    deskstream.set(kafka=kafka)
    load(deskstream, EVENTS)
    with deskstream.running("worker") as process:
        hours = eventually(lambda: deskstream.value(HOURS), every=0)
        process.kill()
    assert hours < len(expected["1h"]), "it was cut off in mid-stream"

    with deskstream.running("worker"):
        settles(deskstream, expected)
        for level in LEVELS:
            eventually(lambda level=level: subscribed(kafka, level) == stored(deskstream, level))


def test_open_windows_survive_in_the_changelog(deskstream, kafka):
    deskstream.set(kafka=kafka)
    soon = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=20)
    total = "SELECT sum(active_seconds) FROM summaries_2min"
    store = deskstream.value("SELECT uuid FROM system.databases WHERE name = 'deskstream'")
    group = Consumer({"bootstrap.servers": kafka, "group.id": f"deskstream-{store[:8]}"})
    partition = TopicPartition("deskstream.events", partition_of(b"me"))
    with deskstream.running("worker") as worker:
        deskstream.ingest([focus(0, 0.1, base=soon)])
        eventually(lambda: group.committed([partition])[0].offset == 1)
        worker.kill()
    # The record will not be read again, so only the table can tell that its window is open.
    assert deskstream.value(total) == 0
    with deskstream.running("worker"):
        eventually(lambda: deskstream.value(total) == 6, seconds=170, every=2)
    group.close()


def test_two_workers_through_a_rebalance_and_outages(deskstream, expected, tmp_path):
    kafka_port, port = free_port(), free_port()
    deskstream.set(kafka=f"127.0.0.1:{kafka_port}", clickhouse=f"http://127.0.0.1:{port}")
    mixed, workers = shuffled(EVENTS), []
    try:
        with kafka_broker(tmp_path / "broker", kafka_port):
            with clickhouse_server(tmp_path / "clickhouse", port):
                workers.append(deskstream.spawn("worker"))
                load(deskstream, mixed[:1500])
                eventually(lambda: deskstream.value(HOURS))
                workers.append(deskstream.spawn("worker", stderr=subprocess.PIPE))
                assert b"worker is running" in workers[1].stderr.readline()
                deskstream.ingest(mixed[1500:3000])
            deskstream.ingest(mixed[3000:4000])
        with (
            kafka_broker(tmp_path / "broker", kafka_port) as (kafka, _),
            clickhouse_server(tmp_path / "clickhouse", port),
        ):
            deskstream.ingest(mixed[4000:])
            settles(deskstream, expected)
            eventually(lambda: subscribed(kafka, "1h") == stored(deskstream, "1h"))
            assert [stop(worker) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()


DROPPING_WORKER = """
import itertools
from faust.transport.consumer import Consumer
from deskstream.app.cli import main

fetched, numbers = Consumer.getmany, itertools.count()

async def getmany(self, timeout):
    async for tp, message in fetched(self, timeout):
        if tp.topic != "deskstream.events" or (message.key == b"me" and next(numbers) in (1, 2, 5)):
            yield tp, message

Consumer.getmany = getmany
main()
"""


def test_records_that_faust_drops_are_read_again(deskstream, kafka):
    deskstream.set(kafka=kafka)
    deskstream.ingest([focus(n, n + 1, device=f"one record each {n}") for n in range(8)])
    deskstream.ingest([focus(0, 1, user="all dropped")])
    worker = subprocess.Popen(
        [sys.executable, "-c", DROPPING_WORKER, "worker"],
        env=deskstream.env,
        stderr=subprocess.PIPE,
    )
    try:
        assert b"The page is at" in worker.stderr.readline()
        eventually(lambda: deskstream.value("SELECT sum(seconds) FROM activity") == 540, every=1)
        store = deskstream.value("SELECT uuid FROM system.databases WHERE name = 'deskstream'")
        unread = partial(kafka_unread, Cluster(kafka), group_of(store[:8]), ["deskstream.events"])
        eventually(lambda: asyncio.run(unread(utc_now())) == (0, 0))
    finally:
        stop(worker)
    assert worker.stderr.read().count(b"skipped records") == 4, "first, middle, last, and all"


def test_bad_records_go_to_dead_letters_and_stop_nothing(deskstream, kafka):
    deskstream.set(kafka=kafka)
    line = json.dumps(focus(0, 2))
    future = json.dumps(focus(0, 2, base=datetime(2099, 1, 1, tzinfo=UTC)))
    own = partition_of(b"me")
    with deskstream.running("worker"):
        producer = Producer(
            {"bootstrap.servers": kafka, "partitioner": "murmur2", "transactional.id": "t"}
        )
        send = producer.produce
        producer.init_transactions()  # its commit marker takes an offset, and is never delivered
        producer.begin_transaction()
        send("deskstream.events", b"\xff\x00 password=hunter22", "me")
        send("deskstream.events", line, None, partition=own)
        send("deskstream.events", line, "me", partition=(own + 1) % PARTITIONS)
        send("deskstream.events", line, "mallory")
        send("deskstream.events", line, "me", headers={"deskstream-version": "2"})
        send("deskstream.events", None, "me")
        send("deskstream.events", f"{future}\n{line}", "me")
        producer.commit_transaction()
        eventually(lambda: len(read_topic(kafka, "deskstream.dead-letters")) == 6)
        eventually(lambda: deskstream.value("SELECT sum(seconds) FROM activity") == 120, seconds=30)

    letters = json.dumps(deskstream.sql("SELECT * FROM dead_letters"))
    for cause in ("not a line of JSON", "key must be", "wrong partition", "version", "future"):
        assert cause in letters
    assert "hunter22" not in letters
    assert deskstream.value("SELECT reason FROM dead_letters WHERE user = 'mallory'")
