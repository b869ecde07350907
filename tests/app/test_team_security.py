"""One worker with the embedded store, and a real broker with the settings that `setup` makes."""

import asyncio
import base64
import json
import random
import ssl
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import TopicAuthorizationFailedError
from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewTopic

from deskstream.app.client import Client
from deskstream.app.team import invitations
from deskstream.infra.errors import Problem
from deskstream.infra.kafka import client_options, partition_of
from deskstream.infra.team import Cluster
from deskstream.schemas.events import Choices
from deskstream.streams.rates import DEVICE_LIMIT
from deskstream.streams.signing import Sender, Signer
from deskstream.streams.topics import EVENTS, FRAMES, RETENTION
from tests.support.cli import eventually
from tests.support.events import focus, label, recent_hour, screen
from tests.support.team import login_of, membership_of, publish, running_team, settings_of

HOUR = recent_hour()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with running_team(tmp_path_factory.mktemp("team"), clickhouse=False) as running:
        yield running


@pytest.fixture(scope="module")
def ada(team):
    desktop = team.join("ada")
    publish(desktop, [focus(0, 2, title="ada's secret plan", base=HOUR)])
    eventually(lambda: seconds(team, "ada") == 120)
    return desktop


def seconds(team, user):
    return team.operator.value(f"SELECT sum(seconds) FROM activity WHERE user = '{user}'")


def reasons(team, user):
    letters = team.operator.lines("dead-letters", "list", "--user", user, "--format", "jsonl")
    return [letter["reason"] for letter in letters]


def line(user, start=0, end=2, **more):
    return json.dumps(focus(start, end, **{"base": HOUR, "user": user} | more)).encode() + b"\n"


def produce(login, records, topic=EVENTS, **options):
    """Records are (key, value, headers). Returns the names of the errors."""
    errors = set()
    settings = {"partitioner": "murmur2", "message.timeout.ms": 20_000, "message.max.bytes": 10**8}
    producer = Producer(login | settings | options)
    for key, value, headers in records:
        noted = lambda error, _: error and errors.add(error.name())  # noqa: E731
        producer.produce(topic, value, key, headers=headers, on_delivery=noted)
    producer.flush()
    return errors


def signed(own, value, key=None, sender=None):
    signer = Signer(sender or Sender(own["user"], own["device"]), own["signing_key"])
    return key or own["user"], value, signer.headers(value)


def api(own, token=None):
    return httpx.Client(
        base_url=own["api"],
        verify=ssl.create_default_context(cadata=own["ca"]),
        headers={"Authorization": f"Bearer {token or own['token']}"},
        trust_env=False,
    )


def connects(login):
    try:
        return bool(AdminClient(login).list_topics(timeout=3).brokers)
    except KafkaException:
        return False


def reads(login, topic):
    """Reads by partition, which needs no group."""

    async def read():
        own = (login[f"sasl.{name}"] for name in ("username", "password"))
        cluster = Cluster(login["bootstrap.servers"], *own, login["ssl.ca.pem"])
        async with AIOKafkaConsumer(**client_options(cluster)) as consumer:
            consumer.assign([partition := TopicPartition(topic, partition_of(b"ada"))])
            consumer.seek(partition, 0)
            await asyncio.wait_for(consumer.getone(), 20)

    admin = AdminClient({name: value for name, value in login.items() if name != "group.id"})
    if error := admin.list_topics(topic, timeout=20).topics[topic].error:
        assert error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
        return False
    try:
        asyncio.run(read())
    except TopicAuthorizationFailedError:
        return False
    return True


def test_no_credentials_and_wrong_ones_get_nowhere(team, ada):
    login = login_of(membership_of(ada))
    address = {"bootstrap.servers": login["bootstrap.servers"], "log_level": 0}
    assert connects(login)
    assert not connects(address)
    assert not connects(address | {"security.protocol": "SSL", "ssl.ca.pem": login["ssl.ca.pem"]})
    assert not connects(login | {"sasl.password": "wrong"})
    assert not connects(team.login | {"sasl.password": login["sasl.password"]})


