"""The real aw-client against the running command, and the timing rules on a made-up clock."""

import json
import time
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection

import pytest

from deskstream.infra.ports import free_port
from deskstream.streams.activitywatch.buckets import AFK, TAB, WINDOW, Data
from deskstream.streams.activitywatch.live import Live
from deskstream.streams.privacy import Privacy
from tests.support.activitywatch import BEGAN, event
from tests.support.cli import eventually

TOKEN = "ghp_" + "aB3dE5gH7jK9mN2pQ2sT4vW6yZ8cF5hJ"
SECONDS = "SELECT app, sum(seconds) AS total FROM activity GROUP BY app"


@pytest.fixture
def port(deskstream):
    deskstream.set(activitywatch_port=(port := free_port()))
    return port


@pytest.fixture
def client(port, tmp_path, monkeypatch):
    for name in ("DATA", "CONFIG", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    from aw_client import ActivityWatchClient

    return ActivityWatchClient("test", host="127.0.0.1", port=port)


def beat(client, bucket, at, seconds=0, queued=False, **data):
    from aw_core.models import Event

    sent = Event(timestamp=at, duration=seconds, data=data)
    client.heartbeat(f"aw-watcher-{bucket}_pc", sent, pulsetime=11, queued=queued)


def call(port, method, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        connection.request(method, f"/api/0/{path}", body, headers)
        return connection.getresponse()
    finally:
        connection.close()


def stored(deskstream):
    return [json.loads(row["body"]) for row in deskstream.sql("SELECT body FROM events")]


def spooled(deskstream):
    files = (deskstream.home / "spool").glob("[0-9]*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_watchers_feed_up_with_no_display(deskstream, client):
    from aw_core.models import Event

    with deskstream.running("up"):
        assert client.get_info()["testing"] is False
        for name, kind in (("window", WINDOW), ("afk", AFK), ("afk", AFK), ("web-chrome", TAB)):
            client.create_bucket(f"aw-watcher-{name}_pc", kind)
        with client:
            beat(client, "window", at(200), 30, app="Chromium", title="walrus - Chromium")
            for second in range(121):
                beat(client, "window", at(second), queued=True, app="Code", title=TOKEN)
            beat(client, "window", at(121), queued=True, app="Slack", title="")
            vault = Event(**event(300, 20, app="KeePassXC", title="walrus.kdbx"))
            eventually(lambda: any(e["type"] == "focus" for e in stored(deskstream)))
            client.insert_events("aw-watcher-window_pc", [vault])
        beat(client, "web-chrome", at(203), url="https://walrus/", title="walrus", incognito=True)
        beat(client, "afk", at(90), 60, status="afk")

        def seconds():
            return {row["app"]: row["total"] for row in deskstream.sql(SECONDS)}

        eventually(lambda: seconds() == {"Code": 90, "Private": 50}, seconds=30, every=1)
        record = json.dumps(stored(deskstream))
    assert "[redacted]" in record and TOKEN not in record and "walrus" not in record


def test_capture_spools_all_but_a_pause_and_answers_no_page_and_no_reader(deskstream, client, port):
    deskstream.set(kafka=f"127.0.0.1:{free_port()}")
    beats = "buckets/aw-watcher-window_pc/heartbeat?pulsetime=1"
    page, extension = (json.dumps(event(0, 9, app=app)) for app in ("page", "extension"))

    with deskstream.running("capture"):
        for origin in ("https://example.org", f"http://127.0.0.1:{port}", "null"):
            assert call(port, "POST", beats, page, Origin=origin).status == 403
        assert call(port, "POST", beats, page, Host=f"example.org:{port}").status == 403
        assert call(port, "POST", beats, **{"Content-Length": str(2 << 20)}).status == 413
        assert call(port, "POST", beats, "{").status == 400
        for origin in ("moz-extension://1f-2e", "chrome-extension://abc"):
            asks = {"Origin": origin, "Access-Control-Request-Method": "POST"}
            assert call(port, "OPTIONS", beats, **asks).headers["Access-Control-Allow-Origin"]
            assert call(port, "POST", beats, extension, Origin=origin).status == 200
        for path in ("buckets/", "export", "buckets/aw-watcher-window_pc/events", "query/"):
            assert call(port, "GET", path).status in (404, 405)

        before = datetime.now(UTC)
        deskstream.run("pause")
        paused = datetime.now(UTC)
        beat(client, "window", at(60), 9, app="paused")
        deskstream.run("resume")
        beat(client, "window", paused, 0.1, app="queued in the pause")
        beat(client, "window", before - timedelta(seconds=20), 9, app="Code")

    assert sorted(e["app"] for e in spooled(deskstream)) == ["Code", "extension"]


def test_beside_our_own_capture_watchers_only_add_detail(deskstream, client, desktop):
    deskstream.env["DISPLAY"] = desktop.display
    browser = desktop.terminal("Docs - Mozilla Firefox", "firefox")
    vault = desktop.terminal("Bank.kdbx", "KeePassXC", "30x4+700+500")
    desktop.focus(browser)
    began = datetime.now(UTC)

    with deskstream.running("up"):
        eventually(lambda: "recording" in deskstream.run("status").stdout)
        beat(client, "web-firefox", began, 120, url="https://docs.example/", title="Docs")
        time.sleep(2)
        desktop.focus(vault)
        time.sleep(2.5)
        seconds = (datetime.now(UTC) - began).total_seconds()
        beat(client, "window", began, seconds, app="firefox", title="walrus")
        beat(client, "afk", began, seconds, status="afk")

    events = stored(deskstream)
    found = {(e.get("app"), e.get("url")) for e in events if "end" in e}
    assert found - {("firefox", None)} == {("firefox", "https://docs.example/"), ("Private", None)}
    assert "walrus" not in json.dumps(events)


def at(second):
    return BEGAN + timedelta(seconds=second)


class Clocked:
    def __init__(self):
        self.live = Live(Privacy())
        for name, kind in (("window", WINDOW), ("afk", AFK), ("chrome", TAB)):
            self.live.create(name, kind)

    def hear(self, bucket, start, end, **data):
        self.live.hear(bucket, (at(start), at(end), Data(**data)), timedelta(seconds=80), at(end))

    def take(self, second, last=False):
        return [
            ((start - BEGAN).seconds, (end - BEGAN).seconds, data and (data.title or data.app))
            for start, end, data in self.live.take(at(second), [], last)
        ]


def test_time_is_taken_once_and_at_once_and_idle_follows():
    watchers = Clocked()
    watchers.hear("window", 0, 10, app="Code")
    assert watchers.take(11) == [(0, 10, "Code")]
    watchers.hear("window", 11, 190, app="Code")
    assert watchers.take(191) == [(10, 190, "Code")]
    watchers.hear("afk", 12, 192, status="afk")
    assert watchers.take(196) == [(12, 192, None)]
    assert watchers.take(201) == watchers.take(900) == []


def test_a_browsers_title_waits_for_its_tab():
    watchers = Clocked()
    watchers.hear("chrome", 0, 0, url="https://news.example/", title="News")
    watchers.hear("window", 0, 10, app="chrome", title="News - Google Chrome")
    watchers.hear("window", 10, 20, app="chrome", title="walrus - Google Chrome")
    assert watchers.take(15) == []
    assert watchers.take(60) == [(0, 10, "News - Google Chrome")]
    watchers.hear("chrome", 62, 62, url="https://walrus/", title="walrus", incognito=True)
    assert watchers.take(95) == [(10, 20, "Private")]
    watchers.hear("window", 400, 410, app="chrome", title="Unknown")
    assert watchers.take(411, last=True) == [(400, 410, "Private")]


def test_a_sounding_tab_is_not_idle_although_its_reports_lag():
    watchers = Clocked()
    watchers.hear("chrome", 0, 150, url="https://talks.example/", title="Talk", audible=True)
    watchers.hear("window", 0, 180, app="chrome", title="Talk")
    watchers.hear("afk", 5, 190, status="afk")
    assert watchers.take(191) == [(0, 180, "Talk")]

    for second in range(240, 2400, 60):  # a playlist, for longer than readings are kept
        talk = {"title": f"Talk {second}"}
        watchers.hear("chrome", second - 60, second, url="https://t/", audible=True, **talk)
        watchers.hear("window", second - 60, second, app="chrome", **talk)
        watchers.hear("afk", 5, second, status="afk")
        assert all(title for _, _, title in watchers.take(second + 11))
