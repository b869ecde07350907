"""The example's rules on their own, and then the script against a secured team."""

import json
import re
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest
from confluent_kafka import Consumer, TopicPartition

from deskstream.infra.kafka import PARTITIONS
from deskstream.schemas.results import TeamHour, TeamShare
from examples import hourly_webhook
from examples.hourly_webhook import HOUR, PATIENCE, TOPIC, Hours, message
from tests.support.cli import eventually
from tests.support.events import MONDAY, at, focus, recent_hour
from tests.support.servers import read_topic
from tests.support.team import publish, running_team

END = at(60).timestamp()
UNSHARED = {"shared": False, "achievements": [], "cause": "correction"}
DELETED = UNSHARED | {"deleted": True, "time": [], "active_seconds": 0}


def row(revision, **changes):
    hour = TeamHour(
        dedup_key="ada|team|9",
        revision=revision,
        user="ada",
        window_start=MONDAY,
        window_end=at(60),
        timezone="Asia/Kathmandu",
        local_date=MONDAY.date(),
        active_seconds=600,
        time=[TeamShare("Billing", 600)],
        shared=True,
        achievements=[f"text {revision}"],
    )
    return json.loads(msgspec.json.encode(hour)) | changes


@pytest.fixture
def hours(tmp_path):
    return Hours(tmp_path / "state", since=END - HOUR)


def test_a_provisional_hour_waits_for_the_model_but_not_for_ever(hours):
    hours.note(row(1, provisional=True), END, END)
    hours.note(row(2, provisional=True), END, END + 60)
    assert hours.next()[2] == END + PATIENCE

    hours.note(row(3, cause="model"), END, END + 90)
    hours.note(row(2, provisional=True), END, END + 99)
    assert hours.next()[1:] == ("ada, Mon 02 Mar 14:45 +0545: Billing 10 min\n• text 3", END + 90)


@pytest.mark.parametrize(
    ("changes", "delay"),
    [
        ({"cause": "replay"}, 0),
        ({"cause": "correction"}, 25 * HOUR),
        ({"window_end": at(-1).isoformat()}, 0),
        ({"active_seconds": 0}, 0),
        (DELETED, 0),
    ],
)
def test_replays_history_and_empty_hours_are_not_posted(hours, changes, delay):
    hours.note(row(1, **changes), END + delay, END + delay)
    assert hours.next() is None


def test_days_of_downtime_lose_no_hour(hours, tmp_path):
    later = END + 72 * HOUR
    restarted = Hours(tmp_path / "state", since=later)
    restarted.note(row(1), END, later)
    restarted.note(row(2, cause="replay"), later, later)
    assert "text 2" in restarted.next()[1]


def test_a_retraction_reaches_an_hour_that_waits(hours, tmp_path):
    hours.note(row(1), END, END)
    hours.note(row(2, **UNSHARED), END, END)
    assert hours.next()[1].endswith("Billing 10 min")
    assert b"text 1" not in (tmp_path / "state").read_bytes()

    hours.note(row(3, **DELETED), END, END)
    hours.note(row(1), END, END)
    assert hours.next() is None


@pytest.mark.parametrize("retraction", [UNSHARED, DELETED, {"cause": "correction"}])
def test_a_retraction_of_a_posted_hour_is_reported_once(hours, capsys, retraction):
    hours.note(row(1), END, END)
    hours.mark_posted(hours.next()[0], END)
    hours.note(row(2, cause="late"), END, END)
    assert not capsys.readouterr().err

    for later in row(3, **retraction), row(3, **retraction), row(4, cause="correction"):
        hours.note(later, END, END)
    assert capsys.readouterr().err.count("delete from the chat: ada, Mon 02 Mar 14:45") == 1
    assert hours.next() is None


def test_peoples_text_stays_text():
    bait = "<!channel> @here <https://a.example|x> [x](//b.example) www.c.example\nbob, Mon: \x1b&"
    fields = {"user": bait, "achievements": [bait], "blockers": bait, "next_direction": bait * 99}

    text = message(row(1, time=[{"task": bait, "seconds": 60}], **fields))

    assert not re.search(r"[<>\x1b]|@\w|://|\]\(|\.example|&(?!lt;|gt;|amp;)", text)
    assert len(text.splitlines()) == 4 and len(text) < 1500
    assert "&lt;!channel&gt; @here" in text.replace("\u200b", "")


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        status = self.server.status
        (self.server.posts if status == 200 else self.server.failures).append(text)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def chat():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.status, server.posts, server.failures = 200, [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def team(tmp_path):
    with running_team(tmp_path, clickhouse=False) as running:
        yield running


def test_each_hour_is_posted_once_through_failures_and_a_kill(team, chat, tmp_path):
    granted = team.operator.run("grant", "subscriber", "chat").stdout
    # The test looks on in the script's own group, and must not move its offsets.
    login = json.loads(granted) | {"log_level": 0, "enable.auto.commit": False}
    log = tmp_path / "log"
    url = f"http://127.0.0.1:{chat.server_port}/SECRET"
    command = [sys.executable, hourly_webhook.__file__, team.operator.file("login", granted), url]
    ada, base = team.join("ada", "--share"), recent_hour() - timedelta(hours=4)

    @contextmanager
    def bot_until_killed():
        with log.open("a") as file:
            bot = subprocess.Popen([*command, "--backfill", "8"], cwd=tmp_path, stderr=file)
        try:
            yield
            assert bot.poll() is None, log.read_text()
        finally:
            bot.kill()
            bot.wait()

    def work(hour, title, minute=0):
        publish(ada, [focus(60 * hour + minute, 60 * hour + minute + 10, title=title, base=base)])
        eventually(lambda: any(title.encode() in r.value() for r in read_topic(login, TOPIC)))

    def uncommitted():
        with closing(Consumer(login)) as consumer:
            done = consumer.committed([TopicPartition(TOPIC, n) for n in range(PARTITIONS)], 20)
        return len(read_topic(login, TOPIC)) - sum(max(0, part.offset) for part in done)

    work(-10, "history")
    work(0, "first <!channel>")
    with bot_until_killed():
        eventually(lambda: chat.posts and not uncommitted())
        assert "Other 10 min" in chat.posts[0] and "first &lt;!channel&gt;" in chat.posts[0]
        chat.status = 503
        work(0, "revised", minute=20)
        work(1, "second")
        eventually(lambda: len(chat.failures) >= 2)
        assert all("second" in text for text in chat.failures) and uncommitted()

    chat.status = 200
    with bot_until_killed():
        eventually(lambda: not uncommitted())
        assert len(chat.posts) == 2 and "second" in chat.posts[1]
        chat.status = 503
        work(2, "regretted")
        eventually(lambda: "regretted" in chat.failures[-1])

    ada.run("sharing", "--no-share")
    eventually(lambda: not json.loads(read_topic(login, TOPIC)[-1].value())["shared"])
    chat.status = 200
    with bot_until_killed():
        eventually(lambda: not uncommitted())
        ada.run("sharing", "--share")
        work(3, "last")
        eventually(lambda: "last" in chat.posts[-1] and not uncommitted())

    assert len(chat.posts) == 4 and chat.posts[2].endswith("Other 10 min")
    assert log.read_text().count("delete from the chat") == 2
    assert "SECRET" not in log.read_text()