def test_a_desktop_only_writes_and_only_events_and_frames(team, ada):
    own = membership_of(ada)
    login = login_of(own)
    for topic in RETENTION:
        assert not reads(login, topic)
        if topic not in (EVENTS, FRAMES):
            assert produce(login, [signed(own, b"{}")], topic) == {"TOPIC_AUTHORIZATION_FAILED"}
    admin = AdminClient(login)
    for futures in admin.create_topics([NewTopic("mine", 1)]), admin.delete_topics([EVENTS]):
        with pytest.raises(KafkaException, match="AUTHORIZATION_FAILED"):
            next(iter(futures.values())).result(60)


def test_a_desktop_cannot_impersonate_or_give_orders(team, ada):
    own = membership_of(team.join("eve"))
    forged, at = line("ada", 10, 20), HOUR.isoformat()
    order = {"type": "forget", "user": "eve", "at": at, "start": at, "end": at}
    records = [
        signed(own, forged, key="ada"),
        signed(own, forged),
        signed(own, forged, key="ada", sender=Sender("ada", membership_of(ada)["device"])),
        signed(own, forged, key="ada", sender=Sender("", "")),
        ("ada", forged, []),
        signed(own, json.dumps(order).encode()),
        signed(own, line("eve", 0, 25 * 60, base=HOUR - timedelta(days=2))),
        signed(own, line("eve")),
    ]
    assert not produce(login_of(own), records)

    eventually(lambda: seconds(team, "eve") == 120)
    eventually(lambda: len(reasons(team, "ada")) == 3 and len(reasons(team, "eve")) == 4)
    assert seconds(team, "ada") == 120
    assert all("signature" in reason for reason in reasons(team, "ada"))
    for cause in "another person's name", "not the record's key", "may not send", "one day":
        assert cause in str(reasons(team, "eve"))
    retried = team.operator.run("dead-letters", "retry", "--user", "ada", status=1)
    assert retried.stderr.count("still refused") == 3


def test_revocation_stops_a_device_everywhere_and_the_log_decides(team):
    desktop, other = team.join("bob"), team.join("bob")
    own = membership_of(desktop)
    open_connection = Producer(login_of(own) | {"partitioner": "murmur2"})
    key, value, headers = signed(own, line("bob"))
    open_connection.produce(EVENTS, value, key, headers=headers)
    open_connection.flush()

    other.run("devices", "revoke", own["device"])

    errors = []
    key, value, headers = late = signed(own, line("bob", 10, 20))
    open_connection.produce(
        EVENTS, value, key, headers=headers, on_delivery=lambda e, _: errors.append(e)
    )
    open_connection.flush()
    assert errors[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
    assert not connects(login_of(own))
    assert "revoked" in desktop.run("report", status=1).stderr
    # Its key is no use with a login that still works, either.
    assert not produce(login_of(membership_of(other)), [late])
    assert "is revoked" in eventually(lambda: reasons(team, "bob"))[0]
    eventually(lambda: seconds(team, "bob") == 120)
    listed = other.lines("devices", "list", "--format", "jsonl")
    assert [bool(device["revoked"]) for device in listed] == [True, False]
    desktop.run("leave", "--yes")
    assert "embedded" in desktop.run("status").stdout


def test_an_invitation_works_once_for_one_person_and_a_week(team, monkeypatch):
    invitation = team.invite("李 雷")
    wrapped = "\r\n".join(invitation[n : n + 76] for n in range(0, len(invitation), 76))
    desktop = team.desktop()
    refused = desktop.run("join", invitation, status=1)
    assert "Who sees it" in refused.stdout and "--yes" in refused.stderr
    desktop.run("join", "--yes", input=f"deskstream join '{wrapped}'\r\n")
    assert desktop.lines("devices", "list", "--format", "jsonl")[0]["user"] == "李 雷"
    assert (desktop.home / "team/desktop.json").stat().st_mode & 0o077 == 0

    packed = base64.urlsafe_b64decode(team.invite("eve").removeprefix(invitations.PREFIX) + "==")
    renamed = base64.urlsafe_b64encode(packed.replace(b'"eve"', b'"ada"')).decode()
    with monkeypatch.context() as patch:
        patch.setattr(invitations, "VALID_DAYS", -1)
        expired = invitations.invite(settings_of(team.operator).server, "ada")
    for text, cause in (
        (invitation, "has been used"),
        (invitations.PREFIX + renamed, "did not make"),
        (expired, "days old"),
        (invitation[:-9], "whole invitation"),
    ):
        assert cause in team.desktop().run("join", text, "--yes", status=1).stderr


def test_a_choice_that_the_team_refuses_does_not_pass_for_made(ada):
    own, ahead = membership_of(ada), HOUR + timedelta(days=1)
    with pytest.raises(Problem, match="clock"):
        Client(own["api"], own["token"], own["ca"]).submit("ada", [Choices(user="ada", at=ahead)])


def test_the_api_gives_a_member_only_their_own(team, ada):
    desktop = team.join("mallory")
    own, at = membership_of(desktop), HOUR.isoformat()
    operator_token = (team.operator.home / "token").read_text()
    for token in "x", operator_token, b"ada".hex() + own["token"].removeprefix(b"mallory".hex()):
        assert api(own, token).get("/api/status").status_code == 401

    client = api(own)
    for route in ("report", "timesheet", "directory", "actions", "calendar", "events", "consent"):
        assert client.get(f"/api/{route}", params={"user": "mallory"}).status_code == 200
        assert client.get(f"/api/{route}", params={"user": "ada"}).status_code == 403, route
    for route in "status", "timesheet", "events", "devices", "results?topic=summaries.2min":
        assert "ada" not in client.get(f"/api/{route}").raise_for_status().text
    span = {"user": "ada", "start": at, "end": at, "asked": at}
    assert {client.get(f"/api/{r}", params=span).status_code for r in ("apps", "erased")} == {403}
    mine = {"user": "mallory", "at": at, "start": at, "end": at}
    replay = mine | {"type": "replay", "replay": "r", "user": "ada"}
    for route, body in (
        ("events", label(0, 2, "Slacking", user="ada", base=HOUR)),
        ("events", mine | {"type": "forget", "user": "ada"}),
        ("events", mine | {"type": "forget", "person": True}),
        ("events", mine | {"type": "team_tasks", "directory": {}}),
        ("events", mine | {"type": "enrolled", "device": "more", "sends": "text"}),
        ("events", replay | {"user": "mallory", "model": "dear", "budget": 10**9}),
        ("actions", {"text": "Meet tomorrow at 3pm", "user": "ada"}),
        ("replay/plan", {"user": "ada"}),
        ("replay/estimate", [replay]),
        ("replay/compare", [replay]),
        ("team/tasks", {}),
        ("restore", mine | {"type": "forget"}),
    ):
        assert client.post(f"/api/{route}", json=body).status_code == 403, (route, body)
    assert (
        "no device"
        in desktop.run("devices", "revoke", membership_of(ada)["device"], status=1).stderr
    )

    feed = ada.run("actions", "calendar", "--url").stdout.strip()
    assert "VCALENDAR" in client.get(feed).text
    assert client.get(feed.replace("user=ada", "user=mallory")).status_code == 401


def test_sql_gives_a_member_only_their_own(team, ada):
    desktop = team.join("trudy")
    publish(desktop, [focus(0, 1, base=HOUR), screen(0, "own text", base=HOUR)])
    eventually(lambda: desktop.value("SELECT sum(seconds) FROM activity") == 60)
    tables = team.operator.sql("SELECT name FROM system.tables WHERE database = 'deskstream'")
    client = api(membership_of(desktop))

    def ask(query):
        return client.post("/api/sql", json={"query": query})

    for source in [*(table["name"] for table in tables), "merge('deskstream', '.*')"]:
        answer = ask(f"SELECT * FROM {source}").text
        assert "secret plan" not in answer
        assert ('"ada"' in answer) <= (source in ("team_1h", "team_time") or "merge" in source), (
            source
        )
    assert '"ada"' in ask("SELECT * FROM team_time").text
    for table in "processes", "mutations", "errors", "parts":
        assert not ask(f"SELECT * FROM system.{table}").text
    for query in (
        "SELECT * FROM system.users",
        "SELECT * FROM activity SETTINGS readonly = 0",
        "SELECT * FROM activity SETTINGS max_execution_time = 0",
        "SELECT * FROM mergeTreeIndex('deskstream', 'events')",
        "EXECUTE AS default SELECT * FROM activity",
        "DROP TABLE events",
    ):
        assert ask(query).status_code == 400, query
    assert ada.value("SELECT title FROM activity") == "ada's secret plan"
    assert team.operator.value("SELECT uniqExact(user) FROM activity") > 1


def test_a_subscriber_reads_only_its_topics_until_revoked(team, ada):
    login = json.loads(team.operator.run("grant", "subscriber", "bot").stdout) | {"log_level": 0}
    assert reads(login, "deskstream.team.1h")
    for topic in EVENTS, "deskstream.summaries.1h":
        assert not reads(login, topic)
    writing = {name: value for name, value in login.items() if name != "group.id"}
    assert produce(writing, [("ada", b"{}", [])], "deskstream.team.1h")
    assert "subscriber-bot  deskstream.team.1h" in team.operator.run("grant", "list").stdout
    team.operator.run("grant", "revoke", "subscriber-bot")
    assert not connects(writing)


def test_records_past_the_limits_are_refused_and_stall_nobody(team):
    big, neighbour = membership_of(team.join("big")), team.join("calm")
    login, zstd = login_of(big), {"compression.type": "zstd"}
    assert produce(login, [signed(big, b" " * 50_000_000)], **zstd), "the broker refuses it"
    assert not produce(login, [signed(big, b" " * 2_000_000)], **zstd)
    batch = {"batch.size": 10**8, "linger.ms": 1000} | zstd
    produce(login, [signed(big, b" " * 900_000)] * 40, **batch)
    assert not produce(login, [signed(big, b"garbage\n" * 5000)] * 10)
    publish(neighbour, [focus(0, 2, base=HOUR)])

    eventually(lambda: seconds(team, "calm") == 120)
    eventually(lambda: "not listed" in str(reasons(team, "big")))
    assert "over the limit of 1,048,576 bytes" in reasons(team, "big")[0]
    assert len(reasons(team, "big")) <= 200


def test_a_flood_is_cut_off_and_can_be_retried(team):
    own = membership_of(team.join("flood"))
    neighbour = next(
        f"n{n}" for n in range(999) if partition_of(b"n%d" % n) == partition_of(b"flood")
    )
    desktop, count = team.join(neighbour), 3 * DEVICE_LIMIT.records
    records = [signed(own, line("flood", n / 60, (n + 1) / 60)) for n in range(count)]
    assert not produce(login_of(own), records)
    publish(desktop, [focus(0, 2, base=HOUR)])

    eventually(lambda: seconds(team, neighbour) == 120)
    assert "over its limit" in reasons(team, "flood")[0]
    assert seconds(team, "flood") <= 2 * DEVICE_LIMIT.records
    team.operator.run("dead-letters", "retry", "--user", "flood")
    eventually(lambda: seconds(team, "flood") == count)
    assert not reasons(team, "flood")


def test_the_broker_slows_a_desktop_that_signs_nothing(team):
    producer = Producer(
        login_of(membership_of(team.join("noisy"))) | {"throttle_cb": (slowed := []).append}
    )
    for _ in range(10):
        producer.produce(FRAMES, random.randbytes(900_000), "noisy")
    eventually(lambda: producer.poll(0.2) and any(event.throttle_time for event in slowed), every=0)
    producer.purge()


def test_a_joined_desktop_imports_neither_faust_nor_chdb(ada):
    for command in ["report"], ["actions", "list"], ["doctor"], ["forget", "--last", "1", "--yes"]:
        run = [sys.executable, "-X", "importtime", ada.command, *command]
        done = subprocess.run(run, env=ada.env, capture_output=True, text=True)
        assert done.returncode == 0 or "FAIL  display" in done.stdout
        imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
        assert "msgspec" in imported and not imported & {"faust", "chdb"}
